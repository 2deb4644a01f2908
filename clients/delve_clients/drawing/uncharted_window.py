"""The part of an Uncharted map that is in play, and the figures and dice beside it."""

from __future__ import annotations

from collections.abc import Sequence

from rich.text import Text

from delve_arena.v1 import uncharted_pb2 as pb
from delve_clients.drawing.board import BETTER, MARK_STYLES, OUT, PLAYED, RISK, Point, Scene
from delve_clients.drawing.uncharted import SIGNS, STYLES, cells_of
from delve_clients.drawing.uncharted_map import Cell, extent, fit
from delve_games.uncharted.records import FATAL
from delve_games.uncharted.ruleset import Ruleset
from delve_games.uncharted.words.glossary import target_name
from delve_games.wording import capitalised, count_of

Event = pb.UnchartedEvent
SQUARE_WIDTH = 3
_REACH, _PATH = "○", "●"
_MEANINGS = {PLAYED: "played", BETTER: "best", _REACH: "in reach", RISK: "risky", **SIGNS}


def map_lines(scene: Scene, ruleset: Ruleset, width: int, height: int) -> tuple[list[Text], Text]:
    """Returns the squares around the action, and the key to their signs."""
    cells = _marked_cells(scene, ruleset)
    (x, y), (all_columns, all_rows) = _centre(scene), extent(cells)
    columns, rows = _window(all_columns, x, width // SQUARE_WIDTH), _window(all_rows, y, height)
    shown = [[cells.get((x, y), Cell("")) for x in columns] for y in rows]
    lines = [Text.assemble(*((fit(cell.text, SQUARE_WIDTH), cell.style) for cell in row)) for row in shown]
    signs = {sign for row in shown for cell in row for sign in cell.text}
    return lines, Text(
        "".join(f" {sign} {word} " for sign, word in _MEANINGS.items() if sign in signs), "dim"
    )


def _point(square: pb.UnchartedSquare) -> Point:
    return square.x, square.y


def _marked_cells(scene: Scene, ruleset: Ruleset) -> dict[Point, Cell]:
    cells = cells_of(scene.view, ruleset)

    def mark(point: Point, sign: str, style: str) -> None:
        under = cells[point].text
        cells[point] = Cell(f"({under})" if under in ("?", "%") else under if "(" in under else sign, style)

    for choice in scene.squares:
        if choice.square:
            mark(choice.square, *((RISK, "bold red") if choice.risk else (_REACH, "cyan")))
    for action in scene.focus.details if scene.focus else ():
        for step in action.path[:-1]:
            mark(_point(step), _PATH, "bold yellow")
        for point in _places_of(action, scene.view):
            text = cells[point].text
            if action.HasField("square"):
                text = f"[{_PATH if text == _REACH else text.strip('()')}]"
            cells[point] = Cell(text if len(text) == SQUARE_WIDTH else f"►{text}", "bold reverse yellow")
    for sign, action in scene.marks:
        for point in _places_of(action, scene.view):
            cells[point] = Cell(sign + cells[point].text.strip(f"([►])·{_REACH}{_PATH}"), MARK_STYLES[sign])
    return cells


def _places_of(action: pb.UnchartedAction, view: pb.UnchartedView) -> list[Point]:
    """Returns where an action happens: on its square, on its targets, or else on the figure that takes it."""
    if action.HasField("square"):
        return [_point(action.square)]
    ids = list(action.targets) or ([action.figure] if action.HasField("figure") else [])
    figures = [figure.square for figure in view.figures if figure.id in ids]
    locks = [square for lock in view.locks if lock.id in ids for square in lock.squares]
    return [_point(square) for square in figures + locks]


def _centre(scene: Scene) -> Point:
    """Returns the point to centre on: between the figure that acts, or last did, and its target."""
    view = scene.view
    squares = {figure.id: _point(figure.square) for figure in view.figures}
    if view.phase in (pb.UNCHARTED_PHASE_MUSTER, pb.UNCHARTED_PHASE_BOSS):
        zone = view.zones[-1]
        return zone.corner.x + zone.width // 2, zone.corner.y + len(zone.terrain) // zone.width // 2
    recent = (event.figure for event in reversed(scene.events) if event.HasField("figure"))
    actor = view.active if view.HasField("active") else next((f for f in recent if f in squares), 0)
    actions = scene.focus.details if scene.focus else [mark.details for mark in scene.marks]
    points = [point for action in actions for point in _places_of(action, view)[:1]]
    if view.HasField("active") or not points:
        points.append(squares.get(actor, (0, 0)))
    return sum(x for x, _ in points) // len(points), sum(y for _, y in points) // len(points)


def _window(whole: range, centre: int, room: int) -> range:
    """Returns `room` coordinates around `centre`. A map that fits whole is centred instead."""
    if len(whole) <= room:
        first = whole.start - (room - len(whole)) // 2
    else:
        first = min(max(centre - room // 2, whole.start), whole.stop - room)
    return range(first, first + room)


def roster(scene: Scene, ruleset: Ruleset, names: Sequence[str], width: int, height: int) -> list[Text]:
    """Lists the heroes, and as many of the nearest enemies as fit."""
    x, y = _centre(scene)
    heroes = [figure for figure in scene.view.figures if figure.role == pb.UNCHARTED_ROLE_HERO]
    enemies = [figure for figure in scene.view.figures if figure.role != pb.UNCHARTED_ROLE_HERO]
    room = height - len(heroes)
    enemies.sort(key=lambda figure: max(abs(figure.square.x - x), abs(figure.square.y - y)))
    near = sorted(enemies[: room - 1 if len(enemies) > room else room], key=lambda figure: figure.id)
    lines = [_figure_line(figure, scene, ruleset, names, width) for figure in heroes + near]
    if len(near) < len(enemies):
        lines.append(Text(f"  and {len(enemies) - len(near)} more", "dim"))
    return lines


def _figure_line(
    figure: pb.UnchartedFigure, scene: Scene, ruleset: Ruleset, names: Sequence[str], width: int
) -> Text:
    view, is_hero = scene.view, figure.role == pb.UNCHARTED_ROLE_HERO
    seat = figure.id % ruleset.hero_seats if is_hero else ruleset.hero_seats
    is_active = view.HasField("active") and view.active == figure.id
    if figure.role == pb.UNCHARTED_ROLE_MINION:
        state = Text(f"{figure.dice} dice", "dim")
    else:
        state = Text.assemble(("♥" * (FATAL - figure.wounds), "red"), ("·" * figure.wounds, "dim"))
    line = Text.assemble(
        "►" if is_active else "✓" if figure.done else " ",
        (ruleset.marks[figure.id], STYLES[figure.role]),
        (f" {ruleset.profiles[figure.kind].name}", "bold" if is_active else "dim" if figure.done else ""),
        (" $" if figure.treasures else "", "yellow"),
        (" boxed in" if figure.boxed_in else "", "yellow"),
        (f" {OUT}" if seat in scene.out else "", "bold red"),
        (f" {names[seat]}" if is_hero and ruleset.hero_seats > 1 else "", "dim"),
    )
    line.truncate(width - state.cell_len - 1, overflow="ellipsis", pad=True)
    return Text.assemble(line, " ", state)


def dice(events: Sequence[Event], ruleset: Ruleset, width: int) -> list[Text]:
    """Draws the last attack, with its dice paired from the highest."""
    attack = next((event for event in reversed(events) if event.kind == Event.KIND_ATTACK), None)
    if attack is None:
        return []
    attacker = ruleset.marks[attack.figure] if attack.HasField("figure") else "Trap"
    target = target_name(ruleset, attack.target, attack.target_kind)
    title = Text(f" ─ {attacker} attacks {target} {'─' * width}", "dim")
    title.truncate(width, overflow="crop")
    return [
        title,
        _roll("attack", attack.attack_roll, "bold yellow"),
        _roll("defence", attack.defence_roll, "bold bright_blue"),
        Text.assemble(
            (f" {capitalised(count_of(attack.hits, 'hit'))}", "bold red" if attack.hits else "bold"),
            (f" through armour {attack.armour}", "dim"),
        ),
    ]


def _roll(name: str, faces: Sequence[int], style: str) -> Text:
    shape = "[{}]" if len(faces) <= 6 else "{} "
    return Text.assemble((f" {name:8}", "dim"), ("".join(map(shape.format, faces)), style))
