"""Starts the matches that callers ask for, within the server's limits."""

from __future__ import annotations

import asyncio
import importlib
import re
from collections.abc import Mapping

from google.protobuf.message import Message

from delve_arena.v1 import arena_pb2 as pb
from delve_games.errors import InputError, suggest
from delve_games.game import Configuration, Game
from delve_games.seeds import parse_seed, secret_seed
from delve_games.settings import check_name
from delve_games.text_files import MEGABYTE
from delve_server.arena import Arena, NewMatch
from delve_server.clock import Clock
from delve_server.engine import pool_type
from delve_server.matches import Match
from delve_server.refusals import NotFoundError, OverLimitError

MAX_REQUEST_BYTES = MEGABYTE


def check_size(request: Message) -> None:
    if request.ByteSize() > MAX_REQUEST_BYTES:
        raise OverLimitError("The request is over the limit of 1 MB.")


def check_token(token: str) -> None:
    if not re.fullmatch(r"|[!-~]{8,128}", token):
        raise InputError("A token must be 8 to 128 visible ASCII characters. Leave it empty to be given one.")


def read_clock(clock: pb.Clock) -> Clock:
    return Clock(clock.move_seconds, clock.bank_seconds, clock.increment_seconds)


def find_game(name: str, games: Mapping[str, Game]) -> Game:
    if name not in games:
        raise NotFoundError(f"There is no game {name[:80]!r}. {suggest(name[:80], games)}")
    return games[name]


def compile_for_play(configuration: Configuration) -> None:
    """Compiles all that a pool needs. That can take a minute, so keep it off the event loop."""
    _ = configuration.logic, configuration.id, configuration.labels, pool_type(configuration)
    if configuration.game.is_compiled:  # Or else the first Simulate would compile it, on a bot's clock.
        importlib.import_module("delve_server.engine.sampling")


def configure(
    game: Game, seats: int | None, options: Mapping[str, object], components_toml: str
) -> Configuration:
    components = game.parse_components(components_toml, source="components_toml") if components_toml else None
    return game.configure(seats, options, components)


async def create_match(arena: Arena, request: pb.CreateMatchRequest) -> Match:
    check_size(request)
    seed = parse_seed(request.seed) if request.seed else secret_seed()
    clock = read_clock(request.clock)
    for player in request.players:
        check_token(player.token)
    configuration = await asyncio.to_thread(_configure, request, arena.games)
    wanted = list(request.players) or [pb.Player()] * configuration.seats
    names = tuple(check_name(player.name or f"Seat {seat}") for seat, player in enumerate(wanted))
    _make_room(arena, configuration)
    players = tuple(arena.enrol(player.token) for player in wanted)
    return arena.start(configuration, [NewMatch(seed, names, players, is_evictable=True)], clock)[0]


def _configure(request: pb.CreateMatchRequest, games: Mapping[str, Game]) -> Configuration:
    """Returns the configuration, ready for use. That may compile a game, so keep it off the event loop."""
    game, seats = find_game(request.game, games), len(request.players) or None
    configuration = configure(game, seats, dict(request.options), request.components_toml)
    compile_for_play(configuration)
    return configuration


def _make_room(arena: Arena, configuration: Configuration) -> None:
    counted = [pool for pool in arena.pools.values() if not arena.is_reserved(pool)]
    if configuration.id not in arena.pools and len(counted) >= arena.max_configurations:
        in_play = {match.pool for match in arena.matches.values() if not (match.is_evictable and match.over)}
        idle = next((pool for pool in counted if pool not in in_play), None)
        if idle is None:
            raise OverLimitError(
                f"Matches of {arena.max_configurations} configurations are in play, the limit. Finish some."
            )
        arena.remove([match for match in arena.matches.values() if match.pool is idle])
        arena.drop_pool(idle)
    if len(arena.matches) >= arena.max_matches:
        oldest = next((match for match in arena.matches.values() if match.is_evictable and match.over), None)
        if oldest is None:
            raise OverLimitError(f"{arena.max_matches:,} matches are in play, the limit. Finish some.")
        arena.remove([oldest])
