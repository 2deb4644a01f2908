"""Actions and events in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.game import Line
from delve_games.uncharted import actions, formulas
from delve_games.uncharted.components import RANGES, EventSpec, Named, PowerSpec, SpellSpec
from delve_games.uncharted.config import command_effect
from delve_games.uncharted.records import (
    CHAMPIONS,
    CHEST,
    COMPASS,
    DOOR,
    INJURED,
    MAX_CHESTS,
    MAX_HEROES,
    MAX_MINION_KINDS,
    MAX_MOVE,
    TARGETS,
    TREASURE,
    Blow,
    Command,
    Effect,
    Ending,
    Goal,
    Happened,
    Question,
)
from delve_games.uncharted.ruleset import Ruleset
from delve_games.wording import count_of, join_words, one_or_more

_BLOWS = {
    Blow.FIGHT: "fights {whom}",
    Blow.SHOT: "shoots at {whom}",
    Blow.FREE_STRIKE: "free strike by {who}",
    Blow.POWER: "it strikes {whom}",
    Blow.TRAP: "it strikes {whom}",
}
_EFFECTS = {
    Effect.SLOW: "{whom} will move {squares} less",
    Effect.DREAD: "{whom} loses {dice} for a turn",
    Effect.HEAL: "{whom} is healed of {wounds}",
    Effect.ARMOUR: "{whom} gains {count} armour",
    Effect.HASTE: "{whom} will move {squares} more",
    Effect.MIGHT: "{whom} gains {dice} for a turn",
}
_POWERS = {
    "strike": "attacks with {dice}",
    "slow": "takes {squares} from the next move",
    "dread": "takes away {dice} for a turn",
    "heal": "heals {wounds}",
    "armour": "adds {count} armour for a round",
    "haste": "adds {squares} to the next move",
    "might": "adds {dice} for a turn",
    "break_ward": "opens a ward",
}


def _amounts(count: int) -> dict[str, object]:
    dice = "1 die" if count == 1 else f"{count} dice"
    return {
        "count": count,
        "dice": dice,
        "squares": count_of(count, "square"),
        "wounds": count_of(count, "wound"),
    }


def power_text(power: PowerSpec) -> str:
    """Says what a spell, a treasure or a feat does, and how far."""
    reach = RANGES[power.range]
    facts = [
        _POWERS[power.effect].format(**_amounts(power.amount)),
        f"range {reach}" if reach else "its user only",
    ]
    if isinstance(power, SpellSpec):
        facts.append("major" if power.major else "minor")
        if power.recharge:
            facts.append(f"sits out {count_of(power.recharge, 'round')}")
    return ", ".join(facts)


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


def lock_text(ruleset: Ruleset, card: EventSpec) -> str:
    lock, trap = ruleset.components.lock_on(card), ruleset.components.trap_named(card.lock_trap)
    text = "no lock" if lock is None else one_or_more(1, lock.name)
    if lock and not lock.ward:
        text += f" ({lock.dice} dice, armour {lock.armour})"
    if trap:
        text += f", {'and' if lock else 'but'} {one_or_more(1, trap.name)} trap ({trap.dice} dice)"
    return text


def target_name(ruleset: Ruleset, target: int, kind: int | None = None) -> str:
    """Names a figure or a lock. Without its kind, an enemy is known by its letter."""
    if target >= CHEST:
        zone, chest = divmod(target - CHEST, MAX_CHESTS)
        return f"chest {chest + 1} of zone {zone + 1}"
    if target >= DOOR:
        return f"door {target - DOOR + 1}"
    if target < MAX_HEROES:
        return _name(ruleset.party, target, "hero")
    noun = ("boss" if target < CHAMPIONS else "minion") if kind is None else ruleset.profiles[kind].name
    return f"{noun} {ruleset.marks[target]}"


def _name(items: Sequence[Named], number: int, noun: str) -> str:
    """Returns an item's name. Actions are numbered for the largest set, so the item may not exist."""
    return items[number].name if number < len(items) else f"{noun} {number + 1}"


def label(ruleset: Ruleset, action: int) -> str:
    components = ruleset.components
    if action >= actions.SUMMON:
        return f"place the {_name(components.bosses, action - actions.SUMMON, 'boss')}"
    if action >= actions.MUSTER:
        counts = Counter(actions.LINEUP_MEMBERS[action - actions.MUSTER]).items()
        lines = [one_or_more(count, _name(components.minions, kind, "minion")) for kind, count in counts]
        return f"place {join_words(lines)}"
    if action >= actions.PLAY:
        kind, hero = divmod(action - actions.PLAY, MAX_HEROES)
        is_aimed = hero or Command.HINDER in map(command_effect, components.command_cards[kind : kind + 1])
        name = _name(components.command_cards, kind, "card")
        return f"play {name} on {target_name(ruleset, hero)}" if is_aimed else f"play {name}"
    if action >= actions.RAISE:
        pile, kind = divmod(action - actions.RAISE, MAX_MINION_KINDS)
        minion = one_or_more(1, _name(components.minions, kind, "minion"))
        return f"raise {minion} from bones {ruleset.marks[pile]}"
    if action >= actions.MOVE:
        dy, dx = (offset - MAX_MOVE for offset in divmod(action - actions.MOVE, actions.MOVE_SPAN))
        return f"move {offset_text(dx, dy) or 'nowhere'}"
    if action >= actions.INVOKE:
        power, target = divmod(action - actions.INVOKE, TARGETS)
        if power >= TREASURE:
            treasure = _name(components.treasures, power - TREASURE, "treasure")
            return f"use the {treasure} on {target_name(ruleset, target)}"
        return f"cast {_name(components.spells, power, 'spell')} on {target_name(ruleset, target)}"
    if action >= actions.SHOOT:
        return f"shoot at {target_name(ruleset, action - actions.SHOOT)}"
    if action >= actions.FIGHT:
        target = action - actions.FIGHT
        return f"{'open' if target >= DOOR else 'fight'} {target_name(ruleset, target)}"
    if action >= actions.ACTIVATE:
        return f"give {target_name(ruleset, action - actions.ACTIVATE)} the turn"
    if action >= actions.FACE:
        return f"face {COMPASS[action - actions.FACE]}"
    return "pass" if action == actions.PASS else "use the feat"


def tell(ruleset: Ruleset, event: pb.UnchartedEvent, names: Sequence[str]) -> Line:
    heroes = join_words(list(dict.fromkeys(names[: ruleset.hero_seats])))
    overlord = (
        "the Invisible Overlord" if ruleset.invisible else f"the Overlord ({names[ruleset.hero_seats]})"
    )
    match event.kind:
        case Happened.ROUND:
            return Line(f"Round {event.round} of {ruleset.rounds}: the heroes ({heroes})", heading=True)
        case Happened.OVERLORD:
            commands = count_of(event.count, "command")
            if ruleset.invisible:
                # A heading gets a map, which here would already show this turn: no decision comes between.
                return Line(f"The Invisible Overlord takes its turn, with {commands}.")
            return Line(f"Round {event.round} of {ruleset.rounds}: {overlord}, with {commands}", heading=True)
        case Happened.END:
            goal = goal_text(ruleset, event.goal)
            if Ending(event.ending) == Ending.GOAL:
                return Line(f"The heroes ({heroes}) win.\nTheir goal: {goal}.", heading=True)
            cause = "A hero is crippled" if Ending(event.ending) == Ending.CRIPPLED else "Time has run out"
            return Line(f"{cause}, and {overlord} wins.\nThe goal: {goal}.", heading=True)
    if text := _tell_main(ruleset, event):
        return Line(f"{text[0].upper()}{text[1:]}.")
    text = _tell_stocking(ruleset, event) or _tell_turn(ruleset, event)
    return Line(f"{text[0].upper()}{text[1:]}.", detail=True)


def _tell_main(ruleset: Ruleset, event: pb.UnchartedEvent) -> str | None:
    components, who = ruleset.components, target_name(ruleset, event.figure, event.figure_kind)
    match event.kind:
        case Happened.GOAL:
            return f"the secret goal: {goal_text(ruleset, event.goal)}"
        case Happened.FALLBACK:
            return f"the goal is impossible. Now: {goal_text(ruleset, Goal.KILL_ALL)}"
        case Happened.ZONE:
            return f"zone {event.zone} is revealed: {components.zones[event.card - 1].name}"
        case Happened.TURN:
            return f"{who} takes a turn"
        case Happened.RAISE:
            return f"{who} is raised from bones at {square_text(event.square)}"
        case Happened.PLAY:
            return f"the Overlord plays {components.command_cards[event.card].name}"
        case Happened.DRAW:
            return f"the Overlord draws {components.command_cards[event.card].name}"
        case Happened.ORDER:
            order = components.orders[event.card]
            text = f"{order.tactic} the {order.quarry}" + ("" if order.quarry == "spellcaster" else " hero")
            if event.between_turns:
                return f"an order interrupts: {text}" if order.interrupt else "no order interrupts"
            return f"the order is to {text}"
    return None


def _tell_stocking(ruleset: Ruleset, event: pb.UnchartedEvent) -> str | None:
    who = target_name(ruleset, event.figure, event.figure_kind)
    match event.kind:
        case Happened.DOORS:
            return f"a roll of {event.roll} puts {one_or_more(event.count, 'door')} to the {_way(event)}"
        case Happened.EVENT_CARD:
            card, lock = ruleset.components.events[event.card], target_name(ruleset, event.target)
            return {
                Question.TRAPS: f"the Event card says {'traps' if card.traps else 'no traps'}",
                Question.MINIONS: f"the Event card pays for {count_of(card.level, 'level')} of minions",
                Question.LOCK: f"{lock} has {lock_text(ruleset, card)}",
                Question.TREASURE: f"it holds {one_or_more(1, card.treasure)}",
            }[Question(event.question)]
        case Happened.SHUFFLE:
            return "the Event deck is refilled"
        case Happened.BOSS_ROLL:
            return f"a boss needs a {event.count}, and the roll is {event.roll}"
        case Happened.PLACE:
            return f"{who} stands at {square_text(event.square)}"
        case Happened.REPLACE:
            return f"{who} gives way to a boss"
        case Happened.OVERFLOW:
            minions = one_or_more(event.count, ruleset.profiles[event.figure_kind].name)
            return f"no room for {minions}: {'dropped' if event.dropped else 'kept for the next zone'}"
        case Happened.SEAL:
            return f"{target_name(ruleset, event.target)} leads nowhere, and is sealed"
    return None


def _tell_turn(ruleset: Ruleset, event: pb.UnchartedEvent) -> str:
    components = ruleset.components
    who = target_name(ruleset, event.figure, event.figure_kind)
    whom = target_name(ruleset, event.target, event.target_kind)
    match event.kind:
        case Happened.MOVE:
            return f"moves {count_of(len(event.path), 'square')} to {square_text(event.square)}"
        case Happened.FACE:
            return f"faces {_way(event)}"
        case Happened.ATTACK:
            thrown, parried = (" ".join(map(str, roll)) for roll in (event.attack_roll, event.defence_roll))
            blow = _BLOWS[Blow(event.blow)].format(who=who, whom=whom)
            return f"{blow}: {thrown} against {parried}, armour {event.armour}: {count_of(event.hits, 'hit')}"
        case Happened.WOUND:
            return f"{who} has {count_of(event.count, 'wound')}" + (
                ", and is injured" if event.count == INJURED else ""
            )
        case Happened.BONES:
            return f"{who} falls to bones"
        case Happened.DESTROY:
            return f"{who} is destroyed"
        case Happened.POWER if event.HasField("spell"):
            return f"casts {components.spells[event.spell].name} on {whom}"
        case Happened.POWER if event.HasField("treasure"):
            return f"uses the {components.treasures[event.treasure].name} on {whom}"
        case Happened.POWER:
            return f"uses the feat {ruleset.party[event.figure].feat.name}"
        case Happened.AFFECT:
            return _EFFECTS[Effect(event.effect)].format(whom=whom, **_amounts(event.count))
        case Happened.OPEN:
            return f"opens {whom}" if event.HasField("figure") else f"{whom} opens on it too"
        case Happened.COUNTER:
            trap = components.trap_named(components.trap_counters[event.card])
            return f"turns over a trap counter: {one_or_more(1, trap.name) if trap else 'a blank'}"
    return f"sets off the {components.events[event.card].lock_trap} trap on {whom}"


def square_text(square: pb.UnchartedSquare) -> str:
    return f"({square.x}, {square.y})"


def offset_text(dx: int, dy: int) -> str:
    legs = zip((-dy, dx, dy, -dx), COMPASS, strict=True)
    return ", ".join(f"{steps} {way}" for steps, way in legs if steps > 0)


def _way(event: pb.UnchartedEvent) -> str:
    return COMPASS[event.facing - 1]
