"""Checks a typed view, and turns it back into an observation.

What follows from other fields (the zones' grids, the mover, a figure's dice, the size of the hand) is not
read here. `delve_games.described` refuses such a field if it is given and wrong. A door whose lock is not
known may be left out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.buffers import NOBODY, Log
from delve_games.game import Configuration
from delve_games.positions import require, within
from delve_games.records import Array, Bytes
from delve_games.uncharted import board, choices, dungeon, goals, stocking
from delve_games.uncharted.components import MAX_LEVEL
from delve_games.uncharted.hidden import possible_goal_cards
from delve_games.uncharted.powers import MAX_BONUS
from delve_games.uncharted.records import (
    CHAMPIONS,
    CHEST,
    DOOR,
    EVENT_CARDS,
    EXITS,
    FATAL,
    FIGURES,
    HEROES,
    MAX_BOSS_KINDS,
    MAX_CHESTS,
    MAX_COMMAND_KINDS,
    MAX_DOORS,
    MAX_HEROES,
    MAX_SPELLS,
    MAX_ZONES,
    NONE,
    SQUARES,
    STARTING_HAND,
    TARGETS,
    Config,
    Ending,
    Goal,
    LockKind,
    Phase,
    State,
    Terrain,
)
from delve_games.uncharted.sets import bit, has, size
from delve_games.wording import count_of

MAX_COUNT = 10_000
"""The most turns, or enemies felled, that a view may give. No game comes near it."""
MAX_WAITING = 40
_UNHEARD_LOG = Log.new()


def read_view(configuration: Configuration, view: pb.UnchartedView, seat: int) -> Bytes:
    config: Config = configuration.kernel.config
    observation = np.zeros(configuration.kernel.state_bytes, np.uint8)
    state = State.over(observation)
    state.seen = _set_of("seen", view.seen, 0, EVENT_CARDS - 1)
    state.discards = _set_of("discards", view.discards, 0, EVENT_CARDS - 1)
    require(not state.discards & ~state.seen, "every card in discards must also be in seen")
    read_zones(state, config, view)
    _read_locks(state, config, view)
    _read_figures(state, config, view, len(configuration.components.treasures))
    _read_phase(state, config, view)
    _read_stocking(state, config, view)
    _read_overlord(state, config, view, seat)
    _read_goal(state, config, view, seat)
    state.mover = NOBODY if state.ending else choices.decider(state, config)
    require(state.mover < config.seats, "the Invisible Overlord is never asked, but this is its decision")
    return observation


def _set_of(field: str, members: Iterable[int], low: int, high: int) -> int:
    return sum({bit(within(f"each of {field}", member, low, high)) for member in members})


def _tally(field: str, items: Iterable[int], counts: Array[int], first: int, kinds: int, most: int) -> None:
    for item, count in Counter(items).items():
        kind = within(f"each of {field}", item, first, first + kinds - 1) - first
        counts[kind] = within(f"the count of {item} in {field}", count, 0, most)


def read_zones(state: State, config: Config, view: pb.UnchartedView) -> None:
    within("the number of zones, with the starting tile,", len(view.zones), 2, config.zones + 1)
    dungeon.lay_starting_tile(state)
    for number, message in enumerate(view.zones[1:], 1):
        where, last = f"zones[{number}]", state.zones[number - 1]
        doors = config.cards[last.card].doors[last.exit]
        door = within(f"zones[{number - 1}].way_out", view.zones[number - 1].way_out, 0, doors - 1)
        within(f"{where}.card", message.card, 1, config.card_count - 1)
        require(has(dungeon.unused_cards(state, config), message.card), f"{where} repeats a group")
        require(dungeon.try_card(state, config, last.exit, door, message.card), f"{where} overlaps another")
        dungeon.join_zones(state, config, door, _UNHEARD_LOG)
        zone, card = state.zones[number], config.cards[message.card]
        if number < config.zones:
            zone.exit = (within(f"{where}.exit", message.exit, 1, 4) - 1 - zone.heading) % 4
            require(dungeon.leads_on(state, config, zone.exit), f"{where} has no way on through that exit")
            state.shut |= (bit(card.doors[zone.exit]) - 1) << DOOR
        circles = [board.place_in(number, square) for square in card.traps.squares[: card.traps.count]]
        points = [board.point_of(state, config, place) for place in circles]
        for square in message.counters:
            require((square.x, square.y) in points, f"{where} has a counter that is on no trap circle")
            zone.counters |= bit(points.index((square.x, square.y)))
        zone.turned = _set_of(
            f"{where}.turned_counters", message.turned_counters, 0, config.counter_count - 1
        )
        require(size(zone.counters) + size(zone.turned) <= len(circles), f"{where} has too many counters")


def chests_on(state: State, config: Config) -> int:
    """Returns the set of all the chests on the map, open or shut."""
    chests = 0
    for zone in range(1, state.zone_count):
        chests |= (bit(board.card_of(state, config, zone).chests.count) - 1) << board.first_chest(zone)
    return chests


def _read_locks(state: State, config: Config, view: pb.UnchartedView) -> None:
    chests, listed = chests_on(state, config), Counter(message.id for message in view.locks)
    for message in view.locks:
        target = within("a lock's id", message.id, DOOR, TARGETS - 1)
        require(has(state.shut | chests, target), f"no door or chest has the id {target}")
        require(listed[target] == 1, f"lock {target} is in locks twice. Give each door or chest once")
        state.shut |= bit(target)
        if message.HasField("card"):
            lock = state.locks[target - DOOR]
            lock.card = within(f"the card of lock {target}", message.card, 0, EVENT_CARDS - 1)
            card = config.events[lock.card]
            require(has(state.seen, lock.card), f"the card of lock {target} must be in seen")
            require(config.breaks_wards or card.lock != LockKind.WARD, "this party never meets a ward")
            require(message.trap_dice in (0, card.trap_dice), f"lock {target} has another card's trap")
            lock.known, lock.armed = True, message.trap_dice > 0
    state.looted = size(chests) - size(state.shut >> CHEST)


def _read_figures(state: State, config: Config, view: pb.UnchartedView, treasures: int) -> None:
    first = int(config.first_boss)
    state.used_bosses = _set_of("bosses_met", view.bosses_met, first, first + MAX_BOSS_KINDS - 1) >> first
    require(not state.used_bosses & ~config.allowed_bosses, "bosses_met has one that this party cannot meet")
    state.bosses_met = within("the number of bosses_met", size(state.used_bosses), 0, config.bosses)
    for message in view.figures:
        number = within("a figure's id", message.id, 0, FIGURES - 1)
        require(not has(state.standing, number), f"two figures have the id {number}")
        place = _floor_at(state, config, message.square, f"figure {number}")
        require(
            not board.is_taken(state, place),
            f"figure {number} shares its square with another, at x {message.square.x}, y {message.square.y}",
        )
        state.standing |= bit(number)
        board.put_at(state, config, number, place)
        _read_figure(state, config, message, is_over=view.phase == pb.UNCHARTED_PHASE_OVER)
        if number < MAX_HEROES:
            _read_hero(state, config, message, treasures)
    require(
        state.standing & HEROES == bit(config.heroes) - 1,
        f"the party must be {count_of(config.heroes, 'hero')}. Correct figures, or the option heroes",
    )
    for pile in view.bones:
        number = within("a pile's id", pile.id, CHAMPIONS, FIGURES - 1)
        require(not has(state.standing | state.piles, number), f"the id {number} is used twice")
        state.piles |= bit(number)
        board.put_at(state, config, number, _floor_at(state, config, pile.square, f"pile {number}"))


def _floor_at(state: State, config: Config, square: pb.UnchartedSquare, what: str) -> int:
    place = board.place_at(state, config, square.x, square.y)
    advice = f"at x {square.x}, y {square.y}. Count east and south from the starting tile's north-west square"
    require(place != NONE, f"{what} is off the map, {advice}")
    zone, number = state.zones[place // SQUARES], place % SQUARES
    side, door = divmod((number - EXITS) // 2, MAX_DOORS)
    is_floor = config.cards[zone.card].terrain[number] == Terrain.FLOOR
    require(
        is_floor or (side == zone.exit and has(zone.open_doors, door)), f"{what} is not on floor, {advice}"
    )
    return place


def _read_figure(state: State, config: Config, message: pb.UnchartedFigure, *, is_over: bool) -> None:
    number, figure, where = message.id, state.figures[message.id], f"figure {message.id}"
    if number < MAX_HEROES:
        require(message.kind == number < config.heroes, f"{where} must be the hero of that kind")
    elif number < CHAMPIONS:
        is_met = message.kind >= config.first_boss and has(
            state.used_bosses, message.kind - int(config.first_boss)
        )
        require(is_met and number - MAX_HEROES < state.bosses_met, f"{where} must be one of bosses_met")
    else:
        within(f"the kind of {where}", message.kind, config.heroes, config.first_boss - 1)
    figure.kind, figure.facing = message.kind, within(f"the facing of {where}", message.facing, 1, 4) - 1
    most = FATAL - 1 + (is_over and number < MAX_HEROES) if number < CHAMPIONS else 0
    figure.wounds = within(f"the wounds of {where}", message.wounds, 0, most)
    figure.move_bonus = within(f"the move_bonus of {where}", message.move_bonus, -MAX_BONUS, MAX_BONUS)
    figure.dice_bonus = within(f"the dice_bonus of {where}", message.dice_bonus, -MAX_BONUS, MAX_BONUS)
    figure.armour_bonus = within(f"the armour_bonus of {where}", message.armour_bonus, 0, MAX_BONUS)
    require(number >= CHAMPIONS or not message.risen, f"{where} is no minion, so it cannot have risen")
    state.done |= message.done << number
    state.risen |= message.risen << number
    require(len(message.recharge) <= MAX_SPELLS, f"{where} has more recharges than there can be spells")
    for spell, rounds in enumerate(message.recharge):
        most = config.powers[spell].recharge + 1 if has(config.profiles[figure.kind].spells, spell) else 0
        if within(f"recharge[{spell}] of {where}", rounds, 0, most):
            state.recharge[number][spell] = rounds


def _read_hero(state: State, config: Config, message: pb.UnchartedFigure, treasures: int) -> None:
    hero, figure = message.id, state.figures[message.id]
    _tally(
        "a hero's treasures", message.treasures, state.treasures[hero], 0, treasures, MAX_ZONES * MAX_CHESTS
    )
    state.feats_used |= message.feat_used << hero
    state.carriers |= message.carrier << hero
    require(state.looted or not message.carrier, "a hero is a carrier, but no chest is open")
    beside = board.locks_beside(state, config, state.shut, figure.x, figure.y)
    for target in range(DOOR, TARGETS):
        if has(beside, target):
            x, y = board.point_of(state, config, board.place_of(state, config, target))
            require(
                state.locks[target - DOOR].known,
                f"lock {target} is beside a hero, so it needs its card or its kind, in locks. "
                f"It is at x {x}, y {y}",
            )


def _read_phase(state: State, config: Config, view: pb.UnchartedView) -> None:
    is_stocking = within("phase", view.phase, Phase.MUSTER, Phase.OVER) in (Phase.MUSTER, Phase.BOSS)
    phase = state.phase = (
        within("resume", view.resume, Phase.SETUP, Phase.FACE) if is_stocking else view.phase
    )
    require(phase not in (Phase.MUSTER, Phase.BOSS), "resume cannot be MUSTER or BOSS")
    is_over, is_setup = phase == Phase.OVER, phase == Phase.SETUP
    state.ending = within("ending", view.ending, int(is_over), len(Ending) if is_over else 0)
    state.rounds = within("round", view.round, int(not is_setup), 0 if is_setup else config.rounds)
    state.turn = within("turns", view.turns, 0, MAX_COUNT)
    state.overlords_turn = view.overlords_turn
    state.active = state.target = NONE
    if Phase.MOVE <= phase <= Phase.FACE:
        require(view.HasField("active"), "this phase needs an active figure")
        state.active = within("active", view.active, 0, FIGURES - 1)
        require(has(state.standing, state.active), "the active figure is not on the map")
        if view.active < MAX_HEROES:
            require(has(state.done, view.active), "the active hero must be marked done")
            require(not view.overlords_turn, "a hero is active in the Overlord's turn")
        require(is_stocking or phase != Phase.FACE or config.choose_facing, "FACE needs choose_facing")
        if view.HasField("target"):
            state.target = within("target", view.target, 0, FIGURES - 1)
            require(has(board.foes_of(state, state.active), state.target), "the target is no enemy")
    elif not is_over:
        require(view.overlords_turn == (phase == Phase.COMMAND), "overlords_turn does not fit the phase")
        require(view.overlords_turn or choices.ready_heroes(state), "every hero has had a turn")


def _read_stocking(state: State, config: Config, view: pb.UnchartedView) -> None:
    require(len(view.budgets) <= 2, "there are at most two budgets")
    require(
        bool(view.budgets) == (Phase(view.phase) == Phase.MUSTER), "budgets are for the phase MUSTER alone"
    )
    for card, budget in enumerate(view.budgets):
        state.budgets[card] = within(f"budgets[{card}]", budget, 1 if card else config.cheapest, MAX_LEVEL)
    require(not state.budgets[1] or state.budgets[0] < 2 * config.cheapest, "the first budget pays for two")
    state.mustered = within("mustered", view.mustered, 0, int(len(view.budgets) == 1))
    most = stocking.bosses_left(state, config) if Phase(view.phase) in (Phase.MUSTER, Phase.BOSS) else 0
    state.bosses_due = within("bosses_due", view.bosses_due, int(Phase(view.phase) == Phase.BOSS), most)
    kinds = int(config.first_boss - config.heroes)
    _tally("waiting", view.waiting, state.waiting, int(config.heroes), kinds, MAX_WAITING)
    has_entered = board.figures_in_zone(state, state.standing & HEROES, state.zone_count - 1)
    require(not (has_entered and stocking.is_stocking(state)), "a hero is in the zone that is being stocked")


def commands_drawn(config: Config, view: pb.UnchartedView) -> int:
    """Returns how many Command cards the Overlord has drawn so far."""
    return 0 if config.invisible else STARTING_HAND + max(0, view.round - (int(view.ending) != Ending.TIMER))


def _read_overlord(state: State, config: Config, view: pb.UnchartedView, seat: int) -> None:
    most = max(card.amount for card in config.command_cards) if view.overlords_turn else 0
    state.commands = within(
        "commands", view.commands, 0, most + config.commands if view.overlords_turn else 0
    )
    state.raises, state.card_played = within("free_raises", view.free_raises, 0, most), view.card_played
    state.used_orders = _set_of("used_orders", view.used_orders, 0, config.order_count - 1)
    state.order = within("order", view.order, 0, config.order_count - 1)
    drawn = commands_drawn(config, view)
    state.hand_size = drawn - within("the number of cards played", len(view.played), 0, drawn)
    held = state.hand_size if seat == config.overlord else 0
    require(len(view.hand) == held, f"this seat must see {held} cards in hand or hand_names")
    _tally("hand", view.hand, state.hand, 0, MAX_COMMAND_KINDS, drawn)
    _tally("played", view.played, state.played, 0, MAX_COMMAND_KINDS, drawn)
    for kind, card in enumerate(config.command_cards):
        require(
            state.hand[kind] + state.played[kind] <= card.copies, f"Command card {kind} has too few copies"
        )


def _read_goal(state: State, config: Config, view: pb.UnchartedView, seat: int) -> None:
    state.felled = within("enemies_felled", view.enemies_felled, 0, MAX_COUNT)
    state.impossible = _set_of("impossible_goals", view.impossible_goals, Goal.KILL_ALL + 1, len(Goal))
    state.ruled_out = _set_of("ruled_out_goals", view.ruled_out_goals, Goal.KILL_ALL, len(Goal))
    if not state.ending and not stocking.is_stocking(state):
        state.impossible |= goals.goals_disproved(state, config)
        state.ruled_out |= goals.goals_met(state, config)
    cards = possible_goal_cards(state, config)
    require(cards, "no Event card is left that could hold the heroes' goal")
    state.goal_card = NONE
    is_shown = bool(seat < config.overlord or state.ending)
    require(
        view.HasField("goal_card") == is_shown,
        "give goal or goal_card for the heroes, and for the Overlord only at the end",
    )
    if is_shown:
        state.goal_card = within("goal_card", view.goal_card, 0, EVENT_CARDS - 1)
        require(has(cards, state.goal_card), "the goal card has been seen, or its goal has been met")
