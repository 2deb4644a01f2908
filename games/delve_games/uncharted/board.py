"""Where things are: places, walking distances, sides and facing."""

from __future__ import annotations

from delve_games.compiled.jit import compiled, inlined
from delve_games.uncharted.records import (
    CHEST,
    DOOR,
    EAST,
    ENEMIES,
    ENTRY,
    EXITS,
    HEROES,
    MAX_CHESTS,
    MAX_DOORS,
    MAX_HEROES,
    NONE,
    NORTH,
    SOUTH,
    SQUARES,
    Config,
    Figure,
    Layout,
    Profile,
    State,
    Zone,
    ZoneCard,
)
from delve_games.uncharted.sets import bit, pop

FAR = 1000
"""More steps than any walk."""

# Zones and places


@inlined
def card_of(state: State, config: Config, zone: int) -> ZoneCard:
    return config.cards[state.zones[zone].card]


@inlined
def layout_of(config: Config, zone: Zone) -> Layout:
    return config.cards[zone.card].layouts[zone.heading]


@inlined
def place_in(zone: int, square: int) -> int:
    return int(zone) * SQUARES + int(square)


@inlined
def door_square(side: int, door: int) -> int:
    """Returns the first of a door's two squares."""
    return EXITS + (side * MAX_DOORS + door) * 2


@compiled
def point_of(state: State, config: Config, place: int) -> tuple[int, int]:
    zone = state.zones[place // SQUARES]
    layout = layout_of(config, zone)
    return int(zone.x) + int(layout.xs[place % SQUARES]), int(zone.y) + int(layout.ys[place % SQUARES])


@compiled
def place_at(state: State, config: Config, x: int, y: int) -> int:
    """Returns the place with these coordinates, or NONE. A doorway is in the zone that it leads out of."""
    for number in range(state.zone_count):
        zone = state.zones[number]
        layout = layout_of(config, zone)
        column, row = x - int(zone.x), y - int(zone.y)
        if 0 <= column < layout.width and 0 <= row < layout.height and layout.squares[row][column] != NONE:
            return place_in(number, layout.squares[row][column])
    return NONE


@inlined
def steps_to_door(card: ZoneCard, door: int, square: int) -> int:
    return min(card.walk[door][square], card.walk[door + 1][square])


@compiled
def walk(state: State, config: Config, start: int, goal: int) -> int:
    """Returns the steps between two places with no figure in the way, by the doors that were opened first."""
    first, last = min(start, goal), max(start, goal)
    square, steps = first % SQUARES, 0
    if first // SQUARES == last // SQUARES:
        return card_of(state, config, first // SQUARES).walk[square][last % SQUARES]
    for zone in range(first // SQUARES, last // SQUARES):
        steps += steps_to_door(card_of(state, config, zone), state.zones[zone].way_out, square)
        square = ENTRY
    return steps + steps_to_door(card_of(state, config, last // SQUARES), ENTRY, last % SQUARES)


@compiled
def nearest(state: State, config: Config, place: int, targets: int) -> tuple[int, int]:
    """Returns the target that is the shortest walk away, and the steps. With none, they are NONE and FAR."""
    best, fewest = NONE, FAR
    while targets:
        target, targets = pop(targets)
        steps = walk(state, config, place, place_of(state, config, target))
        if steps < fewest:
            best, fewest = target, steps
    return best, fewest


@compiled
def place_of(state: State, config: Config, target: int) -> int:
    if target < DOOR:
        return state.figures[target].place
    if target < CHEST:
        newest = state.zone_count - 1
        return place_in(newest, door_square(state.zones[newest].exit, target - DOOR))
    zone = 1 + (target - CHEST) // MAX_CHESTS
    return place_in(zone, card_of(state, config, zone).chests.squares[(target - CHEST) % MAX_CHESTS])


@inlined
def first_chest(zone: int) -> int:
    return CHEST + (zone - 1) * MAX_CHESTS


@compiled
def locks_beside(state: State, config: Config, locks: int, x: int, y: int) -> int:
    """Returns those of the doors and chests that are next to a square."""
    beside = 0
    while locks:
        lock, locks = pop(locks)
        place = place_of(state, config, lock)
        for half in range(2 if lock < CHEST else 1):
            lock_x, lock_y = point_of(state, config, place + half)
            if span(lock_x - x, lock_y - y) <= 1:
                beside |= bit(lock)
    return beside


# Figures


@inlined
def profile_of(state: State, config: Config, figure: int) -> Profile:
    return config.profiles[state.figures[figure].kind]


@inlined
def foes_of(state: State, figure: int) -> int:
    return state.standing & (ENEMIES if figure < MAX_HEROES else HEROES)


@compiled
def put_at(state: State, config: Config, figure: int, place: int) -> None:
    state.figures[figure].place = place
    state.figures[figure].x, state.figures[figure].y = point_of(state, config, place)


@compiled
def figures_in(state: State, figures: int, low: int, high: int) -> int:
    """Returns those of the figures whose places are from `low` to `high`."""
    found = 0
    while figures:
        figure, figures = pop(figures)
        if low <= state.figures[figure].place <= high:
            found |= bit(figure)
    return found


@inlined
def figures_in_zone(state: State, figures: int, zone: int) -> int:
    return figures_in(state, figures, place_in(zone, 0), place_in(zone, SQUARES - 1))


@inlined
def is_taken(state: State, place: int) -> bool:
    return figures_in(state, state.standing, place, place) != 0


@inlined
def span(dx: int, dy: int) -> int:
    """Returns a distance in squares, with a diagonal as one."""
    return max(abs(dx), abs(dy))


@inlined
def is_behind(facing: int, dx: int, dy: int) -> bool:
    """Whether a square at this offset is in a figure's rear, or further back."""
    return (dy if facing == NORTH else -dx if facing == EAST else -dy if facing == SOUTH else dx) > 0


@inlined
def has_in_front(figure: Figure, x: int, y: int) -> bool:
    dx, dy = x - figure.x, y - figure.y
    return span(dx, dy) == 1 and not is_behind(figure.facing, dx, dy)


@compiled
def fronts_on(state: State, figures: int, x: int, y: int) -> int:
    """Returns those of the figures that have a square in their front."""
    found = 0
    while figures:
        figure, figures = pop(figures)
        if has_in_front(state.figures[figure], x, y):
            found |= bit(figure)
    return found


@compiled
def engaging(state: State, figure: int) -> int:
    """Returns the enemies in whose front a figure stands."""
    return fronts_on(state, foes_of(state, figure), state.figures[figure].x, state.figures[figure].y)


@compiled
def within(state: State, figures: int, x: int, y: int, reach: int) -> int:
    """Returns those of the figures that are at most so many squares from a square."""
    found = 0
    while figures:
        figure, figures = pop(figures)
        if span(state.figures[figure].x - x, state.figures[figure].y - y) <= reach:
            found |= bit(figure)
    return found


@compiled
def may_face(state: State, figure: int, facing: int, target: int) -> bool:
    """Whether a facing holds the target in front, if there is one."""
    if target == NONE:
        return True
    me, other = state.figures[figure], state.figures[target]
    return not is_behind(facing, other.x - me.x, other.y - me.y)


@compiled
def best_facing(state: State, figure: int, target: int) -> int:
    """Returns the facing with the target in front and the fewest enemies behind, the nearer counting more."""
    me = state.figures[figure]
    best, least = me.facing + 0, FAR * FAR
    for turn in range(4):
        facing = (me.facing + turn) % 4
        exposure, foes = 0, foes_of(state, figure)
        while foes:
            foe, foes = pop(foes)
            dx, dy = state.figures[foe].x - me.x, state.figures[foe].y - me.y
            if is_behind(facing, dx, dy):
                exposure += FAR if span(dx, dy) == 1 else max(1, 20 - span(dx, dy))
            elif not is_behind((facing + 2) % 4, dx, dy):
                exposure += 1  # It is level with the figure, which would rather look straight at it.
        if exposure < least and may_face(state, figure, facing, target):
            best, least = facing, exposure
    return best
