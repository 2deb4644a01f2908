"""The value network, compiled, so that a search can call it in place of the game's estimate.

It evaluates whole states, secrets included. A bot only ever shows it samples of what its seat knows.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from delve_bots.learned.priors import PolicyNetwork, find_priors
from delve_bots.learned.shape import (
    BELIEFS,
    FIRST_LAYER,
    ODDS_SCALE,
    OUTPUTS,
    PAYOFFS,
    POLICY_LAYERS,
    SECOND_LAYER,
    WINS,
    Layers,
    corner,
)
from delve_bots.learned.vectors import SPAN, active_bits, lowest_bit, sum_rows
from delve_games.buffers import (
    MAX_FEATURES,
    MAX_SEATS,
    NOBODY,
    STREAMS,
    Features,
    Legal,
    Outcome,
    Priors,
    Rng,
)
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Row, Rows, callback, compiled, entry, inlined
from delve_games.compiled.kernel import address_of
from delve_games.compiled.rng import next_word, position, start_spread, uniform
from delve_games.compiled.stack import on_stack
from delve_games.game import Configuration
from delve_games.records import Array, Bool, Byte, Bytes, Float32, Float64, Int8, Int32, Int64, Record, Word

CACHE_SIZE = 1 << 12
MAX_STATE_BYTES = 1 << 16
LEAST_CHANCE = 1e-4
"""An estimate is kept this far from 0 and 1, so that its log odds are finite."""
MAX_BELIEF = 256
MOST_SURPRISE = 4.0
"""No sample's log weight is further than this from 0, so that no secret is ruled out."""
_ALIGNMENT = 64
_GOLDEN_FRACTION = (math.sqrt(5) - 1) / 2


class Evaluation(Record):
    """The network's outputs for the state whose fingerprint is `key`."""

    key: Word
    values: Annotated[Array[Float32], OUTPUTS]  # By seat, in the three parts of `shape`.


class Belief(Record):
    """Samples of a seat's observation, each as often as the network thinks it likely."""

    count: Int64  # 0 for none: any sample will then do.
    used: Int64  # Only this many of the first are drawn from. Any such part is a fair belief too.
    seed: Int64
    numbers: Annotated[Array[Int64], MAX_BELIEF]  # Each sample's, among those of the seed.
    weights: Annotated[Array[Float64], MAX_BELIEF]  # Running totals.
    rng: Rng


class AnyState(Record):
    """A state, as a C function is given it. Only the game's own bytes may be read."""

    content: Annotated[Array[Byte], MAX_STATE_BYTES]


class Network(Record):
    """A network in memory: its weights, its settings and its working space."""

    # The weights come first, so that each row starts on a cache line.
    first: Annotated[Array[Array[Float32]], MAX_FEATURES, FIRST_LAYER]
    first_bias: Annotated[Array[Float32], FIRST_LAYER]
    second: Annotated[Array[Array[Float32]], FIRST_LAYER, SECOND_LAYER]
    second_bias: Annotated[Array[Float32], SECOND_LAYER]
    last: Annotated[Array[Array[Float32]], SECOND_LAYER, OUTPUTS]
    policy: PolicyNetwork
    last_bias: Annotated[Array[Float32], OUTPUTS]
    rules: Rules  # The game's own.
    sides: Int64
    side_of: Annotated[Array[Int8], MAX_SEATS]
    rotates: Bool  # Whether the seats are alike, so that a state can be seen from any of them.
    viewpoints: Int64  # How many of those it is seen from. The mean of two has less error than one.
    settles: Bool  # Whether it was trained on settled states.
    reads_extra: Bool  # Whether it has weights for the game's extra features.
    odds_at: Int64  # Where the estimate's log odds are among the inputs.
    half: Int64  # The part of the outputs that a search is given: PAYOFFS or WINS.
    outcome: Outcome
    inputs: Features
    cache: Annotated[Array[Evaluation], CACHE_SIZE]  # Samples often meet the same state again.
    belief: Belief
    seen: AnyState
    settled: AnyState


class Activations(Record):
    """The outputs of each layer, for one evaluation."""

    first: Annotated[Array[Float32], FIRST_LAYER]
    second: Annotated[Array[Float32], SECOND_LAYER]
    last: Annotated[Array[Float32], OUTPUTS]
    active: Annotated[Array[Int32], MAX_FEATURES]  # The inputs of a layer that are not 0.
    active_values: Annotated[Array[Float32], MAX_FEATURES]


_new_activations = on_stack(Activations)


class Evaluator:
    """A network for one configuration. It has working space, so each thread needs its own."""

    def __init__(
        self, configuration: Configuration, layers: Layers, half: int = PAYOFFS, viewpoints: int = 2
    ) -> None:
        self._kernel, sides = configuration.kernel, configuration.sides
        memory = np.zeros(Network.dtype.itemsize + _ALIGNMENT, np.uint8)
        network = self.network = Network.over(memory[-memory.ctypes.data % _ALIGNMENT :])
        network.rules, network.half = self._kernel.rules, half
        network.sides, network.side_of[: len(sides)] = len(set(sides)), sides
        network.rotates = configuration.game.roles(configuration) is None and network.sides == len(sides)
        network.viewpoints = min(viewpoints, len(sides)) if network.rotates else 1
        network.odds_at = configuration.game.feature_count
        network.settles = "policy" in layers
        network.reads_extra = len(layers.get("first", ())) > network.odds_at + MAX_SEATS
        for name, layer in layers.items():
            owner = network.policy if name in POLICY_LAYERS else network
            getattr(owner, name)[corner(layer)] = layer
        self.rules = Rules.new()
        """The game's rules, with this network to guide a search. Keep the evaluator while they are used."""
        self.rules.base[0] = self._kernel.rules  # type: ignore[attr-defined]
        self.rules.evaluate, self.rules.evaluator = _address_of(_evaluate), address_of(network)
        self.rules.infer = _address_of(_infer)
        if "policy" in layers:
            self.rules.priors = _address_of(_priors)
        self._rows = np.zeros((2, self._kernel.state_bytes), np.uint8)

    def values(self, state: Bytes) -> list[float]:
        """Returns each seat's expected payoff in a state, or with `half=WINS` its chance of coming first."""
        outcome = Outcome.new()
        _values(self.network, state, outcome)
        return outcome.payoffs[: self._kernel.seats].tolist()

    def believe(self, observation: Bytes, seat: int, seed: int, count: int) -> None:
        """Has `rules` sample what the seat does not know by how well it fits all that the seat has seen."""
        self._rows[0] = observation
        _believe(self.network, self._rows, seat, seed, min(count, MAX_BELIEF))

    def likely_states(self, observation: Bytes, seat: int, count: int) -> list[Bytes]:
        """Returns samples of a seat's observation, each as often as it is likely. With no secret, one."""
        self.believe(observation, seat, 0, count)
        if self.network.belief.count == 0:
            return [self._rows[1].copy()]
        states = np.tile(observation, (self.network.belief.count, 1))
        _fill_secrets(self.network, states, seat)
        return list(states)


@inlined
def index_of(network: Network, viewpoint: int, seat: int) -> int:
    """Returns the index of a seat's side among the network's inputs and outputs."""
    return (network.side_of[seat] - viewpoint) % network.sides


@compiled
def read_inputs(network: Network, state: Row, viewpoint: int) -> None:
    """Fills `network.inputs` from an unfinished state, as seen from a seat."""
    _estimate(network, state)
    _read_settled(network, viewpoint)


@compiled
def _estimate(network: Network, state: Row) -> None:
    """Puts the state that the network reads in `settled`, and the game's estimate of it in `outcome`."""
    settled: Row = network.settled.content[:]  # type: ignore[assignment]
    if network.settles:
        calls.settle(network.rules, state, settled)
    else:
        calls.copy(network.rules, settled, state)
    calls.value(network.rules, settled, network.outcome)


@compiled
def _read_settled(network: Network, viewpoint: int) -> None:
    inputs = network.inputs
    state: Row = network.settled.content[:]  # type: ignore[assignment]
    calls.features(network.rules, state, viewpoint, inputs)
    for index in range(MAX_SEATS):
        inputs.values[inputs.count + index] = 0.0
    for seat in range(network.rules.seats):
        chance = min(max(network.outcome.payoffs[seat], LEAST_CHANCE), 1 - LEAST_CHANCE)
        log_odds = math.log(chance / (1 - chance))
        inputs.values[inputs.count + index_of(network, viewpoint, seat)] = log_odds / ODDS_SCALE
    inputs.count += MAX_SEATS
    if network.reads_extra:
        calls.extra_features(network.rules, state, viewpoint, inputs)


@inlined
def _layer(inputs: Any, count: int, weights: Any, bias: Any, outputs: Any, out: Any, signed: bool) -> None:
    """Computes one layer. Unless `signed`, negative inputs count as 0. Most are 0, and those are skipped."""
    used = 0
    for start in range(0, count, SPAN):
        bits = active_bits(inputs, start, signed)
        if count - start < SPAN:
            bits &= ~(-1 << (count - start))
        while bits:
            index = start + lowest_bit(bits)
            out.active[used], out.active_values[used] = index, inputs[index]
            used, bits = used + 1, bits & (bits - 1)
    sum_rows(outputs, bias, weights, out.active_values, out.active, 0, used)


@compiled
def _predict(network: Network, state: Row, evaluation: Evaluation) -> None:
    """Runs the network. The viewpoints never depend on the mover, so that two actions' errors are alike."""
    values, out = evaluation.values, _new_activations()
    values[:] = 0.0
    _estimate(network, state)
    for viewpoint in range(network.viewpoints):
        _read_settled(network, viewpoint)
        inputs, count = network.inputs.values, network.inputs.count
        _layer(inputs, count, network.first, network.first_bias, out.first, out, True)
        _layer(out.first, FIRST_LAYER, network.second, network.second_bias, out.second, out, False)
        _layer(out.second, SECOND_LAYER, network.last, network.last_bias, out.last, out, False)
        for seat in range(network.rules.seats):
            index = index_of(network, viewpoint, seat)
            odds = ODDS_SCALE * inputs[network.odds_at + index]
            payoff = 1 / (1 + math.exp(-odds - out.last[PAYOFFS + index]))
            # Between two sides, the payoff is the chance of winning.
            win = payoff if network.sides <= 2 else 1 / (1 + math.exp(-odds - out.last[WINS + index]))
            values[PAYOFFS + seat] += payoff / network.viewpoints
            values[WINS + seat] += win / network.viewpoints
            values[BELIEFS + seat] += out.last[BELIEFS + index] / network.viewpoints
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


@compiled
def _sample(network: Network, observation: Row, seat: int, number: int, state: Row) -> None:
    start_spread(network.belief.rng, network.belief.seed, number)
    calls.sample(network.rules, observation, seat, network.belief.rng, state)


@compiled
def form_belief(network: Network, rows: Rows, seat: int, seed: int, count: int) -> None:
    """Weighs `count` samples of the observation in the first row, and draws as many from them."""
    belief, total = network.belief, 0.0
    belief.seed = seed
    start_spread(belief.rng, seed, 0)
    undrawn = position(belief.rng)
    _sample(network, rows[0], seat, 0, rows[1])
    belief.count = belief.used = 0 if position(belief.rng) == undrawn else count
    for number in range(belief.count):
        _sample(network, rows[0], seat, number, rows[1])
        surprise = evaluate(network, rows[1]).values[BELIEFS + seat]
        total += math.exp(max(-MOST_SURPRISE, min(surprise, MOST_SURPRISE)))
        belief.weights[number] = total
    start = uniform(belief.rng, 0)
    for index in range(belief.count):
        number, share = 0, (start + index * _GOLDEN_FRACTION) % 1
        while belief.weights[number] < share * total:
            number += 1
        belief.numbers[index] = number


@entry
def _believe(network: Network, rows: Rows, seat: int, seed: int, count: int) -> None:
    form_belief(network, rows, seat, seed, count)


@entry
def _fill_secrets(network: Network, observations: Rows, seat: int) -> None:
    for index in range(network.belief.count):
        _sample(network, observations[index], seat, network.belief.numbers[index], observations[index])


def _evaluate(state: AnyState, network: Network, result: Outcome) -> None:
    _values(network, state.content[:], result)  # type: ignore[arg-type]


def _infer(state: AnyState, network: Network, seat: int, number: int, rng: Rng) -> None:
    belief, row = network.belief, state.content[:]
    if belief.used > 1:
        next_word(rng, STREAMS - 1)  # A search takes several samples only if it sees one draw.
    if belief.used == 0:
        calls.sample(network.rules, row, seat, rng, row)  # type: ignore[arg-type]
    else:
        _sample(network, row, seat, belief.numbers[number % belief.used], row)  # type: ignore[arg-type]


def _priors(state: AnyState, network: Network, legal: Legal, priors: Priors) -> int:
    if legal.count == 1:
        priors.values[0] = 1.0
        return legal.actions[0]
    row, seen = state.content[:], network.seen.content[:]
    calls.observe(network.rules, row, calls.mover(row), seen)  # type: ignore[arg-type]
    return find_priors(network.rules, network.policy, seen, legal, priors)  # type: ignore[arg-type]


@functools.cache
def _c_function(function: Callable[..., Any]) -> Any:
    return callback(function, owner=Evaluator)


def _address_of(function: Callable[..., Any]) -> int:
    return int(_c_function(function).address)
