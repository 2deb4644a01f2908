"""Each decision of Uncharted Dungeons, as a person is asked it."""

from __future__ import annotations

from dataclasses import replace

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.game import Configuration
from delve_games.prompts import Choice, Decision, Prompt, numbered
from delve_games.uncharted.components import PowerSpec
from delve_games.uncharted.records import COMPASS, DOOR, MAX_ARMOUR, MAX_HEROES, Phase
from delve_games.uncharted.ruleset import ruleset_of
from delve_games.uncharted.words.glossary import command_text, feat_text, lock_text, power_text, profile_text
from delve_games.uncharted.words.moves import Moves, combinations, move_choices
from delve_games.uncharted.words.situation import Situation, clauses, own_attacks
from delve_games.uncharted.words.story import label
from delve_games.wording import capitalised, count_of, one_or_more

Action = pb.UnchartedAction

_PASSES: dict[int, str] = {
    Phase.INTERRUPT: "Let the heroes go on",
    Phase.COMMAND: "End your turn",
    Phase.SECOND_SPELL: "Cast no more",
}
_ACTIVATIONS: dict[int, str] = {Phase.INTERRUPT: "Interrupt", Phase.COMMAND: "Command a monster"}
_KINDS: dict[int, str] = {
    Action.KIND_FEAT: "Use a hero's feat",
    Action.KIND_FACE: "Turn {figure} to face a side",
    Action.KIND_FIGHT: "Fight with {figure}",
    Action.KIND_OPEN: "Open a door or a chest",
    Action.KIND_SHOOT: "Shoot with {figure}",
    Action.KIND_MOVE: "Move {figure}",
    Action.KIND_RAISE: "Raise a minion",
    Action.KIND_MUSTER: "Choose a zone's minions",
    Action.KIND_SUMMON: "Choose a zone's boss",
}


def prompt(configuration: Configuration, decision: Decision) -> Prompt:
    """Offers locks and attacks first, the likeliest on top. Then come moves, the rest, and passing."""
    situation, details = Situation(ruleset_of(configuration), decision.view), decision.details
    moves = {action: move for action, move in details.items() if move.kind == Action.KIND_MOVE}
    choices = move_choices(situation, moves) if moves else []
    choices += [_choice(situation, action, details[action]) for action in details if action not in moves]
    choices.sort(key=lambda choice: _place(details[choice.action], choice))
    choices = [replace(each, kind=_kind(decision.view, details[each.action], each)) for each in choices]
    if decision.view.phase >= Phase.MOVE:
        who = capitalised(situation.name(decision.view.active))
        choices = [
            replace(choice, standalone=f"{who}: {choice.title[0].lower()}{choice.title[1:]}")
            for choice in choices
        ]
    question, advice = _question(situation, decision, moves)
    combined = combinations(configuration, situation, decision, moves) if moves else []
    return Prompt(question, numbered(choices), advice, combined)


def _kind(view: pb.UnchartedView, action: Action, choice: Choice) -> str:
    figure = "a hero" if view.active < MAX_HEROES else "a monster"
    if action.kind == Action.KIND_PASS:
        return _PASSES.get(view.phase, f"End {figure}'s turn")
    if action.kind == Action.KIND_ACTIVATE:
        return _ACTIVATIONS.get(view.phase, "Choose which hero goes next")
    if action.kind not in _KINDS:
        return choice.group or choice.title
    engaged = " in front of an enemy" if action.kind == Action.KIND_MOVE and action.engaged_by else ""
    return _KINDS[action.kind].format(figure=figure) + engaged


def _place(action: Action, choice: Choice) -> tuple[int, float]:
    is_spent_for_good = action.kind in (Action.KIND_FEAT, Action.KIND_USE)
    if not is_spent_for_good and any(target >= DOOR for target in action.targets):
        return 0, 0
    if not is_spent_for_good and (attacks := own_attacks(action)):
        return 1, -attacks[0].chance
    if action.kind == Action.KIND_MOVE:
        return 4 if choice.on_board_only else 2, 0
    return 5 if action.kind == Action.KIND_PASS else 3, action.kind == Action.KIND_FEAT


def _question(situation: Situation, decision: Decision, moves: Moves) -> tuple[str, str]:
    """Returns the question and the advice."""
    view = situation.view
    match Phase(view.phase):
        case Phase.MUSTER:
            return (
                "Which minions guard the new zone?",
                f"You have {count_of(view.budgets[0], 'level')} to spend.",
            )
        case Phase.BOSS:
            return "Which boss waits in the new zone?", ""
        case Phase.HERO:
            return "Who goes next?", ""
        case Phase.INTERRUPT if len(decision.details) == 1:
            return "Interrupt?", "You have no card for it."
        case Phase.INTERRUPT:
            return "Interrupt?", "Spend an Interrupt card to give a figure a turn now."
        case Phase.COMMAND:
            raisings = f", and {count_of(view.free_raises, 'free raising')}" if view.free_raises else ""
            return "What do you command?", f"You have {count_of(view.commands, 'command')} left{raisings}."
    who = situation.name(view.active)
    match Phase(view.phase):
        case Phase.MOVE:
            return capitalised(f"{who}: move, or act from here?"), _advice_on_moving(situation, moves)
        case Phase.ACT:
            return capitalised(f"{who} has moved. What now?"), ""
        case Phase.SECOND_SPELL:
            return capitalised(f"{who}: a second spell?"), ""
    return f"Which way does {who} face?", "A figure defends worse against an attack from behind."


def _advice_on_moving(situation: Situation, moves: Moves) -> str:
    figure = situation.figures[situation.view.active]
    if not moves:
        state = "is boxed in, with no free square to step to" if figure.move else "is too slow to move"
        return capitalised(f"{situation.name(figure.id)} {state}.")
    if figure.engaged_by:
        return f"Any move brings a free strike by {situation.names(figure.engaged_by)}."
    return "Some squares lie past a trap counter." if any(move.counters for move in moves.values()) else ""


def _choice(situation: Situation, number: int, action: Action) -> Choice:
    ruleset, risk, odds = situation.ruleset, situation.risk(action), situation.odds(action)
    whom = situation.names(action.targets)
    match action.kind:
        case Action.KIND_PASS:
            return Choice(number, _PASSES.get(situation.view.phase, "End the turn"))
        case Action.KIND_FACE:
            return Choice(number, f"Face {COMPASS[action.facing - 1]}")
        case Action.KIND_ACTIVATE:
            figure, who = situation.figures[action.figure], situation.name(action.figure)
            note = clauses("boxed in" if figure.boxed_in else "", profile_text(ruleset, figure.kind, figure))
            return Choice(number, capitalised(who), note, standalone=f"Give {who} the turn")
        case Action.KIND_FIGHT:
            return Choice(number, f"Fight {whom}", clauses(*odds), risk)
        case Action.KIND_SHOOT:
            return Choice(number, f"Shoot {whom}", clauses(*odds), risk)
        case Action.KIND_OPEN:
            card = ruleset.components.events[situation.locks[action.targets[0]].card]
            note = clauses(*odds) or f"It has {lock_text(ruleset, card, with_trap=False)}"
            return Choice(number, f"Open {whom}", note, risk)
        case Action.KIND_FEAT:
            feat = ruleset.party[action.figure].feat
            what = f"once a game, as the whole turn: {feat_text(feat)}"
            note = clauses(what, *(odds or [f"reaches {whom}"]), _wasted_armour(situation, feat, action))
            return Choice(number, f"Use the feat {feat.name}", note)
        case Action.KIND_CAST | Action.KIND_USE:
            return _power_choice(situation, number, action)
    return _overlords_choice(situation, number, action)


def _power_choice(situation: Situation, number: int, action: Action) -> Choice:
    components = situation.ruleset.components
    if action.kind == Action.KIND_CAST:
        power: PowerSpec = components.spells[action.spell]
        group, cost = f"Cast {power.name}", ""
    else:
        power = components.treasures[action.treasure]
        group, cost = f"Use the {power.name}", "used up, but takes no action"
    what = situation.odds(action) or [power_text(power), _wasted_armour(situation, power, action)]
    title, note = f"{group} on {situation.names(action.targets)}", clauses(*what, cost)
    group_note = clauses(power_text(power), cost)
    return Choice(number, title, note, situation.risk(action), group=group, group_note=group_note)


def _wasted_armour(situation: Situation, power: PowerSpec, action: Action) -> str:
    if power.effect != "armour":
        return ""
    capped = [each for each in action.targets if situation.figures[each].armour + power.amount > MAX_ARMOUR]
    return f"armour stops at {MAX_ARMOUR} for {situation.names(capped)}" if capped else ""


def _overlords_choice(situation: Situation, number: int, action: Action) -> Choice:
    ruleset = situation.ruleset
    if action.kind == Action.KIND_PLAY:
        card = ruleset.components.command_cards[action.card]
        title, note = f"Play {card.name}", capitalised(command_text(card))
        if not action.targets:
            return Choice(number, title, note)
        return Choice(
            number, f"{title} on {situation.names(action.targets)}", note, group=title, group_note=note
        )
    kinds = list(dict.fromkeys(action.kinds))
    note = profile_text(ruleset, kinds[0])
    if action.kind == Action.KIND_RAISE:
        bones = f"the bones {situation.place_of(action.square)}"
        title = f"Raise {one_or_more(1, ruleset.profiles[kinds[0]].name)} from {bones}"
        group_note = "It acts from your next turn on"
        return Choice(number, title, note, group=f"Raise from {bones}", group_note=group_note)
    if len(kinds) > 1:
        note = clauses(*(f"{ruleset.profiles[kind].name}: {profile_text(ruleset, kind)}" for kind in kinds))
    return Choice(number, capitalised(label(ruleset, number)), note)
