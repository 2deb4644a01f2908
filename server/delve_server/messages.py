"""The server's objects as messages of arena.proto."""

from __future__ import annotations

import json
from collections.abc import Sequence

from google.protobuf.any_pb2 import Any
from google.protobuf.message import Message

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1.generic_pb2 import GenericView
from delve_games import verdicts
from delve_games.boards import board, has_generic_board
from delve_games.buffers import Event
from delve_games.errors import GameError
from delve_games.game import Configuration, Game, Line
from delve_games.guide import guide_to
from delve_games.library.packing import packed_configuration
from delve_games.logic import State
from delve_games.plain.adapter import plain_logic
from delve_games.prompts import Prompt
from delve_games.results import Departure, winners
from delve_server.clock import Clock
from delve_server.matches import Match

_NO_ACTION = (1 << 32) - 1
_ACTIONS_SHOWN = 20
_MOST_POINTS = (1 << 31) - 1


def packed(message: Message) -> Any:
    wrapper = Any()
    wrapper.Pack(message)
    return wrapper


def game(game: Game) -> pb.Game:
    return pb.Game(
        name=game.name,
        title=game.title,
        summary=game.summary,
        min_seats=game.seat_counts[0],
        max_seats=game.seat_counts[-1],
        rules_version=game.rules_version,
        can_search=game.is_compiled or game.can_search(game.configure()),
        options=[
            pb.GameOption(
                name=option.name,
                label=option.label,
                description=option.description,
                default_value=option.default,
                kind=pb.GameOption.Kind.ValueType(option.kind),
                minimum=option.minimum,
                maximum=option.maximum,
                values=option.values,
                parts=option.parts,
                parts_from=option.parts_from,
                decided_by_setup=option.name in guide_to(game).decided_options,
            )
            for option in game.describe_options(game.own_components).values()
        ],
    )


def configuration(configuration: Configuration) -> pb.Configuration:
    game, plain = configuration.game, configuration.to_json()
    message = pb.Configuration(
        id=configuration.id,
        game=game.name,
        rules_version=configuration.rules_version,
        sides=configuration.sides,
        options_json=json.dumps(plain["options"]),
        components_json=json.dumps(plain["components"]),
        components=packed(game.components_message(configuration)),
        labels=configuration.labels,
        packed_layout=configuration.packed_layout,
        features_version=game.features_version,
        title=game.title,
        action_count=game.action_count,
        code_json=json.dumps(game.code.to_json()) if game.code else "",
    )
    if game.is_compiled:
        message.packed_configuration = packed_configuration(configuration)
        message.packed_bytes, message.feature_count = configuration.kernel.state_bytes, game.feature_count
    else:
        message.feature_count = plain_logic(configuration).feature_count
    return message


def clock(clock: Clock) -> pb.Clock:
    return pb.Clock(move_seconds=clock.move, bank_seconds=clock.bank, increment_seconds=clock.increment)


def match(match: Match) -> pb.Match:
    message = _match_without_words(match)
    if match.failure:
        message.verdict, message.reason = "The match is abandoned.", match.mistake
    elif message.over:
        put_verdict(message, match.configuration, match.state, match.departures)
    return message


def _match_without_words(match: Match) -> pb.Match:
    message = pb.Match(
        id=match.id,
        game=match.configuration.game.name,
        configuration_id=match.configuration.id,
        seats=[pb.Seat(name=name) for name in match.names],
        over=match.over,
        mover=match.mover,
        decisions=match.decisions,
        clock=clock(match.clock),
        take_backs=len(match.take_backs),
        abandoned=match.failure is not None,
    )
    for departure in match.departures:
        message.seats[departure.seat].forfeit = pb.Forfeit.ValueType(departure.forfeit)
    if message.abandoned:
        for seat in message.seats:
            seat.rank = 1
    elif message.over:
        put_results(message, match.configuration, match.ranks, match.points)
    return message


def put_results(
    message: pb.Match, configuration: Configuration, ranks: Sequence[int], points: Sequence[float]
) -> None:
    won = winners(configuration.sides, ranks, points)
    for at, seat in enumerate(message.seats):
        seat.rank, seat.won = ranks[at], won[at]
        put_points(seat, points[at])


def put_points(seat: pb.Seat, points: float) -> None:
    seat.points = max(-_MOST_POINTS, min(round(points), _MOST_POINTS))
    if seat.points != points:
        seat.exact_points = points


def put_verdict(
    message: pb.Match, configuration: Configuration, state: State, departures: Sequence[Departure]
) -> None:
    """Says who won and why, in a message that has its results. `state` is the match's last."""
    names = [seat.name for seat in message.seats]
    message.verdict = verdicts.verdict(configuration.sides, names, [seat.won for seat in message.seats])
    message.reason = verdicts.reason(configuration, state, names, departures)


def view(match: Match, seat: int, *, for_people: bool = False) -> Any:
    """That of an abandoned match is empty."""
    if match.failure:
        return packed(match.configuration.game.view_type())
    if for_people and match.configuration.game.view_type is GenericView:
        return view_for_people(match.configuration, match.state, seat)[0]
    return packed(match.configuration.view(match.state, seat))


def view_for_people(configuration: Configuration, state: State, seat: int) -> tuple[Any, GameError | None]:
    """Returns a board with its picture, and any mistake that the game made in it, which its text then tells.

    That abandons no match, or anyone could end one by looking at it.
    """
    shown = GenericView()
    try:
        if has_generic_board(configuration.game):
            shown = board(configuration, state, seat)
        return packed(board(configuration, state, seat, with_picture=True)), None
    except GameError as error:
        shown.text = f"{shown.text}\n\n{error.description}".lstrip("\n")
        return packed(shown), error


def turn(match: Match, seconds_gone: float) -> pb.Turn:
    """Returns the mover's turn, outside any stream."""
    message = pb.PlayResponse.FromString(match.pool.write(match.turn(), pb.VIEW_TYPED, 0)[1]).turns.turns[0]
    if message.HasField("time_left"):
        message.time_left = max(message.time_left - seconds_gone, 0.0)
    message.prompt.CopyFrom(prompt(match.configuration.prompt(match.state, match.names)))
    return message


def prompt(prompt: Prompt) -> pb.Prompt:
    message = pb.Prompt(question=prompt.question, advice=prompt.advice)
    for choice in prompt.choices:
        message.choices.add(
            **{field.name: getattr(choice, field.name) for field in pb.Choice.DESCRIPTOR.fields}
        )
    for combination in prompt.combinations:
        message.combinations.add(**vars(combination) | {"second_details": packed(combination.second_details)})
    return message


def ending(ended: Match, seat: int) -> pb.Ending:
    try:
        last_view = view(ended, seat)
    except GameError as error:
        ended.pool.abandon(ended.place, error)
        last_view = view(ended, seat)
    return pb.Ending(match=_match_without_words(ended), seat=seat, view=last_view)


def happening(configuration: Configuration, happened: Event | Departure, line: Line) -> pb.WatchResponse:
    message = pb.WatchResponse(text=line.text, heading=line.heading, detail=line.detail)
    if isinstance(happened, Departure):
        message.left.CopyFrom(pb.SeatLeft(seat=happened.seat, forfeit=pb.Forfeit.ValueType(happened.forfeit)))
    else:
        message.event.Pack(configuration.game.event_message(configuration, happened))
    return message


def the_end(ended: pb.Match) -> pb.WatchResponse:
    return pb.WatchResponse(text="The match is over.", ended=ended)


def taken_back(match: Match) -> str:
    """Returns the latest take back in words."""
    decision = match.take_backs[-1]
    seat = match.mover_at(decision) if decision < match.decisions else match.pool.mover(match.place)
    return f"{match.names[seat]} takes back a choice."


def not_legal(match: Match, action: int) -> str:
    """Returns the explanation, for the mover, of why an action is refused."""
    legal = match.pool.legal_actions(match.place)
    shown = ", ".join(map(str, legal[:_ACTIONS_SHOWN])) + (", ..." if len(legal) > _ACTIONS_SHOWN else "")
    answer = "An answer that is no action's number" if action == _NO_ACTION else f"Action {action}"
    return f"{answer} is not legal at decision {match.decisions}. The legal actions are {shown}."
