"""The value network, compiled, so that a search can call it in place of the game's estimate.

It judges whole states, secrets included. A bot only ever shows it samples of what its seat knows.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from delve_bots.learned.shape import FIRST_LAYER, ODDS_SCALE, OUTPUTS, PAYOFFS, SECOND_LAYER, WINS
from delve_bots.learned.vectors import sum_rows
from delve_games.buffers import MAX_FEATURES, MAX_SEATS, NOBODY, Features, Outcome
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Row, callback, compiled, entry, inlined
from delve_games.compiled.kernel import address_of
from delve_games.compiled.stack import on_stack
from delve_games.game import Configuration
from delve_games.records import Array, Bool, Byte, Bytes, Float32, Int8, Int64, Record, Word

MEMORY_SIZE = 1 << 12
MAX_STATE_BYTES = 1 << 16
LEAST_CHANCE = 1e-4
"""An estimate is kept this far from 0 and 1, so that its log odds are finite."""


class Judgement(Record):
    key: Word
    values: Annotated[Array[Float32], OUTPUTS]  # By seat, in the two halves of `shape`.


class Network(Record):
    rules: Rules  # The game's own.
    sides: Int64
    side_of: Annotated[Array[Int8], MAX_SEATS]
    rotates: Bool  # Whether the seats are alike, so that a state can be seen from any of them.
    viewpoints: Int64  # How many of those it is seen from. The mean of two has less error than one.
    half: Int64  # The one that a search is given: PAYOFFS or WINS.
    outcome: Outcome
    inputs: Features
    memory: Annotated[Array[Judgement], MEMORY_SIZE]  # Samples often meet the same state again.
    first_bias: Annotated[Array[Float32], FIRST_LAYER]
    second: Annotated[Array[Array[Float32]], FIRST_LAYER, SECOND_LAYER]
    second_bias: Annotated[Array[Float32], SECOND_LAYER]
    last: Annotated[Array[Array[Float32]], SECOND_LAYER, OUTPUTS]
    last_bias: Annotated[Array[Float32], OUTPUTS]
    first: Annotated[Array[Array[Float32]], MAX_FEATURES, FIRST_LAYER]


class Activations(Record):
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
        self,
        configuration: Configuration,
        layers: Mapping[str, NDArray[np.float32]],
        half: int = PAYOFFS,
        viewpoints: int = 2,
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
        """The game's, but with this network for the estimate. Keep the evaluator while they are in use."""
        self.rules.base[0] = self._kernel.rules  # type: ignore[attr-defined]
        self.rules.evaluate, self.rules.evaluator = _as_c_function().address, address_of(network)

    def values(self, state: Bytes) -> list[float]:
        """Returns each seat's expected payoff in a state, or with `half=WINS` its chance of coming first."""
        outcome = Outcome.new()
        _values(self.network, state, outcome)
        return outcome.payoffs[: self._kernel.seats].tolist()


@inlined
def place_of(network: Network, viewpoint: int, seat: int) -> int:
    """Returns the place of a seat's side among the network's inputs and outputs."""
    return (network.side_of[seat] - viewpoint) % network.sides


@compiled
def read_inputs(network: Network, state: Row, viewpoint: int) -> None:
    """Fills `network.inputs` from an unfinished state, as seen from a seat."""
    inputs = network.inputs
    calls.features(network.rules, state, viewpoint, inputs)
    calls.value(network.rules, state, network.outcome)
    for place in range(MAX_SEATS):
        inputs.values[inputs.count + place] = 0.0
    for seat in range(network.rules.seats):
        chance = min(max(network.outcome.payoffs[seat], LEAST_CHANCE), 1 - LEAST_CHANCE)
        inputs.values[inputs.count + place_of(network, viewpoint, seat)] = (
            math.log(chance / (1 - chance)) / ODDS_SCALE
        )
    inputs.count += MAX_SEATS


@inlined
def _layer(inputs: Any, count: int, weights: Any, bias: Any, outputs: Any, active: Any, floor: float) -> None:
    """Inputs under `floor` count as 0, and those that are 0, which is most, are skipped."""
    used = 0
    for index in range(count):
        active[used] = index
        used += (inputs[index] != 0) & (inputs[index] > floor)
    sum_rows(outputs, bias, weights, inputs, active, used)


@compiled
def _predict(network: Network, state: Row, judgement: Judgement) -> None:
    """Always from the same seats, not the mover's, so that the errors in two actions' results are alike."""
    values, made = judgement.values, _new_activations()
    values[:] = 0.0
    for viewpoint in range(network.viewpoints):
        read_inputs(network, state, viewpoint)
        inputs, count = network.inputs.values, network.inputs.count
        _layer(inputs, count, network.first, network.first_bias, made.first, made.active, -math.inf)
        _layer(made.first, FIRST_LAYER, network.second, network.second_bias, made.second, made.active, 0.0)
        _layer(made.second, SECOND_LAYER, network.last, network.last_bias, made.last, made.active, 0.0)
        for seat in range(network.rules.seats):
            place = place_of(network, viewpoint, seat)
            odds = ODDS_SCALE * inputs[count - MAX_SEATS + place]
            payoff = 1 / (1 + math.exp(-odds - made.last[PAYOFFS + place]))
            # Between two sides, the payoff is the chance of winning.
            win = payoff if network.sides <= 2 else 1 / (1 + math.exp(-odds - made.last[WINS + place]))
            values[PAYOFFS + seat] += payoff / network.viewpoints
            values[WINS + seat] += win / network.viewpoints
    if network.sides > 2:
        total = 0.0
        for seat in range(network.rules.seats):
            total += values[WINS + seat]
        for seat in range(network.rules.seats):
            values[WINS + seat] /= total


@compiled
def _score(network: Network, state: Row, judgement: Judgement) -> None:
    """Judges a finished game. Sides that tie for first share the win."""
    calls.outcome(network.rules, state, network.outcome)
    payoffs, seats = network.outcome.payoffs, network.rules.seats
    best, winners = 0.0, 0
    for seat in range(seats):
        best = max(best, payoffs[seat])
    for seat in range(seats):
        winners += payoffs[seat] == best
    for seat in range(seats):
        judgement.values[PAYOFFS + seat] = payoffs[seat]
        win = payoffs[seat] if network.sides <= 2 else (payoffs[seat] == best) / winners
        judgement.values[WINS + seat] = win


@compiled
def judge(network: Network, state: Row) -> Judgement:
    """The answer may be overwritten by the next call."""
    key = calls.fingerprint(network.rules, state)
    judgement = network.memory[int(np.int64(key % np.uint64(MEMORY_SIZE)))]
    if judgement.key != key or key == 0:
        judgement.key = key
        if calls.mover(state) == NOBODY:
            _score(network, state, judgement)
        else:
            _predict(network, state, judgement)
    return judgement


@compiled
def _give_values(network: Network, state: Row, result: Outcome) -> None:
    judgement = judge(network, state)
    for seat in range(network.rules.seats):
        result.payoffs[seat] = judgement.values[network.half + seat]


@entry
def _values(network: Network, state: Row, result: Outcome) -> None:
    _give_values(network, state, result)


def _evaluate(state: AnyState, network: Network, result: Outcome) -> None:
    _give_values(network, state.content[:], result)  # type: ignore[arg-type]


@functools.cache
def _as_c_function() -> Any:
    return callback(_evaluate, owner=Evaluator)
