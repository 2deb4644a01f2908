"""Finds a player's turns in a compiled game, and writes them, in each of the three views."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from google.protobuf import any_pb2
from numpy.typing import NDArray

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import MAX_LEGAL, MAX_MESSAGE_BYTES, Features, Legal, Wire
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules, copy_bytes
from delve_games.compiled.jit import Ints, Row, Rows, compiled, entry, inlined
from delve_games.compiled.rng import bot_seed
from delve_games.compiled.wire import begin, end, field_numbers, put, put_byte, put_double, put_item
from delve_games.game import Configuration
from delve_games.records import Array, Byte, Bytes, Record
from delve_server.engine.pool import BATCH_BYTES
from delve_server.engine.slots import Offer, time_left
from delve_server.engine.stepping import Offers, Slots

_time_left = inlined(time_left)
_RESPONSE, _TURNS, _TURN, _ANY = map(field_numbers, (pb.PlayResponse, pb.Turns, pb.Turn, any_pb2.Any))
_COLUMNS = field_numbers(pb.TurnColumns)
_VIEW_FIELD = _TURN.view  # Numba takes any `.view` for NumPy's.
_LONG = 4  # Bytes kept for the length of a field that may hold more than one of a game's messages.
_COMMON, _COMMON_TO_COLUMNS, _VIEW_TYPE, _ACTION_TYPE, _FIRST_LABEL = range(5)


class ResponseBuffer(Wire):
    """A `Wire` with room for a batch and the longest turn. Pages that are never written take no memory."""

    content: Annotated[Array[Byte], BATCH_BYTES + 2 * MAX_LEGAL * MAX_MESSAGE_BYTES]


class TurnScratch(Record):
    """Working space for writing turns."""

    legal: Legal
    features: Features
    wire: Wire


def constant_fields(configuration: Configuration) -> tuple[Bytes, NDArray[np.int64]]:
    """Returns the fields of a turn that never change, serialised end to end, and where each starts."""
    game = configuration.game
    fields = [
        pb.Turn(game=game.name, configuration_id=configuration.id),
        pb.TurnColumns(game=game.name, configuration_id=configuration.id),
        *(
            any_pb2.Any(type_url=f"type.googleapis.com/{kind.DESCRIPTOR.full_name}")
            for kind in (game.view_type, game.action_type)
        ),
        *(pb.Turn(labels=[label]) for label in configuration.labels),
    ]
    pieces = [field.SerializeToString() for field in fields]
    return np.frombuffer(bytearray().join(pieces), np.uint8), np.cumsum([0, *map(len, pieces)])


@entry
def gather(slots: Slots, states: Rows, player: int, first: int, last: int, offers: Offers) -> int:
    """Fills `offers` with the player's turns in the slots from `first` up to `last`. Returns how many."""
    count = 0
    for place in range(first, last):
        slot = slots[place]
        if slot.awaited == player and count < len(offers):
            offer, seat = offers[count], calls.mover(states[place])
            offer.place, offer.match_id, offer.decision, offer.seat = place, slot.id, slot.decisions, seat
            offer.rewinds = slot.rewinds
            offer.seed = np.uint64(bot_seed(slot.key[0], slot.key[1], seat, slot.decisions))
            offer.time_left = _time_left(slot, slot.seats[seat])
            count += 1
    return count


@compiled
def _put_piece(buffer: ResponseBuffer, pieces: Row, starts: Ints, piece: int) -> None:
    size = starts[piece + 1] - starts[piece]
    copy_bytes(buffer.content[buffer.length :], pieces[starts[piece] :], size)
    buffer.length += size


@compiled
def _put_any(buffer: ResponseBuffer, field: int, pieces: Row, starts: Ints, url: int, message: Wire) -> None:
    outer = begin(buffer, field, _LONG)
    _put_piece(buffer, pieces, starts, url)
    inner = begin(buffer, _ANY.value)
    copy_bytes(buffer.content[buffer.length :], message.content, message.length)
    buffer.length += message.length
    end(buffer, inner)
    end(buffer, outer, _LONG)


@compiled
def _reserve(buffer: ResponseBuffer, field: int, size: int) -> int:
    """Adds a field of `size` bytes, and returns the offset at which to write them."""
    start = begin(buffer, field, _LONG)
    buffer.length += size
    end(buffer, start, _LONG)
    return start


@compiled
def _put_header(buffer: ResponseBuffer, offer: Offer, turn_id: int) -> None:
    put(buffer, _TURN.id, turn_id)
    start = begin(buffer, _TURN.match_id)
    for shift in range(60, -1, -4):
        digit = int(np.int64(offer.match_id >> np.uint64(shift) & np.uint64(15)))
        put_byte(buffer, digit + (ord("0") if digit < 10 else ord("a") - 10))
    end(buffer, start)
    put(buffer, _TURN.seat, offer.seat)
    put(buffer, _TURN.decision, offer.decision)
    put(buffer, _TURN.seed, int(np.int64(offer.seed)))
    if offer.time_left < np.inf:
        put_double(buffer, _TURN.time_left, offer.time_left)


@entry
def write_typed(
    rules: Rules,
    states: Rows,
    offers: Offers,
    seen: Row,
    scratch: TurnScratch,
    pieces: Row,
    starts: Ints,
    first_id: int,
    buffer: ResponseBuffer,
    packed_bytes: int,
) -> int:
    """Writes a PlayResponse with as many of the offers as fit a batch. Returns how many that is.

    If `packed_bytes` is 0, the turns have no packed observation.
    """
    buffer.length = count = 0
    response = begin(buffer, _RESPONSE.turns, _LONG)
    while count < len(offers) and buffer.length < BATCH_BYTES:
        offer = offers[count]
        turn = begin(buffer, _TURNS.turns, _LONG)
        _put_header(buffer, offer, first_id + count)
        _put_piece(buffer, pieces, starts, _COMMON)
        calls.observe(rules, states[offer.place], offer.seat, seen)
        calls.legal_actions(rules, seen, scratch.legal)
        actions = begin(buffer, _TURN.legal_actions)
        for action in scratch.legal.actions[: scratch.legal.count]:
            put_item(buffer, action)
        end(buffer, actions)
        for action in scratch.legal.actions[: scratch.legal.count]:
            _put_piece(buffer, pieces, starts, _FIRST_LABEL + action)
            calls.write_action(rules, seen, action, scratch.wire)
            _put_any(buffer, _TURN.details, pieces, starts, _ACTION_TYPE, scratch.wire)
        calls.write_view(rules, seen, offer.seat, scratch.wire)
        _put_any(buffer, _VIEW_FIELD, pieces, starts, _VIEW_TYPE, scratch.wire)
        if packed_bytes:
            copy_bytes(
                buffer.content[_reserve(buffer, _TURN.packed_observation, packed_bytes) :], seen, packed_bytes
            )
        end(buffer, turn, _LONG)
        count += 1
    end(buffer, response, _LONG)
    return count


@inlined
def _put_number(buffer: ResponseBuffer, column: int, row: int, size: int, value: int) -> None:
    for index in range(size):
        buffer.content[column + row * size + index] = value >> 8 * index & 0xFF


@compiled
def _put_headers(buffer: ResponseBuffer, offers: Offers) -> None:
    count = len(offers)
    match_ids = _reserve(buffer, _COLUMNS.match_ids, 8 * count)
    seats = _reserve(buffer, _COLUMNS.seats, count)
    decisions = _reserve(buffer, _COLUMNS.decisions, 4 * count)
    seeds = _reserve(buffer, _COLUMNS.seeds, 8 * count)
    time_left = _reserve(buffer, _COLUMNS.time_left, 4 * count)
    for row, offer in enumerate(offers):
        _put_number(buffer, match_ids, row, 8, int(np.int64(offer.match_id)))
        _put_number(buffer, seats, row, 1, offer.seat)
        _put_number(buffer, decisions, row, 4, offer.decision)
        _put_number(buffer, seeds, row, 8, int(np.int64(offer.seed)))
        _put_number(buffer, time_left, row, 4, np.float32(offer.time_left).view(np.int32))  # type: ignore[arg-type]


@entry
def write_columns(
    rules: Rules,
    states: Rows,
    offers: Offers,
    seen: Row,
    scratch: TurnScratch,
    pieces: Row,
    starts: Ints,
    first_id: int,
    buffer: ResponseBuffer,
    size: int,
    as_features: bool,
) -> None:
    """Writes a PlayResponse with all the offers. Each observation has `size` bytes, which may be 0."""
    buffer.length = 0
    response = begin(buffer, _RESPONSE.columns, _LONG)
    _put_piece(buffer, pieces, starts, _COMMON_TO_COLUMNS)
    put(buffer, _COLUMNS.first_id, first_id)
    _put_headers(buffer, offers)
    counts = _reserve(buffer, _COLUMNS.legal_counts, 2 * len(offers))
    observations = _reserve(buffer, _COLUMNS.observations, size * len(offers))
    actions = begin(buffer, _COLUMNS.legal_actions, _LONG)
    for row, offer in enumerate(offers):
        calls.observe(rules, states[offer.place], offer.seat, seen)
        calls.legal_actions(rules, seen, scratch.legal)
        _put_number(buffer, counts, row, 2, scratch.legal.count)
        copy_bytes(buffer.content[buffer.length :], scratch.legal.actions, 2 * scratch.legal.count)
        buffer.length += 2 * scratch.legal.count
        if as_features:
            calls.features(rules, seen, offer.seat, scratch.features)
            copy_bytes(buffer.content[observations + row * size :], scratch.features.values, size)
        else:
            copy_bytes(buffer.content[observations + row * size :], seen, size)
    end(buffer, actions, _LONG)
    end(buffer, response, _LONG)
