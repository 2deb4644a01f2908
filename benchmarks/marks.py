"""Marks one class twice, on new seeds, and shows whether the two runs agree as their intervals say.

make bench-marks ARGS="--teams 30 --matches 400"

The teams' bots are real, and play in the sandbox. They follow one set of rules, and differ in how often they
move at random. If the intervals are right, the gap between a score's two runs, counted in the standard errors
that they claim, has a spread of 1 and lies within 1.96 in 95% of scores.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from scipy import stats

from delve_hub.league import League, authors, baselines, versions
from delve_hub.league.marking import MarkingOptions, play_marks
from delve_hub.league.marks import Score, Verdict
from delve_runner.packaging.entries import read_entry
from delve_tournament.ratings.elo import Z_95

BOT = Path(__file__).with_name("tunable") / "bot.py"
THRESHOLDS = np.arange(0.05, 1, 0.05)


def enter_team(league: League, name: str, blunders: float) -> None:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.write(BOT, "bot.py")
        archive.writestr("blunders.py", f"def blunder_rate(options):\n    return {blunders}\n")
        archive.writestr("bot.toml", 'run = "python bot.py"')
    author = authors.holder_of(league, authors.issue_token(league, name, new=True).token)
    assert author
    versions.admit(league, versions.submit(league, author, "bot", buffer.getvalue()), "", None)


def run_marks(league: League, matches: int, workers: int) -> list[Score]:
    began = time.monotonic()
    marking = play_marks(
        league, league.ladders[0], MarkingOptions(matches=matches, workers=workers, again=True)
    )
    if marking.problems:
        raise SystemExit(marking.problems[0])
    scores = [score for mark in marking.marks for score in mark.scores.values()]
    faults = sum(score.faults for score in scores)
    played = sum(score.matches for score in scores)
    print(f"{played:,} matches in {time.monotonic() - began:.0f} s, with {faults} faults.")
    return scores


def compare(first: list[Score], second: list[Score]) -> None:
    pairs = list(zip(first, second, strict=True))
    errors = np.array([[(score.high - score.low) / (2 * Z_95) for score in pair] for pair in pairs])
    gaps = np.array([one.score - other.score for one, other in pairs]) / np.hypot(*errors.T)
    count, spread = len(pairs), float(np.sqrt(np.mean(gaps**2)))
    low, high = np.sqrt(stats.chi2.ppf([0.025, 0.975], count) / count)
    agreeing = int((abs(gaps) < Z_95).sum())
    print(f"The two runs agree within their intervals on {agreeing} of {count} scores (95% expected).")
    print(f"Their gaps have a spread of {spread:.2f} standard errors ({low:.2f} to {high:.2f} expected).")
    verdicts = [{one.verdict(at), other.verdict(at)} for one, other in pairs for at in THRESHOLDS]
    reversed_ = verdicts.count({Verdict.PASS, Verdict.FAIL})
    print(f"A pass in one run was a fail in the other for {reversed_} of {len(verdicts):,} thresholds.")
    differences = np.array([(one.raw - other.raw, one.score - other.score) for one, other in pairs])
    raw, adjusted = 100 * np.sqrt(np.mean(differences**2, axis=0))
    print(f"The median interval is ±{100 * Z_95 * np.median(errors):.1f} points.")
    print(f"The runs differ by {adjusted:.1f} points (root mean square), and by {raw:.1f} with the luck in.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--teams", type=int, default=20)
    parser.add_argument("--matches", type=int, default=100)
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        league = League.create(Path(folder) / "league", games=["fortune"])
        with contextlib.closing(league.db):
            baselines.add(league, "weak", read_entry("greedy:samples=1"))
            for number in range(arguments.teams):
                enter_team(league, f"team {number}", 0.3 * number / arguments.teams)
            compare(*(run_marks(league, arguments.matches, arguments.workers) for _ in range(2)))


if __name__ == "__main__":
    main()
