"""The languages and the Python packages that a league's bots can use."""

from __future__ import annotations

import shutil
from importlib import metadata
from typing import NamedTuple

from delve_arena.v1 import league_pb2 as pb
from delve_runner.packaging.requirements import IN_SANDBOX, PACKAGES
from delve_runner.sandbox.bubblewrap import Sandbox


class _Starter(NamedTuple):
    """What one of the starters needs of a league."""

    name: str
    title: str
    program: str = ""
    """The program that builds or runs what the league is sent."""
    runs_from_source: bool = False


_STARTERS = (
    _Starter("python", "Python", runs_from_source=True),
    _Starter("cpp", "C++", "g++", runs_from_source=True),
    _Starter("go", "Go"),
    _Starter("rust", "Rust"),
    _Starter("java", "Java", "java"),
    _Starter("typescript", "TypeScript", "node"),
)


def languages_in(sandbox: Sandbox | None) -> list[pb.Language]:
    """Returns the languages that this machine can run in a sandbox, or with None outside one."""
    path = sandbox.environment(PACKAGES)["PATH"] if sandbox else None
    return [
        pb.Language(name=starter.name, title=starter.title, runs_from_source=starter.runs_from_source)
        for starter in _STARTERS
        if not starter.program or shutil.which(starter.program, path=path)
    ]


def packages() -> list[pb.Package]:
    return [pb.Package(name=name, version=metadata.version(name)) for name in sorted(IN_SANDBOX)]
