"""The checks of a compiled game's buffers, messages and features."""

from __future__ import annotations

from typing import Any

import numpy as np
from google.protobuf.message import DecodeError, Message
from numpy.typing import NDArray

from delve_games.boards import board, has_generic_board
from delve_games.buffers import (
    FEATURES_OF_AN_ACTION,
    MAX_ACTION_FEATURES,
    MAX_EVENTS,
    MAX_FEATURES,
    MAX_LEGAL,
    MAX_MESSAGE_BYTES,
    MAX_SEATS,
    NOBODY,
    SPECTATOR,
    ActionFeatures,
    Features,
    Log,
    Position,
)
from delve_games.compiled.kernel import match_rng
from delve_games.conformance.any_game import check_payoffs, check_picture, repeated
from delve_games.conformance.transitions import copy_of, same, transitions, visiting
from delve_games.conformance.trial import CheckFailedError, Trial, expect, some_of, viewer_name
from delve_games.game import Configuration
from delve_games.generic import GenericGame
from delve_games.records import Bytes

MAX_ACTIONS = 1 << 15
MOST_EXTRA_FEATURE = 2


def check_limits(trial: Trial) -> None:
    game = trial.configuration.game
    for count, limit, what in (
        (max(game.seat_counts), MAX_SEATS, "seats"),
        (game.feature_count + game.extra_feature_count, MAX_FEATURES - MAX_SEATS, "features"),
        (game.action_feature_count, MAX_ACTION_FEATURES, "action features"),
        (game.action_count, MAX_ACTIONS, "actions"),
    ):
        expect(count <= limit, f"The game has {count:,} {what}, and the limit is {limit:,}.")


def check_decisions(trial: Trial) -> None:
    configuration, kernel = trial.configuration, trial.configuration.kernel
    for played in trial.matches:
        steps = transitions(kernel, played)
        for step in visiting(trial, steps):
            expect(len(step.events) < MAX_EVENTS, f"One action reports {MAX_EVENTS:,} events or more.")
            if step.state is not None:
                _check_legal_actions(configuration, step.state)
                expect(
                    Position.over(step.after).turn >= Position.over(step.state).turn, "`state.turn` falls."
                )
        for step in visiting(trial, some_of(steps)):
            if step.state is not None:
                kernel._call("apply", unheard := step.state.copy(), step.action, copy_of(step.rng), Log.new())
                expect(
                    same(unheard, step.after), "`apply` gives another state when nobody listens to its log."
                )


def _check_legal_actions(configuration: Configuration, state: Bytes) -> None:
    kernel, count = configuration.kernel, configuration.game.action_count
    legal = kernel.legal_actions(state)
    expect(len(legal) < MAX_LEGAL, f"`legal_actions` offers {MAX_LEGAL:,} actions or more.")
    expect(0 <= min(legal) <= max(legal) < count, f"`legal_actions` offers one outside 0 to {count - 1}.")
    expect((twice := repeated(legal)) is None, f"`legal_actions` offers {twice} twice.")
    twice = repeated(configuration.labels[action] for action in legal)
    expect(twice is None, f"Two legal actions have the label {twice!r}.")
    expect(
        kernel.legal_actions(kernel.observe(state, kernel.mover(state))) == legal,
        "The legal actions depend on something that `observe` hides from the mover.",
    )


def check_positions(trial: Trial) -> None:
    for match in trial.some_positions():
        check_position(trial, match.state)


def check_position(trial: Trial, state: Bytes) -> None:
    configuration, game, kernel = trial.configuration, trial.configuration.game, trial.configuration.kernel
    for viewer in trial.viewers:
        observation, who = kernel.observe(state, viewer), viewer_name(viewer)
        expect(
            same(kernel.observe(observation, viewer), observation), f"`observe` changes what {who} observes."
        )
        view = _parsed(game.view_type, kernel.view_bytes(observation, viewer), "write_view")
        shown = board(configuration, state, viewer, with_picture=True)
        if has_generic_board(game) and shown.picture:
            check_picture(shown.picture)
        if viewer != SPECTATOR:
            expect(
                isinstance(game, GenericGame)
                or same(game.read_view(configuration, view, viewer), observation),
                f"`read_view` does not give back the observation of {who}, byte for byte.",
            )
            check_bounds(configuration, kernel.features(observation, viewer))
    if (mover := kernel.mover(state)) == NOBODY:
        return
    check_payoffs(configuration, kernel.estimate(state), "The payoffs of `estimate`")
    observation = kernel.observe(state, mover)
    details = (
        _parsed(
            game.action_type, kernel.action_bytes(observation, action), "write_action"
        ).SerializeToString()
        for action in kernel.legal_actions(state)
    )
    expect(repeated(details) is None, "`write_action` writes the same message for two legal actions.")
    expect(
        kernel.playout_action(observation, match_rng(1)) == kernel.playout_action(state, match_rng(1)),
        "`playout_action` depends on something that `observe` hides from the mover.",
    )
    _check_extra_features(configuration, state)
    _check_action_features(configuration, observation)


def _parsed(message_type: type[Message], data: bytes, function: str) -> Message:
    expect(len(data) < MAX_MESSAGE_BYTES, f"`{function}` writes {MAX_MESSAGE_BYTES:,} bytes or more.")
    try:
        message = message_type.FromString(data)
    except DecodeError:
        raise CheckFailedError(f"`{function}` writes bytes that are no {message_type.__name__}.") from None
    size = message.ByteSize()
    message.DiscardUnknownFields()
    expect(
        message.ByteSize() == size,
        f"`{function}` writes a field that {message_type.__name__} lacks, or has with another type.",
    )
    return message


def check_bounds(configuration: Configuration, features: NDArray[Any]) -> None:
    """Checks one observation's features, or a row for each of several."""
    rows, count, described = np.atleast_2d(features), configuration.game.feature_count, configuration.features
    expect(
        rows.shape[1] == count, f"`features` gives {rows.shape[1]} numbers, but `feature_count` is {count}."
    )
    expect(len(described) == count, f"`describe_features` gives {len(described)} features, and not {count}.")
    if not described:
        return
    names, low, high = zip(*described, strict=True)
    expect(len(set(names)) == count, "`describe_features` gives two features one name.")
    is_inside = np.isfinite(rows) & (rows >= np.array(low, np.float32)) & (rows <= np.array(high, np.float32))
    at = int(is_inside.all(axis=0).argmin())
    expect(is_inside.all(), f"The feature {names[at]} is outside its bounds, {low[at]:g} to {high[at]:g}.")


def _check_extra_features(configuration: Configuration, state: Bytes) -> None:
    kernel, settled, count = configuration.kernel, state.copy(), configuration.game.extra_feature_count
    if kernel.rules.settle:
        kernel._call("settle", settled)
    if kernel.rules.extra_features:
        before, numbers = settled.copy(), Features.new()
        kernel._call("extra_features", settled, kernel.mover(state), numbers)
        expect(same(settled, before), "`extra_features` changes the state.")
        expect(numbers.count == count, f"`extra_features` gives {numbers.count} numbers, and not {count}.")
        expect(
            (np.abs(np.array(numbers.values[:count])) <= MOST_EXTRA_FEATURE).all(),
            f"`extra_features` gives a number that is further than {MOST_EXTRA_FEATURE} from 0.",
        )


def _check_action_features(configuration: Configuration, observation: Bytes) -> None:
    if not (kernel := configuration.kernel).rules.action_features:
        return
    before, legal, described = observation.copy(), kernel._legal(observation), ActionFeatures.new()
    kernel._call("action_features", observation, legal, described)
    indices = np.array(described.indices[: described.count])
    shared, *rows = np.split(indices, np.array(described.ends[: described.rows - 1]))
    for holds, problem in (
        (same(observation, before), "changes the observation"),
        (len(rows) == legal.count, "does not give one shared row, and then a row for each legal action"),
        (
            all(len(row) <= FEATURES_OF_AN_ACTION for row in rows),
            f"sets over {FEATURES_OF_AN_ACTION} in a row",
        ),
        (all(len(set(row)) == len(row) for row in (shared, *rows)), "sets a feature twice in one row"),
        (
            set(indices) <= set(range(configuration.game.action_feature_count)),
            "passes `action_feature_count`",
        ),
        (
            np.isfinite(np.array(described.values[: described.count])).all(),
            "gives a number that is not finite",
        ),
    ):
        expect(holds, f"`action_features` {problem}.")
