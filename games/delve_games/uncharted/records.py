"""The state of a game, and the constant record of its components."""

from __future__ import annotations

from enum import IntEnum
from typing import Annotated

from delve_games.buffers import Position
from delve_games.records import Array, Bool, Float32, Int8, Int16, Int32, Int64, Record

NONE = -1

# A figure's number says what it is: heroes come first, then bosses, then minions and their bones.
MAX_HEROES, MAX_BOSSES, FIGURES = 4, 2, 32
CHAMPIONS = MAX_HEROES + MAX_BOSSES
"""The figures that keep wounds and may cast spells."""
HEROES = (1 << MAX_HEROES) - 1
MINIONS = (1 << FIGURES) - (1 << CHAMPIONS)
ENEMIES = (1 << FIGURES) - 1 - HEROES
BOSSES = ENEMIES - MINIONS

MAX_ZONES = 8
GROUPS = "ABCDEFGH"
MAX_ZONE_CARDS = 56
MAX_SPAN = 12
"""The most squares across a zone card's grid, with its walls."""
MAX_DOORS, MAX_CHESTS, MAX_TRAPS, MAX_SPOTS, MAX_BONES = 3, 2, 3, 8, 3
"""The most of each on one zone card. The doors are those of one side."""

# A target is a figure, an exit door of the newest zone, or a chest of any zone.
DOOR = FIGURES  # + door
CHEST = DOOR + MAX_DOORS  # + (zone - 1) * MAX_CHESTS + chest
TARGETS = CHEST + MAX_ZONES * MAX_CHESTS
DOORS = (1 << CHEST) - (1 << DOOR)

# A card numbers its squares. Each door has two, the left one first for whoever walks onward through it.
ENTRY = 0
EXITS = 2  # + (side * MAX_DOORS + door) * 2, where side counts quarter turns clockwise from straight ahead
INSIDE = EXITS + 4 * MAX_DOORS * 2
SQUARES = 128
"""A place is a square of the dungeon, as zone * SQUARES + square."""

EVENT_CARDS = 24
MAX_MINION_KINDS, MAX_BOSS_KINDS = 12, 12
MAX_COMMAND_KINDS, MAX_ORDERS, MAX_COUNTERS = 12, 24, 12
MAX_LINEUP = 4
MAX_LINEUPS = 444
MAX_MOVE, MAX_DICE, MAX_ARMOUR, MAX_HITS = 10, 9, 5, 4
MIN_DICE = 2
INJURED, FATAL = 3, 5
STARTING_HAND = 3

# Spells, treasures, feats and hindrances are all powers, numbered in that order.
MAX_SPELLS, MAX_TREASURES = 12, 8
TREASURE = MAX_SPELLS
FEAT = TREASURE + MAX_TREASURES  # + hero
HINDRANCE = FEAT + MAX_HEROES  # + kind of Command card
POWERS = HINDRANCE + MAX_COMMAND_KINDS

NORTH, EAST, SOUTH, WEST = range(4)
"""Facings and headings. x grows to the east, and y to the south."""
COMPASS = ("north", "east", "south", "west")

SHARED_FEATURES, HERO_FEATURES, ENEMY_FEATURES, FEATURED_ENEMIES = 65, 18, 16, 8
EXTRA_SHARED_FEATURES, EXTRA_HERO_FEATURES = 135, 36

VALUES = 4
"""Where an event's own values begin: after a figure and a target, each with its kind."""
PATH_ROW = 64
"""An event holds an offset on the map as dy * PATH_ROW + dx."""


class Stream(IntEnum):
    """A stream of random numbers, by what it draws."""

    DICE = 0
    ZONES = 1
    EVENTS = 2
    COMMANDS = 3
    TRAPS = 4
    ORDERS = 5
    MAP_DICE = 6  # Doors and bosses, so that a fight does not change the dungeon.


# The rest of the enums have the numbers of their twins in uncharted.proto.


class Phase(IntEnum):
    """The kind of decision that is due."""

    SETUP = 1  # Nothing to decide: it lasts while the first zone is stocked.
    MUSTER = 2  # This and the next are never stored. They put off the stored phase: see `choices.decision`.
    BOSS = 3
    HERO = 4
    INTERRUPT = 5
    COMMAND = 6
    MOVE = 7
    ACT = 8
    SECOND_SPELL = 9
    FACE = 10
    OVER = 11


class Goal(IntEnum):
    """A goal of the heroes."""

    KILL_ALL = 1
    KILL_BOSS = 2
    REACH = 3
    ESCAPE = 4
    PLUNDER = 5
    SLAY = 6
    CLEANSE = 7


class Ending(IntEnum):
    """The way that a game ended."""

    GOAL = 1
    CRIPPLED = 2
    TIMER = 3


class Effect(IntEnum):
    """The effect of a power."""

    STRIKE = 1
    SLOW = 2
    DREAD = 3  # Those up to here are aimed at enemies.
    HEAL = 4
    ARMOUR = 5
    HASTE = 6
    MIGHT = 7
    BREAK_WARD = 8


class Command(IntEnum):
    """The effect of a Command card."""

    COMMANDS = 1
    RAISE = 2
    HINDER = 3
    INTERRUPT = 4


class LockKind(IntEnum):
    """A kind of lock on a door or a chest."""

    UNLOCKED = 1
    PLAIN = 2
    WARD = 3


class Tactic(IntEnum):
    """The way that an order has the enemies attack."""

    ATTACK = 1
    SURROUND = 2
    PIN = 3


class Quarry(IntEnum):
    """The hero whom an order singles out."""

    WOUNDED = 1
    WEAKEST = 2
    SPELLCASTER = 3
    NEAREST = 4
    FOREMOST = 5


class Terrain(IntEnum):
    """The contents of a square of the map."""

    ROCK = 0
    FLOOR = 1
    FURNITURE = 2
    CHEST = 3
    ALTAR = 4
    OPEN_DOOR = 5  # Only views have these two. On a card, a doorway is rock.
    SHUT_DOOR = 6


class Blow(IntEnum):
    """A kind of attack."""

    FIGHT = 1
    SHOT = 2
    FREE_STRIKE = 3
    POWER = 4
    TRAP = 5


class Question(IntEnum):
    """The reason that an Event card was drawn."""

    TRAPS = 1
    MINIONS = 2
    LOCK = 3
    TREASURE = 4


class Happened(IntEnum):
    """The kinds of event. `events.FIELDS` names their values."""

    GOAL = 1
    FALLBACK = 2
    ROUND = 3
    OVERLORD = 4
    ZONE = 5
    DOORS = 6
    EVENT_CARD = 7
    SHUFFLE = 8
    BOSS_ROLL = 9
    PLACE = 10
    REPLACE = 11
    OVERFLOW = 12
    TURN = 13
    MOVE = 14
    FACE = 15
    ATTACK = 16
    WOUND = 17
    BONES = 18
    DESTROY = 19
    RAISE = 20
    POWER = 21
    AFFECT = 22
    OPEN = 23
    SEAL = 24
    COUNTER = 25
    LOCK_TRAP = 26
    PLAY = 27
    DRAW = 28
    ORDER = 29
    END = 30


class Figure(Record):
    """A hero, boss or minion. It is all zeros off the board, and a pile of bones keeps only its place."""

    place: Int16  # The same square as x and y.
    x: Int8
    y: Int8
    kind: Int8  # Its profile.
    facing: Int8
    wounds: Int8
    move_bonus: Int8  # Until it has had its next chance to move.
    dice_bonus: Int8  # Until the end of its next turn.
    armour_bonus: Int8  # Until its side's next turn begins.


class Zone(Record):
    """A zone card that has been laid."""

    card: Int8
    heading: Int8  # The way that its red arrow points.
    x: Int8  # Of the north-west corner of its grid.
    y: Int8
    exit: Int8  # The side with the doors, as in EXITS, or NONE in the last zone.
    way_out: Int8  # The square of the door that the next zone was laid against.
    open_doors: Int8  # A bit for each.
    counters: Int8  # A bit for each trap circle with a counter face down on it.
    turned: Int16  # A bit for each trap counter that has been turned over here.


class Lock(Record):
    """The lock of a door or a chest."""

    known: Bool
    card: Int8  # The Event card that says what it is.
    armed: Bool  # Whether it has a trap that has yet to fire.


class State(Position):
    """A position of the game."""

    phase: Int8
    ending: Int8
    rounds: Int8  # Begun.
    # Sets of targets, with a bit for each.
    standing: Int64
    piles: Int64
    done: Int64  # Those that have had their turn in this round.
    risen: Int64  # Those that wait for the Overlord's next turn.
    shut: Int64  # Doors and chests.
    # Sets of cards.
    discards: Int32
    seen: Int32  # The Event cards that have ever been face up.
    used_orders: Int32
    used_bosses: Int16
    # The goal. Only the card is secret: the two sets of goals are worked out for all of them alike.
    goal_card: Int8
    impossible: Int16
    ruled_out: Int16  # Those that would have ended the game by now.
    felled: Int16
    looted: Int8
    carriers: Int8  # The heroes who have opened a chest in the far half of the dungeon.
    bosses_met: Int8
    # The turn.
    overlords_turn: Bool
    active: Int8  # The figure that is taking its turn, or NONE.
    target: Int8  # The enemy that it must end up facing, or NONE.
    commands: Int8
    raises: Int8  # Those that cost no command.
    card_played: Bool  # In this turn. For the Invisible Overlord: whether it has interrupted in this round.
    order: Int8  # The Invisible Overlord's latest card.
    hand_size: Int8
    hand: Annotated[Array[Int8], MAX_COMMAND_KINDS]  # A count of each kind, like the next.
    played: Annotated[Array[Int8], MAX_COMMAND_KINDS]
    # Stocking the newest zone.
    budgets: Annotated[Array[Int8], 2]  # The levels of the Event cards that have yet to be spent.
    bosses_due: Int8
    mustered: Int8  # The minions that its own cards have bought.
    waiting: Annotated[Array[Int8], MAX_MINION_KINDS]  # Minions with no spot so far.
    # The board.
    zone_count: Int8  # With the starting tile, which is zone 0.
    zones: Annotated[Array[Zone], MAX_ZONES + 1]
    locks: Annotated[Array[Lock], TARGETS - DOOR]
    figures: Annotated[Array[Figure], FIGURES]
    recharge: Annotated[Array[Array[Int8]], CHAMPIONS, MAX_SPELLS]  # Rounds to begin before it is ready.
    treasures: Annotated[Array[Array[Int8]], MAX_HEROES, MAX_TREASURES]
    feats_used: Int8


class Layout(Record):
    """A zone card, turned to one heading."""

    width: Int8
    height: Int8
    floor: Annotated[Array[Int16], MAX_SPAN]  # For each row, a bit for each square that can be stood on.
    squares: Annotated[Array[Array[Int8]], MAX_SPAN, MAX_SPAN]  # By y and x: the square's number, or NONE.
    xs: Annotated[Array[Int8], SQUARES]
    ys: Annotated[Array[Int8], SQUARES]


class Marks(Record):
    """The squares of a zone card that bear one symbol."""

    count: Int8
    squares: Annotated[Array[Int8], MAX_SPOTS]


class ZoneCard(Record):
    """A zone card, as the rules read it."""

    group: Int8
    faces: Annotated[Array[Int8], 6]  # The side that each roll of the die picks.
    doors: Annotated[Array[Int8], 4]  # How many each side has.
    spots: Marks
    traps: Marks
    chests: Marks
    bones: Marks
    altars: Marks
    terrain: Annotated[Array[Int8], SQUARES]
    layouts: Annotated[Array[Layout], 4]
    walk: Annotated[Array[Array[Int8]], SQUARES, SQUARES]  # Steps between squares. `prepare` derives it.


class Profile(Record):
    """The statistics of a hero, a kind of minion or a boss."""

    level: Int8
    move: Int8
    dice: Int8
    armour: Int8
    shot_dice: Int8
    shot_range: Int8  # In squares, or 0 if it cannot shoot.
    bones_at: Int8  # The hits of one attack that do this to a minion.
    destroyed_at: Int8
    raise_limit: Int8  # 0 too if the level cap bars it.
    spells: Int16


class Power(Record):
    """A spell, a treasure, a feat or a hindrance."""

    effect: Int8
    amount: Int8
    reach: Int8  # In squares. 0 is the user alone.
    major: Bool
    recharge: Int8


class EventCard(Record):
    """An Event card, as the rules read it."""

    level: Int8
    traps: Bool
    lock: Int8
    lock_dice: Int8
    lock_armour: Int8
    trap_dice: Int8  # Of the lock's trap, or 0.
    treasure: Int8
    goal: Int8


class CommandCard(Record):
    """A kind of Command card, as the rules read it."""

    effect: Int8
    amount: Int8
    copies: Int8


class Order(Record):
    """An order card of the Invisible Overlord."""

    tactic: Int8
    quarry: Int8
    interrupt: Bool


class MinionLineup(Record):
    """Minions that one Event card may buy together."""

    number: Int16  # Its place in `actions.LINEUPS`.
    count: Int8
    cost: Int8
    next_cost: Int8  # The level of the cheapest minion that could join it.


class Config(Record):
    """The seats, options and components, as the rules read them."""

    seats: Int8
    overlord: Int8  # His seat, which is also the number of hero seats. The Invisible Overlord's is empty.
    invisible: Bool
    choose_facing: Bool
    heroes: Int8
    zones: Int8
    rounds: Int8
    commands: Int8
    bosses: Int8
    zone_limit: Int8  # The most minions that are placed in one zone.
    cheapest: Int8  # The lowest level of any minion.
    breaks_wards: Bool
    first_deep_zone: Int8
    chests_to_plunder: Int8
    enemies_to_slay: Int16
    first_boss: Int8  # Profiles are the party's, then the minions' from `heroes`, then the bosses' from here.
    allowed_bosses: Int16
    raisable: Int16  # A bit for each kind of minion.
    groups: Annotated[Array[Int64], len(GROUPS)]  # A bit for each card.
    profiles: Annotated[Array[Profile], MAX_HEROES + MAX_MINION_KINDS + MAX_BOSS_KINDS]
    powers: Annotated[Array[Power], POWERS]
    events: Annotated[Array[EventCard], EVENT_CARDS]
    command_cards: Annotated[Array[CommandCard], MAX_COMMAND_KINDS]
    order_count: Int8
    orders: Annotated[Array[Order], MAX_ORDERS]
    counter_count: Int8
    counter_dice: Annotated[Array[Int8], MAX_COUNTERS]  # 0 for a blank.
    lineup_count: Int16
    lineups: Annotated[Array[MinionLineup], MAX_LINEUPS]
    # The chance of at least so many hits, by attack dice, defence dice and armour.
    odds: Annotated[
        Array[Array[Array[Array[Float32]]]], MAX_DICE + 1, MAX_DICE + 1, MAX_ARMOUR + 1, MAX_HITS + 1
    ]
    card_count: Int8
    cards: Annotated[Array[ZoneCard], MAX_ZONE_CARDS + 1]  # The first is the starting tile.
