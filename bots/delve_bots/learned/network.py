"""The value network, compiled, so that a search can call it in index of the game's estimate.

It evaluates whole states, secrets included. A bot only ever shows it samples of what its seat knows.
"""

from __future__ import annotations

import functools
import math
from typing import Annotated, Any

import numpy as np

from delve_bots.learned.shape import FIRST_LAYER, ODDS_SCALE, OUTPUTS, PAYOFFS, SECOND_LAYER, WINS, Layers
from delve_bots.learned.vectors import sum_rows
from delve_games.buffers import MAX_FEATURES, MAX_SEATS, NOBODY, Features, Outcome
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Row, callback, compiled, entry, inlined
from delve_games.compiled.kernel import address_of
from delve_games.compiled.stack import on_stack
from delve_games.game import Configuration
from delve_games.records import Array, Bool, Byte, Bytes, Float32, Int8, Int64, Record, Word

CACHE_SIZE = 1 << 12
MAX_STATE_BYTES = 1 << 16
LEAST_CHANCE = 1e-4
"""An estimate is kept this far from 0 and 1, so that its log odds are finite."""


class Evaluation(Record):
    """The network's outputs for the state whose fingerprint is `key`."""

    key: Word
    values: Annotated[Array[Float32], OUTPUTS]  # By seat, in the two halves of `shape`.


class Network(Record):
    """A value network in memory: its weights, its settings and its working space."""

    rules: Rules  # The game's own.
    sides: Int64
    side_of: Annotated[Array[Int8], MAX_SEATS]
    rotates: Bool  # Whether the seats are alike, so that a state can be seen from any of them.
    viewpoints: Int64  # How many of those it is seen from. The mean of two has less error than one.
    half: Int64  # The half of the outputs that a search is given: PAYOFFS or WINS.
    outcome: Outcome
    inputs: Features
    cache: Annotated[Array[Evaluation], CACHE_SIZE]  # Samples often meet the same state again.
    first_bias: Annotated[Array[Float32], FIRST_LAYER]
    second: Annotated[Array[Array[Float32]], FIRST_LAYER, SECOND_LAYER]
    second_bias: Annotated[Array[Float32], SECOND_LAYER]
    last: Annotated[Array[Array[Float32]], SECOND_LAYER, OUTPUTS]
    last_bias: Annotated[Array[Float32], OUTPUTS]
    first: Annotated[Array[Array[Float32]], MAX_FEATURES, FIRST_LAYER]


class Activations(Record):
    """The outputs of each layer, for one evaluation."""

    first: Annotated[Array[Float32], FIRST_LAYER]
    second: Annotated[Array[Float32], SECOND_LAYER]
    last: Annotated[Array[Float32], OUTPUTS]
    active: Annotated[Array[Int64], MAX_FEATURES]


class AnyState(Record):
    """A state, as a C function is given it. Only the game's own bytes may be read."""

    content: Annotated[Array[Byte], MAX_STATE_BYTES]


_new_activations = on_stack(Activations)


class Evaluator:
    """A network for one configuration. It has working space, so each thread needs its own."""

    def __init__(
        self, configuration: Configuration, layers: Layers, half: int = PAYOFFS, viewpoints: int = 2
    ) -> None:
        self._kernel, sides = configuration.kernel, configuration.sides
        network = self.network = Network.new()
        network.rules, network.half = self._kernel.rules, half
        network.sides, network.side_of[: len(sides)] = len(set(sides)), sides
        network.rotates = configuration.game.roles(configuration) is None and network.sides == len(sides)
        network.viewpoints = min(viewpoints, len(sides)) if network.rotates else 1
        for name, layer in layers.items():
            getattr(network, name)[: len(layer)] = layer
        self.rules = Rules.new()
        """The game's rules, with this network for the estimate. Keep the evaluator while they are used."""
        self.rules.base[0] = self._kernel.rules  # type: ignore[attr-defined]
        self.rules.evaluate, self.rules.evaluator = _as_c_function().address, address_of(network)

    def values(self, state: Bytes) -> list[float]:
        """Returns each seat's expected payoff in a state, or with `half=WINS` its chance of coming first."""
        outcome = Outcome.new()
        _values(self.network, state, outcome)
        return outcome.payoffs[: self._kernel.seats].tolist()


@inlined
def index_of(network: Network, viewpoint: int, seat: int) -> int:
    """Returns the index of a seat's side among the network's inputs and outputs."""
    return (network.side_of[seat] - viewpoint) % network.sides


@compiled
def read_inputs(network: Network, state: Row, viewpoint: int) -> None:
    """Fills `network.inputs` from an unfinished state, as seen from a seat."""
    inputs = network.inputs
    calls.features(network.rules, state, viewpoint, inputs)
    calls.value(network.rules, state, network.outcome)
    for index in range(MAX_SEATS):
        inputs.values[inputs.count + index] = 0.0
    for seat in range(network.rules.seats):
        chance = min(max(network.outcome.payoffs[seat], LEAST_CHANCE), 1 - LEAST_CHANCE)
        log_odds = math.log(chance / (1 - chance))
        inputs.values[inputs.count + index_of(network, viewpoint, seat)] = log_odds / ODDS_SCALE
    inputs.count += MAX_SEATS


@inlined
def _layer(inputs: Any, count: int, weights: Any, bias: Any, outputs: Any, active: Any, floor: float) -> None:
    """Computes one layer. Inputs under `floor` count as 0. Most inputs are 0, and those are skipped."""
    used = 0
    for index in range(count):
        active[used] = index
        used += (inputs[index] != 0) & (inputs[index] > floor)
    sum_rows(outputs, bias, weights, inputs, active, used)


@compiled
def _predict(network: Network, state: Row, evaluation: Evaluation) -> None:
    """Runs the network. The viewpoints never depend on the mover, so that two actions' errors are alike."""
    values, out = evaluation.values, _new_activations()
    values[:] = 0.0
    for viewpoint in range(network.viewpoints):
        read_inputs(network, state, viewpoint)
        inputs, count = network.inputs.values, network.inputs.count
        _layer(inputs, count, network.first, network.first_bias, out.first, out.active, -math.inf)
        _layer(out.first, FIRST_LAYER, network.second, network.second_bias, out.second, out.active, 0.0)
        _layer(out.second, SECOND_LAYER, network.last, network.last_bias, out.last, out.active, 0.0)
        for seat in range(network.rules.seats):
            index = index_of(network, viewpoint, seat)
            odds = ODDS_SCALE * inputs[count - MAX_SEATS + index]
            payoff = 1 / (1 + math.exp(-odds - out.last[PAYOFFS + index]))
            # Between two sides, the payoff is the chance of winning.
            win = payoff if network.sides <= 2 else 1 / (1 + math.exp(-odds - out.last[WINS + index]))
            values[PAYOFFS + seat] += payoff / network.viewpoints
            values[WINS + seat] += win / network.viewpoints
    if network.sides > 2:
        total = 0.0
        for seat in range(network.rules.seats):
            total += values[WINS + seat]
        for seat in range(network.rules.seats):
            values[WINS + seat] /= total


@compiled
def _score(network: Network, state: Row, evaluation: Evaluation) -> None:
    """Evaluates a finished game. Sides that tie for first share the win."""
    calls.outcome(network.rules, state, network.outcome)
    payoffs, seats = network.outcome.payoffs, network.rules.seats
    best, winners = 0.0, 0
    for seat in range(seats):
        best = max(best, payoffs[seat])
    for seat in range(seats):
        winners += payoffs[seat] == best
    for seat in range(seats):
        evaluation.values[PAYOFFS + seat] = payoffs[seat]
        win = payoffs[seat] if network.sides <= 2 else (payoffs[seat] == best) / winners
        evaluation.values[WINS + seat] = win


@compiled
def evaluate(network: Network, state: Row) -> Evaluation:
    """Returns a state's evaluation, which the next call may overwrite."""
    key = calls.fingerprint(network.rules, state)
    evaluation = network.cache[int(np.int64(key % np.uint64(CACHE_SIZE)))]
    if evaluation.key != key or key == 0:
        evaluation.key = key
        if calls.mover(state) == NOBODY:
            _score(network, state, evaluation)
        else:
            _predict(network, state, evaluation)
    return evaluation


@entry
def _values(network: Network, state: Row, result: Outcome) -> None:
    evaluation = evaluate(network, state)
    for seat in range(network.rules.seats):
        result.payoffs[seat] = evaluation.values[network.half + seat]


def _callback(state: AnyState, network: Network, result: Outcome) -> None:
    _values(network, state.content[:], result)  # type: ignore[arg-type]


@functools.cache
def _as_c_function() -> Any:
    return callback(_callback, owner=Evaluator)
