"""The matches on which the checks of one configuration run, and how a check fails."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple, TypeVar

from delve_games import mistakes
from delve_games.buffers import SPECTATOR
from delve_games.errors import GameError
from delve_games.game import Configuration
from delve_games.playthrough import Playthrough
from delve_games.seeds import SEED_BYTES

T = TypeVar("T")

NAMES = [f"Player {seat}" for seat in range(SPECTATOR)]
SAMPLED_STEPS = 10
"""The steps of a match that get the slow checks, beside its first and last."""
RANDOM_SHARES = {1: 0.1, 2: 1.0, (1 << 8 * SEED_BYTES) - 1: 0.5}
"""For the seed of each match that is studied, the share of its moves that are random and not the policy's."""


class CheckFailedError(Exception):
    """A break of the interface. Its message says what is wrong, in sentences."""


class NotApplicableError(Exception):
    """A check's reason for having nothing to test in this game, as a clause."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise CheckFailedError(otherwise)


class PlayedMatch(NamedTuple):
    """A finished match, as what it takes to play it again."""

    seed: int
    actions: list[int]


class Trial:
    """A few matches of one configuration. It notes the position that a check has reached, for its report."""

    def __init__(self, configuration: Configuration, quick_matches: int = 0) -> None:
        """`quick_matches` more are played at random, and only looked at."""
        self.configuration, self.quick_matches = configuration, quick_matches
        self.viewers = [*range(configuration.seats), SPECTATOR]
        self.place: tuple[int, int] | None = None
        """The seed and the decision."""

    @functools.cached_property
    def matches(self) -> list[PlayedMatch]:
        return [
            PlayedMatch(seed, [*self.play(seed, share)][-1].actions) for seed, share in RANDOM_SHARES.items()
        ]

    def play(self, seed: int, random_share: float = 1.0) -> Iterator[Playthrough]:
        """Plays a new match, and yields it at each decision and at its end."""
        game, logic = self.configuration.game, self.configuration.logic
        dice, policy_rng = Random(seed), game.rng(0)
        self.place = seed, 0
        match = Playthrough(self.configuration, seed)
        while not match.over:
            if len(match.actions) >= game.max_decisions:
                raise GameError(mistakes.never_ends(game.name, len(match.actions)))
            seats, legal = self.configuration.seats, match.legal_actions()
            expect(
                0 <= match.mover < seats, f"The mover is {match.mover}, but the seats are 0 to {seats - 1}."
            )
            expect(legal, f"`legal_actions` offers seat {match.mover} nothing. Add a pass, or end the match.")
            again = match.legal_actions()
            expect(
                again == legal, f"`legal_actions` gives {legal!s:.80}, and then {again!s:.80}, for one state."
            )
            yield match
            action = dice.choice(legal)
            if game.is_compiled and dice.random() >= random_share:
                action = logic.playout_action(match.state, policy_rng)
                expect(action in legal, f"`playout_action` picks {action}, which is not legal.")
            match.apply(action)
            self.place = seed, len(match.actions)
        yield match

    def replay(self, played: PlayedMatch) -> Iterator[Playthrough]:
        """Plays a match again, and yields it at each decision and at its end."""
        self.place = played.seed, 0
        match = Playthrough(self.configuration, played.seed)
        for action in played.actions:
            expect(
                action in match.legal_actions(), NOT_REPEATED.format(f"action {action} is no longer legal")
            )
            yield match
            match.apply(action)
            self.place = played.seed, len(match.actions)
        expect(match.over, NOT_REPEATED.format("it does not end where it did"))
        yield match

    def some_positions(self) -> Iterator[Playthrough]:
        """Yields each match at its start, at a few decisions, and at its end."""
        for played in self.matches:
            chosen = set(some_of(range(len(played.actions) + 1)))
            yield from (match for match in self.replay(played) if len(match.actions) in chosen)


NOT_REPEATED = (
    "When a match is played again with the same seed and actions, {}. "
    "Take all chance from `rng`, and keep all that changes in the state."
)


def some_of(steps: Sequence[T], count: int = SAMPLED_STEPS) -> list[T]:
    return [steps[0], *Random(0).sample(steps, min(count, len(steps))), steps[-1]]


def viewer_name(viewer: int) -> str:
    return "a spectator" if viewer == SPECTATOR else f"seat {viewer}"
