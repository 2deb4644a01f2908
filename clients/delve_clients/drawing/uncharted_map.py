"""The squares of an Uncharted dungeon, and their text, as every drawing of it needs them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from delve_arena.v1 import uncharted_pb2 as pb
from delve_clients.drawing.board import Point
from delve_games.uncharted.records import Terrain

ARROWS = "↑→↓←"
"""By facing, in quarter turns clockwise from north."""
AXIS_WIDTH = 4


class Cell(NamedTuple):
    """The text and the style of one square of the map."""

    text: str
    """Up to three characters, the most important first."""
    style: str = ""


TERRAIN_CELLS = {
    Terrain.ROCK: Cell("███", "bright_black"),
    Terrain.FLOOR: Cell("·", "bright_black"),
    Terrain.FURNITURE: Cell("▒▒▒", "yellow"),
    Terrain.CHEST: Cell("_", "yellow"),
    Terrain.ALTAR: Cell("†", "bold magenta"),
    Terrain.OPEN_DOOR: Cell("'", "green"),
    Terrain.SHUT_DOOR: Cell("+++", "bold green"),
}


def terrain_of(view: pb.UnchartedView) -> dict[Point, Terrain]:
    """Returns every square of every zone, and the rock that touches one."""
    squares = {
        (zone.corner.x + index % zone.width, zone.corner.y + index // zone.width): Terrain(terrain)
        for zone in view.zones
        for index, terrain in enumerate(zone.terrain)
        if terrain
    }
    inside = [point for point, terrain in squares.items() if terrain != Terrain.SHUT_DOOR]
    walls = {(x + dx, y + dy): Terrain.ROCK for x, y in inside for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
    return walls | squares


def extent(cells: Mapping[Point, object]) -> tuple[range, range]:
    """Returns the columns and the rows."""
    xs, ys = zip(*cells, strict=True)
    return range(min(xs), max(xs) + 1), range(min(ys), max(ys) + 1)


def grid_lines(cells: Mapping[Point, Cell], columns: range, width: int) -> list[list[Cell]]:
    """Returns some columns of a map, each so many characters wide, with their coordinates."""
    rows = extent({point: None for point in cells if point[0] in columns})[1]
    step = 2 if width < 3 or max(len(str(x)) for x in columns) > 2 else 1
    axis = "".join(str(x).center(width).ljust(width * step) for x in columns[::step])
    lines = [[Cell(" " * AXIS_WIDTH + axis.rstrip(), "dim")]]
    for y in rows:
        row = (cells.get((x, y), Cell("")) for x in columns)
        squares = [Cell(fit(cell.text, width), cell.style) for cell in row]
        lines.append([Cell(f"{y:>{AXIS_WIDTH - 1}} ", "dim"), *squares])
    return lines


def fit(text: str, width: int) -> str:
    return (f" {text}" if len(text) < width == 3 else text)[:width].ljust(width)
