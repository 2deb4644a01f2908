"""Checks a typed view, and turns it back into an observation.

What follows from other fields (dragons, stairs, the deck's size, the chance of fleeing, points) is not read
here. `delve_games.described` refuses such a field if it is given and wrong.
"""

from __future__ import annotations

import numpy as np

from delve_arena.v1 import fortune_pb2 as pb
from delve_games.buffers import NOBODY
from delve_games.fortune import fights, rules
from delve_games.fortune.config import PARTY_FIELDS, TOKEN_FIELDS
from delve_games.fortune.records import (
    BOX,
    DECK,
    DISCARDS,
    LEVELS,
    NONE,
    TOP,
    CardKind,
    Config,
    Phase,
    Player,
    State,
    Status,
)
from delve_games.game import Configuration
from delve_games.positions import require, within
from delve_games.records import Bytes

MAX_EXPERIENCE = 5000
CARD_KINDS = {
    Phase.SCROLL: tuple(CardKind),
    Phase.FIGHT: (CardKind.DUNGEON,),
    Phase.CHESTS: (CardKind.DUNGEON,),
    Phase.DRAGON: (CardKind.DRAGON,),
    Phase.PILFER: (CardKind.PILFER,),
}


def read_view(configuration: Configuration, view: pb.FortuneView) -> Bytes:
    config: Config = configuration.kernel.config
    observation = np.zeros(configuration.kernel.state_bytes, np.uint8)
    state = State.over(observation)
    require(len(view.players) == config.seats, f"there must be {config.seats} players")
    state.phase = within("phase", view.phase, Phase.TURN, Phase.OVER)
    going_on = state.phase != Phase.OVER
    state.mover = within("mover", view.mover, 0, config.seats - 1) if going_on else NOBODY
    state.bravest = within("bravest", view.bravest, 0, config.seats - 1) if view.HasField("bravest") else NONE
    state.supply = within("supply", view.supply, int(going_on), config.supply)
    state.delves = within("delves", view.delves, 0, rules.MAX_DELVES - int(going_on))
    state.turn = within("turns", view.turns, 0, rules.MAX_TURNS - int(going_on))
    for seat, board in enumerate(view.players):
        _read_player(state.players[seat], config, board, f"players[{seat}]")
    require(len({board.character for board in view.players}) == config.seats, "two players share a character")
    held = sum(board.pouch + board.satchel for board in view.players)
    require(
        held + view.supply == config.supply,
        f"the supply, pouches and satchels must add up to {config.supply}",
    )
    _read_piles(state, config, view)
    state.card = NONE
    if going_on:
        require(
            not any(board.tokens.ByteSize() for board in view.players),
            "tokens are turned over only at the end",
        )
        _check_delve(state, config)
    else:
        _check_ending(state, config)
    if state.phase in CARD_KINDS:
        _read_card(state, config, view)
    _check_dragons(state, config)
    return observation


def _read_player(player: Player, config: Config, board: pb.FortunePlayer, where: str) -> None:
    player.character = within(f"{where}.character", board.character, 0, config.character_count - 1)
    player.status = within(f"{where}.status", board.status, Status.DELVING, Status.FLED)
    player.level = within(f"{where}.level", board.level, 1, LEVELS) - 1
    player.depth = within(f"{where}.depth", board.depth, 1, LEVELS) - 1
    is_delving = player.status == Status.DELVING
    player.pouch = within(f"{where}.pouch", board.pouch, 0, config.supply if is_delving else 0)
    player.satchel = within(f"{where}.satchel", board.satchel, 0, config.supply)
    player.banked_experience = within(
        f"{where}.banked_experience", board.banked_experience, 0, MAX_EXPERIENCE
    )
    costs = config.characters[player.character].level_costs
    require(
        player.level == TOP or player.banked_experience < costs[player.level],
        f"{where}.banked_experience would have paid for the next level",
    )
    # One who has stashed may have gained levels since the party set out.
    parties = np.asarray(config.characters[player.character].parties)
    party = parties[player.level] if is_delving else parties[: player.level + 1].max(axis=0)
    for companion, name in enumerate(PARTY_FIELDS):
        player.ready[companion] = within(
            f"{where}.ready.{name}", getattr(board.ready, name), 0, party[companion]
        )
    used = party.sum() - fights.party_size(player) if is_delving else 0
    player.fresh_experience = within(f"{where}.fresh_experience", board.fresh_experience, 0, used)
    for token, name in enumerate(TOKEN_FIELDS):
        player.tokens[token] = within(
            f"{where}.tokens.{name}", getattr(board.tokens, name), 0, config.tokens[token]
        )


def _read_piles(state: State, config: Config, view: pb.FortuneView) -> None:
    state.places[:] = BOX
    state.places[: config.card_count] = DECK
    state.deck_size = config.card_count
    for place, pile in [(DISCARDS, view.discards), *enumerate(board.display for board in view.players)]:
        for card in pile:
            within("a card's id", card, 0, config.card_count - 1)
            require(state.places[card] == DECK, f"card {card} is in two places")
            state.deck_size -= 1
            if place == DISCARDS:
                state.places[card] = DISCARDS
            else:
                rules.move_card(state, config, card, place)


def _check_delve(state: State, config: Config) -> None:
    mover = state.players[state.mover]
    delving = sum(player.status == Status.DELVING for player in state.players[: config.seats])
    if state.phase == Phase.DESCEND:
        require(mover.status == Status.STASHED, "only a player who has stashed can descend")
        require(
            rules.may_descend(mover, config), "the mover has too few stairs to descend, or is at the bottom"
        )
        delving += 1
    else:
        require(mover.status == Status.DELVING, "the mover has left the delve")
    expected = state.mover if delving == 1 else NONE
    require(state.bravest == expected, "bravest must name the last player in the delve, and else be absent")


def _check_ending(state: State, config: Config) -> None:
    require(rules.has_ended(state), "the game cannot be over while there are tokens in the supply")
    players = list(state.players[: config.seats])
    require(
        all(sum(player.tokens.tolist()) == player.pouch + player.satchel for player in players),
        "each player must turn over as many tokens as the pouch and the satchel hold",
    )
    turned = np.sum([player.tokens.tolist() for player in players], axis=0)
    require((turned <= config.tokens.tolist()).all(), "more tokens of a kind are shown than the box holds")


def _check_dragons(state: State, config: Config) -> None:
    is_facing_one = state.card != NONE and config.cards[state.card].kind == CardKind.DRAGON
    for seat, player in enumerate(state.players[: config.seats]):
        unbeaten = player.status == Status.FLED or (seat == state.mover and is_facing_one)
        require(
            not fights.wakes_dragon(player, config, player.dragons - int(unbeaten)),
            f"players[{seat}].display holds a dragon that would have been fought. Count no beaten one",
        )


def _read_card(state: State, config: Config, view: pb.FortuneView) -> None:
    require(view.HasField("card"), "this phase needs a card")
    state.card = within("card.id", view.card.id, 0, config.card_count - 1)
    card, player = config.cards[state.card], state.players[state.mover]
    require(state.places[state.card] == state.mover, "the card is not in the mover's display")
    require(card.kind in CARD_KINDS[Phase(state.phase)], "the card is of the wrong kind for this phase")
    if state.phase == Phase.FIGHT:
        foes = view.remaining.goblins, view.remaining.oozes, view.remaining.skeletons
        printed = fights.foes_on(card, player, config)
        require(
            any(foes) and np.less_equal(foes, printed).all(), "the remaining monsters are not on the card"
        )
        require(fights.can_win(player, config, foes), "the fight cannot be won, so the mover would have fled")
        state.monsters[:] = foes
    elif state.phase == Phase.CHESTS:
        state.chests = within("remaining.chests", view.remaining.chests, 1, card.rows[player.depth].chests)
        require(fights.party_size(player), "no companion is left to open a chest")
    elif state.phase == Phase.DRAGON:
        require(
            fights.wakes_dragon(player, config, player.dragons),
            f"the display has too few dragons for a fight. Count all in players[{state.mover}].dragons",
        )
        require(fights.dragon_teams(player, config, card.weakness), "the dragon cannot be beaten")
    elif state.phase == Phase.PILFER:
        require(rules.pilfer_targets(state, config), "nobody has a token to steal")
    else:
        require(
            player.scrolls > card.scroll,
            f"the mover has no scroll to spend. Count them in players[{state.mover}].scrolls",
        )
