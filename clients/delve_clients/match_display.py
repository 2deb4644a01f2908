"""A match, its result and its analysis, printed for the terminal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from delve_clients.drawing import drawer_for
from delve_clients.terminal import console, show
from delve_clients.text_charts import column_chart
from delve_games import Configuration, Replay, verdicts
from delve_games.playback import Playback
from delve_games.results import Departure, winners
from delve_games.wording import count_of, join_words, percent

if TYPE_CHECKING:
    from delve_bots.analysis import Analysis


MISTAKES_SHOWN = 3
NO_NETWORK = "No network knows this setup, so these come from the game's rougher estimate."
NO_MISTAKE = "No mistake cost as much as one point in a hundred."
_CHART_WIDTH = 70


class MatchPrinter:
    """A printer of a match's Playback, with the board drawn before each heading."""

    def __init__(self, configuration: Configuration, seed: int, names: Sequence[str]) -> None:
        self._playback = Playback(configuration, seed, names)
        self._configuration, self._names = configuration, names
        self._title = f"{configuration.game.title}: {join_words(names)}, seed {seed}"
        self._draw = drawer_for(configuration.game.name)
        self._last_drawn: Any = None

    def follow(self, actions: Sequence[int], departures: Sequence[Departure]) -> None:
        """Prints what has happened since the last call."""
        if self._title:
            show(self._title, "bold")
            self._title = ""
        for happening in self._playback.follow(actions, departures):
            line = self._playback.tell(happening)
            if line.heading:
                self._draw_board()
                show(f"\n{line.text}", "bold")
            else:
                indent = "    " if line.detail else ""
                show(indent + line.text, "red" if isinstance(happening, Departure) else "")

    def finish(self, replay: Replay) -> None:
        """Prints the rest of a match that is over, and its result."""
        self.follow(replay.actions, replay.departures)
        self._draw_board()
        show("\nResult", "bold")
        sides, names = self._configuration.sides, replay.players
        verdict = verdicts.verdict(sides, names, winners(sides, replay.ranks, replay.points))
        reason = verdicts.reason(self._configuration, self._playback.match.state, names, replay.departures)
        show(f"{verdict} {reason}")
        forfeits = {departure.seat: departure.forfeit.word for departure in replay.departures}
        for seat in sorted(range(len(replay.players)), key=replay.ranks.__getitem__):
            points = count_of(replay.points[seat], "point") if self._playback.match.over else "by default"
            how = f"forfeited ({forfeits[seat]})" if seat in forfeits else points
            place = f"{replay.ranks[seat]}. " if len(set(sides)) > 1 else ""
            show(f"{place}{names[seat]}, {how}")

    def _draw_board(self) -> None:
        if self._draw and (view := self._playback.match.view()) != self._last_drawn:
            self._last_drawn = view
            show()
            console().print(self._draw(view, self._configuration, self._names))


def match_json(replay: Replay, problems: Mapping[int, str]) -> dict[str, Any]:
    forfeits = {departure.seat: departure.forfeit.word for departure in replay.departures}
    return {
        "game": replay.configuration.game.name,
        "seed": str(replay.seed),
        "decisions": len(replay.actions),
        "seats": [
            {
                "seat": seat,
                "player": player,
                "rank": replay.ranks[seat],
                "points": replay.points[seat],
                "fault": forfeits.get(seat),
                "problem": problems.get(seat),
            }
            for seat, player in enumerate(replay.players)
        ],
    }


def show_analysis(replay: Replay, analysis: Analysis) -> None:
    show(f"Each seat's chance of winning, through {count_of(len(replay.actions), 'decision')}", "bold")
    if not analysis.by_network:
        show(NO_NETWORK)
    for seat, name in enumerate(replay.players):
        chances = [position[seat] for position in analysis.chances]
        show(f"\n{name}: from {percent(chances[0], 0)} to {percent(chances[-1], 0)}", "bold")
        show("\n".join(column_chart(chances, 0, 1, width=_CHART_WIDTH, height=4)))
        mistakes = [mistake for mistake in analysis.mistakes if mistake.seat == seat]
        for mistake in mistakes[:MISTAKES_SHOWN]:
            show(f"  Decision {mistake.decision}: {mistake.played} ({percent(mistake.chance)})")
            show(f"    Better: {mistake.better} ({percent(mistake.better_chance)})")
        if not mistakes:
            show(f"  {NO_MISTAKE}")
