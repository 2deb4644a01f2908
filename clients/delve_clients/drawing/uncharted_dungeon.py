"""A whole stocked Uncharted dungeon, as text or SVG, for people who play at a table."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from delve_clients.drawing.board import Point
from delve_clients.drawing.uncharted_map import (
    ARROWS,
    AXIS_WIDTH,
    TERRAIN_CELLS,
    Cell,
    extent,
    grid_lines,
    terrain_of,
)
from delve_games import Configuration
from delve_games.settings import name_key
from delve_games.uncharted.components import RANGES, BossSpec, HeroSpec, MinionSpec
from delve_games.uncharted.finds import Find, Survey, Thing
from delve_games.uncharted.records import Terrain
from delve_games.uncharted.story import power_text
from delve_games.uncharted.table import Table, table_of
from delve_games.wording import count_of, join_words

COLUMNS = 80
SQUARE, MARGIN, LINE, KEY_WIDTH, KEY_COLUMNS = 30, 24, 17, 540, 80
"""In pixels, but for the last."""
_SIGNS = {Thing.BONES: "%", Thing.TRAP: "?", Thing.CHEST: "$", Thing.DOOR: "+"}
_NOUNS = {Thing.TRAP: "trap counter", Thing.CHEST: "chest", Thing.DOOR: "door"}
_ITSELF_AND_BESIDE = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
_INK, _WALL, _FLOOR, _GRID, _WOOD, _GOLD = "#26221e", "#4b453e", "#f4ecd8", "#d8ccae", "#a9794a", "#e9b82f"
_HERO, _MINION, _BOSS, _DOOR = "#1f62a8", "#a8281f", "#6b2a8f", "#2e7d4b"


class Sheet(NamedTuple):
    """What both forms show."""

    table: Table
    survey: Survey
    marks: dict[Find, str]
    """What each find is called, on the map and in the key."""
    key: list[tuple[str, list[str]]]
    """Headings, each with its lines. The first is the title."""


def _sheet(configuration: Configuration, seed: int) -> Sheet:
    from delve_games.uncharted.survey import Surveyor

    table, survey = table_of(configuration), Surveyor(configuration).survey(seed)
    kinds = sorted({find.kind for find in survey.finds if find.thing == Thing.ENEMY})
    bosses = [kind for kind in kinds if isinstance(table.profiles[kind], BossSpec)]
    letters = dict(zip(kinds, ascii_lowercase, strict=False))
    letters |= dict(zip(bosses, ascii_uppercase[-3:], strict=False))
    marks: dict[Find, str] = {}
    for find in survey.finds:
        number = 1 + sum(other.thing == find.thing for other in marks)
        sign = letters[find.kind] if find.thing == Thing.ENEMY else _SIGNS[find.thing]
        marks[find] = f"{sign}{number}" if find.thing in _NOUNS else sign
    rules = (
        f"{count_of(table.rounds, 'round')}. The Overlord has {count_of(table.commands, 'command')} a turn."
    )
    key = [(f"Uncharted Dungeons, seed {seed}", [rules, "Each figure points the way that it faces."])]
    for number, zone in enumerate(survey.view.zones[1:], 1):
        lines = [_find_text(find, mark) for find, mark in marks.items() if find.zone == number]
        key.append((f"Zone {number}: {table.components.zones[zone.card - 1].name}", lines))
    party = [f"[{table.marks[number]}] {_profile_text(hero)}" for number, hero in enumerate(table.party)]
    key += [("Bestiary", _bestiary(table, letters)), ("The party", party)]
    key.append(("Feats, spells and treasures", _powers(table, survey, kinds)))
    key.append(("For the heroes' eyes only", [f"Their goal: {survey.goal}."]))
    return Sheet(table, survey, marks, key)


def _bestiary(table: Table, letters: Mapping[int, str]) -> list[str]:
    """Describes the enemies on the map, and then any others that the Overlord could raise."""
    lines = [f"[{letter}] {_profile_text(table.profiles[kind])}" for kind, letter in letters.items()]
    for kind, minion in enumerate(table.components.minions, len(table.party)):
        if kind not in letters and minion.raise_limit and minion.level <= table.minion_cap:
            lines.append(_profile_text(minion))
    return lines


def _powers(table: Table, survey: Survey, enemies: Sequence[int]) -> list[str]:
    """Explains each power that the key names."""
    spells, treasures = table.components.spells, table.components.treasures
    figures = [*table.party, *(table.profiles[kind] for kind in enemies)]
    known = {name_key(name) for spec in figures if not isinstance(spec, MinionSpec) for name in spec.spells}
    held = sorted({find.kind for find in survey.finds if find.thing == Thing.CHEST})
    powers = [*(spell for spell in spells if name_key(spell.name) in known), *(treasures[n] for n in held)]
    feats = [f"{hero.feat.name}: {power_text(hero.feat)}, on all in range" for hero in table.party]
    return feats + [f"{power.name}: {power_text(power)}" for power in powers]


def _find_text(find: Find, mark: str) -> str:
    if find.thing == Thing.TRAP:  # A minion may stand on it, and hide it on the map.
        return f"[{mark}] {_NOUNS[find.thing]} at {find.square}: {find.text}"
    if find.thing in _NOUNS:
        return f"[{mark}] {_NOUNS[find.thing]}: {find.text}"
    return f"[{mark}] {find.text} at {find.square}"


def _profile_text(spec: HeroSpec | MinionSpec | BossSpec) -> str:
    facts = [f"move {spec.move}", f"{spec.dice} dice", f"armour {spec.armour}"]
    if spec.shot:
        facts.append(f"shoots {spec.shot.dice} dice up to {RANGES[spec.shot.range]} squares")
    if isinstance(spec, MinionSpec):
        facts += [f"bones at {count_of(spec.bones_at, 'hit')}"] if spec.bones_at else []
        facts.append(f"destroyed at {count_of(spec.destroyed_at, 'hit')}")
        facts += [f"raised while under {spec.raise_limit} stand"] if spec.raise_limit else []
    else:
        facts.insert(0, "a boss" if isinstance(spec, BossSpec) else f"level {len(spec.levels)}")
        facts += [f"feat {spec.feat.name}"] if isinstance(spec, HeroSpec) else []
        facts += [f"casts {join_words(spec.spells)}"] if spec.spells else []
    return f"{spec.name}: {', '.join(facts)}"


def _wrapped(lines: list[str], columns: int) -> Iterator[str]:
    for line in lines:
        yield from textwrap.wrap(line, columns, initial_indent="  ", subsequent_indent="      ")


def _door_squares(survey: Survey) -> set[Point]:
    """Returns both halves of each door that play begins with shut. The survey's view has them open."""
    doorways = {point for point, terrain in terrain_of(survey.view).items() if terrain == Terrain.OPEN_DOOR}
    halves = (find.square for find in survey.finds if find.thing == Thing.DOOR)
    return doorways & {(x + dx, y + dy) for x, y in halves for dx, dy in _ITSELF_AND_BESIDE}


def dungeon_text(configuration: Configuration, seed: int) -> str:
    """Returns the map and its key in 80 columns. A wide map comes in strips, from west to east."""
    table, survey, marks, key = _sheet(configuration, seed)
    cells = {point: TERRAIN_CELLS[terrain] for point, terrain in terrain_of(survey.view).items()}
    cells |= dict.fromkeys(_door_squares(survey), TERRAIN_CELLS[Terrain.SHUT_DOOR])
    for find in sorted(marks, key=lambda find: find.thing == Thing.ENEMY):
        cells[find.square] = Cell(marks[find] + (ARROWS[find.facing] if find.thing == Thing.ENEMY else ""))
    for hero in survey.view.figures:
        cells[hero.square.x, hero.square.y] = Cell(table.marks[hero.id] + ARROWS[hero.facing - 1])
    columns, room = extent(cells)[0], (COLUMNS - AXIS_WIDTH) // 3 - 1
    strips = [
        "\n".join("".join(cell.text for cell in line).rstrip() for line in grid_lines(cells, strip, 3))
        for strip in (columns[first : first + room] for first in range(0, len(columns), room))
    ]
    title, *sections = ("\n".join([heading, *_wrapped(lines, COLUMNS)]) for heading, lines in key)
    signs = "+ door  ' doorway  $ chest  † altar  ▒ furniture  ? trap counter  % bones"
    return "\n\n".join([title, *strips, signs, *sections]) + "\n"


def dungeon_svg(configuration: Configuration, seed: int) -> str:
    """Returns the map with its key beside it, as one picture that loads nothing."""
    sheet = _sheet(configuration, seed)
    terrain = terrain_of(sheet.survey.view) | dict.fromkeys(_door_squares(sheet.survey), Terrain.SHUT_DOOR)
    columns, rows = extent(terrain)
    left, top = 2 * MARGIN - columns.start * SQUARE, 2 * MARGIN - rows.start * SQUARE
    key_left = 3 * MARGIN + len(columns) * SQUARE
    key, key_height = _svg_key(sheet.key, key_left)
    width, height = key_left + KEY_WIDTH, max(3 * MARGIN + len(rows) * SQUARE, key_height)
    shapes = [_svg_square(point, kind) for point, kind in terrain.items()]
    shapes += [_text((x + 0.5) * SQUARE, rows.start * SQUARE - 8, str(x), 10, _WALL) for x in columns]
    shapes += [_text(columns.start * SQUARE - 14, (y + 0.5) * SQUARE + 4, str(y), 10, _WALL) for y in rows]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif" role="img">',
            f"<title>{escape(sheet.key[0][0])}</title>",
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            f'<g transform="translate({left} {top})">',
            *shapes,
            *_svg_contents(sheet),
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


def _svg_contents(sheet: Sheet) -> Iterator[str]:
    for number, zone in enumerate(sheet.survey.view.zones[1:], 1):
        corner = next(index for index, terrain in enumerate(zone.terrain) if 0 < terrain < Terrain.OPEN_DOOR)
        point = zone.corner.x + corner % zone.width - 1, zone.corner.y + corner // zone.width - 1
        yield _label(point, str(number), "#fff", 17)
    for find, mark in sorted(sheet.marks.items(), key=lambda item: item[0].thing == Thing.ENEMY):
        if find.thing == Thing.ENEMY:
            yield _svg_figure(find.square, find.facing, mark, _BOSS if mark.isupper() else _MINION)
        elif find.thing == Thing.TRAP:
            x, y = ((coordinate + 0.5) * SQUARE for coordinate in find.square)
            yield f'<circle cx="{x:g}" cy="{y:g}" r="13" fill="none" stroke="{_MINION}" stroke-width="2"/>'
            yield _label(find.square, mark, _MINION, 11)
        else:
            yield _label(find.square, mark, "#fff" if find.thing == Thing.DOOR else _INK, 11)
    for hero in sheet.survey.view.figures:
        yield _svg_figure((hero.square.x, hero.square.y), hero.facing - 1, sheet.table.marks[hero.id], _HERO)


def _svg_key(key: list[tuple[str, list[str]]], left: int) -> tuple[list[str], int]:
    """Returns the key's lines, and their height."""
    texts, y = [], MARGIN
    for number, (heading, lines) in enumerate(key):
        y += LINE + LINE // 2
        texts.append(_text(left, y, heading, 14 if number else 18, _INK, 'font-weight="bold"'))
        for line in _wrapped(lines, KEY_COLUMNS):
            y += LINE
            texts.append(_text(left + 4 * (len(line) - len(line.lstrip())), y, line.strip(), 12, _INK, ""))
    return texts, y + MARGIN
