"""Each seat's chances through a finished match, and the mistakes that cost it most."""

from __future__ import annotations

from dataclasses import dataclass

from delve_bots.builtin import Expert
from delve_bots.learned.network import Evaluator
from delve_bots.learned.policy import rough_win_chance
from delve_bots.learned.shape import WINS
from delve_bots.learned.weights import fitting
from delve_games.playthrough import Playthrough
from delve_games.replay import Replay

LEAST_MISTAKE = 0.01
"""A smaller loss is within the judge's own error."""


@dataclass(frozen=True)
class Mistake:
    decision: int
    seat: int
    played: str
    better: str
    chance: float
    """Of winning, after the action that was played, by what the seat knew."""
    better_chance: float


@dataclass(frozen=True)
class Analysis:
    chances: tuple[tuple[float, ...], ...]
    """Each seat's chance of winning, before each decision and at the end, knowing all secrets."""
    mistakes: tuple[Mistake, ...]
    """The worst first."""
    by_network: bool
    """False if no network knows the match's components, so that the game's rougher estimate is the judge."""


def analyse(replay: Replay) -> Analysis:
    """Raises InputError if the replay has an illegal action."""
    configuration, weights = replay.configuration, fitting(replay.configuration)
    expert, evaluator = (
        Expert().policy(configuration),
        Evaluator(configuration, weights.layers if weights else {}, WINS),
    )
    match, labels = Playthrough(configuration, replay.seed), configuration.labels

    def chances_now() -> tuple[float, ...]:
        values = evaluator.values(match.state)
        return tuple(
            values if weights or match.over else (rough_win_chance(configuration, v) for v in values)
        )

    chances, mistakes = [chances_now()], []
    for decision, action in enumerate(replay.actions):
        seat, before, has_choice = match.mover, match.state.copy(), len(match.legal_actions()) > 1
        match.apply(action)
        chances.append(chances_now())
        if has_choice and not replay.has_left(seat, decision):
            choices = expert.advise(configuration.kernel.observe(before, seat), decision)[1]
            best, played = choices[0], next(choice for choice in choices if choice.action == action)
            if best.win_chance - played.win_chance >= LEAST_MISTAKE:
                told = labels[action], labels[best.action]
                mistakes.append(Mistake(decision, seat, *told, played.win_chance, best.win_chance))
    mistakes.sort(key=lambda mistake: mistake.chance - mistake.better_chance)
    return Analysis(tuple(chances), tuple(mistakes), weights is not None)
