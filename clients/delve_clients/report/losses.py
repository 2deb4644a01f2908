"""The report's section on where each bot gives its chances away."""

from __future__ import annotations

from collections.abc import Iterator

import htpy as h

from delve_clients import losses_display as words
from delve_clients.match_display import NO_NETWORK
from delve_clients.report.markup import html_table
from delve_games.wording import percent
from delve_tournament.command_line import command_line
from delve_tournament.driver import Progress
from delve_tournament.losses import Example, Losses, analyse_run
from delve_tournament.runs.summary import Summary

DEFAULT_DECISIONS = 300
MAX_BOTS = 6
GROUPS_SHOWN = 5


def losses_section(summary: Summary, decisions: int, progress: Progress) -> Iterator[h.Node]:
    """Judges this many decisions of each bot. Bots with a folder or weights of their own come first."""
    bots = [conduct.bot for conduct in sorted(summary.conduct, key=lambda conduct: conduct.hash is None)]
    shown = bots[:MAX_BOTS]
    analyses = [
        analyse_run(
            summary.folder, bot, decisions=decisions, progress=_Part(progress, index, len(shown), decisions)
        )
        for index, bot in enumerate(shown)
    ]
    command = command_line("analyse", summary.folder, "--bot", "NAME")
    more = "For another bot, or a closer look" if len(bots) > len(shown) else "For a closer look"
    yield h.h2["Where each bot loses"]
    rough = "" if all(losses.by_network for losses in analyses) else f" {NO_NETWORK}"
    yield h.p(".note")[f"{words.ABOUT}{rough} {more}: ", h.code[command]]
    for losses in analyses:
        yield _of_one_bot(losses)


def _of_one_bot(losses: Losses) -> Iterator[h.Node]:
    yield h.h3[losses.bot]
    yield h.p[words.total(losses)]
    if not (groups := losses.groups[:GROUPS_SHOWN]):
        return
    rows: list[list[str | h.Element]] = [
        [
            group.played,
            words.better(group),
            words.lost(group.loss_per_match),
            h.td(".share", style=f"--share:{group.share:.1%}")[percent(group.share, 0)],
        ]
        for group in groups
    ]
    yield html_table(["It played", "Better", "Lost", "Share"], rows, "losses")
    examples = [_example(group.examples[0]) for group in groups]
    yield h.details(".examples")[h.summary[f"The worst mistake of each kind by {losses.bot}"], examples]


def _example(example: Example) -> h.Node:
    commands = filter(None, [example.open_command, example.debug_command])
    return [h.p[words.describe(example)], h.pre(".panel")["\n".join(commands)]]


class _Part(Progress):
    """Reports the progress of one bot's analysis as a part of them all."""

    def __init__(self, whole: Progress, index: int, parts: int, size: int) -> None:
        self._whole, self._index, self._parts, self._size = whole, index, parts, size

    def playing(self, done: int, total: int, comparison: object) -> None:
        before = self._index * self._size
        self._whole.playing(before + done * self._size // total, self._parts * self._size, None)
