"""Each team's score against each baseline, and its verdict at each of the organiser's thresholds.

A mark comes from the team's own matches against the baselines, and from nothing else. `marking` plays them.
"""

from __future__ import annotations

import enum
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from delve_games.errors import InputError, suggest
from delve_games.replay import Replay
from delve_games.settings import name_key
from delve_hub.league import authors, baselines, members, results, versions
from delve_hub.league.folder import Ladder, League
from delve_hub.league.versions import ACTIVE, Version
from delve_runner.matches.fixtures import SeatResult
from delve_tournament.ratings.results import Floats
from delve_tournament.ratings.scores import mean_score

Cell = str | int | float
_ABOUT = ("id", "name", "email", "team", "bot", "version", "uploaded", "digest", "final")
_FIGURES = ("score", "low", "high", "matches", "faults")


class Verdict(enum.StrEnum):
    """Where a score's whole interval lies: at or above a threshold, below it, or on both sides."""

    PASS = "pass"
    FAIL = "fail"
    TOO_CLOSE = "too close to call"


class Threshold(NamedTuple):
    """The score, from 0 to 1, that a team must reach against one baseline."""

    baseline: str
    score: float

    @property
    def label(self) -> str:
        return f"{self.baseline} {100 * self.score:g}%"


@dataclass(frozen=True)
class Score:
    """A bot's mean score against one baseline, with its 95% interval."""

    score: float
    low: float
    high: float
    raw: float
    """The mean with the luck left in."""
    has_luck_out: bool
    matches: int
    faults: int
    move_seconds: float | None

    def verdict(self, threshold: float) -> Verdict:
        if self.low >= threshold:
            return Verdict.PASS
        return Verdict.FAIL if self.high < threshold else Verdict.TOO_CLOSE


@dataclass(frozen=True)
class Mark:
    """One team's final bot on a ladder, and its scores."""

    author: authors.Listed
    version: Version | None
    """None if the team has no bot in play."""
    is_final: bool
    """Whether the team can no longer upload, and has no upload that waits for its trial."""
    scores: dict[str, Score]
    """By the name of each baseline against which it has played the matches that were asked for."""

    def verdict(self, threshold: Threshold) -> Verdict | None:
        score = self.scores.get(threshold.baseline)
        return score.verdict(threshold.score) if score else None

    def too_close(self, thresholds: Iterable[Threshold]) -> list[Threshold]:
        return [threshold for threshold in thresholds if self.verdict(threshold) is Verdict.TOO_CLOSE]

    def summary(self, thresholds: Sequence[Threshold]) -> str:
        """Returns one verdict for all the thresholds, or the reason that there is none."""
        verdicts = list(map(self.verdict, thresholds))
        if not self.version:
            return "disqualified" if self.author.is_disqualified else "no bot"
        if None in verdicts or not self.scores:
            return "not played"
        if Verdict.TOO_CLOSE in verdicts:
            return Verdict.TOO_CLOSE.value
        if len(set(verdicts)) > 1:
            return f"passed {verdicts.count(Verdict.PASS)} of {len(verdicts)}"
        return str(verdicts[0]) if verdicts else ""


class MarkedMatch(NamedTuple):
    """One of the matches behind a mark."""

    number: int
    """Counts the bot's matches against this baseline, from 1."""
    seat: int
    score: float
    problem: str | None
    """The bot's fault, in words, if it had one."""
    replay: Replay


def baselines_on(league: League, ladder: Ladder) -> list[Version]:
    return [baseline for baseline in baselines.in_play(league) if baseline.plays(ladder)]


def read_thresholds(league: League, ladder: Ladder, texts: Iterable[str]) -> list[Threshold]:
    """Reads thresholds such as `easy=60%` or `easy=0.6`. Raises InputError for any that it cannot use."""
    known = {name_key(baseline.bot): baseline.bot for baseline in baselines_on(league, ladder)}
    thresholds = []
    for text in texts:
        name, _, value = map(str.strip, text.rpartition("="))
        if not (name and (found := re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)\s*(%?)", value, re.ASCII))):
            raise InputError(
                f"Write a threshold as BASELINE=SCORE, such as greedy=60%, not as {text[:80]!r}."
            )
        number = float(found[1].replace(",", "."))
        score = number / 100 if found[2] or number > 1 else number
        if not 0 < score < 1:
            raise InputError(
                f"The threshold {text[:80]!r} must be above 0% and under 100%, or no number of matches could "
                "decide it. Write it like greedy=95%."
            )
        if name_key(name) not in known:
            hint = suggest(name[:80], known.values())
            raise InputError(f"The ladder {ladder.name} has no baseline {name[:80]!r}. {hint}")
        thresholds.append(Threshold(known[name_key(name)], round(score, 8)))
    return list(dict.fromkeys(thresholds))


def final_bots(league: League, ladder: Ladder) -> dict[int, Version]:
    """Returns, by author, the newest upload in play on a ladder. A remote bot is never marked."""
    return {
        version.author: version
        for version in versions.with_status(league, ACTIVE)
        if version.author is not None and version.plays(ladder) and not version.is_remote
    }


def read_marks(league: League, ladder: Ladder, least: int = 1) -> list[Mark]:
    """Returns a mark for each team that has a member, from the stored matches.

    A score that has fewer than `least` matches is left out.
    """
    bots, rivals = final_bots(league, ladder), baselines_on(league, ladder)
    peopled = {member.author for member in members.listed(league)}
    marks = []
    for author in authors.listed(league):
        if author.id in peopled:
            version = bots.get(author.id)
            scores = _scores(league, ladder, version, rivals, least) if version else {}
            marks.append(Mark(author, version, versions.is_settled(league, author.id), scores))
    return marks


def _scores(
    league: League, ladder: Ladder, version: Version, rivals: Sequence[Version], least: int
) -> dict[str, Score]:
    scores = {}
    for baseline in rivals:
        rows = _stored("seats, score, luck, moves, thinking", league, ladder, version, baseline)
        if len(rows) < max(least, 1):
            continue
        raw = np.array([row["score"] for row in rows])
        luck = np.array([row["luck"] or 0.0 for row in rows])
        forfeits = [{s.bot for s in results.load_seats(row["seats"]) if s.forfeit} for row in rows]
        moves = sum(row["moves"] for row in rows)
        scores[baseline.bot] = Score(
            *estimate_score(raw, luck, ladder.configuration.seats),
            raw=float(raw.mean()),
            has_luck_out=bool(luck.any()),
            matches=len(rows),
            faults=sum(version.id in bots for bots in forfeits),
            move_seconds=sum(row["thinking"] for row in rows) / moves if moves else None,
        )
    return scores


def estimate_score(raw: Floats, luck: Floats, seats: int) -> tuple[float, float, float]:
    """Returns the mean score less its luck, and the ends of its interval. Matches are in whole rounds.

    The luck averages 0, so taking out any multiple of it leaves the mean right. This takes out the multiple
    that leaves least variance: about all of it between equals, and none where one bot wins every match.
    """
    centred = luck - luck.mean()
    spread = float(centred @ centred)
    scores = raw - float(centred @ (raw - raw.mean())) / spread * luck if spread else raw
    # A round has each seat once, so the seats' own edges are no part of the error.
    return mean_score(scores if 0 < scores.mean() < 1 else raw, np.arange(len(raw)) // seats)


def matches_of(league: League, ladder: Ladder, version: Version, baseline: Version) -> Iterator[MarkedMatch]:
    names = {version.id: version.label, baseline.id: baseline.label}
    for row in _stored("*", league, ladder, version, baseline):
        seats = results.load_seats(row["seats"])
        replay = results.stored_replay(row, ladder.configuration, names)
        yield MarkedMatch(row["number"], seat_of(seats, version.id), row["score"], row["problem"], replay)


def seat_of(seats: Sequence[SeatResult], version: int) -> int:
    return [seat.bot for seat in seats].index(version)


def _stored(
    columns: str, league: League, ladder: Ladder, version: Version, baseline: Version
) -> list[sqlite3.Row]:
    sql = f"SELECT {columns} FROM mark_matches WHERE (ladder, version, baseline) = (?, ?, ?) ORDER BY number"
    return league.db.rows(sql, ladder.id, version.id, baseline.id)


def csv_rows(
    league: League, ladder: Ladder, marks: Sequence[Mark], thresholds: Sequence[Threshold]
) -> Iterator[list[Cell]]:
    """Yields the header, and then a row for each person, in the order of their IDs."""
    names = [baseline.bot for baseline in baselines_on(league, ladder)]
    header: list[Cell] = [*_ABOUT, "verdict", "too close to call"]
    for name in names:
        header += [f"{name} {figure}" for figure in _FIGURES]
        header += [f"{each.label} verdict" for each in thresholds if each.baseline == name]
    yield header
    by_author = {mark.author.id: mark for mark in marks}
    for member in sorted(members.listed(league), key=lambda each: (len(each.person_id), each.person_id)):
        if not (mark := by_author.get(member.author)):
            continue
        row: list[Cell] = [member.person_id, member.name, member.email, member.team]
        bot = mark.version
        row += [bot.bot, bot.number, bot.uploaded, bot.digest] if bot else [""] * 4
        row += ["yes" if mark.is_final else "no", mark.summary(thresholds)]
        row.append("; ".join(each.label for each in mark.too_close(thresholds)))
        for name in names:
            row += _figures(mark.scores.get(name))
            row += [str(mark.verdict(each) or "") for each in thresholds if each.baseline == name]
        yield row


def _figures(score: Score | None) -> list[Cell]:
    if not score:
        return [""] * len(_FIGURES)
    return [*(round(value, 4) for value in (score.score, score.low, score.high)), score.matches, score.faults]
