"""Laying zones and rolling for their doors, so that zones never overlap and a way on always exists.

A side is open if no zone lies beyond the line of its wall. Any card fits against such a side, and the far
side of that card is then open too. Every group has a card with a door there, so a dungeon with an open side
can always be finished. A side that is not open is allowed if, at each of its doors, some card fits that has
an open side.
"""

from __future__ import annotations

from delve_games.buffers import Log, Rng
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.reports import amend
from delve_games.uncharted.board import (
    card_of,
    door_square,
    layout_of,
    place_at,
    place_in,
    point_of,
)
from delve_games.uncharted.decks import roll_for_map
from delve_games.uncharted.records import (
    DOOR,
    DOORS,
    EAST,
    ENTRY,
    GROUPS,
    NONE,
    NORTH,
    SOUTH,
    SQUARES,
    VALUES,
    WEST,
    Config,
    Happened,
    State,
    Stream,
    Terrain,
)
from delve_games.uncharted.reporting import announce, narrate
from delve_games.uncharted.sets import bit, pick

GROUP_COUNT = len(GROUPS)


@inlined
def is_complete(state: State, config: Config) -> bool:
    return state.zone_count > config.zones


@compiled
def lay_starting_tile(state: State) -> None:
    """Lays the starting tile, with its north-west square at 0, 0 and its door to the north."""
    state.zones[0].x = state.zones[0].y = -1
    state.zone_count = 1


@compiled
def lay_next_zone(state: State, config: Config, door: int, rng: Rng, log: Log) -> None:
    """Draws a card that fits, lays it against a door of the newest zone, and rolls for its own doors."""
    old, cards = state.zone_count - 1, unused_cards(state, config)
    while True:
        groups = 0
        for group in range(GROUP_COUNT):
            groups |= (config.groups[group] & cards != 0) << group
        card = pick(config.groups[pick(groups, rng, Stream.ZONES)] & cards, rng, Stream.ZONES)
        cards &= ~bit(card)
        if try_card(state, config, state.zones[old].exit, door, card) and _has_way_on(state, config):
            break
        _take_back(state)
    announce(state, log, Happened.ZONE, old + 1, card)
    join_zones(state, config, door, log)
    if not is_complete(state, config):
        _roll_for_doors(state, config, rng, log)


@compiled
def unused_cards(state: State, config: Config) -> int:
    """Returns the cards of the groups that no zone has come from."""
    cards = bit(config.card_count) - 2
    for zone in range(1, state.zone_count):
        cards &= ~config.groups[card_of(state, config, zone).group]
    return cards


@compiled
def try_card(state: State, config: Config, side: int, door: int, card: int) -> bool:
    """Lays a card with its red arrow on a door of the newest zone. Returns whether it overlaps no other."""
    old, zone = state.zone_count - 1, state.zones[state.zone_count]
    x, y = point_of(state, config, place_in(old, door_square(side, door)))
    zone.card, zone.heading, zone.exit = card, (state.zones[old].heading + side) % 4, NONE
    layout = layout_of(config, zone)
    zone.x, zone.y = x - layout.xs[ENTRY], y - layout.ys[ENTRY]
    state.zone_count += 1
    fits = True
    for other in range(old):
        fits = fits and _is_apart(state, config, other)
    return fits


@compiled
def _take_back(state: State) -> None:
    state.zone_count -= 1
    zone = state.zones[state.zone_count]
    zone.card = zone.heading = zone.x = zone.y = zone.exit = 0


@compiled
def _is_apart(state: State, config: Config, other: int) -> bool:
    """Whether another zone lies wholly beyond a wall of the newest. They may share that wall."""
    new, old = state.zones[state.zone_count - 1], state.zones[other]
    mine, theirs = layout_of(config, new), layout_of(config, old)
    return not (
        1 - theirs.width < old.x - new.x < mine.width - 1
        and 1 - theirs.height < old.y - new.y < mine.height - 1
    )


@compiled
def _is_open(state: State, config: Config, side: int) -> bool:
    """Whether a side of the newest zone has doors, and no zone reaches beyond the line of its wall."""
    new = state.zones[state.zone_count - 1]
    mine, wall = layout_of(config, new), (new.heading + side) % 4
    for other in range(state.zone_count - 1):
        old = state.zones[other]
        theirs = layout_of(config, old)
        if (
            (wall == NORTH and old.y < new.y)
            or (wall == EAST and old.x + theirs.width > new.x + mine.width)
            or (wall == SOUTH and old.y + theirs.height > new.y + mine.height)
            or (wall == WEST and old.x < new.x)
        ):
            return False
    return config.cards[new.card].doors[side] > 0


@compiled
def _some_card_opens_out(state: State, config: Config, side: int, door: int) -> bool:
    cards = unused_cards(state, config)
    found = False
    for card in range(config.card_count):
        if cards >> card & 1 and not found:
            if try_card(state, config, side, door, card):
                for onward in range(4):
                    found = found or is_complete(state, config) or _is_open(state, config, onward)
            _take_back(state)
    return found


@compiled
def leads_on(state: State, config: Config, side: int) -> bool:
    """Whether the dungeon can be finished through each of the doors on a side of the newest zone."""
    if _is_open(state, config, side):
        return True
    doors = card_of(state, config, state.zone_count - 1).doors[side]
    leads = doors > 0
    for door in range(doors):
        leads = leads and _some_card_opens_out(state, config, side, door)
    return leads


@compiled
def _has_way_on(state: State, config: Config) -> bool:
    found = is_complete(state, config)
    for side in range(4):
        found = found or leads_on(state, config, side)
    return found


@compiled
def join_zones(state: State, config: Config, first: int, log: Log) -> None:
    """Opens the door that the newest zone was laid against, and any others that touch it. Seals the rest."""
    number = state.zone_count - 2
    zone, heading = state.zones[number], state.zones[number + 1].heading
    dx, dy = int(heading == EAST) - int(heading == WEST), int(heading == SOUTH) - int(heading == NORTH)
    zone.way_out = door_square(zone.exit, first)
    for door in range(config.cards[zone.card].doors[zone.exit]):
        for square in range(door_square(zone.exit, door), door_square(zone.exit, door + 1)):
            x, y = point_of(state, config, place_in(number, square))
            beyond = place_at(state, config, x + dx, y + dy)
            if beyond // SQUARES == number + 1 and (
                card_of(state, config, number + 1).terrain[beyond % SQUARES] == Terrain.FLOOR
            ):
                zone.open_doors |= bit(door)
        if door != first:
            kind = Happened.OPEN if zone.open_doors & bit(door) else Happened.SEAL
            narrate(state, log, kind, NONE, DOOR + door, 0, 0)
        lock = state.locks[door]
        lock.known, lock.armed, lock.card = False, False, 0
    state.shut &= ~DOORS


@compiled
def _roll_for_doors(state: State, config: Config, rng: Rng, log: Log) -> None:
    zone = state.zones[state.zone_count - 1]
    card, roll = config.cards[zone.card], roll_for_map(rng)
    while not leads_on(state, config, card.faces[roll - 1]):
        roll = roll_for_map(rng)
    zone.exit = card.faces[roll - 1]
    state.shut |= (bit(card.doors[zone.exit]) - 1) << DOOR
    announce(state, log, Happened.DOORS, roll, (zone.heading + zone.exit) % 4)
    amend(log, VALUES + 2, card.doors[zone.exit])


@compiled
def zones_to_come(state: State, config: Config) -> int:
    """Returns the zones yet to be laid. `zone_count` includes the starting tile; `config.zones` does not."""
    return config.zones + 1 - state.zone_count
