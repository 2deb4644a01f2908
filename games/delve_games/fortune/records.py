"""The state of a game, and the constant record of its components."""

from __future__ import annotations

from enum import IntEnum
from typing import Annotated

from delve_games.buffers import Position
from delve_games.records import Array, Bool, Float32, Int8, Int16, Record

MIN_SEATS, MAX_SEATS = 2, 6
MAX_CARDS = 96
MAX_CHARACTERS = 24
MAX_PARTY = 8
TRAITS = 3
LEVELS = 5
"""The levels of a character, and of the dungeon. Records count both from 0; people count them from 1."""
TOP = LEVELS - 1
NONE = -1
SHARED_FEATURES, BOARD_FEATURES = 32, 50
EXTRA_SHARED_FEATURES, EXTRA_BOARD_FEATURES = 27, 20

# Where a card is, if not in the display of the seat with that number.
DECK, DISCARDS, BOX = -1, -2, -3


class Monster(IntEnum):
    """A kind of monster."""

    GOBLIN = 0
    OOZE = 1
    SKELETON = 2


class Companion(IntEnum):
    """A kind of party member. Each of the first three has the number of the monster that it sweeps."""

    FIGHTER = 0
    MAGE = 1
    CLERIC = 2
    THIEF = 3
    CHAMPION = 4


class Token(IntEnum):
    """A kind of treasure token."""

    ONE = 0
    TWO = 1
    THREE = 2
    RUBY = 3
    EMERALD = 4


MONSTERS, COMPANIONS, TOKENS = len(Monster), len(Companion), len(Token)


class Effect(IntEnum):
    """A kind of ability. `components.ABILITY_TEXTS` says it in words."""

    BACKSTAB = 0
    WARD = 1
    BOUNTY = 2
    SLAYER = 3
    HOARD = 4
    STEALTH = 5
    LOCKPICK = 6
    PICKPOCKET = 7
    ESCAPE = 8
    DARING = 9
    STUDY = 10
    SHORTCUT = 11


class Stream(IntEnum):
    """A stream of random numbers, by what it draws."""

    CARDS = 0
    TOKENS = 1
    CHARACTERS = 2


# The next four have the numbers of their twins in fortune.proto.


class CardKind(IntEnum):
    """A kind of card."""

    DUNGEON = 1
    DRAGON = 2
    PILFER = 3


class Status(IntEnum):
    """A player's standing in the current delve."""

    DELVING = 1
    STASHED = 2
    FLED = 3


class Phase(IntEnum):
    """The kind of decision that is due."""

    RESOLVED = 0  # The turn has nothing left to decide. `apply` never stops here.
    TURN = 1
    SCROLL = 2
    FIGHT = 3
    CHESTS = 4
    DRAGON = 5
    PILFER = 6
    DESCEND = 7
    OVER = 8


class Happened(IntEnum):
    """The kinds of event. `words.story.FIELDS` names their values."""

    CAST = 1
    DELVE = 2
    SHUFFLE = 3
    DRAW = 4
    SCROLL = 5
    FIGHT = 6
    SLAY = 7
    LOOT = 8
    OPEN = 9
    PILFER = 10
    FLEE = 11
    STASH = 12
    LEVEL = 13
    DESCEND = 14
    BRAVERY = 15
    ABILITY = 16
    LEAVE_CHESTS = 17
    SPARE = 18
    STAY = 19
    END = 20
    SCORE = 21


class Player(Record):
    """One seat's board."""

    pouch: Int16  # Tokens have no value until the end, so these are counts.
    satchel: Int16
    fresh_experience: Int16  # In the party space.
    banked_experience: Int16  # In the XP space.
    stairs: Int16  # This and the next two sum up the display.
    dragons: Int8
    scrolls: Int8
    character: Int8
    status: Int8
    level: Int8
    depth: Int8
    ready: Annotated[Array[Int8], COMPANIONS]
    tokens: Annotated[Array[Int8], TOKENS]  # Dealt at the end.


class State(Position):
    """A position of the game."""

    phase: Int8
    card: Int8  # The one being dealt with, or NONE.
    bravest: Int8  # Who has had this delve's bonus, or NONE.
    monsters: Annotated[Array[Int8], MONSTERS]  # Still standing in a fight.
    chests: Int8  # Still shut.
    deck_size: Int8
    supply: Int16
    delves: Int16  # Finished.
    players: Annotated[Array[Player], MAX_SEATS]
    places: Annotated[Array[Int8], MAX_CARDS]  # For each card: a seat, DECK, DISCARDS or BOX.


class Row(Record):
    """The icons on a dungeon card at one depth."""

    monsters: Annotated[Array[Int8], MONSTERS]
    loot: Int8
    chests: Int8


class Card(Record):
    """A card, as the rules read it."""

    kind: Int8
    weakness: Int8
    stairs: Int8
    scroll: Int8  # 1 only if it has one and the variant is in play.
    rows: Annotated[Array[Row], LEVELS]


class Character(Record):
    """A character, as the rules read it."""

    parties: Annotated[Array[Array[Int8]], LEVELS, COMPANIONS]
    level_costs: Annotated[Array[Int8], TOP]  # To leave each level.
    stairs_needed: Annotated[Array[Int8], TOP]  # To leave each depth.
    effect: Int8
    amount: Int8
    monster: Int8


class Config(Record):
    """The seats, options and components, as the rules read them."""

    seats: Int8
    card_count: Int8
    character_count: Int8
    deal_characters: Bool
    cast: Annotated[Array[Int8], MAX_SEATS]  # Each seat's character, unless they are dealt.
    supply: Int16
    tokens: Annotated[Array[Int16], TOKENS]
    cards: Annotated[Array[Card], MAX_CARDS]
    characters: Annotated[Array[Character], MAX_CHARACTERS]

    # `strategy.prepare` derives the rest, for a full deck.
    token_worth: Float32
    dragon_share: Float32
    traits: Annotated[Array[Array[Int8]], TRAITS, MAX_CARDS]  # Is a dragon, is a pilfer, has stairs.
    card_worth: Annotated[Array[Float32], LEVELS]  # Points from a card that is survived, by depth.
    card_cost: Annotated[Array[Float32], LEVELS]  # Companions that a card uses up, by depth.
    # The chance of a lost fight, by depth, the monsters that specialists sweep, champions, and party size.
    risk: Annotated[Array[Array[Array[Array[Float32]]]], LEVELS, 1 << MONSTERS, MONSTERS + 1, MAX_PARTY + 1]
    # The points that one delve is expected to bring, by character, level and depth.
    income: Annotated[Array[Array[Array[Float32]]], MAX_CHARACTERS, LEVELS, LEVELS]
