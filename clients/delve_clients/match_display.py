"""A match, its result and its analysis, printed for the terminal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from delve_clients.drawing import drawer_for
from delve_clients.terminal import console, show
from delve_clients.text_charts import column_chart
from delve_games import Configuration, Replay, verdicts
from delve_games.openings import opening_actions
from delve_games.playback import Playback, opening_length, position_at
from delve_games.results import Departure, winners
from delve_games.wording import count_of, join_words, percent

if TYPE_CHECKING:
    from delve_bots.analysis import Analysis


MISTAKES_SHOWN = 3
NO_NETWORK = "No network knows this setup, so these come from the game's rougher estimate."
NO_MISTAKE = "No mistake cost as much as one point in a hundred."
_CHART_WIDTH = 70
_MARGIN = 6
"""The width of the column of decisions' numbers."""


class MatchPrinter:
    """A printer of a match's Playback, with numbered decisions, and the board before each heading."""

    def __init__(self, configuration: Configuration, seed: int, names: Sequence[str]) -> None:
        self._playback = Playback(configuration, seed, names)
        self._configuration, self._names = configuration, names
        self._title = f"{configuration.game.title}: {join_words(names)}, seed {seed}"
        self._draw = drawer_for(configuration.game)
        self._last_drawn: Any = None
        self._opening = len(opening_actions(configuration, seed))

    def follow(
        self, actions: Sequence[int], departures: Sequence[Departure], notes: Mapping[int, str]
    ) -> None:
        """Prints what has happened since the last call."""
        if self._title:
            show(self._title, "bold")
            self._title = ""
        for actor, happenings in self._playback.moments(actions, departures):
            lines = [(self._playback.tell(each), isinstance(each, Departure)) for each in happenings]
            if actor is not None:
                decision = len(self._playback.match.actions) - 1
                if lines and not lines[0][0].heading:
                    text = lines.pop(0)[0].text
                else:
                    text = f"{self._names[actor]}: {self._configuration.labels[actions[decision]]}."
                remark = " (random opening)" if decision < self._opening else ""
                show(f"{decision:>{_MARGIN - 2}}  {text}{remark}")
                show_note(notes.get(decision, ""), _MARGIN)
            for line, is_departure in lines:
                if line.heading:
                    self._draw_board()
                    show(f"\n{line.text}", "bold")
                else:
                    show(" " * (_MARGIN + 4 * line.detail) + line.text, "red" if is_departure else "")

    def finish(self, replay: Replay) -> None:
        """Prints the rest of a match that is over, and its result."""
        self.follow(replay.actions, replay.departures, replay.notes)
        self._draw_board()
        show("\nResult", "bold")
        sides, names = self._configuration.sides, replay.players
        verdict = verdicts.verdict(sides, names, winners(sides, replay.ranks, replay.points))
        reason = verdicts.reason(self._configuration, self._playback.match.state, names, replay.departures)
        show(f"{verdict} {reason}")
        forfeits = {departure.seat: departure.forfeit.word for departure in replay.departures}
        for seat in sorted(range(len(replay.players)), key=replay.ranks.__getitem__):
            points = points_text(replay.points[seat]) if self._playback.match.over else "by default"
            how = f"forfeited ({forfeits[seat]})" if seat in forfeits else points
            place = f"{replay.ranks[seat]}. " if len(set(sides)) > 1 else ""
            show(f"{place}{names[seat]}, {how}")

    def _draw_board(self) -> None:
        if self._draw and (view := self._playback.match.board()) != self._last_drawn:
            self._last_drawn = view
            show()
            console().print(self._draw(view, self._configuration, self._names))


def points_text(points: float) -> str:
    return count_of(int(points), "point") if points == int(points) else f"{points:,.6g} points"


def show_note(note: str, indent: int) -> None:
    """Each line is marked, so that a bot's text cannot pass for the story."""
    for line in note.splitlines():
        show(f"{'':{indent}}> {line}", "cyan")


def show_decision(replay: Replay, decision: int, chances: Mapping[int, float] | None = None) -> None:
    """Prints the board as the mover saw it, its choices with their `chances` of winning, and what it did."""
    configuration, match = replay.configuration, position_at(replay, decision)
    seat, prompt = match.mover, configuration.prompt(match.state, replay.players)
    show(f"Decision {decision}, for {replay.players[seat]} in seat {seat}", "bold")
    if draw := drawer_for(configuration.game):
        show()
        console().print(draw(match.board(seat), configuration, replay.players))
    show(f"\n{prompt.question}", "bold")
    has_left = replay.has_left(seat, decision)
    played = replay.actions[decision] if decision < len(replay.actions) and not has_left else None
    choices = sorted(prompt.choices, key=lambda choice: -chances[choice.action] if chances else 0)
    for choice in choices:
        chance = f"{percent(chances[choice.action]):>6}  " if chances else ""
        line = f"{choice.action:>{_MARGIN - 1}}  {chance}{choice.title}"
        if choice.action == played:
            show(f"{line}  (played)", "bold")
            show_note(replay.notes.get(decision, ""), _MARGIN + 1)
        else:
            show(line)
    if decision < opening_length(replay):
        show("This action was part of the opening, so it was played at random.")
    for left in replay.departures:
        if left.seat == seat and has_left:
            show(f"It forfeited at decision {left.decision} ({left.forfeit.word}).", "red")


def match_json(replay: Replay, problems: Mapping[int, str]) -> dict[str, Any]:
    forfeits = {departure.seat: departure.forfeit.word for departure in replay.departures}
    return {
        "game": replay.configuration.game.name,
        "seed": str(replay.seed),
        "decisions": len(replay.actions),
        "opening": opening_length(replay),
        "notes": dict(replay.notes),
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
