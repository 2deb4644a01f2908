"""Workers as Ray actors. Import this only inside a `ray_session`."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.util
import io
import os
import socket
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from delve_games.errors import DelveError
from delve_games.garbage import collect_seldom
from delve_games.text_files import MEGABYTE
from delve_runner.matches.lineup import Lineup
from delve_tournament.workers.worker import Job, R_co, Worker, WorkerHandle, WorkerLostError

WORKER_BYTES = 800 * MEGABYTE
"""About what a worker and the built-in bots take."""
_PACKAGES = ("arena", "games", "server", "bots", "runner", "tournament", "hub")
"""The packages whose code runs on workers, each without its `delve_`."""


def worker_count(wanted: int | None, most_jobs: int | None, say: Callable[[str], object]) -> int:
    """Returns how many workers to start: at most one for each CPU, and by default as many as fit."""
    resources = ray.cluster_resources()
    cpus = max(int(resources.get("CPU", 0)), 1)
    if wanted is None:
        return max(1, int(min(cpus, resources.get("memory", 0) // WORKER_BYTES, most_jobs or cpus)))
    if wanted > cpus:
        say(f"Ray has {cpus} CPUs, so that many workers will play, not {wanted}.")
    return min(wanted, cpus)


class RayNode(NamedTuple):
    """A node of the cluster, and how many workers its CPUs and memory allow."""

    id: str
    host: str
    workers: int


def living_nodes() -> list[RayNode]:
    """Returns the nodes that offer a CPU."""
    nodes = []
    for node in ray.nodes():  # type: ignore[no-untyped-call]
        if node["Alive"] and (cpus := int(node["Resources"].get("CPU", 0))):
            fitting = int(node["Resources"].get("memory", 0) // WORKER_BYTES)
            host = f"{node['NodeManagerHostname']} ({node['NodeManagerAddress']})"
            nodes.append(RayNode(node["NodeID"], host, max(min(cpus, fitting), 1)))
    return nodes


def run_on_node(node: RayNode, test: Callable[[], str | None]) -> Future[str | None]:
    """Returns the future of the problem that `test` finds there. Other sources are a problem too."""
    task: Any = ray.remote(num_cpus=0, max_retries=0)(_test_node)
    call = task.options(scheduling_strategy=_tied_to(node.id)).remote(test, code_version())
    return _forward(call, Future())


def _test_node(test: Callable[[], str | None], version: str) -> str | None:
    return test() if code_version() == version else _other_code("It", code_version(), version)


def _other_code(subject: str, theirs: str, ours: str) -> str:
    return f"{subject} runs Delve Arena {theirs}, but this is {ours}. Install the same version on every node."


def _tied_to(node: str) -> NodeAffinitySchedulingStrategy:
    return NodeAffinitySchedulingStrategy(node, soft=False)


class Identity(NamedTuple):
    """Where a worker is, and which code it runs."""

    host: str
    node: str
    version: str


class WorkerActor(Worker):
    """A worker that is a Ray actor. It keeps what it prints while opening, for the driver to show."""

    def __init__(self) -> None:
        super().__init__()
        collect_seldom()
        self._notices = io.StringIO()

    async def identify(self) -> Identity:
        host = f"{socket.gethostname()} ({ray.util.get_node_ip_address()})"  # type: ignore[no-untyped-call]
        return Identity(host, ray.get_runtime_context().get_node_id(), code_version())

    async def open(self, lineup: Lineup | None, environment: Mapping[str, str] | None) -> None:
        with contextlib.redirect_stderr(self._notices):
            await super().open(lineup, environment)

    async def notices(self) -> list[str]:
        return self._notices.getvalue().splitlines()


class RayHandle(WorkerHandle):
    """A handle on a Ray actor that holds one CPU."""

    def __init__(self, node: str = "") -> None:
        """Without the id of a `node`, Ray chooses one."""
        actor_class: Any = ray.remote(num_cpus=1)(WorkerActor)
        self._actor = actor_class.options(scheduling_strategy=_tied_to(node) if node else None).remote()
        self.node, self.is_placed = node, False
        self._lineup: Lineup | None = None
        self._opened: Future[None] = Future()
        self._asked: Future[Any] = _forward(self._actor.identify.remote(), Future())
        """First the worker's identity, and after that its notices."""

    def open(self, lineup: Lineup | None) -> Future[None]:
        """The worker's machine is not known until Ray has placed it, so `poll` makes the call."""
        self._lineup = lineup
        return self._opened

    def poll(self) -> list[str]:
        if self._opened.done() or not self._asked.done():
            return []
        asked, self._asked = self._asked, _forward(self._actor.notices.remote(), Future())
        if self.is_placed:
            return [] if asked.exception() else asked.result()
        self.is_placed = True
        try:
            environment = self._check(asked.result())
        except DelveError as error:
            self._opened.set_exception(error)
        else:
            _forward(self._actor.open.remote(self._lineup, environment), self._opened)
        return []

    def _check(self, identity: Identity) -> Mapping[str, str] | None:
        """Returns the environment for the worker's bots. Raises DelveError if it runs other code."""
        if identity.node == ray.get_runtime_context().get_node_id():
            return dict(os.environ)  # The user's, and not the private one that Ray runs under.
        if identity.version != code_version():
            raise DelveError(_other_code(f"The node {identity.host}", identity.version, code_version()))
        self.host = identity.host
        return None

    def run(self, job: Job[R_co]) -> Future[R_co]:
        return _forward(self._actor.run.remote(job), Future())

    def halt(self) -> None:
        self._actor.halt.remote()

    def kill(self) -> None:
        ray.kill(self._actor)


def _forward(reference: Any, future: Future[Any]) -> Future[Any]:
    """Has `future` take the result of a call to an actor, with Ray's errors turned into ours."""

    def settle(reply: Future[Any]) -> None:
        if error := reply.exception():
            future.set_exception(_translate(error))
        else:
            future.set_result(reply.result())

    reference.future().add_done_callback(settle)
    return future


def _translate(error: BaseException) -> BaseException:
    if isinstance(error, RayTaskError) and isinstance(error.cause, DelveError):
        return error.cause
    reason = str(error).strip().rpartition("\n")[2]
    if "No module named" in str(error):  # Ray passes on only the text of an error in loading an actor.
        return DelveError(f"A node cannot run Delve Arena: {reason}. Install the same version on every node.")
    has_died = isinstance(error, RayError) and not isinstance(error, RayTaskError)
    return WorkerLostError(reason) if has_died else error


@functools.cache
def code_version() -> str:
    """Returns the release and a hash of the sources, since two checkouts of one release can differ."""
    digest = hashlib.sha256()
    for package in _PACKAGES:
        spec = importlib.util.find_spec(f"delve_{package}")
        assert spec
        for source in sorted(Path(str(spec.origin)).parent.rglob("*.py")):
            digest.update(source.read_bytes())
    return f"{metadata.version('delve-arena')} ({digest.hexdigest()[:12]})"
