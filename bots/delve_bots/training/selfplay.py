"""The network plays itself. Each position gets the value that it should have had, and some a better policy.

Most decisions get only a quick first look, so that games are cheap. A few get the whole search, whose values
become the policy's targets, as in Gumbel AlphaZero.

The value's targets are TD(λ) returns with the luck of each draw taken out. They have so little noise that a
few thousand games teach what hundreds of thousands of bare results would.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from delve_bots.builtin import Policy, built_in
from delve_bots.learned.first_look import FirstLook, choose_likely, new_look, value_likely
from delve_bots.learned.luck import SET_UP, Draw, step
from delve_bots.learned.network import Evaluator, Network, evaluate, form_belief, index_of, read_inputs
from delve_bots.learned.policy import SECRETS, Learned
from delve_bots.learned.priors import describe_decision
from delve_bots.learned.shape import BELIEFS, OUTPUTS, PAYOFFS, VALUES, WINS, Layers
from delve_bots.search.greedy import Lookahead
from delve_bots.training.experience import Decision, Experience, Positions
from delve_bots.training.settings import Hyperparameters
from delve_games.buffers import MAX_LEGAL, MAX_SEATS, NOBODY, Rng
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Floats, Rows, SingleRows, compiled, entry
from delve_games.compiled.rng import below, next_word, position, start_search, uniform
from delve_games.game import Configuration
from delve_games.records import Array, Float32, Float64, Int8, Int64, Record

MAX_LENGTH = 4096
"""A game with more decisions is cut off, and its last position is taken at the network's value."""
KEPT_POSITIONS = 160
"""The most positions kept of each game. More would overfit that game, and crowd out other games."""
QUICK_WIDTH, QUICK_LEAST_PRIOR = 3, 0.03
"""A quick look values this many actions, and none that is less likely than this share of the likeliest."""
FORK_LEAD, FORK_LENGTH = 12, 32
"""A fork starts fewer than this many decisions before a misjudged one, and is cut off after this many."""
FORK_WIDTH, FORK_LEAST_PRIOR = 8, 0.003
"""Forks are where the tactics are, so their look is wider."""
EXPLORING_TEMPERATURE = 4.0
"""A choice at random follows the policy, flattened by this."""
DECOYS = 0.15
"""The share of positions that are paired with a sample of a seat's observation, to learn the beliefs."""
TEMPERATURE = 0.004
"""The gain in payoff, in an even game, that makes an action e times as likely in the policy's target."""
OLD_POLICY_SHARE = 0.7
"""The share of its present logits that the policy's target keeps. That averages out the search's noise."""
_FORK = -2
"""Stands for the action that starts an episode from the state that is given."""


class Episode(Record):
    """One game or fork of self-play, as far as it has gone."""

    exploring: Float64
    searched: Float64
    decoys: Float64
    length: Int64  # The most decisions.
    opponents: Int64  # A bit for each seat that another bot plays.
    count: Int64  # Of the decisions taken.
    rng: Rng  # For all but the game's own chance.
    draw: Draw
    values: Annotated[Array[Array[Float32]], MAX_LENGTH + 1, VALUES]  # Before each decision, and at the end.
    luck: Annotated[Array[Array[Float32]], MAX_LENGTH, VALUES]  # NaN after a choice at random.
    indices: Annotated[Array[Array[Int8]], MAX_LENGTH, MAX_SEATS]  # Each seat's place among the outputs.
    decoy_seats: Annotated[Array[Int8], MAX_LENGTH]  # Whose observation was sampled, or NOBODY.


class SelfPlay:
    """A player of training games, for one configuration and one network."""

    def __init__(self, configuration: Configuration, layers: Layers, method: Hyperparameters) -> None:
        self._configuration, self._method = configuration, method
        self._evaluator = Evaluator(configuration, layers, viewpoints=1)
        self._searcher = Learned(
            configuration, layers, samples=method.samples, simulations=method.sims, adds_prior=False
        )
        self._opponent: Policy | None = None
        if method.opponent:
            self._opponent = built_in(method.opponent, {}).policy(configuration)
        self._seen, self._look, self._first = new_look(configuration, self._evaluator.rules, method.samples)
        self._look.hidden_samples = min(SECRETS, method.samples)
        episode = self._episode = Episode.new()
        episode.exploring, episode.searched, episode.draw.reruns = (
            method.exploring,
            method.searched,
            method.samples,
        )
        self._rows = np.zeros((3, configuration.kernel.state_bytes), np.uint8)
        self._states = np.zeros((MAX_LENGTH, configuration.kernel.state_bytes), np.uint8)
        self._inputs, self._decoys = np.zeros((2, MAX_LENGTH, len(layers["first"])), np.float32)

    def play(self, seeds: Sequence[int]) -> Experience:
        """Plays a game for each seed, and then forks from the positions that it misjudged most."""
        episode, first, rng = self._episode, self._first, np.random.default_rng(seeds)
        decisions: list[Decision] = []
        parts, starts, errors = [], [], []
        episode.length, episode.decoys = MAX_LENGTH, DECOYS
        first.width, first.least_prior = self._width(QUICK_WIDTH), QUICK_LEAST_PRIOR
        for seed in seeds:
            parts.append(self._play(seed, SET_UP, decisions))
            errors.append(self._errors())
            before = np.arange(episode.count) - rng.integers(FORK_LEAD, size=episode.count)
            starts += [(state, int(episode.opponents)) for state in self._states[before.clip(0)]]
        # A fork's start is no fair sample of the secrets, so it teaches no belief.
        episode.length, episode.decoys = FORK_LENGTH, 0.0
        first.width, first.least_prior = self._width(FORK_WIDTH), FORK_LEAST_PRIOR
        weights = np.concatenate(errors) ** 2 + 1e-9
        for index in rng.choice(len(starts), self._method.forks * len(seeds), p=weights / weights.sum()):
            self._rows[0], episode.opponents = starts[index]
            parts.append(self._play(int(rng.integers(1 << 62)), _FORK, decisions))
        return Experience(Positions(*map(np.concatenate, zip(*parts, strict=True))), decisions)

    def _width(self, width: int) -> int:
        """A policy that has learnt nothing yet has no say in which actions are valued."""
        return width if np.any(np.array(self._evaluator.network.policy.logit)) else MAX_LEGAL

    def _play(self, seed: int, start: int, decisions: list[Decision]) -> Positions:
        episode, rng, sides = self._episode, np.random.default_rng(seed), self._configuration.sides
        if self._opponent and start == SET_UP:
            own = seed % len(set(sides))
            episode.opponents = sum(1 << seat for seat, side in enumerate(sides) if side != own)
        network, rules, action = self._evaluator.network, self._evaluator.rules, start
        space = self._rows, self._states, self._seen, self._look, self._first, self._inputs, self._decoys
        while (seat := _play_on(network, rules, episode, *space, seed, action)) != NOBODY:
            if self._opponent and episode.opponents >> seat & 1:
                action = self._opponent.choose(self._seen[0], int(rng.integers(1 << 62)), math.inf)
            else:
                action = self._search(int(rng.integers(1 << 62)), decisions)
        return self._positions(rng)

    def _errors(self) -> Floats:
        """Returns how far each decision of the last game moved the first seat's value, luck aside."""
        count = self._episode.count
        values, luck = np.array(self._episode.values[: count + 1]), np.array(self._episode.luck[:count])
        return np.array(np.nan_to_num(np.diff(values[:, PAYOFFS]) - luck[:, PAYOFFS]), np.float64)

    def _search(self, seed: int, decisions: list[Decision]) -> int:
        """Searches the present decision, keeps it as an example, and returns the best action."""
        rating = self._searcher.rate(self._seen[0], seed, math.inf, every=True, gumbel=True)
        gains = (rating.values - rating.values[0]) / (TEMPERATURE * rating.swing)
        logits = OLD_POLICY_SHARE * rating.logits + (1 - OLD_POLICY_SHARE) * gains
        odds = np.exp(logits - logits.max())
        legal, network = self._first.legal, self._evaluator.network
        legal.actions[: len(odds)] = rating.actions
        _describe(network, self._seen, self._first)
        described = network.policy.described
        decisions.append(
            Decision(
                np.array(described.ends[: described.rows], np.int32),
                np.array(described.indices[: described.count], np.int16),
                np.array(described.values[: described.count], np.float16),
                (odds / odds.sum()).astype(np.float32),
            )
        )
        return int(rating.actions[odds.argmax()])

    def _positions(self, rng: np.random.Generator) -> Positions:
        episode = self._episode
        targets = np.full((episode.count, OUTPUTS), np.nan, np.float32)
        _fill_targets(self._evaluator.network, episode, self._method.trace, targets)
        kept = rng.permutation(np.flatnonzero(~np.isnan(targets).all(axis=1)))[:KEPT_POSITIONS]
        paired = kept[~np.isnan(targets[kept, BELIEFS:]).all(axis=1)]
        decoy_targets = targets[paired] - 1
        decoy_targets[:, :BELIEFS] = np.nan
        inputs = np.concatenate([self._inputs[kept], self._decoys[paired]]).astype(np.float16)
        return Positions(inputs, np.concatenate([targets[kept], decoy_targets]))


@compiled
def _new_seed(episode: Episode) -> int:
    return int(np.int64(next_word(episode.rng, 0) >> np.uint64(1)))


@compiled
def _note_values(network: Network, episode: Episode, rows: Rows) -> None:
    evaluation = evaluate(network, rows[0])
    for output in range(VALUES):
        episode.values[episode.count][output] = evaluation.values[output]


@compiled
def _note_inputs(
    network: Network, episode: Episode, rows: Rows, inputs: SingleRows, decoys: SingleRows
) -> None:
    rules, at, rng = network.rules, episode.count, episode.rng
    viewpoint = below(rng, 1, rules.seats) if network.rotates else 0
    read_inputs(network, rows[0], viewpoint)
    calls.copy_bytes(inputs[at], network.inputs.values, 4 * network.inputs.count)
    for seat in range(rules.seats):
        episode.indices[at][seat] = index_of(network, viewpoint, seat)
    episode.decoy_seats[at] = NOBODY
    if uniform(rng, 1) < episode.decoys:
        seat = below(rng, 1, rules.seats)
        undrawn = position(rng)
        calls.observe(rules, rows[0], seat, rows[1])
        calls.sample(rules, rows[1], seat, rng, rows[2])
        if position(rng) != undrawn:
            episode.decoy_seats[at] = seat
            read_inputs(network, rows[2], viewpoint)
            calls.copy_bytes(decoys[at], network.inputs.values, 4 * network.inputs.count)


@compiled
def _at_random(episode: Episode, first: FirstLook) -> int:
    best, highest = 0, -math.inf
    for index in range(first.legal.count):
        gumbel = -math.log(-math.log(uniform(episode.rng, 1) + 1e-300))
        merit = math.log(first.priors.values[index]) / EXPLORING_TEMPERATURE + gumbel
        if merit > highest:
            best, highest = index, merit
    return first.legal.actions[best]


@compiled
def _take(network: Network, episode: Episode, rows: Rows, action: int, is_best: bool) -> None:
    step(network, episode.draw, rows, action, _new_seed(episode))
    for output in range(VALUES):
        episode.luck[episode.count][output] = episode.draw.luck[output] if is_best else np.nan
    episode.count += 1


@entry
def _play_on(
    network: Network,
    rules: Rules,
    episode: Episode,
    rows: Rows,
    states: Rows,
    seen: Rows,
    look: Lookahead,
    first: FirstLook,
    inputs: SingleRows,
    decoys: SingleRows,
    seed: int,
    action: int,
) -> int:
    """Takes an action, SET_UP or _FORK, and plays on until the search or the opponent must decide.

    Returns that seat, whose observation is then the first of `seen`, or NOBODY at the end.
    """
    if action < 0:
        start_search(episode.draw.rng, 2 * seed)
        start_search(episode.rng, 2 * seed + 1)
        if action == SET_UP:
            step(network, episode.draw, rows, SET_UP, seed)
        episode.count = 0
    else:
        _take(network, episode, rows, action, True)
    while True:
        _note_values(network, episode, rows)
        seat = calls.mover(rows[0])
        if seat == NOBODY or episode.count == episode.length:
            return NOBODY
        calls.copy(rules, states[episode.count], rows[0])
        _note_inputs(network, episode, rows, inputs, decoys)
        calls.observe(rules, rows[0], seat, seen[0])
        choose_likely(rules, seen, look, first)
        has_choice = first.legal.count > 1
        if has_choice and (episode.opponents >> seat & 1 or uniform(episode.rng, 1) < episode.searched):
            return seat
        best = look.only.actions[0] + 0
        if look.only.count > 1:
            form_belief(network, seen, seat, _new_seed(episode), 2 * look.hidden_samples)
            network.belief.used = min(network.belief.count, look.hidden_samples)
            best = look.stack[0].legal.actions[value_likely(rules, seen, look, first, _new_seed(episode))]
        action = _at_random(episode, first) if uniform(episode.rng, 1) < episode.exploring else best
        _take(network, episode, rows, action, action == best)


@entry
def _describe(network: Network, seen: Rows, first: FirstLook) -> None:
    describe_decision(network.rules, network.policy, seen[0], first.legal)


@entry
def _fill_targets(network: Network, episode: Episode, trace: float, targets: SingleRows) -> None:
    for half in range(PAYOFFS, VALUES if network.sides > 2 else WINS, MAX_SEATS):
        for seat in range(network.rules.seats):
            output, error = half + seat, 0.0  # How far the next position's value is from its target.
            for at in range(len(targets) - 1, -1, -1):
                target = episode.values[at + 1][output] - episode.luck[at][output] + trace * error
                targets[at, half + episode.indices[at][seat]] = target
                error = 0.0 if np.isnan(target) else target - episode.values[at][output]
    for at in range(len(targets)):
        if episode.decoy_seats[at] != NOBODY:
            targets[at, BELIEFS + episode.indices[at][episode.decoy_seats[at]]] = 1.0
