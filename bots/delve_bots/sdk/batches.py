"""Play many turns at once, as NumPy arrays."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.answers import NO_ACTION, Answers, Choice
from delve_bots.sdk.client import Client
from delve_games.errors import DelveError


class TurnBatch:
    """A batch of turns of one configuration, as arrays. Each has the meaning that it has in `Turn`."""

    def __init__(self, columns: pb.TurnColumns, configuration: pb.Configuration, as_features: bool) -> None:
        self.configuration = configuration
        self.seeds = np.frombuffer(columns.seeds, "<i8")
        self.legal_counts = np.frombuffer(columns.legal_counts, "<u2").astype(np.int64)
        wide = columns.wide_legal_actions
        self.legal_actions: NDArray[np.unsignedinteger[Any]] = (
            np.frombuffer(wide, "<u4") if wide else np.frombuffer(columns.legal_actions, "<u2")
        )
        """The legal actions of all the turns, end to end."""
        self.legal_starts = np.add.accumulate(self.legal_counts) - self.legal_counts
        """Where each turn's are in `legal_actions`."""
        self._columns, self._kind = columns, "<f4" if as_features else "u1"

    def __len__(self) -> int:
        return len(self.seeds)

    @functools.cached_property
    def match_ids(self) -> NDArray[np.uint64]:
        return np.frombuffer(self._columns.match_ids, "<u8")

    @functools.cached_property
    def seats(self) -> NDArray[np.uint8]:
        return np.frombuffer(self._columns.seats, np.uint8)

    @functools.cached_property
    def decisions(self) -> NDArray[np.uint32]:
        return np.frombuffer(self._columns.decisions, "<u4")

    @functools.cached_property
    def time_left(self) -> NDArray[np.float32]:
        return np.frombuffer(self._columns.time_left, "<f4")

    @property
    def observations(self) -> NDArray[Any]:
        """A row for each turn: its features, or its packed bytes. Packed rows may differ in length."""
        if sizes := self._columns.observation_sizes:
            ends = np.frombuffer(sizes, "<u4").cumsum()[:-1]
            rows = np.split(np.frombuffer(self._columns.observations, np.uint8), ends)
            return np.fromiter(rows, object, len(rows))
        return np.frombuffer(self._columns.observations, self._kind).reshape(len(self), -1)

    @property
    def legal_mask(self) -> NDArray[np.bool_]:
        """A row for each turn, and a column for each of the game's actions."""
        if not (count := self.configuration.action_count or len(self.configuration.labels)):
            raise DelveError(
                f"A mask needs to know the actions of {self.configuration.game}. Set its `action_count`."
            )
        mask = np.zeros((len(self), count), np.bool_)
        mask[np.repeat(np.arange(len(self)), self.legal_counts), self.legal_actions] = True
        return mask


def play_batches(
    choose: Callable[[TurnBatch], Iterable[Choice] | NDArray[np.integer[Any]]],
    *,
    view: Literal["features", "packed", "actions"] = "features",
    prepare: Callable[[pb.Configuration], object] | None = None,
    server: str | None = None,
    token: str | None = None,
) -> None:
    """Like `play`, but `choose` gives an action for each turn of a batch.

    To return an array, it has one move's time for the whole batch. If it yields the actions instead, it has a
    move's time for each. `prepare` is given each configuration in use before any clock starts.
    """
    join = pb.Join(
        view={"features": pb.VIEW_FEATURES, "packed": pb.VIEW_PACKED, "actions": pb.VIEW_ACTIONS}[view]
    )

    def check_and_prepare(configuration: pb.Configuration) -> None:
        if view == "features" and not configuration.feature_count:
            raise DelveError(
                f"This bot reads features, and {configuration.game} has none: "
                "add the method `features(self, state, seat)` to the game."
            )
        if prepare:
            prepare(configuration)

    def on_response(serialised: bytes, answers: Answers) -> None:
        if (response := pb.PlayResponse.FromString(serialised)).HasField("columns"):
            columns = response.columns
            batch = TurnBatch(columns, client.configuration(columns.configuration_id), view == "features")
            actions = choose(batch)
            if isinstance(actions, np.ndarray) and _are_action_numbers(actions, len(batch)):
                answers.give_all(columns.first_id, actions.tolist())
            else:
                answers.give(columns.first_id, len(batch), actions)

    try:
        with Client(server, token) as client:
            client.run(join, on_response, check_and_prepare)
    except DelveError as error:
        raise SystemExit(str(error)) from None


def _are_action_numbers(actions: NDArray[Any], count: int) -> bool:
    is_whole = actions.shape == (count,) and actions.dtype.kind in "iu"
    always_fits = actions.dtype.kind == "u" and actions.itemsize <= 4
    return is_whole and (always_fits or (int(actions.min()) >= 0 and int(actions.max()) < NO_ACTION))
