"""The estimate of who is ahead, and the playout policy. `prepare` derives their data from the components."""

from __future__ import annotations

import math

import numpy as np

from delve_games.buffers import MAX_LEGAL, Legal, Outcome, Rng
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
"""The share of the chests found that are opened."""
GEM_WORTH = 1.5

# The estimate. Its weights were tuned by play between greedy bots. A horizon is the supply for each seat.
STAIRS_WEIGHT = 0.8  # Of the gain from a descent whose stairs are in hand.
INCOME_WEIGHT = 0.13  # Of one delve's income, for each token of the horizon.
GROWTH_WEIGHT = 0.2  # Points for each character level and each token of the horizon.
SAVINGS_SPENT = 0.93  # The share of the experience short of a level that will go on to buy it.
STASH_HORIZON = 0.75  # Below this, the game may end before the next stash.
CARD_HORIZON = 2.3  # Below this, it may end before the next card.
COMPANION_WORTH = 1.6  # Points for each that is ready.
NEXT_CARD_WEIGHT = 0.78
BRAVERY_WEIGHT = 1.6
FINAL_VARIANCE, VARIANCE_PER_TOKEN = 8.2, 6.75  # The square of the logistic's scale, in points.

# The playout policy.
BOLDNESS = 1.1  # A card's worth is multiplied by this, for the later cards that it keeps within reach.
STAYING_WORTH = 1.0  # Points for staying in while the bravery bonus is open.
DESCENT_THRESHOLD = 0.98  # The least share of the present income that the next depth must offer.
MONSTER_MERIT, CHEST_MERIT = 6, 8  # For each that a step deals with.
TOKEN_MERIT = 10_000  # For each that is stolen. It outweighs the choice of victim.
SPARENESS = np.array([[4, 4, 4, 5, 0], [6, 6, 6, 6, 0]], np.int8)
"""The merit of using up each companion: the last of its kind, and one of several."""


@compiled
def prepare(config: Config) -> None:
    for number in range(config.card_count):
        card = config.cards[number]
        config.traits[0][number] = card.kind == CardKind.DRAGON
        config.traits[1][number] = card.kind == CardKind.PILFER
        config.traits[2][number] = card.stairs > 0
    tokens = config.tokens
    gems = tokens[Token.RUBY] + tokens[Token.EMERALD]
    coins = tokens[Token.ONE] + 2 * tokens[Token.TWO] + 3 * tokens[Token.THREE]
    count = tokens[Token.ONE] + tokens[Token.TWO] + tokens[Token.THREE] + gems
    config.token_worth = (coins + GEM_WORTH * gems) / count
    for number in range(config.card_count):
        config.dragon_share += (config.cards[number].kind == CardKind.DRAGON) / config.card_count
        for depth in range(LEVELS):
            _weigh_row(config, number, depth)
    for character in range(config.character_count):
        for level in range(LEVELS):
            for depth in range(LEVELS):
                config.income[character][level][depth] = _income(config, character, level, depth)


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
                config.risk[depth][swept][champions][size] += share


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
            risks = config.risk[depth][swept][min(party[Companion.CHAMPION], MONSTERS, fewer)]
            risk += chance * (risks[fewer] * (1 - between) + risks[min(fewer + 1, MAX_PARTY)] * between)
        survival *= 1 - risk
        best = max(best, survival * cards * config.card_worth[depth])
        size = max(0.0, size - config.card_cost[depth])
    return best


@inlined
def rough_risk(player: Player, config: Config) -> float:
    """Returns about the chance that the next card forces a flight. It counts no cards."""
    size, champions = party_size(player), min(player.ready[Companion.CHAMPION], MONSTERS)
    fears_dragons = (size < DRAGON_TEAM) & wakes_dragon(player, config, player.dragons + 1)
    risk = config.risk[player.depth][specialists(player, config)][champions][size]
    return risk + config.dragon_share if fears_dragons else risk


@inlined
def _stake(player: Player, config: Config) -> float:
    return config.token_worth * player.pouch + player.fresh_experience


@inlined
def _staying_power(player: Player) -> float:
    return (party_size(player) + 1.0) ** 2 if player.status == Status.DELVING else 0.0


@compiled
def worth(state: State, config: Config, seat: int) -> float:
    """Returns a seat's points so far, and what its party, level and depth should add to them."""
    player = state.players[seat]
    costs = config.characters[player.character].level_costs
    horizon = state.supply / config.seats
    points = config.token_worth * (player.pouch + player.satchel) + experience(player)

    # Experience scores only if the game ends before it buys a level.
    level, unspent = player.level + 0, experience(player)
    while level < TOP and unspent >= costs[level]:
        level, unspent = level + 1, unspent - costs[level]
    saving = unspent if level < TOP else 0
    points -= min(1.0, horizon / STASH_HORIZON) * (experience(player) - unspent + SAVINGS_SPENT * saving)
    growth = level + (saving / costs[level] if level < TOP else 0.0)

    incomes = config.income[player.character][level]
    income = incomes[player.depth] + 0.0
    is_delving = player.status == Status.DELVING
    if (is_delving or (seat == state.mover and state.phase == Phase.DESCEND)) and may_descend(player, config):
        income += STAIRS_WEIGHT * max(0.0, incomes[player.depth + 1] - income)
    points += horizon * (INCOME_WEIGHT * income + GROWTH_WEIGHT * growth)

    if is_delving:
        risk = rough_risk(player, config)
        gain = max(0.0, (1 - risk) * config.card_worth[player.depth] - risk * _stake(player, config))
        rest_of_delve = COMPANION_WORTH * party_size(player) + NEXT_CARD_WEIGHT * gain
        points += min(1.0, horizon / CARD_HORIZON) * rest_of_delve
    return points


@compiled
def estimate(state: State, config: Config, result: Outcome) -> None:
    """Each pair of seats shares one win, by the logistic of the gap between their worths."""
    bonus = 0.0
    if state.bravest == NONE:
        staying = 0.0
        for seat in range(config.seats):
            staying += _staying_power(state.players[seat])
        bonus = BRAVERY_WEIGHT * config.token_worth * min(BRAVERY_BONUS, state.supply) / staying
    payoffs = result.payoffs
    for seat in range(config.seats):
        payoffs[seat] = worth(state, config, seat) + bonus * _staying_power(state.players[seat])
    # A tuple is the only copy that compiled code can make without allocating.
    worths = payoffs[0], payoffs[1], payoffs[2], payoffs[3], payoffs[4], payoffs[5]
    spread = math.sqrt(FINAL_VARIANCE + VARIANCE_PER_TOKEN * state.supply / config.seats)
    for seat in range(config.seats):
        payoffs[seat] = 0.0
        for other in range(seat):
            share = 1 / (1 + math.exp((worths[other] - worths[seat]) / spread))
            payoffs[seat] += share / (config.seats - 1)
            payoffs[other] += (1 - share) / (config.seats - 1)


@compiled
def playout_action(state: State, config: Config, legal: Legal, rng: Rng) -> int:
    player = state.players[state.mover]
    if state.phase == Phase.TURN:
        return legal.actions[0] if _presses_on(state, config) else actions.STASH
    # One chest is worth less than a companion who has more cards to face.
    if state.phase == Phase.CHESTS:
        most = chests_opened(state, legal.actions[legal.count - 1] - actions.OPEN)
        if most == 1 < state.supply and _presses_on(state, config):
            return actions.LEAVE_CHESTS
    if state.phase == Phase.DESCEND:
        income = config.income[player.character][player.level]
        pays = income[player.depth + 1] > DESCENT_THRESHOLD * income[player.depth]
        return actions.DESCEND if pays else actions.STAY
    if state.phase == Phase.SCROLL:
        return legal.actions[1 if is_fatal(config.cards[state.card], player, config, player.dragons) else 0]
    if state.phase == Phase.DRAGON:
        return legal.actions[0]  # The smallest team.
    # Merit and place share one number, so that finding the first of the best needs no branch.
    best = 0
    for index in range(legal.count):
        best = max(best, _merit(state, config, legal.actions[index]) * MAX_LEGAL + (MAX_LEGAL - 1 - index))
    return legal.actions[MAX_LEGAL - 1 - best % MAX_LEGAL]


@inlined
def _presses_on(state: State, config: Config) -> bool:
    """Whether another card is worth its risk to the mover."""
    player = state.players[state.mover]
    risk = rough_risk(player, config)
    gain = BOLDNESS * config.card_worth[player.depth] + (STAYING_WORTH if state.bravest == NONE else 0.0)
    return (1 - risk) * gain > risk * _stake(player, config)


@inlined
def _merit(state: State, config: Config, action: int) -> int:
    """Ranks the steps of a fight, a chest or a theft. Declining is worth 0, and any step is worth more."""
    player = state.players[state.mover]
    if state.phase == Phase.FIGHT:
        companion, _, beaten = fight_step(state, action)
        return MONSTER_MERIT * beaten + _spareness(player, companion)
    if action < actions.OPEN:
        return 0
    if state.phase == Phase.CHESTS:
        companion = action - actions.OPEN
        return CHEST_MERIT * chests_opened(state, companion) + _spareness(player, companion)
    victim, from_satchel, tokens = theft(state, config, action)
    wealth = state.players[victim].pouch + state.players[victim].satchel
    return TOKEN_MERIT * tokens + 2 * wealth + from_satchel


@inlined
def _spareness(player: Player, companion: int) -> int:
    return int(SPARENESS[int(player.ready[companion] > 1), companion])
