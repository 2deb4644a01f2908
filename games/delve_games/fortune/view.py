"""Writes positions and actions as the typed messages of fortune.proto, whose enums count from 1."""

from __future__ import annotations

from delve_arena.v1 import fortune_pb2 as pb
from delve_games.buffers import Wire
from delve_games.compiled.jit import compiled
from delve_games.compiled.wire import (
    begin,
    end,
    field_numbers,
    put,
    put_byte_if,
    put_float,
    put_present,
)
from delve_games.fortune import actions
from delve_games.fortune.actions import TEAMS
from delve_games.fortune.fights import fight_step, flee_chance
from delve_games.fortune.records import (
    COMPANIONS,
    DISCARDS,
    LEVELS,
    MONSTERS,
    NONE,
    TOKENS,
    CardKind,
    Config,
    Phase,
    Row,
    State,
)
from delve_games.fortune.rules import chests_opened, points, theft

VIEW, PLAYER, PARTY = map(field_numbers, (pb.FortuneView, pb.FortunePlayer, pb.FortuneParty))
CARD, ROW, TOKEN = map(field_numbers, (pb.FortuneCard, pb.FortuneRow, pb.FortuneTokens))
ACTION, _Action = field_numbers(pb.FortuneAction), pb.FortuneAction
KIND_SEEK, KIND_OPEN, KIND_FIGHT = _Action.KIND_SEEK, _Action.KIND_OPEN, _Action.KIND_FIGHT
KIND_PILFER, KIND_SLAY, KIND_SCROLL = _Action.KIND_PILFER, _Action.KIND_SLAY, _Action.KIND_SCROLL


@compiled
def write_view(state: State, config: Config, seat: int, wire: Wire) -> None:
    put(wire, VIEW.phase, state.phase)
    if state.phase != Phase.OVER:
        put_present(wire, VIEW.mover, state.mover)
    for board in range(config.seats):
        _write_player(state, config, board, wire)
    put(wire, VIEW.supply, state.supply)
    put(wire, VIEW.delves, state.delves)
    put(wire, VIEW.turns, state.turn)
    if state.bravest != NONE:
        put_present(wire, VIEW.bravest, state.bravest)
    if state.card != NONE:
        _write_card(config, state.card, wire)
    if state.phase == Phase.FIGHT or state.phase == Phase.CHESTS:
        _write_remaining(state, config.cards[state.card].rows[state.players[state.mover].depth], wire)
    _write_pile(state, config, VIEW.discards, DISCARDS, wire)
    put(wire, VIEW.deck_size, state.deck_size)
    if state.phase == Phase.TURN:
        put_float(wire, VIEW.flee_chance, flee_chance(state, config, state.mover))


@compiled
def _write_player(state: State, config: Config, seat: int, wire: Wire) -> None:
    player = state.players[seat]
    start = begin(wire, VIEW.players)
    put(wire, PLAYER.character, player.character)
    put(wire, PLAYER.status, player.status)
    put(wire, PLAYER.level, player.level + 1)
    put(wire, PLAYER.depth, player.depth + 1)
    ready = begin(wire, PLAYER.ready)
    for companion in range(COMPANIONS):
        put(wire, PARTY.fighters + companion, player.ready[companion])
    end(wire, ready)
    put(wire, PLAYER.pouch, player.pouch)
    put(wire, PLAYER.satchel, player.satchel)
    put(wire, PLAYER.fresh_experience, player.fresh_experience)
    put(wire, PLAYER.banked_experience, player.banked_experience)
    _write_pile(state, config, PLAYER.display, seat, wire)
    put(wire, PLAYER.dragons, player.dragons)
    put(wire, PLAYER.stairs, player.stairs)
    if state.phase == Phase.OVER:
        tokens = begin(wire, PLAYER.tokens)
        for token in range(TOKENS):
            put(wire, TOKEN.ones + token, player.tokens[token])
        end(wire, tokens)
        put(wire, PLAYER.points, points(player))
    end(wire, start)


@compiled
def _write_pile(state: State, config: Config, field: int, place: int, wire: Wire) -> None:
    start = begin(wire, field)
    for card in range(config.card_count):
        put_byte_if(wire, card, state.places[card] == place)
    end(wire, start)


@compiled
def _write_card(config: Config, number: int, wire: Wire) -> None:
    card = config.cards[number]
    start = begin(wire, VIEW.card)
    put(wire, CARD.id, number)
    put(wire, CARD.kind, card.kind)
    if card.kind == CardKind.DUNGEON:
        for depth in range(LEVELS):
            row = begin(wire, CARD.rows)
            for monster in range(MONSTERS):
                put(wire, ROW.goblins + monster, card.rows[depth].monsters[monster])
            put(wire, ROW.loot, card.rows[depth].loot)
            put(wire, ROW.chests, card.rows[depth].chests)
            end(wire, row)
    put(wire, CARD.weakness, card.weakness + 1)
    put(wire, CARD.stairs, card.stairs)
    put(wire, CARD.scroll, card.scroll)
    end(wire, start)


@compiled
def _write_remaining(state: State, row: Row, wire: Wire) -> None:
    start = begin(wire, VIEW.remaining)
    for monster in range(MONSTERS):
        put(wire, ROW.goblins + monster, state.monsters[monster])
    put(wire, ROW.loot, row.loot if state.phase == Phase.FIGHT else 0)
    put(wire, ROW.chests, row.chests if state.phase == Phase.FIGHT else state.chests)
    end(wire, start)


@compiled
def write_action(state: State, config: Config, action: int, wire: Wire) -> None:
    if action >= actions.SCROLL:
        put(wire, ACTION.kind, KIND_SCROLL)
        put(wire, ACTION.card, action - actions.SCROLL)
    elif action >= actions.SLAY:
        put(wire, ACTION.kind, KIND_SLAY)
        for companion in range(COMPANIONS):
            for _ in range(TEAMS[action - actions.SLAY, companion]):
                put(wire, ACTION.companions, companion + 1)
    elif action >= actions.PILFER:
        victim, from_satchel, tokens = theft(state, config, action)
        put(wire, ACTION.kind, KIND_PILFER)
        put(wire, ACTION.victim, victim)
        put(wire, ACTION.from_satchel, from_satchel)
        put(wire, ACTION.count, tokens)
    elif action >= actions.BEAT_ALL:
        companion, monster, beaten = fight_step(state, action)
        put(wire, ACTION.kind, KIND_FIGHT)
        put(wire, ACTION.companions, companion + 1)
        put(wire, ACTION.monster, monster + 1)
        put(wire, ACTION.count, beaten)
    elif action >= actions.OPEN:
        put(wire, ACTION.kind, KIND_OPEN)
        put(wire, ACTION.companions, action - actions.OPEN + 1)
        put(wire, ACTION.count, chests_opened(state, action - actions.OPEN))
    else:
        put(wire, ACTION.kind, KIND_SEEK + action)
