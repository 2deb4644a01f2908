"""The menus before a match. The default of each suits a newcomer."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.play import ladder
from delve_clients.play.front_end import FrontEnd, Item, Menu
from delve_clients.play.match_loop import show_rules
from delve_clients.play.rpc import RpcClient
from delve_clients.play.table_draft import (
    FRIEND,
    TableDraft,
    TableOptions,
    draft_table,
    league_bot,
    lobby_bot,
)
from delve_games.errors import InputError
from delve_games.game import Line
from delve_games.settings import check_name

Row = tuple[Item, Callable[[], object]]


class Menus:
    """The menus that choose a game and fill its seats."""

    def __init__(self, ui: FrontEnd, rpc: RpcClient, lobby: pb.GetLobbyResponse, name: str) -> None:
        self._ui, self._rpc, self._lobby = ui, rpc, lobby
        self.name = name

    def ask(self) -> TableDraft | str:
        """Returns a table to create, or the code of one to join."""
        guides = self._lobby.guides
        intro = [Line("Welcome. There are no rules to read first: each choice says what it does.")]
        for guide in guides:
            intro += [Line(""), Line(guide.game.title, heading=True), Line(guide.game.summary, detail=True)]
        items = [
            Item(guide.game.title, "" if at else "the one to start with") for at, guide in enumerate(guides)
        ]
        menu = Menu("What will you play?", [*items, Item("Join a friend's table")], intro=intro)
        while True:
            if (at := self._ui.menu(menu)) == len(guides):
                if code := self._ui.ask("What is the code, or the link?"):
                    return code
                continue
            draft = draft_table(TableOptions(game=guides[at].game.name), self._lobby, self.name)
            if self._edit(draft):
                return draft

    def _edit(self, draft: TableDraft) -> bool:
        """Lets the person change the draft. Returns True to start the game, and False to go back."""
        intro = [Line(draft.guide.game.title, heading=True), Line(draft.guide.game.summary)]
        while True:
            rows = self._rows(draft)
            items = [Item("Start the game"), *(item for item, _ in rows), Item("Go back")]
            at = self._ui.menu(Menu("Start, or change something", items, back=len(items) - 1, intro=intro))
            if at in (0, len(items) - 1):
                return at == 0
            rows[at - 1][1]()

    def _rows(self, draft: TableDraft) -> list[Row]:
        rows: list[Row] = []
        if len(draft.guide.setups) > 1:
            rows.append((Item("Side", draft.setup.title), lambda: self._side(draft)))
        if draft.setup.characters:
            character = Item("Character", draft.character or "dealt at random")
            rows.append((character, lambda: self._character(draft)))
        for at, other in enumerate(draft.others):
            title = "Play with" if draft.seats == 2 else f"Player {at + 2}"
            rows.append((Item(title, other.name), functools.partial(self._fill_seat, draft, at)))
        if draft.setup.min_seats < draft.setup.max_seats:
            rows.append((Item("Seats", str(draft.seats)), lambda: self._seats(draft)))
        rows.append((Item("Your name", self.name), self._rename))
        return [*rows, (Item("Read the rules"), lambda: show_rules(self._ui, draft.guide))]

    def _pick(self, question: str, items: Sequence[Item], now: str, intro: Sequence[str] = ()) -> int:
        at = next((at for at, item in enumerate(items) if item.text == now), 0)
        return self._ui.menu(Menu(question, items, default=at, back=at, intro=list(map(Line, intro))))

    def _side(self, draft: TableDraft) -> None:
        setups = draft.guide.setups
        chosen = setups[self._pick("Which side?", [Item(setup.title) for setup in setups], draft.setup.title)]
        if chosen != draft.setup:
            draft.setup, draft.character = chosen, ""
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
        levels = [(lobby_bot(bot.name), bot.summary) for bot in self._lobby.opponents if bot.is_level]
        offered, intro = [*levels, (FRIEND, "you get a code and a link to send")], []
        if self._lobby.has_league:
            ask = functools.partial(ladder.challengers, self._rpc, draft.guide.game.name, draft.seats)
            found = self._ui.wait("Asking the league", ask)
            offered += [(league_bot(name), f"in the league: {rating}") for name, rating in found.items()]
            intro = self._ui.wait("Asking the league", lambda: ladder.own_ratings(self._rpc))
            if found:
                intro.append("A match against the league's bots alone is rated, and has no hints.")
        items = [Item(other.name, note) for other, note in offered]
        draft.others[at] = offered[self._pick("Who takes this seat?", items, draft.others[at].name, intro)][0]
        if draft.others[at].guest.bot:
            draft.default_bot = draft.others[at]

    def _rename(self) -> None:
        try:
            self.name = check_name(self._ui.ask("What is your name?", self.name) or self.name)
        except InputError as error:
            self._ui.note(str(error))
