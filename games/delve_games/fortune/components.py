"""The component file and the options, as users write them."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictInt, model_validator

from delve_games.errors import suggest
from delve_games.fortune.records import (
    LEVELS,
    MAX_CARDS,
    MAX_CHARACTERS,
    MAX_PARTY,
    MAX_SEATS,
    MIN_SEATS,
    TOP,
    CardKind,
    Effect,
)
from delve_games.settings import (
    ANY_CASE,
    COMMA_SEPARATED,
    FormatVersion,
    Name,
    Settings,
    check_unique,
)

ICONS = {"G": "goblins", "O": "oozes", "S": "skeletons", "L": "loot", "C": "chests"}
MAX_ICONS = 12

ABILITY_TEXTS = {
    Effect.BACKSTAB: "a thief beats any number of {monster}s",
    Effect.WARD: "{amount} {monster}{s} fewer on each card",
    Effect.BOUNTY: "{amount} more token{s} for winning a fight with {monster}s",
    Effect.SLAYER: "a dragon takes {amount} companion{s} fewer",
    Effect.HOARD: "{amount} more token{s} for beating a dragon",
    Effect.STEALTH: "{amount} more dragon{s} can be passed without a fight",
    Effect.LOCKPICK: "{amount} chest{s} on each card opened with no companion",
    Effect.PICKPOCKET: "a pilfer takes {amount} more token{s}",
    Effect.ESCAPE: "a flight saves {amount} token{s} of the pouch",
    Effect.DARING: "{amount} more token{s} for bravery",
    Effect.STUDY: "{amount} more experience with each stash that holds some",
    Effect.SHORTCUT: "descending takes {amount} stair{s} fewer",
}

CompanionName = Annotated[Literal["fighter", "mage", "cleric", "thief", "champion"], ANY_CASE]
MonsterName = Annotated[Literal["goblin", "ooze", "skeleton"], ANY_CASE]


def _check_row(row: str) -> str:
    icons = "".join(row.upper().replace("-", "").split())
    if unknown := set(icons) - ICONS.keys():
        legend = ", ".join(f"{letter} for {meaning}" for letter, meaning in ICONS.items())
        raise ValueError(f"{min(unknown)!r} is not an icon. Use {legend}.")
    if len(icons) > MAX_ICONS:
        raise ValueError(f"a row holds at most {MAX_ICONS} icons, but this has {len(icons)}.")
    return "".join(sorted(icons, key=list(ICONS).index))


def _check_effect(name: str) -> str:
    if name.upper() not in Effect.__members__:
        raise ValueError(
            f"there is no effect {name!r:.60}. {suggest(name, (e.name.lower() for e in Effect))}"
        )
    return name.lower()


class CardSpec(Settings):
    """A dungeon, dragon or pilfer card."""

    rows: (
        Annotated[
            tuple[Annotated[str, AfterValidator(_check_row)], ...],
            Field(min_length=LEVELS, max_length=LEVELS),
        ]
        | None
    ) = None
    dragon: CompanionName | None = None
    pilfer: bool = False
    stairs: Annotated[StrictInt, Field(ge=0, le=9)] = 0
    scroll: bool = False

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.rows is not None) + (self.dragon is not None) + self.pilfer != 1:
            raise ValueError("a card needs exactly one of the keys rows, dragon and pilfer.")
        return self

    @property
    def kind(self) -> CardKind:
        return CardKind.DUNGEON if self.rows else CardKind.DRAGON if self.dragon else CardKind.PILFER


class Upgrade(Settings):
    """The change to a party that a new level brings."""

    add: CompanionName | None = None
    promote: CompanionName | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if (self.add is None) == (self.promote is None):
            raise ValueError("an upgrade needs exactly one of the keys add and promote.")
        return self


class Ability(Settings):
    """The ability that a character gains at level 5."""

    effect: Annotated[str, AfterValidator(_check_effect)]
    amount: Annotated[StrictInt, Field(ge=1, le=9)] = 1
    monster: MonsterName | None = None

    @model_validator(mode="after")
    def _has_its_parameters(self) -> Self:
        text = ABILITY_TEXTS[self.kind]
        if "{monster}" in text and self.monster is None:
            raise ValueError(f"{self.effect} needs the key monster: goblin, ooze or skeleton.")
        for key, is_set in (("monster", self.monster is not None), ("amount", self.amount != 1)):
            if is_set and f"{{{key}}}" not in text:
                raise ValueError(f"{self.effect} takes no {key}. Remove that key.")
        return self

    @property
    def kind(self) -> Effect:
        return Effect[self.effect.upper()]

    @property
    def text(self) -> str:
        plural = "" if self.amount == 1 else "s"
        return ABILITY_TEXTS[self.kind].format(amount=self.amount, monster=self.monster, s=plural)


class CharacterSpec(Settings):
    """A character: its party, its levels and its ability."""

    name: Name
    party: tuple[CompanionName, ...] = Field(min_length=1, max_length=MAX_PARTY)
    upgrades: tuple[Upgrade, ...] = Field(min_length=TOP - 1, max_length=TOP - 1)
    level_costs: tuple[Annotated[StrictInt, Field(ge=1, le=99)], ...] = Field(min_length=TOP, max_length=TOP)
    stairs_needed: tuple[Annotated[StrictInt, Field(ge=0, le=99)], ...] = Field(
        min_length=TOP, max_length=TOP
    )
    ability: Ability

    @model_validator(mode="after")
    def _upgrades_fit_the_party(self) -> Self:
        self.parties()
        return self

    def parties(self) -> list[Counter[str]]:
        """Returns the party at each level."""
        parties: list[Counter[str]] = [Counter(self.party)]
        for number, upgrade in enumerate(self.upgrades, 1):
            party = parties[-1].copy()
            if upgrade.promote:
                if upgrade.promote == "champion" or not party[upgrade.promote]:
                    raise ValueError(f"upgrades[{number}] finds no {upgrade.promote} to make a champion.")
                party[upgrade.promote] -= 1
            party[upgrade.add or "champion"] += 1
            if party.total() > MAX_PARTY:
                raise ValueError(f"upgrades[{number}] passes the limit of {MAX_PARTY} companions.")
            parties.append(party)
        return [*parties, parties[-1]]


TokenCount = Annotated[StrictInt, Field(ge=0, le=100)]


class Tokens(Settings):
    """The number of each kind of treasure token in the box."""

    ones: TokenCount
    twos: TokenCount
    threes: TokenCount
    rubies: TokenCount
    emeralds: TokenCount

    def counts(self) -> list[int]:
        return list(self.model_dump().values())


class Components(Settings):
    """A whole component file."""

    format: FormatVersion = 1
    supply: tuple[Annotated[StrictInt, Field(ge=1)], ...] = Field(
        min_length=MAX_SEATS - MIN_SEATS + 1, max_length=MAX_SEATS - MIN_SEATS + 1
    )
    tokens: Tokens
    cards: tuple[CardSpec, ...] = Field(min_length=1, max_length=MAX_CARDS)
    characters: tuple[CharacterSpec, ...] = Field(min_length=MIN_SEATS, max_length=MAX_CHARACTERS)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if max(self.supply) > (total := sum(self.tokens.counts())):
            raise ValueError(
                f"supply: {max(self.supply)} is more than the {total} tokens. Lower it, or add tokens."
            )
        check_unique("characters", (character.name for character in self.characters))
        return self


class Options(Settings):
    """The options of a match."""

    scrolls: bool = Field(
        False, title="Scrolls", description="The advanced variant, in which a scroll redraws a card."
    )
    characters: Annotated[tuple[str, ...], COMMA_SEPARATED] = Field(
        (), title="Characters", description="Each seat's character. With none named, they are dealt."
    )
