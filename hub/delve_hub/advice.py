"""Answers one request for advice, a hint or an analysis. This runs in a search worker's process."""

from __future__ import annotations

import contextlib
import functools
import importlib
import secrets
import time
from collections.abc import Collection, Sequence
from concurrent.futures import wait
from dataclasses import asdict
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np
from google.protobuf import any_pb2
from google.protobuf.message import DecodeError

from delve_arena.v1 import advisor_pb2 as pb
from delve_arena.v1 import lobby_pb2
from delve_arena.v1.generic_pb2 import GenericView
from delve_bots.builtin import LEVELS
from delve_bots.learned.weights import fitting
from delve_games.background import in_thread
from delve_games.described import read_positions
from delve_games.errors import DelveError, InputError
from delve_games.game import Configuration, Game
from delve_games.logic import State
from delve_games.plain.adapter import plain_logic
from delve_games.playthrough import Playthrough
from delve_games.records import Bytes
from delve_games.registry import game_names, load_game, usual_game_names
from delve_games.replay import Replay
from delve_games.wording import join_words
from delve_hub import configurations
from delve_server.refusals import NotFoundError, TooLateError

if TYPE_CHECKING:
    from delve_bots.analysis import Analyst
    from delve_bots.learned.policy import Choice, Learned
    from delve_bots.plain.policies import PlainLevel

MAX_SECONDS = 10.0
REPLY_SECONDS = 0.05
"""Kept back from a deadline, for sending the answer."""
LOADING_SECONDS = 3.0
"""Enough to load the other games, if they have been compiled."""
LEVEL_COMPLETIONS, TIMED_COMPLETIONS = 3, 8
"""The completions of an open position that are rated. A level has few, so as to answer within a second."""


def warm_up() -> None:
    """Loads all that a first request or hint for any game needs.

    A game that this machine has yet to compile takes a minute. It goes on in a thread, and holds up no other.
    """
    first, *others = usual_game_names()
    _load([first])
    wait([in_thread(lambda: _load(others))], LOADING_SECONDS)


def warm_up_search() -> None:
    """Loads the search alone, for a server that was started for a game of the user's own."""
    importlib.import_module("delve_bots.analysis")


def _load(names: Sequence[str]) -> None:
    for name in names:
        with contextlib.suppress(DelveError):  # A request for that game will meet the error, and report it.
            configuration_json = configurations.requested_json(load_game(name), None, {}, "")
            _analyst(configuration_json)
            match = Playthrough(configurations.from_json(configuration_json), 0)
            read_positions(match.configuration, match.view(match.mover))


def answer(data: bytes, deadline: float) -> bytes:
    """Answers a serialised AdviseRequest, by a `deadline` on the clock of `time.time`."""
    if time.time() > deadline:
        raise TooLateError("The deadline passed while the request waited.")
    request = pb.AdviseRequest.FromString(data)
    level, is_timed = _level(request), request.HasField("seconds")
    game, view = _unpack(request.position)
    seats = request.seats or game.seats_in(view)
    configuration_json = configurations.requested_json(
        game, seats, dict(request.options), request.components_toml
    )
    configuration = configurations.from_json(configuration_json)
    seed = request.seed % (1 << 63) if request.HasField("seed") else secrets.randbits(63)
    count = TIMED_COMPLETIONS if is_timed else LEVEL_COMPLETIONS
    observations = read_positions(configuration, view, count=count, seed=seed)
    policy = _policy(configuration_json, level, is_timed=is_timed)
    seconds = min(request.seconds or MAX_SECONDS, MAX_SECONDS, 0.9 * (deadline - time.time()) - REPLY_SECONDS)
    advice = _advise_each(policy, observations, seed, seconds)
    choices = _averaged([choices for _, choices in advice])
    # A level that errs on purpose keeps the choice of one completion, since an average would mend its errors.
    action = choices[0].action if level == "expert" and len(advice) > 1 else advice[0][0]

    observation, by_network = observations[0], fitting(configuration) is not None
    seat = configuration.kernel.mover(observation)
    response = pb.AdviseResponse(seat=seat, by_network=by_network, completions=len(advice))
    response.position.Pack(configuration.view(observation, seat))
    response.actions.extend(_rated(configuration, observation, choice) for choice in choices)
    response.chosen.CopyFrom(next(rated for rated in response.actions if rated.action == action))
    return response.SerializeToString()


def _advise_each(
    policy: Learned | PlainLevel, observations: Sequence[Bytes], seed: int, seconds: float
) -> list[tuple[int, list[Choice]]]:
    """Shares the time among the completions. After the first, any that might not end in time are left out."""
    began = time.monotonic()
    advice: list[tuple[int, list[Choice]]] = []
    for index, observation in enumerate(observations):
        spent = time.monotonic() - began
        if index and spent + spent / index / 2 > seconds:
            break
        share = (seconds - spent) / (len(observations) - index)
        advice.append(policy.advise(observation, (seed + index) % (1 << 63), share))
    return advice


def _averaged(ratings: Sequence[Sequence[Choice]]) -> list[Choice]:
    """Returns each action's mean rating, best score first. Ties keep the order of the first rating."""
    by_action = [{choice.action: choice for choice in rating} for rating in ratings]
    means = [
        choice._replace(
            score=fmean(rating[choice.action].score for rating in by_action),
            win_chance=fmean(rating[choice.action].win_chance for rating in by_action),
        )
        for choice in ratings[0]
    ]
    return sorted(means, key=lambda choice: -choice.score)


def hint(configuration_json: str, packed: bytes, decision: int, left: Collection[int] = ()) -> bytes:
    """Rates each action in the mover's `packed` observation. The seats in `left` have forfeited."""
    configuration = configurations.from_json(configuration_json)
    observation = np.frombuffer(packed, np.uint8).copy()
    choices = _analyst(configuration_json).rate(observation, decision, left)
    state = observation if configuration.game.is_compiled else plain_logic(configuration).unpack(packed)
    actions = (_rated(configuration, state, choice) for choice in choices)
    return lobby_pb2.GetHintResponse(decision=decision, actions=actions).SerializeToString()


def analysis(replay_json: str) -> bytes:
    from delve_bots.analysis import analyse

    found = analyse(replay := Replay.loads(replay_json))
    mistakes = {mistake.decision: lobby_pb2.Mistake(**asdict(mistake)) for mistake in found.mistakes}
    match, details = Playthrough(replay.configuration, replay.seed), replay.configuration.details
    for decision, action in enumerate(replay.actions):
        if mistake := mistakes.get(decision):
            mistake.played_details.Pack(details(match.state, mistake.played_action))
            mistake.better_details.Pack(details(match.state, mistake.better_action))
        match.apply(action)
    return lobby_pb2.AnalyseResponse(
        chances=[lobby_pb2.Chances(values=values) for values in zip(*found.chances, strict=True)],
        mistakes=mistakes.values(),
        by_network=found.by_network,
    ).SerializeToString()


def _rated(configuration: Configuration, observation: State, choice: Choice) -> pb.RatedAction:
    rated = pb.RatedAction(label=configuration.label(observation, choice.action), **choice._asdict())
    rated.details.Pack(configuration.details(observation, choice.action))
    return rated


def _level(request: pb.AdviseRequest) -> str:
    if request.HasField("seconds") and not request.seconds > 0:
        raise InputError(f"seconds must be more than 0, but is {request.seconds}.")
    if request.level not in pb.Level.values():
        raise InputError(f"There is no level {request.level}. advisor.proto lists them.")
    return pb.Level.Name(request.level or pb.LEVEL_EXPERT).removeprefix("LEVEL_").lower()


def _unpack(position: any_pb2.Any) -> tuple[Game, Any]:
    typed = (game for game in map(load_game, game_names()) if game.view_type is not GenericView)
    games = {game.view_type.DESCRIPTOR.full_name: game for game in typed}
    if (game := games.get(position.TypeName())) is None:
        refusal = NotFoundError if position.type_url else InputError
        raise refusal(f"position must be a game's view. This server knows {join_words(list(games))}.")
    try:
        return game, game.view_type.FromString(position.value)
    except DecodeError:
        raise InputError(f"position does not hold a {position.TypeName()}.") from None


@functools.lru_cache(8)
def _analyst(configuration_json: str) -> Analyst:
    from delve_bots.analysis import Analyst

    return Analyst(configurations.from_json(configuration_json))


@functools.lru_cache(8)
def _policy(configuration_json: str, level: str, *, is_timed: bool) -> Learned | PlainLevel:
    return LEVELS[level]().policy(configurations.from_json(configuration_json), is_timed=is_timed)
