"""The rules of Dungeon of Fortune, in the order of play."""

from __future__ import annotations

from delve_games.buffers import NOBODY, Legal, Log, Outcome, Rng
from delve_games.compiled.bits import lowest_bit
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.reports import amend, offer, offer_each, pay_by_points, report
from delve_games.compiled.rng import below
from delve_games.fortune import actions
from delve_games.fortune.actions import TEAMS
from delve_games.fortune.fights import (
    SLEEPING_DRAGONS,
    ability,
    can_win,
    dragon_teams,
    fight_step,
    fight_steps,
    foes_on,
    opens_all,
    party_size,
    wakes_dragon,
)
from delve_games.fortune.records import (
    BOX,
    COMPANIONS,
    DECK,
    DISCARDS,
    MAX_CARDS,
    MONSTERS,
    NONE,
    TOKENS,
    TOP,
    CardKind,
    Config,
    Effect,
    Happened,
    Phase,
    Player,
    State,
    Status,
    Stream,
    Token,
)

DRAGON_LOOT = 2
BRAVERY_BONUS = 2
MAX_DELVES = 200
MAX_TURNS = 20_000
"""Only a home-made deck of little but scrolls lets one delve go on for so long."""


# Setting up


@compiled
def setup(state: State, config: Config, rng: Rng, log: Log) -> None:
    state.supply, state.deck_size, state.card = config.supply, config.card_count, NONE
    for card in range(MAX_CARDS):
        state.places[card] = DECK if card < config.card_count else BOX
    taken = 0
    for seat in range(config.seats):
        character = config.cast[seat]
        while config.deal_characters:
            character = below(rng, Stream.CHARACTERS, config.character_count)
            if not taken >> character & 1:
                break
        taken |= 1 << character
        state.players[seat].character = character
        report(log, Happened.CAST, seat, character)
    begin_delve(state, config, 0, log)


@compiled
def begin_delve(state: State, config: Config, first: int, log: Log) -> None:
    for card in range(MAX_CARDS):
        state.places[card] = DISCARDS if state.places[card] >= 0 else state.places[card]
    for seat in range(config.seats):
        player = state.players[seat]
        player.status = Status.DELVING
        player.stairs = player.dragons = player.scrolls = 0
        for companion in range(COMPANIONS):
            player.ready[companion] = config.characters[player.character].parties[player.level][companion]
    state.mover, state.bravest, state.phase = first, NONE, Phase.TURN
    report(log, Happened.DELVE, first, state.delves + 1, state.supply)


# Choices


@compiled
def legal_actions(state: State, config: Config, legal: Legal) -> None:
    player = state.players[state.mover]
    if state.phase == Phase.TURN:
        if state.deck_size > 0 or count_discards(state) > 0:
            offer(legal, actions.SEEK)
        offer(legal, actions.STASH)
    elif state.phase == Phase.FIGHT:
        offer_each(legal, actions.BEAT_ALL, fight_steps(state, config))
    elif state.phase == Phase.CHESTS:
        offer(legal, actions.LEAVE_CHESTS)
        ready = 0
        for companion in range(COMPANIONS):
            ready |= (player.ready[companion] > 0) << companion
        offer_each(legal, actions.OPEN, ready)
    elif state.phase == Phase.DESCEND:
        offer(legal, actions.DESCEND)
        offer(legal, actions.STAY)
    elif state.phase == Phase.PILFER:
        offer(legal, actions.SPARE)
        offer_each(legal, actions.PILFER, pilfer_targets(state, config))
    elif state.phase == Phase.DRAGON:
        offer_each(legal, actions.SLAY, dragon_teams(player, config, config.cards[state.card].weakness))
    elif state.phase == Phase.SCROLL:
        offer(legal, actions.FACE)
        for card in range(config.card_count):
            if state.places[card] == state.mover and config.cards[card].scroll and card != state.card:
                offer(legal, actions.SCROLL + card)


@compiled
def apply(state: State, config: Config, action: int, rng: Rng, log: Log) -> None:
    while action != NONE:
        perform(state, config, action, rng, log)
        action = forced_step(state, config)
    if state.supply > 0 and state.phase == Phase.RESOLVED:
        end_turn(state, config, log)
    if has_ended(state):
        end_game(state, config, rng, log)


@inlined
def perform(state: State, config: Config, action: int, rng: Rng, log: Log) -> None:
    state.phase = Phase.RESOLVED
    if action in (actions.SEEK, actions.FACE) or action >= actions.SCROLL:
        seek_glory(state, config, action, rng, log)
    elif action == actions.STASH:
        stash(state, config, log)
    elif action >= actions.SLAY:
        slay_dragon(state, config, action - actions.SLAY, log)
    elif action >= actions.PILFER:
        pilfer(state, config, action, log)
    elif action >= actions.BEAT_ALL:
        fight(state, config, action, log)
    elif action >= actions.OPEN:
        open_chests(state, action - actions.OPEN, log)
    elif action == actions.DESCEND:
        state.players[state.mover].depth += 1
        report(log, Happened.DESCEND, state.mover, state.players[state.mover].depth + 1)
    elif action == actions.STAY:
        report(log, Happened.STAY, state.mover, state.players[state.mover].depth + 1)
    elif action == actions.LEAVE_CHESTS:
        report(log, Happened.LEAVE_CHESTS, state.mover, state.chests)
    else:
        report(log, Happened.SPARE, state.mover)


@inlined
def forced_step(state: State, config: Config) -> int:
    """Returns the only way to go on with a fight, or NONE if there is a choice or no fight."""
    if state.phase == Phase.FIGHT:
        first, ways = actions.BEAT_ALL, fight_steps(state, config)
    elif state.phase == Phase.DRAGON:
        weakness = config.cards[state.card].weakness
        first, ways = actions.SLAY, dragon_teams(state.players[state.mover], config, weakness)
    else:
        return NONE
    return NONE if ways & (ways - 1) else first + lowest_bit(ways)


# Seeking glory


@inlined
def seek_glory(state: State, config: Config, action: int, rng: Rng, log: Log) -> None:
    """Draws a card, or redraws it with a scroll, and deals with it once no scroll is to be spent."""
    if action >= actions.SCROLL:
        report(log, Happened.SCROLL, state.mover, action - actions.SCROLL)
        move_card(state, config, action - actions.SCROLL, DISCARDS)
        move_card(state, config, state.card, DISCARDS)
    if action != actions.FACE:
        draw(state, config, rng, log)
        if state.players[state.mover].scrolls > config.cards[state.card].scroll:
            state.phase = Phase.SCROLL
            return
    encounter(state, config, log)


@inlined
def draw(state: State, config: Config, rng: Rng, log: Log) -> None:
    if state.deck_size == 0:
        state.deck_size = count_discards(state)
        for card in range(MAX_CARDS):
            state.places[card] = DECK if state.places[card] == DISCARDS else state.places[card]
        report(log, Happened.SHUFFLE, state.mover, state.deck_size)
    # Trying until a card is in the deck keeps matches that share a seed alike, even once their decks differ.
    card = below(rng, Stream.CARDS, config.card_count)
    while state.places[card] != DECK:
        card = below(rng, Stream.CARDS, config.card_count)
    state.card = card
    state.deck_size -= 1
    move_card(state, config, card, state.mover)
    player = state.players[state.mover]
    report(log, Happened.DRAW, state.mover, card, player.depth + 1, player.dragons)


@inlined
def move_card(state: State, config: Config, card: int, place: int) -> None:
    """Puts a card into a seat's display, or from the mover's display into DISCARDS."""
    player = state.players[state.mover if place == DISCARDS else place]
    change = -1 if place == DISCARDS else 1
    player.stairs += change * config.cards[card].stairs
    player.scrolls += change * config.cards[card].scroll
    player.dragons += change * int(config.cards[card].kind == CardKind.DRAGON)
    state.places[card] = place


@compiled
def count_discards(state: State) -> int:
    count = 0
    for card in range(MAX_CARDS):
        count += state.places[card] == DISCARDS
    return count


@inlined
def encounter(state: State, config: Config, log: Log) -> None:
    player, card = state.players[state.mover], config.cards[state.card]
    if card.kind == CardKind.DUNGEON:
        foes, printed = foes_on(card, player, config), card.rows[player.depth].monsters
        note_ability(state, state.mover, sum(foes) < printed[0] + printed[1] + printed[2], log)
        if sum(foes) == 0:
            take_treasure(state, config, log)
        elif can_win(player, config, foes):
            state.monsters[0], state.monsters[1], state.monsters[2] = foes
            state.phase = Phase.FIGHT
        else:
            flee(state, config, log)
    elif card.kind == CardKind.PILFER:
        if pilfer_targets(state, config):
            state.phase = Phase.PILFER
    elif not wakes_dragon(player, config, player.dragons):
        note_ability(state, state.mover, player.dragons > SLEEPING_DRAGONS, log)
    elif dragon_teams(player, config, card.weakness):
        state.phase = Phase.DRAGON
    else:
        flee(state, config, log)


@inlined
def note_ability(state: State, seat: int, helped: bool, log: Log) -> None:
    if helped:
        report(log, Happened.ABILITY, seat, state.players[seat].character)


@inlined
def fight(state: State, config: Config, action: int, log: Log) -> None:
    player = state.players[state.mover]
    companion, monster, beaten = fight_step(state, action)
    player.ready[companion] -= 1
    player.fresh_experience += 1
    state.monsters[monster] -= beaten
    report(log, Happened.FIGHT, state.mover, companion, monster, beaten)
    if state.monsters[0] + state.monsters[1] + state.monsters[2] > 0:
        state.phase = Phase.FIGHT
    else:
        take_treasure(state, config, log)


@compiled
def take_treasure(state: State, config: Config, log: Log) -> None:
    player = state.players[state.mover]
    row = config.cards[state.card].rows[player.depth]
    picked = min(row.chests, ability(player, config, Effect.LOCKPICK))
    bounty = 0
    for monster in range(MONSTERS):
        bounty += ability(player, config, Effect.BOUNTY, monster) if row.monsters[monster] > 0 else 0
    note_ability(state, state.mover, picked + bounty > 0, log)
    take_loot(state, row.loot + picked + bounty, log)
    offer_chests(state, row.chests - picked)


@inlined
def take_loot(state: State, wanted: int, log: Log) -> None:
    tokens = min(wanted, state.supply)
    if tokens > 0:
        state.supply -= tokens
        state.players[state.mover].pouch += tokens
        report(log, Happened.LOOT, state.mover, tokens)


@inlined
def offer_chests(state: State, chests: int) -> None:
    state.chests = chests
    if chests > 0 and party_size(state.players[state.mover]) > 0:
        state.phase = Phase.CHESTS


@inlined
def chests_opened(state: State, companion: int) -> int:
    return state.chests if opens_all(companion) else 1


@inlined
def open_chests(state: State, companion: int, log: Log) -> None:
    opened = chests_opened(state, companion)
    state.players[state.mover].ready[companion] -= 1
    report(log, Happened.OPEN, state.mover, companion, opened)
    take_loot(state, opened, log)
    offer_chests(state, state.chests - opened)


@compiled
def slay_dragon(state: State, config: Config, team: int, log: Log) -> None:
    player = state.players[state.mover]
    for companion in range(COMPANIONS):
        player.ready[companion] -= TEAMS[team, companion]
        player.fresh_experience += TEAMS[team, companion]
    hoard = ability(player, config, Effect.HOARD)
    note_ability(state, state.mover, hoard + ability(player, config, Effect.SLAYER) > 0, log)
    report(log, Happened.SLAY, state.mover, team)
    move_card(state, config, state.card, DISCARDS)
    take_loot(state, DRAGON_LOOT + hoard, log)


@compiled
def pilfer_targets(state: State, config: Config) -> int:
    """Returns a bit for each action from PILFER on that would steal something."""
    targets = 0
    for seat in range(config.seats):
        if seat != state.mover:
            victim = state.players[seat]
            targets |= ((victim.pouch > 0) | (victim.satchel > 0) << 1) << (2 * seat)
    return targets


@inlined
def theft(state: State, config: Config, action: int) -> tuple[int, int, int]:
    """Returns the victim, 1 if it is the satchel that is robbed, and the tokens taken."""
    seat, from_satchel = divmod(action - actions.PILFER, 2)
    held = state.players[seat].satchel if from_satchel else state.players[seat].pouch
    return seat, from_satchel, min(held, 1 + ability(state.players[state.mover], config, Effect.PICKPOCKET))


@inlined
def pilfer(state: State, config: Config, action: int, log: Log) -> None:
    seat, from_satchel, tokens = theft(state, config, action)
    if from_satchel:
        state.players[seat].satchel -= tokens
    else:
        state.players[seat].pouch -= tokens
    state.players[state.mover].pouch += tokens
    note_ability(state, state.mover, tokens > 1, log)
    report(log, Happened.PILFER, state.mover, seat, from_satchel, tokens)


# Leaving the delve


@compiled
def flee(state: State, config: Config, log: Log) -> None:
    player = state.players[state.mover]
    saved = min(player.pouch, ability(player, config, Effect.ESCAPE))
    note_ability(state, state.mover, saved > 0, log)
    report(log, Happened.FLEE, state.mover, player.pouch - saved, player.fresh_experience)
    player.satchel += saved
    state.supply += player.pouch - saved
    player.pouch = player.fresh_experience = 0
    player.status = Status.FLED


@inlined
def stash(state: State, config: Config, log: Log) -> None:
    player = state.players[state.mover]
    character = config.characters[player.character]
    studied = ability(player, config, Effect.STUDY) if player.fresh_experience > 0 else 0
    note_ability(state, state.mover, studied > 0, log)
    report(log, Happened.STASH, state.mover, player.pouch, player.fresh_experience + studied)
    player.satchel += player.pouch
    player.banked_experience += player.fresh_experience + studied
    player.pouch = player.fresh_experience = 0
    player.status = Status.STASHED
    while player.level < TOP and player.banked_experience >= character.level_costs[player.level]:
        player.banked_experience -= character.level_costs[player.level]
        player.level += 1
        report(log, Happened.LEVEL, state.mover, player.level + 1, player.character)
    if may_descend(player, config):
        note_ability(state, state.mover, player.stairs < character.stairs_needed[player.depth], log)
        state.phase = Phase.DESCEND


@inlined
def may_descend(player: Player, config: Config) -> bool:
    stairs = player.stairs + ability(player, config, Effect.SHORTCUT)
    return player.depth < TOP and stairs >= config.characters[player.character].stairs_needed[player.depth]


@inlined
def end_turn(state: State, config: Config, log: Log) -> None:
    state.turn += 1
    state.card, state.chests, state.phase = NONE, 0, Phase.TURN
    delving, following = 0, NONE
    for step in range(config.seats, 0, -1):
        seat = state.mover + step - (config.seats if state.mover + step >= config.seats else 0)
        if state.players[seat].status == Status.DELVING:
            delving, following = delving + 1, seat
    if delving == 1 and state.bravest == NONE:
        reward_bravery(state, config, following, log)
    if delving > 0:
        state.mover = following
        return
    state.delves += 1
    if state.delves < MAX_DELVES:
        begin_delve(state, config, state.bravest, log)


@inlined
def reward_bravery(state: State, config: Config, seat: int, log: Log) -> None:
    daring = ability(state.players[seat], config, Effect.DARING)
    tokens = min(BRAVERY_BONUS + daring, state.supply)
    state.supply -= tokens
    state.players[seat].satchel += tokens
    state.bravest = seat
    note_ability(state, seat, daring > 0, log)
    report(log, Happened.BRAVERY, seat, tokens)


# The end


@inlined
def has_ended(state: State) -> bool:
    return state.supply == 0 or state.delves == MAX_DELVES or state.turn == MAX_TURNS


@compiled
def end_game(state: State, config: Config, rng: Rng, log: Log) -> None:
    """Gives the tokens their values. Nobody has seen any, so dealing them now is the same as at the start."""
    report(log, Happened.END, state.mover, state.supply)
    state.mover, state.phase, state.card, state.chests = NOBODY, Phase.OVER, NONE, 0
    state.monsters[0] = state.monsters[1] = state.monsters[2] = 0
    # The unseen tokens lie in a line, by kind. These are the ends of four kinds' runs, and of the line.
    ones = config.tokens[Token.ONE] + 0
    twos = ones + config.tokens[Token.TWO]
    threes = twos + config.tokens[Token.THREE]
    rubies = threes + config.tokens[Token.RUBY]
    unseen = rubies + config.tokens[Token.EMERALD]
    for seat in range(config.seats):
        player = state.players[seat]
        for _ in range(player.pouch + player.satchel):
            at = below(rng, Stream.TOKENS, unseen)
            player.tokens[(at >= ones) + (at >= twos) + (at >= threes) + (at >= rubies)] += 1
            ones, twos, threes = ones - (at < ones), twos - (at < twos), threes - (at < threes)
            rubies, unseen = rubies - (at < rubies), unseen - 1
        report(log, Happened.SCORE, seat, points(player), experience(player))
        for token in range(TOKENS):
            amend(log, 2 + token, player.tokens[token])


@inlined
def experience(player: Player) -> int:
    return player.fresh_experience + player.banked_experience


@compiled
def points(player: Player) -> int:
    tokens = player.tokens
    coins = tokens[Token.ONE] + 2 * tokens[Token.TWO] + 3 * tokens[Token.THREE]
    gems = tokens[Token.RUBY] * tokens[Token.RUBY] + tokens[Token.EMERALD] * tokens[Token.EMERALD]
    return coins + gems + experience(player)


@compiled
def outcome(state: State, config: Config, result: Outcome) -> None:
    for seat in range(config.seats):
        result.points[seat] = points(state.players[seat])
    pay_by_points(result, config.seats)


# Secrets. There are none, since the state holds neither the next card nor the tokens' values.


@compiled
def observe(state: State, config: Config, seat: int) -> None:
    pass


@compiled
def sample(state: State, config: Config, seat: int, rng: Rng) -> None:
    pass
