"""The report's charts. Positions are in per cent, so they fit any width and their text keeps its size."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import htpy as h

Point = tuple[float, float]
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#8c6bb1", "#7f7f7f")
_DASHES = ("none", "7 4", "2 3", "10 3 2 3")
MAX_LINES = len(_COLOURS)


@dataclass(frozen=True)
class Axis:
    """A linear axis of a chart, with a label for each tick."""

    low: float
    high: float
    ticks: Mapping[float, str]

    @staticmethod
    def around(values: Iterable[float], label: Callable[[float], str], *, least_step: float = 1) -> Axis:
        """Returns an axis with about five round ticks, and some room at each end."""
        listed = list(values)
        low, high = min(listed), max(listed)
        span = max(high - low, 4 * least_step)
        low, high = (low + high) / 2 - 0.56 * span, (low + high) / 2 + 0.56 * span
        power = 10 ** math.floor(math.log10(span / 4))
        step = next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= 5)
        ticks = (step * index for index in range(math.ceil(low / step), math.floor(high / step) + 1))
        return Axis(low, high, {tick: label(tick) for tick in ticks})

    @staticmethod
    def up_to(count: int) -> Axis:
        ticks = Axis.around([0, count], "{:,.0f}".format).ticks
        return Axis(0, count, {at: text for at, text in ticks.items() if 0 <= at <= count})

    def share(self, value: float) -> float:
        """Returns a value's place along the axis, from 0 to 100."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)


class Range(NamedTuple):
    """One row of a range chart: a value and its interval."""

    name: str
    value: float | None
    low: float | None
    """None is an open end."""
    high: float | None
    caption: str


def range_chart(ranges: Sequence[Range], axis: Axis) -> h.Element:
    """Draws a bar for each range, with a dot at its value."""
    grid = [h.i(".grid", style=f"left:{axis.share(tick)}%") for tick in axis.ticks]
    rows = []
    for name, value, low, high, caption in ranges:
        start, end = 0 if low is None else axis.share(low), 100 if high is None else axis.share(high)
        classes = {"bar": True, "open-low": low is None, "open-high": high is None}
        marks = [h.i(class_=classes, style=f"left:{start}%;width:{end - start:.2f}%")]
        if end == 0 or start == 100:
            marks = [h.i(".beyond", style=f"left:{start}%")["▶" if start else "◀"]]
        elif value is not None:
            marks.append(h.i(".dot", style=f"left:{axis.share(value)}%"))
        rows.append([h.b[name], h.div(".track")[grid, marks], h.span[caption]])
    return h.div(".ranges")[rows, h.b, _ticks(axis), h.span]


def _ticks(axis: Axis) -> h.Element:
    labels = [h.span(style=f"left:{axis.share(tick)}%")[text] for tick, text in axis.ticks.items()]
    return h.div(".ticks", aria_hidden="true")[labels]


def line_chart(
    lines: Mapping[str, Sequence[Point]], across: Axis, up: Axis, title: str, *, band: Sequence[Point] = ()
) -> h.Node:
    """Draws named lines and their legend. Lines differ in their dashes as well as in colour.

    `band` is the outline of an area to shade behind them.
    """

    def through(points: Sequence[Point]) -> str:
        return "M" + "L".join(f"{across.share(x)} {100 - up.share(y):.2f}" for x, y in points)

    shapes = [h.path(".grid", d=f"M0 {100 - up.share(tick)}H100") for tick in up.ticks]
    if band:
        shapes.append(h.path(".band", d=f"{through(band)}Z"))
    legend = []
    for index, (name, points) in enumerate(lines.items()):
        stroke = {"stroke": _COLOURS[index], "stroke-dasharray": _DASHES[index % len(_DASHES)]}
        shapes.append(h.path(stroke, d=f"{through(points)}h0.01")[h.title[name]])
        legend.append(h.li[h.svg(width=32, height=12)[h.path(stroke, d="M0 6H32")], name])
    picture = h.svg(viewBox="0 0 100 100", preserveAspectRatio="none", role="img", aria_label=title)[shapes]
    heights = [h.span(style=f"bottom:{up.share(tick)}%")[text] for tick, text in up.ticks.items()]
    plot = h.div(".lines")[h.div(".heights")[heights], picture, h.span, _ticks(across)]
    return [plot, h.ul(".legend")[legend]]


def heat_cell(score: float | None, text: str, title: str) -> h.Element:
    """Returns a cell of the heat map: blue for a winning score, and orange for a losing one."""
    if score is None:
        return h.td["–"]
    colour, opacity = "0,114,178" if score > 0.5 else "213,94,0", 0.6 * abs(2 * score - 1) ** 0.6
    return h.td(title=title, style=f"background:rgba({colour},{opacity:.2f})")[text]
