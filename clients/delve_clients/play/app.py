"""All that one run of `delve play` does, from the first menu to the last."""

from __future__ import annotations

import contextlib
import functools
import getpass
import os
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.sdk.channels import Server
from delve_clients.play import saved, seating
from delve_clients.play.front_end import FrontEnd, Item, Menu, QuitError
from delve_clients.play.invitation import code_in
from delve_clients.play.line_input import ScriptInput, TerminalInput, is_at_terminal
from delve_clients.play.match_loop import LeftTableError, MatchLoop
from delve_clients.play.menus import Menus, ask_name
from delve_clients.play.own_server import own_server
from delve_clients.play.plain import Plain
from delve_clients.play.review import Review, result_lines, save_replay, verdict
from delve_clients.play.rpc import RpcClient, UnknownError
from delve_clients.play.saved import SavedSeat
from delve_clients.play.screen import full_screen
from delve_clients.play.table_client import leave_table
from delve_clients.play.table_draft import TableDraft, TableOptions, draft_table
from delve_clients.terminal import say
from delve_games.errors import DelveError, InputError
from delve_games.game import Line
from delve_games.registry import game_names, is_folder, load_game
from delve_games.settings import check_name
from delve_runner.processes.in_use import mark_in_use

USUAL_PACE = 0.7
MAX_OFFERED = 8
USUAL_NAME = "Player"
ASK_CODE = "What is the code, or the link?"
SAVED = "The match is saved. Run `delve play` to go on with it."


@dataclass(frozen=True, kw_only=True)
class PlayOptions:
    """The flags of `delve play`. Without `table`, `join`, `watch` or `resume`, it asks through menus."""

    table: TableOptions | None = None
    join: str | None = None
    watch: str | None = None
    resume: bool = False
    name: str | None = None
    server: Server | None = None
    """If None, the player's own server is used."""
    token: str | None = None
    """Lets the player create tables, on a server that needs a token for that."""
    plain: bool = False
    pace: float | None = None
    """The seconds for which a usual move is shown."""
    replay: Path | None = None


def play(options: PlayOptions) -> None:
    """Returns when the person leaves. Call it from the main thread."""
    has_screen = is_at_terminal() and sys.stdout.isatty()
    is_plain = options.plain or not has_screen or os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    exit_messages: list[str] = []
    with contextlib.ExitStack() as stack:
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, usual)
        stack.callback(_say_all, exit_messages)

        @functools.cache
        def own_rpc(game: str | None) -> RpcClient:
            return RpcClient(stack.enter_context(own_server(game=game)), remote=None, game=game)

        options, own_game = _with_game_named(options)
        rpc = _rpc_for(options.server, options.token) if options.server else own_rpc(own_game)
        if is_plain:
            ui: FrontEnd = Plain(TerminalInput() if is_at_terminal() else ScriptInput(), rpc)
        else:
            ui = stack.enter_context(full_screen(rpc))
        pace = (0.0 if is_plain else USUAL_PACE) if options.pace is None else options.pace
        with contextlib.suppress(QuitError, LeftTableError):
            App(options, ui, rpc, own_rpc, pace, exit_messages).run()


def _with_game_named(options: PlayOptions) -> tuple[PlayOptions, str | None]:
    """Returns the options with the game's name, and the `game` of `own_server` if it is not installed."""
    if not (options.table and (given := options.table.game)):
        return options, None
    if not is_folder(given) and (options.server or given.strip().lower() in game_names()):
        return options, None
    game = load_game(given)
    own_game = str(game.folder.resolve()) if game.code and game.folder else game.name
    return replace(options, table=replace(options.table, game=game.name)), own_game


def _say_all(lines: list[str]) -> None:
    for line in lines:
        say(line)


def _rpc_for(server: Server, token: str | None = None) -> RpcClient:
    return RpcClient(lambda: server, remote=server, token=token)


def _login_name() -> str:
    with contextlib.suppress(OSError, KeyError, InputError):
        return check_name(getpass.getuser().capitalize())
    return USUAL_NAME


class App:
    """One run of `delve play`, which takes the person to a table and through its matches."""

    def __init__(
        self,
        options: PlayOptions,
        ui: FrontEnd,
        rpc: RpcClient,
        own_rpc: Callable[[str | None], RpcClient],
        pace: float,
        exit_messages: list[str],
    ) -> None:
        """`exit_messages` is kept up to date with what to print if the person leaves now."""
        self._options, self._ui, self._rpc = options, ui, rpc
        self._own_rpc = own_rpc
        self._pace, self._exit_messages = pace, exit_messages
        self._replay = options.replay
        """Where to save the next match that ends. Only the first is saved."""

    @functools.cached_property
    def _name(self) -> str:
        """The name that others see. The login name goes only to one's own server. A script is not asked."""
        if self._options.name or not self._rpc.remote:
            return self._options.name or _login_name()
        return (
            ask_name(self._ui, "What name should others see?", USUAL_NAME) if is_at_terminal() else USUAL_NAME
        )

    def run(self) -> None:
        options, rpc = self._options, self._rpc
        if options.watch:
            table_id, lobby = code_in(options.watch), self._get_lobby(rpc)
            table = self._ui.wait("Finding the table", lambda: seating.get_table(rpc, table_id, None))
            self._play_seats(rpc, lobby, self._play_table(rpc, lobby, table, None))
        elif options.join:
            lobby = self._get_lobby(rpc)
            self._play_seats(rpc, lobby, self._join(options.join))
        elif options.table:
            lobby = self._get_lobby(rpc)
            self._host(lobby, draft_table(options.table, lobby, self._name), was_previewed=False)
        elif not self._resume():
            self._ask()

    def _get_lobby(self, rpc: RpcClient) -> pb.GetLobbyResponse:
        self._ui.rpc = rpc
        doing = f"Calling {rpc.remote.address}" if rpc.remote else "Starting the game's server"
        get_lobby = functools.partial(rpc.call, lambda to: to.lobby.GetLobby, pb.GetLobbyRequest())
        return self._ui.wait(doing, get_lobby, may_compile=not rpc.remote)

    def _join(self, typed: str) -> SavedSeat | None:
        """Takes the seat of a code or a link. A person is asked again after a wrong one, and may give up."""
        while typed:
            try:
                return self._use_code(code_in(typed))
            except InputError as error:
                if self._options.join and not is_at_terminal():
                    raise
                self._ui.note(str(error))
                typed = self._ui.ask(ASK_CODE, refused=typed)
        return None

    def _use_code(self, code: str) -> SavedSeat:
        try:
            self._ui.wait("Checking the code", lambda: seating.check_code(self._rpc, code))
            return self._ui.wait(
                "Joining", functools.partial(seating.join_table, self._rpc, code, self._name)
            )
        except UnknownError as error:
            elsewhere = "" if self._rpc.remote else " For a table on another server, add --server HOST:PORT."
            raise InputError(f"{error}{elsewhere}") from None

    def _resume(self) -> bool:
        """Offers the saved matches. Returns False if there are none, or the person wants a new game."""
        given = self._options.server
        free = saved.free_seats(self._ui.note)
        seats = [seat for seat in free if not given or seat.server == given.address]
        if self._options.resume and not seats:
            raise InputError("There is no match to resume. Leave out --resume to start one.")
        seats = seats[:MAX_OFFERED]
        items = [Item(f"Resume {seat.title}", f"at {seat.server}" if seat.server else "") for seat in seats]
        menu = Menu("You have a match in play", [*items, Item("Start a new game")])
        at = self._ui.menu(menu) if seats and not self._options.resume else 0
        if at == len(seats):
            return False
        remote = None if given else seats[at].remote()
        rpc = _rpc_for(remote) if remote else self._rpc if given else self._own_rpc(seats[at].game)
        try:
            self._play_seats(rpc, self._get_lobby(rpc), seats[at])
        except DelveError as error:
            if self._options.resume or not seats[at].path.exists():
                raise
            self._offer_to_forget(seats[at], error)
            return self._resume()
        return True

    def _offer_to_forget(self, seat: SavedSeat, error: DelveError) -> None:
        self._exit_messages.clear()
        items = [Item("Keep it, to try later"), Item("Forget it")]
        is_gone = isinstance(error, UnknownError)
        menu = Menu("That match cannot go on", items, default=int(is_gone), back=0, intro=[Line(str(error))])
        if self._ui.menu(menu):
            seat.forget()

    def _ask(self) -> None:
        lobby = self._get_lobby(self._rpc)
        menus = Menus(self._ui, self._rpc, lobby, self._name)
        while True:
            draft = menus.ask()
            self._name = menus.name
            try:
                if draft:
                    self._host(lobby, draft, was_previewed=True)
                    return
                if seat := self._join(self._ui.ask(ASK_CODE)):
                    self._play_seats(self._rpc, lobby, seat)
                    return
            except InputError as error:
                self._ui.note(str(error))
            except LeftTableError:
                continue

    def _host(self, lobby: pb.GetLobbyResponse, draft: TableDraft, *, was_previewed: bool) -> None:
        rpc, name = self._rpc, self._name
        preview = self._ui.wait("Checking the table", lambda: seating.preview_table(rpc, draft, name))
        if not (was_previewed or preview.problems):
            self._ui.note(f"{preview.seating} {preview.rating}".strip())
        create = functools.partial(
            seating.create_table, rpc, draft, name, is_rated=preview.HasField("ladder")
        )
        self._play_seats(rpc, lobby, self._ui.wait("Setting the table", create, may_compile=True))

    def _play_seats(self, rpc: RpcClient, lobby: pb.GetLobbyResponse, seat: SavedSeat | None) -> None:
        """Plays a seat's match, and each rematch or other game that the person goes on to."""
        while seat:
            with mark_in_use(seat.path):
                seat = self._play_seat(rpc, lobby, seat)

    def _play_seat(self, rpc: RpcClient, lobby: pb.GetLobbyResponse, seat: SavedSeat) -> SavedSeat | None:
        self._exit_messages[:] = [SAVED]
        table = None
        try:
            find = functools.partial(seating.get_table, rpc, seat.table, seat.token)
            table = self._ui.wait("Finding the table", find, may_compile=True)
            return self._play_table(rpc, lobby, table, seat)
        except LeftTableError:
            self._forget(seat)
            raise
        except UnknownError as error:
            self._exit_messages.clear()
            if table and is_at_terminal():  # It was cleared away while the person sat at it.
                self._offer_to_forget(seat, error)
                raise LeftTableError from None
            raise
        except DelveError:
            if seat.bots and table and not table.HasField("match"):
                with contextlib.suppress(DelveError):  # The server refuses, if it has started since.
                    self._ui.wait("Leaving", lambda: leave_table(rpc, seat.table, seat.token))
                    self._forget(seat)
            raise

    def _forget(self, seat: SavedSeat) -> None:
        seat.forget()
        self._exit_messages.clear()

    def _play_table(
        self, rpc: RpcClient, lobby: pb.GetLobbyResponse, table: pb.Table, seat: SavedSeat | None
    ) -> SavedSeat | None:
        """Returns the seat of the person's next match, if they want one."""
        with seating.open_table(self._ui, rpc, lobby, table, seat) as client:
            MatchLoop(self._ui, client, lobby, self._pace).play()
            if seat:
                self._forget(seat)
            if not isinstance(self._ui, Plain):  # The full screen is wiped on exit, and the result with it.
                self._exit_messages.append(f"{verdict(client)} " + "\n".join(result_lines(client)))
            if path := self._replay:
                self._replay = None
                try:
                    self._exit_messages.append(self._ui.wait("Saving", lambda: save_replay(client, path)))
                except DelveError as error:
                    self._ui.note(f"The replay is not saved. {error}")
            return Review(self._ui, client, seat).run()
