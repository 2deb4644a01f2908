"""The menus before a match. Enter, at each of them, is right for a newcomer."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from delve_arena.v1 import lobby_pb2 as pb
from delve_clients.play import ladder
from delve_clients.play.front import Front, Item, Menu
from delve_clients.play.link import Link
from delve_clients.play.plan import FRIEND, Plan, league_bot, plan_for, seated_bot
from delve_clients.play.turns import show_rules
from delve_clients.play.wishes import TableWishes
from delve_games.errors import InputError
from delve_games.game import Line
from delve_games.settings import check_name

Row = tuple[Item, Callable[[], object]]


class Menus:
    def __init__(self, front: Front, link: Link, lobby: pb.GetLobbyResponse, name: str) -> None:
        self._front, self._link, self._lobby = front, link, lobby
        self.name = name

    def ask(self) -> Plan | str:
        """Returns a table to set, or the code of one to join."""
        guides = self._lobby.guides
        intro = [Line("Welcome. There are no rules to read first: each choice says what it does.")]
        for guide in guides:
            intro += [Line(""), Line(guide.game.title, heading=True), Line(guide.game.summary, detail=True)]
        items = [
            Item(guide.game.title, "" if at else "the one to start with") for at, guide in enumerate(guides)
        ]
        menu = Menu("What will you play?", [*items, Item("Join a friend's table")], intro=intro)
        while True:
            if (at := self._front.menu(menu)) == len(guides):
                if code := self._front.ask("What is the code, or the link?"):
                    return code
            elif self._settle(
                plan := plan_for(TableWishes(game=guides[at].game.name), self._lobby, self.name)
            ):
                return plan

    def _settle(self, plan: Plan) -> bool:
        """Returns False if the person goes back."""
        intro = [Line(plan.guide.game.title, heading=True), Line(plan.guide.game.summary)]
        while True:
            rows = self._rows(plan)
            items = [Item("Start the game"), *(item for item, _ in rows), Item("Go back")]
            at = self._front.menu(Menu("Start, or change something", items, back=len(items) - 1, intro=intro))
            if at in (0, len(items) - 1):
                return at == 0
            rows[at - 1][1]()

    def _rows(self, plan: Plan) -> list[Row]:
        rows: list[Row] = []
        if len(plan.guide.setups) > 1:
            rows.append((Item("Side", plan.setup.title), lambda: self._side(plan)))
        if plan.setup.characters:
            rows.append(
                (Item("Character", plan.character or "dealt at random"), lambda: self._character(plan))
            )
        for at, rival in enumerate(plan.rivals):
            title = "Play with" if plan.seats == 2 else f"Player {at + 2}"
            rows.append((Item(title, rival.name), functools.partial(self._rival, plan, at)))
        if plan.setup.min_seats < plan.setup.max_seats:
            rows.append((Item("Seats", str(plan.seats)), lambda: self._seats(plan)))
        rows.append((Item("Your name", self.name), self._rename))
        return [*rows, (Item("Read the rules"), lambda: show_rules(self._front, plan.guide))]

    def _pick(self, question: str, items: Sequence[Item], now: str, intro: Sequence[str] = ()) -> int:
        at = next((at for at, item in enumerate(items) if item.text == now), 0)
        return self._front.menu(Menu(question, items, default=at, back=at, intro=list(map(Line, intro))))

    def _side(self, plan: Plan) -> None:
        setups = plan.guide.setups
        chosen = setups[self._pick("Which side?", [Item(setup.title) for setup in setups], plan.setup.title)]
        if chosen != plan.setup:
            plan.setup, plan.character = chosen, ""
            plan.seat(chosen.seats)

    def _character(self, plan: Plan) -> None:
        names = ["", *plan.setup.characters]
        plan.character = names[
            self._pick("Who are you?", [Item(n or "Deal me one") for n in names], plan.character)
        ]

    def _seats(self, plan: Plan) -> None:
        counts = range(plan.setup.min_seats, plan.setup.max_seats + 1)
        items = [Item(f"{count} players" if count > 1 else "Just you") for count in counts]
        plan.seat(counts[self._pick("How many play, with you?", items, items[counts.index(plan.seats)].text)])

    def _rival(self, plan: Plan, at: int) -> None:
        levels = [(seated_bot(bot.name), bot.summary) for bot in self._lobby.opponents if bot.is_level]
        offered, intro = [*levels, (FRIEND, "you get a code and a link to send")], []
        if self._lobby.has_league:
            ask = functools.partial(ladder.challengers, self._link, plan.guide.game.name, plan.seats)
            found = self._front.wait("Asking the league", ask)
            offered += [(league_bot(name), f"in the league: {rating}") for name, rating in found.items()]
            intro = self._front.wait("Asking the league", lambda: ladder.own_ratings(self._link))
            intro += ["A match against the league's bots alone is rated, and has no hints."] * bool(found)
        items = [Item(rival.name, note) for rival, note in offered]
        plan.rivals[at] = offered[self._pick("Who takes this seat?", items, plan.rivals[at].name, intro)][0]
        if plan.rivals[at].guest.bot:
            plan.filler = plan.rivals[at]

    def _rename(self) -> None:
        try:
            self.name = check_name(self._front.ask("What is your name?", self.name) or self.name)
        except InputError as error:
            self._front.note(str(error))
