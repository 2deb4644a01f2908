"""Plays in a league from the author's own machine, and comes back after a broken connection."""

from __future__ import annotations

import asyncio
import hashlib
import time
from collections.abc import Callable, Iterator

import grpc

from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_bots.launch.entries import Entry
from delve_bots.launch.standalone import Runner, installed
from delve_bots.launch.submitting import CALL_SECONDS
from delve_bots.sdk.channels import Server, bearer
from delve_games.background import run_to_end
from delve_games.errors import DelveError

AUTHOR_TOKEN_PREFIX = "dlv_"
"""Tells an author's token from a seat's."""
RETRY_SECONDS = 1.0
SHORT_LIFE_SECONDS, MAX_SHORT_LIVES = 30.0, 5
_PASSING = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL)


def play_remotely(entry: Entry, server: Server, token: str, *, say: Callable[[str], object]) -> None:
    """Plays until it is interrupted. Raises DelveError if the league refuses, or the bot keeps failing."""
    identity = repr((entry.built_in, entry.snapshot and entry.snapshot.digest, sorted(entry.options.items())))
    request = pb.ConnectRequest(
        bot=entry.name,
        digest=hashlib.sha256(identity.encode()).hexdigest()[:16],
        games=entry.manifest.games if entry.manifest else (),
    )

    async def run(stub: LeagueStub) -> None:
        async with installed(entry, server, say) as play:
            while True:
                call = stub.Connect(request, metadata=bearer(token), wait_for_ready=True)
                try:
                    await _visit(entry, call, play, say)
                except grpc.RpcError as error:
                    if error.code() not in _PASSING:
                        raise
                finally:
                    call.cancel()
                say(f"The connection to {server.address} broke. Waiting for it to come back.")
                await asyncio.sleep(RETRY_SECONDS)

    with server.channel() as channel, server.explaining():
        stub = LeagueStub(channel)
        stub.GetLeague(
            pb.GetLeagueRequest(), metadata=bearer(token), timeout=CALL_SECONDS
        )  # A wrong address fails now.
        run_to_end(run(stub))


async def _visit(
    entry: Entry, call: Iterator[pb.ConnectResponse], play: Runner, say: Callable[[str], object]
) -> None:
    """Keeps the bot running for as long as the league's stream is open."""
    if not (welcome := await asyncio.to_thread(next, call, None)):
        return
    say(f"{welcome.version.bot} v{welcome.version.number} is connected, and plays until Ctrl-C.")
    over, short_lives = asyncio.ensure_future(asyncio.to_thread(list, call)), 0
    try:
        while not over.done():
            began = time.monotonic()
            process = await play(welcome.token, over)
            await asyncio.wait([over], timeout=RETRY_SECONDS)
            if not over.done():
                short_lives = short_lives + 1 if time.monotonic() - began < SHORT_LIFE_SECONDS else 1
                if short_lives == MAX_SHORT_LIVES:
                    raise DelveError(f"{entry.name} keeps stopping. Try it with `delve bot check`.")
                say(f"{entry.name} {process.how_it_ended()}. Starting it again.")
        await over
    finally:
        over.cancel()
