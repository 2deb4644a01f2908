"""Results in words and figures, the same in the terminal and in a report."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from delve_games.durations import format_duration
from delve_games.wording import count_of, join_words
from delve_tournament.ratings.notes import repeats_reason

if TYPE_CHECKING:
    from delve_server.clock import Clock
    from delve_tournament.comparison import Comparison
    from delve_tournament.ratings import EloInterval, Standing
    from delve_tournament.runs.summary import Conduct, Summary

STANDING_HEADINGS = ("Elo", "95% interval", "Matches", "Score", "Above next")
LUCK_HEADINGS = ("Raw score", "Without luck", "Raw Elo", "95% interval")


def percent(share: float | None, places: int = 1) -> str:
    """Never rounds to 0% or 100% what is not."""
    if share is None:
        return ""
    step = 10**-places
    return f"{100 * share if share in (0, 1) else min(max(100 * share, step), 100 - step):.{places}f}%"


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
    return [
        f"{standing.elo:.0f}",
        "anchor"
        if standing.error == 0
        else f"bound: {interval(standing)}"
        if is_one_sided
        else interval(standing),
        f"{standing.matches:,}",
        percent(standing.score),
        chance(standing.better_than_next),
    ]


def unrated_cells() -> list[str]:
    """Returns what goes under STANDING_HEADINGS for a bot that has no rating."""
    return ["-", "unrated", "-", "-", ""]


def luck_cells(standing: Standing) -> list[str]:
    """Returns what goes under LUCK_HEADINGS."""
    raw = standing.raw or standing
    adjusted = standing.adjusted_score or 0.0
    return [percent(standing.score), f"{adjusted:.1%}", f"{raw.elo:.0f}", interval(raw)]


def elo_interval(gap: EloInterval) -> str:
    return f"{round(gap.elo):+} ({interval(gap, '+').replace('unknown', 'no interval')})"


def clock(clock: Clock) -> str:
    parts = [f"{format_duration(clock.move)} a move"] if clock.move else []
    if clock.bank:
        increment = f" + {format_duration(clock.increment)}" if clock.increment else ""
        parts.append(f"a bank of {format_duration(clock.bank)}{increment}")
    return join_words(parts) or "no clock"


def setting(summary: Summary) -> str:
    seeds = "fresh seeds" if summary.fresh_seeds else f"seed {summary.seed}"
    return f"{summary.title}, {summary.seats} seats, {clock(summary.clock)}, {seeds}"


def extent(summary: Summary) -> str:
    matches = count_of(summary.matches, "match") + (
        "" if summary.is_finished else f" of {summary.scheduled:,}"
    )
    return f"{matches} and {count_of(summary.decisions, 'decision')} in {format_duration(summary.seconds)}"


def faults(conduct: Conduct) -> str:
    kinds = [f"{count:,} {kind}" for kind, count in conduct.faults.items() if count]
    return ", ".join(kinds + ["withdrawn"] * (conduct.withdrawn_after is not None)) or "0"


def withdrawal(conduct: Conduct) -> str:
    return (
        f"{conduct.bot} was withdrawn after failing {conduct.withdrawn_after} matches in a row, "
        f"and forfeited {conduct.forfeited:,} more. None of its matches is rated."
    )


def seat_name(summary: Summary, seat: int) -> str:
    return summary.roles[seat] if summary.roles else f"Seat {seat}"


def edge(summary: Summary) -> list[str]:
    """Returns one sentence, or none if the results cannot tell."""
    subject = f"Playing {summary.roles[0]}" if summary.roles else "Going first"
    return [f"{subject} is worth {elo_interval(summary.edge)} Elo."] if summary.edge else []


def verdict(comparison: Comparison) -> list[str]:
    """Returns the answer, and then the figures behind it."""
    test, new, old = comparison.test, comparison.new, comparison.old
    if comparison.withdrawn:
        return [
            f"Undecided, because {join_words(comparison.withdrawn)} was withdrawn. Mend it, and start anew."
        ]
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
    return [
        answer,
        f"Elo gap {elo_interval(comparison.gap)}, at 95%, from {count_of(comparison.rounds, 'round')}.",
        *[f"With the luck left in, it is {elo_interval(comparison.raw_gap)}{saved}."]
        * bool(comparison.adjusted),
        f"LLR {comparison.llr:.2f} ({test.lower:.2f}, {test.upper:.2f}) for Elo {test.elo0:g} against "
        f"{test.elo1:g}.{spread}",
    ]
