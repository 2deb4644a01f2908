"""Writes a position as the typed view of uncharted.proto, whose facings count from 1."""

from __future__ import annotations

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.buffers import Wire
from delve_games.compiled.jit import compiled
from delve_games.compiled.wire import begin, end, field_numbers, put, put_item, put_present, put_signed
from delve_games.uncharted.board import engaging, layout_of, place_in, place_of, point_of, profile_of
from delve_games.uncharted.choices import decision
from delve_games.uncharted.combat import armour_of
from delve_games.uncharted.dungeon import zones_to_come
from delve_games.uncharted.exploring import lock_card
from delve_games.uncharted.goals import goal_in_force
from delve_games.uncharted.paths import is_boxed_in, stride
from delve_games.uncharted.records import (
    CHAMPIONS,
    CHEST,
    DOOR,
    EXITS,
    INSIDE,
    MAX_COMMAND_KINDS,
    MAX_DOORS,
    MAX_HEROES,
    MAX_MINION_KINDS,
    MAX_SPELLS,
    MAX_TREASURES,
    NONE,
    SQUARES,
    Config,
    State,
    Terrain,
)
from delve_games.uncharted.sets import has, pop

VIEW, ZONE = field_numbers(pb.UnchartedView), field_numbers(pb.UnchartedZone)
FIGURE, PILE = field_numbers(pb.UnchartedFigure), field_numbers(pb.UnchartedPile)
LOCK, SQUARE = field_numbers(pb.UnchartedLock), field_numbers(pb.UnchartedSquare)


@compiled
def put_square(wire: Wire, field: int, x: int, y: int) -> None:
    start = begin(wire, field, 1)
    put_signed(wire, SQUARE.x, x)
    put_signed(wire, SQUARE.y, y)
    end(wire, start, 1)


@compiled
def put_members(wire: Wire, field: int, members: int) -> None:
    while members:
        member, members = pop(members)
        put_present(wire, field, member)


@compiled
def put_unless_none(wire: Wire, field: int, value: int) -> None:
    if value != NONE:
        put_present(wire, field, value)


@compiled
def _put_copies(wire: Wire, field: int, value: int, copies: int) -> None:
    for _ in range(copies):
        put_present(wire, field, value)


@compiled
def _put_place(state: State, config: Config, wire: Wire, field: int, place: int) -> None:
    x, y = point_of(state, config, place)
    put_square(wire, field, x, y)


@compiled
def write_view(state: State, config: Config, seat: int, wire: Wire) -> None:
    put(wire, VIEW.phase, decision(state))
    put(wire, VIEW.resume, state.phase if state.phase != decision(state) else 0)
    put_unless_none(wire, VIEW.mover, state.mover)
    put(wire, VIEW.round, state.rounds)
    put(wire, VIEW.last_round, config.rounds)
    put(wire, VIEW.turns, state.turn)
    put(wire, VIEW.zones_to_come, zones_to_come(state, config))
    put_unless_none(wire, VIEW.active, state.active)
    put_unless_none(wire, VIEW.target, state.target)
    put(wire, VIEW.ending, state.ending)
    for zone in range(state.zone_count):
        _write_zone(state, config, zone, wire)
    targets = state.standing | state.piles | state.shut
    while targets:
        target, targets = pop(targets)
        if target >= DOOR:
            _write_lock(state, config, target, wire)
        elif has(state.standing, target):
            _write_figure(state, config, target, wire)
        else:
            start = begin(wire, VIEW.bones)
            put(wire, PILE.id, target)
            put_square(wire, PILE.square, state.figures[target].x, state.figures[target].y)
            end(wire, start)
    _write_goal(state, config, wire)
    _write_overlord(state, config, wire)


@compiled
def _write_goal(state: State, config: Config, wire: Wire) -> None:
    if state.goal_card != NONE:
        put_present(wire, VIEW.goal_card, state.goal_card)
        put(wire, VIEW.goal, goal_in_force(state, config, state.goal_card))
    put_members(wire, VIEW.impossible_goals, state.impossible)
    put_members(wire, VIEW.ruled_out_goals, state.ruled_out)
    put(wire, VIEW.enemies_felled, state.felled)
    put(wire, VIEW.chests_opened, state.looted)
    put_members(wire, VIEW.discards, state.discards)
    put_members(wire, VIEW.seen, state.seen)


@compiled
def _write_overlord(state: State, config: Config, wire: Wire) -> None:
    put(wire, VIEW.overlords_turn, int(state.overlords_turn))
    put(wire, VIEW.commands, state.commands)
    put(wire, VIEW.free_raises, state.raises)
    put(wire, VIEW.card_played, int(state.card_played))
    put(wire, VIEW.hand_size, state.hand_size)
    for kind in range(MAX_COMMAND_KINDS):
        _put_copies(wire, VIEW.hand, kind, state.hand[kind])
        _put_copies(wire, VIEW.played, kind, state.played[kind])
    put_members(wire, VIEW.used_orders, state.used_orders)
    put(wire, VIEW.order, state.order)
    put(wire, VIEW.budgets, state.budgets[0])
    put(wire, VIEW.budgets, state.budgets[1])
    put(wire, VIEW.mustered, state.mustered)
    put(wire, VIEW.bosses_due, state.bosses_due)
    for kind in range(MAX_MINION_KINDS):
        _put_copies(wire, VIEW.waiting, config.heroes + kind, state.waiting[kind])
    put_members(wire, VIEW.bosses_met, state.used_bosses << config.first_boss)


@compiled
def _write_zone(state: State, config: Config, number: int, wire: Wire) -> None:
    zone = state.zones[number]
    card, layout, is_newest = config.cards[zone.card], layout_of(config, zone), number == state.zone_count - 1
    start = begin(wire, VIEW.zones)
    put(wire, ZONE.card, zone.card)
    put(wire, ZONE.exit, 0 if zone.exit == NONE else 1 + (zone.heading + zone.exit) % 4)
    put_unless_none(wire, ZONE.way_out, NONE if is_newest else (zone.way_out - EXITS) // 2 % MAX_DOORS)
    for circle in range(card.traps.count):
        if has(zone.counters, circle):
            _put_place(state, config, wire, ZONE.counters, place_in(number, card.traps.squares[circle]))
    put_members(wire, ZONE.turned_counters, zone.turned)
    put(wire, ZONE.heading, 1 + zone.heading)
    put_square(wire, ZONE.corner, zone.x, zone.y)
    put(wire, ZONE.width, layout.width)
    grid = begin(wire, ZONE.terrain)
    for index in range(layout.width * layout.height):
        square = layout.squares[index // layout.width][index % layout.width]
        side, door = divmod((square - EXITS) // 2, MAX_DOORS)
        terrain = card.terrain[square] if square >= INSIDE else 0
        if EXITS <= square < INSIDE and side == zone.exit and (is_newest or has(zone.open_doors, door)):
            terrain = Terrain.SHUT_DOOR + 0 if is_newest else Terrain.OPEN_DOOR + 0
        put_item(wire, terrain)
    end(wire, grid)
    end(wire, start)


@compiled
def _write_lock(state: State, config: Config, target: int, wire: Wire) -> None:
    lock, card = state.locks[target - DOOR], lock_card(state, config, target)
    start = begin(wire, VIEW.locks)
    put(wire, LOCK.id, target)
    for half in range(2 if target < CHEST else 1):
        _put_place(state, config, wire, LOCK.squares, place_of(state, config, target) + half)
    if lock.known:
        put_present(wire, LOCK.card, lock.card)
        put(wire, LOCK.trap_dice, card.trap_dice if lock.armed else 0)
        put(wire, LOCK.kind, card.lock)
        put(wire, LOCK.dice, card.lock_dice)
        put(wire, LOCK.armour, card.lock_armour)
    end(wire, start)


@compiled
def _write_figure(state: State, config: Config, number: int, wire: Wire) -> None:
    figure, profile = state.figures[number], profile_of(state, config, number)
    start = begin(wire, VIEW.figures)
    put(wire, FIGURE.id, number)
    put(wire, FIGURE.kind, figure.kind)
    put_square(wire, FIGURE.square, figure.x, figure.y)
    put(wire, FIGURE.facing, 1 + figure.facing)
    put(wire, FIGURE.wounds, figure.wounds)
    put(wire, FIGURE.done, state.done >> number & 1)
    put(wire, FIGURE.risen, state.risen >> number & 1)
    put_signed(wire, FIGURE.move_bonus, figure.move_bonus)
    put_signed(wire, FIGURE.dice_bonus, figure.dice_bonus)
    put(wire, FIGURE.armour_bonus, figure.armour_bonus)
    if profile.spells:
        for spell in range(MAX_SPELLS):
            put_present(wire, FIGURE.recharge, state.recharge[number][spell])
    if number < MAX_HEROES:
        for treasure in range(MAX_TREASURES):
            _put_copies(wire, FIGURE.treasures, treasure, state.treasures[number][treasure])
        put(wire, FIGURE.feat_used, state.feats_used >> number & 1)
        put(wire, FIGURE.carrier, state.carriers >> number & 1)
        put(wire, FIGURE.boxed_in, int(is_boxed_in(state, config, number)))
    put(wire, FIGURE.role, 1 + (number >= MAX_HEROES) + (number >= CHAMPIONS))
    put(wire, FIGURE.zone, figure.place // SQUARES)
    put(wire, FIGURE.move, stride(state, config, number))
    put(wire, FIGURE.dice, profile.dice)
    put(wire, FIGURE.armour, armour_of(state, config, number))
    put_members(wire, FIGURE.engaged_by, engaging(state, number))
    end(wire, start)
