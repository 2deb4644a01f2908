"""Matches in which a learner holds one seat, and bots hold the others."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from delve_bots.environments.opponents import Episode, read_opponent
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.playthrough import Playthrough
from delve_games.seeds import parse_seed
from delve_games.wording import count_of

MAX_DEALS = 100
"""The matches in a row that may end before the learner's first decision."""

Bot = str | os.PathLike[str]


class Episodes:
    """The episodes of an environment, by index. Each plays on until the learner must act or it is over."""

    def __init__(
        self, configuration: Configuration, bots: Bot | Sequence[Bot], seat: int | None, move_time: float
    ) -> None:
        others = configuration.seats - 1
        texts = [os.fspath(bot) for bot in ([bots] * others if isinstance(bots, str | os.PathLike) else bots)]
        if len(texts) != others:
            raise InputError(
                f"opponent lists {count_of(len(texts), 'bot')}, but the learner has "
                f"{count_of(others, 'other seat')} to fill. Give one for each, or a single bot for all."
            )
        if seat is not None and seat not in range(configuration.seats):
            raise InputError(f"seat must be from 0 to {others}, or None for any, but is {seat!r}.")
        self.configuration, self._seat, self._texts = configuration, seat, texts
        self._opponents = {
            text: read_opponent(text, configuration, move_time) for text in dict.fromkeys(texts)
        }
        self._episodes: dict[int, Episode] = {}

    def __getitem__(self, index: int) -> Episode:
        if index not in self._episodes:
            raise InputError("This environment has no match yet. Call reset first.")
        return self._episodes[index]

    def deal(self, starts: Mapping[int, tuple[int | None, np.random.Generator]]) -> None:
        """Starts episodes by their indexes. Each has a match's seed or None, and dice for the rest."""
        for _ in range(MAX_DEALS):
            self._finish([self._episodes[index] for index in starts if index in self._episodes])
            self._episodes.update({index: self._new_episode(*start) for index, start in starts.items()})
            self._play_on([self._episodes[index] for index in starts])
            starts = {index: (None, dice) for index, (_, dice) in starts.items() if self[index].over}
            if not starts:
                return
        raise InputError(f"{MAX_DEALS} matches in a row ended before the learner's turn. Try another seat.")

    def _new_episode(self, seed: int | None, dice: np.random.Generator) -> Episode:
        seed = int(dice.integers(1 << 62)) if seed is None else parse_seed(seed)
        seat = int(dice.integers(self.configuration.seats) if self._seat is None else self._seat)
        others = [self._opponents[text] for text in self._texts]
        match = Playthrough(self.configuration, seed)
        return Episode(match, seed, seat, (*others[:seat], None, *others[seat:]), list(match.opening_events))

    def act(self, actions: Mapping[int, int]) -> None:
        """Takes the learner's action in each of these episodes. One that is not legal forfeits the match."""
        episodes = [self[index] for index in actions]
        if any(episode.over or episode.awaited for episode in episodes):
            raise InputError("The match is over, or an opponent has failed in it. Call reset for the next.")
        for episode, action in zip(episodes, actions.values(), strict=True):
            try:
                episode.events = episode.match.apply(action)
            except InputError:
                episode.events, episode.is_forfeited = [], True
        self._play_on(episodes)

    def _play_on(self, episodes: Sequence[Episode]) -> None:
        waiting = episodes
        while waiting := [episode for episode in waiting if episode.awaited]:
            opponent = waiting[0].awaited
            assert opponent
            asked = [episode for episode in waiting if episode.awaited is opponent]
            for episode, action in zip(asked, opponent.choose(asked), strict=True):
                episode.events += episode.match.apply(action)
        self._finish([episode for episode in episodes if episode.over])

    def _finish(self, episodes: Sequence[Episode]) -> None:
        if episodes:
            for opponent in self._opponents.values():
                opponent.finish(episodes)

    def observation(self, index: int) -> NDArray[np.float32]:
        episode, kernel = self[index], self.configuration.kernel
        return kernel.features(kernel.observe(episode.match.state, episode.seat), episode.seat)

    def mask(self, index: int) -> NDArray[np.bool_]:
        """Returns which actions are legal. At the end it allows all, since a policy cannot draw from none."""
        mask = np.full(self.configuration.game.action_count, self[index].over)
        mask[self[index].match.legal_actions()] = True
        return mask

    def reward(self, index: int) -> float:
        episode = self[index]
        if episode.is_forfeited or not episode.over:
            return 0.0
        return self.configuration.kernel.outcome(episode.match.state)[0][episode.seat]

    def info(self, index: int) -> dict[str, Any]:
        episode, mask = self[index], self.mask(index).view(np.int8)
        return {"action_mask": mask, "seat": episode.seat, "illegal_action": episode.is_forfeited}

    def close(self) -> None:
        for opponent in self._opponents.values():
            opponent.close()
