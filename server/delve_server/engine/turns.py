"""Finds a player's turns and writes them, in each of the three views."""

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
from delve_server.engine.slots import Offer, Offers, Slots

BATCH_BYTES = 1 << 20
"""A batch ends with the turn that passes this, well within the 4 MB that gRPC clients accept."""

_RESPONSE, _TURNS, _TURN, _ANY = map(field_numbers, (pb.PlayResponse, pb.Turns, pb.Turn, any_pb2.Any))
_COLUMNS = field_numbers(pb.TurnColumns)
_VIEW_FIELD = _TURN.view  # Numba takes any `.view` for NumPy's.
_LONG = 4  # Bytes kept for the length of a field that may hold more than one of a game's messages.
_COMMON, _COMMON_TO_COLUMNS, _VIEW_TYPE, _ACTION_TYPE, _FIRST_LABEL = range(5)


class Parcel(Wire):
    """A `Wire` with room for a batch and the longest turn. Pages that are never written take no memory."""

    content: Annotated[Array[Byte], BATCH_BYTES + 2 * MAX_LEGAL * MAX_MESSAGE_BYTES]


class Desk(Record):
    """Working space for writing turns."""

    legal: Legal
    features: Features
    wire: Wire


def ready_made(configuration: Configuration) -> tuple[Bytes, NDArray[np.int64]]:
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
            offer.slot, offer.match_id, offer.decision, offer.seat = place, slot.id, slot.decisions, seat
            offer.seed = np.uint64(bot_seed(slot.key[0], slot.key[1], seat, slot.decisions))
            offer.time_left = max(min(slot.move_time, slot.seats[seat].bank) - slot.used, 0.0)
            count += 1
    return count


@compiled
def _put_piece(parcel: Parcel, pieces: Row, starts: Ints, piece: int) -> None:
    size = starts[piece + 1] - starts[piece]
    copy_bytes(parcel.content[parcel.length :], pieces[starts[piece] :], size)
    parcel.length += size


@compiled
def _put_any(parcel: Parcel, field: int, pieces: Row, starts: Ints, type_piece: int, message: Wire) -> None:
    outer = begin(parcel, field, _LONG)
    _put_piece(parcel, pieces, starts, type_piece)
    inner = begin(parcel, _ANY.value)
    copy_bytes(parcel.content[parcel.length :], message.content, message.length)
    parcel.length += message.length
    end(parcel, inner)
    end(parcel, outer, _LONG)


@compiled
def _put_heading(parcel: Parcel, offer: Offer, turn_id: int) -> None:
    put(parcel, _TURN.id, turn_id)
    start = begin(parcel, _TURN.match_id)
    for shift in range(60, -1, -4):
        digit = int(np.int64(offer.match_id >> np.uint64(shift) & np.uint64(15)))
        put_byte(parcel, digit + (ord("0") if digit < 10 else ord("a") - 10))
    end(parcel, start)
    put(parcel, _TURN.seat, offer.seat)
    put(parcel, _TURN.decision, offer.decision)
    put(parcel, _TURN.seed, int(np.int64(offer.seed)))
    if offer.time_left < np.inf:
        put_double(parcel, _TURN.time_left, offer.time_left)


@entry
def write_typed(
    rules: Rules,
    states: Rows,
    offers: Offers,
    seen: Row,
    desk: Desk,
    pieces: Row,
    starts: Ints,
    first_id: int,
    parcel: Parcel,
) -> int:
    """Writes a PlayResponse with as many of the offers as fit a batch. Returns how many that is."""
    parcel.length = count = 0
    response = begin(parcel, _RESPONSE.turns, _LONG)
    while count < len(offers) and parcel.length < BATCH_BYTES:
        offer = offers[count]
        turn = begin(parcel, _TURNS.turns, _LONG)
        _put_heading(parcel, offer, first_id + count)
        _put_piece(parcel, pieces, starts, _COMMON)
        calls.observe(rules, states[offer.slot], offer.seat, seen)
        calls.legal_actions(rules, seen, desk.legal)
        actions = begin(parcel, _TURN.legal_actions)
        for action in desk.legal.actions[: desk.legal.count]:
            put_item(parcel, action)
        end(parcel, actions)
        for action in desk.legal.actions[: desk.legal.count]:
            _put_piece(parcel, pieces, starts, _FIRST_LABEL + action)
            calls.write_action(rules, seen, action, desk.wire)
            _put_any(parcel, _TURN.details, pieces, starts, _ACTION_TYPE, desk.wire)
        calls.write_view(rules, seen, offer.seat, desk.wire)
        _put_any(parcel, _VIEW_FIELD, pieces, starts, _VIEW_TYPE, desk.wire)
        end(parcel, turn, _LONG)
        count += 1
    end(parcel, response, _LONG)
    return count


@inlined
def _put_number(parcel: Parcel, column: int, row: int, size: int, value: int) -> None:
    for index in range(size):
        parcel.content[column + row * size + index] = value >> 8 * index & 0xFF


@compiled
def _reserve(parcel: Parcel, field: int, size: int) -> int:
    """Writes a field of so many bytes, and returns where they are to go."""
    start = begin(parcel, field, _LONG)
    parcel.length += size
    end(parcel, start, _LONG)
    return start


@compiled
def _put_headings(parcel: Parcel, offers: Offers) -> None:
    count = len(offers)
    match_ids, seats = (
        _reserve(parcel, _COLUMNS.match_ids, 8 * count),
        _reserve(parcel, _COLUMNS.seats, count),
    )
    decisions, seeds = (
        _reserve(parcel, _COLUMNS.decisions, 4 * count),
        _reserve(parcel, _COLUMNS.seeds, 8 * count),
    )
    time_left = _reserve(parcel, _COLUMNS.time_left, 4 * count)
    for row, offer in enumerate(offers):
        _put_number(parcel, match_ids, row, 8, int(np.int64(offer.match_id)))
        _put_number(parcel, seats, row, 1, offer.seat)
        _put_number(parcel, decisions, row, 4, offer.decision)
        _put_number(parcel, seeds, row, 8, int(np.int64(offer.seed)))
        _put_number(parcel, time_left, row, 4, np.float32(offer.time_left).view(np.int32))  # type: ignore[arg-type]


@entry
def write_columns(
    rules: Rules,
    states: Rows,
    offers: Offers,
    seen: Row,
    desk: Desk,
    pieces: Row,
    starts: Ints,
    first_id: int,
    parcel: Parcel,
    features: int,
) -> None:
    """Writes a PlayResponse with all the offers, each with so many features, or with none packed."""
    parcel.length, size = 0, 4 * features if features else len(seen)
    response = begin(parcel, _RESPONSE.columns, _LONG)
    _put_piece(parcel, pieces, starts, _COMMON_TO_COLUMNS)
    put(parcel, _COLUMNS.first_id, first_id)
    _put_headings(parcel, offers)
    counts = _reserve(parcel, _COLUMNS.legal_counts, 2 * len(offers))
    observations = _reserve(parcel, _COLUMNS.observations, size * len(offers))
    actions = begin(parcel, _COLUMNS.legal_actions, _LONG)
    for row, offer in enumerate(offers):
        calls.observe(rules, states[offer.slot], offer.seat, seen)
        calls.legal_actions(rules, seen, desk.legal)
        _put_number(parcel, counts, row, 2, desk.legal.count)
        copy_bytes(parcel.content[parcel.length :], desk.legal.actions, 2 * desk.legal.count)
        parcel.length += 2 * desk.legal.count
        if features:
            calls.features(rules, seen, offer.seat, desk.features)
            copy_bytes(parcel.content[observations + row * size :], desk.features.values, size)
        else:
            copy_bytes(parcel.content[observations + row * size :], seen, size)
    end(parcel, actions, _LONG)
    end(parcel, response, _LONG)
