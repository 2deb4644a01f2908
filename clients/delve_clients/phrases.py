"""Ratings, clocks and verdicts as text, shared by the terminal and the report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from delve_games.durations import format_duration
from delve_games.wording import count_of, join_words, percent
from delve_tournament.ratings.notes import repeats_reason

if TYPE_CHECKING:
    from delve_server.clock import Clock
    from delve_tournament.comparison import Comparison
    from delve_tournament.ratings import EloInterval, Standing
    from delve_tournament.runs.summary import Conduct, Summary

STANDING_HEADINGS = ("Elo", "95% interval", "Matches", "Score", "Above next")
UNRATED_CELLS = ("-", "unrated", "-", "-", "")
LUCK_HEADINGS = ("Bot", "Raw score", "Without luck", "Raw Elo", "95% interval")


def chance(probability: float | None) -> str:
    if probability is None:
        return ""
    return ">99.9%" if probability > 0.999 else percent(probability)


def interval(bounds: Standing | EloInterval, sign: str = "") -> str:
    return span(bounds.low, bounds.high, sign)


def span(least: float | None, most: float | None, sign: str = "") -> str:
    if least is not None and most is not None and least < most and round(least) == round(most):
        least, most = math.floor(least), math.ceil(most)
    low, high = (None if end is None else f"{round(end):{sign}}" for end in (least, most))
    if low and high:
        return f"{low} to {high}"
    return f"at least {low}" if low else f"at most {high}" if high else "unknown"


def standing_cells(standing: Standing) -> list[str]:
    """Returns what goes under STANDING_HEADINGS."""
    is_one_sided = (standing.low is None) != (standing.high is None)
    bounds = f"bound: {interval(standing)}" if is_one_sided else interval(standing)
    rating = [f"{standing.elo:.0f}", "anchor" if standing.error == 0 else bounds]
    return [*rating, f"{standing.matches:,}", percent(standing.score), chance(standing.better_than_next)]


def luck_rows(standings: Sequence[Standing]) -> list[list[str]]:
    """Returns the rows under LUCK_HEADINGS, or none if luck was not measured."""
    if all(standing.adjusted_score is None for standing in standings):
        return []
    pairs = ((standing, standing.raw or standing) for standing in standings)
    return [
        [s.bot, percent(s.score), f"{s.adjusted_score or 0:.1%}", f"{raw.elo:.0f}", interval(raw)]
        for s, raw in pairs
    ]


def elo_interval(gap: EloInterval) -> str:
    return f"{round(gap.elo):+} ({interval(gap, '+').replace('unknown', 'no interval')})"


def clock(clock: Clock) -> str:
    parts = [f"{format_duration(clock.move)} a move"] if clock.move else []
    if clock.bank:
        increment = f" + {format_duration(clock.increment)}" if clock.increment else ""
        parts.append(f"a bank of {format_duration(clock.bank)}{increment}")
    return join_words(parts) or "no clock"


def move_time(seconds: float | None) -> str:
    return "-" if seconds is None else format_duration(seconds)


def setting(summary: Summary) -> str:
    seeds = "fresh seeds" if summary.fresh_seeds else f"seed {summary.seed}"
    return f"{summary.title}, {summary.seats} seats, {clock(summary.clock)}, {seeds}"


def extent(summary: Summary) -> str:
    matches, decisions = count_of(summary.matches, "match"), count_of(summary.decisions, "decision")
    scheduled = "" if summary.is_finished else f" of {summary.scheduled:,}"
    return f"{matches}{scheduled} and {decisions} in {format_duration(summary.seconds)}"


def faults(conduct: Conduct) -> str:
    kinds = [f"{count:,} {kind}" for kind, count in conduct.faults.items() if count]
    return ", ".join(kinds if conduct.withdrawn_after is None else [*kinds, "withdrawn"]) or "0"


def withdrawal(conduct: Conduct) -> str:
    return (
        f"{conduct.bot} was withdrawn after failing {conduct.withdrawn_after} matches in a row, "
        f"and forfeited {conduct.forfeited:,} more. None of its matches is rated."
    )


def edge(summary: Summary) -> list[str]:
    """Returns a sentence on the first seat's advantage, or none if the results cannot measure it."""
    subject = f"Playing {summary.roles[0]}" if summary.roles else "Going first"
    luck = ", with the luck taken out" if summary.is_edge_adjusted else ""
    return [f"{subject} is worth {elo_interval(summary.edge)} Elo{luck}."] if summary.edge else []


def verdict(comparison: Comparison) -> list[str]:
    """Returns the answer, and then the figures behind it."""
    test, new, old = comparison.test, comparison.new, comparison.old
    if comparison.withdrawn:
        withdrawn = join_words(comparison.withdrawn)
        return [f"Undecided, because {withdrawn} was withdrawn. Mend it, and start anew."]
    if comparison.repeats:
        return [f"Undecided, because {repeats_reason(comparison.repeats)}"]
    answer = {
        "H1": f"H1: {new} is stronger than {old}."
        if test.elo0 == 0
        else f"H1: {new} leads {old} by more than {test.elo0:+g} Elo.",
        "H0": f"H0: {new} is weaker than {old}."
        if test.elo1 == 0
        else f"H0: {new} does not lead {old} by as much as {test.elo1:+g} Elo.",
        "undecided": "Undecided. Use --resume with more --rounds, or set --elo0 and --elo1 further apart.",
    }[comparison.verdict]
    spread = f" Pentanomial {list(comparison.counts)}." if not test.against_field else ""
    saved = f", with {comparison.variance_saved:.1f} times the variance" if comparison.variance_saved else ""
    gap = f"Elo gap {elo_interval(comparison.gap)}, at 95%, from {count_of(comparison.rounds, 'round')}."
    llr = f"LLR {comparison.llr:.2f} ({test.lower:.2f}, {test.upper:.2f})"
    sentences = [answer, gap, f"{llr} for Elo {test.elo0:g} against {test.elo1:g}.{spread}"]
    if comparison.adjusted:
        sentences.insert(2, f"With the luck left in, it is {elo_interval(comparison.raw_gap)}{saved}.")
    return sentences
