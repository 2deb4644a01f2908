"""The menus before a match. The default of each suits a newcomer."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.play import ladder
from delve_clients.play.front_end import FrontEnd, Item, Menu
from delve_clients.play.match_loop import show_rules
from delve_clients.play.option_menus import OptionMenus
from delve_clients.play.rpc import RpcClient
from delve_clients.play.seating import preview_table
from delve_clients.play.table_draft import (
    FRIEND,
    TableDraft,
    TableOptions,
    draft_table,
    league_bot,
    lobby_bot,
    usual_opponents,
)
from delve_games.errors import InputError
from delve_games.game import Line
from delve_games.settings import check_name


class Row(NamedTuple):
    """One setting in the menu of a table."""

    item: Item
    change: Callable[[], object]
    fields: Sequence[str] = ()
    """The fields of the request whose problems are shown beside it."""


class Menus:
    """The menus that choose a game and fill its seats."""

    def __init__(self, ui: FrontEnd, rpc: RpcClient, lobby: pb.GetLobbyResponse, name: str) -> None:
        self._ui, self._rpc, self._lobby = ui, rpc, lobby
        self.name = name

    def ask(self) -> TableDraft | None:
        """Returns a table to create, or None if the person wants to join one."""
        guides = self._lobby.guides
        intro = [Line("Welcome. There are no rules to read first: each choice says what it does.")]
        for guide in guides:
            intro += [Line(""), Line(guide.game.title, heading=True), Line(guide.game.summary, detail=True)]
        items = [
            Item(guide.game.title, "" if at else "the one to start with") for at, guide in enumerate(guides)
        ]
        menu = Menu("What will you play?", [*items, Item("Join a friend's table")], intro=intro)
        while (at := self._ui.menu(menu)) < len(guides):
            draft = draft_table(TableOptions(game=guides[at].game.name), self._lobby, self.name)
            if self._edit(draft):
                return draft
        return None

    def _preview(self, draft: TableDraft) -> pb.PreviewTableResponse:
        return self._ui.wait("Checking the table", lambda: preview_table(self._rpc, draft, self.name))

    def _edit(self, draft: TableDraft) -> bool:
        """Lets the person change the draft. Returns True to start the game, and False to go back."""
        game = draft.guide.game
        while True:
            preview = self._preview(draft)
            rows = self._rows(draft)
            items = [Item("Start the game"), *(row.item for row in rows), Item("Go back")]
            for problem in preview.problems:
                field = problem.field.partition(".")[0]
                at = next((at for at, row in enumerate(rows, 1) if field in row.fields), 0)
                items[at] = items[at]._replace(warning=problem.message)
            facts = filter(None, [game.summary, preview.seating, preview.rating])
            intro = [Line(game.title, heading=True), *map(Line, facts)]
            first_problem = next((at for at, item in enumerate(items) if item.warning), 0)
            at = self._ui.menu(
                Menu("Start, or change something", items, first_problem, back=len(items) - 1, intro=intro)
            )
            if at == len(items) - 1:
                return False
            if at:
                rows[at - 1].change()
            elif preview.problems:
                self._ui.note("The game cannot start until what is marked has been changed.")
            else:
                return True

    def _rows(self, draft: TableDraft) -> list[Row]:
        rows: list[Row] = []
        if len(draft.guide.setups) > 1:
            rows.append(Row(Item("Side", draft.setup.title), lambda: self._side(draft), ["setup"]))
        if draft.setup.characters:
            character = Item("Character", draft.character or "dealt at random")
            rows.append(Row(character, lambda: self._character(draft), ["character"]))
        for at, other in enumerate(draft.others):
            item = Item("Play with" if draft.seats == 2 else f"Player {at + 2}", other.name)
            rows.append(Row(item, functools.partial(self._fill_seat, draft, at), ["guests", "ladder"]))
        if draft.setup.min_seats < draft.setup.max_seats:
            rows.append(Row(Item("Seats", str(draft.seats)), lambda: self._seats(draft)))
        rows.append(Row(Item("Your name", self.name), self._rename, ["name"]))
        options = OptionMenus(self._ui, draft, lambda: self._preview(draft).problems)
        if options.offered:
            rows.append(Row(Item("Options", options.summary()), options.run, ["options"]))
        return [*rows, Row(Item("Read the rules"), lambda: show_rules(self._ui, draft.guide))]

    def _pick(self, question: str, items: Sequence[Item], now: str) -> int:
        at = next((at for at, item in enumerate(items) if item.text == now), 0)
        return self._ui.menu(Menu(question, items, default=at, back=at))

    def _side(self, draft: TableDraft) -> None:
        setups = draft.guide.setups
        chosen = setups[self._pick("Which side?", [Item(setup.title) for setup in setups], draft.setup.title)]
        if chosen != draft.setup:
            draft.setup, draft.character, draft.ladder = chosen, "", ""
            draft.resize(chosen.seats)

    def _character(self, draft: TableDraft) -> None:
        names = ["", *draft.setup.characters]
        items = [Item(name or "Deal me one") for name in names]
        draft.character = names[self._pick("Who are you?", items, draft.character)]

    def _seats(self, draft: TableDraft) -> None:
        counts = range(draft.setup.min_seats, draft.setup.max_seats + 1)
        items = [Item(f"{count} players" if count > 1 else "Just you") for count in counts]
        present = items[counts.index(draft.seats)].text
        draft.resize(counts[self._pick("How many play, with you?", items, present)])

    def _fill_seat(self, draft: TableDraft, at: int) -> None:
        offered = [
            (lobby_bot(bot.name), bot.summary, "") for bot in usual_opponents(self._lobby, draft.guide)
        ]
        offered.append((FRIEND, "you get a code and a link to send", ""))
        intro = []
        if self._lobby.has_league:
            ask = functools.partial(ladder.challengers, self._rpc, draft.guide.game.name, draft.seats)
            found = self._ui.wait("Asking the league", ask)
            for bot in found:
                note = f"{bot.ladder.label}: {ladder.rating_text(bot.rating)}"
                offered.append((league_bot(bot.name), note, bot.ladder.name))
            ladders = [bot.ladder for bot in found]
            intro = self._ui.wait("Asking the league", lambda: ladder.own_ratings(self._rpc, ladders))
        items = [Item(other.name, note) for other, note, _ in offered]
        present = next(
            (
                row
                for row, (other, _, on) in enumerate(offered)
                if other == draft.others[at] and on in ("", draft.ladder)
            ),
            0,
        )
        menu = Menu("Who takes this seat?", items, present, back=present, intro=list(map(Line, intro)))
        draft.others[at], _, draft.ladder = offered[self._ui.menu(menu)]
        if draft.others[at].guest.bot:
            draft.default_bot = draft.others[at]

    def _rename(self) -> None:
        self.name = ask_name(self._ui, "What is your name?", self.name)


def ask_name(ui: FrontEnd, question: str, default: str) -> str:
    """Asks until the answer is a name."""
    typed = ""
    while True:
        try:
            return check_name((typed := ui.ask(question, default, refused=typed)) or default)
        except InputError as error:
            ui.note(str(error))
