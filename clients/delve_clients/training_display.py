"""The progress and the result of a training run, and its learning curve."""

from __future__ import annotations

import contextlib
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import htpy as h

from delve_clients.progress import TerminalProgress
from delve_clients.report.charts import Axis, line_chart
from delve_clients.report.markup import document, html_table
from delve_clients.terminal import say, show
from delve_clients.text_charts import column_chart
from delve_games.durations import format_duration
from delve_tournament.command_line import command_line
from delve_tournament.ratings.notes import out_of_range
from delve_tournament.training import CURVE

if TYPE_CHECKING:
    from delve_tournament import Training

_CHECK = "After {} games and {}, it scores {} {} against greedy."
_HEADINGS = ("Games", "Time", "Against greedy", "95% margin")


class TrainingProgress(TerminalProgress):
    """A progress display for training, which also rewrites the learning curve after each check."""

    def __init__(self) -> None:
        super().__init__(unit="games")
        self._training: Training | None = None

    def note(self, training: Training) -> None:
        is_first, self._training = self._training is None, training
        self.playing(training.steps[-1].games if training.steps else 0, training.games_wanted, None)
        if not is_first and training.steps[-1].score is not None:
            check = _CHECK.format(*_checks(training)[-1])
            self.notice(" ".join([check, *out_of_range([training.steps[-1].score])]))
            with contextlib.suppress(OSError):  # The checkpoint has the same numbers.
                (training.folder / CURVE).write_text(_curve(training), encoding="utf-8")

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        if error[0] is KeyboardInterrupt and self._training and self._training.steps:
            resume = command_line("train", "--out", self._training.folder, "--resume")
            say(f"Stopped after step {len(self._training.steps)}. To go on:\n  {resume}")


def show_training(training: Training) -> None:
    scores = [step.score for step in training.steps if step.score is not None]
    if len(scores) > 1:
        show("The score against greedy, from the first check to the last", "bold")
        least = min(0.5, *scores)
        low, high = max(least - 0.01, min(least, 0)), max(0.51, *scores)
        show("\n".join(column_chart(scores, low, high, width=60, height=6)))
    if scores:
        show(_CHECK.format(*_checks(training)[-1]))
        for note in out_of_range(scores):
            show(note)
        show(f"The learning curve is in {training.folder / CURVE}.")
    command = command_line("match", "--game", training.game, "--bot", f"learned:weights={training.weights}")
    show(f"To play it: {command}")


def training_json(training: Training) -> dict[str, Any]:
    paths = {"folder": str(training.folder), "weights": str(training.weights)}
    notes = out_of_range(step.score for step in training.steps)
    return {"game": training.game, **paths, "steps": list(map(asdict, training.steps)), "notes": notes}


def _checks(training: Training) -> list[list[str]]:
    return [
        [f"{step.games:,}", format_duration(step.seconds), f"{step.score:.1%}", f"± {step.margin:.1%}"]
        for step in training.steps
        if step.score is not None
    ]


def _curve(training: Training) -> str:
    last = training.steps[-1].games
    lines = {
        "The network": [(step.games, step.score) for step in training.steps if step.score is not None],
        "Level with greedy": [(0, 0.5), (last, 0.5)],
    }
    scores = (score for line in lines.values() for _, score in line)
    up = Axis.around(scores, "{:.0%}".format, least_step=0.01)
    title = f"Learning {training.game}"
    note = h.p["The score against greedy after so many games of self-play, with the luck taken out."]
    chart = line_chart(lines, Axis.up_to(last), up, "The learning curve")
    below = [h.p[text] for text in out_of_range(step.score for step in training.steps)]
    return document(title, note, chart, html_table(_HEADINGS, _checks(training)), below)
