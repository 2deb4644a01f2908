"""Moves in words. Of the dozens of squares in reach, only those with a purpose are listed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.game import Configuration
from delve_games.prompts import Choice, Combination, Decision
from delve_games.records import Bytes
from delve_games.uncharted import actions
from delve_games.uncharted.records import DOOR, MAX_HEROES, Phase, State
from delve_games.uncharted.words.situation import Situation, clauses

Action = pb.UnchartedAction
Moves = Mapping[int, Action]


def move_choices(situation: Situation, moves: Moves) -> list[Choice]:
    """Returns a choice for each move, with those that have a purpose first."""
    purposes: dict[int, str] = {}
    for action, purpose in _purposes(situation, moves):
        purposes.setdefault(action, purpose)
    ordered = [*purposes, *(action for action in moves if action not in purposes)]
    return [_choice(situation, action, moves[action], purposes.get(action)) for action in ordered]


def _choice(situation: Situation, action: int, move: Action, purpose: str | None) -> Choice:
    way = situation.way_to(move.square)
    others = [target for target in move.beside if target not in move.engaged_by]
    beside = f"beside {situation.names(others)}" if others and not purpose else ""
    fronts = f"ends in front of {situation.names(move.engaged_by)}" if move.engaged_by else ""
    note = clauses(way if purpose else "", beside, fronts)
    return Choice(action, purpose or f"Move {way}", note, situation.risk(move), on_board_only=not purpose)


def _cost(move: Action) -> tuple[int, int, int]:
    return move.counters, len(move.engaged_by), len(move.path)


def _purposes(situation: Situation, moves: Moves) -> Iterator[tuple[int, str]]:
    """Yields the best move to each lock, and towards what is out of reach. A combination reaches an enemy."""
    here = situation.figures[situation.view.active].square
    for lock in situation.view.locks:
        beside = [action for action, move in moves.items() if lock.id in move.beside]
        is_beside = any(max(abs(each.x - here.x), abs(each.y - here.y)) <= 1 for each in lock.squares)
        if beside and not is_beside:
            yield min(beside, key=lambda action: _cost(moves[action])), f"Move to {situation.name(lock.id)}"
    to_foe = {
        action: move.steps_to_enemy for action, move in moves.items() if move.HasField("steps_to_enemy")
    }
    to_door = {action: move.steps_to_door for action, move in moves.items() if move.HasField("steps_to_door")}
    aims = {"enemy": to_foe, "door": to_door} if situation.view.active < MAX_HEROES else {"hero": to_foe}
    for noun, steps in aims.items():
        fewest = min(steps.values(), default=0)
        nearest = [action for action in steps if steps[action] == fewest]
        if nearest and not any(moves[action].beside for action in nearest):
            yield min(nearest, key=lambda action: _cost(moves[action])), f"Move towards the nearest {noun}"


def combinations(
    configuration: Configuration, situation: Situation, decision: Decision, moves: Moves
) -> list[Combination]:
    """Returns the best move before each fight and shot that needs one, with the likeliest attack first."""
    ways: dict[int, list[tuple[int, Action]]] = {}
    can_shoot = situation.ruleset.profiles[situation.figures[situation.view.active].kind].shot is not None
    for first, move in moves.items():
        if move.beside or can_shoot:
            for second, attack in _attacks_after(configuration, decision.observation, move):
                if second not in decision.details:
                    ways.setdefault(second, []).append((first, attack))

    def cost(way: tuple[int, Action]) -> tuple[float, ...]:
        move, attack = moves[way[0]], way[1]
        return move.counters, -attack.attacks[0].chance, *_cost(move)

    best = {second: min(found, key=cost) for second, found in ways.items()}
    combined = []
    for second, (first, attack) in sorted(best.items(), key=lambda item: -item[1][1].attacks[0].chance):
        verb = "fight" if attack.kind == Action.KIND_FIGHT else "shoot"
        title = f"Move and {verb} {situation.name(attack.targets[0])}"
        note = clauses(*situation.odds(attack), f"moves {situation.way_to(moves[first].square)}")
        combined.append(Combination(first, second, attack, title, note, situation.risk(moves[first])))
    return combined


def _attacks_after(
    configuration: Configuration, observation: Bytes, move: Action
) -> Iterator[tuple[int, Action]]:
    """Yields the fights and shots that the rules allow once a move has gone unharmed.

    The move is not applied, since that would roll dice. Attacks depend only on a figure's x and y.
    """
    state = State.over(after := observation.copy())
    figure = state.figures[state.active]
    state.phase, figure.x, figure.y = Phase.ACT, move.square.x, move.square.y
    for action in configuration.kernel.legal_actions(after):
        if actions.FIGHT <= action < actions.FIGHT + DOOR or actions.SHOOT <= action < actions.INVOKE:
            yield action, configuration.details(after, action)
