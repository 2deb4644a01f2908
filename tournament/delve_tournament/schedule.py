"""Who plays whom, on which seed, in which seats. Each match is computed when it is needed.

A seed comes from the tournament's seed, the round and the group's names alone. So adding rounds or a bot
changes no other match.
"""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from delve_games.seeds import SEED_BYTES
from delve_runner.matches.fixtures import Fixture, Key

Group = tuple[int, ...]
"""The bots of one match, in rising order."""
Keys = NDArray[np.int64]
"""Many keys, with a row for each."""

NEW, OLD = 0, 1
"""The bots of a comparison. Any others are its field."""
_PATTERNS_TRIED = 8


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The matches of a run, as a pure function of these fields.

    In a round, each group plays one seed in every rotation of a seating that is shuffled each round.
    """

    names: tuple[str, ...]
    seats: int
    rounds: int
    seed: int
    initial_bots: int
    """How many of the bots were there at the start. Each later one meets those before it."""
    max_groups: int
    """With twice as many groups or more, each round plays a balanced sample of about this many."""
    gauntlet: int | None = None
    """The bot that is in every group."""
    against_field: bool = False
    """Whether NEW and OLD take turns in one seat, rather than meet."""
    secret: int | None = None
    """If given, it takes the place of `seed`, and each match has a seed of its own."""
    playing: tuple[int, ...] | None = None
    """For each of `names`, the index of the entry that plays its fixtures. By default, that is its own."""

    @functools.cached_property
    def matches_per_round(self) -> int:
        return len(self.groups(0)) * self.seats

    def __len__(self) -> int:
        return self.rounds * self.matches_per_round

    @functools.cached_property
    def is_sampled(self) -> bool:
        return not self.against_field and any(size is not None for *_, size in self._group_sets)

    def groups(self, round_number: int) -> dict[int, Group]:
        """Returns a round's groups in order, by their numbers. Every round has equally many."""
        return self._groups_of(self._first_like(round_number))

    def keys(self, places: range) -> Keys:
        """Returns the keys at these places, which count from 0, as far as the schedule goes."""
        rounds, within = np.divmod(
            np.arange(places.start, min(places.stop, len(self))), self.matches_per_round
        )
        group, rotations = np.divmod(within, self.seats)
        if len(rounds) and (self.is_sampled or self.against_field):
            by_round = np.array([list(self.groups(each)) for each in range(rounds[0], rounds[-1] + 1)])
            return np.column_stack([rounds, by_round[rounds - rounds[0], group], rotations])
        return np.column_stack([rounds, np.array(list(self.groups(0)))[group], rotations])

    def bots(self, keys: Keys) -> NDArray[np.int64]:
        """Returns a row for each match, with the entries that play it in rising order."""
        groups, of_match = np.unique(keys[:, 1], return_inverse=True)
        bots = np.array([_group(number, self.seats) for number in groups.tolist()], np.int64)
        if self.playing:
            bots = np.sort(np.array(self.playing)[bots])
        return bots.reshape(-1, self.seats)[of_match]

    def number(self, key: Key) -> int:
        """Returns a match's place in the schedule, from 1."""
        round_number, group, rotation = key
        place = self._places(self._first_like(round_number))[group]
        return round_number * self.matches_per_round + place * self.seats + rotation + 1

    def key(self, number: int) -> Key:
        """The inverse of `number`."""
        round_number, within = divmod(number - 1, self.matches_per_round)
        return round_number, list(self.groups(round_number))[within // self.seats], within % self.seats

    def fixture(self, key: Key) -> Fixture:
        round_number, group, rotation = key
        seed, seating = self._cached_seating(round_number, group)
        if self.secret is not None:
            side = group if self.against_field else 0  # NEW's group and OLD's have had one seed so far.
            seed = self._draw("match", seed, side, rotation) >> 8 * (64 - SEED_BYTES)
        if self.playing:
            seating = tuple(self.playing[bot] for bot in seating)
        return Fixture(key, seed, seating[rotation:] + seating[:rotation])

    def _first_like(self, round_number: int) -> int:
        """Returns 0 if every round has the same groups, so that they are made once."""
        return round_number if self.is_sampled or self.against_field else 0

    @functools.cached_property
    def _cached_seating(self) -> functools._lru_cache_wrapper[tuple[int, Group]]:
        return functools.lru_cache(1)(self._seed_and_seating)

    @functools.cached_property
    def _groups_of(self) -> functools._lru_cache_wrapper[dict[int, Group]]:
        return functools.lru_cache(8)(self._make_groups)

    @functools.cached_property
    def _places(self) -> functools._lru_cache_wrapper[dict[int, int]]:
        return functools.lru_cache(1)(lambda at: dict(zip(self.groups(at), itertools.count())))

    def _seed_and_seating(self, round_number: int, group: int) -> tuple[int, Group]:
        # NEW and OLD go by no name here, so that both get the same seed and the same seat.
        named = sorted(
            ("" if self.against_field and bot <= OLD else self.names[bot], bot)
            for bot in _group(group, self.seats)
        )
        drawn = self._draw("group", round_number, *(name for name, _ in named))
        bits, seed = divmod(drawn, 1 << 8 * SEED_BYTES)
        return seed, tuple(_pick([bot for _, bot in named], self.seats, bits))

    def _draw(self, *parts: object) -> int:
        """Returns 512 bits that depend on the seed and on these parts alone."""
        key = (self.seed if self.secret is None else self.secret).to_bytes(SEED_BYTES, "little")
        digest = hashlib.blake2b("\0".join(map(str, parts)).encode(), key=key).digest()
        return int.from_bytes(digest, "little")

    def _make_groups(self, round_number: int) -> dict[int, Group]:
        groups: list[Group] = []
        if self.against_field:
            field = self._shuffled(range(OLD + 1, len(self.names)), "field", round_number)[: self.seats - 1]
            groups = [(NEW, *field), (OLD, *field)]
        else:
            for fixed, candidates, size in self._group_sets:
                others = self.seats - len(fixed)
                if size is None:
                    groups += [fixed + part for part in itertools.combinations(candidates, others)]
                else:
                    sample = self._sample(candidates, others, size, round_number, *fixed)
                    groups += [fixed + part for part in sample]
        return dict(sorted((_group_number(group), tuple(sorted(group))) for group in groups))

    @functools.cached_property
    def _group_sets(self) -> list[tuple[Group, Group, int | None]]:
        """The sets of groups: one for the initial bots, and one for each bot added later.

        Each is the bots in all its groups, the candidates for the other seats, and its sample size, if any.
        """
        always = () if self.gauntlet is None else (self.gauntlet,)
        initial = tuple(bot for bot in range(self.initial_bots) if bot not in always)
        open_seats = self.seats - len(always)
        size = _sample_size(len(initial), open_seats, self.max_groups)
        sets: list[tuple[Group, Group, int | None]] = [(always, initial, size)]
        most_each = self.max_groups if size is None else max(size * open_seats // len(initial), 1)
        for bot in range(self.initial_bots, len(self.names)):
            earlier = (*initial, *range(self.initial_bots, bot))
            sets.append(((*always, bot), earlier, _sample_size(len(earlier), open_seats - 1, most_each)))
        return sets

    def _sample(self, candidates: Group, seats: int, size: int, *salt: int) -> list[Group]:
        """Returns distinct groups in which every one of the candidates sits equally often.

        The bots stand in a shuffled ring. A pattern of places, turned to each position of the ring, gives an
        orbit: as many groups as bots. Of a few patterns, the one is taken whose pairs have met least.
        """
        ring = self._shuffled(candidates, "ring", *salt)
        patterns = (self._pattern(len(ring), seats, *salt, attempt) for attempt in itertools.count())
        used: set[Group] = set()
        meetings: Counter[int] = Counter()
        while len(used) < size:
            fresh = (p for p in patterns if p not in used and len(_orbit(p, len(ring))) == len(ring))
            tried = itertools.islice(fresh, _PATTERNS_TRIED)
            best = min(tried, key=lambda p: sum(n * n for n in (meetings + _gaps(p, len(ring))).values()))
            used |= _orbit(best, len(ring))
            meetings += _gaps(best, len(ring))
        return [tuple(ring[place] for place in places) for places in used]

    def _pattern(self, places: int, seats: int, *salt: int) -> Group:
        return tuple(sorted(_pick(list(range(places)), seats, self._draw("pattern", *salt))))

    def _shuffled(self, bots: Sequence[int], *salt: object) -> list[int]:
        return sorted(bots, key=lambda bot: self._draw(*salt, self.names[bot]))


def _sample_size(bots: int, seats: int, most: int) -> int | None:
    """Returns a sample's size, a multiple of `bots`, or None if that is over half of all the groups."""
    size = max(most // bots, 1) * bots
    return size if math.comb(bots, seats) >= 2 * size else None


def _pick(items: list[int], count: int, bits: int) -> list[int]:
    """Takes items out in the order that random bits give."""
    picked = []
    for _ in range(count):
        bits, index = divmod(bits, len(items))
        picked.append(items.pop(index))
    return picked


def _orbit(pattern: Group, places: int) -> set[Group]:
    return {tuple(sorted((place + turn) % places for place in pattern)) for turn in range(places)}


def _gaps(pattern: Group, places: int) -> Counter[int]:
    """Counts a pattern's pairs at each distance, which is how often two bots that far apart meet."""
    return Counter((second - first) % places for first, second in itertools.permutations(pattern, 2))


def _group_number(group: Group) -> int:
    """Returns a group's index in the combinatorial number system, which adding a bot does not change."""
    return sum(math.comb(bot, place) for place, bot in enumerate(sorted(group), 1))


@functools.lru_cache(4096)
def _group(number: int, seats: int) -> Group:
    """The inverse of `_group_number`."""
    bots = []
    for place in range(seats, 0, -1):
        bots.append(next(bot for bot in itertools.count() if math.comb(bot + 1, place) > number))
        number -= math.comb(bots[-1], place)
    return tuple(reversed(bots))


def is_after(keys: Keys, key: Key) -> NDArray[np.bool_]:
    """Returns whether each of `keys` comes later in the schedule than `key`."""
    rounds, groups, rotations = (keys - key).T
    deciding: Keys = np.where(rounds, rounds, np.where(groups, groups, rotations))
    return deciding > 0


def is_among(keys: Keys, others: Keys) -> NDArray[np.bool_]:
    """Returns whether each of `keys` is one of `others`."""
    if not (len(keys) and len(others)):
        return np.zeros(len(keys), bool)
    rounds, groups, rotations = np.concatenate([keys, others]).T
    distinct = np.unique(groups)  # A group's own number may take most of 64 bits.
    codes = (rounds * len(distinct) + distinct.searchsorted(groups)) * (rotations.max() + 1) + rotations
    return np.isin(codes[: len(keys)], codes[len(keys) :])
