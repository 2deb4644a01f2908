"""Workers that follow a cluster's nodes for as long as a server runs. Import this inside a `ray_session`."""

from __future__ import annotations

import itertools
import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass

from delve_tournament.workers.executor import POLL_SECONDS, Executor, Machine
from delve_tournament.workers.on_ray import RayHandle, RayNode, living_nodes, run_on_node

LIST_SECONDS, RETRY_SECONDS = 2.0, 10.0
"""How often the cluster is asked for its nodes, and how long a node that has failed waits for a new test."""

NodeTest = Callable[[], str | None]
"""Is pickled and called on a node. It returns why that node must not be given jobs, if it must not."""


@dataclass
class _NodeState:
    """A living node, and how its last test went."""

    node: RayNode
    problem: str | None = "It is being tested."
    test: Future[str | None] | None = None
    """The test that is running on it."""
    test_at: float | None = 0.0
    """When its next test is due, if one is."""

    @property
    def takes_jobs(self) -> bool:
        return self.test is None and self.test_at is None

    def refuse(self, problem: str) -> None:
        self.problem, self.test_at = problem, time.monotonic() + RETRY_SECONDS


class ClusterExecutor(Executor):
    """An executor that keeps workers on each node that passes a test, as nodes join and leave.

    A node is tested when it joins, and again after any of its jobs has failed. The number of workers, and so
    each one's number, can change in any `wait`. With no fit node, there is no worker, and it waits for one.
    """

    def __init__(
        self,
        test: NodeTest,
        most: int | None,
        say: Callable[[str], object],
        must_make_way: Callable[[], bool],
    ) -> None:
        """There are at most `most` workers, spread evenly. None is one for each CPU, as memory allows.

        While `must_make_way` returns true, it keeps one worker at most, and leaves at least one CPU free.
        """
        super().__init__(RayHandle, 0, None, say)
        self._test, self._most, self._must_make_way = test, most, must_make_way
        self._states: dict[str, _NodeState] = {}
        self._failed: set[int] = set()
        """The workers whose calls have failed during this `wait`."""
        self._list_at = 0.0

    @property
    def idle(self) -> list[int]:
        return [worker for worker in super().idle if self._states[self._node_of(worker)].takes_jobs]

    @property
    def machines(self) -> list[Machine]:
        opened = Counter(slot.handle.node for slot in self._slots if not slot.is_opening)
        return [Machine(state.node.host, opened[key], state.problem) for key, state in self._states.items()]

    def wait(self, seconds: float = POLL_SECONDS) -> None:
        super().wait(seconds)
        if time.monotonic() >= self._list_at:
            self._list_nodes()
        for state in self._states.values():
            self._advance_test(state)
        self._fit_workers(self._shares())

    def _node_of(self, worker: int) -> str:
        return self._slots[worker].handle.node

    def _note_failure(self, worker: int, error: BaseException, *, was_opening: bool) -> None:
        self._failed.add(worker)
        self._list_at = 0.0
        if state := self._states.get(self._node_of(worker)):
            if was_opening:
                state.refuse(f"A worker could not start there: {error}")
            else:
                state.test_at = 0.0

    def _list_nodes(self) -> None:
        known = self._states
        self._states = {node.id: known.get(node.id) or _NodeState(node) for node in living_nodes()}
        for key in known.keys() - self._states.keys():
            self._say(f"The node {known[key].node.host} has left the cluster. Its work will be done again.")
        self._list_at = time.monotonic() + LIST_SECONDS

    def _advance_test(self, state: _NodeState) -> None:
        if state.test and state.test.done():
            error, before = state.test.exception(), state.problem
            problem = f"It could not be tested: {error}" if error else state.test.result()
            state.test, state.problem = None, None
            if problem:
                state.refuse(problem)
            if problem != before:
                verdict = (
                    f"is given no work. {problem}" if problem else "has passed its test, and takes work."
                )
                self._say(f"The node {state.node.host} {verdict}")
        elif not state.test and state.test_at is not None and time.monotonic() >= state.test_at:
            state.test, state.test_at = run_on_node(state.node, self._test), None

    def _shares(self) -> Counter[str]:
        """Returns how many workers each node should have."""
        fit = [[key] * state.node.workers for key, state in self._states.items() if not state.problem]
        in_turn = [key for keys in itertools.zip_longest(*fit) for key in keys if key]
        if self._must_make_way():
            return Counter(in_turn[:1] if len(in_turn) > 1 else [])
        return Counter(in_turn[: self._most])

    def _fit_workers(self, shares: Mapping[str, int]) -> None:
        """Ends the workers that have failed or are spare, but no running job, and starts those lacking."""
        lacking, kept = Counter(shares), []
        lacking.subtract(slot.handle.node for slot in self._slots if slot.result)
        for worker, slot in enumerate(self._slots):
            if slot.result:
                kept.append(slot)
            elif worker not in self._failed and lacking[slot.handle.node] > 0:
                lacking[slot.handle.node] -= 1
                kept.append(slot)
            else:
                slot.handle.kill()
        self._slots, self._failed = kept, set()
        for key in lacking.elements():
            if self._states[key].takes_jobs:
                self._slots.append(self._open(RayHandle(key)))
