"""The name and bounds of each number that `fortune.features` pushes, in its order.

The bounds follow from the components alone, so one model fits every seat count and option.
"""

from __future__ import annotations

import math

import numpy as np

from delve_games.features import Feature, one_of, under
from delve_games.fortune import strategy
from delve_games.fortune.components import ICONS, Components
from delve_games.fortune.fights import SLEEPING_DRAGONS
from delve_games.fortune.records import (
    LEVELS,
    MAX_PARTY,
    MAX_SEATS,
    MIN_SEATS,
    TOP,
    CardKind,
    Companion,
    Config,
    Effect,
    Phase,
)
from delve_games.fortune.rules import MAX_DELVES

_LEVELS = range(1, LEVELS + 1)
_SUM_OF_SHARES = 1.01
"""Shares of the deck that add up to 1 may pass it by a rounding error."""


def describe_features(components: Components, config: Config) -> list[Feature]:
    rows = [row for card in components.cards for row in card.rows or ()]
    features = [
        *one_of("seats", range(MIN_SEATS, MAX_SEATS + 1)),
        *one_of("phase", (phase.name for phase in Phase if phase >= Phase.TURN)),
        Feature("supply"),
        Feature("supply_up_to_10"),
        *under("deck", map(Feature, ("size", "dragons", "pilfers", "stairs"))),
        *one_of("card.kind", (kind.name for kind in CardKind)),
        *one_of("card.weakness", (companion.name for companion in Companion)),
        *(
            _count(f"card.{name}", max((row.count(icon) for row in rows), default=0), 4)
            for icon, name in ICONS.items()
        ),
    ]
    board = _board(components, config)
    return features + [feature for step in range(MAX_SEATS) for feature in under(f"players[{step}]", board)]


def _board(components: Components, config: Config) -> list[Feature]:
    cards, characters, supply = components.cards, components.characters, max(components.supply)
    parties = [party for character in characters for party in character.parties()]
    party_size = max(party.total() for party in parties)
    experience = MAX_DELVES * (party_size + _strongest(components, Effect.STUDY))
    income = float(np.max(np.asarray(config.income)))
    lead = _count("lead", _greatest_worth(config, supply, experience, income), 20)
    features = [
        *map(Feature, ("present", "mover", "bravest", "delving", "may_descend")),
        *one_of("level", _LEVELS),
        *one_of("depth", _LEVELS),
        *one_of("ability", (effect.name for effect in Effect)),
    ]
    for name in (companion.name.lower() for companion in Companion):
        most = max(party[name] for party in parties)
        features += [_count(f"ready.{name}", most, 2), _count(f"party.{name}", most, 2)]
    return [
        *features,
        _count("pouch", supply, 8),
        _count("satchel", supply, 24),
        _count("fresh_experience", party_size, 6),
        _count("banked_experience", experience, 12),
        _count("stairs", sum(card.stairs for card in cards), 3),
        _count("dragons", SLEEPING_DRAGONS + _strongest(components, Effect.STEALTH) + 1, 3),
        _count("scrolls", sum(card.scroll for card in cards), 3),
        Feature("risk", high=_SUM_OF_SHARES),
        lead._replace(low=-lead.high),
        _count("level_cost", max(max(character.level_costs) for character in characters), 12),
        _count("stairs_needed", max(max(character.stairs_needed) for character in characters), 3),
        _count("income", income, 12),
        _count("income_deeper", income, 12),
    ]


def _count(name: str, most: float, divisor: int) -> Feature:
    """Describes a count that is pushed as a multiple of `divisor`. Its bounds are always some way apart."""
    return Feature(name, high=max(math.ceil(100 * most / divisor) / 100, 1.0))


def _strongest(components: Components, effect: Effect) -> int:
    abilities = (character.ability for character in components.characters)
    return max((ability.amount for ability in abilities if ability.kind == effect), default=0)


def _greatest_worth(config: Config, supply: int, experience: int, income: float) -> float:
    """Returns what `strategy.worth` would be if each of its terms were at its greatest. It is at least 0."""
    points = float(config.token_worth) * supply + experience
    future = supply / MIN_SEATS * (strategy.INCOME_WEIGHT * income + strategy.GROWTH_WEIGHT * TOP)
    next_card = strategy.NEXT_CARD_WEIGHT * max(config.card_worth.tolist())
    return points + future + strategy.COMPANION_WORTH * MAX_PARTY + next_card
