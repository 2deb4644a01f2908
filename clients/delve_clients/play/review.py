"""After a match: the result, the chances as they rose and fell, the worst mistakes, and the replay."""

from __future__ import annotations

import functools
import itertools
import os
import re
from pathlib import Path

from delve_arena.v1 import arena_pb2 as arena
from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.match_display import MISTAKES_SHOWN, NO_MISTAKE, NO_NETWORK
from delve_clients.phrases import percent
from delve_clients.play import ladder
from delve_clients.play.front_end import FrontEnd, Item, Menu, attempt
from delve_clients.play.rpc import Services
from delve_clients.play.seating import get_table
from delve_clients.play.table_client import TableClient
from delve_clients.play.transcript import Transcript
from delve_games.game import Line
from delve_games.results import Forfeit
from delve_games.text_files import write_new
from delve_games.wording import count_of, join_words

_LEAVE, _AGAIN, _SAVE = Item("Leave"), Item("Play again"), Item("Save the replay")
_MISTAKES = Item("See the mistakes on the board")


def verdict(client: TableClient) -> str:
    assert client.result
    seats, sides = client.result.seats, client.configuration.sides
    if len(set(sides)) == 1:
        if client.seat is None:
            return "The match is over."
        return "You win!" if seats[0].points else "You lose."
    winners = [at for at, seat in enumerate(seats) if seat.rank == 1]
    if client.seat in winners:
        return "You win!" if len({sides[at] for at in winners}) == 1 else "You share first place."
    return f"{join_words([seats[at].name for at in winners])} {'wins' if len(winners) == 1 else 'win'}."


def scores(client: TableClient) -> str:
    assert client.result
    parts, has_points = [], any(seat.points > 1 for seat in client.result.seats)
    has_sides = len(set(client.configuration.sides)) > 1  # A lone party ranks first even when it is beaten.
    for seat in sorted(client.result.seats, key=lambda seat: seat.rank):
        how = Forfeit(seat.forfeit).word if seat.forfeit else count_of(seat.points, "point")
        place = f"{seat.rank}. " if has_sides else ""
        parts.append(place + seat.name + (f", {how}" if seat.forfeit or has_points else ""))
    return "   ".join(parts)


def save_replay(client: TableClient, path: Path) -> str:
    """Returns what to tell the person. Raises DelveError if it cannot be saved."""
    get_table(client.rpc, client.table.id, None)  # This loads the match, if the server has unloaded it.
    request = arena.GetReplayRequest(match_id=client.table.match.id)
    text = client.rpc.call(lambda to: to.arena.GetReplay, request).replay_json
    write_new(path, text)
    return f"The replay is in {path}."


class Review:
    """The screens after a match."""

    def __init__(self, ui: FrontEnd, client: TableClient, *, can_repeat: bool) -> None:
        self._ui, self._client, self._can_repeat = ui, client, can_repeat
        self._source = pb.MatchSource(table_id=client.table.id)
        self._seat = client.seat or 0

    def run(self) -> bool:
        """Returns whether the person wants to play again."""
        ui, client = self._ui, self._client
        intro = [Line(scores(client))]
        if client.table.rated and client.seat is not None:
            intro += map(Line, ui.wait("Asking the league", lambda: ladder.own_ratings(client.rpc)))
        ui.show_result(Menu(verdict(client), [Item("See how it went")], intro=intro, over=client.transcript))
        analysis = self._analyse()
        mistakes = [mistake for mistake in analysis.mistakes if mistake.seat == self._seat][:MISTAKES_SHOWN]
        items = [_LEAVE, _AGAIN, _SAVE] if self._can_repeat else [_LEAVE, _SAVE]
        if mistakes:
            items.append(_MISTAKES)
        chart = analysis.chances[self._seat].values if analysis.chances else ()
        marks = [mistake.decision for mistake in mistakes]
        menu = Menu("What now?", items, intro=self._summary(analysis, mistakes), chart=chart, marks=marks)
        while (item := items[ui.menu(menu)]) not in (_LEAVE, _AGAIN):
            if item == _SAVE:
                self._save()
            else:
                for number, mistake in enumerate(mistakes, 1):
                    self._show_mistake(mistake, number, len(mistakes))
        return item == _AGAIN

    def _analyse(self) -> pb.AnalyseResponse:
        request = pb.AnalyseRequest(source=self._source)
        analyse = functools.partial(self._client.rpc.call, lambda to: to.lobby.Analyse, request)
        return attempt(self._ui, "Going over the match", analyse, may_compile=True) or pb.AnalyseResponse()

    def _summary(self, analysis: pb.AnalyseResponse, mistakes: list[pb.Mistake]) -> list[Line]:
        if not analysis.chances:
            return []
        whose = f"{self._client.names[self._seat]}'s" if self._client.seat is None else "Your"
        decisions = count_of(len(analysis.chances[self._seat].values) - 1, "decision")
        lines = [Line(f"{whose} chance of winning, through {decisions}", heading=True)]
        for number, mistake in enumerate(mistakes, 1):
            played, better = _compare(mistake, self._client.names)
            lines += [Line(f"Mistake {number}: {played}"), Line(better, detail=True)]
        if not mistakes:
            lines.append(Line(NO_MISTAKE))
        return lines if analysis.by_network else [*lines, Line(NO_NETWORK)]

    def _show_mistake(self, mistake: pb.Mistake, number: int, count: int) -> None:
        assert self._client.transcript
        board = self._client.transcript.board

        def recount(services: Services) -> Transcript:
            transcript = Transcript(board)
            parts = services.lobby.Recount(pb.RecountRequest(source=self._source, seat=self._client.seat))
            for moment in (part.moment for part in parts if part.HasField("moment")):
                for happening in moment.events:
                    transcript.add_event(happening)
                if moment.decisions == mistake.decision:
                    transcript.set_view(moment)
                    break
            parts.cancel()
            return transcript

        transcript = self._ui.wait("Finding the position", lambda: self._client.rpc.retrying(recount))
        played, better = _compare(mistake, self._client.names)
        intro = [Line(f"Played: {played}"), Line(better)]
        items = [Item("Next" if number < count else "Go back")]
        self._ui.menu(Menu(f"Mistake {number} of {count}", items, back=0, intro=intro, over=transcript))

    def _save(self) -> None:
        names = (Path(f"{self._client.table.game}-{number}.json") for number in itertools.count(1))
        unused = next(name for name in names if not name.exists())
        if name := self._ui.ask("Save it as which file?", str(unused)):
            path = Path(os.path.expanduser(name))  # noqa: PTH111 - It never raises.
            if message := attempt(self._ui, "Saving", lambda: save_replay(self._client, path)):
                self._ui.note(message)


def _compare(mistake: pb.Mistake, names: list[str]) -> tuple[str, str]:
    """Describes the move played and the better one, with players' names in place of seat numbers."""
    known = {f"seat {seat}": name for seat, name in enumerate(names)}
    played, better = (
        re.sub(r"\bseat \d+", lambda found: known.get(found[0], found[0]), label)
        for label in (mistake.played, mistake.better)
    )
    return f"{played} ({percent(mistake.chance)})", f"Better: {better} ({percent(mistake.better_chance)})"
