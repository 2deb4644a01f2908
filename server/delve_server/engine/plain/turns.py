"""Writes turns from Python, for a game whose views no compiled code writes."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from google.protobuf import any_pb2

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1 import generic_pb2
from delve_games.errors import GameError
from delve_server.engine.pool import BATCH_BYTES, MAX_BATCH, Batch

T = TypeVar("T")
_VIEW_URL = f"type.googleapis.com/{generic_pb2.GenericView.DESCRIPTOR.full_name}"
_FIELDS = ["place", "match_id", "decision", "seat", "seed", "time_left"]
_BYTES_FOR_AN_ACTION = 4


def write_generic(batch: Batch, first_id: int, *, with_packed: bool) -> tuple[Batch, bytes]:
    """As `Pool.write`, for VIEW_TYPED with the generic messages."""
    pool, configuration = batch.pool, batch.pool.configuration
    game, configuration_id, label = configuration.game.name, configuration.id, configuration.game.label_at

    def write_turn(index: int, offer: Any) -> tuple[bytes, int]:
        place, match_id, decision, seat, seed, seconds = offer
        state, legal = pool.state(place), pool.legal_actions(place)
        turn = pb.Turn(
            id=first_id + index,
            match_id=f"{match_id:016x}",
            game=game,
            configuration_id=configuration_id,
            seat=seat,
            decision=decision,
            seed=seed,
            legal_actions=legal,
            time_left=seconds if seconds < math.inf else None,
            packed_observation=pool.observation(place, seat) if with_packed else b"",
        )
        turn.view.type_url, turn.view.value = _VIEW_URL, configuration.view(state, seat).SerializeToString()
        # Serialised messages that follow each other are read as one, with all their fields.
        choices = [_choice(action, label(configuration, state, action)) for action in legal]
        written = b"".join([turn.SerializeToString(), *choices])
        return written, len(written)

    response, turns = pb.PlayResponse(), _fitting(batch, write_turn)
    for written in turns:
        response.turns.turns.add().MergeFromString(written)
    return batch[: len(turns)], response.SerializeToString()


@functools.lru_cache(1 << 14)
def _choice(action: int, label: str) -> bytes:
    (details := any_pb2.Any()).Pack(generic_pb2.GenericAction(action=action, label=label))
    return pb.Turn(labels=[label], details=[details]).SerializeToString()


def write_columns(batch: Batch, first_id: int, observe: Callable[[int, int], bytes]) -> tuple[Batch, bytes]:
    """As `Pool.write`, for the other views. `observe` is given a place and a seat."""
    pool, configuration = batch.pool, batch.pool.configuration

    def write_turn(index: int, offer: Any) -> tuple[tuple[list[int], bytes], int]:
        place, _, _, seat, _, _ = offer
        legal, observation = pool.legal_actions(place), observe(place, seat)
        return (legal, observation), _BYTES_FOR_AN_ACTION * len(legal) + len(observation)

    legal, observations = zip(*_fitting(batch, write_turn), strict=True)
    batch = batch[: len(legal)]
    offers, sizes = batch._offers, list(map(len, observations))
    columns = pb.TurnColumns(
        game=configuration.game.name,
        configuration_id=configuration.id,
        first_id=first_id,
        match_ids=_column(offers["match_id"], "<u8"),
        seats=_column(offers["seat"], "u1"),
        decisions=_column(offers["decision"], "<u4"),
        seeds=_column(offers["seed"], "<u8"),
        time_left=_column(offers["time_left"], "<f4"),
        legal_counts=_column(list(map(len, legal)), "<u2"),
        observations=b"".join(observations),
        observation_sizes=_column(sizes, "<u4") if len(set(sizes)) > 1 else b"",
    )
    actions = [action for each in legal for action in each]
    if max(actions) >> 16:
        columns.wide_legal_actions = _column(actions, "<u4")
    else:
        columns.legal_actions = _column(actions, "<u2")
    return batch, pb.PlayResponse(columns=columns).SerializeToString()


def _column(values: Any, kind: str) -> bytes:
    return np.asarray(values).astype(kind).tobytes()


def _fitting(batch: Batch, write_turn: Callable[[int, Any], tuple[T, int]]) -> list[T]:
    """Writes a batch's turns, each with its size, until the message is full or the game makes a mistake."""
    written: list[T] = []
    total = 0
    for index, offer in enumerate(batch._offers[_FIELDS][:MAX_BATCH].tolist()):
        try:
            turn, size = write_turn(index, offer)
        except GameError:
            if written:
                break
            raise
        written.append(turn)
        if (total := total + size) >= BATCH_BYTES:
            break
    return written
