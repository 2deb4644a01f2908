"""The names and bounds of the numbers that describe an observation to a learned model."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Feature(NamedTuple):
    """The name of one feature, and bounds that it keeps in every position that play can reach."""

    name: str
    low: float = 0.0
    high: float = 1.0


def one_of(name: str, choices: Iterable[object]) -> list[Feature]:
    """Describes the features that `push_choice` adds, as in "phase=fight"."""
    return [Feature(f"{name}={choice}".lower()) for choice in choices]


def under(prefix: str, features: Iterable[Feature]) -> list[Feature]:
    """Returns the features with names such as "prefix.name"."""
    return [feature._replace(name=f"{prefix}.{feature.name}") for feature in features]
