"""A whole stocked Uncharted dungeon, with its key, for people who play on paper."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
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
from delve_games.uncharted.ruleset import Ruleset, ruleset_of
from delve_games.uncharted.words.glossary import feat_text, power_text
from delve_games.wording import count_of, join_words

COLUMNS = 80
_SIGNS = {Thing.BONES: "%", Thing.TRAP: "?", Thing.CHEST: "$", Thing.DOOR: "+"}
_NOUNS = {Thing.TRAP: "trap counter", Thing.CHEST: "chest", Thing.DOOR: "door"}
_ITSELF_AND_BESIDE = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))


class Layout(NamedTuple):
    """A stocked dungeon's map and key, from which both the text and the SVG are drawn."""

    ruleset: Ruleset
    survey: Survey
    marks: dict[Find, str]
    """What each find is called, on the map and in the key."""
    key: list[tuple[str, list[str]]]
    """Headings, each with its lines. The first is the title."""


def lay_out(configuration: Configuration, seed: int) -> Layout:
    from delve_games.uncharted.survey import Surveyor

    ruleset, survey = ruleset_of(configuration), Surveyor(configuration).survey(seed)
    kinds = sorted({find.kind for find in survey.finds if find.thing == Thing.ENEMY})
    bosses = [kind for kind in kinds if isinstance(ruleset.profiles[kind], BossSpec)]
    letters = dict(zip(kinds, ascii_lowercase, strict=False))
    letters |= dict(zip(bosses, ascii_uppercase[-3:], strict=False))
    marks: dict[Find, str] = {}
    for find in survey.finds:
        number = 1 + sum(other.thing == find.thing for other in marks)
        sign = letters[find.kind] if find.thing == Thing.ENEMY else _SIGNS[find.thing]
        marks[find] = f"{sign}{number}" if find.thing in _NOUNS else sign
    rounds, commands = count_of(ruleset.rounds, "round"), count_of(ruleset.commands, "command")
    rules = f"{rounds}. The Overlord has {commands} a turn."
    key = [(f"Uncharted Dungeons, seed {seed}", [rules, "Each figure points the way that it faces."])]
    for number, zone in enumerate(survey.view.zones[1:], 1):
        lines = [_find_text(find, mark) for find, mark in marks.items() if find.zone == number]
        key.append((f"Zone {number}: {ruleset.components.zones[zone.card - 1].name}", lines))
    party = [f"[{ruleset.marks[number]}] {_profile_text(hero)}" for number, hero in enumerate(ruleset.party)]
    key += [("Bestiary", _bestiary(ruleset, letters)), ("The party", party)]
    key.append(("Feats, spells and treasures", _powers(ruleset, survey, kinds)))
    key.append(("For the heroes' eyes only", [f"Their goal: {survey.goal}."]))
    return Layout(ruleset, survey, marks, key)


def _bestiary(ruleset: Ruleset, letters: Mapping[int, str]) -> list[str]:
    """Describes the enemies on the map, and then any others that the Overlord could raise."""
    lines = [f"[{letter}] {_profile_text(ruleset.profiles[kind])}" for kind, letter in letters.items()]
    for kind, minion in enumerate(ruleset.components.minions, len(ruleset.party)):
        if kind not in letters and minion.raise_limit and minion.level <= ruleset.minion_cap:
            lines.append(_profile_text(minion))
    return lines


def _powers(ruleset: Ruleset, survey: Survey, enemies: Sequence[int]) -> list[str]:
    """Explains each power that the key names."""
    spells, treasures = ruleset.components.spells, ruleset.components.treasures
    figures = [*ruleset.party, *(ruleset.profiles[kind] for kind in enemies)]
    known = {name_key(name) for spec in figures if not isinstance(spec, MinionSpec) for name in spec.spells}
    held = sorted({find.kind for find in survey.finds if find.thing == Thing.CHEST})
    powers = [*(spell for spell in spells if name_key(spell.name) in known), *(treasures[n] for n in held)]
    feats = [f"{hero.feat.name}: {feat_text(hero.feat)}" for hero in ruleset.party]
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


def wrapped(lines: list[str], columns: int) -> Iterator[str]:
    for line in lines:
        yield from textwrap.wrap(line, columns, initial_indent="  ", subsequent_indent="      ")


def door_squares(survey: Survey) -> set[Point]:
    """Returns both halves of each door that play begins with shut. The survey's view has them open."""
    doorways = {point for point, terrain in terrain_of(survey.view).items() if terrain == Terrain.OPEN_DOOR}
    halves = (find.square for find in survey.finds if find.thing == Thing.DOOR)
    return doorways & {(x + dx, y + dy) for x, y in halves for dx, dy in _ITSELF_AND_BESIDE}


def dungeon_text(configuration: Configuration, seed: int) -> str:
    """Returns the map and its key in 80 columns. A wide map comes in strips, from west to east."""
    ruleset, survey, marks, key = lay_out(configuration, seed)
    cells = {point: TERRAIN_CELLS[terrain] for point, terrain in terrain_of(survey.view).items()}
    cells |= dict.fromkeys(door_squares(survey), TERRAIN_CELLS[Terrain.SHUT_DOOR])
    for find in sorted(marks, key=lambda find: find.thing == Thing.ENEMY):
        cells[find.square] = Cell(marks[find] + (ARROWS[find.facing] if find.thing == Thing.ENEMY else ""))
    for hero in survey.view.figures:
        cells[hero.square.x, hero.square.y] = Cell(ruleset.marks[hero.id] + ARROWS[hero.facing - 1])
    columns, room = extent(cells)[0], (COLUMNS - AXIS_WIDTH) // 3 - 1
    strips = [
        "\n".join("".join(cell.text for cell in line).rstrip() for line in grid_lines(cells, strip, 3))
        for strip in (columns[first : first + room] for first in range(0, len(columns), room))
    ]
    title, *sections = ("\n".join([heading, *wrapped(lines, COLUMNS)]) for heading, lines in key)
    signs = "+ door  ' doorway  $ chest  † altar  ▒ furniture  ? trap counter  % bones"
    return "\n\n".join([title, *strips, signs, *sections]) + "\n"
