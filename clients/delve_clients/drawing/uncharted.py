"""Uncharted Dungeons in the terminal: the map as it is revealed, with its figures."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from delve_arena.v1 import uncharted_pb2 as pb
from delve_clients.drawing.board import Point
from delve_clients.drawing.uncharted_dungeon import dungeon_text
from delve_clients.drawing.uncharted_map import (
    ARROWS,
    AXIS_WIDTH,
    TERRAIN_CELLS,
    Cell,
    extent,
    grid_lines,
    terrain_of,
)
from delve_clients.drawing.uncharted_svg import dungeon_svg
from delve_games import Configuration
from delve_games.uncharted.records import CHEST, FATAL, INJURED
from delve_games.uncharted.ruleset import Ruleset, ruleset_of
from delve_games.uncharted.words.glossary import goal_text, lock_text, target_name
from delve_games.wording import capitalised, count_of, join_words

__all__ = ["draw", "dungeon_svg", "dungeon_text"]

COLUMNS = 80
_GAP = "   "
STYLES = {
    pb.UNCHARTED_ROLE_HERO: "bold cyan",
    pb.UNCHARTED_ROLE_BOSS: "bold magenta",
    pb.UNCHARTED_ROLE_MINION: "bold red",
}
SIGNS = {
    "+": "door",
    "'": "doorway",
    "$": "chest",
    "_": "opened",
    "†": "altar",
    "▒": "furniture",
    "?": "trap",
    "%": "bones",
}


def draw(view: pb.UnchartedView, configuration: Configuration, names: Sequence[str]) -> RenderableType:
    """Draws the map, cut to the party if too wide. A figure shows its letter, its facing and any wounds."""
    ruleset = ruleset_of(configuration)
    cells = cells_of(view, ruleset)
    columns = extent(cells)[0]
    width = 3 if AXIS_WIDTH + 3 * len(columns) <= COLUMNS else 2
    room = (COLUMNS - AXIS_WIDTH) // width - (1 if width == 2 else 0)
    party = [figure.square.x for figure in view.figures if figure.role == pb.UNCHARTED_ROLE_HERO]
    first = max(0, min((min(party) + max(party) - room) // 2 - columns.start, len(columns) - room))
    lines = [Text.assemble(*line, no_wrap=True) for line in grid_lines(cells, columns[first:][:room], width)]
    for line in lines:
        line.rstrip()
    shown = {cell.text[0] for cell in cells.values()}
    key = "  ".join(f"{sign} {meaning}" for sign, meaning in SIGNS.items() if sign in shown)
    return Group(*lines, Text(key, "dim"), *_legend(view, ruleset, names))


def cells_of(view: pb.UnchartedView, ruleset: Ruleset) -> dict[Point, Cell]:
    cells = {point: TERRAIN_CELLS[terrain] for point, terrain in terrain_of(view).items()}
    marks = [(pile.square, Cell("%", "white")) for pile in view.bones]
    marks += [(square, Cell("?", "bold red")) for zone in view.zones for square in zone.counters]
    marks += [(lock.squares[0], Cell("$", "bold yellow")) for lock in view.locks if lock.id >= CHEST]
    for figure in view.figures:
        arrow = ARROWS[figure.facing - 1] if figure.facing else ""  # An event that raises it gives no facing.
        text = f"{ruleset.marks[figure.id]}{arrow}{figure.wounds or ''}"
        is_active = view.HasField("active") and view.active == figure.id
        marks.append((figure.square, Cell(text, STYLES[figure.role] + (" reverse" if is_active else ""))))
    return cells | {(square.x, square.y): cell for square, cell in marks}


def _legend(view: pb.UnchartedView, ruleset: Ruleset, names: Sequence[str]) -> Iterator[Text]:
    for is_hero in (True, False):
        side = [figure for figure in view.figures if (figure.role == pb.UNCHARTED_ROLE_HERO) == is_hero]
        yield from _packed(_entry(figure, ruleset, names) for figure in side)
    yield from map(Text, locks_known(view, ruleset))
    yield Text(progress(view, ruleset))
    if view.goal and not view.ending:
        yield Text(f"Goal: {goal_text(ruleset, view.goal)}")
    if view.hand:
        yield Text(f"Hand: {join_words([ruleset.components.command_cards[card].name for card in view.hand])}")


def locks_known(view: pb.UnchartedView, ruleset: Ruleset) -> Iterator[str]:
    for lock in view.locks:
        if lock.HasField("card"):
            card = ruleset.components.events[lock.card]
            place = f"{capitalised(target_name(ruleset, lock.id))} at {square_text(lock.squares[0])}"
            yield f"{place}: {lock_text(ruleset, card, with_trap=bool(lock.trap_dice))}"


def square_text(square: pb.UnchartedSquare) -> str:
    return f"({square.x}, {square.y})"


def _entry(figure: pb.UnchartedFigure, ruleset: Ruleset, names: Sequence[str]) -> Text:
    name = ruleset.profiles[figure.kind].name
    if figure.role == pb.UNCHARTED_ROLE_HERO and ruleset.hero_seats > 1:
        name += f" ({names[figure.id % ruleset.hero_seats]})"
    notes = [count_of(figure.wounds, "wound")] if figure.wounds else []
    if figure.wounds >= INJURED:
        notes.append("crippled" if figure.wounds == FATAL else "injured")
    if figure.boxed_in:
        notes.append("boxed in")
    if figure.feat_used:
        notes.append("feat used")
    notes += [ruleset.components.treasures[treasure].name for treasure in figure.treasures]
    mark = ruleset.marks[figure.id], STYLES[figure.role]
    return Text.assemble(mark, f" {name}", f": {', '.join(notes)}" if notes else "")


def _packed(entries: Iterable[Text]) -> list[Text]:
    """Puts as many whole entries on each line as fit."""
    lines: list[Text] = []
    for entry in entries:
        if lines and lines[-1].cell_len + len(_GAP) + entry.cell_len <= COLUMNS:
            lines[-1].append(_GAP).append_text(entry)
        else:
            lines.append(entry)
    return lines


def progress(view: pb.UnchartedView, ruleset: Ruleset) -> str:
    facts = [
        f"Round {view.round} of {view.last_round}" if view.round else "Setting up",
        f"zone {len(view.zones) - 1} of {ruleset.options.zones}",
        f"{view.enemies_felled} felled",
        f"{count_of(view.chests_opened, 'chest')} opened",
    ]
    return ", ".join(facts if ruleset.invisible else [*facts, count_of(view.hand_size, "Command card")])
