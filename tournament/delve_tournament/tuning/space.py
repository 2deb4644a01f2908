"""The values that a tuning may give each option."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from delve_games.errors import InputError
from delve_runner.packaging.bot_options import BotOption, OptionValue
from delve_runner.packaging.entries import Entry
from delve_runner.packaging.privacy import MANIFEST

MAX_TUNED = 40
MAX_STEPS = 200
"""A range is cut into at most this many steps, each of a round size."""

Floats = NDArray[np.float64]
Points = NDArray[np.int64]
"""Candidates, one to a row. A row has an index into the values of each dimension."""
Values = dict[str, OptionValue]
"""A value for each option that is tuned."""


@dataclass(frozen=True)
class Dimension:
    """An option that is tuned, and the values that it may take. Numbers are in rising order."""

    name: str
    values: tuple[OptionValue, ...]
    default: OptionValue
    is_choice: bool

    @staticmethod
    def of(name: str, option: BotOption) -> Dimension:
        default = option.read(option.default)
        assert default is not None
        if option.kind == "choice":
            return Dimension(name, option.values, default, is_choice=True)
        assert option.min is not None
        assert option.max is not None
        is_whole = option.kind == "whole"
        numbers = {*_round_numbers(option.min, option.max, is_whole), option.min, option.max, float(default)}
        values = sorted({int(number) if is_whole else float(number) for number in numbers})
        return Dimension(name, tuple(values), default, is_choice=False)

    def index(self, value: OptionValue) -> int:
        """Returns a value's place in `values`. Types count, since Python holds that 1 equals True."""
        return next(at for at, own in enumerate(self.values) if own == value and type(own) is type(value))

    @functools.cached_property
    def places(self) -> Floats:
        """Where each value lies in the range, from 0 to 1. Choices are evenly spaced."""
        if self.is_choice:
            return np.linspace(0, 1, len(self.values))
        numbers = np.array(self.values, np.float64)
        numbers /= np.abs(numbers).max()  # So that the widest range does not overflow.
        places: Floats = (numbers - numbers[0]) / (numbers[-1] - numbers[0])
        return places

    def nearest(self, places: Floats) -> Points:
        """Returns the index of the value that is nearest to each place."""
        return np.asarray(np.abs(places[:, None] - self.places).argmin(axis=1), np.int64)


Space = Sequence[Dimension]


def space_of(entry: Entry) -> list[Dimension]:
    """Returns the options to tune: those with a range or choices, unless the BOT gives them a value.

    Raises:
        InputError: if there are none, or too many.
    """
    example = "[options]\nnerve = { default = 0.3, min = 0.0, max = 1.0 }"
    if not entry.manifest:
        raise InputError(
            f"{entry.built_in} is built in. Only a folder's {MANIFEST} declares options to tune."
        )
    tunable = {name: option for name, option in entry.manifest.options.items() if option.is_tunable}
    if not tunable:
        raise InputError(
            f"{entry.name} has no option with a range or with choices. "
            f"Declare some in its {MANIFEST}, as in:\n{example}"
        )
    free = [Dimension.of(name, option) for name, option in tunable.items() if name not in entry.options]
    if not free:
        raise InputError(f"Every option of {entry.name} is given a value. Leave out those to tune.")
    if len(free) > MAX_TUNED:
        raise InputError(
            f"At most {MAX_TUNED} options are tuned together, and {entry.name} has {len(free)}. "
            "Hold some fixed, as in ./mybot:depth=3."
        )
    return free


def values_at(space: Space, point: Points) -> Values:
    return {each.name: each.values[index] for each, index in zip(space, point, strict=True)}


def point_of(space: Space, values: Mapping[str, OptionValue]) -> Points:
    return np.array([each.index(values[each.name]) for each in space])


def defaults_of(space: Space) -> Values:
    return {each.name: each.default for each in space}


def _round_numbers(low: float, high: float, is_whole: bool) -> list[float]:
    """Returns the multiples in a range of the least step that is 1, 2 or 5 times a power of ten."""
    start, end = Decimal(str(low)), Decimal(str(high))
    least = max((end - start) / MAX_STEPS, Decimal(int(is_whole)))
    steps = (factor * Decimal(10) ** least.adjusted() for factor in (1, 2, 5, 10))
    step = next(step for step in steps if step >= least)
    return [float(step * index) for index in range(math.ceil(start / step), math.floor(end / step) + 1)]
