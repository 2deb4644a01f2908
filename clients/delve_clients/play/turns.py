"""Sees a person through a match: tells it at their pace, and takes their choices and commands."""

from __future__ import annotations

import functools
from collections.abc import Callable

from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.drawing.board import Choice
from delve_clients.play.front import Command, Front, Item, LeftError, Menu
from delve_clients.play.invitation import invitation
from delve_clients.play.sitting import Sitting
from delve_games.errors import DelveError
from delve_games.game import Line


class WithdrewError(Exception):
    """The person has given up their seat, before the match."""


def show_rules(front: Front, guide: pb.Guide) -> None:
    lines = []
    for section in guide.sections:
        lines += [Line(""), Line(section.title, heading=True), Line("\n\n".join(section.paragraphs))]
    front.read(f"How to play {guide.game.title}", lines)


class Turns:
    def __init__(self, front: Front, sitting: Sitting, lobby: pb.GetLobbyResponse, pace: float) -> None:
        self._front, self._sitting, self._lobby, self._pace = front, sitting, lobby, pace

    def play(self) -> None:
        """Returns when the match is over."""
        sitting, pause, caveat = self._sitting, 0.0, ""
        while not sitting.result:
            if sitting.has_company and caveat != sitting.table.caveat:
                self._front.note(caveat := sitting.table.caveat)
            if sitting.has_news:
                if pause and not sitting.is_on_the_clock:
                    self._obey(self._front.attend(sitting, pause))
                pause = self._pace * sitting.step()
            elif sitting.seat is not None and sitting.mover == sitting.seat:
                self._decide()
                pause = 0.0
            else:
                waiting = () if sitting.table.HasField("match") else invitation(sitting, self._lobby)
                self._obey(self._front.attend(sitting, 0, waiting))

    def _decide(self) -> None:
        sitting = self._sitting
        if not (decision := self._front.wait("Waiting for the server", sitting.decision)):
            return
        # Another person would learn from a quick answer that there was no choice.
        is_forced = len(decision.choices) == 1 and not sitting.has_company
        answer: Choice | Command | None = decision.choices[0] if is_forced else None
        while not sitting.has_news and sitting.mover == sitting.seat:
            answer = answer or self._front.choose(sitting, decision)
            if isinstance(answer, Choice):
                self._try("Waiting for the server", functools.partial(sitting.act, decision, answer.action))
            elif answer is Command.HINT:
                self._try("Weighing your choices", lambda: sitting.hint(decision), may_compile=True)
            else:
                self._obey(answer)
            answer = None

    def _try(self, doing: str, work: Callable[[], None], *, may_compile: bool = False) -> bool:
        try:
            self._front.wait(doing, work, may_compile=may_compile)
        except DelveError as error:
            self._front.note(str(error))
            return False
        return True

    def _confirm(self, question: str, no: str, yes: str) -> bool:
        return bool(
            self._front.menu(Menu(question, [Item(no), Item(yes)], back=0, over=self._sitting.telling))
        )

    def _obey(self, command: Command | None) -> None:
        sitting, telling = self._sitting, self._sitting.telling
        match command:
            case Command.QUIT:
                raise LeftError
            case Command.RULES:
                show_rules(
                    self._front, next(g for g in self._lobby.guides if g.game.name == sitting.table.game)
                )
            case Command.BOARD if telling and telling.view is not None:
                self._front.survey(telling)
            case Command.LOG if telling:
                self._front.read("The match so far", telling.lines, from_end=True)
            case Command.RESIGN if sitting.table.HasField("match"):
                if self._confirm("Resign this match?", "No, play on", "Yes, resign"):
                    self._try("Resigning", sitting.resign)
            case Command.RESIGN:
                is_sure = self._confirm("Give up your seat?", "No, wait", "Yes, give it up")
                if is_sure and self._try("Leaving", sitting.leave):
                    raise WithdrewError
