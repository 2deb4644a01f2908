"""The driver's view of its Ray actors: it hands them jobs, and replaces those that are lost."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, TypeVar

import ray
from ray.exceptions import RayError

from delve_games.errors import DelveError
from delve_games.text_files import MEGABYTE
from delve_tournament.fixtures import Chunk, ChunkResult
from delve_tournament.lineup import Lineup
from delve_tournament.workers.worker import Errand, Identity, Worker, code_version

WORKER_BYTES = 800 * MEGABYTE
"""About what a worker and the built-in bots take."""
PLACEMENT_SECONDS = 20
"""The run starts without any worker for which a busy cluster has found no CPU by then."""
STOP_SECONDS = 3
LOSSES_PER_WORKER = 5
"""With this many losses and no match finished between them, the run stops."""

Job = TypeVar("Job", bound=Chunk | Errand)


class _Stage(Enum):
    PLACING = auto()
    OPENING = auto()
    IDLE = auto()
    PLAYING = auto()


@dataclass(eq=False)
class _Hand:
    actor: Any
    call: Any
    """The reply that is awaited, unless it is idle."""
    stage: _Stage = _Stage.PLACING
    host: str = ""
    job: Any = None

    def blamed(self, problem: str) -> DelveError:
        return DelveError(f"On {self.host}: {problem}" if self.host else problem)


def usual_workers(matches: int) -> int:
    """One for each CPU, if there is the memory and the work."""
    resources = ray.cluster_resources()
    return max(1, int(min(resources.get("CPU", 1), resources.get("memory", 0) // WORKER_BYTES, matches)))


class Crew(Generic[Job]):
    def __init__(
        self, lineup: Lineup | None, size: int, tried: Collection[int], say: Callable[[str], None]
    ) -> None:
        """Each worker starts the bots to be `tried` before the first match. `say` is given any news.

        With a lineup, the jobs are chunks. Without, they are errands.
        """
        self._lineup, self._tried, self._say = ray.put(lineup), list(tried), say
        self._version = code_version()
        self._environment = dict(os.environ)
        self._actor_class = ray.remote(num_cpus=1)(Worker)
        cpus = int(ray.cluster_resources().get("CPU", 0))
        if size > max(cpus, 1):
            say(f"Ray has {cpus} CPUs, so that many workers will play, not {size}.")
        self._hands = [self._hire() for _ in range(min(size, max(cpus, 1)))]
        self._hired = time.monotonic()
        self._losses = 0
        self.last_loss = ""
        """What Ray said of the last worker to be lost."""
        self._said: set[str] = set()
        self._asked: list[Any] = []

    def __len__(self) -> int:
        return len(self._hands)

    def _hire(self) -> _Hand:
        actor: Any = self._actor_class.remote()
        return _Hand(actor, actor.identify.remote())

    def _at(self, *stages: _Stage) -> list[_Hand]:
        return [hand for hand in self._hands if hand.stage in stages]

    @property
    def is_ready(self) -> bool:
        is_late = time.monotonic() - self._hired > PLACEMENT_SECONDS
        return self.has_idle and not self._at(_Stage.OPENING) and (is_late or not self._at(_Stage.PLACING))

    @property
    def has_idle(self) -> bool:
        return bool(self._at(_Stage.IDLE))

    @property
    def is_idle(self) -> bool:
        """Whether `wait` has nothing to wait for."""
        return len(self._at(_Stage.IDLE)) == len(self._hands)

    @property
    def jobs(self) -> list[Job]:
        """Those in hand."""
        return [hand.job for hand in self._at(_Stage.PLAYING)]

    def assign(self, job: Job) -> None:
        self._tried = []  # From here on, a bot that will not start loses its matches, and the run goes on.
        hand = self._at(_Stage.IDLE)[0]
        hand.stage, hand.job, hand.call = _Stage.PLAYING, job, hand.actor.play.remote(job)

    def wait(self, seconds: float) -> Iterator[tuple[Job, Any]]:
        """Yields a job that has come back, with its result, or None if its worker was lost.

        An errand's result may be the DelveError that stopped it.

        Raises:
            DelveError: if a worker cannot get ready or play a chunk, or workers keep being lost.
        """
        self._pass_on_notices()
        busy = {hand.call: hand for hand in self._hands if hand.stage is not _Stage.IDLE}
        for call in ray.wait(list(busy), timeout=seconds)[0]:
            hand = busy[call]
            try:
                reply = ray.get(call)
            except RayError as error:
                self._replace(hand, error)
                reply = None
            else:
                if hand.stage is not _Stage.PLAYING:
                    self._advance(hand, reply)
                    continue
                self._losses, hand.stage = 0, _Stage.IDLE
                if isinstance(reply, DelveError) and isinstance(hand.job, Chunk):
                    raise hand.blamed(str(reply))
            if hand.job is not None:
                yield hand.job, reply

    def _advance(self, hand: _Hand, reply: Any) -> None:
        if hand.stage is _Stage.OPENING:
            if reply:
                raise hand.blamed(reply)
            hand.stage = _Stage.IDLE
            return
        identity = Identity(*reply)
        is_here = identity.node == ray.get_runtime_context().get_node_id()
        if not is_here:
            identity.check(self._version)
        hand.stage, hand.host = _Stage.OPENING, "" if is_here else identity.host
        # Here, bots get the user's environment, and not the private one that Ray runs under.
        hand.call = hand.actor.open.remote(self._lineup, self._environment if is_here else None, self._tried)

    def _replace(self, hand: _Hand, error: RayError) -> None:
        ray.kill(hand.actor)
        self._losses += 1
        reason = self.last_loss = str(error).strip().splitlines()[-1]
        if "No module named" in str(error):
            raise DelveError(
                f"A node cannot run Delve Arena: {reason}. Install the same version on every node."
            )
        if self._losses >= LOSSES_PER_WORKER * len(self._hands):
            raise DelveError(f"Workers keep being lost, so the run stops. The last said: {error}")
        self._say("A worker was lost. Another will take its place, and its matches will be played again.")
        self._hands[self._hands.index(hand)] = self._hire()

    def _pass_on_notices(self) -> None:
        answered, self._asked = ray.wait(self._asked, num_returns=len(self._asked) or 1, timeout=0)
        for call in answered:
            with contextlib.suppress(RayError):
                for notice in set(ray.get(call)) - self._said:
                    self._said.add(notice)
                    self._say(notice)
        if not self._asked:
            self._asked = [hand.actor.notices.remote() for hand in self._at(_Stage.OPENING)]

    def halt(self) -> list[ChunkResult]:
        """Stops play, and returns the matches that had ended."""
        playing = self._at(_Stage.PLAYING)
        for hand in playing:
            hand.actor.halt.remote()
            hand.stage = _Stage.IDLE
        return [reply for reply in _gather([hand.call for hand in playing]) if isinstance(reply, ChunkResult)]

    def close(self) -> list[dict[int, str]]:
        """Ends every worker, and returns the bots' last output."""
        try:
            return _gather([hand.actor.close.remote() for hand in self._at(_Stage.IDLE, _Stage.PLAYING)])
        finally:
            for hand in self._hands:
                ray.kill(hand.actor)


def _gather(calls: list[Any]) -> list[Any]:
    """Returns the replies that come in good time."""
    replies = []
    for call in ray.wait(calls, num_returns=len(calls) or 1, timeout=STOP_SECONDS)[0]:
        with contextlib.suppress(RayError):
            replies.append(ray.get(call))
    return replies
