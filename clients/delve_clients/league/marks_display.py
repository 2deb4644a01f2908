"""What the organiser should know about the marks, said beside their CSV file."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Sequence

from delve_clients.terminal import say
from delve_games.wording import count_of
from delve_hub.league.marks import Mark, Threshold, Verdict

_NAMES_SHOWN = 8


def say_summary(marks: Sequence[Mark], thresholds: Sequence[Threshold]) -> None:
    scored = [mark for mark in marks if mark.scores]
    say(f"Marked {len(scored):,} of {count_of(len(marks), 'team')}.")
    for threshold in thresholds:
        verdicts = Counter(mark.verdict(threshold) for mark in marks)
        say(f"  {threshold.label}: {', '.join(f'{verdicts[each]:,} {each}' for each in Verdict)}.")
    if scored and not thresholds:
        example = shlex.quote(f"{next(iter(scored[0].scores))}=50%")
        say(f"There are no verdicts without a threshold, such as --threshold {example}")
    if scored and not any(score.has_luck_out for mark in scored for score in mark.scores.values()):
        say("No luck was taken out, since the game has none, or no network measures it.")
    _say_of("No bot in play", [mark for mark in marks if not mark.version])
    _say_of("Not final, since they can still upload, or a trial is due", [m for m in marks if not m.is_final])
    if close := [mark for mark in marks if mark.too_close(thresholds)]:
        _say_of("Too close to call", close)
        most = max(
            mark.scores[each.baseline].matches for mark in close for each in mark.too_close(thresholds)
        )
        say(f"To halve the width of those intervals, add --more {3 * most}")


def _say_of(what: str, marks: Sequence[Mark]) -> None:
    if marks:
        rest = f", and {len(marks) - _NAMES_SHOWN:,} more" if marks[_NAMES_SHOWN:] else ""
        say(f"{what}: {', '.join(mark.author.name for mark in marks[:_NAMES_SHOWN])}{rest}.")
