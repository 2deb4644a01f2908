"""Tells a match in the terminal, as it is played or from its replay."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from delve_clients.drawing import drawer_for
from delve_clients.terminal import console, show
from delve_games import Configuration, Replay
from delve_games.playback import Playback
from delve_games.results import Departure
from delve_games.wording import count_of, join_words


class Storyteller:
    def __init__(self, configuration: Configuration, seed: int, names: Sequence[str]) -> None:
        self._playback = Playback(configuration, seed, names)
        self._configuration, self._names = configuration, names
        self._title = f"{configuration.game.title}: {join_words(names)}, seed {seed}"
        self._draw = drawer_for(configuration.game.name)
        self._last_drawn: Any = None

    def follow(self, actions: Sequence[int], departures: Sequence[Departure]) -> None:
        """Tells what has happened since the last call."""
        if self._title:
            show(self._title, "bold")
            self._title = ""
        for happening in self._playback.follow(actions, departures):
            line = self._playback.tell(happening)
            if line.heading:
                self._draw_board()
                show(f"\n{line.text}", "bold")
            else:
                show("    " * line.detail + line.text, "red" if isinstance(happening, Departure) else "")

    def conclude(self, replay: Replay) -> None:
        """Tells the rest of a match that is over, and its result."""
        self.follow(replay.actions, replay.departures)
        self._draw_board()
        show("\nResult", "bold")
        forfeits = {departure.seat: departure.forfeit.word for departure in replay.departures}
        for seat in sorted(range(len(replay.players)), key=replay.ranks.__getitem__):
            points = count_of(replay.points[seat], "point") if self._playback.match.over else "by default"
            how = f"forfeited ({forfeits[seat]})" if seat in forfeits else points
            show(f"{replay.ranks[seat]}. {replay.players[seat]}, {how}")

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
