"""Figures, powers, cards, locks and goals in words. Every number comes from the components or the rules."""

from __future__ import annotations

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.uncharted import formulas
from delve_games.uncharted.components import (
    RANGES,
    CommandSpec,
    EventSpec,
    MinionSpec,
    OrderSpec,
    PowerSpec,
    SpellSpec,
)
from delve_games.uncharted.records import CHEST, COMPASS, DOOR, FATAL, MAX_HEROES, Goal
from delve_games.uncharted.ruleset import Ruleset
from delve_games.wording import count_of, one_or_more

OVERLORD_GOAL = f"give a hero {FATAL} wounds, or outlast the timer"
_EFFECTS = {
    "strike": "attacks with {dice}",
    "slow": "takes {squares} from the next move",
    "dread": "takes away {dice} for a turn",
    "heal": "heals {wounds}",
    "armour": "adds {count} armour for a round",
    "haste": "adds {squares} to the next move",
    "might": "adds {dice} for a turn",
    "break_ward": "opens a ward",
}


def amounts(count: int) -> dict[str, object]:
    """Returns a number with each of its units, for `str.format`."""
    return {
        "count": count,
        "dice": "1 die" if count == 1 else f"{count} dice",
        "squares": count_of(count, "square"),
        "wounds": count_of(count, "wound"),
    }


def target_name(ruleset: Ruleset, target: int, kind: int = 0) -> str:
    """Names a figure of some kind, or a lock, by what the map shows of it."""
    if target >= DOOR:
        return "the chest" if target >= CHEST else "the door"
    if target < MAX_HEROES:
        return ruleset.party[target].name
    return f"{ruleset.profiles[kind].name} {ruleset.marks[target]}"


def profile_text(ruleset: Ruleset, kind: int, figure: pb.UnchartedFigure | None = None) -> str:
    """Gives the statistics of a kind of figure, with the bonuses of `figure` if that is given."""
    spec = ruleset.profiles[kind]
    now = figure or spec
    facts = [f"{spec.dice} dice", f"armour {now.armour}", f"moves {now.move}"]
    if figure and figure.dice_bonus:
        facts[0] += f" ({figure.dice_bonus:+} for a turn)"
    if spec.shot:
        facts.append(f"shoots {spec.shot.dice} dice up to {RANGES[spec.shot.range]} squares")
    if isinstance(spec, MinionSpec):
        facts.append(f"falls to {count_of(spec.bones_at or spec.destroyed_at, 'hit')}")
    elif spec.spells:
        facts.append("casts spells")
    return ", ".join(facts)


def power_text(power: PowerSpec) -> str:
    """Says what a spell, a treasure or a feat does, and how far."""
    reach = RANGES[power.range]
    facts = [
        _EFFECTS[power.effect].format(**amounts(power.amount)),
        f"range {reach}" if reach else "its user only",
    ]
    if isinstance(power, SpellSpec):
        facts.append("major" if power.major else "minor")
        if power.recharge:
            facts.append(f"sits out {count_of(power.recharge, 'round')}")
    return ", ".join(facts)


def feat_text(feat: PowerSpec) -> str:
    return power_text(feat) + (", on all in range" if RANGES[feat.range] else "")


def command_text(card: CommandSpec) -> str:
    match card.effect:
        case "commands":
            return f"gives {count_of(card.amount, 'more command')}"
        case "raise":
            return f"gives {count_of(card.amount, 'free raising')}"
        case "interrupt":
            return "gives a figure a turn between two heroes' turns"
    return f"{_EFFECTS[card.effect].format(**amounts(card.amount))}, on any hero"


def order_text(order: OrderSpec) -> str:
    return f"{order.tactic} the {order.quarry}" + ("" if order.quarry == "spellcaster" else " hero")


def goal_text(ruleset: Ruleset, goal: int) -> str:
    goals, first = ruleset.components.goals, formulas.first_deep_zone(ruleset.options.zones)
    deep = f" beyond zone {first - 1}" if first > 1 else ""
    return {
        Goal.KILL_ALL: "reveal every zone and leave no enemy standing",
        Goal.KILL_BOSS: "kill a boss",
        Goal.REACH: "bring every hero into the last zone",
        Goal.ESCAPE: f"open a chest{deep} and carry its prize back to the start",
        Goal.PLUNDER: f"open {count_of(goals.chests_to_plunder, 'chest')}",
        Goal.SLAY: f"fell {count_of(goals.enemies_to_slay_per_zone * ruleset.options.zones, 'enemy')}",
        Goal.CLEANSE: f"clear a zone with an altar{deep}, and stand beside it",
    }[Goal(goal)]


def lock_text(ruleset: Ruleset, card: EventSpec, *, with_trap: bool = True) -> str:
    lock, trap = ruleset.components.lock_on(card), trap_text(ruleset, card)
    text = "no lock" if lock is None else one_or_more(1, lock.name)
    if lock and not lock.ward:
        text += f" ({lock.dice} dice, armour {lock.armour})"
    return f"{text}, {'and' if lock else 'but'} {trap}" if trap and with_trap else text


def trap_text(ruleset: Ruleset, card: EventSpec) -> str:
    """Describes the trap on a card's lock. It is empty if there is none."""
    trap = ruleset.components.trap_named(card.lock_trap)
    return f"{one_or_more(1, trap.name)} trap ({trap.dice} dice)" if trap else ""


def offset_text(dx: int, dy: int) -> str:
    legs = zip((-dy, dx, dy, -dx), COMPASS, strict=True)
    return ", ".join(f"{steps} {way}" for steps, way in legs if steps > 0)
