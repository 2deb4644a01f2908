"""What a party can beat: the companion reference, dragons, and the abilities that change them.

Playouts spend most of their time here, so conditions are worked out by arithmetic on bits, not by branches.
"""

from __future__ import annotations

import numpy as np

from delve_games.compiled.bits import lowest_bit
from delve_games.compiled.jit import compiled, inlined
from delve_games.fortune import actions
from delve_games.fortune.actions import DRAGON_TEAM, STEPS, TEAMS
from delve_games.fortune.records import (
    COMPANIONS,
    DECK,
    DISCARDS,
    MONSTERS,
    NONE,
    TOP,
    Card,
    CardKind,
    Companion,
    Config,
    Effect,
    Monster,
    Player,
    State,
)

SLEEPING_DRAGONS = 2

Foes = tuple[int, int, int]
"""Goblins, oozes and skeletons."""

# Sets of TEAMS, a bit for each: those of each size, and those with at most so many of each companion.
_TEAM_BITS, _SIZES = 1 << np.arange(len(TEAMS)), np.arange(DRAGON_TEAM + 1)[:, None]
_TEAMS_OF_SIZE = (TEAMS.sum(axis=1) == _SIZES) @ _TEAM_BITS
_TEAMS_WITHIN = (TEAMS.T[:, None] <= _SIZES) @ _TEAM_BITS


@inlined
def ability(player: Player, config: Config, effect: int, monster: int = NONE) -> int:
    """Returns how strongly the player's ability has this effect, which is 0 below level 5."""
    character = config.characters[player.character]
    applies = (player.level == TOP) & (character.effect == effect) & (character.monster == monster)
    return character.amount * applies


@inlined
def party_size(player: Player) -> int:
    size = 0
    for companion in range(COMPANIONS):
        size += player.ready[companion]
    return size


@inlined
def sweeps(player: Player, config: Config, companion: int, monster: int) -> bool:
    """Whether one such companion can beat any number of that monster."""
    if companion == Companion.THIEF:
        return ability(player, config, Effect.BACKSTAB, monster) > 0
    return (companion == monster) | (companion == Companion.CHAMPION)


@inlined
def opens_all(companion: int) -> bool:
    return companion >= Companion.THIEF


@inlined
def foes_on(card: Card, player: Player, config: Config) -> Foes:
    """Returns the monsters that this player must beat on a dungeon card."""
    return _unwarded(card, player.depth, _wards(player, config))


@inlined
def _wards(player: Player, config: Config) -> Foes:
    return (
        ability(player, config, Effect.WARD, Monster.GOBLIN),
        ability(player, config, Effect.WARD, Monster.OOZE),
        ability(player, config, Effect.WARD, Monster.SKELETON),
    )


@inlined
def _unwarded(card: Card, depth: int, wards: Foes) -> Foes:
    monsters = card.rows[depth].monsters
    return (
        max(0, monsters[Monster.GOBLIN] - wards[0]),
        max(0, monsters[Monster.OOZE] - wards[1]),
        max(0, monsters[Monster.SKELETON] - wards[2]),
    )


@inlined
def specialists(player: Player, config: Config, without: int = NONE) -> int:
    """Returns a bit for each monster that a ready companion other than a champion sweeps."""
    has_thief = player.ready[Companion.THIEF] > (without == Companion.THIEF)
    found = 0
    for monster in range(MONSTERS):
        has_own = player.ready[monster] > (without == monster)
        found |= (has_own | (has_thief & sweeps(player, config, Companion.THIEF, monster))) << monster
    return found


@inlined
def fewest_companions(foes: Foes, swept: int, champions: int) -> int:
    """Returns how many a fight needs if specialists sweep what they can, and champions the most left."""
    a = min(foes[0], 1) if swept & 1 else foes[0]
    b = min(foes[1], 1) if swept & 2 else foes[1]
    c = min(foes[2], 1) if swept & 4 else foes[2]
    most, least = max(a, b, c), min(a, b, c)
    middle = a + b + c - most - least
    return (
        (min(most, 1) if champions > 0 else most)
        + (min(middle, 1) if champions > 1 else middle)
        + (min(least, 1) if champions > 2 else least)
    )


@inlined
def can_win(player: Player, config: Config, foes: Foes, without: int = NONE) -> bool:
    """Whether the ready companions, less one of the kind `without`, can beat these monsters."""
    size = party_size(player) - (without != NONE)
    if sum(foes) <= size:
        return True
    champions = player.ready[Companion.CHAMPION] - (without == Companion.CHAMPION)
    return fewest_companions(foes, specialists(player, config, without), champions) <= size


@inlined
def fight_steps(state: State, config: Config) -> int:
    """Returns the steps that leave the fight winnable, as a bit for each action from BEAT_ALL on.

    They all face the first kind of monster still standing, since the order of the kinds changes nothing.
    """
    player = state.players[state.mover]
    goblins, oozes, skeletons = state.monsters[0], state.monsters[1], state.monsters[2]
    monster = (goblins == 0) * (1 + (oozes == 0))
    standing = state.monsters[monster]
    # This is the hottest code in a playout, so it works on whole sets of steps, a bit for each companion.
    alone = sweeping = 0
    for companion in range(COMPANIONS):
        step = (player.ready[companion] > 0) << (companion * MONSTERS)
        alone |= step
        sweeping |= step * (sweeps(player, config, companion, monster) & (standing > 1))
    if goblins + oozes + skeletons > party_size(player):
        alone = _winnable(player, config, alone, _less(state, monster, 1))
        sweeping = _winnable(player, config, sweeping, _less(state, monster, standing))
    return (alone << (actions.BEAT_ONE - actions.BEAT_ALL) | sweeping) << monster


@compiled
def _winnable(player: Player, config: Config, steps: int, left: Foes) -> int:
    """Returns those of the steps whose companion can be spared from beating the monsters that are left."""
    kept = 0
    while steps:
        place = lowest_bit(steps)
        kept |= can_win(player, config, left, place // MONSTERS) << place
        steps &= steps - 1
    return kept


@inlined
def _less(state: State, monster: int, beaten: int) -> Foes:
    return (
        state.monsters[Monster.GOBLIN] - beaten * (monster == Monster.GOBLIN),
        state.monsters[Monster.OOZE] - beaten * (monster == Monster.OOZE),
        state.monsters[Monster.SKELETON] - beaten * (monster == Monster.SKELETON),
    )


@inlined
def fight_step(state: State, action: int) -> tuple[int, int, int]:
    """Returns the companion, the monster, and how many it beats."""
    companion, monster = int(STEPS[action - actions.BEAT_ALL, 0]), int(STEPS[action - actions.BEAT_ALL, 1])
    return companion, monster, 1 + (state.monsters[monster] - 1) * (action < actions.BEAT_ONE)


@inlined
def wakes_dragon(player: Player, config: Config, dragons: int) -> bool:
    """Whether the last of so many dragons in the player's display must be fought."""
    return dragons > SLEEPING_DRAGONS + ability(player, config, Effect.STEALTH)


@compiled
def dragon_teams(player: Player, config: Config, weakness: int) -> int:
    """Returns a bit for each of TEAMS that is ready, and beats a dragon with this weakness."""
    full = max(1, DRAGON_TEAM - ability(player, config, Effect.SLAYER))
    teams = _TEAMS_OF_SIZE[full] | (_TEAMS_OF_SIZE[full - 1] & ~_TEAMS_WITHIN[weakness, 0])
    for companion in range(COMPANIONS):
        teams &= _TEAMS_WITHIN[companion, min(player.ready[companion], DRAGON_TEAM)]
    return int(teams)


@compiled
def is_fatal(card: Card, player: Player, config: Config, dragons: int) -> bool:
    """Whether a card forces the player to flee. If it is a dragon, it brings the display to `dragons`."""
    if card.kind == CardKind.DRAGON:
        return wakes_dragon(player, config, dragons) and dragon_teams(player, config, card.weakness) == 0
    return not can_win(player, config, foes_on(card, player, config))


@compiled
def flee_chance(state: State, config: Config, seat: int) -> float:
    """Returns the chance that the next card would force this seat to flee, scrolls aside."""
    player = state.players[seat]
    pile = DECK if state.deck_size else DISCARDS
    # What `is_fatal` asks of the party is the same for every dungeon card, so it is worked out once.
    size, swept, champions = party_size(player), specialists(player, config), player.ready[Companion.CHAMPION]
    depth, wards = player.depth, _wards(player, config)
    cards = fatal = 0
    for number in range(config.card_count):
        if state.places[number] == pile:
            card, cards = config.cards[number], cards + 1
            if card.kind == CardKind.DRAGON:
                fatal += is_fatal(card, player, config, player.dragons + 1)
            else:
                fatal += fewest_companions(_unwarded(card, depth, wards), swept, champions) > size
    return fatal / max(cards, 1)
