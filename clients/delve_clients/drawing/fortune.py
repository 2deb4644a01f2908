"""Dungeon of Fortune in the terminal: the character boards, and the card that was drawn."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from delve_arena.v1 import fortune_pb2 as pb
from delve_games import Configuration
from delve_games.fortune.config import components_message
from delve_games.wording import count_of

CARD_WIDTH, PANEL_HEIGHT = 29, 5
STATUSES = {pb.FortunePlayer.STATUS_STASHED: "stashed", pb.FortunePlayer.STATUS_FLED: "fled"}


class Trade(NamedTuple):
    """A companion, and what it deals with at one stroke. They share a colour."""

    companion: str
    field: str
    style: str
    prey: str = ""
    icon: str = ""


TRADES = (
    Trade("fighter", "fighters", "green", "goblins", "G"),
    Trade("mage", "mages", "bright_blue", "oozes", "O"),
    Trade("cleric", "clerics", "cyan", "skeletons", "S"),
    Trade("thief", "thieves", "yellow", "chests", "■"),
    Trade("champion", "champions", "magenta"),
)
"""In the order of FortuneCompanion."""
_DRAGON = (r" /\/\    __/\_   ", r"/    \  /  o _>~≈", r"\/\/\ \/  /^^    ", r" <~~\____/       ")
_PURSE = (r"    \~~/         ", r"    /  \  $      ", r"   ( $$ )  $     ", r"    '--'         ")


def draw(view: pb.FortuneView, configuration: Configuration, names: Sequence[str]) -> RenderableType:
    """A line for each player."""
    components = components_message(configuration.components)
    sheets = (PlayerBoard(view, components, seat, name) for seat, name in enumerate(names))
    return Group(*(sheet.line() for sheet in sheets))


class PlayerBoard:
    """One player's board."""

    def __init__(self, view: pb.FortuneView, components: pb.FortuneComponents, seat: int, name: str) -> None:
        self.player, self.name = view.players[seat], name
        self.character = components.characters[self.player.character]
        self._is_over = view.phase == pb.FortuneView.PHASE_OVER
        self._is_moving = view.HasField("mover") and view.mover == seat

    def panel(self, width: int) -> Panel:
        player = self.player
        if self._is_over:
            lines = [self._coins(), self._gems(), self._score()]
        else:
            dragons = Text.assemble(
                "  Dragons ", ("▲" * player.dragons, "bold red") if player.dragons else "0"
            )
            lines = [self._party(), Text.assemble(self._bags(), dragons), self._progress()]
        for line in lines:
            line.truncate(width - 4, overflow="ellipsis")
        has_ability = player.level == len(self.character.parties) and not self._is_over
        return Panel(
            Group(*lines),
            title=self._title(width - 6),
            title_align="left",
            subtitle=Text(self.character.ability.text, "not dim magenta") if has_ability else None,
            border_style="cyan" if self._is_moving else "dim",
            width=width,
        )

    def line(self) -> Text:
        return Text.assemble(
            self.brief(58)[0], (f" level {self.player.level}, depth {self.player.depth}", "dim")
        )

    def brief(self, width: int) -> list[Text]:
        """The first of these two lines can stand alone."""
        player = self.player
        if self._is_over:
            figures = Text(f"{count_of(player.points, 'point'):10}", "bold")
            more = Text.assemble(self._coins(), "  ", self._gems())
        else:
            pouch = STATUSES.get(player.status) or f"pouch {player.pouch}"
            figures = Text(f"{pouch:8} satchel {player.satchel:<2} ", "yellow")
            figures.append(f"{'▲' * min(player.dragons, 2):2}", "bold red")
            more = Text(f"Level {player.level}, depth {player.depth}  ", "dim")
            if player.status not in STATUSES:
                more = Text.assemble((f"L{player.level} D{player.depth} ", "dim"), self._party())
        first = self._title(min(width - 1 - figures.cell_len, 32), pad=True)
        lines = [Text.assemble(first, " ", figures), Text.assemble("  ", more)]
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        return lines

    def _title(self, width: int, *, pad: bool = False) -> Text:
        mark = "► " if self._is_moving else "  " * pad
        title = Text.assemble((mark + self.name, "not dim bold"), (f", {self.character.name}", "not dim"))
        title.truncate(width, overflow="ellipsis", pad=pad)
        return title

    def _party(self) -> Text:
        if status := STATUSES.get(self.player.status):
            return Text(f"Has {status}, and waits for the next delve", "dim")
        whole, members = self.character.parties[self.player.level - 1], []
        for trade in TRADES:
            if count := getattr(whole, trade.field):
                ready = getattr(self.player.ready, trade.field)
                text = f"{trade.companion.capitalize()} {'●' * ready}{'○' * (count - ready)}"
                members.append(Text(text, trade.style if ready else "dim"))
        return Text(" " if len(members) > 3 else "   ").join(members)

    def _bags(self) -> Text:
        pouch = self.player.pouch
        return Text.assemble(
            "Pouch ",
            (f"{pouch:<2} {'$' * min(pouch, 9):9}", "bold yellow"),
            " Satchel ",
            (f"{self.player.satchel:<2}", "bold yellow"),
        )

    def _progress(self) -> Text:
        player, costs, stairs = self.player, self.character.level_costs, self.character.stairs_needed
        cost = "".join(f"/{cost}" for cost in costs[player.level - 1 : player.level])
        needed = "".join(f" ({player.stairs}/{n} stairs)" for n in stairs[player.depth - 1 : player.depth])
        return Text.assemble(
            f"Level {player.level}",
            (f" ({player.banked_experience}{cost} xp", "dim"),
            (f" +{player.fresh_experience}" if player.fresh_experience else "", "yellow"),
            (")", "dim"),
            f"  Depth {player.depth}",
            (needed, "dim"),
        )

    def _coins(self) -> Text:
        tokens = self.player.tokens
        counts = enumerate((tokens.ones, tokens.twos, tokens.threes), 1)
        return Text("  ").join(Text(f"{count}×${value}", "yellow") for value, count in counts)

    def _gems(self) -> Text:
        rubies, emeralds = self.player.tokens.rubies, self.player.tokens.emeralds
        return Text.assemble(
            (f"◆ {count_of(rubies, 'ruby')}", "red"), "  ", (f"◆ {count_of(emeralds, 'emerald')}", "green")
        )

    def _score(self) -> Text:
        return Text(count_of(self.player.points, "point"), "bold")


def card_panel(card: pb.FortuneCard | None, depth: int, owner: str) -> Panel:
    """`depth` is the row to mark."""
    if card is None:
        back = Text("\n".join(("◇ ◆ " * 7)[2 * (row % 2) :][: CARD_WIDTH - 4] for row in range(5)), "dim")
        return Panel(back, title="The deck", width=CARD_WIDTH, border_style="dim")
    if card.kind == pb.FortuneCard.KIND_DRAGON:
        trade = TRADES[card.weakness - 1]
        caption = Text.assemble("Weak to a ", (trade.companion, f"bold {trade.style}"))
        lines, style = [*_art(_DRAGON, "DRAGON", "bold red"), caption], "red"
    elif card.kind == pb.FortuneCard.KIND_PILFER:
        lines, style = [*_art(_PURSE, "PILFER", "bold yellow"), Text("Steal from a rival")], "yellow"
    else:
        lines, style = [_row(row, at, at == depth) for at, row in enumerate(card.rows, 1)], "none"
    extras = [count_of(card.stairs, "stair")] * (card.stairs > 0) + ["scroll"] * card.scroll
    return Panel(
        Group(*lines),
        title=Text(owner),
        subtitle=Text(", ".join(extras)) if extras else None,
        width=CARD_WIDTH,
        border_style=style,
    )


def crib() -> list[Text]:
    """Says what the icons of a card are, and who is best against each."""
    lines = [
        Text.assemble(" ", (f"{trade.icon} {trade.prey}", trade.style), (f": {trade.companion}", "dim"))
        for trade in TRADES
        if trade.prey
    ]
    lines[-1].append("   $ token", "yellow")
    return lines


def _art(rows: Sequence[str], word: str, style: str) -> list[Text]:
    return [Text(f"{row} {word * (at == 2)}", style) for at, row in enumerate(rows)]


def _row(row: pb.FortuneRow, depth: int, is_marked: bool) -> Text:
    icons = [Text(trade.icon, trade.style) for trade in TRADES[:3] for _ in range(getattr(row, trade.prey))]
    icons += [Text(icon, "yellow") for icon in "$" * row.loot + "■" * row.chests]
    if len(icons) > 10:
        icons = [Text().join(run) for _, run in itertools.groupby(icons, key=str)]
    contents = Text(" ").join(icons or [Text("empty")])
    if is_marked:
        return Text.assemble((f"►{depth} ", "reverse"), "  ", contents, style="bold")
    return Text(f" {depth}   {contents.plain}", "dim")
