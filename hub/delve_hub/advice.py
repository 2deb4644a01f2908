"""Answers one request for advice, a hint or an analysis. This runs in a thinker's process."""

from __future__ import annotations

import functools
import json
import secrets
import time
from collections.abc import Collection
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from google.protobuf import any_pb2
from google.protobuf.message import DecodeError

from delve_arena.v1 import advisor_pb2 as pb
from delve_arena.v1 import lobby_pb2
from delve_bots.builtin import LEVELS
from delve_bots.learned.weights import fitting
from delve_games.described import read_position
from delve_games.errors import InputError
from delve_games.game import Configuration, Game
from delve_games.records import Bytes
from delve_games.registry import game_names, load_game, read_configuration
from delve_games.replay import Replay
from delve_games.wording import join_words
from delve_server.admission import configure
from delve_server.refusals import NotFoundError, TooLateError

if TYPE_CHECKING:
    from delve_bots.learned.policy import Choice, Learned

MAX_SECONDS, HINT_SECONDS = 10.0, 3.0
REPLY_SECONDS = 0.05
"""Kept back from a deadline, for the answer's way home."""


def warm_up() -> None:
    _policy(_configure(game_names()[0], None, (), ""), "expert", is_timed=False)


def answer(data: bytes, deadline: float) -> bytes:
    """`deadline` is by `time.time`."""
    if time.time() > deadline:
        raise TooLateError("The deadline passed while the request waited.")
    request = pb.AdviseRequest.FromString(data)
    level, is_timed = _level(request), request.HasField("seconds")
    game, view = _unpack(request.position)
    options = tuple(sorted(request.options.items()))
    table = _configure(game.name, request.seats or game.seats_in(view), options, request.components_toml)
    observation = read_position(table.configuration, view)
    policy = _policy(table, level, is_timed=is_timed)
    seed = request.seed % (1 << 63) if request.HasField("seed") else secrets.randbits(63)
    seconds = min(request.seconds or MAX_SECONDS, MAX_SECONDS, 0.9 * (deadline - time.time()) - REPLY_SECONDS)
    action, choices = policy.advise(observation, seed, seconds)

    configuration = table.configuration
    response = pb.AdviseResponse(seat=configuration.kernel.mover(observation), by_network=table.is_known)
    response.actions.extend(_rated(configuration, observation, choice) for choice in choices)
    response.chosen.CopyFrom(next(rated for rated in response.actions if rated.action == action))
    return response.SerializeToString()


def hint(configuration_json: str, packed: bytes, decision: int, left: Collection[int] = ()) -> bytes:
    """`packed` is the mover's observation, from this server's own rules. The seats `left` have forfeited."""
    from delve_bots.learned.analysis import Analyst, has_lost_a_side

    table, observation = _read_configuration(configuration_json), np.frombuffer(packed, np.uint8).copy()
    if has_lost_a_side(table.configuration, left):
        choices = Analyst(table.configuration).rate(observation, decision, left)
    else:
        _, choices = _policy(table, "expert", is_timed=False).advise(observation, decision, HINT_SECONDS)
    actions = (_rated(table.configuration, observation, choice) for choice in choices)
    return lobby_pb2.GetHintResponse(decision=decision, actions=actions).SerializeToString()


def analysis(replay_json: str) -> bytes:
    from delve_bots.learned.analysis import analyse

    found = analyse(Replay.loads(replay_json))
    return lobby_pb2.AnalyseResponse(
        chances=[lobby_pb2.Chances(values=values) for values in zip(*found.chances, strict=True)],
        mistakes=[lobby_pb2.Mistake(**asdict(mistake)) for mistake in found.mistakes],
        by_network=found.by_network,
    ).SerializeToString()


def _rated(configuration: Configuration, observation: Bytes, choice: Choice) -> pb.RatedAction:
    rated = pb.RatedAction(label=configuration.labels[choice.action], **choice._asdict())
    rated.details.Pack(configuration.details(observation, choice.action))
    return rated


def _level(request: pb.AdviseRequest) -> str:
    if request.HasField("seconds") and not request.seconds > 0:
        raise InputError(f"seconds must be more than 0, but is {request.seconds}.")
    if request.level not in pb.Level.values():
        raise InputError(f"There is no level {request.level}. advisor.proto lists them.")
    return pb.Level.Name(request.level or pb.LEVEL_EXPERT).removeprefix("LEVEL_").lower()


def _unpack(position: any_pb2.Any) -> tuple[Game, Any]:
    games = {game.view_type.DESCRIPTOR.full_name: game for game in map(load_game, game_names())}
    if (game := games.get(position.TypeName())) is None:
        refusal = NotFoundError if position.type_url else InputError
        raise refusal(f"position must be a game's view. This server knows {join_words(list(games))}.")
    try:
        return game, game.view_type.FromString(position.value)
    except DecodeError:
        raise InputError(f"position does not hold a {position.TypeName()}.") from None


class _Table:
    """A configuration that can be a key."""

    def __init__(self, configuration: Configuration) -> None:
        self.configuration, self.is_known = configuration, fitting(configuration) is not None


@functools.lru_cache(16)
def _configure(name: str, seats: int | None, options: tuple[tuple[str, str], ...], text: str) -> _Table:
    return _Table(configure(load_game(name), seats, dict(options), text))


@functools.lru_cache(16)
def _read_configuration(text: str) -> _Table:
    return _Table(read_configuration(json.loads(text)))


@functools.lru_cache(8)
def _policy(table: _Table, level: str, *, is_timed: bool) -> Learned:
    return LEVELS[level]().policy(table.configuration, is_timed=is_timed)
