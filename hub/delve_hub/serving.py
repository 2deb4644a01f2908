"""Hosts every service on one port."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from delve_arena.v1 import advisor_pb2
from delve_bots.sdk.channels import is_loopback
from delve_hub import journal, metrics
from delve_hub.advisor import AdvisorService
from delve_hub.guard import Guard
from delve_hub.network import Network
from delve_server.arena import Arena
from delve_server.hosting import LOOPBACK, Host, check_port, load_games, stop_signal
from delve_server.open_play import OpenPlay

if TYPE_CHECKING:
    from delve_hub.league.running import RunningLeague

_ADVISOR = advisor_pb2.DESCRIPTOR.services_by_name["Advisor"]


def serve(
    host: str = LOOPBACK,
    port: int = 0,
    *,
    thinkers: int | None = None,
    on_ready: Callable[[str], None] = print,
    league: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    network: Network | None = None,
    metrics_port: int | None = None,
    on_notice: Callable[[str], None] = print,
) -> None:
    """Runs the services until SIGINT or SIGTERM. The arguments are the flags of `delve serve`.

    Raises:
        DelveError: if it cannot start, or may not listen on `host` as it is.
    """
    network = network or Network()
    network.check(host, has_league=league is not None)
    credentials, listed_holder = network.credentials(), network.read_tokens()
    check_port(host, port)
    with contextlib.ExitStack() as stack:
        running: RunningLeague | None = None
        if metrics_port is not None:
            on_notice(f"Metrics are at {stack.enter_context(metrics.published(metrics_port))}")
        if league is not None:
            from delve_hub.league.running import run_league

            running = stack.enter_context(run_league(league, workers, on_notice))
        advisor = stack.enter_context(contextlib.closing(AdvisorService(thinkers)))
        load_games()

        def holder_of(token: str) -> str | None:
            return listed_holder(token) or (running.holder_of(token) if running else None)

        async def run() -> None:
            play, is_local = OpenPlay(arena := Arena()), is_loopback(host)
            metrics.HELD.set_function(lambda: len(arena.matches))
            guard = Guard(
                arena,
                holder_of,
                has_limits=bool(running or network.tokens) or not is_local,
                needs_tokens=bool(network.tokens or (running and not is_local)),
            )
            async with contextlib.AsyncExitStack() as inner:
                services = {_ADVISOR: advisor, **(running.services(play) if running else {})}
                server = Host(
                    play, host=host, port=port, services=services, credentials=credentials, gate=guard
                )
                stopping = stop_signal()
                await inner.enter_async_context(server)
                if running:
                    inner.push_async_callback(running.stop_visits)
                journal.note("started", address=server.target, tls=bool(credentials), pid=os.getpid())
                on_ready(server.target)
                await stopping.wait()

        asyncio.run(run())
    journal.note("stopped")
