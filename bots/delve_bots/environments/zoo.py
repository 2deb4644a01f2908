"""Any registered game, as a PettingZoo environment in which the seats take turns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from delve_bots.environments.farama import (
    RENDER_MODES,
    checked_render_mode,
    configuration_of,
    feature_space,
    render_events,
    seat_names,
)
from delve_games.buffers import SPECTATOR, Event
from delve_games.game import Configuration
from delve_games.playthrough import Playthrough


def pettingzoo_env(
    game: str | Configuration = "fortune",
    seats: int | None = None,
    options: Mapping[str, object] | None = None,
    *,
    render_mode: str | None = None,
) -> Any:
    """Returns an environment for a game by its name, or for a configuration with any components."""
    return OrderEnforcingWrapper(GameEnv(configuration_of(game, seats, options), render_mode))


class GameEnv(AECEnv):  # type: ignore[misc]
    """A PettingZoo environment. A seat observes features and an action mask, and is paid at the end."""

    def __init__(self, configuration: Configuration, render_mode: str | None = None) -> None:
        super().__init__()
        game = configuration.game
        self.metadata = {"name": f"{game.name}_v{game.rules_version}", "render_modes": list(RENDER_MODES)}
        self.configuration, self.render_mode = configuration, checked_render_mode(render_mode)
        self.possible_agents = seat_names(configuration)
        self.action_spaces = {agent: spaces.Discrete(game.action_count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=feature_space(configuration),
                action_mask=spaces.Box(0, 1, (game.action_count,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._seeds = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """With a seed, this is the match that `delve match --seed` deals, and later resets follow from it."""
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        else:
            seed = int(self._seeds.integers(1 << 62))
        self._match = Playthrough(self.configuration, int(seed))
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._note_step(self._match.opening_events)

    def observe(self, agent: str) -> dict[str, Any]:
        seat, kernel = self.possible_agents.index(agent), self.configuration.kernel
        mask = np.zeros(self.configuration.game.action_count, np.int8)
        mask[self._match.legal_actions()] = seat == self._match.mover
        features = kernel.features(kernel.observe(self._match.state, seat), seat)
        return {"observation": features, "action_mask": mask}

    def step(self, action: int | None) -> None:
        """Raises InputError, and changes nothing, if the action is not legal."""
        if self._match.over:
            self._was_dead_step(action)
            return
        self._note_step(self._match.apply(-1 if action is None else int(action)))

    def _note_step(self, events: list[Event]) -> None:
        self._events = events
        if self._match.over:
            payoffs = self.configuration.kernel.outcome(self._match.state)[0]
            self.rewards = dict(zip(self.agents, payoffs, strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        self.agent_selection = self.possible_agents[max(self._match.mover, 0)]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Describes what the last step did, as a spectator saw it."""
        return render_events(self.configuration, self._events, SPECTATOR, self.render_mode)

    def close(self) -> None:
        """It holds nothing that needs closing."""
