"""A deadline's rush: many authors upload at the same moment, and each waits for a first rating.

make bench-rush
"""

from __future__ import annotations

import argparse
import contextlib
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import psutil

from benchmarks.league import serving, upload
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_bots.sdk.channels import NO_PROXY, bearer
from delve_hub.league import League, authors, versions
from delve_hub.league.status import status_of

POLL_SECONDS = 0.25


def upload_together(target: str, tokens: list[str]) -> float:
    """Sends a different bot for each token, each on a connection of its own. Returns when they all began."""
    barrier = threading.Barrier(len(tokens))

    def send(number: int) -> float:
        with grpc.insecure_channel(target, [NO_PROXY, ("grpc.use_local_subchannel_pool", 1)]) as channel:
            request = upload(0.6 * number / len(tokens))
            barrier.wait()
            began = time.perf_counter()
            LeagueStub(channel).Submit(iter([request]), metadata=bearer(tokens[number]))
            return began

    with ThreadPoolExecutor(len(tokens)) as threads:
        return min(threads.map(send, range(len(tokens))))


def first_ratings(league: League, uploads: int) -> list[float]:
    """Returns the moment at which each upload was first seen with a rating."""
    seen: dict[int, float] = {}
    while len(seen) < uploads:
        time.sleep(POLL_SECONDS)
        if rejected := versions.with_status(league, versions.REJECTED):
            raise SystemExit(f"{rejected[0].label} failed its trial. {rejected[0].report}")
        sql = "SELECT version FROM ratings WHERE elo IS NOT NULL AND version != ?"
        for row in league.db.rows(sql, versions.GREEDY):
            seen.setdefault(row[0], time.perf_counter())
    return sorted(seen.values())


def cpu_seconds(server: psutil.Process) -> float:
    """Returns the time that the server and all its processes have used, with those that have ended."""
    total = 0.0
    for process in (server, *server.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uploads", type=int, default=120)
    parser.add_argument("--workers", type=int, default=1)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        league = League.create(Path(folder, "league"), games=["fortune"])
        tokens = [authors.issue_token(league, f"author {n}", new=True).token for n in range(flags.uploads)]
        with serving(league, f"--workers={flags.workers}") as (target, server):
            while sum(node.workers for node in status_of(league).nodes) < flags.workers:
                time.sleep(POLL_SECONDS)
            used = cpu_seconds(server)
            began = upload_together(target, tokens)
            print(f"{flags.uploads} uploads were stored in {time.perf_counter() - began:.1f} s.", flush=True)
            waits = [moment - began for moment in first_ratings(league, flags.uploads)]
            used = cpu_seconds(server) - used
        matches, faults = league.db.rows("SELECT (SELECT max(id) FROM matches), sum(faults) FROM records")[0]
    print(
        f"First ratings, with --workers {flags.workers}: the first after {waits[0]:.0f} s, half after "
        f"{statistics.median(waits):.0f} s, and the last after {waits[-1]:.0f} s, which is "
        f"{waits[-1] / flags.uploads:.2f} s for each upload ({used / flags.uploads:.2f} s of CPU). "
        f"{matches:,} matches, {faults} faults."
    )


if __name__ == "__main__":
    main()
