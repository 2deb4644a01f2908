"""Ratings as callers get them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from delve_tournament.ratings.elo import EloInterval
from delve_tournament.ratings.repeats import Repeats
from delve_tournament.ratings.results import Bools


@dataclass(frozen=True)
class Standing:
    """One bot's rating, with its interval and its totals."""

    bot: str
    elo: float
    low: float | None  # the 95% interval; the open end of a bound is None
    high: float | None
    error: float | None  # one standard error; None for a bot that only repeats games, or sets the scale
    matches: int
    score: float  # the share of opponents finished ahead of, with a tie as half
    faults: int
    better_than_next: float | None  # the chance; None if no chain of wins joins it to the next bot
    distinguishable: bool | None  # from the next bot, at 95%; None for the last of a group
    group: int  # an index into `Ratings.groups`
    adjusted_score: float | None = None  # the score less its luck, if that was measured
    raw: EloInterval | None = None  # the rating from the bare results, if `elo` has the luck taken out

    @property
    def is_bound(self) -> bool:
        return self.low is None or self.high is None


@dataclass(frozen=True)
class Ratings:
    """The standings of all the bots, with notes on how to read them."""

    standings: tuple[Standing, ...]  # best first, group by group
    matches: int
    skipped: int
    groups: tuple[tuple[str, ...], ...]  # sets of bots that never met each other, largest first
    advantage: EloInterval | None  # the first seat's edge, if it was asked for and can be told
    clustered: bool  # whether any errors allow for shared seeds
    notes: tuple[str, ...]  # plain sentences to print under the standings
    variance_saved: float | None = None  # how many times less the ratings vary, if the luck is taken out
    withdrawn: tuple[str, ...] = ()  # bots whose matches in a run are left out
    repeats: Repeats | None = None  # if some bots have no interval because they only repeat a few games
    # Given some bots, it says for each (row) which others (column) it is ahead of, at 95%.
    surely_ahead: Callable[[Sequence[str]], Bools] | None = field(default=None, compare=False, repr=False)

    def __getitem__(self, bot: str) -> Standing:
        for standing in self.standings:
            if standing.bot == bot:
                return standing
        raise KeyError(bot)

    def to_json(self) -> dict[str, Any]:
        """Returns plain dicts, lists and finite numbers, unrounded."""
        return {
            "matches": self.matches,
            "skipped": self.skipped,
            "standings": [asdict(standing) for standing in self.standings],
            "groups": [list(group) for group in self.groups],
            "advantage": None if self.advantage is None else asdict(self.advantage),
            "clustered": self.clustered,
            "variance_saved": self.variance_saved,
            "withdrawn": list(self.withdrawn),
            "repeats": self.repeats and asdict(self.repeats) | {"bots": list(self.repeats.bots)},
            "notes": list(self.notes),
        }
