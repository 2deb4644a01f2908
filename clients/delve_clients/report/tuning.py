"""The page about a tuning: its verdict, each option's effect, and the candidates."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import htpy as h
import numpy as np

from delve_clients import tuning_phrases as phrases
from delve_clients.phrases import elo_interval
from delve_clients.report.charts import Axis, Point, Range, line_chart, range_chart
from delve_clients.report.markup import document, html_table
from delve_games.errors import DelveError
from delve_games.options import option_text
from delve_tournament.tuning.results import PAGE, Effect, Tuning


def write_tuning_page(tuning: Tuning) -> Path:
    """Writes the page in the tuning's folder, and returns its path."""
    answer, *reasons = phrases.verdict(tuning)
    body: list[h.Node] = [
        h.p[phrases.setting(tuning), h.br, phrases.extent(tuning)],
        h.div(".panel")[h.p[h.strong[answer]], (h.p[reason] for reason in reasons), h.pre[tuning.bot]],
        [h.pre(".note")[note] if "\n" in note else h.p(".note")[note] for note in tuning.notes],
        h.p(".note")[f"{phrases.ABOUT_EFFECTS} Bands and bars are 95% intervals."],
        [
            [h.h2[phrases.choice(each)], _bars(each) if phrases.is_listed(each) else _curve(each)]
            for each in tuning.effects
        ],
        _candidates(tuning),
    ]
    path = tuning.folder / PAGE
    try:
        path.write_bytes(document(f"Tuning {tuning.name}", body).encode(errors="replace"))
    except OSError as error:
        raise DelveError(f"Cannot write {path}: {error.strerror}. Make room, then use --resume.") from None
    return path


def _elo_axis(effect: Effect) -> Axis:
    ends = [end for gap in effect.gaps for end in (gap.low, gap.high) if end is not None]
    return Axis.around([-phrases.LEAST_SPAN, *ends], "{:.0f}".format)


def _bars(effect: Effect) -> h.Node:
    best = effect.option.index(effect.best)
    ranges = [
        Range(option_text(value), gap.elo, gap.low, gap.high, "best" if at == best else elo_interval(gap))
        for at, (value, gap) in enumerate(zip(effect.option.values, effect.gaps, strict=True))
    ]
    return range_chart(ranges, _elo_axis(effect))


def _curve(effect: Effect) -> h.Node:
    option, up = effect.option, _elo_axis(effect)
    places: list[float] = option.places.tolist()
    ticks = {places[at]: option_text(option.values[at]) for at in option.nearest(np.linspace(0, 1, 6))}
    gaps = list(zip(places, effect.gaps, strict=True))
    lines: dict[str, list[Point]] = {"Elo": [(place, gap.elo) for place, gap in gaps]}
    for name, value in (("Best", effect.best), ("Default", option.default)):
        place = places[option.index(value)]
        lines[f"{name}: {option_text(value)}"] = [(place, up.low), (place, up.high)]
    band = [(place, gap.low or 0) for place, gap in gaps] + [
        (place, gap.high or 0) for place, gap in gaps[::-1]
    ]
    return line_chart(lines, Axis(0, 1, ticks), up, f"The effect of {option.name}", band=band)


def _candidates(tuning: Tuning) -> Iterator[h.Node]:
    rows = [
        [
            str(c.generation),
            *map(option_text, c.values.values()),
            f"{c.matches:,}",
            f"{c.score:.1%}",
            f"{c.faults:,}",
        ]
        for c in tuning.candidates
    ]
    yield h.h2["Candidates"]
    yield h.p(".note")[
        "Those of one generation played the same seeds. Each score is noisy, and with the luck taken out it "
        "can pass 0% or 100%. So the best values come from a surface that is fitted to them all."
    ]
    table = html_table(["Generation", *tuning.best, "Matches", "Score", "Faults"], rows)
    yield h.details[h.summary[f"All {len(rows)}"], table]
