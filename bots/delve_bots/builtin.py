"""The built-in bots and their options. Reading this loads no policy."""

from __future__ import annotations

import abc
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Protocol

from pydantic import BeforeValidator, Field

from delve_bots.learned.weights import Weights, fitting, weights_for
from delve_games.durations import MAX_SECONDS, Seconds
from delve_games.game import Configuration
from delve_games.records import Bytes
from delve_games.settings import Settings, check

if TYPE_CHECKING:
    from delve_bots.learned.policy import Learned

DEFAULT_SIMULATIONS = 1000
FULL_ROLLOUT = 1_000_000
LEARNED_SAMPLES = 512

Simulations = Annotated[int, Field(ge=1, le=1_000_000_000)]


class Policy(Protocol):
    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        """Returns a legal action for the mover of a packed observation."""


class BuiltIn(Settings, abc.ABC):
    """A built-in bot with its options."""

    summary: ClassVar[str]

    @abc.abstractmethod
    def policy(self, configuration: Configuration) -> Policy | None:
        """Returns the policy, compiled and ready. None stands for random play, which needs no rules."""


class RandomBot(BuiltIn):
    summary = "any legal action"

    def policy(self, configuration: Configuration) -> None:
        return None


class GreedyBot(BuiltIn):
    summary = "the best expected gain for the present turn"

    samples: int = Field(default=1024, ge=1, le=1_000_000)

    def policy(self, configuration: Configuration) -> Policy:
        from delve_bots.search import Greedy

        return Greedy(configuration, samples=self.samples)


def _check_rollout(rollout: object) -> int | str:
    text = str(rollout).strip().lower()
    if text in ("full", "random"):
        return text
    if not (text.isascii() and text.isdigit() and len(text) < 7):
        raise ValueError(f"should be a number of turns, full or random, but is {rollout!r:.60}.")
    return int(text)


class MctsBot(BuiltIn):
    summary = "information-set tree search"

    sims: Simulations | None = None
    time: Annotated[Seconds, Field(gt=0)] | None = None
    rollout: Annotated[int | str, BeforeValidator(_check_rollout)] | None = None
    exploration: float = Field(0.5, ge=0, le=100)
    threads: int = Field(1, ge=1, le=256)

    def policy(self, configuration: Configuration) -> Policy:
        from delve_bots.search import AT_RANDOM, Mcts

        named = {"full": FULL_ROLLOUT, "random": AT_RANDOM}
        return Mcts(
            configuration,
            simulations=self.sims or (None if self.time else DEFAULT_SIMULATIONS),
            seconds=self.time,
            rollout_turns=named[self.rollout] if isinstance(self.rollout, str) else self.rollout,
            exploration=self.exploration,
            threads=self.threads,
        )


class LearnedBot(BuiltIn):
    summary = "a value network, trained by self-play"

    weights: Path | None = None
    samples: int = Field(LEARNED_SAMPLES, ge=1, le=1_000_000)
    sims: Simulations | None = None
    time: Annotated[Seconds, Field(gt=0)] | None = None

    def policy(self, configuration: Configuration) -> Policy:
        from delve_bots.learned.policy import Learned

        weights = weights_for(configuration.game, Weights.read(self.weights) if self.weights else None)
        return Learned(
            configuration, weights.layers, samples=self.samples, simulations=self.sims, seconds=self.time
        )


class Level(BuiltIn):
    """An opponent for people. At a table that the network does not know, it goes by the game's estimate."""

    slip: ClassVar[float] = 0.0
    simulations: ClassVar[int | None] = None
    simulations_unaided: ClassVar[int | None] = None
    """Without the network."""

    def policy(self, configuration: Configuration, *, is_timed: bool = False) -> Learned:
        """If it `is_timed`, it searches for as long as each call of `advise` allows."""
        from delve_bots.learned.policy import Learned

        weights = fitting(configuration)
        simulations = None if is_timed else self.simulations if weights else self.simulations_unaided
        return Learned(
            configuration,
            weights.layers if weights else None,
            samples=LEARNED_SAMPLES,
            simulations=simulations,
            seconds=MAX_SECONDS if is_timed else None,
            slip=self.slip,
        )


class Easy(Level):
    summary = "often takes the second or third best move"
    slip = 0.04


class Normal(Level):
    summary = "misjudges close choices"
    slip = 0.018


class Hard(Level):
    summary = "misjudges only the closest choices"
    slip, simulations_unaided = 0.008, 300


class Expert(Level):
    summary = "the network, with search"
    simulations, simulations_unaided = 2000, 5000


LEVELS: dict[str, type[Level]] = {"easy": Easy, "normal": Normal, "hard": Hard, "expert": Expert}
BUILT_IN: dict[str, type[BuiltIn]] = {
    "random": RandomBot,
    "greedy": GreedyBot,
    "mcts": MctsBot,
    "learned": LearnedBot,
    **LEVELS,
}


def built_in(name: str, options: Mapping[str, object]) -> BuiltIn:
    """Raises InputError if an option is wrong."""
    return check(BUILT_IN[name], options, source=f"The options of {name}")
