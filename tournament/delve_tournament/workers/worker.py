"""The Ray actor. It holds one CPU and one venue."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import importlib
import io
import socket
from collections.abc import Collection, Mapping
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from delve_games.errors import DelveError
from delve_games.garbage import collect_seldom
from delve_tournament.fixtures import Chunk
from delve_tournament.lineup import Lineup

if TYPE_CHECKING:
    from delve_tournament.venue import Venue

_PACKAGES = ("delve_arena", "delve_games", "delve_server", "delve_bots", "delve_tournament")


class Identity(NamedTuple):
    host: str
    node: str
    version: str

    @staticmethod
    def here() -> Identity:
        import ray

        host = f"{socket.gethostname()} ({ray.util.get_node_ip_address()})"  # type: ignore[no-untyped-call]
        return Identity(host, ray.get_runtime_context().get_node_id(), code_version())

    def check(self, version: str) -> None:
        """Raises DelveError unless this node runs the driver's `version`."""
        if self.version != version:
            raise DelveError(
                f"The node {self.host} runs Delve Arena {self.version}, but this is {version}. "
                "Install the same version on every node."
            )


class Errand(Protocol):
    """Work that brings all that it needs, and opens any venue for itself."""

    async def run(self, environment: Mapping[str, str] | None) -> Any:
        """`environment` is for the bots."""


def code_version() -> str:
    """Returns the release and a hash of the sources, since two checkouts of one release can differ."""
    digest = hashlib.sha256()
    for package in _PACKAGES:
        root = Path(str(importlib.import_module(package).__file__)).parent
        for source in sorted(root.rglob("*.py")):
            digest.update(source.read_bytes())
    return f"{metadata.version('delve-arena')} ({digest.hexdigest()[:12]})"


class Worker:
    def __init__(self) -> None:
        collect_seldom()
        self._venue: Venue | None = None
        self._notices = io.StringIO()
        self._environment: Mapping[str, str] | None = None

    async def identify(self) -> Identity:
        return Identity.here()

    async def open(
        self, lineup: Lineup | None, environment: Mapping[str, str] | None, tried: Collection[int]
    ) -> str | None:
        """Compiles, builds, and starts the bots to be `tried`. Returns what went wrong, if anything did."""
        self._environment = environment
        try:
            with contextlib.redirect_stderr(self._notices):
                module = await asyncio.to_thread(importlib.import_module, "delve_tournament.venue")
                if lineup is None:
                    return None
                self._venue = await module.Venue(lineup, environment).__aenter__()
            assert self._venue
            await self._venue.try_out(tried)
        except DelveError as error:
            return str(error)
        return None

    async def notices(self) -> list[str]:
        """Returns what `open` has had to say so far."""
        return self._notices.getvalue().splitlines()

    async def play(self, job: Chunk | Errand) -> Any:
        """Returns the job's result, or the DelveError that stopped it."""
        try:
            if not isinstance(job, Chunk):
                return await job.run(self._environment)
            assert self._venue
            return await self._venue.play(job)
        except DelveError as error:
            return error

    async def halt(self) -> None:
        if self._venue:
            self._venue.halt()

    async def close(self) -> dict[int, str]:
        """Returns the bots' last output."""
        if self._venue is None:
            return {}
        await self._venue.__aexit__()
        return await self._venue.last_output()
