"""The ratio of two rates, from trials that each run ours and then the peer's."""

from __future__ import annotations

import json
import statistics
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

WARM_UP_SECONDS = 0.01
_HEADING = f"{'A second':56}{'Ours':>12}{'Peer':>12}  Ratio (least to most)"

Rate = Callable[[float], float]
"""Returns a rate, after working for about so many seconds."""


class Measure(NamedTuple):
    name: str
    ours: Rate
    peer: Rate


def _compare(measure: Measure, trials: int, seconds: float) -> dict[str, Any]:
    measure.ours(WARM_UP_SECONDS)
    pairs = [(measure.ours(seconds), measure.peer(seconds)) for _ in range(trials)]
    ratios = [ours / theirs for ours, theirs in pairs]
    return {
        "measure": measure.name,
        "ours": statistics.median(ours for ours, _ in pairs),
        "peer": statistics.median(theirs for _, theirs in pairs),
        "ratio": statistics.median(ratios),
        "least": min(ratios),
        "most": max(ratios),
    }


def print_comparisons(
    measures: Iterable[Measure], trials: int, seconds: float, as_json: bool = False
) -> None:
    """Prints a table, with each row as soon as it is measured, or else one JSON object at the end."""
    rows = (_compare(measure, trials, seconds) for measure in measures)
    if as_json:
        print(json.dumps({"measures": list(rows)}, indent=2))
        return
    print(_HEADING)
    for row in rows:
        ratio = f"{row['ratio']:.3g}× ({row['least']:.3g} to {row['most']:.3g})"
        print(f"{row['measure']:56}{row['ours']:12,.0f}{row['peer']:12,.0f}  {ratio}", flush=True)
