"""Lets a package name its public face without importing it."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import Any


def export_lazily(package: str, names: Sequence[str], *, modules: Sequence[str]) -> Callable[[str], Any]:
    """Returns a package's `__getattr__`, which finds each name in the first of `modules` that has it."""

    def find(name: str) -> Any:
        for module in modules if name in names else ():
            if found := getattr(importlib.import_module(f"{package}.{module}"), name, None):
                return found
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
