"""Lays out the full screen. A frame is a list of rows, as many as the terminal has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.text import Text

from delve_clients.drawing.board import OUT, RISK, Scene
from delve_clients.play.front_end import Item
from delve_clients.play.table_client import SeatState
from delve_clients.play.transcript import Transcript
from delve_clients.terminal import plain
from delve_clients.text_charts import column_chart
from delve_games.game import Line

Rows = list[list[Segment]]
MIN_WIDTH, MIN_HEIGHT, MAX_WIDTH = 80, 24, 100
_MIN_LOG, _AXIS = 3, len(" 100% │")


class Prompt(NamedTuple):
    """The bottom of the screen: a question, its list of answers, and the keys to press."""

    question: str
    items: Sequence[Item] = ()
    at: int = 0
    keys: Sequence[tuple[str, str]] = ()
    remark: str = ""
    """Shown under the items."""
    alert: str = ""
    """Shown over the keys, or in a match at the end of the log."""
    is_numbered: bool = True
    lead: Sequence[Line] = ()
    """Shown between the question and the items."""


class Frames:
    """A builder of frames for the terminal's present size."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.width = max(min(console.width, MAX_WIDTH), MIN_WIDTH)
        self.height = max(console.height, MIN_HEIGHT)

    def rows(self, *parts: RenderableType) -> Rows:
        return self._console.render_lines(Group(*parts), self._console.options.update(width=self.width))

    def prose(self, lines: Sequence[Line]) -> Rows:
        def indented(line: Line) -> Padding:
            text = plain(line.text, "bold" if line.heading else "")
            return Padding(text, (0, 1, 0, 3 if line.detail else 1))

        return self.rows(*map(indented, lines))

    def chart(self, chances: Sequence[float], marks: Sequence[int]) -> Rows:
        width, height = self.width - _AXIS - 3, 7 + 2 * min((self.height - MIN_HEIGHT) // 2, 3)
        lines = column_chart(chances, 0, 1, width=width, height=height)
        lines[height // 2] = "  50% │" + lines[height // 2][_AXIS:].replace(" ", "┄")
        under = ["─"] * width
        for number, mark in reversed(list(enumerate(marks, 1))):
            under[round(mark * (width - 1) / (len(chances) - 1))] = str(number)
        axis = Text(f"{'└':>{_AXIS}}{''.join(under)}")
        axis.highlight_regex(r"\D", "dim")
        axis.highlight_regex(r"\d", "bold yellow")
        return self.rows(
            *(Text.assemble((line[:_AXIS], "dim"), (line[_AXIS:], "cyan")) for line in lines), axis
        )

    def page(self, title: str, body: Rows, prompt: Prompt) -> Rows:
        """Returns a frame with the prompt's list under the body, and the keys at the bottom."""
        alert = self._alert(prompt.alert)
        room = self.height - len(alert) - 3
        asked = self._question_rows(prompt, max(room - len(body) - 1, 5))
        top = self._bar(title, Text()) + self.rows("") + body[: room - len(asked)] + asked
        return self._with_keys(self._padded(top, room + 2) + alert, prompt)

    def reading(self, title: str, body: Rows, prompt: Prompt) -> Rows:
        return self._with_keys(self._bar(title, Text(prompt.question)) + body, prompt)

    def match(
        self, transcript: Transcript, scene: Scene, prompt: Prompt, seats: Sequence[SeatState] = ()
    ) -> Rows:
        """Returns the board, the log and the prompt, each of which keeps its place from move to move."""
        spare = self.height - MIN_HEIGHT
        listed, least_log = 4 + min(spare // 2, 5), _MIN_LOG + min(spare // 4, 4)
        room = self.height - listed - least_log - 3
        top = self._bar(transcript.board.configuration.game.title, transcript.board.headline(scene.view))
        top += self._seat_rows(seats) + self.rows(transcript.board.picture(scene, self.width, room))[:room]
        if (unused := self.height - len(top) - listed - least_log - 3) > 0:
            listed += unused if transcript.board.lends_spare_rows else 1
        asked = self._question_rows(prompt, listed)
        above = self.height - 2 - max(listed, len(asked) - 1 if prompt.lead else 0)
        alert = self._alert(prompt.alert)
        top = top[: above - len(alert)]
        log = self._blank(above) + self.prose(transcript.lines[-(above - len(top) + 1) :]) + alert
        return self._with_keys(top + log[len(log) - above + len(top) :] + asked, prompt)

    def banner(self, text: str) -> Rows:
        """Returns a row to show in place of a frame's first."""
        return self._line(Text(f" {text}", "bold reverse red"))

    def _seat_rows(self, seats: Sequence[SeatState]) -> Rows:
        """Returns a row of clocks and out marks, with the names cut to fit, or no row if there are none."""
        if not seats:
            return []
        each = (self.width - sum(cell_len(f" ►{seat.text}  ") for seat in seats)) // len(seats)
        line = Text()
        for seat in seats:
            name = plain(seat.name)
            name.truncate(max(each, 2), overflow="ellipsis")
            style = "red" if seat.is_out else "bold reverse" if seat.is_running else ""
            sign = OUT if seat.is_out else "►" if seat.is_running else " "
            line += Text.assemble(" ", Text.assemble(sign, name, " ", plain(seat.text), style=style), " ")
        return self._line(line)

    def _alert(self, text: str) -> Rows:
        return self.rows(Padding(plain(text, "bold yellow"), (0, 1)))[:4] if text else []

    def _blank(self, count: int) -> Rows:
        return self.rows("") * count

    def _padded(self, rows: Rows, height: int) -> Rows:
        return (rows + self._blank(height))[:height]

    def _line(self, text: Text) -> Rows:
        text.truncate(self.width, overflow="ellipsis", pad=True)
        return self.rows(text)[:1]

    def _bar(self, title: str, right: Text) -> Rows:
        left = plain(f" {title} ", "bold reverse")
        gap = " " * max(self.width - left.cell_len - right.cell_len - 1, 1)
        return self._line(Text.assemble(left, gap, right))

    def _with_keys(self, rows: Rows, prompt: Prompt) -> Rows:
        keys = Text("  ").join(
            Text.assemble((key, "bold cyan"), (f" {word}", "dim")) for key, word in prompt.keys
        )
        return self._padded(rows, self.height - 1) + self._line(Text(" ") + keys)

    def _question_rows(self, prompt: Prompt, room: int) -> Rows:
        count, remark = len(prompt.items), self._remark(plain(prompt.remark, "cyan"))
        column = min(max((cell_len(item.text) for item in prompt.items if _about(item)), default=0), 38)
        if count and self._is_cut(marked := prompt.items[prompt.at], column, count):
            remark = self._remark(_about(marked, "cyan"))[: max(room - 2, 2)]
            room -= len(remark)
        first = max(min(prompt.at - room // 2, count - room), 0)
        hidden = {"↑": first, "↓": count - first - room}
        beyond = [f"{arrow} {more} more" for arrow, more in hidden.items() if more > 0]
        left = Text.assemble(("── ", "dim"), plain(f"{prompt.question} ", "bold"))
        right = Text(f" {'  '.join(beyond)} ─" if beyond else "", "cyan")
        left.truncate(self.width - right.cell_len, overflow="ellipsis")
        rows = self._line(
            Text.assemble(left, ("─" * (self.width - left.cell_len - right.cell_len), "dim"), right)
        )
        rows += self.prose(prompt.lead)
        for at, item in list(enumerate(prompt.items))[first : first + room]:
            number = f"{at + 1:>{len(str(count))}} " if prompt.is_numbered else ""
            rows += self._item(number, item, column, is_marked=at == prompt.at)
        return rows + remark

    def _remark(self, text: Text) -> Rows:
        return self.rows(Padding(text, (0, 1, 0, 3))) if text else []

    def _is_cut(self, item: Item, column: int, count: int) -> bool:
        start, about = len(f" ► {count}   ") + max(column, cell_len(item.text)), _about(item)
        end = start + about.cell_len + (cell_len(item.value) + 2 if item.value else 0)
        return bool(about) and end > self.width

    def _item(self, number: str, item: Item, column: int, *, is_marked: bool) -> Rows:
        text = Text.assemble(
            (RISK if item.warning else " ", "bold red"),
            ("►" if is_marked else " ", "bold cyan"),
            plain(f" {number}{item.text} ", "bold reverse" if is_marked else ""),
            " " * max(column - cell_len(item.text), 0),
            " ",
            _about(item, "" if is_marked else "dim"),
        )
        value = Text(f" {item.value} " if item.value else "", "bold green")
        text.truncate(self.width - value.cell_len, overflow="ellipsis", pad=True)
        return self._line(text + value)


def _about(item: Item, style: str = "") -> Text:
    parts = plain(item.warning, "bold red"), plain(item.note, style)
    return Text(". " if not item.warning.endswith(".") else " ").join(part for part in parts if part)
