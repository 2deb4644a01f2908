"""All that one run of `delve play` does, from the first menu to the last."""

from __future__ import annotations

import contextlib
import functools
import getpass
import os
import signal
import sys

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.sdk.channels import Server
from delve_clients.play import saved, seating
from delve_clients.play.front import Front, Item, LeftError, Menu
from delve_clients.play.invitation import code_in
from delve_clients.play.link import Link, UnknownError
from delve_clients.play.menus import Menus
from delve_clients.play.own_server import own_server
from delve_clients.play.plain import Plain
from delve_clients.play.plan import Plan, plan_for
from delve_clients.play.review import Review, save_replay, scores, verdict
from delve_clients.play.saved import SavedSeat
from delve_clients.play.screen import full_screen
from delve_clients.play.turns import Turns, WithdrewError
from delve_clients.play.wishes import Wishes
from delve_clients.terminal import say
from delve_games.errors import DelveError, InputError
from delve_games.game import Line
from delve_games.settings import check_name

USUAL_PACE = 0.7
MAX_OFFERED = 8
USUAL_NAME = "Player"
SAVED = "The match is saved. Run `delve play` to go on with it."


def play(wishes: Wishes) -> None:
    """Returns when the person leaves. Call it from the main thread."""
    has_screen = bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()
    is_plain = wishes.plain or not has_screen or os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    farewell: list[str] = []
    with contextlib.ExitStack() as stack:
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        stack.callback(_say_all, farewell)
        if wishes.server:
            link = _link_to(wishes.server, wishes.token)
        else:
            link = Link(stack.enter_context(own_server()), remote=None)
        front = Plain() if is_plain else stack.enter_context(full_screen())
        pace = (0.0 if is_plain else USUAL_PACE) if wishes.pace is None else wishes.pace
        with contextlib.suppress(LeftError, WithdrewError):
            Visit(wishes, front, link, pace, farewell).run()


def _say_all(lines: list[str]) -> None:
    for line in lines:
        say(line)


def _link_to(server: Server, token: str | None = None) -> Link:
    return Link(lambda: server, remote=server, token=token)


def _login_name() -> str:
    with contextlib.suppress(OSError, KeyError, InputError):
        return check_name(getpass.getuser().capitalize())
    return USUAL_NAME


class Visit:
    def __init__(self, wishes: Wishes, front: Front, link: Link, pace: float, farewell: list[str]) -> None:
        """`farewell` is kept up to date with what to say if the person leaves now."""
        self._wishes, self._front, self._link = wishes, front, link
        self._pace, self._farewell = pace, farewell

    @functools.cached_property
    def _name(self) -> str:
        """What others see. The login name is never sent to another's server, and a script is not asked."""
        if self._wishes.name or not self._link.remote:
            return self._wishes.name or _login_name()
        while sys.stdin and sys.stdin.isatty():
            try:
                return check_name(self._front.ask("What name should others see?", USUAL_NAME) or USUAL_NAME)
            except InputError as error:
                self._front.note(str(error))
        return USUAL_NAME

    def run(self) -> None:
        wishes, link = self._wishes, self._link
        if wishes.watch:
            table_id, lobby = code_in(wishes.watch), self._enter(link)
            table = self._front.wait("Finding the table", lambda: seating.look_at(link, table_id, None))
            self._sit(link, lobby, table, None)
        elif wishes.join:
            code, lobby = code_in(wishes.join), self._enter(link)
            self._take(link, lobby, self._join(code))
        elif wishes.table:
            lobby = self._enter(link)
            self._host(lobby, plan_for(wishes.table, lobby, self._name))
        elif not self._resume():
            self._ask()

    def _enter(self, link: Link) -> pb.GetLobbyResponse:
        doing = f"Calling {link.remote.address}" if link.remote else "Starting the game's server"
        return self._front.wait(
            doing,
            lambda: link.call(lambda to: to.lobby.GetLobby, pb.GetLobbyRequest()),
            may_compile=not link.remote,
        )

    def _join(self, code: str) -> SavedSeat:
        join = functools.partial(seating.join_table, self._link, code, self._name)
        try:
            return self._front.wait("Joining", join)
        except UnknownError as error:
            elsewhere = "" if self._link.remote else " For a table on another server, add --server HOST:PORT."
            raise InputError(f"{error}{elsewhere}") from None

    def _resume(self) -> bool:
        """Returns False if the person wants a new game, or has no other."""
        given = self._wishes.server
        seats = [
            seat for seat in saved.free_seats(self._front.note) if not given or seat.server == given.address
        ]
        if self._wishes.resume and not seats:
            raise InputError("There is no match to resume. Leave out --resume to start one.")
        seats = seats[:MAX_OFFERED]
        items = [Item(f"Resume {seat.title}", f"at {seat.server}" if seat.server else "") for seat in seats]
        menu = Menu("You have a match in play", [*items, Item("Start a new game")])
        at = self._front.menu(menu) if seats and not self._wishes.resume else 0
        if at == len(seats):
            return False
        remote = None if given else seats[at].remote()
        link = _link_to(remote) if remote else self._link
        try:
            return not self._take(link, self._enter(link), seats[at], can_repeat=True)
        except DelveError as error:
            if self._wishes.resume:
                raise
            self._offer_to_forget(seats[at], error)
            return self._resume()

    def _offer_to_forget(self, seat: SavedSeat, error: DelveError) -> None:
        self._farewell.clear()
        items = [Item("Keep it, to try later"), Item("Forget it")]
        is_gone = isinstance(error, UnknownError)
        menu = Menu("That match cannot go on", items, default=is_gone, back=0, intro=[Line(str(error))])
        if self._front.menu(menu):
            seat.forget()

    def _ask(self) -> None:
        lobby = self._enter(self._link)
        menus = Menus(self._front, self._link, lobby, self._name)
        while True:
            answer = menus.ask()
            self._name = menus.name
            try:
                if isinstance(answer, Plan):
                    self._host(lobby, answer)
                else:
                    self._take(self._link, lobby, self._join(code_in(answer)))
            except InputError as error:
                self._front.note(str(error))
            except WithdrewError:
                continue
            else:
                return

    def _host(self, lobby: pb.GetLobbyResponse, plan: Plan) -> None:
        set_table = functools.partial(seating.set_table, self._link, plan, self._name)
        while True:
            seat = self._front.wait("Setting the table", set_table, may_compile=True)
            if not self._take(self._link, lobby, seat, can_repeat=True):
                return

    def _take(
        self, link: Link, lobby: pb.GetLobbyResponse, seat: SavedSeat, *, can_repeat: bool = False
    ) -> bool:
        """Returns whether the person wants to play again."""
        with saved.hold(seat):
            self._farewell[:] = [SAVED]
            table = self._front.wait(
                "Finding the table", lambda: seating.look_at(link, seat.table, seat.token), may_compile=True
            )
            try:
                return self._sit(link, lobby, table, seat, can_repeat=can_repeat)
            except WithdrewError:
                seat.forget()
                self._farewell.clear()
                raise
            except DelveError as error:
                if isinstance(error, UnknownError):
                    self._farewell.clear()
                elif seat.bots and not table.HasField("match"):
                    with contextlib.suppress(DelveError):  # The server refuses, if it has started since.
                        self._front.wait("Leaving", lambda: seating.leave_table(link, seat.table, seat.token))
                        seat.forget()
                        self._farewell.clear()
                raise

    def _sit(
        self,
        link: Link,
        lobby: pb.GetLobbyResponse,
        table: pb.Table,
        seat: SavedSeat | None,
        *,
        can_repeat: bool = False,
    ) -> bool:
        with seating.sit_down(self._front, link, table, seat) as sitting:
            Turns(self._front, sitting, lobby, self._pace).play()
        if seat:
            seat.forget()
        self._farewell[:] = (
            [] if isinstance(self._front, Plain) else [f"{verdict(sitting)}   {scores(sitting)}"]
        )
        if path := self._wishes.replay:
            try:
                self._farewell.append(self._front.wait("Saving", lambda: save_replay(sitting, path)))
            except DelveError as error:
                self._front.note(f"The replay is not saved. {error}")
        # Another match would overwrite this one's replay.
        return Review(self._front, sitting, can_repeat=can_repeat and not path).hold()
