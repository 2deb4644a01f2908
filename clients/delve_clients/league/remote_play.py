"""Plays in a league from the author's own machine, and comes back after a broken connection."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Callable, Iterator

import grpc

from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_bots.sdk.channels import CONNECTION_LOST, Server, bearer
from delve_clients.defaults import CALL_SECONDS
from delve_games.background import run_to_end
from delve_runner.packaging.entries import Entry
from delve_runner.processes.remote import RemoteBot, remote_bot
from delve_runner.processes.supervised import ExitReport, RestartPolicy

RETRY_SECONDS = 1.0
_RESTARTS = RestartPolicy(first_delay=0.5, max_failures=5)


def play_remotely(entry: Entry, server: Server, token: str, *, say: Callable[[str], object]) -> None:
    """Plays until it is interrupted. Raises DelveError if the league refuses, or the bot keeps failing."""
    identity = repr((entry.built_in, entry.snapshot and entry.snapshot.digest, sorted(entry.options.items())))
    request = pb.ConnectRequest(
        bot=entry.name,
        digest=hashlib.sha256(identity.encode()).hexdigest()[:16],
        games=entry.manifest.games if entry.manifest else (),
    )

    async def run(stub: LeagueStub) -> None:
        async with remote_bot(entry, lambda: server, policy=_RESTARTS, log=say) as bot:
            while True:
                call = stub.Connect(request, metadata=bearer(token), wait_for_ready=True)
                try:
                    await _play_while_connected(bot, call, say)
                except grpc.RpcError as error:
                    if error.code() not in CONNECTION_LOST:
                        raise
                finally:
                    call.cancel()
                say(f"The connection to {server.address} broke. Waiting for it to come back.")
                await asyncio.sleep(RETRY_SECONDS)

    with server.channel() as channel, server.explaining():
        stub = LeagueStub(channel)
        # This call does not wait for the server, so a wrong address fails now.
        stub.GetLeague(pb.GetLeagueRequest(), metadata=bearer(token), timeout=CALL_SECONDS)
        run_to_end(run(stub))


async def _play_while_connected(
    bot: RemoteBot, call: Iterator[pb.ConnectResponse], say: Callable[[str], object]
) -> None:
    """Keeps the bot running for as long as the league's stream is open."""

    def note_exit(report: ExitReport) -> None:
        say(f"{bot.entry.name} {report.description}. Starting it again.")

    if not (welcome := await asyncio.to_thread(next, call, None)):
        return
    say(f"{welcome.version.bot} v{welcome.version.number} is connected, and plays until Ctrl-C.")
    bot.token = welcome.token
    connected = asyncio.ensure_future(asyncio.to_thread(list, call))
    running = asyncio.create_task(bot.keep_running(note_exit))
    try:
        await asyncio.wait([connected, running], return_when=asyncio.FIRST_COMPLETED)
        await (connected if connected.done() else running)
    finally:
        connected.cancel()
        running.cancel()
        await bot.close()
        bot.forget_failures()
