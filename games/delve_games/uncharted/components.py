"""The component file and the options, as users write them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal, Protocol, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from delve_games.errors import suggest
from delve_games.settings import (
    ANY_CASE,
    COMMA_SEPARATED,
    FormatVersion,
    Name,
    Settings,
    check_unique,
    name_key,
)
from delve_games.uncharted.grids import Grid, parse_grid
from delve_games.uncharted.records import (
    COMPASS,
    EVENT_CARDS,
    GROUPS,
    MAX_ARMOUR,
    MAX_BOSS_KINDS,
    MAX_BOSSES,
    MAX_COMMAND_KINDS,
    MAX_COUNTERS,
    MAX_DICE,
    MAX_HEROES,
    MAX_HITS,
    MAX_MINION_KINDS,
    MAX_MOVE,
    MAX_ORDERS,
    MAX_SPELLS,
    MAX_TRAPS,
    MAX_TREASURES,
    MAX_ZONE_CARDS,
    MAX_ZONES,
    MIN_DICE,
    NORTH,
)

RANGES = {"self": 0, "touch": 1, "near": 2, "short": 4, "long": 8}
"""In squares."""
BLANK = "blank"
MAX_LEVEL = 15
MAX_COMMANDS = 20

_AS_KEY = BeforeValidator(
    lambda value: "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value
)
Dice = Annotated[StrictInt, Field(ge=MIN_DICE, le=MAX_DICE)]
Armour = Annotated[StrictInt, Field(ge=0, le=MAX_ARMOUR)]
Level = Annotated[StrictInt, Field(ge=1, le=MAX_LEVEL)]
Hits = Annotated[StrictInt, Field(ge=1, le=MAX_HITS)]
Amount = Annotated[StrictInt, Field(ge=1, le=9)]
Face = Annotated[StrictInt, Field(ge=1, le=6)]


class Named(Protocol):
    """Any component that has a name."""

    @property
    def name(self) -> str: ...


def find(name: str, known: Sequence[Named], where: str) -> int:
    """Returns the place of a name in a list, in any letter case. Raises ValueError, which begins `where`."""
    for number, item in enumerate(known):
        if name_key(item.name) == name_key(name):
            return number
    raise ValueError(f"{where}: there is no {name!r:.70}. {suggest(name, (item.name for item in known))}")


class PowerSpec(Settings):
    """A treasure or a feat, and the base of a spell."""

    name: Name
    effect: Annotated[
        Literal["strike", "slow", "dread", "heal", "armour", "haste", "might", "break_ward"], _AS_KEY
    ]
    amount: Amount = 1
    range: Annotated[Literal["self", "touch", "near", "short", "long"], ANY_CASE] = "self"

    @model_validator(mode="after")
    def _can_reach_its_target(self) -> Self:
        if self.effect in ("strike", "slow", "dread") and self.range == "self":
            raise ValueError(f"{self.name} is aimed at enemies, so it needs a range.")
        if self.effect == "break_ward" and self.range != "touch":
            raise ValueError(f'{self.name} breaks wards, so its range must be "touch".')
        if self.effect == "strike" and self.amount < MIN_DICE:
            raise ValueError(f"{self.name} needs an amount: the {MIN_DICE} or more dice that it rolls.")
        return self


class SpellSpec(PowerSpec):
    """A spell."""

    major: bool = False
    recharge: Annotated[StrictInt, Field(ge=0, le=30)] = 1


class Shot(Settings):
    """A figure's attack at range."""

    dice: Dice
    range: Annotated[Literal["short", "long"], ANY_CASE]


class Fighter(Settings):
    """The statistics that heroes, minions and bosses share."""

    name: Name
    move: Annotated[StrictInt, Field(ge=1, le=MAX_MOVE)]
    dice: Dice
    armour: Armour
    shot: Shot | None = None


class MinionSpec(Fighter):
    """A kind of minion: one line of the bestiary."""

    race: Annotated[Name, ANY_CASE]
    level: Level
    bones_at: Hits | None = None
    destroyed_at: Hits
    raise_limit: Annotated[StrictInt, Field(ge=0, le=20)] = 0

    @model_validator(mode="after")
    def _falls_before_it_is_destroyed(self) -> Self:
        if self.bones_at and self.bones_at >= self.destroyed_at:
            raise ValueError("bones_at must be less than destroyed_at.")
        return self


class BossSpec(Fighter):
    """A boss."""

    level: Level
    spells: tuple[str, ...] = ()


class Upgrade(Settings):
    """What a hero gains with one level."""

    move: Annotated[StrictInt, Field(ge=0)] = 0
    dice: Annotated[StrictInt, Field(ge=0)] = 0
    armour: Annotated[StrictInt, Field(ge=0)] = 0
    shot_dice: Annotated[StrictInt, Field(ge=0)] = 0
    spell: str | None = None


class HeroSpec(Fighter):
    """A hero."""

    spells: tuple[str, ...] = ()
    feat: PowerSpec
    levels: tuple[Upgrade, ...] = Field((), max_length=MAX_LEVEL)

    @model_validator(mode="after")
    def _stays_within_limits(self) -> Self:
        if self.feat.effect == "break_ward":
            raise ValueError("feat: a feat works on figures, so it cannot break wards.")
        if self.shot is None and any(level.shot_dice for level in self.levels):
            raise ValueError(f"levels: {self.name} has no shot to add shot_dice to.")
        top = self.at_level(len(self.levels))
        for key, value, limit in (
            ("move", top.move, MAX_MOVE),
            ("dice", top.dice, MAX_DICE),
            ("armour", top.armour, MAX_ARMOUR),
            ("shot_dice", top.shot.dice if top.shot else 0, MAX_DICE),
        ):
            if value > limit:
                raise ValueError(f"levels: they bring {key} to {value}, but the limit is {limit}.")
        return self

    def at_level(self, level: int) -> HeroSpec:
        """Returns the hero with so many upgrades made, and only those in `levels`."""
        gained = self.levels[:level]
        totals = {
            key: getattr(self, key) + sum(getattr(upgrade, key) for upgrade in gained)
            for key in ("move", "dice", "armour")
        }
        shot = self.shot and self.shot.model_copy(
            update={"dice": self.shot.dice + sum(upgrade.shot_dice for upgrade in gained)}
        )
        spells = (*self.spells, *(upgrade.spell for upgrade in gained if upgrade.spell))
        return self.model_copy(update={**totals, "shot": shot, "spells": spells, "levels": gained})


class Faces(Settings):
    """The die faces that pick each side of a zone card."""

    north: tuple[Face, ...] = ()
    east: tuple[Face, ...] = ()
    south: tuple[Face, ...] = ()
    west: tuple[Face, ...] = ()


class ZoneSpec(Settings):
    """A zone card."""

    name: Name
    group: Annotated[Literal["a", "b", "c", "d", "e", "f", "g", "h"], ANY_CASE]
    faces: Faces
    grid: str

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        try:
            self.sides()
        except ValueError as error:
            raise ValueError(f"the zone {self.name!r} {error}") from None
        return self

    @property
    def shape(self) -> Grid:
        return parse_grid(self.grid)

    def sides(self) -> list[int]:
        """Returns the side that each die face picks, in quarter turns clockwise from straight ahead."""
        sides: dict[int, int] = {}
        for drawn, wall in enumerate(COMPASS):
            side, faces = (drawn + self.shape.turns) % 4, getattr(self.faces, wall)
            if faces and not self.shape.doors(side):
                raise ValueError(f"has die face {faces[0]} on its {wall} side, which has no door (GG).")
            if self.shape.doors(side) and not faces:
                raise ValueError(f"has a door on its {wall} side, but no die face there. Add one to faces.")
            for face in faces:
                if face in sides:
                    raise ValueError(f"has die face {face} twice. Remove one.")
                sides[face] = side
        if missing := [face for face in range(1, 7) if face not in sides]:
            raise ValueError(f"has no door for die face {missing[0]}. Add it to a side in faces.")
        return [sides[face] for face in range(1, 7)]


class LockSpec(Settings):
    """A kind of lock."""

    name: Name
    dice: Dice | None = None
    armour: Armour | None = None
    ward: bool = False

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.dice is None, self.armour is None) != (self.ward, self.ward):
            raise ValueError("a lock needs either dice and armour, or ward = true.")
        return self


class TrapSpec(Settings):
    """A kind of trap."""

    name: Name
    dice: Dice


class EventSpec(Settings):
    """An Event card."""

    level: Level
    traps: bool = False
    lock: str | None = None
    lock_trap: str | None = None
    treasure: str
    goal: Annotated[
        Literal["kill_all", "kill_boss", "reach", "escape", "plunder", "slay", "cleanse"], _AS_KEY
    ]


class CommandSpec(Settings):
    """A kind of Command card."""

    name: Name
    effect: Annotated[Literal["commands", "raise", "interrupt", "slow", "dread"], ANY_CASE]
    amount: Amount = 1
    copies: Annotated[StrictInt, Field(ge=1, le=40)]


class OrderSpec(Settings):
    """An order card of the Invisible Overlord."""

    tactic: Annotated[Literal["attack", "surround", "pin"], ANY_CASE]
    quarry: Annotated[Literal["wounded", "weakest", "spellcaster", "nearest", "foremost"], ANY_CASE]
    interrupt: bool = False


class Goals(Settings):
    """The amounts that the counting goals need."""

    chests_to_plunder: Amount
    enemies_to_slay_per_zone: Amount


class Components(Settings):
    """A whole component file."""

    format: FormatVersion = 1
    events: tuple[EventSpec, ...] = Field(min_length=EVENT_CARDS, max_length=EVENT_CARDS)
    locks: tuple[LockSpec, ...] = ()
    traps: tuple[TrapSpec, ...] = ()
    trap_counters: tuple[str, ...] = Field(min_length=MAX_TRAPS, max_length=MAX_COUNTERS)
    treasures: tuple[PowerSpec, ...] = Field(min_length=1, max_length=MAX_TREASURES)
    spells: tuple[SpellSpec, ...] = Field((), max_length=MAX_SPELLS)
    minions: tuple[MinionSpec, ...] = Field(min_length=1, max_length=MAX_MINION_KINDS)
    bosses: tuple[BossSpec, ...] = Field(min_length=1, max_length=MAX_BOSS_KINDS)
    command_cards: tuple[CommandSpec, ...] = Field(min_length=1, max_length=MAX_COMMAND_KINDS)
    orders: tuple[OrderSpec, ...] = Field(min_length=1, max_length=MAX_ORDERS)
    goals: Goals
    heroes: tuple[HeroSpec, ...] = Field(min_length=1, max_length=24)
    zones: tuple[ZoneSpec, ...] = Field(max_length=MAX_ZONE_CARDS)

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        lists = "locks traps treasures spells minions bosses command_cards heroes zones"
        for key in lists.split():
            check_unique(key, (item.name for item in getattr(self, key)))
        return self

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        for number, card in enumerate(self.events, 1):
            for key, known in (("lock", self.locks), ("lock_trap", self.traps), ("treasure", self.treasures)):
                if (name := getattr(card, key)) is not None:
                    find(name, known, f"events[{number}].{key}")
        for number, name in enumerate(self.trap_counters, 1):
            if name_key(name) != BLANK:
                find(name, self.traps, f"trap_counters[{number}]")
        heroes = [hero.at_level(MAX_LEVEL).spells for hero in self.heroes]
        for key, casters in (("heroes", heroes), ("bosses", [boss.spells for boss in self.bosses])):
            for number, spells in enumerate(casters, 1):
                for name in spells:
                    find(name, self.spells, f"{key}[{number}].spells")
        return self

    @model_validator(mode="after")
    def _every_dungeon_can_be_finished(self) -> Self:
        for group in GROUPS:
            cards = [zone for zone in self.zones if zone.group == group.lower()]
            if not any(zone.shape.doors(NORTH) for zone in cards):
                raise ValueError(
                    f"zones: group {group} needs a card with a door opposite its red arrow, "
                    "so that a way on always exists."
                )
        # One of the two may be the goal card, which stays out of the deck.
        if sum(not (lock and lock.ward) for lock in map(self.lock_on, self.events)) < 2:
            raise ValueError("events: at least two cards need a lock that is not a ward.")
        return self

    def lock_on(self, card: EventSpec) -> LockSpec | None:
        return self.locks[find(card.lock, self.locks, "lock")] if card.lock else None

    def trap_named(self, name: str | None) -> TrapSpec | None:
        return next((trap for trap in self.traps if name and name_key(trap.name) == name_key(name)), None)


_AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, int) else value)


class Options(Settings):
    """The options of a match."""

    heroes: Annotated[tuple[str, ...], COMMA_SEPARATED] = Field(
        (),
        max_length=MAX_HEROES,
        title="Heroes",
        description="The party. With none named, the first four go.",
    )
    hero_levels: Annotated[tuple[Annotated[int, Field(ge=0)], ...], COMMA_SEPARATED, _AS_LIST] = Field(
        (2,),
        min_length=1,
        title="Hero levels",
        description="Higher levels make stronger heroes, and enemies.",
    )
    zones: int = Field(4, ge=1, le=MAX_ZONES, title="Zones", description="The size of the dungeon.")
    cards_per_zone: int = Field(
        3,
        ge=3,
        le=4,
        title="Command cards for each zone",
        description="More cards give the heroes more rounds.",
    )
    level_caps: bool = Field(
        True,
        title="Level caps",
        description="Minions and bosses are at most a little above the party's level.",
    )
    bosses: int = Field(MAX_BOSSES, ge=1, le=MAX_BOSSES, title="Bosses", description="The most in one game.")
    commands: Annotated[tuple[Annotated[int, Field(ge=0, le=MAX_COMMANDS)], ...], COMMA_SEPARATED] = Field(
        (2, 2, 4),
        min_length=3,
        max_length=3,
        title="Commands a turn",
        description="The Overlord's commands, by the total of the heroes' levels.",
    )
    one_line: bool = Field(
        False, title="One kind of minion", description="Each Event card buys minions of one kind only."
    )
    choose_facing: bool = Field(
        False, title="Choose facings", description="Players pick the way that a figure faces after its turn."
    )
    invisible_overlord: bool | None = Field(
        None, title="Invisible Overlord", description="The rules play the Overlord. With one seat, they must."
    )
