"""Each seat's chances through a finished match, and the mistakes that cost it most."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from delve_bots.builtin import Expert
from delve_bots.learned.game_settings import settings_for, value_error_in
from delve_bots.learned.network import Evaluator
from delve_bots.learned.policy import STATED_SECRETS, Choice, Learned, rough_win_chance
from delve_bots.learned.shape import WINS
from delve_bots.learned.weights import fitting
from delve_bots.plain.policies import PlainEvaluator, PlainLevel, value_error
from delve_games.buffers import NOBODY
from delve_games.compiled.kernel import match_rng
from delve_games.game import Configuration
from delve_games.logic import State
from delve_games.plain.adapter import plain_logic
from delve_games.playthrough import Playthrough
from delve_games.records import Bytes
from delve_games.replay import Replay

SAMPLES = 128
"""The outcomes of each action that are averaged when a side has left."""
PLAIN_SIMULATIONS = 2000
PLAIN_DECISION_SECONDS, PLAIN_MATCH_SECONDS = 2.0, 60.0
"""The longest search of a decision, and of all those of a match, in a game in plain Python."""


@dataclass(frozen=True)
class Mistake:
    """A decision at which a seat had a clearly better action."""

    decision: int
    seat: int
    played: str
    better: str
    played_action: int
    better_action: int
    chance: float
    """The chance of winning after the action that was played, by what the seat knew."""
    better_chance: float


@dataclass(frozen=True)
class Analysis:
    """The analysis of a finished match."""

    chances: tuple[tuple[float, ...], ...]
    """Each seat's chance of winning, before each decision and at the end, by what that seat knew.

    At a mistake, the seat's own is the `better_chance`."""
    mistakes: tuple[Mistake, ...]
    """The worst first."""
    by_network: bool
    """False if no network knows the match's components, so that the game's rougher estimate is used."""


class Analyst:
    """An estimator of each seat's chance of winning. A seat that has left has none."""

    least_mistake: float
    """A smaller loss is within the network's own error."""
    _evaluator: Evaluator | PlainEvaluator
    _expert: Learned | PlainLevel

    def __init__(self, configuration: Configuration, seconds: float = PLAIN_DECISION_SECONDS) -> None:
        """`seconds` limits each search of a plain game. Raises InputError if that cannot be searched."""
        self._configuration = configuration
        if configuration.game.is_compiled:
            weights = fitting(configuration)
            self.by_network = weights is not None
            self.least_mistake = value_error_in(configuration)
            self._evaluator = Evaluator(configuration, weights.layers if weights else {}, WINS)
            self._expert = Expert().policy(configuration)
        else:
            plain_logic(configuration).require("sample", "A hint or an analysis")
            self.by_network, self.least_mistake = False, value_error(configuration)
            self._evaluator = PlainEvaluator(configuration)
            self._expert = PlainLevel(configuration, simulations=PLAIN_SIMULATIONS, seconds=seconds)

    def observe(self, state: State, seat: int) -> Bytes:
        """Returns a seat's packed observation of a whole state."""
        if self._configuration.game.is_compiled:
            return self._configuration.kernel.observe(state, seat)
        logic = plain_logic(self._configuration)
        return np.frombuffer(logic.pack(logic.sample(state, seat, Random(0))), np.uint8)

    def rate(self, observation: Bytes, decision: int, left: Collection[int]) -> list[Choice]:
        """Returns the mover's choices, the likeliest to win first. Hints and mistakes both come from here."""
        sides = self._configuration.sides
        all_stay = {side for seat, side in enumerate(sides) if seat not in left} == set(sides)
        if all_stay or not self._configuration.game.is_compiled:
            choices = self._expert.advise(observation, decision)[1]
        else:
            choices = self._rate_without_search(observation, decision, left)
        return sorted(choices, key=lambda choice: -choice.win_chance)

    def chances_as_known(self, state: State, left: Collection[int], best: float | None) -> tuple[float, ...]:
        """Returns each seat's chance by what it knows. `best` is the mover's, if it has been rated."""
        sides = self._configuration.sides
        mover, seats = self._configuration.logic.mover(state), range(len(sides))
        observations = [self.observe(state, seat) for seat in seats]
        known = {each.tobytes(): (each, seat) for seat, each in enumerate(observations)}
        averages = {key: self._average(*known[key], left) for key in known}
        chances = [averages[observations[seat].tobytes()][seat] for seat in seats]
        if best is None:
            return tuple(chances)
        # Rivals who know just what the mover knows share the rest, so that the chances still add up.
        rest = 1 - chances[mover]
        for seat in (seat for seat in seats if seat not in left):
            if sides[seat] == sides[mover]:
                chances[seat] = best
            elif rest > 0 and np.array_equal(observations[seat], observations[mover]):
                chances[seat] *= (1 - best) / rest
        return tuple(chances)

    def _average(self, observation: Bytes, seat: int, left: Collection[int]) -> list[float]:
        samples = self._evaluator.likely_states(observation, seat, STATED_SECRETS)
        means: list[float] = np.mean([self.chances(sample, left) for sample in samples], axis=0).tolist()
        if not self.by_network:
            return means
        settings = settings_for(self._configuration.game.name)
        return [settings.stated_chance(self._configuration, *each) for each in enumerate(means)]

    def chances(self, state: State, left: Collection[int]) -> tuple[float, ...]:
        """Returns each seat's chance in a whole state, with all its secrets."""
        configuration = self._configuration
        if configuration.logic.mover(state) == NOBODY:
            if not left:
                return tuple(self._evaluator.values(state))
            payoffs = configuration.logic.outcome(state)[0]
            if len(set(configuration.sides)) == 1:
                return self._share(payoffs, left)
            best = max((payoff for seat, payoff in enumerate(payoffs) if seat not in left), default=0)
            return self._share([float(payoff == best) for payoff in payoffs], left)
        values = self._evaluator.values(state)
        if not self.by_network:
            values = [rough_win_chance(configuration, value) for value in values]
        return self._share(values, left) if left else tuple(values)

    def _share(self, chances: Sequence[float], left: Collection[int]) -> tuple[float, ...]:
        """Gives the chances of the sides that have left to the others, in proportion to their own."""
        sides = self._configuration.sides
        staying = {side: max(chances[seat], 0.0) for seat, side in enumerate(sides) if seat not in left}
        if len(set(sides)) > 1:
            total = sum(staying.values())
            staying = {side: own / total if total else 1 / len(staying) for side, own in staying.items()}
        return tuple(0.0 if seat in left else staying[side] for seat, side in enumerate(sides))

    def _rate_without_search(self, observation: Bytes, seed: int, left: Collection[int]) -> list[Choice]:
        """Returns the mover's choices, for when a whole side has left.

        A search would still count that side as a rival, so each action is judged by the positions after it.
        """
        kernel, sides = self._configuration.kernel, self._configuration.sides
        seat = kernel.mover(observation)
        rivals = len({side for other, side in enumerate(sides) if other not in left}) - 1
        choices = []
        for action in kernel.legal_actions(observation):
            rng, total = match_rng(seed), 0.0
            for _ in range(SAMPLES):
                kernel.apply(state := kernel.sample(observation, seat, rng), action, rng)
                total += self.chances(state, left)[seat]
            chance = total / SAMPLES
            score = rivals * chance / (1 - chance + rivals * chance)  # The inverse of `rough_win_chance`.
            choices.append(Choice(action, score, chance))
        return choices


def analyse(replay: Replay) -> Analysis:
    """Analyses a finished match. Raises InputError if the replay has an illegal action."""
    configuration = replay.configuration
    seconds = min(PLAIN_DECISION_SECONDS, PLAIN_MATCH_SECONDS / (1 + len(replay.actions)))
    analyst, match = Analyst(configuration, seconds), Playthrough(configuration, replay.seed)

    chances, mistakes = [], []
    for decision, action in enumerate(replay.actions):
        left = [seat for seat in range(configuration.seats) if replay.has_left(seat, decision)]
        seat, before, has_choice = match.mover, match.state.copy(), len(match.legal_actions()) > 1
        match.apply(action)
        if not has_choice or seat in left:
            chances.append(analyst.chances_as_known(before, left, None))
            continue
        choices = analyst.rate(analyst.observe(before, seat), decision, left)
        best, played = choices[0], next(choice for choice in choices if choice.action == action)
        chances.append(analyst.chances_as_known(before, left, best.win_chance))
        if best.win_chance - played.win_chance >= analyst.least_mistake:
            prompt = configuration.prompt(before, replay.players)
            mistakes.append(
                Mistake(
                    decision=decision,
                    seat=seat,
                    played=prompt.name_of(action),
                    better=prompt.name_of(best.action),
                    played_action=action,
                    better_action=best.action,
                    chance=played.win_chance,
                    better_chance=best.win_chance,
                )
            )
    chances.append(analyst.chances(match.state, [departure.seat for departure in replay.departures]))
    mistakes.sort(key=lambda mistake: mistake.chance - mistake.better_chance)
    return Analysis(tuple(chances), tuple(mistakes), analyst.by_network)
