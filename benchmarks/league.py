"""A real league of many sandboxed bots: its memory over time, and its standings under many clients.

make bench-league
"""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import io
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import grpc
import numpy as np
import psutil

from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_bots.sdk.channels import NO_PROXY, bearer
from delve_games.text_files import MEGABYTE
from delve_hub.league import League, authors, versions

BOT = """\
from delve_arena.v1.fortune_pb2 import FortuneAction
from delve_bots import play

def choose(turn):
    by_kind = {{what.kind: action for action, what in zip(turn.legal_actions, turn.details)}}
    if FortuneAction.KIND_STASH in by_kind and turn.view.flee_chance > {threshold}:
        return by_kind[FortuneAction.KIND_STASH]
    return turn.legal_actions[0]

play(choose)
"""
SAMPLE_SECONDS, FIFTHS = 5.0, 5


def upload(threshold: float) -> pb.SubmitRequest:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("bot.py", BOT.format(threshold=threshold))
        archive.writestr("bot.toml", 'run = "python bot.py"')
    return pb.SubmitRequest(bot="bot", data=buffer.getvalue())


@contextlib.contextmanager
def serving(league: League, *flags: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "delve_clients", "serve", "--port=0", "--web-port=0", *flags]
    command.append(f"--league={league.folder}")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            found = (re.search(r"(?<!/)127\.0\.0\.1:\d+", line) for line in server.stderr)
            yield next(filter(None, found))[0], psutil.Process(server.pid)
        finally:
            server.terminate()


def sample_memory(server: psutil.Process, sizes: list[tuple[int, int]], done: threading.Event) -> None:
    """Notes the server's own bytes, and the total of all its processes, among which bots come and go."""
    while not done.wait(SAMPLE_SECONDS):
        total = 0
        for process in (server, *server.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
        sizes.append((server.memory_info().rss, total))


async def ask(target: str, until: float, pause: float) -> list[float]:
    """One client, with a connection of its own. Without a `pause`, it asks again at once."""
    times = []
    async with grpc.aio.insecure_channel(
        target, [NO_PROXY, ("grpc.use_local_subchannel_pool", 1)]
    ) as channel:
        await channel.channel_ready()
        stub = LeagueStub(channel)
        await asyncio.sleep(pause and pause - time.time() % pause)  # All ask at the same moment.
        while (began := time.perf_counter()) < until:
            await stub.GetStandings(pb.GetStandingsRequest())
            times.append(time.perf_counter() - began)
            await asyncio.sleep(pause and pause - time.time() % pause)
    return times


async def run_clients(target: str, clients: int, seconds: float, pause: float) -> None:
    until = time.perf_counter() + seconds
    times = np.concatenate(await asyncio.gather(*(ask(target, until, pause) for _ in range(clients))))
    middle, high = 1000 * np.percentile(times, [50, 99])
    print(
        f"{clients} clients, asking {f'together every {pause:g} s' if pause else 'without pause'}: "
        f"{len(times) / seconds:,.0f} answers a second, median {middle:.0f} ms, 99th percentile {high:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=50)
    parser.add_argument("--clients", type=int, default=100)
    parser.add_argument("--minutes", type=float, default=10)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        league = League.create(Path(folder, "league"), games=["fortune"], players=[2, 4])
        with serving(league) as (target, server), grpc.insecure_channel(target, [NO_PROXY]) as channel:
            began, stub = time.perf_counter(), LeagueStub(channel)
            for number in range(flags.bots):
                token = authors.issue_token(league, f"author {number}").token
                stub.Submit(iter([upload(0.6 * number / flags.bots)]), metadata=bearer(token))
            while versions.with_status(league, versions.PENDING):
                time.sleep(1)
            admitted = len(versions.with_status(league, versions.ACTIVE)) - 1
            print(f"{admitted} of {flags.bots} bots were admitted in {time.perf_counter() - began:.0f} s")
            sizes: list[tuple[int, int]] = []
            threading.Thread(target=sample_memory, args=(server, sizes, done := threading.Event())).start()
            asyncio.run(run_clients(target, flags.clients, 60 * flags.minutes, pause=1.0))
            done.set()
            asyncio.run(run_clients(target, flags.clients, 10, pause=0.0))
        for name, series in zip(("The server", "All its processes"), zip(*sizes, strict=True), strict=True):
            parts = (statistics.median(part) / MEGABYTE for part in np.array_split(series, FIFTHS))
            print(f"{name}, in each fifth of the time: {', '.join(f'{part:,.0f}' for part in parts)} MB")
        matches, faults = league.db.rows("SELECT (SELECT max(id) FROM matches), sum(faults) FROM records")[0]
        rated = league.db.value("SELECT count(*) FROM ratings WHERE elo AND version != ?", versions.GREEDY)
        print(
            f"{matches:,} matches, {faults} faults, and {rated} of {admitted * len(league.ladders)} ratings"
        )


if __name__ == "__main__":
    main()
