"""The built-in bots and their options. Importing this module loads no policy."""

from __future__ import annotations

import abc
import contextlib
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Protocol

from pydantic import BeforeValidator, Field

from delve_bots.learned.game_settings import GameSettings, settings_for
from delve_bots.learned.weights import Weights, fitting, weights_for
from delve_games.durations import MAX_SECONDS, Seconds
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.plain.adapter import PlainAdapter, plain_logic
from delve_games.plain.logic import Capability
from delve_games.records import Bytes
from delve_games.settings import Settings, check

if TYPE_CHECKING:
    from delve_bots.learned.policy import Learned
    from delve_bots.plain.policies import PlainLevel

DEFAULT_SIMULATIONS = 1000
FULL_ROLLOUT = 1_000_000
LEARNED_SAMPLES = 512
PLAIN_LEVEL_SECONDS = 3.0
"""The most that a level thinks about a move of a game in plain Python."""

Simulations = Annotated[int, Field(ge=1, le=1_000_000_000)]


class Policy(Protocol):
    """A way of choosing actions."""

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        """Returns a legal action for the mover of a packed observation."""


class BuiltIn(Settings, abc.ABC):
    """A built-in bot with its options."""

    name: ClassVar[str]
    summary: ClassVar[str]
    needs: ClassVar[tuple[Capability, ...]] = ("sample",)
    """What a game in plain Python must offer."""
    revision: ClassVar[int] = 1
    """Rises with each release that changes how the bot plays. Two revisions are never rated as one bot."""

    def check_game(self, configuration: Configuration) -> None:
        """Raises InputError, which says what the game lacks, if the bot cannot play it."""
        if isinstance(configuration.game, PlainAdapter):
            for capability in self.needs:
                plain_logic(configuration).require(capability, f"The bot {self.name}")

    @abc.abstractmethod
    def policy(self, configuration: Configuration) -> Policy | None:
        """Returns the policy, compiled and ready. None stands for random play, which needs no rules."""


class RandomBot(BuiltIn):
    """The `random` bot."""

    name, summary = "random", "any legal action"
    needs = ()

    def policy(self, configuration: Configuration) -> None:
        return None


class GreedyBot(BuiltIn):
    """The `greedy` bot."""

    name, summary = "greedy", "the best expected gain for the present turn"
    needs = ("sample", "estimate")

    samples: int = Field(default=1024, ge=1, le=1_000_000)

    def policy(self, configuration: Configuration) -> Policy:
        from delve_bots.search import Greedy

        if configuration.game.is_compiled:
            return Greedy(configuration, samples=self.samples)
        from delve_bots.plain.policies import ESTIMATE_SAMPLES, PlainPolicy

        self.check_game(configuration)
        samples = self.samples if "samples" in self.model_fields_set else ESTIMATE_SAMPLES
        return PlainPolicy(configuration, functools.partial(Greedy, samples=samples))


def _check_rollout(rollout: object) -> int | str:
    text = str(rollout).strip().lower()
    if text in ("full", "random"):
        return text
    if not (text.isascii() and text.isdigit() and len(text) < 7):
        raise ValueError(f"should be a number of turns, full or random, but is {rollout!r:.60}.")
    return int(text)


class MctsBot(BuiltIn):
    """The `mcts` bot."""

    name, summary = "mcts", "information-set tree search"

    sims: Simulations | None = None
    time: Annotated[Seconds, Field(gt=0)] | None = None
    rollout: Annotated[int | str, BeforeValidator(_check_rollout)] | None = None
    exploration: float = Field(0.5, ge=0, le=100)
    threads: int = Field(1, ge=1, le=256)

    def check_game(self, configuration: Configuration) -> None:
        super().check_game(configuration)
        if self.threads > 1 and not configuration.game.is_compiled:
            raise InputError(
                f"{configuration.game.name} is in plain Python, which runs one thread at a time. "
                "Leave out the option threads."
            )

    def policy(self, configuration: Configuration) -> Policy:
        from delve_bots.search import AT_RANDOM, Mcts

        named = {"full": FULL_ROLLOUT, "random": AT_RANDOM}
        turns = named[self.rollout] if isinstance(self.rollout, str) else self.rollout
        simulations = self.sims or (None if self.time else DEFAULT_SIMULATIONS)
        if configuration.game.is_compiled:
            return Mcts(
                configuration,
                simulations=simulations,
                seconds=self.time,
                rollout_turns=turns,
                exploration=self.exploration,
                threads=self.threads,
            )
        from delve_bots.plain.policies import EXPLORATION, PlainPolicy, plain_mcts

        self.check_game(configuration)
        seconds = self.time or MAX_SECONDS  # In Python, any number of simulations may outlast the clock.
        search = functools.partial(
            plain_mcts,
            simulations=simulations,
            seconds=seconds,
            rollout_turns=turns or 0,
            exploration=self.exploration if "exploration" in self.model_fields_set else EXPLORATION,
        )
        return PlainPolicy(configuration, search, seconds)


class LearnedBot(BuiltIn):
    """The `learned` bot."""

    name, summary = "learned", "a network, trained by self-play"
    revision = 2

    weights: Path | None = None
    samples: int = Field(LEARNED_SAMPLES, ge=1, le=1_000_000)
    sims: Simulations | None = None
    time: Annotated[Seconds, Field(gt=0)] | None = None

    def check_game(self, configuration: Configuration) -> None:
        if not configuration.game.is_compiled:
            raise InputError(
                f"The bot learned needs compiled rules, and {configuration.game.name} is in plain Python: "
                "`delve games new DIR --compiled` starts a game that has them."
            )

    def policy(self, configuration: Configuration) -> Policy:
        from delve_bots.learned.policy import Learned

        self.check_game(configuration)
        weights = weights_for(configuration.game, Weights.read(self.weights) if self.weights else None)
        return Learned(
            configuration, weights.layers, samples=self.samples, simulations=self.sims, seconds=self.time
        )


class Level(BuiltIn):
    """A difficulty level for people. It uses the game's own estimate where no shipped network fits."""

    revision = 2
    simulations_without_network: ClassVar[int | None] = None
    simulations_without_estimate: ClassVar[int]
    """Its budget in a game in plain Python where only playouts can judge a position."""

    def policy(self, configuration: Configuration, *, is_timed: bool = False) -> Learned | PlainLevel:
        """Returns the policy. If `is_timed`, it searches for as long as each call of `advise` allows."""
        from delve_bots.learned.policy import Learned

        if not configuration.game.is_compiled:
            return self._plain_policy(configuration)
        weights, settings = fitting(configuration), settings_for(configuration.game.name)
        return Learned(
            configuration,
            weights.layers if weights else None,
            samples=settings.level_samples,
            simulations=None if is_timed else self.simulations(configuration),
            seconds=MAX_SECONDS if is_timed else None,
            mean_slip=settings.mean_slips.get(self.name, 0.0),
        )

    def _plain_policy(self, configuration: Configuration) -> PlainLevel:
        from delve_bots.plain.policies import PlainLevel

        self.check_game(configuration)
        simulations = self.simulations_without_network
        if not plain_logic(configuration).offers("estimate"):
            simulations = self.simulations_without_estimate
        slip = GameSettings().mean_slips.get(self.name, 0.0)
        return PlainLevel(configuration, simulations=simulations, seconds=PLAIN_LEVEL_SECONDS, mean_slip=slip)

    def simulations(self, configuration: Configuration) -> int | None:
        """Returns the budget of its search, if it has one."""
        return None if fitting(configuration) else self.simulations_without_network


class Easy(Level):
    """The weakest level."""

    name, summary = "easy", "often takes a plausible move that is not the best"
    simulations_without_estimate = 24


class Normal(Level):
    """The second level."""

    name, summary = "normal", "misjudges close choices"
    simulations_without_estimate = 100


class Hard(Level):
    """The third level."""

    name, summary = "hard", "misjudges only the closest choices"
    simulations_without_network = 300
    simulations_without_estimate = 600


class Expert(Level):
    """The strongest level."""

    name, summary = "expert", "the network, with search"
    simulations_without_network = simulations_without_estimate = 5000

    def simulations(self, configuration: Configuration) -> int | None:
        if fitting(configuration):
            return settings_for(configuration.game.name).expert_simulations
        return self.simulations_without_network


LEVELS: dict[str, type[Level]] = {level.name: level for level in (Easy, Normal, Hard, Expert)}
BUILT_IN: dict[str, type[BuiltIn]] = {
    RandomBot.name: RandomBot,
    GreedyBot.name: GreedyBot,
    MctsBot.name: MctsBot,
    LearnedBot.name: LearnedBot,
    **LEVELS,
}


def built_in(name: str, options: Mapping[str, object]) -> BuiltIn:
    """Returns the bot of this name, with its options. Raises InputError if one is wrong."""
    return check(BUILT_IN[name], options, source=f"The options of {name}")


def playable(configuration: Configuration) -> list[str]:
    """Returns the names of the built-in bots to which a game offers what they need."""
    names = []
    for name in BUILT_IN:
        with contextlib.suppress(InputError):
            built_in(name, {}).check_game(configuration)
            names.append(name)
    return names


def usual_opponent(*configurations: Configuration) -> str:
    """Returns the BOT that fills spare seats and anchors a league: the best quick one that plays them all."""
    names = set(BUILT_IN).intersection(*map(playable, configurations))
    return "greedy" if "greedy" in names else "mcts:sims=100" if "mcts" in names else "random"
