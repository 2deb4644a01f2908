"""A whole stocked Uncharted dungeon, as a picture to print."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from delve_clients.drawing.board import Point
from delve_clients.drawing.uncharted_dungeon import Layout, door_squares, lay_out, wrapped
from delve_clients.drawing.uncharted_map import extent, terrain_of
from delve_games import Configuration
from delve_games.uncharted.finds import Thing
from delve_games.uncharted.records import Terrain

SQUARE, MARGIN, LINE, KEY_WIDTH, KEY_COLUMNS = 30, 24, 17, 540, 80
"""KEY_COLUMNS is in characters, and the others in pixels."""
_INK, _WALL, _FLOOR, _GRID, _WOOD, _GOLD = "#26221e", "#4b453e", "#f4ecd8", "#d8ccae", "#a9794a", "#e9b82f"
_HERO, _MINION, _BOSS, _DOOR = "#1f62a8", "#a8281f", "#6b2a8f", "#2e7d4b"


def dungeon_svg(configuration: Configuration, seed: int) -> str:
    """Returns the map with its key beside it, as one picture that loads nothing."""
    layout = lay_out(configuration, seed)
    terrain = terrain_of(layout.survey.view) | dict.fromkeys(door_squares(layout.survey), Terrain.SHUT_DOOR)
    columns, rows = extent(terrain)
    left, top = 2 * MARGIN - columns.start * SQUARE, 2 * MARGIN - rows.start * SQUARE
    key_left = 3 * MARGIN + len(columns) * SQUARE
    key, key_height = _svg_key(layout.key, key_left)
    width, height = key_left + KEY_WIDTH, max(3 * MARGIN + len(rows) * SQUARE, key_height)
    shapes = [_svg_square(point, kind) for point, kind in terrain.items()]
    shapes += [_text((x + 0.5) * SQUARE, rows.start * SQUARE - 8, str(x), 10, _WALL) for x in columns]
    shapes += [_text(columns.start * SQUARE - 14, (y + 0.5) * SQUARE + 4, str(y), 10, _WALL) for y in rows]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif" role="img">',
            f"<title>{escape(layout.key[0][0])}</title>",
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            f'<g transform="translate({left} {top})">',
            *shapes,
            *_svg_contents(layout),
            "</g>",
            *key,
            "</svg>\n",
        ]
    )


def _text(x: float, y: float, text: str, size: int, fill: str, more: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:g}" y="{y:g}" font-size="{size}" fill="{fill}" {more}>{escape(text)}</text>'


def _box(point: Point, inset: int, fill: str, stroke: str) -> str:
    x, y, side = point[0] * SQUARE + inset, point[1] * SQUARE + inset, SQUARE - 2 * inset
    return f'<rect x="{x}" y="{y}" width="{side}" height="{side}" fill="{fill}" stroke="{stroke}"/>'


def _label(point: Point, text: str, fill: str, size: int = 12) -> str:
    x, y = (point[0] + 0.5) * SQUARE, (point[1] + 0.5) * SQUARE + size / 3
    return _text(x, y, text, size, fill, 'text-anchor="middle" font-weight="bold"')


def _svg_square(point: Point, terrain: Terrain) -> str:
    if terrain in (Terrain.ROCK, Terrain.SHUT_DOOR):
        colour = _WALL if terrain == Terrain.ROCK else _DOOR
        return _box(point, 0, colour, colour)
    contents = {
        Terrain.FURNITURE: _box(point, 3, _WOOD, _INK),
        Terrain.CHEST: _box(point, 3, _GOLD, _INK),
        Terrain.ALTAR: _box(point, 3, "#cfc8dc", _INK) + _label(point, "†", _INK, 18),
    }
    return _box(point, 0, _FLOOR, _GRID) + contents.get(terrain, "")


def _svg_figure(point: Point, facing: int, mark: str, colour: str) -> str:
    x, y = (point[0] + 0.5) * SQUARE, (point[1] + 0.5) * SQUARE
    return (
        f'<g transform="translate({x:g} {y:g}) rotate({90 * facing})" fill="{colour}">'
        f'<circle r="10"/><path d="M-7 -7L0 -15L7 -7Z"/></g>{_label(point, mark, "#fff")}'
    )


def _svg_contents(layout: Layout) -> Iterator[str]:
    for number, zone in enumerate(layout.survey.view.zones[1:], 1):
        corner = next(index for index, terrain in enumerate(zone.terrain) if 0 < terrain < Terrain.OPEN_DOOR)
        point = zone.corner.x + corner % zone.width - 1, zone.corner.y + corner // zone.width - 1
        yield _label(point, str(number), "#fff", 17)
    for find, mark in sorted(layout.marks.items(), key=lambda item: item[0].thing == Thing.ENEMY):
        if find.thing == Thing.ENEMY:
            yield _svg_figure(find.square, find.facing, mark, _BOSS if mark.isupper() else _MINION)
        elif find.thing == Thing.TRAP:
            x, y = ((coordinate + 0.5) * SQUARE for coordinate in find.square)
            yield f'<circle cx="{x:g}" cy="{y:g}" r="13" fill="none" stroke="{_MINION}" stroke-width="2"/>'
            yield _label(find.square, mark, _MINION, 11)
        else:
            yield _label(find.square, mark, "#fff" if find.thing == Thing.DOOR else _INK, 11)
    for hero in layout.survey.view.figures:
        mark = layout.ruleset.marks[hero.id]
        yield _svg_figure((hero.square.x, hero.square.y), hero.facing - 1, mark, _HERO)


def _svg_key(key: list[tuple[str, list[str]]], left: int) -> tuple[list[str], int]:
    """Returns the key's lines, and their height."""
    texts, y = [], MARGIN
    for number, (heading, lines) in enumerate(key):
        y += LINE + LINE // 2
        texts.append(_text(left, y, heading, 14 if number else 18, _INK, 'font-weight="bold"'))
        for line in wrapped(lines, KEY_COLUMNS):
            y += LINE
            texts.append(_text(left + 4 * (len(line) - len(line.lstrip())), y, line.strip(), 12, _INK, ""))
    return texts, y + MARGIN
