"""A gRPC stream between two Python processes, which carries a tournament's messages and does nothing else."""

from __future__ import annotations

import asyncio
import itertools
import multiprocessing
import queue
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from unittest import mock

import grpc

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.channels import NO_PROXY
from delve_games import load_game
from delve_runner.matches.fixtures import Chunk, Fixture
from delve_runner.matches.lineup import Lineup
from delve_runner.matches.runner import open_runner
from delve_runner.packaging.entries import read_entry
from delve_server import Clock
from delve_server.dispatch import Dispatcher, Stream
from delve_server.engine import Batch

CHUNK_BATCHES = 8
"""A chunk of quick matches is about so many times as large as a batch."""


class Trip(NamedTuple):
    """One round trip: a batch of turns, and its answers."""

    turns: int
    sent: int
    answered: int
    """The size of the answers. This and `sent` are in bytes."""


def record_trips(batch: int) -> list[Trip]:
    """Returns the round trips that two random bots really make in a chunk of Fortune."""
    trips, deliver = [], Dispatcher._deliver

    def noting(dispatcher: Dispatcher, stream: Stream, turns: Batch, message: bytes) -> None:
        ids = range(stream.next_id, stream.next_id + len(turns))
        answers = pb.PlayRequest(answers=pb.Answers(turn_ids=ids, actions=[0] * len(turns)))
        trips.append(Trip(len(turns), len(message), answers.ByteSize()))
        deliver(dispatcher, stream, turns, message)

    async def play() -> None:
        lineup = Lineup(
            configuration=load_game("fortune").configure(2).to_json(),
            entries=(read_entry("random"),) * 2,
            clock=Clock(),
            start_seconds=60,
            batch=batch,
        )
        async with open_runner(lineup) as runner:
            await runner.play(
                Chunk([Fixture((n, 0, 0), n, (0, 1)) for n in range(CHUNK_BATCHES * batch)], {})
            )

    with mock.patch.object(Dispatcher, "_deliver", noting):
        asyncio.run(play())
    return trips


def bare_rate(trips: Sequence[Trip], seconds: float) -> float:
    """Returns the turns a second of the quicker of grpcio's two servers."""
    return max(asyncio.run(_by_asyncio(trips, seconds)), _by_threads(trips, seconds))


class _Script:
    """Yields the messages to send, whole chunks of them, and times that."""

    def __init__(self, trips: Sequence[Trip], seconds: float) -> None:
        self._trips, self._seconds = trips, seconds
        self._messages = {trip.sent: bytes(trip.sent) for trip in trips}
        self.rate = 0.0

    def __iter__(self) -> Iterator[bytes]:
        began, turns = time.perf_counter(), 0
        while not turns or time.perf_counter() - began < self._seconds:
            for trip in self._trips:
                yield self._messages[trip.sent]
                turns += trip.turns
        self.rate = turns / (time.perf_counter() - began)


def _handlers(serve: Any) -> list[Any]:
    return [
        grpc.method_handlers_generic_handler("Bare", {"Play": grpc.stream_stream_rpc_method_handler(serve)})
    ]


async def _by_asyncio(trips: Sequence[Trip], seconds: float) -> float:
    script = _Script(trips, seconds)

    async def serve(requests: object, context: Any) -> None:
        await context.read()
        for message in script:
            await context.write(message)
            await context.read()

    server = grpc.aio.server(handlers=_handlers(serve))
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    await asyncio.to_thread(_run_client, port, trips)
    await server.stop(None)
    return script.rate


def _by_threads(trips: Sequence[Trip], seconds: float) -> float:
    script = _Script(trips, seconds)

    def serve(requests: Iterator[bytes], context: object) -> Iterator[bytes]:
        next(requests)
        for message in script:
            yield message
            next(requests)

    server = grpc.server(ThreadPoolExecutor(1), handlers=_handlers(serve))
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    _run_client(port, trips)
    server.stop(None)
    return script.rate


def _run_client(port: int, trips: Sequence[Trip]) -> None:
    client = multiprocessing.get_context("spawn").Process(target=_answer, args=(port, trips))
    client.start()
    client.join()


def _answer(port: int, trips: Sequence[Trip]) -> None:
    answers = itertools.cycle([bytes(trip.answered) for trip in trips])
    outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    outbox.put(b"")
    with grpc.insecure_channel(f"127.0.0.1:{port}", [NO_PROXY]) as channel:
        for _ in channel.stream_stream("/Bare/Play")(iter(outbox.get, None)):
            outbox.put(next(answers))
    outbox.put(None)
