"""Where a figure can walk and what it can see, on a window of the map with a bit for each square."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from delve_games.compiled.bits import lowest_bit
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.stack import on_stack
from delve_games.records import Array, Int32, Int64, Record
from delve_games.uncharted.board import (
    card_of,
    door_square,
    foes_of,
    has_in_front,
    layout_of,
    place_in,
    point_of,
    profile_of,
    span,
)
from delve_games.uncharted.records import (
    MAX_HEROES,
    MAX_MOVE,
    MAX_SPAN,
    SQUARES,
    Config,
    State,
    Terrain,
    ZoneCard,
)
from delve_games.uncharted.sets import has, pop

CENTRE = MAX_SPAN
ROWS = 2 * CENTRE + 2
ROW = (1 << ROWS) - 1
# Straight steps come first, so that a path does not zigzag.
STEPS = np.array([(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)], np.int64)


class Window(Record):
    """The map around one square, which is bit CENTRE of row CENTRE."""

    x: Int64
    y: Int64
    steps: Int64  # The last layer of `reached` that is filled, or the length of the path.
    free: Annotated[Array[Int32], ROWS]
    stops: Annotated[Array[Int32], ROWS]  # Squares that end a move.
    counters: Annotated[Array[Int32], ROWS]
    reached: Annotated[Array[Array[Int32]], MAX_MOVE + 1, ROWS]  # In so many steps or fewer.
    path_x: Annotated[Array[Int64], MAX_MOVE]
    path_y: Annotated[Array[Int64], MAX_MOVE]


new_window = on_stack(Window)


@inlined
def holds(window: Window, rows: Array[int], x: int, y: int) -> bool:
    dx, dy = x - window.x, y - window.y
    return span(dx, dy) <= CENTRE and rows[CENTRE + dy] >> (CENTRE + dx) & 1 != 0


@inlined
def _flip(window: Window, rows: Array[int], x: int, y: int) -> None:
    dx, dy = x - window.x, y - window.y
    if span(dx, dy) <= CENTRE:
        rows[CENTRE + dy] ^= 1 << (CENTRE + dx)


@compiled
def look_around(state: State, config: Config, figure: int, window: Window) -> None:
    """Centres the window on a figure, and marks the squares with no wall, furniture or other figure."""
    window.x, window.y = state.figures[figure].x, state.figures[figure].y
    for row in range(ROWS):
        window.free[row] = 0
    for number in range(state.zone_count):
        zone = state.zones[number]
        layout = layout_of(config, zone)
        top, left = zone.y - window.y + CENTRE, zone.x - window.x + CENTRE
        if -MAX_SPAN < left < ROWS:
            for row in range(max(top, 0), min(top + layout.height, ROWS)):
                window.free[row] |= layout.floor[row - top] << (left + MAX_SPAN) >> MAX_SPAN & ROW
            doors = zone.open_doors + 0
            while doors:
                door, doors = pop(doors)
                for square in range(door_square(zone.exit, door), door_square(zone.exit, door + 1)):
                    _flip(window, window.free, zone.x + layout.xs[square], zone.y + layout.ys[square])
    others = state.standing & ~(1 << figure)
    while others:
        other, others = pop(others)
        _flip(window, window.free, state.figures[other].x, state.figures[other].y)


@compiled
def has_clear_line(window: Window, x: int, y: int, to_x: int, to_y: int) -> bool:
    """Whether the squares along a line are free. Where it runs between two squares, one will do."""
    dx, dy = to_x - x, to_y - y
    length = span(dx, dy)
    for step in range(1, length):
        across, down = 2 * dx * step + length, 2 * dy * step + length
        if not (
            holds(window, window.free, x + across // (2 * length), y + down // (2 * length))
            or holds(window, window.free, x + (across - 1) // (2 * length), y + (down - 1) // (2 * length))
        ):
            return False
    return True


@compiled
def in_sight(state: State, window: Window, figures: int, x: int, y: int, reach: int) -> int:
    """Returns those of the figures that are within reach of a square, along a clear line."""
    found = 0
    while figures:
        number, figures = pop(figures)
        figure = state.figures[number]
        if span(figure.x - x, figure.y - y) <= reach and has_clear_line(window, x, y, figure.x, figure.y):
            found |= 1 << number
    return found


@compiled
def _spread(window: Window, old: int, new: int) -> bool:
    """Fills a layer with all that one more step reaches, and returns whether that is anything new.

    A diagonal step needs one of the two squares beside it to be free.
    """
    free, stops, before, after = window.free, window.stops, window.reached[old], window.reached[new]
    after[0] = after[ROWS - 1] = grown = 0
    for row in range(1, ROWS - 1):
        above, here = before[row - 1] & ~stops[row - 1], before[row] & ~stops[row]
        below = before[row + 1] & ~stops[row + 1]
        down_or_up = (above | below) & free[row]
        onward = (here | down_or_up) << 1 | (here | down_or_up) >> 1 | down_or_up
        onward |= (above << 1 | above >> 1) & free[row - 1] | (below << 1 | below >> 1) & free[row + 1]
        fresh = onward & free[row] & ~before[row]
        after[row] = before[row] | fresh
        grown |= fresh
    return grown != 0


@inlined
def _start_at_centre(window: Window) -> None:
    for row in range(ROWS):
        window.reached[0][row] = window.stops[row] = 0
    window.reached[0][CENTRE] = 1 << CENTRE


@compiled
def is_boxed_in(state: State, config: Config, figure: int) -> bool:
    """Whether a figure has no free square to step to."""
    window = new_window()
    look_around(state, config, figure, window)
    _start_at_centre(window)
    return not _spread(window, 0, 1)


@compiled
def stride(state: State, config: Config, figure: int) -> int:
    return max(0, min(profile_of(state, config, figure).move + state.figures[figure].move_bonus, MAX_MOVE))


@compiled
def find_reach(state: State, config: Config, figure: int, window: Window, shun_counters: bool) -> None:
    """Fills `reached` in a window that is centred on the figure. Entering an enemy's front ends a move."""
    _start_at_centre(window)
    foes = foes_of(state, figure)
    while foes:
        number, foes = pop(foes)
        foe = state.figures[number]
        if span(foe.x - window.x, foe.y - window.y) < CENTRE:
            for y in range(foe.y - 1, foe.y + 2):
                for x in range(foe.x - 1, foe.x + 2):
                    window.stops[CENTRE + y - window.y] |= has_in_front(foe, x, y) << (CENTRE + x - window.x)
    if shun_counters:
        for row in range(ROWS):
            window.stops[row] |= window.counters[row]
    window.stops[CENTRE] &= ~(1 << CENTRE)
    window.steps, most = 0, stride(state, config, figure)
    while window.steps < most and _spread(window, window.steps, window.steps + 1):
        window.steps += 1


@compiled
def find_path(state: State, config: Config, figure: int, window: Window, x: int, y: int) -> None:
    """Fills the window's path to a square in reach: the shortest with no trap counter, if there is one."""
    look_around(state, config, figure, window)
    mark_counters(state, config, figure, window)
    find_reach(state, config, figure, window, True)
    if not holds(window, window.reached[window.steps], x, y):
        find_reach(state, config, figure, window, False)
    while holds(window, window.reached[window.steps - 1], x, y):
        window.steps -= 1
    for step in range(window.steps - 1, -1, -1):
        window.path_x[step], window.path_y[step] = x, y
        x, y = _step_back(window, step, x, y)


@compiled
def mark_counters(state: State, config: Config, figure: int, window: Window) -> None:
    for row in range(ROWS):
        window.counters[row] = 0
    if figure < MAX_HEROES:
        for zone in range(state.zone_count):
            traps = card_of(state, config, zone).traps
            for circle in range(traps.count):
                if has(state.zones[zone].counters, circle):
                    x, y = point_of(state, config, place_in(zone, traps.squares[circle]))
                    _flip(window, window.counters, x, y)


@compiled
def _step_back(window: Window, layer: int, x: int, y: int) -> tuple[int, int]:
    best = x, y
    for step in range(len(STEPS)):
        from_x, from_y = x + STEPS[step, 0], y + STEPS[step, 1]
        if (
            holds(window, window.reached[layer], from_x, from_y)
            and not holds(window, window.stops, from_x, from_y)
            and (holds(window, window.free, from_x, y) or holds(window, window.free, x, from_y))
        ):
            best = from_x, from_y
            if not holds(window, window.counters, from_x, from_y):
                break
    return best


@compiled
def prepare(config: Config) -> None:
    """Measures the walk between every two squares of each zone card."""
    window = new_window()
    for number in range(config.card_count):
        card = config.cards[number]
        layout = card.layouts[0]
        for square in range(SQUARES):
            if layout.squares[layout.ys[square]][layout.xs[square]] == square:
                _measure_from(card, square, window)


@compiled
def _measure_from(card: ZoneCard, start: int, window: Window) -> None:
    layout = card.layouts[0]
    window.x, window.y = layout.xs[start], layout.ys[start]
    for row in range(ROWS):
        window.free[row] = 0
    for y in range(layout.height):
        for x in range(layout.width):
            # The only numbered squares that count as rock are doorways.
            if layout.squares[y][x] >= 0 and card.terrain[layout.squares[y][x]] <= Terrain.FLOOR:
                _flip(window, window.free, x, y)
    _start_at_centre(window)
    steps = 0
    while _spread(window, steps % 2, 1 - steps % 2):
        steps += 1
        for row in range(ROWS):
            fresh = window.reached[0][row] ^ window.reached[1][row]
            while fresh:
                square = layout.squares[window.y + row - CENTRE][window.x + lowest_bit(fresh) - CENTRE]
                card.walk[start][square] = card.walk[square][start] = steps
                fresh &= fresh - 1
