"""Actions and events in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.game import Line
from delve_games.uncharted import actions
from delve_games.uncharted.components import Named
from delve_games.uncharted.config import command_effect
from delve_games.uncharted.records import (
    CHAMPIONS,
    CHEST,
    COMPASS,
    DOOR,
    FATAL,
    INJURED,
    MAX_CHESTS,
    MAX_DICE,
    MAX_HEROES,
    MAX_MINION_KINDS,
    MAX_MOVE,
    MIN_DICE,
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
from delve_games.uncharted.words.glossary import (
    amounts,
    goal_text,
    lock_text,
    offset_text,
    order_text,
    target_name,
)
from delve_games.wording import capitalised, count_of, join_words, one_or_more

_BLOWS = {
    Blow.FIGHT: "fights {whom}",
    Blow.SHOT: "shoots at {whom}",
    Blow.FREE_STRIKE: "free strike by {who}",
    Blow.POWER: "it strikes {whom}",
    Blow.TRAP: "it strikes {whom}",
}
_EFFECTS = {
    Effect.SLOW: "{whom} will move {squares} less",
    Effect.DREAD: f"{{whom}} loses {{dice}} for a turn, but rolls at least {MIN_DICE}",
    Effect.HEAL: "{whom} is healed of {wounds}",
    Effect.ARMOUR: "{whom} gains {count} armour",
    Effect.HASTE: "{whom} will move {squares} more",
    Effect.MIGHT: f"{{whom}} gains {{dice}} for a turn, and rolls at most {MAX_DICE}",
}
_AT_LIMIT = {
    Effect.SLOW: "{whom} cannot be slowed any further",
    Effect.DREAD: "{whom} can lose no more dice",
    Effect.MIGHT: "{whom} can gain no more dice",
    Effect.ARMOUR: "{whom} has the most armour already",
    Effect.HASTE: "{whom} will move no further for it",
}


def _in_label(ruleset: Ruleset, target: int) -> str:
    """Names a figure or a lock for a label, which is the same in every position."""
    if target >= CHEST:
        zone, chest = divmod(target - CHEST, MAX_CHESTS)
        return f"chest {chest + 1} of zone {zone + 1}"
    if target >= DOOR:
        return f"door {target - DOOR + 1}"
    if target < MAX_HEROES:
        return _name(ruleset.party, target, "hero")
    return f"{'boss' if target < CHAMPIONS else 'minion'} {ruleset.marks[target]}"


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
        return f"play {name} on {_in_label(ruleset, hero)}" if is_aimed else f"play {name}"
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
            return f"use the {treasure} on {_in_label(ruleset, target)}"
        return f"cast {_name(components.spells, power, 'spell')} on {_in_label(ruleset, target)}"
    if action >= actions.SHOOT:
        return f"shoot at {_in_label(ruleset, action - actions.SHOOT)}"
    if action >= actions.FIGHT:
        target = action - actions.FIGHT
        return f"{'open' if target >= DOOR else 'fight'} {_in_label(ruleset, target)}"
    if action >= actions.ACTIVATE:
        return f"give {_in_label(ruleset, action - actions.ACTIVATE)} the turn"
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
        return Line(f"{capitalised(text)}.")
    text = _tell_stocking(ruleset, event) or _tell_turn(ruleset, event)
    return Line(f"{capitalised(text)}.", detail=True)


def reason(ruleset: Ruleset, view: pb.UnchartedView) -> str:
    goal = goal_text(ruleset, view.goal)
    if Ending(view.ending) == Ending.GOAL:
        return f"The heroes met their goal: {goal}."
    if Ending(view.ending) == Ending.TIMER:
        return f"Time ran out after {count_of(ruleset.rounds, 'round')}, before the heroes could {goal}."
    hero = next(figure for figure in view.figures if figure.id < MAX_HEROES and figure.wounds == FATAL)
    return capitalised(f"{target_name(ruleset, hero.id)} was crippled by {FATAL} wounds.")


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
            return f"{who} is raised from bones"
        case Happened.PLAY:
            return f"the Overlord plays {components.command_cards[event.card].name}"
        case Happened.DRAW:
            return f"the Overlord draws {components.command_cards[event.card].name}"
        case Happened.ORDER:
            order = components.orders[event.card]
            text = order_text(order)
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
            return f"{who} stands guard"
        case Happened.REPLACE:
            return f"{who} gives way to a boss"
        case Happened.OVERFLOW:
            minions = one_or_more(event.count, ruleset.profiles[event.figure_kind].name)
            return f"no room for {minions}: {'dropped' if event.dropped else 'kept for the next zone'}"
        case Happened.SEAL:
            return "a door leads nowhere, and is sealed"
    return None


def _tell_turn(ruleset: Ruleset, event: pb.UnchartedEvent) -> str:
    components = ruleset.components
    who = target_name(ruleset, event.figure, event.figure_kind)
    whom = target_name(ruleset, event.target, event.target_kind)
    match event.kind:
        case Happened.MOVE:
            return f"moves {count_of(len(event.path), 'square')}"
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
            texts = _EFFECTS if event.count else _AT_LIMIT
            return texts[Effect(event.effect)].format(whom=whom, **amounts(event.count))
        case Happened.OPEN:
            return f"opens {whom}" if event.HasField("figure") else "another door opens on it too"
        case Happened.COUNTER:
            trap = components.trap_named(components.trap_counters[event.card])
            return f"turns over a trap counter: {one_or_more(1, trap.name) if trap else 'a blank'}"
    return f"sets off the {components.events[event.card].lock_trap} trap on {whom}"


def _way(event: pb.UnchartedEvent) -> str:
    return COMPASS[event.facing - 1]
