"""Derives the party, the level caps and the timer from the seats, the options and the components."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

from delve_games.errors import InputError, OptionError, suggest
from delve_games.game import Configuration
from delve_games.settings import name_key
from delve_games.uncharted import formulas
from delve_games.uncharted.components import (
    MAX_LEVEL,
    BossSpec,
    Components,
    HeroSpec,
    MinionSpec,
    Options,
)
from delve_games.uncharted.records import CHAMPIONS, MAX_HEROES, STARTING_HAND

_BOSS_MARKS = "XY"


@dataclass(frozen=True)
class Ruleset:
    """The options and components of a match, with the party, caps and timer that follow from them."""

    options: Options
    components: Components
    invisible: bool
    hero_seats: int
    party: tuple[HeroSpec, ...]
    """Each at its level."""
    minion_cap: int
    boss_cap: int
    commands: int
    rounds: int

    @functools.cached_property
    def profiles(self) -> tuple[HeroSpec | MinionSpec | BossSpec, ...]:
        """The heroes, minions and bosses. A figure's `kind` is an index into these."""
        return (*self.party, *self.components.minions, *self.components.bosses)

    @functools.cached_property
    def marks(self) -> str:
        """A letter for each figure's number, by which maps, labels and stories know it."""
        marks = ""
        for hero in range(MAX_HEROES):
            letters = (self.party[hero].name.upper() if hero < len(self.party) else "") + ascii_uppercase
            marks += next(c for c in letters if c in ascii_uppercase and c not in marks + _BOSS_MARKS)
        return (marks + _BOSS_MARKS)[:CHAMPIONS] + ascii_lowercase


def ruleset_of(configuration: Configuration) -> Ruleset:
    """Returns a configuration's ruleset. Raises InputError if its parts do not fit each other."""
    return _ruleset(configuration.seats, configuration.options, _ByIdentity(configuration.components))


class _ByIdentity:
    """A cache key for components that is quick to hash. A story asks for the ruleset at each line."""

    def __init__(self, components: Components) -> None:
        self.components = components

    def __hash__(self) -> int:
        return id(self.components)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.components is self.components


@functools.lru_cache(maxsize=64)
def _ruleset(seats: int, options: Options, key: _ByIdentity) -> Ruleset:
    components = key.components
    party = _party(options, components)
    levels = [len(hero.levels) for hero in party]
    invisible = seats == 1 if options.invisible_overlord is None else options.invisible_overlord
    ruleset = Ruleset(
        options=options,
        components=components,
        invisible=invisible,
        hero_seats=seats if invisible else seats - 1,
        party=party,
        minion_cap=formulas.minion_cap(levels) if options.level_caps else MAX_LEVEL,
        boss_cap=formulas.boss_cap(levels, options.bosses) if options.level_caps else MAX_LEVEL,
        commands=formulas.commands_a_turn(levels, options.commands),
        rounds=formulas.timer(options.zones, options.cards_per_zone),
    )
    _check(ruleset)
    return ruleset


def _party(options: Options, components: Components) -> tuple[HeroSpec, ...]:
    known = {name_key(hero.name): number for number, hero in enumerate(components.heroes)}
    for name in options.heroes:
        if name_key(name) not in known:
            advice = suggest(name, (hero.name for hero in components.heroes))
            raise OptionError("heroes", f"There is no {name!r:.70}. {advice}")
    numbers = [known[name_key(name)] for name in options.heroes]
    if len(set(numbers)) < len(numbers):
        raise OptionError("heroes", "A hero is named twice. Name each once.")
    heroes = [components.heroes[number] for number in numbers] or components.heroes[:MAX_HEROES]
    levels = options.hero_levels * len(heroes) if len(options.hero_levels) == 1 else options.hero_levels
    if len(levels) != len(heroes):
        raise OptionError("hero_levels", f"Give one level, or one for each of the {len(heroes)} heroes.")
    for hero, level in zip(heroes, levels, strict=True):
        if level > len(hero.levels):
            raise OptionError("hero_levels", f"{hero.name} has levels 0 to {len(hero.levels)}, not {level}.")
    return tuple(hero.at_level(level) for hero, level in zip(heroes, levels, strict=True))


def _check(ruleset: Ruleset) -> None:
    components = ruleset.components
    if ruleset.hero_seats == 0:
        raise OptionError(
            "invisible_overlord",
            "One seat can only play the Invisible Overlord's game. Switch this on, or add a seat.",
        )
    if ruleset.hero_seats > len(ruleset.party):
        problem = (
            f"{ruleset.hero_seats} hero seats need as many heroes, but the party has {len(ruleset.party)}."
        )
        if ruleset.hero_seats <= min(len(components.heroes), MAX_HEROES):
            raise OptionError("heroes", f"{problem} Add heroes, or use fewer seats.")
        raise InputError(f"{problem} Use fewer seats.")
    for key, cap, specs in (
        ("minions", ruleset.minion_cap, components.minions),
        ("bosses", ruleset.boss_cap, components.bosses),
    ):
        if all(spec.level > cap for spec in specs):
            raise InputError(
                f"{key}: none is within this party's level cap of {cap}. Add one, or set level_caps=false."
            )
    cards, needed = sum(card.copies for card in components.command_cards), ruleset.rounds + STARTING_HAND
    if cards < needed:
        raise InputError(f"command_cards: this game needs {needed}, but there are {cards}. Add copies.")
