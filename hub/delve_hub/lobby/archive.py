"""Finds finished matches: a table's, the league's, a run's, or one that a caller sends."""

from __future__ import annotations

import asyncio
import itertools
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from delve_arena.v1 import arena_pb2
from delve_arena.v1 import lobby_pb2 as pb
from delve_games.errors import DelveError, InputError, suggest
from delve_games.playback import verify
from delve_games.playthrough import Playthrough
from delve_games.replay import Replay
from delve_games.settings import name_from
from delve_hub import configurations
from delve_hub.league import results
from delve_hub.lobby.registry import TableRegistry
from delve_hub.lobby.seating import distinct, require_league
from delve_runner.matches.fixtures import BEFORE_ALL, as_replay
from delve_server import messages
from delve_server.refusals import NotFoundError, NotNowError, OverLimitError, UnavailableError
from delve_tournament.runs.blocks import keys_of
from delve_tournament.runs.store import Store

DEFAULT_PAGE, MAX_PAGE = 20, 200
MAX_DECISIONS = 5000
"""The most in a replay that a caller sends."""


def name_runs(folders: Iterable[str | os.PathLike[str]]) -> dict[str, Path]:
    """Returns the folders by the names that clients use for them. Raises InputError if one holds no run."""
    runs: dict[str, Path] = {}
    for given in folders:
        with Store.read(Path(given)) as store:
            folder = store.folder.resolve()
        if folder not in runs.values():
            runs[distinct(name_from(folder.name, "run"), runs)] = folder
    return runs


class Archive:
    """A reader of the finished matches that this server can show."""

    def __init__(self, registry: TableRegistry, runs: dict[str, Path]) -> None:
        self._registry, self.runs = registry, runs

    async def find(self, source: pb.MatchSource) -> tuple[Replay, arena_pb2.Match]:
        if source.WhichOneof("kind") == "table_id":
            match = (await self._registry.table(source.table_id)).match
            if not (match and match.over):
                raise NotNowError("The match is not over yet. Until it is, follow its table.")
            if match.failure:
                raise NotNowError(f"The match was abandoned, so it has no replay. {match.mistake}")
            return match.replay(), messages.match(match)
        replay = await asyncio.to_thread(self._read, source)
        return replay, await asyncio.to_thread(_match_with_verdict, replay)

    async def check_seed_is_free(self, source: pb.MatchSource, seed: int) -> None:
        """Raises NotNowError if a match that is in play, or is yet to be played in its run, has this seed."""
        self._registry.arena.check_seed_not_in_play(seed)
        if source.HasField("run_match") and not await asyncio.to_thread(
            self._is_played, source.run_match, seed
        ):
            raise NotNowError(
                "Its run has yet to play another match with the same cards and dice. Wait for that."
            )

    def _is_played(self, wanted: pb.RunMatch, seed: int) -> bool:
        """Whether a run holds all the matches with this seed. Only those of one round can share one."""
        with self._open(wanted.run) as store:
            schedule, (round_number, *_) = store.plan().schedule, store.key_of(wanted.number)
            stored = set(map(tuple, keys_of(store.records(range(round_number, round_number + 1))).tolist()))
            keys = itertools.product([round_number], schedule.groups(round_number), range(schedule.seats))
            return all(key in stored or schedule.fixture(key).seed != seed for key in keys)

    def _read(self, source: pb.MatchSource) -> Replay:
        match source.WhichOneof("kind"):
            case "league_match_id":
                replay = results.replay_of(require_league(self._registry.league), source.league_match_id)
            case "run_match":
                replay = self._of_run(source.run_match)
            case "replay_json":
                replay = Replay.loads(source.replay_json, games=self._registry.arena.games.values())
            case _:
                raise InputError("Say which match: a table's, the league's, a run's, or a replay file's.")
        replay = replace(replay, configuration=configurations.compiled(replay.configuration))
        return _checked(replay) if source.HasField("replay_json") else replay

    def _open(self, run: str) -> Store:
        if run not in self.runs:
            advice = suggest(run[:80], self.runs) if self.runs else "Start the server with --run DIR."
            raise NotFoundError(f"There is no run {run[:80]!r}. {advice}")
        try:
            return Store.read(self.runs[run])
        except DelveError:
            raise UnavailableError(f"The folder of {run} can no longer be read.") from None

    def _of_run(self, wanted: pb.RunMatch) -> Replay:
        with self._open(wanted.run) as store:
            try:
                (played,) = store.played([store.key_of(wanted.number)])
            except InputError:
                raise NotFoundError(f"{wanted.run} holds no match {wanted.number}.") from None
            if self._registry.league:  # Its visitors are rivals, and the run may be of their bots.
                played = played._replace(notes=None)
            return as_replay(played, store.plan().configuration, store.plan().names)

    def list_run(self, request: pb.ListRunMatchesRequest) -> pb.ListRunMatchesResponse:
        with self._open(request.run) as store:
            plan = store.plan()
            page = pb.ListRunMatchesResponse(game=plan.configuration.game.name, total=store.matches)
            if (first := max(request.first_number, 1)) > len(plan.schedule):
                return page
            size = min(request.page_size or DEFAULT_PAGE, MAX_PAGE)
            keys = store.keys(plan.schedule.key(first - 1) if first > 1 else BEFORE_ALL)
            for played in store.played(itertools.islice(keys, size)):
                seats = _match_message(as_replay(played, plan.configuration, plan.names)).seats
                page.matches.add(number=plan.schedule.number(played.key), seats=seats)
            return page


def _checked(replay: Replay) -> Replay:
    if len(replay.actions) > MAX_DECISIONS:
        raise OverLimitError(
            f"The replay has over {MAX_DECISIONS:,} decisions, the limit. Use `delve replay`."
        )
    if len({left.seat for left in replay.departures}) < len(replay.departures):
        raise InputError("The replay has a seat that leaves twice.")
    try:
        verify(replay)
    except DelveError as error:
        raise InputError(str(error)) from None
    return replay


def _match_with_verdict(replay: Replay) -> arena_pb2.Match:
    message, match = _match_message(replay), Playthrough(replay.configuration, replay.seed)
    for action in replay.actions:
        match.apply(action)
    messages.put_verdict(message, replay.configuration, match.state, replay.departures)
    return message


def _match_message(replay: Replay) -> arena_pb2.Match:
    configuration = replay.configuration
    message = arena_pb2.Match(
        game=configuration.game.name,
        configuration_id=configuration.id,
        over=True,
        decisions=len(replay.actions),
    )
    message.seats.extend(arena_pb2.Seat(name=name) for name in replay.players)
    messages.put_results(message, configuration, replay.ranks, replay.points)
    for left in replay.departures:
        message.seats[left.seat].forfeit = arena_pb2.Forfeit.ValueType(left.forfeit)
    return message
