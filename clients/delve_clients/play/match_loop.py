"""The loop of a match: shows it at the person's pace, and takes their choices and commands."""

from __future__ import annotations

import functools

from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.drawing.board import Choice
from delve_clients.play.front_end import Command, FrontEnd, Item, Menu, QuitError, attempt
from delve_clients.play.invitation import invitation
from delve_clients.play.table_client import TableClient
from delve_games.game import Line


class WithdrewError(Exception):
    """The person has given up their seat, before the match."""


def show_rules(ui: FrontEnd, guide: pb.Guide) -> None:
    lines = []
    for section in guide.sections:
        lines += [Line(""), Line(section.title, heading=True), Line("\n\n".join(section.paragraphs))]
    ui.read(f"How to play {guide.game.title}", lines)


class MatchLoop:
    """The main loop of one match, for a player or a spectator."""

    def __init__(self, ui: FrontEnd, client: TableClient, lobby: pb.GetLobbyResponse, pace: float) -> None:
        self._ui, self._client, self._lobby, self._pace = ui, client, lobby, pace

    def play(self) -> None:
        """Returns when the match is over."""
        client, pause, caveat = self._client, 0.0, ""
        while not client.result:
            if client.has_other_people and caveat != client.table.caveat:
                self._ui.note(caveat := client.table.caveat)
            if client.has_updates:
                if pause and not client.is_on_the_clock:
                    self._run_command(self._ui.show_match(client, pause))
                pause = self._pace * client.step()
            elif client.seat is not None and client.mover == client.seat:
                self._decide()
                pause = 0.0
            else:
                waiting = () if client.table.HasField("match") else invitation(client, self._lobby)
                self._run_command(self._ui.show_match(client, 0, waiting))

    def _decide(self) -> None:
        client = self._client
        if not (decision := self._ui.wait("Waiting for the server", client.decision)):
            return
        # Another person would learn from a quick answer that there was no choice.
        is_forced = len(decision.choices) == 1 and not client.has_other_people
        answer: Choice | Command | None = decision.choices[0] if is_forced else None
        while not client.has_updates and client.mover == client.seat:
            answer = answer or self._ui.choose(client, decision)
            if isinstance(answer, Choice):
                act = functools.partial(client.act, decision, answer.action)
                attempt(self._ui, "Waiting for the server", act)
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
                guide = next(guide for guide in self._lobby.guides if guide.game.name == client.table.game)
                show_rules(self._ui, guide)
            case Command.BOARD if transcript and transcript.view is not None:
                self._ui.show_board(transcript)
            case Command.LOG if transcript:
                self._ui.read("The match so far", transcript.lines, from_end=True)
            case Command.RESIGN if client.table.HasField("match"):
                if self._confirm("Resign this match?", "No, play on", "Yes, resign"):
                    attempt(self._ui, "Resigning", client.resign)
            case Command.RESIGN:
                is_sure = self._confirm("Give up your seat?", "No, wait", "Yes, give it up")
                if is_sure and attempt(self._ui, "Leaving", client.leave) is not None:
                    raise WithdrewError
