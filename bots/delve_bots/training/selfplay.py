"""The network plays itself, and each position gets the value that it should have had.

The targets are TD(λ) returns with the luck of each draw taken out. They have so little noise that a few
thousand games teach what hundreds of thousands of bare results would.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from delve_bots.learned.luck import SET_UP, Draw, step
from delve_bots.learned.network import Evaluator, Network, evaluate, index_of, read_inputs
from delve_bots.learned.shape import OUTPUTS, PAYOFFS, WINS, Layers
from delve_bots.search.greedy import Greedy, Lookahead, look_ahead
from delve_bots.training.settings import Hyperparameters
from delve_games.buffers import MAX_SEATS, NOBODY
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Rows, SingleRows, compiled, entry
from delve_games.compiled.rng import below, next_word, start_search, uniform
from delve_games.game import Configuration

MAX_DECISIONS = 4096
"""A longer game is cut off here, and its last position is taken at the network's value."""
KEPT_POSITIONS = 128
"""The most positions kept of each game. More would overfit that game, and crowd out other games."""


class Experience(NamedTuple):
    """Training examples from self-play: the inputs of the network, and its targets."""

    inputs: NDArray[np.float16]
    targets: NDArray[np.float32]
    """For each output of the network. NaN where there is nothing to learn."""


def play_games(
    configuration: Configuration, layers: Layers, method: Hyperparameters, seeds: Sequence[int]
) -> Experience:
    evaluator, draw = Evaluator(configuration, layers, viewpoints=1), Draw.new()
    player = Greedy(configuration, samples=method.samples)
    draw.reruns = method.samples
    rows = np.zeros((3, configuration.kernel.state_bytes), np.uint8)
    inputs = np.zeros((MAX_DECISIONS, len(layers["first"])), np.float32)
    values, luck, indices = np.zeros((3, MAX_DECISIONS + 1, OUTPUTS), np.float32)
    games = []
    for seed in seeds:
        players = evaluator.rules, player.rows, player.look, method.exploring
        count = _play(evaluator.network, draw, rows, *players, seed, inputs, values, luck, indices)
        targets = np.full((count, OUTPUTS), np.nan, np.float32)
        _fill_targets(evaluator.network, method.trace, values, luck, indices, targets)
        known = np.flatnonzero(~np.isnan(targets).all(axis=1))
        kept = np.random.default_rng(seed).permutation(known)[:KEPT_POSITIONS]
        games.append(Experience(inputs[kept].astype(np.float16), targets[kept]))
    return Experience(*map(np.concatenate, zip(*games, strict=True)))


@compiled
def _note_values(network: Network, rows: Rows, values: SingleRows, at: int) -> None:
    evaluation = evaluate(network, rows[0])
    for output in range(OUTPUTS):
        values[at, output] = evaluation.values[output]


@entry
def _play(
    network: Network,
    draw: Draw,
    rows: Rows,
    rules: Rules,
    seen: Rows,
    look: Lookahead,
    exploring: float,
    seed: int,
    inputs: SingleRows,
    values: SingleRows,
    luck: SingleRows,
    indices: SingleRows,
) -> int:
    """Plays a game, and returns its length. Each decision fills a row, with NaN luck if it was random."""
    state, policy_rng, count = rows[0], look.scratch.policy_rng, 0
    start_search(draw.rng, 2 * seed)
    start_search(policy_rng, 2 * seed + 1)
    step(network, draw, rows, SET_UP, seed)
    while calls.mover(state) != NOBODY and count < len(inputs):
        _note_values(network, rows, values, count)
        viewpoint = below(policy_rng, 2, rules.seats) if network.rotates else 0
        read_inputs(network, state, viewpoint)
        calls.copy_bytes(inputs[count], network.inputs.values, 4 * network.inputs.count)
        for seat in range(rules.seats):
            indices[count, seat] = index_of(network, viewpoint, seat)
        calls.observe(rules, state, calls.mover(state), seen[0])
        action = best = look_ahead(rules, seen, look, int(np.int64(next_word(policy_rng, 0))))
        if uniform(policy_rng, 1) < exploring:
            legal = look.stack[0].legal
            action = legal.actions[below(policy_rng, 1, legal.count)]
        step(network, draw, rows, action, int(np.int64(next_word(policy_rng, 0))))
        for output in range(OUTPUTS):
            luck[count, output] = draw.luck[output] if action == best else np.nan
        count += 1
    _note_values(network, rows, values, count)
    return count


@entry
def _fill_targets(
    network: Network,
    trace: float,
    values: SingleRows,
    luck: SingleRows,
    indices: SingleRows,
    targets: SingleRows,
) -> None:
    for half in range(PAYOFFS, OUTPUTS if network.sides > 2 else WINS, MAX_SEATS):
        for seat in range(network.rules.seats):
            output, error = half + seat, 0.0  # How far the next position's value is from its target.
            for at in range(len(targets) - 1, -1, -1):
                target = values[at + 1, output] - luck[at, output] + trace * error
                targets[at, half + int(indices[at, seat])] = target
                error = 0.0 if np.isnan(target) else target - values[at, output]
