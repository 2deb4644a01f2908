"""Dungeon of Fortune in the terminal: the character boards, and the card that was drawn."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from delve_arena.v1 import fortune_pb2 as pb
from delve_clients.drawing.board import MARK_STYLES
from delve_games import Configuration
from delve_games.fortune.config import components_message
from delve_games.wording import count_of

CARD_WIDTH, PANEL_HEIGHT = 29, 5
STATUSES = {pb.FortunePlayer.STATUS_STASHED: "stashed", pb.FortunePlayer.STATUS_FLED: "fled"}


class Companion(NamedTuple):
    """A class of companion, and the enemy that it clears in one action. The two share a colour."""

    companion: str
    field: str
    style: str
    enemy: str = ""
    icon: str = ""


COMPANIONS = (
    Companion("fighter", "fighters", "green", "goblins", "G"),
    Companion("mage", "mages", "bright_blue", "oozes", "O"),
    Companion("cleric", "clerics", "cyan", "skeletons", "S"),
    Companion("thief", "thieves", "yellow", "chests", "■"),
    Companion("champion", "champions", "magenta"),
)
"""In the order of FortuneCompanion."""
_DRAGON = (r" /\/\    __/\_   ", r"/    \  /  o _>~≈", r"\/\/\ \/  /^^    ", r" <~~\____/       ")
_PURSE = (r"    \~~/         ", r"    /  \  $      ", r"   ( $$ )  $     ", r"    '--'         ")


def draw(view: pb.FortuneView, configuration: Configuration, names: Sequence[str]) -> RenderableType:
    """Returns a line for each player."""
    components = components_message(configuration.components)
    return Group(*(PlayerBoard(view, components, seat, name).line() for seat, name in enumerate(names)))


class PlayerBoard:
    """One player's board."""

    def __init__(
        self,
        view: pb.FortuneView,
        components: pb.FortuneComponents,
        seat: int,
        name: str,
        signs: Mapping[str, str] | None = None,
    ) -> None:
        """`signs` has the marks to show beside a companion, the pouch, the satchel or the depth."""
        self.player, self.name, self._signs = view.players[seat], name, signs or {}
        self.character = components.characters[self.player.character]
        self._is_over = view.phase == pb.FortuneView.PHASE_OVER
        self._is_moving = view.HasField("mover") and view.mover == seat

    def panel(self, width: int) -> Panel:
        player = self.player
        if self._is_over:
            lines = [self._coins(), self._gems(), Text(count_of(player.points, "point"), "bold")]
        else:
            dragons = ("▲" * player.dragons, "bold red") if player.dragons else "0"
            lines = [self._party(), Text.assemble(self._bags(), "  Dragons ", dragons), self._progress()]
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
        progress = f" level {self.player.level}, depth {self.player.depth}"
        return Text.assemble(self.brief(58)[0], (progress, "dim"))

    def brief(self, width: int) -> list[Text]:
        """Returns a two-line summary, whose first line can stand alone."""
        player = self.player
        if self._is_over:
            holdings = Text(f"{count_of(player.points, 'point'):10}", "bold")
            more = Text.assemble(self._coins(), "  ", self._gems())
        else:
            pouch = STATUSES.get(player.status) or f"pouch {player.pouch}"
            holdings = Text(f"{pouch:8} satchel {player.satchel:<2} ", "yellow")
            holdings.append(f"{'▲' * min(player.dragons, 2):2}", "bold red")
            more = Text(f"Level {player.level}, depth {player.depth}  ", "dim")
            if player.status not in STATUSES:
                more = Text.assemble((f"L{player.level} D{player.depth} ", "dim"), self._party())
        first = self._title(min(width - 1 - holdings.cell_len, 32), pad=True)
        lines = [Text.assemble(first, " ", holdings), Text.assemble("  ", more)]
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        return lines

    def _title(self, width: int, *, pad: bool = False) -> Text:
        mark = "► " if self._is_moving else "  " if pad else ""
        title = Text.assemble((mark + self.name, "not dim bold"), (f", {self.character.name}", "not dim"))
        title.truncate(width, overflow="ellipsis", pad=pad)
        return title

    def _party(self) -> Text:
        if status := STATUSES.get(self.player.status):
            return Text(f"Has {status}, and waits for the next delve", "dim")
        whole, members = self.character.parties[self.player.level - 1], []
        for kind in COMPANIONS:
            if count := getattr(whole, kind.field):
                ready = getattr(self.player.ready, kind.field)
                members.append(self._label(kind.companion, kind.style if ready else "dim"))
                members[-1].append("●" * ready + "○" * (count - ready))
        return Text(" " if len(members) > 3 else "   ").join(members)

    def _bags(self) -> Text:
        pouch = self.player.pouch
        coins, satchel = f"{pouch:<2} {'$' * min(pouch, 9):9}", f"{self.player.satchel:<2}"
        return Text.assemble(
            self._label("pouch"),
            (f"{coins} ", "bold yellow"),
            self._label("satchel"),
            (satchel, "bold yellow"),
        )

    def _label(self, part: str, style: str = "") -> Text:
        """Returns a part's name, and then its marks or else a space."""
        marks = [(sign, MARK_STYLES[sign]) for sign in self._signs.get(part, "")]
        return Text.assemble(part.capitalize(), *(marks or [(" ", "")]), style=style)

    def _progress(self) -> Text:
        player, costs, stairs = self.player, self.character.level_costs, self.character.stairs_needed
        cost = "".join(f"/{cost}" for cost in costs[player.level - 1 : player.level])
        needed = "".join(f" ({player.stairs}/{n} stairs)" for n in stairs[player.depth - 1 : player.depth])
        return Text.assemble(
            f"Level {player.level}",
            (f" ({player.banked_experience}{cost} xp", "dim"),
            (f" +{player.fresh_experience}" if player.fresh_experience else "", "yellow"),
            (")", "dim"),
            "  ",
            self._label("depth"),
            str(player.depth),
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


def card_panel(card: pb.FortuneCard | None, depth: int, owner: str) -> Panel:
    """Draws a card with the row at `depth` marked, or the deck if there is no card."""
    if card is None:
        back = Text("\n".join(("◇ ◆ " * 7)[2 * (row % 2) :][: CARD_WIDTH - 4] for row in range(5)), "dim")
        return Panel(back, title="The deck", width=CARD_WIDTH, border_style="dim")
    if card.kind == pb.FortuneCard.KIND_DRAGON:
        kind = COMPANIONS[card.weakness - 1]
        caption = Text.assemble("Weak to a ", (kind.companion, f"bold {kind.style}"))
        lines, style = [*_art(_DRAGON, "DRAGON", "bold red"), caption], "red"
    elif card.kind == pb.FortuneCard.KIND_PILFER:
        lines, style = [*_art(_PURSE, "PILFER", "bold yellow"), Text("Steal from a rival")], "yellow"
    else:
        lines, style = [_row(row, at, at == depth) for at, row in enumerate(card.rows, 1)], "none"
    stairs, scroll = count_of(card.stairs, "stair") if card.stairs else "", "scroll" if card.scroll else ""
    extras = ", ".join(filter(None, [stairs, scroll]))
    subtitle = Text(extras) if extras else None
    return Panel(Group(*lines), title=Text(owner), subtitle=subtitle, width=CARD_WIDTH, border_style=style)


def icon_key() -> list[Text]:
    """Says what the icons of a card are, and who is best against each."""
    lines = [
        Text.assemble(" ", (f"{kind.icon} {kind.enemy}", kind.style), (f": {kind.companion}", "dim"))
        for kind in COMPANIONS
        if kind.enemy
    ]
    lines[-1].append("   $ token", "yellow")
    return lines


def _art(rows: Sequence[str], word: str, style: str) -> list[Text]:
    return [Text(f"{row} {word if at == 2 else ''}", style) for at, row in enumerate(rows)]


def _row(row: pb.FortuneRow, depth: int, is_marked: bool) -> Text:
    icons = [Text(kind.icon, kind.style) for kind in COMPANIONS[:3] for _ in range(getattr(row, kind.enemy))]
    icons += [Text(icon, "yellow") for icon in "$" * row.loot + "■" * row.chests]
    if len(icons) > 10:
        icons = [Text().join(run) for _, run in itertools.groupby(icons, key=str)]
    contents = Text(" ").join(icons or [Text("empty")])
    if is_marked:
        return Text.assemble((f"►{depth} ", "reverse"), "  ", contents, style="bold")
    return Text(f" {depth}   {contents.plain}", "dim")
