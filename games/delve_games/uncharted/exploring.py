"""Moving, and what a hero finds on the way: trap counters, locks, doors and treasure."""

from __future__ import annotations

from delve_games.buffers import Log, Rng
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.reports import amend
from delve_games.uncharted.board import (
    card_of,
    engaging,
    first_chest,
    locks_beside,
    place_at,
    profile_of,
    put_at,
)
from delve_games.uncharted.combat import attack, can_go_on
from delve_games.uncharted.decks import draw_event
from delve_games.uncharted.paths import Window, find_path, holds, new_window
from delve_games.uncharted.records import (
    CHEST,
    DOOR,
    MAX_HEROES,
    NONE,
    PATH_ROW,
    SQUARES,
    VALUES,
    Blow,
    Config,
    EventCard,
    Happened,
    LockKind,
    Question,
    State,
    Stream,
)
from delve_games.uncharted.reporting import narrate
from delve_games.uncharted.sets import bit, has, pick, pop
from delve_games.uncharted.stocking import reveal_zone


@compiled
def move(state: State, config: Config, x: int, y: int, rng: Rng, log: Log) -> None:
    """Moves the active figure to a square in its reach, after any free strikes."""
    figure, window = state.active, new_window()
    strikers = engaging(state, figure)
    while strikers and can_go_on(state, figure):
        striker, strikers = pop(strikers)
        dice = profile_of(state, config, striker).dice
        attack(state, config, striker, figure, dice, Blow.FREE_STRIKE, rng, log)
    if not can_go_on(state, figure):
        return
    if figure < MAX_HEROES or log.listening:
        find_path(state, config, figure, window, x, y)
    if figure < MAX_HEROES:
        _explore(state, config, figure, window, rng, log)
    else:
        put_at(state, config, figure, place_at(state, config, x, y))
        _report_walk(state, figure, window, 0, window.steps, log)


@compiled
def _explore(state: State, config: Config, hero: int, window: Window, rng: Rng, log: Log) -> None:
    """Walks a hero along the window's path. A live trap ends the move."""
    reported = 0
    for step in range(window.steps):
        x, y = window.path_x[step], window.path_y[step]
        locks = _unknown_locks_beside(state, config, x, y)
        has_counter = holds(window, window.counters, x, y)
        if locks or has_counter or step == window.steps - 1:
            place = place_at(state, config, x, y)
            put_at(state, config, hero, place)
            _report_walk(state, hero, window, reported, step + 1, log)
            reported = step + 1
            while locks:
                lock, locks = pop(locks)
                draw_lock(state, config, lock, rng, log)
            if has_counter:
                dice = config.counter_dice[turn_counter(state, config, hero, place, rng, log)]
                if dice:
                    attack(state, config, NONE, hero, dice, Blow.TRAP, rng, log)
                    return


@compiled
def _report_walk(state: State, figure: int, window: Window, first: int, end: int, log: Log) -> None:
    if log.listening:
        x, y = window.path_x[end - 1], window.path_y[end - 1]
        narrate(state, log, Happened.MOVE, figure, NONE, x, y)
        amend(log, VALUES + 2, end - first)
        for step in range(first, end):
            offset = (window.path_y[step] - y) * PATH_ROW + window.path_x[step] - x
            amend(log, VALUES + 3 + step - first, offset)


@compiled
def _unknown_locks_beside(state: State, config: Config, x: int, y: int) -> int:
    unknown, locks = 0, state.shut
    while locks:
        lock, locks = pop(locks)
        unknown |= (not state.locks[lock - DOOR].known) << lock
    return locks_beside(state, config, unknown, x, y)


@compiled
def turn_counter(state: State, config: Config, hero: int, place: int, rng: Rng, log: Log) -> int:
    """Turns over the counter at a place and takes it away. Returns which it is."""
    zone, traps = state.zones[place // SQUARES], card_of(state, config, place // SQUARES).traps
    for circle in range(traps.count):
        if traps.squares[circle] == place % SQUARES:
            zone.counters &= ~bit(circle)
    counter = pick((bit(config.counter_count) - 1) & ~zone.turned, rng, Stream.TRAPS)
    zone.turned |= bit(counter)
    narrate(state, log, Happened.COUNTER, hero, NONE, counter, 0)
    return counter


@compiled
def draw_lock(state: State, config: Config, target: int, rng: Rng, log: Log) -> None:
    """Draws the card that says what a lock is. A ward is drawn again if no hero can break one."""
    lock = state.locks[target - DOOR]
    while not lock.known:
        lock.card = draw_event(state, Question.LOCK, target, rng, log)
        lock.known = config.breaks_wards or config.events[lock.card].lock != LockKind.WARD
    lock.armed = config.events[lock.card].trap_dice > 0


@inlined
def lock_card(state: State, config: Config, target: int) -> EventCard:
    return config.events[state.locks[target - DOOR].card]


@compiled
def wards_among(state: State, config: Config, locks: int) -> int:
    wards = 0
    while locks:
        lock, locks = pop(locks)
        if state.locks[lock - DOOR].known and lock_card(state, config, lock).lock == LockKind.WARD:
            wards |= bit(lock)
    return wards


@compiled
def try_lock(state: State, config: Config, target: int, rng: Rng, log: Log) -> None:
    """The active hero opens what is unlocked, fights a plain lock, or breaks a ward. Any trap fires first."""
    hero, lock, card = state.active, state.locks[target - DOOR], lock_card(state, config, target)
    if lock.armed:
        lock.armed = False
        narrate(state, log, Happened.LOCK_TRAP, hero, target, lock.card, 0)
        attack(state, config, NONE, hero, card.trap_dice, Blow.TRAP, rng, log)
    dice = profile_of(state, config, hero).dice
    if state.ending or (
        card.lock == LockKind.PLAIN and not attack(state, config, hero, target, dice, Blow.FIGHT, rng, log)
    ):
        return
    narrate(state, log, Happened.OPEN, hero, target, 0, 0)
    if target < CHEST:
        reveal_zone(state, config, target - DOOR, rng, log)
        return
    lock.known, lock.card = False, 0
    state.shut &= ~bit(target)
    state.looted += 1
    state.carriers |= has(deep_chests(config), target) << hero
    state.treasures[hero][draw_treasure(state, config, target, rng, log)] += 1


@inlined
def draw_treasure(state: State, config: Config, chest: int, rng: Rng, log: Log) -> int:
    return config.events[draw_event(state, Question.TREASURE, chest, rng, log)].treasure


@inlined
def deep_chests(config: Config) -> int:
    return -bit(first_chest(config.first_deep_zone))
