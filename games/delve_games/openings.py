"""Random first actions, which make the matches of a game without chance differ from seed to seed.

They are recorded like any other action, so a replay does not depend on how they were drawn.
"""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
import statistics
from collections.abc import Iterator
from dataclasses import replace

from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.playthrough import Playthrough
from delve_games.seeds import SEED_BYTES

MAX_OPENING = 1000
_ATTEMPTS = 50
_SEEDS_TRIED = range(16)
_WANTED_OPENINGS, _MOST_BY_DEFAULT = 1000, 20
_MATCH_PER_OPENING = 3
"""By default, a match between random players is at least this many times as long as its opening."""


def with_opening(configuration: Configuration, opening: int | None) -> Configuration:
    """Returns the configuration with this many random first actions, or with None the default number.

    Raises:
        InputError: if no match lasts that long.
    """
    if opening is None:
        opening = 0 if configuration.has_chance else _default_opening(configuration)
    elif opening and all(len(_draw(configuration, seed, opening)) < opening for seed in _SEEDS_TRIED):
        raise InputError(
            f"An opening of {opening:,} leaves the bots nothing to play: random matches of "
            f"{configuration.game.title} are over by then. Choose a shorter one."
        )
    return configuration if opening == configuration.opening else replace(configuration, opening=opening)


def opening_actions(configuration: Configuration, seed: int) -> tuple[int, ...]:
    """Returns the first actions of every match with this seed. They never end the match.

    There are fewer than `configuration.opening` only if no longer ones are found for the seed.
    """
    return _cached(_SameId(configuration), seed) if configuration.opening else ()


class _SameId:
    """A configuration as a key of a cache."""

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration

    def __hash__(self) -> int:
        return hash(self.configuration.id)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SameId) and other.configuration.id == self.configuration.id


@functools.lru_cache(1024)
def _cached(key: _SameId, seed: int) -> tuple[int, ...]:
    return _draw(key.configuration, seed, key.configuration.opening)


def _draw(configuration: Configuration, seed: int, count: int) -> tuple[int, ...]:
    longest: tuple[int, ...] = ()
    for attempt in range(_ATTEMPTS):
        moves = itertools.islice(_random_moves(configuration, seed, attempt), count)
        longest = max(longest, tuple(action for action, _ in moves), key=len)
        if len(longest) == count:
            break
    return longest


def _random_moves(configuration: Configuration, seed: int, attempt: int) -> Iterator[tuple[int, int]]:
    """Yields each action of a random match but its last, with the number that it was drawn from."""
    match, key = Playthrough(configuration, seed), seed.to_bytes(SEED_BYTES, "little")
    while not match.over:
        legal = match.legal_actions()
        # A keyed hash, so that an opening tells nothing about its seed.
        drawn = hashlib.blake2b(b"opening %d %d" % (attempt, len(match.actions)), key=key, digest_size=8)
        match.apply(action := legal[int.from_bytes(drawn.digest()) % len(legal)])
        if not match.over:
            yield action, len(legal)


def _default_opening(configuration: Configuration) -> int:
    """Returns the fewest actions that give enough different openings, if the matches are long enough."""
    limit = _MOST_BY_DEFAULT * _MATCH_PER_OPENING
    matches = [
        [choices for _, choices in itertools.islice(_random_moves(configuration, seed, 0), limit)]
        for seed in _SEEDS_TRIED
    ]
    most = int(statistics.mean(len(choices) + 1 for choices in matches)) // _MATCH_PER_OPENING
    for count in range(most):
        if statistics.median(math.prod(choices[:count]) for choices in matches) >= _WANTED_OPENINGS:
            return count
    return most
