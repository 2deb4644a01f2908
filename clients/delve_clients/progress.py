"""Shows how a run is going: a live bar on a terminal, and a line now and then anywhere else."""

from __future__ import annotations

import math
import time
from typing import Self

from rich.console import Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner

from delve_clients.terminal import console, plain, say
from delve_tournament.comparison import Comparison
from delve_tournament.driver import Progress

_LINE_SECONDS = 10
_BAR_WIDTH = 24


class TerminalProgress(Progress):
    """A progress display on standard error. Use it as a context manager."""

    def __init__(self, unit: str = "matches") -> None:
        self._unit = unit
        self._live = Live(console=console(stderr=True), transient=True, refresh_per_second=4)
        self._is_live = self._live.console.is_interactive
        self._began: tuple[float, int] | None = None
        self._last_line = -math.inf
        self._pending: list[str] = []

    def __enter__(self) -> Self:
        if self._is_live:
            self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._live.stop()
        self._say_lines()

    def notice(self, text: str) -> None:
        say(text)

    def preparing(self, doing: str) -> None:
        self._show(Spinner("dots", doing), [f"{doing} ..."], is_urgent=True)

    def playing(self, done: int, total: int, comparison: Comparison | None) -> None:
        is_first = self._began is None
        self._began = began, done_before = self._began or (time.monotonic(), done)
        pace = (done - done_before) / max(time.monotonic() - began, 1e-9)
        speed = f", {pace:,.{0 if pace >= 10 else 1}f} a second" if pace else ""
        if comparison:
            test, llr = comparison.test, comparison.llr
            gap = f", Elo {round(comparison.gap.elo):+}" if comparison.rounds else ""
            lines = [
                f"H0 {_gauge((llr - test.lower) / (test.upper - test.lower))} H1  "
                f"LLR {llr:.2f} ({test.lower:.2f}, {test.upper:.2f})",
                f"{done:,} matches{speed}{gap}",
            ]
        else:
            left = f", {_clock_time((total - done) / pace)} left" if pace and done < total else ""
            lines = [f"{_bar(done / total)} {done:,}/{total:,} {self._unit}{speed}{left}"]
        self._show(Group(*map(plain, lines)), lines, is_urgent=is_first)

    def _show(self, picture: RenderableType, lines: list[str], *, is_urgent: bool) -> None:
        if self._is_live:
            self._live.update(picture)
            return
        self._pending = lines
        if is_urgent or time.monotonic() - self._last_line > _LINE_SECONDS:
            self._say_lines()

    def _say_lines(self) -> None:
        if self._pending:
            say("  ".join(self._pending))
        self._pending, self._last_line = [], time.monotonic()


def _bar(share: float) -> str:
    return ("█" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "░")


def _gauge(share: float) -> str:
    place = round(min(max(share, 0), 1) * _BAR_WIDTH)
    return "─" * place + "●" + "─" * (_BAR_WIDTH - place)


def _clock_time(seconds: float) -> str:
    minutes, seconds = divmod(math.ceil(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
