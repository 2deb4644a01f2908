"""After a match: the result, the chances as they rose and fell, the worst mistakes, and the replay."""

from __future__ import annotations

import functools
import itertools
import os
from dataclasses import replace
from pathlib import Path

from delve_arena.v1 import arena_pb2 as arena
from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.drawing.board import BETTER, PLAYED, Mark
from delve_clients.match_display import MISTAKES_SHOWN, NO_MISTAKE, NO_NETWORK, points_text
from delve_clients.play import ladder, seating
from delve_clients.play.front_end import FrontEnd, Item, Menu, attempt
from delve_clients.play.rpc import Services, UnknownError
from delve_clients.play.saved import SavedSeat
from delve_clients.play.table_client import TableClient
from delve_clients.play.transcript import Transcript
from delve_games.game import Line
from delve_games.text_files import write_new
from delve_games.wording import count_of, percent
from delve_tournament.runs.folder import file_name

_LEAVE, _SAVE, _MISTAKES = Item("Leave"), Item("Save the replay"), Item("See the mistakes on the board")
_PLAY_ON = Item("Play on from here", "a new unrated game, with the same cards and dice")
_CLEARED = "The server has cleared this table away."


def verdict(client: TableClient) -> str:
    assert client.result
    sides = client.configuration.sides
    winning_sides = {side for side, seat in zip(sides, client.result.seats, strict=True) if seat.won}
    if client.seat is not None and client.result.seats[client.seat].won and len(winning_sides) == 1:
        return "You win!"
    return client.result.verdict


def result_lines(client: TableClient) -> list[str]:
    """Returns why the match ended, and then the scores, unless the verdict has said all that they would."""
    assert client.result
    assert client.transcript
    if client.result.abandoned:
        return [client.result.reason]
    seats, out = client.result.seats, client.transcript.out
    parts, has_points = [], any(_points(seat) not in (-1, 0, 1) for seat in seats)
    has_sides = len(set(client.configuration.sides)) > 1  # A lone party ranks first even when it is beaten.
    for number, seat in sorted(enumerate(seats), key=lambda entry: entry[1].rank):
        how = out[number].lower() if number in out else points_text(_points(seat))
        place = f"{seat.rank}. " if has_sides else ""
        parts.append(place + seat.name + (f", {how}" if number in out or has_points else ""))
    return (
        [client.result.reason, "   ".join(parts)]
        if has_sides or has_points or out
        else [client.result.reason]
    )


def _points(seat: arena.Seat) -> float:
    return seat.exact_points if seat.HasField("exact_points") else seat.points


def save_replay(client: TableClient, path: Path) -> str:
    """Returns what to tell the person. Raises DelveError if it cannot be saved."""
    seating.get_table(
        client.rpc, client.table.id, None
    )  # This loads the match, if the server has unloaded it.
    request = arena.GetReplayRequest(match_id=client.table.match.id)
    text = client.rpc.call(lambda to: to.arena.GetReplay, request).replay_json
    write_new(path, text)
    return f"The replay is in {path}."


class Review:
    """The screens after a match."""

    def __init__(self, ui: FrontEnd, client: TableClient, seat: SavedSeat | None) -> None:
        """`seat` is the one that the person held, or None for a spectator."""
        self._ui, self._client, self._saved_seat = ui, client, seat
        self._source = pb.MatchSource(table_id=client.table.id)
        self._seat = client.seat or 0
        self._is_cleared = False

    def run(self) -> SavedSeat | None:
        """Returns the seat of the person's next match, if they want one."""
        ui, client = self._ui, self._client
        intro = list(map(Line, result_lines(client)))
        if client.table.rated and client.seat is not None:
            ratings = functools.partial(ladder.own_ratings, client.rpc, [client.table.ladder])
            intro += map(Line, ui.wait("Asking the league", ratings))
        is_whole = bool(client.result and not client.result.abandoned)
        can_review = is_whole and client.guide.game.can_search
        items = [Item("See how it went" if can_review else "Go on")]
        ui.show_result(Menu(verdict(client), items, intro=intro, over=client.transcript, news=self._news))
        analysis = self._analyse() if can_review else pb.AnalyseResponse()
        mistakes = [mistake for mistake in analysis.mistakes if mistake.seat == self._seat][:MISTAKES_SHOWN]
        again = Item("Rematch" if client.has_other_people else "Play again")
        offered = {_LEAVE: True, again: self._saved_seat, _SAVE: is_whole, _MISTAKES: mistakes}
        items = [item for item, is_offered in offered.items() if is_offered]
        menu = Menu(
            "What now?",
            items,
            intro=self._summary(analysis, mistakes),
            chart=analysis.chances[self._seat].values if analysis.chances else (),
            chart_marks=[mistake.decision for mistake in mistakes],
            news=self._news,
        )
        next_seat = None
        while not next_seat:
            self._news()
            item = items[ui.menu(replace(menu, items=[_LEAVE]) if self._is_cleared else menu)]
            if item == _LEAVE:
                break
            if item == _SAVE:
                self._save()
            elif item == _MISTAKES:
                next_seat = self._show_mistakes(mistakes)
            elif seat := self._saved_seat:
                rematch = functools.partial(seating.rematch, client.rpc, seat)
                next_seat = attempt(ui, "Setting the table", rematch)
        return next_seat

    def _news(self) -> str:
        try:
            self._client.poll()
        except UnknownError:
            self._is_cleared = True
            return _CLEARED
        table = self._client.table
        if table.HasField("rematch") and self._client.seat not in (None, table.rematch.seat):
            return f"{self._client.names[table.rematch.seat]} offers a rematch. To accept, choose Rematch."
        return ""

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
            played, better = _compare(mistake)
            lines += [Line(f"Mistake {number}: {played}"), Line(better, detail=True)]
        if not mistakes:
            lines.append(Line(NO_MISTAKE))
        return lines if analysis.by_network else [*lines, Line(NO_NETWORK)]

    def _show_mistakes(self, mistakes: list[pb.Mistake]) -> SavedSeat | None:
        """Shows each on the board. Returns a new seat if the person plays on from one."""
        client = self._client
        for number, mistake in enumerate(mistakes, 1):
            recount = functools.partial(client.rpc.retrying, functools.partial(self._position_of, mistake))
            if not (transcript := attempt(self._ui, "Finding the position", recount)):
                break
            played, better = _compare(mistake)
            items = [*([Item("Next")] if number < len(mistakes) else []), Item("Go back"), _PLAY_ON]
            moves = {PLAYED: mistake.played_details, BETTER: mistake.better_details}
            menu = Menu(
                f"Mistake {number} of {len(mistakes)}",
                items,
                back=len(items) - 2,
                intro=[Line(f"Played: {played}"), Line(better)],
                over=transcript,
                board_marks=[Mark(sign, transcript.unpack(details)) for sign, details in moves.items()],
            )
            if items[at := self._ui.menu(menu)] == _PLAY_ON:
                name = client.names[mistake.seat] if self._saved_seat else ""
                play_on = functools.partial(seating.play_on, client.rpc, client.table, mistake, name)
                return attempt(self._ui, "Setting the table", play_on, may_compile=True)
            if at == menu.back:
                break
        return None

    def _position_of(self, mistake: pb.Mistake, services: Services) -> Transcript:
        assert self._client.transcript
        parts = services.lobby.Recount(pb.RecountRequest(source=self._source, seat=self._client.seat))
        moments = []
        for moment in (part.moment for part in parts if part.HasField("moment")):
            moments.append(moment)
            if moment.decisions == mistake.decision:
                break
        parts.cancel()
        return Transcript(self._client.transcript.board, moments)

    def _save(self) -> None:
        names = (Path(f"{file_name(self._client.table.game)}-{number}.json") for number in itertools.count(1))
        unused = next(name for name in names if not name.exists())
        if name := self._ui.ask("Save it as which file?", str(unused)):
            path = Path(os.path.expanduser(name))  # noqa: PTH111 - It never raises.
            if message := attempt(self._ui, "Saving", lambda: save_replay(self._client, path)):
                self._ui.note(message)


def _compare(mistake: pb.Mistake) -> tuple[str, str]:
    """Describes the move played and the better one."""
    played = f"{mistake.played} ({percent(mistake.chance)})"
    return played, f"Better: {mistake.better} ({percent(mistake.better_chance)})"
