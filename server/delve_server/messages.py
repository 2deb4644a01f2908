"""The server's objects as messages of arena.proto."""

from __future__ import annotations

import json

from google.protobuf.any_pb2 import Any
from google.protobuf.message import Message

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import Event
from delve_games.game import Configuration, Game
from delve_games.options import describe_options
from delve_games.results import Departure
from delve_server.clock import Clock
from delve_server.matches import Match

_NO_ACTION = (1 << 32) - 1
_ACTIONS_SHOWN = 20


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
        options=[
            pb.GameOption(name=name, description=description, default_value=default)
            for name, description, default in describe_options(game)
        ],
    )


def configuration(configuration: Configuration) -> pb.Configuration:
    game, plain = configuration.game, configuration.to_json()
    return pb.Configuration(
        id=configuration.id,
        game=game.name,
        rules_version=configuration.rules_version,
        sides=configuration.sides,
        options_json=json.dumps(plain["options"]),
        components_json=json.dumps(plain["components"]),
        components=packed(game.components_message(configuration)),
        labels=configuration.labels,
        packed_layout=configuration.packed_layout,
        packed_bytes=configuration.kernel.state_bytes,
        features_version=game.features_version,
        feature_count=game.feature_count,
    )


def clock(clock: Clock) -> pb.Clock:
    return pb.Clock(move_seconds=clock.move, bank_seconds=clock.bank, increment_seconds=clock.increment)


def match(match: Match) -> pb.Match:
    message = pb.Match(
        id=match.id,
        game=match.configuration.game.name,
        configuration_id=match.configuration.id,
        seats=[pb.Seat(name=name) for name in match.names],
        over=match.over,
        mover=match.mover,
        decisions=match.decisions,
        clock=clock(match.clock),
    )
    for departure in match.departures:
        message.seats[departure.seat].forfeit = pb.Forfeit.ValueType(departure.forfeit)
    if message.over:
        for seat, rank, points in zip(message.seats, match.ranks, match.points, strict=True):
            seat.rank, seat.points = rank, points
    return message


def view(match: Match, seat: int) -> Any:
    return packed(match.configuration.view(match.state, seat))


def turn(match: Match, seconds_gone: float) -> pb.Turn:
    """Returns the mover's turn, outside any stream."""
    message = pb.PlayResponse.FromString(match.pool.write(match.turn(), pb.VIEW_TYPED, 0)[1]).turns.turns[0]
    if message.HasField("time_left"):
        message.time_left = max(message.time_left - seconds_gone, 0.0)
    return message


def ending(ended: Match, seat: int) -> pb.Ending:
    return pb.Ending(match=match(ended), seat=seat, view=view(ended, seat))


def happening(configuration: Configuration, happened: Event | Departure, text: str) -> pb.WatchResponse:
    if isinstance(happened, Departure):
        left = pb.SeatLeft(seat=happened.seat, forfeit=pb.Forfeit.ValueType(happened.forfeit))
        return pb.WatchResponse(text=text, left=left)
    return pb.WatchResponse(
        text=text, event=packed(configuration.game.event_message(configuration, happened))
    )


def the_end(ended: pb.Match) -> pb.WatchResponse:
    return pb.WatchResponse(text="The match is over.", ended=ended)


def not_legal(match: Match, action: int) -> str:
    """Returns the explanation, for the mover, of why an action is refused."""
    legal = match.configuration.kernel.legal_actions(match.state)
    shown = ", ".join(map(str, legal[:_ACTIONS_SHOWN])) + (", ..." if len(legal) > _ACTIONS_SHOWN else "")
    answer = "An answer that is no action's number" if action == _NO_ACTION else f"Action {action}"
    return f"{answer} is not legal at decision {match.decisions}. The legal actions are {shown}."
