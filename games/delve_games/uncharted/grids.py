"""Reads and checks the text grid of a zone card."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass

from delve_games.uncharted.records import (
    COMPASS,
    ENTRY,
    EXITS,
    INSIDE,
    MAX_BONES,
    MAX_BOSSES,
    MAX_CHESTS,
    MAX_DOORS,
    MAX_SPAN,
    MAX_SPOTS,
    MAX_TRAPS,
    SOUTH,
    Terrain,
)

LEGEND = {
    "#": "wall",
    ".": "floor",
    "R": "red arrow",
    "G": "green arrow",
    "M": "spot",
    "T": "trap circle",
    "*": "spot on a trap circle",
    "B": "bones",
    "C": "chest",
    "F": "furniture",
    "A": "altar",
}
MARKS = {"spots": "M*", "traps": "T*", "chests": "C", "bones": "B", "altars": "A"}
TERRAIN = {"F": Terrain.FURNITURE, "C": Terrain.CHEST, "A": Terrain.ALTAR} | dict.fromkeys(
    ".MT*B", Terrain.FLOOR
)
_LIMITS = {"spots": MAX_SPOTS, "traps": MAX_TRAPS, "chests": MAX_CHESTS, "bones": MAX_BONES, "altars": 1}

Point = tuple[int, int]


@dataclass(frozen=True)
class Grid:
    """A zone card, turned so that its red arrow is in the south wall and points north."""

    rows: tuple[str, ...]
    turns: int
    """The quarter turns clockwise that brought it here from how it was drawn."""

    def turned(self, heading: int) -> tuple[tuple[str, ...], dict[int, Point]]:
        """Returns the rows, and where each numbered square is, with the red arrow pointing another way."""
        rows, points = self.rows, self.points
        for _ in range(heading):
            points = {square: (len(rows) - 1 - y, x) for square, (x, y) in points.items()}
            rows = _turn(rows)
        return rows, points

    @functools.cached_property
    def points(self) -> dict[int, Point]:
        points: dict[int, Point] = {}
        for side in range(4):
            wall = _wall(self.rows, side)
            arrows = [(x, y) for x, y in wall if self.rows[y][x] in "RG"]
            first = ENTRY if side == SOUTH else EXITS + side * MAX_DOORS * 2
            points.update(enumerate(arrows[::-1] if side == SOUTH else arrows, first))
        inside = [(x, y) for y, row in enumerate(self.rows) for x, mark in enumerate(row) if mark in TERRAIN]
        return points | dict(enumerate(inside, INSIDE))

    def doors(self, side: int) -> int:
        return _wall_text(self.rows, side).count("GG")

    def squares(self, symbols: str) -> list[int]:
        return [square for square, (x, y) in self.points.items() if self.rows[y][x] in symbols]


STARTING_TILE = Grid(("#GG#", "#..#", "#..#", "####"), 0)


@functools.lru_cache(maxsize=256)
def parse_grid(text: str) -> Grid:
    """Returns a checked grid, or raises ValueError with a message that is to follow the zone's name."""
    rows = tuple(filter(None, ("".join(line.split()).upper() for line in text.splitlines())))
    _check_shape(rows)
    red = _check_walls(rows)
    turns = (SOUTH - red) % 4
    _check_floor(rows, red)
    for _ in range(turns):
        rows = _turn(rows)
    grid = Grid(rows, turns)
    for name, symbols in MARKS.items():
        if (count := len(grid.squares(symbols))) > _LIMITS[name]:
            raise ValueError(f"has {count} {name} ({symbols[0]}). Keep at most {_LIMITS[name]}.")
    if len(grid.squares(MARKS["spots"])) < MAX_BOSSES:
        raise ValueError(f"needs at least {MAX_BOSSES} spots (M), so that any bosses can be placed.")
    return grid


def _check_shape(rows: tuple[str, ...]) -> None:
    if unknown := set("".join(rows)) - LEGEND.keys():
        legend = ", ".join(f"{symbol} {meaning}" for symbol, meaning in LEGEND.items())
        raise ValueError(f"has the unknown symbol {min(unknown)!r}. Use {legend}.")
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"has {len(row)} squares in row {number}, but {len(rows[0])} in row 1.")
    if not (3 <= len(rows) <= MAX_SPAN and 3 <= len(rows[0]) <= MAX_SPAN):
        raise ValueError(f"must be 3 to {MAX_SPAN} squares each way, with its walls.")


def _check_walls(rows: tuple[str, ...]) -> int:
    """Returns the side that has the red arrow."""
    walls = [_wall_text(rows, side) for side in range(4)]
    if any(set(row[1:-1]) & set("RG") for row in rows[1:-1]):
        raise ValueError("has an arrow inside. Arrows belong in the outer wall.")
    for side, wall in enumerate(walls):
        if not re.fullmatch(r"#[#RG]*#", wall):
            raise ValueError(f"has a gap in its {COMPASS[side]} wall. Close it with # or an arrow.")
        if not re.fullmatch(r"(#+(RR|GG))*#+", wall):
            raise ValueError(f"has a broken arrow in its {COMPASS[side]} wall. Write each as RR or GG.")
        if wall.count("GG") > MAX_DOORS:
            raise ValueError(f"has more than {MAX_DOORS} green arrows in its {COMPASS[side]} wall.")
    reds = [side for side, wall in enumerate(walls) for _ in range(wall.count("RR"))]
    if len(reds) != 1:
        raise ValueError(
            f"has {f'{len(reds)} red arrows' if reds else 'no red arrow'}. Mark one way in with RR."
        )
    if "G" in walls[reds[0]]:
        raise ValueError("has a green arrow in the wall with the red one, where no zone could be laid.")
    return reds[0]


def _check_floor(rows: tuple[str, ...], red: int) -> None:
    """Checks that all can be reached from the red arrow. Diagonal steps reach no more than straight ones."""
    marks = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    floor = {point for point, mark in marks.items() if TERRAIN.get(mark) == Terrain.FLOOR}
    reached: set[Point] = set()
    edge = [point for point in _wall(rows, red) if marks[point] == "R"][:1]
    while edge:
        x, y = edge.pop()
        beside = {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} - reached
        reached |= beside
        edge.extend(beside & floor)
    for (x, y), mark in marks.items():
        faces_floor = {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} & floor & reached
        if mark not in "#F" and not (faces_floor or (x, y) in floor & reached):
            raise ValueError(
                f"has no way through from its red arrow to the {LEGEND[mark]} in row {y + 1}, column {x + 1}."
            )


def _wall(rows: tuple[str, ...], side: int) -> list[Point]:
    """Returns the squares of an outer wall, clockwise."""
    right, bottom = len(rows[0]) - 1, len(rows) - 1
    across, down = range(right + 1), range(bottom + 1)
    return [
        [(x, 0) for x in across],
        [(right, y) for y in down],
        [(x, bottom) for x in reversed(across)],
        [(0, y) for y in reversed(down)],
    ][side]


def _wall_text(rows: tuple[str, ...], side: int) -> str:
    return "".join(rows[y][x] for x, y in _wall(rows, side))


def _turn(rows: tuple[str, ...]) -> tuple[str, ...]:
    return tuple("".join(column) for column in zip(*reversed(rows), strict=True))
