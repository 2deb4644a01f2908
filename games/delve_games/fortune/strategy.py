"""Quick judgement: who is ahead, and a sensible move. It is derived from the components, so it suits any set."""

from __future__ import annotations

import math

from delve_games.buffers import Legal, Outcome, Rng
from delve_games.compiled.jit import compiled, inlined
from delve_games.fortune import actions
from delve_games.fortune.actions import DRAGON_TEAM
from delve_games.fortune.fights import (
    fewest_companions,
    fight_step,
    is_fatal,
    party_size,
    specialists,
    wakes_dragon,
)
from delve_games.fortune.records import (
    COMPANIONS,
    LEVELS,
    MAX_PARTY,
    MONSTERS,
    NONE,
    TOP,
    CardKind,
    Companion,
    Config,
    Phase,
    Player,
    State,
    Status,
    Token,
)
from delve_games.fortune.rules import BRAVERY_BONUS, chests_opened, experience, may_descend, theft

ALL_SPECIALISTS = (1 << MONSTERS) - 1
CHESTS_OPENED = 0.7
"""The share of the chests that are found."""


@compiled
def prepare(config: Config) -> None:
    tokens = config.tokens
    gems = tokens[Token.RUBY] + tokens[Token.EMERALD]
    coins = tokens[Token.ONE] + 2 * tokens[Token.TWO] + 3 * tokens[Token.THREE]
    config.token_worth = (coins + 1.5 * gems) / (
        tokens[Token.ONE] + tokens[Token.TWO] + tokens[Token.THREE] + gems
    )
    for number in range(config.card_count):
        config.dragon_share += (config.cards[number].kind == CardKind.DRAGON) / config.card_count
        for depth in range(LEVELS):
            _weigh_row(config, number, depth)
    for character in range(config.character_count):
        for level in range(LEVELS):
            for depth in range(LEVELS):
                config.income[character, level, depth] = _income(config, character, level, depth)


@compiled
def _weigh_row(config: Config, number: int, depth: int) -> None:
    card, share = config.cards[number], 1 / config.card_count
    row = card.rows[depth]
    foes = row.monsters[0] + 0, row.monsters[1] + 0, row.monsters[2] + 0
    fighters = (fewest_companions(foes, ALL_SPECIALISTS, 0) * 3 + fewest_companions(foes, 0, 0)) / 4
    loot = row.loot + CHESTS_OPENED * row.chests + (card.kind == CardKind.PILFER)
    config.card_worth[depth] += share * (config.token_worth * loot + fighters)
    config.card_cost[depth] += share * (fighters + CHESTS_OPENED * min(row.chests, 1))
    for swept in range(ALL_SPECIALISTS + 1):
        for champions in range(MONSTERS + 1):
            for size in range(min(fewest_companions(foes, swept, champions), MAX_PARTY + 1)):
                config.risk[depth, swept, champions, size] += share


@compiled
def _income(config: Config, character: int, level: int, depth: int) -> float:
    """Returns the expected points from a delve of average cards, with the best place to stop."""
    party = config.characters[character].parties[level]
    full = 0.0
    for companion in range(COMPANIONS):
        full += party[companion]
    size, survival, best = full, 1.0, 0.0
    for cards in range(1, 2 * MAX_PARTY):
        # The chance of still having a given specialist falls with the party's size.
        fewer, between, kept = int(size), size - int(size), size / full
        risk = 0.0
        for swept in range(ALL_SPECIALISTS + 1):
            chance = 1.0
            for monster in range(MONSTERS):
                has = 1 - (1 - kept) ** party[monster]
                chance *= has if swept >> monster & 1 else 1 - has
            risks = config.risk[depth, swept, min(party[Companion.CHAMPION], MONSTERS, fewer)]
            risk += chance * (risks[fewer] * (1 - between) + risks[min(fewer + 1, MAX_PARTY)] * between)
        survival *= 1 - risk
        best = max(best, survival * cards * config.card_worth[depth])
        size = max(0.0, size - config.card_cost[depth])
    return best


@inlined
def _risk(player: Player, config: Config) -> float:
    """Returns about the chance that the next card forces a flight. It counts no cards."""
    size, champions = party_size(player), min(player.ready[Companion.CHAMPION], MONSTERS)
    risk = config.risk[player.depth, specialists(player, config), champions, size] + 0.0
    if size < DRAGON_TEAM and wakes_dragon(player, config, player.dragons + 1):
        risk += config.dragon_share
    return risk


@inlined
def _stake(player: Player, config: Config) -> float:
    return config.token_worth * player.pouch + player.fresh_experience


@inlined
def _staying_power(player: Player) -> float:
    return (party_size(player) + 1.0) ** 2 if player.status == Status.DELVING else 0.0


@compiled
def worth(state: State, config: Config, seat: int) -> float:
    """Returns a seat's points so far, and what its party, level and depth should add to them."""
    T = config.tune
    player = state.players[seat]
    character = config.characters[player.character]
    level, unspent = player.level + 0, experience(player)
    while level < TOP and unspent >= character.level_costs[level]:
        level, unspent = level + 1, unspent - character.level_costs[level]
    growth = level + (unspent / character.level_costs[level] if level < TOP else 0.0)
    income = config.income[player.character, level, player.depth] + T[0] * player.depth
    is_delving = player.status == Status.DELVING
    if (is_delving or (seat == state.mover and state.phase == Phase.DESCEND)) and may_descend(player, config):
        deeper = config.income[player.character, level, player.depth + 1] + T[0] * (player.depth + 1)
        income += T[1] * max(0.0, deeper - income)
    horizon = state.supply / config.seats
    points = (
        config.token_worth * (player.pouch + player.satchel)
        + player.banked_experience
        + player.fresh_experience
    )
    points -= min(1.0, horizon * T[2]) * (experience(player) - unspent) + T[3] * min(
        1.0, horizon * T[2]
    ) * unspent * (level < TOP)
    points += horizon * (T[4] * income + T[5] * growth)
    if is_delving:
        party = party_size(player) + T[6] * player.ready[Companion.CHAMPION]
        risk = _risk(player, config)
        gain = (1 - risk) * config.card_worth[player.depth] - risk * _stake(player, config)
        points += min(1.0, horizon * T[7]) * (
            T[8] * party + T[9] * max(gain, 0.0) + T[10] * party * max(gain, 0.0)
        )
    return points


@compiled
def estimate(state: State, config: Config, result: Outcome) -> None:
    T = config.tune
    staying = 0.0
    for seat in range(config.seats):
        staying += _staying_power(state.players[seat])
    bonus = (
        T[11] * config.token_worth * min(BRAVERY_BONUS, state.supply) / staying
        if state.bravest == NONE
        else 0.0
    )
    # The payoffs hold the seats' worths at first. Each pair of seats then shares one win between them.
    spread = math.sqrt(T[12] + T[13] * state.supply / config.seats)
    for seat in range(config.seats):
        result.payoffs[seat] = (
            worth(state, config, seat) + bonus * _staying_power(state.players[seat])
        ) / spread
        result.points[seat] = 0
    for seat in range(config.seats):
        for other in range(seat):
            share = int(_UNIT / (1 + math.exp(result.payoffs[other] - result.payoffs[seat])))
            result.points[seat] += share
            result.points[other] += _UNIT - share
    for seat in range(config.seats):
        result.payoffs[seat] = result.points[seat] / (_UNIT * (config.seats - 1))


_UNIT = 1 << 40


@compiled
def playout_action(state: State, config: Config, legal: Legal, rng: Rng) -> int:
    player = state.players[state.mover]
    if state.phase == Phase.TURN:
        risk = _risk(player, config)
        gain = config.card_worth[player.depth] * config.tune[14] + (
            config.tune[15] if state.bravest == NONE else 0.0
        )
        return legal.actions[0] if (1 - risk) * gain > risk * _stake(player, config) else actions.STASH
    if state.phase == Phase.DESCEND:
        income = config.income[player.character, player.level]
        return (
            actions.DESCEND
            if income[player.depth + 1] > config.tune[16] * income[player.depth]
            else actions.STAY
        )
    if state.phase == Phase.SCROLL:
        return legal.actions[1 if is_fatal(config.cards[state.card], player, config, player.dragons) else 0]
    best, best_merit = legal.actions[0] + 0, -math.inf
    for action in legal.actions[: legal.count]:
        merit = _merit(state, config, action)
        if merit > best_merit:
            best, best_merit = action, merit
    return best


@inlined
def _merit(state: State, config: Config, action: int) -> float:
    """Ranks the steps of a fight, a chest or a theft. Teams for a dragon tie, and the smallest comes first."""
    player = state.players[state.mover]
    if action >= actions.SLAY or action < actions.OPEN:
        return 0.0
    if action >= actions.PILFER:
        victim, from_satchel, tokens = theft(state, config, action)
        return (
            1000.0 * tokens + 2 * (state.players[victim].pouch + state.players[victim].satchel) + from_satchel
        )
    if action >= actions.BEAT_ALL:
        companion, _, beaten = fight_step(state, action)
        return config.tune[17] * beaten - _usefulness(player, companion)
    return 4.0 * chests_opened(state, action - actions.OPEN) - _usefulness(player, action - actions.OPEN)


@inlined
def _usefulness(player: Player, companion: int) -> float:
    if companion == Companion.CHAMPION:
        return 3.0
    return 0.0 if player.ready[companion] > 1 else 0.5 if companion == Companion.THIEF else 1.0
