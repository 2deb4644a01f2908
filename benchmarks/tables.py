"""How soon a person's move is acknowledged, with many tables open against `normal` bots.

Each person has a connection, follows the table, and thinks for a while before each move. A finished table is
replaced at once. The people run on this machine too, so their own delays count against the server. It fails
if the 99th percentile is over 50 ms.

.venv/bin/python -m benchmarks.tables
"""

from __future__ import annotations

import argparse
import asyncio
import gc
import math
import random
import tempfile
import time
from dataclasses import dataclass, field

import grpc
import numpy as np
import psutil

from delve_arena.v1 import arena_pb2, lobby_pb2
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_arena.v1.lobby_pb2_grpc import LobbyStub
from delve_bots.sdk.channels import NO_PROXY, bearer
from delve_games.cache_folder import cache_folder
from tests.support import serving

TARGET_SECONDS = 0.05
_OWN_CONNECTION = ("grpc.use_local_subchannel_pool", 1)


@dataclass
class Tally:
    """The times that have been measured, of waits that began after `since`."""

    since: float = math.inf
    acknowledged: list[float] = field(default_factory=list)
    """Seconds from sending a move to its acknowledgement."""
    answered: list[float] = field(default_factory=list)
    """Seconds from the moment that gave a bot the move to the moment of that move."""
    tables_met: set[int] = field(default_factory=set)
    """The people whose bot has moved."""
    matches: int = 0
    server_seconds: float = 0.0

    def note(self, times: list[float], began: float) -> None:
        if began > self.since:
            times.append(time.perf_counter() - began)


async def person(target: str, number: int, game: str, pace: float, tally: Tally) -> None:
    dice = random.Random(number)
    await asyncio.sleep(dice.uniform(0, pace))
    async with grpc.aio.insecure_channel(target, [NO_PROXY, _OWN_CONNECTION]) as channel:
        lobby, arena = LobbyStub(channel), ArenaStub(channel)
        while True:
            made = await lobby.CreateTable(
                lobby_pb2.CreateTableRequest(game=game, guests=[{"bot": "normal"}])
            )
            table, seat = made.table, {"metadata": bearer(made.token)}
            bot_began = None
            stream = lobby.FollowTable(lobby_pb2.FollowTableRequest(table_id=table.id, live=True), **seat)
            async for news in stream:
                if not news.HasField("moment"):
                    continue
                if bot_began:
                    tally.note(tally.answered, bot_began)
                    tally.tables_met.add(number)
                moment, bot_began = news.moment, None
                if any(event.HasField("ended") for event in moment.events):
                    break
                if moment.HasField("mover") and moment.mover != table.seat:
                    bot_began = time.perf_counter()
                elif moment.HasField("mover"):
                    turn = (
                        await arena.GetTurn(arena_pb2.GetTurnRequest(match_id=table.match.id), **seat)
                    ).turn
                    await asyncio.sleep(dice.uniform(0.25 * pace, 1.75 * pace))
                    move = arena_pb2.ActRequest(
                        match_id=turn.match_id, decision=turn.decision, action=dice.choice(turn.legal_actions)
                    )
                    began = time.perf_counter()
                    await arena.Act(move, **seat)
                    tally.note(tally.acknowledged, began)
            stream.cancel()
            tally.matches += 1


async def measure(target: str, pid: int, tables: int, games: list[str], pace: float, seconds: float) -> Tally:
    """The clock starts once a bot has moved at every table."""
    tally = Tally()
    async with asyncio.TaskGroup() as group:
        people = [
            group.create_task(person(target, number, games[number % len(games)], pace, tally))
            for number in range(tables)
        ]
        while len(tally.tables_met) < tables:
            await asyncio.sleep(0.1)
        gc.freeze()
        tally.since, tally.matches = time.perf_counter(), 0
        before = sum(psutil.Process(pid).cpu_times()[:2])
        await asyncio.sleep(seconds)
        tally.server_seconds = sum(psutil.Process(pid).cpu_times()[:2]) - before
        for task in people:
            task.cancel()
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--game", action="append", help="repeatable; by default, half the tables play each")
    parser.add_argument("--pace", type=float, default=2.0, help="a person's mean seconds over a move")
    parser.add_argument("--seconds", type=float, default=120.0)
    given = parser.parse_args()
    games = given.game or ["fortune", "uncharted"]
    cache_folder().mkdir(parents=True, exist_ok=True)  # Unlike /tmp, it is on a real disk.
    with (
        tempfile.TemporaryDirectory(dir=cache_folder()) as on_disk,
        serving(f"--tables={on_disk}") as (target, server),
    ):
        tally = asyncio.run(
            measure(target, server.process.pid, given.tables, games, given.pace, given.seconds)
        )
    print(f"{given.tables} tables of {' and '.join(games)}, for {given.seconds:g} s")
    print(f"{tally.matches} matches ended. The server used {tally.server_seconds:.1f} s of a core.\n")
    print("| Wait for | Moves | Median | 99th percentile | Longest |\n|---|---|---|---|---|")
    for name, times in (
        ("a person's move to be acknowledged", tally.acknowledged),
        ("a bot's move", tally.answered),
    ):
        figures = " | ".join(f"{1000 * seconds:.1f} ms" for seconds in np.percentile(times, [50, 99, 100]))
        print(f"| {name} | {len(times):,} | {figures} |")
    if np.percentile(tally.acknowledged, 99) > TARGET_SECONDS:
        raise SystemExit(f"The 99th percentile is over {1000 * TARGET_SECONDS:.0f} ms.")


if __name__ == "__main__":
    main()
