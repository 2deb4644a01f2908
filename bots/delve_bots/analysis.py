"""Each seat's chances through a finished match, and the mistakes that cost it most."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from delve_bots.builtin import Expert
from delve_bots.learned.network import Evaluator
from delve_bots.learned.policy import Choice, rough_win_chance
from delve_bots.learned.shape import WINS
from delve_bots.learned.weights import fitting
from delve_games.buffers import NOBODY
from delve_games.compiled.kernel import match_rng
from delve_games.game import Configuration
from delve_games.playthrough import Playthrough
from delve_games.records import Bytes
from delve_games.replay import Replay

LEAST_MISTAKE = 0.01
"""A smaller loss is within the network's own error."""
SAMPLES = 128
"""The outcomes of each action that `Analyst.rate` averages."""


@dataclass(frozen=True)
class Mistake:
    """A decision at which a seat had a clearly better action."""

    decision: int
    seat: int
    played: str
    better: str
    chance: float
    """The chance of winning after the action that was played, by what the seat knew."""
    better_chance: float


@dataclass(frozen=True)
class Analysis:
    """The analysis of a finished match."""

    chances: tuple[tuple[float, ...], ...]
    """Each seat's chance of winning, before each decision and at the end, knowing all secrets."""
    mistakes: tuple[Mistake, ...]
    """The worst first."""
    by_network: bool
    """False if no network knows the match's components, so that the game's rougher estimate is used."""


class Analyst:
    """An estimator of each seat's chance of winning. A seat that has left has none."""

    def __init__(self, configuration: Configuration) -> None:
        weights = fitting(configuration)
        self._configuration, self.by_network = configuration, weights is not None
        self._evaluator = Evaluator(configuration, weights.layers if weights else {}, WINS)

    def chances(self, state: Bytes, left: Collection[int]) -> tuple[float, ...]:
        configuration = self._configuration
        if configuration.kernel.mover(state) == NOBODY:
            if not left:
                return tuple(self._evaluator.values(state))
            payoffs = configuration.kernel.outcome(state)[0]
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

    def rate(self, observation: Bytes, seed: int, left: Collection[int]) -> list[Choice]:
        """Returns the mover's choices, best first, for when a whole side has left.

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
        return sorted(choices, key=lambda choice: -choice.score)


def has_lost_a_side(configuration: Configuration, left: Collection[int]) -> bool:
    sides = configuration.sides
    return {side for seat, side in enumerate(sides) if seat not in left} != set(sides)


def analyse(replay: Replay) -> Analysis:
    """Analyses a finished match. Raises InputError if the replay has an illegal action."""
    configuration = replay.configuration
    expert, analyst = Expert().policy(configuration), Analyst(configuration)
    match, labels = Playthrough(configuration, replay.seed), configuration.labels

    chances, mistakes = [], []
    for decision, action in enumerate(replay.actions):
        left = [seat for seat in range(configuration.seats) if replay.has_left(seat, decision)]
        seat, before, has_choice = match.mover, match.state.copy(), len(match.legal_actions()) > 1
        match.apply(action)
        chances.append(analyst.chances(before, left))
        if has_choice and seat not in left:
            observation = configuration.kernel.observe(before, seat)
            if has_lost_a_side(configuration, left):
                choices = analyst.rate(observation, decision, left)
            else:
                choices = expert.advise(observation, decision)[1]
            best, played = choices[0], next(choice for choice in choices if choice.action == action)
            if best.win_chance - played.win_chance >= LEAST_MISTAKE:
                names = labels[action], labels[best.action]
                mistakes.append(Mistake(decision, seat, *names, played.win_chance, best.win_chance))
    chances.append(analyst.chances(match.state, [departure.seat for departure in replay.departures]))
    mistakes.sort(key=lambda mistake: mistake.chance - mistake.better_chance)
    return Analysis(tuple(chances), tuple(mistakes), analyst.by_network)
