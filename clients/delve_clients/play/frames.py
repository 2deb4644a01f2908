"""Lays out the full screen. A frame is a list of rows, as many as the terminal has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.text import Text

from delve_clients.drawing.board import Scene
from delve_clients.play.front_end import Item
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
    """Shown in place of the keys."""
    is_numbered: bool = True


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
        asked = self._question_rows(prompt, max(self.height - len(body) - 4, 5))
        top = self._bar(title, Text()) + self.rows("")
        return self._with_keys(top + body[: self.height - len(asked) - 3] + asked, prompt)

    def reading(self, title: str, body: Rows, prompt: Prompt) -> Rows:
        return self._with_keys(self._bar(title, Text(prompt.question)) + body, prompt)

    def match(self, transcript: Transcript, scene: Scene, prompt: Prompt) -> Rows:
        """Returns the board, the log and the prompt, each of which keeps its place from move to move."""
        spare = self.height - MIN_HEIGHT
        listed, least_log = 4 + min(spare // 2, 5), _MIN_LOG + min(spare // 4, 4)
        room = self.height - listed - least_log - 3
        top = self._bar(transcript.board.configuration.game.title, transcript.board.headline(scene.view))
        top += self.rows(transcript.board.picture(scene, self.width, room))[:room]
        log_height = self.height - len(top) - listed - 2
        if log_height > least_log + 1:
            listed, log_height = listed + 1, log_height - 1
        log = self.prose(transcript.lines[-log_height:])[-log_height:]
        top += self._blank(log_height - len(log))
        return self._with_keys(top + log + self._question_rows(prompt, listed), prompt)

    def _blank(self, count: int) -> Rows:
        return self.rows("") * count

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
        foot = self._line(Text(" ") + keys)
        if prompt.alert:
            foot = self.rows(plain(f" {prompt.alert}", "bold yellow"))[:4]
        return (rows + self._blank(self.height))[: self.height - len(foot)] + foot

    def _question_rows(self, prompt: Prompt, room: int) -> Rows:
        count, remark = len(prompt.items), self._remark(prompt.remark)
        column = min(max((cell_len(item.text) for item in prompt.items if item.note), default=0), 38)
        if count and self._is_cut(marked := prompt.items[prompt.at], column, count):
            remark = self._remark(marked.note)[:2]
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
        for at, item in list(enumerate(prompt.items))[first : first + room]:
            number = f"{at + 1:>{len(str(count))}} " if prompt.is_numbered else ""
            rows += self._item(number, item, column, is_marked=at == prompt.at)
        return rows + remark

    def _remark(self, text: str) -> Rows:
        return self.rows(Padding(plain(text, "cyan"), (0, 1, 0, 3))) if text else []

    def _is_cut(self, item: Item, column: int, count: int) -> bool:
        start = len(f" ► {count}   ") + max(column, cell_len(item.text))
        end = start + cell_len(item.note) + (cell_len(item.value) + 2 if item.value else 0)
        return bool(item.note) and end > self.width

    def _item(self, number: str, item: Item, column: int, *, is_marked: bool) -> Rows:
        text = Text.assemble(
            (" ►" if is_marked else "  ", "bold cyan"),
            plain(f" {number}{item.text} ", "bold reverse" if is_marked else ""),
            " " * max(column - cell_len(item.text), 0),
            plain(f" {item.note}", "" if is_marked else "dim"),
        )
        value = Text(f" {item.value} " if item.value else "", "bold green")
        text.truncate(self.width - value.cell_len, overflow="ellipsis", pad=True)
        return self._line(text + value)
