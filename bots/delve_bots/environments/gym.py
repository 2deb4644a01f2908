"""Any registered game, as a Gymnasium environment for one seat against bots."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from delve_bots.environments.episodes import Bot, Episodes
from delve_bots.environments.farama import (
    RENDER_MODES,
    checked_render_mode,
    configuration_of,
    feature_space,
    render_events,
)
from delve_games.errors import InputError
from delve_games.game import Configuration

MAX_ENVS = 4096

Observation = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]


def gymnasium_env(
    game: str | Configuration = "fortune",
    opponent: Bot | Sequence[Bot] = "random",
    *,
    seats: int | None = None,
    options: Mapping[str, object] | None = None,
    seat: int | None = None,
    move_time: float = 1.0,
    render_mode: str | None = None,
) -> SeatEnv:
    """Returns an environment for a game by its name, or for a configuration with any components.

    Args:
        opponent: a BOT as on the command line, for all the other seats, or a list with one for each.
        seat: the learner's. By default it is drawn for each match.
        move_time: the seconds that a folder bot has for a move, or 0 for no limit.
    """
    env = SeatEnv(_episodes(game, opponent, seats, options, seat, move_time), render_mode)
    rules = env.configuration.game
    arguments = {"game": env.configuration, "opponent": opponent, "seat": seat, "move_time": move_time}
    env.spec = EnvSpec(
        f"delve/{rules.name}-v{rules.rules_version}",
        f"{__name__}:gymnasium_env",
        kwargs=arguments | {"render_mode": render_mode},
    )
    return env


def gymnasium_vector_env(
    game: str | Configuration = "fortune",
    opponent: Bot | Sequence[Bot] = "random",
    *,
    num_envs: int,
    seats: int | None = None,
    options: Mapping[str, object] | None = None,
    seat: int | None = None,
    move_time: float = 1.0,
) -> SeatVectorEnv:
    """Returns `num_envs` of `gymnasium_env` as one. Each opponent is asked for its moves in all at once."""
    if not 1 <= num_envs <= MAX_ENVS:
        raise InputError(f"num_envs must be from 1 to {MAX_ENVS:,}, but is {num_envs}.")
    return SeatVectorEnv(_episodes(game, opponent, seats, options, seat, move_time), num_envs)


def _episodes(
    game: str | Configuration,
    opponent: Bot | Sequence[Bot],
    seats: int | None,
    options: Mapping[str, object] | None,
    seat: int | None,
    move_time: float,
) -> Episodes:
    if seats is None and isinstance(game, str) and isinstance(opponent, list | tuple):
        seats = len(opponent) + 1
    return Episodes(configuration_of(game, seats, options), opponent, seat, move_time)


class SeatEnv(gymnasium.Env[Observation, np.int64]):
    """A Gymnasium environment. The learner observes its seat's features, and is paid at the end."""

    def __init__(self, episodes: Episodes, render_mode: str | None = None) -> None:
        self.metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1}
        self.configuration, self._episodes = episodes.configuration, episodes
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = feature_space(self.configuration)  # type: ignore[assignment]
        self.action_space = spaces.Discrete(self.configuration.game.action_count)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        """With a seed, this is the match that `delve match --seed` deals, and later resets follow from it."""
        super().reset(seed=seed)
        self._episodes.deal({0: (seed, self.np_random)})
        self._show()
        return self._episodes.observation(0), self._episodes.info(0)

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, Info]:
        """An action that is not legal loses the match, as it does in a tournament."""
        episodes = self._episodes
        episodes.act({0: operator.index(action)})
        self._show()
        return episodes.observation(0), episodes.reward(0), episodes[0].over, False, episodes.info(0)

    def action_masks(self) -> Flags:
        """Returns which actions are legal, under the name by which MaskablePPO asks."""
        return self._episodes.mask(0)

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        """Describes what has happened since the learner's last decision, as its seat saw it."""
        episode = self._episodes[0]
        return render_events(self.configuration, episode.events, episode.seat, self.render_mode)

    def close(self) -> None:
        self._episodes.close()


class SeatVectorEnv(VectorEnv[Observation, NDArray[np.int64], NDArray[Any]]):
    """A Gymnasium vector environment. A match that has ended is dealt again by the next step."""

    def __init__(self, episodes: Episodes, num_envs: int) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.configuration, self._episodes, self.num_envs = episodes.configuration, episodes, num_envs
        self.single_observation_space = feature_space(self.configuration)
        self.single_action_space = spaces.Discrete(self.configuration.game.action_count)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._dice = [np_random()[0] for _ in range(num_envs)]

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Starts every match anew. One seed stands for itself and those after it, one for each."""
        if options:
            raise InputError("This environment's reset takes no options. It always starts every match anew.")
        indexes = range(self.num_envs)
        seeds = seed if isinstance(seed, Sequence) else [None if seed is None else seed + i for i in indexes]
        if len(seeds) != self.num_envs:
            raise InputError(f"Give one seed, or {self.num_envs}, not {len(seeds)}.")
        for index, own in enumerate(seeds):
            if own is not None:
                self._dice[index] = np_random(own)[0]
        self._episodes.deal({index: (seeds[index], self._dice[index]) for index in indexes})
        return self._observe()

    def step(self, actions: ArrayLike) -> tuple[Observation, NDArray[np.float64], Flags, Flags, Info]:
        """Takes an action in each match. That for one which has ended is ignored."""
        given, episodes, indexes = np.asarray(actions), self._episodes, range(self.num_envs)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise InputError(f"Give {self.num_envs} whole numbers, one action for each environment.")
        ended = {index: (None, self._dice[index]) for index in indexes if episodes[index].over}
        episodes.act({index: action for index, action in enumerate(given.tolist()) if index not in ended})
        episodes.deal(ended)
        observations, infos = self._observe()
        rewards = np.array([episodes.reward(index) for index in indexes])
        terminations = np.array([episodes[index].over for index in indexes])
        return observations, rewards, terminations, np.zeros_like(terminations), infos

    def action_masks(self) -> Flags:
        """Returns which actions are legal, with a row for each environment."""
        return np.stack([self._episodes.mask(index) for index in range(self.num_envs)])

    def _observe(self) -> tuple[Observation, Info]:
        infos: Info = {}
        for index in range(self.num_envs):
            infos = self._add_info(infos, self._episodes.info(index), index)
        return np.stack([self._episodes.observation(index) for index in range(self.num_envs)]), infos

    def close_extras(self, **kwargs: Any) -> None:
        self._episodes.close()
