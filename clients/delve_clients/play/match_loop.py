"""The loop of a match: shows it at the person's pace, and takes their choices and commands."""

from __future__ import annotations

import functools

from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.drawing.board import Choice
from delve_clients.play.decision import Decision
from delve_clients.play.front_end import Command, FrontEnd, Item, Menu, QuitError, attempt
from delve_clients.play.invitation import invitation
from delve_clients.play.table_client import TableClient
from delve_games.game import Line


class LeftTableError(Exception):
    """The person has left a table that has no result: they gave up waiting, or it was cleared away."""


def show_rules(ui: FrontEnd, guide: pb.Guide) -> None:
    lines = [] if guide.sections else [Line(""), Line(guide.game.summary)]
    for section in guide.sections:
        lines += [Line(""), Line(section.title, heading=True), Line("\n\n".join(section.paragraphs))]
    ui.read(f"How to play {guide.game.title}", lines)


class MatchLoop:
    """The main loop of one match, for a player or a spectator."""

    def __init__(self, ui: FrontEnd, client: TableClient, lobby: pb.GetLobbyResponse, pace: float) -> None:
        self._ui, self._client, self._lobby, self._pace = ui, client, lobby, pace
        self._decision: Decision | None = None

    def play(self) -> None:
        """Returns when the match is over."""
        client, pause, caveat = self._client, 0.0, ""
        while not client.result:
            has_updates = client.has_updates
            if client.has_other_people and caveat != client.table.caveat:
                self._ui.note(caveat := client.table.caveat)
            if client.take_back_notice:
                self._ui.note(client.take_back_notice)
                client.take_back_notice, pause = "", 0.0
            if has_updates and pause and not client.is_on_the_clock:
                self._run_command(self._ui.show_match(client, pause))
                pause = 0.0
            elif has_updates:
                pause = self._pace * client.step()
            elif client.must_choose:
                self._decide()
                pause = 0.0
            else:
                waiting = () if client.table.HasField("match") else invitation(client, self._lobby)
                self._run_command(self._ui.show_match(client, 0, waiting))

    def _decide(self) -> None:
        client = self._client
        if not (self._decision and client.is_open(self._decision)):  # An update may have interrupted it.
            self._decision = self._ui.wait("Waiting for the server", client.decision)
        if not (decision := self._decision):
            return
        answer: Choice | Command | None = client.second_of_pair(decision)
        while client.is_open(decision):
            answer = answer or self._ui.choose(client, decision)
            if isinstance(answer, Choice):
                attempt(self._ui, "Waiting for the server", functools.partial(client.act, decision, answer))
            elif answer is Command.HINT:
                attempt(self._ui, "Weighing your choices", lambda: client.hint(decision), may_compile=True)
            else:
                self._run_command(answer)
            answer = None

    def _confirm(self, question: str, no: str, yes: str) -> bool:
        menu = Menu(question, [Item(no), Item(yes)], back=0, over=self._client.transcript)
        return self._ui.menu(menu) == 1

    def _run_command(self, command: Command | None) -> None:
        client, transcript = self._client, self._client.transcript
        match command:
            case Command.QUIT:
                raise QuitError
            case Command.RULES:
                show_rules(self._ui, client.guide)
            case Command.BOARD if transcript and transcript.view is not None:
                self._ui.show_board(transcript)
            case Command.LOG if transcript:
                self._ui.read("The match so far", transcript.lines, from_end=True)
            case Command.UNDO if client.can_take_back:
                attempt(self._ui, "Taking it back", client.take_back)
            case Command.UNDO:
                self._ui.note("You have no choice that can still be taken back.")
            case Command.RESIGN if client.table.HasField("match"):
                if self._confirm("Resign this match?", "No, play on", "Yes, resign"):
                    attempt(self._ui, "Resigning", client.resign)
            case Command.RESIGN:
                is_sure = self._confirm("Give up your seat?", "No, wait", "Yes, give it up")
                if is_sure and attempt(self._ui, "Leaving", client.leave) is not None:
                    raise LeftTableError
