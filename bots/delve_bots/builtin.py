"""The built-in bots and their options. Importing this module loads no policy."""

from __future__ import annotations

import abc
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Protocol

from pydantic import BeforeValidator, Field

from delve_bots.learned.game_settings import settings_for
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
    """A way of choosing actions."""

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        """Returns a legal action for the mover of a packed observation."""


class BuiltIn(Settings, abc.ABC):
    """A built-in bot with its options."""

    summary: ClassVar[str]
    revision: ClassVar[int] = 1
    """Rises with each release that changes how the bot plays. Two revisions are never rated as one bot."""

    @abc.abstractmethod
    def policy(self, configuration: Configuration) -> Policy | None:
        """Returns the policy, compiled and ready. None stands for random play, which needs no rules."""


class RandomBot(BuiltIn):
    """The `random` bot."""

    summary = "any legal action"

    def policy(self, configuration: Configuration) -> None:
        return None


class GreedyBot(BuiltIn):
    """The `greedy` bot."""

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
    """The `mcts` bot."""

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
    """The `learned` bot."""

    summary = "a network, trained by self-play"
    revision = 2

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
    """A difficulty level for people. It uses the game's own estimate where no shipped network fits."""

    revision = 2
    name: ClassVar[str]
    simulations_without_network: ClassVar[int | None] = None

    def policy(self, configuration: Configuration, *, is_timed: bool = False) -> Learned:
        """Returns the policy. If `is_timed`, it searches for as long as each call of `advise` allows."""
        from delve_bots.learned.policy import Learned

        weights, settings = fitting(configuration), settings_for(configuration.game.name)
        return Learned(
            configuration,
            weights.layers if weights else None,
            samples=settings.level_samples,
            simulations=None if is_timed else self.simulations(configuration),
            seconds=MAX_SECONDS if is_timed else None,
            mean_slip=settings.mean_slips.get(self.name, 0.0),
        )

    def simulations(self, configuration: Configuration) -> int | None:
        """Returns the budget of its search, if it has one."""
        return None if fitting(configuration) else self.simulations_without_network


class Easy(Level):
    """The weakest level."""

    name, summary = "easy", "often takes a plausible move that is not the best"


class Normal(Level):
    """The second level."""

    name, summary = "normal", "misjudges close choices"


class Hard(Level):
    """The third level."""

    name, summary = "hard", "misjudges only the closest choices"
    simulations_without_network = 300


class Expert(Level):
    """The strongest level."""

    name, summary = "expert", "the network, with search"
    simulations_without_network = 5000

    def simulations(self, configuration: Configuration) -> int | None:
        if fitting(configuration):
            return settings_for(configuration.game.name).expert_simulations
        return self.simulations_without_network


LEVELS: dict[str, type[Level]] = {level.name: level for level in (Easy, Normal, Hard, Expert)}
BUILT_IN: dict[str, type[BuiltIn]] = {
    "random": RandomBot,
    "greedy": GreedyBot,
    "mcts": MctsBot,
    "learned": LearnedBot,
    **LEVELS,
}


def built_in(name: str, options: Mapping[str, object]) -> BuiltIn:
    """Returns the bot of this name, with its options. Raises InputError if one is wrong."""
    return check(BUILT_IN[name], options, source=f"The options of {name}")
