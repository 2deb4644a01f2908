"""Hosts every service on one port."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from delve_arena.v1 import advisor_pb2
from delve_bots.sdk.channels import is_loopback
from delve_games.errors import InputError
from delve_games.registry import load_game, usual_game_names
from delve_hub import metrics, server_log
from delve_hub.advisor import AdvisorService
from delve_hub.interceptor import CallLimits, LimitInterceptor
from delve_hub.lobby import folder
from delve_hub.lobby.archive import name_runs
from delve_hub.lobby.running import run_lobby
from delve_hub.lobby.service import CONTRACT as LOBBY
from delve_hub.lobby.settings import LobbySettings
from delve_hub.lobby.store import Store
from delve_hub.network import NetworkSettings
from delve_server.arena import Arena
from delve_server.hosting import LOOPBACK, Host, check_port, load_games, stop_signal
from delve_server.open_play import OpenPlay

if TYPE_CHECKING:
    from delve_hub.league.running import RunningLeague

WARM_UP_SECONDS = 3.0
"""The longest that the server, which is already serving, puts off saying so until the Advisor is ready."""
_ADVISOR = advisor_pb2.DESCRIPTOR.services_by_name["Advisor"]
_COSTLY = {"CreateMatch", "Advise"}
"""On a network, these need a token. The other calls are public, or need a seat's or an author's anyway."""
_PRIVATE = {*_COSTLY, "CreateTable", "PlayOn", "Register"}
"""With --tokens, these need one. A league's server is open to people, within the Lobby's limits."""


class WebPortStore(Protocol):
    """A store for the page's port, since a browser finds its seats and its rating only at that port."""

    def web_port(self) -> int | None: ...

    def put_web_port(self, port: int) -> None: ...


WebFrontEnd = Callable[[str, WebPortStore], contextlib.AbstractAsyncContextManager[str]]
"""Serves the web page. It is entered with a gRPC target that needs no TLS, and yields the page's address."""


def serve(
    host: str = LOOPBACK,
    port: int = 0,
    *,
    search_workers: int | None = None,
    on_ready: Callable[[str], None] = print,
    league: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    network: NetworkSettings | None = None,
    metrics_port: int | None = None,
    on_notice: Callable[[str], None] = print,
    tables: str | os.PathLike[str] | None = None,
    runs: Sequence[str | os.PathLike[str]] = (),
    games: Sequence[str | os.PathLike[str]] = (),
    front_end: WebFrontEnd | None = None,
) -> None:
    """Runs the services until SIGINT or SIGTERM. The arguments are the flags of `delve serve`.

    `search_workers` is the flag `--thinkers`.

    Raises:
        DelveError: if it cannot start, or may not listen on `host` as it is.
    """
    if ray_address and league is None:
        raise InputError("Only a league's matches run on a cluster. Add --league DIR, or drop --ray-address.")
    network = network or NetworkSettings()
    network.check(host, has_league=league is not None)
    credentials, listed_holder = network.credentials(), network.read_tokens()
    check_port(host, port)
    named_runs, offered = name_runs(runs), list(map(load_game, games))
    with contextlib.ExitStack() as stack:
        running: RunningLeague | None = None
        if metrics_port is not None:
            on_notice(f"Metrics are at {stack.enter_context(metrics.published(metrics_port))}")
        if league is not None:
            from delve_hub.league.running import run_league

            running = stack.enter_context(run_league(league, workers, on_notice, ray_address=ray_address))
            played = [ladder.configuration.game for ladder in running.league.ladders]
            offered += [game for game in played if game.name not in usual_game_names()]
        arena = Arena(offered)
        tables_folder = stack.enter_context(folder.claim(league if tables is None else tables, on_notice))
        store = stack.enter_context(contextlib.closing(Store(tables_folder)))
        is_usual = next(iter(arena.games)) in usual_game_names()
        advisor = stack.enter_context(
            contextlib.closing(AdvisorService(search_workers, loads_games=is_usual))
        )
        load_games(arena)

        def holder_of(token: str) -> str | None:
            return listed_holder(token) or (running.holder_of(token) if running else None)

        async def run() -> None:
            play, is_local = OpenPlay(arena), is_loopback(host)
            is_shared = bool(running or network.tokens) or not is_local
            metrics.HELD.set_function(lambda: len(arena.matches))
            protected = _PRIVATE if network.tokens else _COSTLY if running and not is_local else set()
            limits = LimitInterceptor(
                arena, holder_of, CallLimits(), is_shared=is_shared, protected=protected
            )
            async with contextlib.AsyncExitStack() as inner:
                lobby = await inner.enter_async_context(
                    run_lobby(
                        play,
                        store,
                        advisor,
                        LobbySettings(),
                        runs=named_runs,
                        league=running.league if running else None,
                        sandbox_problem=lambda: running.sandbox_problem if running else None,
                        is_shared=is_shared,
                    )
                )
                services = {_ADVISOR: advisor, LOBBY: lobby, **(running.services(play) if running else {})}
                server = Host(
                    play,
                    host=host,
                    port=port,
                    services=services,
                    credentials=credentials,
                    interceptors=[limits],
                )
                stopping = stop_signal()
                web_target = server.add_unix_socket(_private_socket(inner)) if front_end else ""
                await inner.enter_async_context(server)
                if running:
                    inner.push_async_callback(running.stop_remote_bots)
                if front_end:
                    lobby.offered.web_address = await inner.enter_async_context(front_end(web_target, store))
                await advisor.move_workers.wait_until_warm(WARM_UP_SECONDS)
                gc.freeze()  # Else each full collection walks all of Numba, and holds up every move.
                server_log.info("started", address=server.target, tls=bool(credentials), pid=os.getpid())
                on_ready(server.target)
                await stopping.wait()

        asyncio.run(run())
    server_log.info("stopped")


def _private_socket(stack: contextlib.AsyncExitStack) -> Path:
    """Returns a path in a new private folder. That is in /tmp, since a socket's path must be short."""
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="delve-", dir="/tmp")), "hub.sock")
