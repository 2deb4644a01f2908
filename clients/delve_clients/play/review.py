"""After a match: the result, the chances as they rose and fell, the worst mistakes, and the replay."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import Path

from delve_arena.v1 import arena_pb2 as arena
from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.analysis import MISTAKES_SHOWN, NO_MISTAKE, NO_NETWORK
from delve_clients.figures import percent
from delve_clients.play import ladder
from delve_clients.play.front import Front, Item, Menu
from delve_clients.play.link import Services
from delve_clients.play.seating import look_at
from delve_clients.play.sitting import Sitting
from delve_clients.play.telling import Telling
from delve_games.errors import DelveError
from delve_games.game import Line
from delve_games.results import Forfeit
from delve_games.text_files import write_new
from delve_games.wording import count_of, join_words


def verdict(sitting: Sitting) -> str:
    assert sitting.result
    seats, sides = sitting.result.seats, sitting.configuration.sides
    if len(set(sides)) == 1:
        headline = (
            "The match is over." if sitting.seat is None else "You win!" if seats[0].points else "You lose."
        )
    else:
        winners = [at for at, seat in enumerate(seats) if seat.rank == 1]
        if sitting.seat in winners:
            headline = "You win!" if len({sides[at] for at in winners}) == 1 else "You share first place."
        else:
            headline = f"{join_words([seats[at].name for at in winners])} win{'s' * (len(winners) == 1)}."
    return headline


def scores(sitting: Sitting) -> str:
    assert sitting.result
    told, has_points = [], any(seat.points > 1 for seat in sitting.result.seats)
    has_rivals = len(set(sitting.configuration.sides)) > 1  # A lone party ranks first even when it is beaten.
    for seat in sorted(sitting.result.seats, key=lambda seat: seat.rank):
        how = Forfeit(seat.forfeit).word if seat.forfeit else count_of(seat.points, "point")
        place = f"{seat.rank}. " if has_rivals else ""
        told.append(place + seat.name + f", {how}" * bool(seat.forfeit or has_points))
    return "   ".join(told)


def save_replay(sitting: Sitting, path: Path) -> str:
    """Returns what to tell the person. Raises DelveError if it cannot be saved."""
    look_at(sitting.link, sitting.table.id, None)  # The Arena may have put the match away.
    request = arena.GetReplayRequest(match_id=sitting.table.match.id)
    text = sitting.link.call(lambda to: to.arena.GetReplay, request).replay_json
    write_new(path, text)
    return f"The replay is in {path}."


class Review:
    def __init__(self, front: Front, sitting: Sitting, *, can_repeat: bool) -> None:
        self._front, self._sitting, self._can_repeat = front, sitting, can_repeat
        self._source = pb.MatchSource(table_id=sitting.table.id)
        self._seat = sitting.seat or 0

    def hold(self) -> bool:
        """Returns whether the person wants to play again."""
        front, sitting = self._front, self._sitting
        intro = [Line(scores(sitting))]
        if sitting.table.rated and sitting.seat is not None:
            intro += map(Line, front.wait("Asking the league", lambda: ladder.own_ratings(sitting.link)))
        front.conclude(Menu(verdict(sitting), [Item("See how it went")], intro=intro, over=sitting.telling))
        analysis = self._analyse()
        mistakes = [mistake for mistake in analysis.mistakes if mistake.seat == self._seat][:MISTAKES_SHOWN]
        items = [Item("Leave"), *[Item("Play again")] * self._can_repeat, Item("Save the replay")]
        looks = [Item("See the mistakes on the board")] * bool(mistakes)
        chart = analysis.chances[self._seat].values if analysis.chances else ()
        menu = Menu(
            "What now?",
            items + looks,
            intro=self._summary(analysis, mistakes),
            chart=chart,
            marks=[mistake.decision for mistake in mistakes],
        )
        while at := front.menu(menu):
            if at >= len(items):
                for number, mistake in enumerate(mistakes, 1):
                    self._look_at(mistake, number, len(mistakes))
            elif at == len(items) - 1:
                self._save()
            else:
                return True
        return False

    def _analyse(self) -> pb.AnalyseResponse:
        request, link = pb.AnalyseRequest(source=self._source), self._sitting.link
        try:
            return self._front.wait(
                "Going over the match",
                lambda: link.call(lambda to: to.lobby.Analyse, request),
                may_compile=True,
            )
        except DelveError as error:
            self._front.note(str(error))
            return pb.AnalyseResponse()

    def _summary(self, analysis: pb.AnalyseResponse, mistakes: list[pb.Mistake]) -> list[Line]:
        if not analysis.chances:
            return []
        whose = f"{self._sitting.names[self._seat]}'s" if self._sitting.seat is None else "Your"
        decisions = count_of(len(analysis.chances[self._seat].values) - 1, "decision")
        lines = [Line(f"{whose} chance of winning, through {decisions}", heading=True)]
        for number, mistake in enumerate(mistakes, 1):
            played, better = _compare(mistake, self._sitting.names)
            lines += [
                Line(f"Mistake {number}: {played}"),
                Line(better, detail=True),
            ]
        return lines + [Line(NO_MISTAKE)] * (not mistakes) + [Line(NO_NETWORK)] * (not analysis.by_network)

    def _look_at(self, mistake: pb.Mistake, number: int, count: int) -> None:
        assert self._sitting.telling
        board = self._sitting.telling.board

        def recount(services: Services) -> Telling:
            telling = Telling(board)
            parts = services.lobby.Recount(pb.RecountRequest(source=self._source, seat=self._sitting.seat))
            for moment in (part.moment for part in parts if part.HasField("moment")):
                for happening in moment.events:
                    telling.hear(happening)
                if moment.decisions == mistake.decision:
                    telling.see(moment)
                    break
            parts.cancel()
            return telling

        telling = self._front.wait("Finding the position", lambda: self._sitting.link.persist(recount))
        played, better = _compare(mistake, self._sitting.names)
        intro = [Line(f"Played: {played}"), Line(better)]
        items = [Item("Next" if number < count else "Go back")]
        self._front.menu(Menu(f"Mistake {number} of {count}", items, back=0, intro=intro, over=telling))

    def _save(self) -> None:
        names = (Path(f"{self._sitting.table.game}-{number}.json") for number in itertools.count(1))
        if not (
            name := self._front.ask("Save it as which file?", str(next(n for n in names if not n.exists())))
        ):
            return
        path = Path(os.path.expanduser(name))  # noqa: PTH111 - It never raises.
        try:
            self._front.note(self._front.wait("Saving", lambda: save_replay(self._sitting, path)))
        except DelveError as error:
            self._front.note(str(error))


def _compare(mistake: pb.Mistake, names: list[str]) -> tuple[str, str]:
    """A label knows a seat by its number, which the screen never shows."""
    known = {f"seat {seat}": name for seat, name in enumerate(names)}
    played, better = (
        re.sub(r"\bseat \d+", lambda found: known.get(found[0], found[0]), label)
        for label in (mistake.played, mistake.better)
    )
    return f"{played} ({percent(mistake.chance)})", f"Better: {better} ({percent(mistake.better_chance)})"
