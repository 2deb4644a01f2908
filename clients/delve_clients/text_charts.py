"""Column charts drawn with block characters."""

from __future__ import annotations

from collections.abc import Callable, Sequence

_BLOCKS = " ▁▂▃▄▅▆▇█"


def column_chart(
    values: Sequence[float],
    low: float,
    high: float,
    *,
    width: int,
    height: int,
    label: Callable[[float], str] = "{:.0%}".format,
) -> list[str]:
    """Returns the lines of a chart, top first. Its columns sample `values` from first to last."""
    steps = len(_BLOCKS) - 1
    picked = (values[round(column * (len(values) - 1) / (width - 1))] for column in range(width))
    levels = [round((value - low) / (high - low) * steps * height) for value in picked]
    scale = {height - 1: label(high), 0: label(low)}
    return [
        f"{scale.get(row, ''):>5} │"
        + "".join(_BLOCKS[min(max(level - row * steps, 0), steps)] for level in levels)
        for row in reversed(range(height))
    ]
