"""A match's analysis, printed for the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from delve_clients.figures import percent
from delve_clients.sparks import column_chart
from delve_clients.terminal import show
from delve_games.wording import count_of

if TYPE_CHECKING:
    from delve_bots.learned.analysis import Analysis
    from delve_games import Replay

MISTAKES_SHOWN = 3
NO_NETWORK = "No network knows this table, so these come from the game's rougher estimate."
NO_MISTAKE = "No mistake cost as much as one point in a hundred."
_WIDTH = 70


def show_analysis(replay: Replay, analysis: Analysis) -> None:
    show(f"Each seat's chance of winning, through {count_of(len(replay.actions), 'decision')}", "bold")
    if not analysis.by_network:
        show(NO_NETWORK)
    for seat, name in enumerate(replay.players):
        chances = [position[seat] for position in analysis.chances]
        show(f"\n{name}: from {percent(chances[0], 0)} to {percent(chances[-1], 0)}", "bold")
        show("\n".join(column_chart(chances, 0, 1, width=_WIDTH, height=4)))
        mistakes = [mistake for mistake in analysis.mistakes if mistake.seat == seat]
        for mistake in mistakes[:MISTAKES_SHOWN]:
            show(f"  Decision {mistake.decision}: {mistake.played} ({percent(mistake.chance)})")
            show(f"    Better: {mistake.better} ({percent(mistake.better_chance)})")
        if not mistakes:
            show(f"  {NO_MISTAKE}")
