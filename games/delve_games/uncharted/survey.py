"""A whole dungeon, laid and stocked by the rules before anyone plays it, for people who play with pieces."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.buffers import Log, Rng, Wire
from delve_games.compiled.jit import compiled, entry
from delve_games.compiled.kernel import match_rng
from delve_games.game import Configuration
from delve_games.records import Array, Int8, Int64, Record
from delve_games.uncharted.board import card_of, place_in, place_of, point_of
from delve_games.uncharted.exploring import draw_lock, draw_treasure, turn_counter
from delve_games.uncharted.finds import Find, Survey, Thing
from delve_games.uncharted.goals import goals_disproved
from delve_games.uncharted.paths import prepare
from delve_games.uncharted.records import (
    CHEST,
    DOOR,
    DOORS,
    ENEMIES,
    MAX_ZONES,
    SQUARES,
    Config,
    State,
    Stream,
)
from delve_games.uncharted.rules import deal, stock_unasked
from delve_games.uncharted.ruleset import ruleset_of
from delve_games.uncharted.sets import has, pick, pop
from delve_games.uncharted.stocking import remove_figure, reveal_zone
from delve_games.uncharted.view import write_view
from delve_games.uncharted.words.glossary import goal_text, lock_text
from delve_games.wording import one_or_more

_MOST_IN_A_ZONE = 24


class Note(Record):
    """A `Find`, as compiled code records it."""

    thing: Int8
    zone: Int8
    x: Int8
    y: Int8
    first: Int8  # An enemy's kind, a trap's counter, or a lock's card.
    second: Int8  # An enemy's facing, or a chest's treasure.


class Notes(Record):
    """The notes of a whole dungeon."""

    count: Int64
    notes: Annotated[Array[Note], MAX_ZONES * _MOST_IN_A_ZONE]


class Surveyor:
    """A generator of whole dungeons from seeds. The Invisible Overlord picks the minions and bosses."""

    def __init__(self, configuration: Configuration) -> None:
        self._ruleset, self._log = ruleset_of(configuration), Log.new()
        self._config = configuration.record()
        _prepare(self._config)  # type: ignore[arg-type]

    def survey(self, seed: int) -> Survey:
        notes, wire = Notes.new(), Wire.new()
        _chart(State.new(), self._config, match_rng(seed), self._log, notes, wire)  # type: ignore[arg-type]
        view = pb.UnchartedView.FromString(np.asarray(wire.content[: wire.length]).tobytes())
        finds = [self._describe(*note) for note in np.asarray(notes.notes[: notes.count]).tolist()]
        finds = [find for find in finds if find.thing != Thing.DOOR or _is_doorway(view, find)]
        finds.sort(key=lambda find: (find.zone, find.thing))
        return Survey(view, tuple(finds), goal_text(self._ruleset, view.goal))

    def _describe(self, thing: int, zone: int, x: int, y: int, first: int, second: int) -> Find:
        components = self._ruleset.components
        if thing == Thing.ENEMY:
            return Find(Thing.ENEMY, zone, (x, y), self._ruleset.profiles[first].name, first, second)
        if thing == Thing.BONES:
            text = "a pile of bones"
        elif thing == Thing.TRAP:
            trap = components.trap_named(components.trap_counters[first])
            text = f"{one_or_more(1, trap.name)} ({trap.dice} dice)" if trap else "a blank"
        else:
            text = lock_text(self._ruleset, components.events[first])
            if thing == Thing.CHEST:
                text += f"; holds {one_or_more(1, components.treasures[second].name)}"
        return Find(Thing(thing), zone, (x, y), text, second)


def _is_doorway(view: pb.UnchartedView, door: Find) -> bool:
    """Whether a door is still there, and was not sealed."""
    zone, (x, y) = view.zones[door.zone], door.square
    return bool(zone.terrain[(y - zone.corner.y) * zone.width + x - zone.corner.x])


@entry
def _prepare(config: Config) -> None:
    prepare(config)


@compiled
def _note(
    state: State, config: Config, notes: Notes, thing: int, place: int, first: int, second: int
) -> None:
    note = notes.notes[notes.count]
    note.thing, note.zone, note.first, note.second = thing, place // SQUARES, first, second
    note.x, note.y = point_of(state, config, place)
    notes.count += 1


@compiled
def _note_zone(state: State, config: Config, rng: Rng, log: Log, notes: Notes) -> None:
    """Notes the newest zone's contents, and clears away its figures so that the box never runs out."""
    zone = state.zone_count - 1
    targets = state.standing & ENEMIES | state.piles | state.shut
    while targets:
        target, targets = pop(targets)
        place = place_of(state, config, target)
        if target < DOOR:
            thing, figure = Thing.BONES if has(state.piles, target) else Thing.ENEMY, state.figures[target]
            _note(state, config, notes, thing, place, figure.kind, figure.facing)
            state.felled += thing == Thing.ENEMY
            remove_figure(state, target)
        elif place // SQUARES == zone:
            draw_lock(state, config, target, rng, log)
            treasure = draw_treasure(state, config, target, rng, log) if target >= CHEST else 0
            thing = Thing.CHEST if target >= CHEST else Thing.DOOR
            _note(state, config, notes, thing, place, state.locks[target - DOOR].card, treasure)
    state.piles = 0
    while state.zones[zone].counters:
        place = place_in(zone, card_of(state, config, zone).traps.squares[pop(state.zones[zone].counters)[0]])
        _note(state, config, notes, Thing.TRAP, place, turn_counter(state, config, 0, place, rng, log), 0)


@entry
def _chart(state: State, config: Config, rng: Rng, log: Log, notes: Notes, wire: Wire) -> None:
    deal(state, config, rng, log)
    for _ in range(config.zones):
        stock_unasked(state, config, log)
        _note_zone(state, config, rng, log, notes)
        if state.shut & DOORS:
            reveal_zone(state, config, pick(state.shut & DOORS, rng, Stream.MAP_DICE) - DOOR, rng, log)
    state.impossible = goals_disproved(state, config)
    write_view(state, config, 0, wire)
