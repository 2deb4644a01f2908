"""Decides withdrawals and the end of a sequential test, in schedule order.

So no decision depends on which worker finished first, or on whether the run was resumed.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Sequence

from delve_games.results import Forfeit
from delve_runner.matches.fixtures import BEFORE_ALL, PlayedMatch, SeatResult
from delve_tournament.comparison import Tally
from delve_tournament.runs.store import Store, Withdrawal

FAILED_FROM_THE_START = 5
FAILED_IN_A_ROW = 20
"""A bot is withdrawn when it has failed its first few matches, or later this many in a row."""


class Adjudicator:
    """A reader of a run's matches, up to the first missing one, that withdraws bots and ends a test."""

    def __init__(self, store: Store) -> None:
        plan = store.plan()
        self._store = store
        self.tally = Tally(plan) if plan.test else None
        self.withdrawn = store.withdrawals()
        self.judged = BEFORE_ALL
        """Every match up to this one is stored."""
        self.is_decided = False
        self._streaks: Counter[int] = Counter()
        self._have_worked: set[int] = set()

    @property
    def _is_abandoned(self) -> bool:
        """Whether a withdrawal has ended a comparison, in which forfeits would say nothing of strength."""
        return bool(self.tally and self.withdrawn)

    def stands(self, played: PlayedMatch) -> bool:
        """Returns whether to store a match: not if one of its bots has been withdrawn since it played."""
        return not self.withdrawn or all(s.withdrawn or s.bot not in self.withdrawn for s in played.seats)

    def catch_up(self) -> bool:
        """Judges the newly stored matches. Returns whether it may have dropped some from the store."""
        dropped = False
        if self._is_abandoned:  # It ended before a resume. Nothing is judged, so nothing is dropped.
            self.is_decided = True
            return False
        while not self.is_decided and (failing := self._read_matches()):
            for bot, withdrawal in failing.items():
                self._store.withdraw(bot, withdrawal, after=self.judged)
            self.withdrawn |= failing
            dropped = True
            self.is_decided |= self._is_abandoned
        if self.is_decided:
            self._store.drop_after(self.judged)
        return dropped or self.is_decided

    def _read_matches(self) -> dict[int, Withdrawal]:
        """Reads until a verdict, a missing match, or one after which to withdraw bots. Returns those."""
        with contextlib.closing(self._store.results_in_order(self.judged)) as stored:
            for key, seats in stored:
                if self.is_decided:
                    break
                self.judged = key
                if self.tally and self.tally.add(seats):
                    self.is_decided = self.tally.comparison.is_over
                if failing := self._note_faults(seats):
                    return failing
        return {}

    def _note_faults(self, seats: Sequence[SeatResult]) -> dict[int, Withdrawal]:
        failing = {}
        for seat in seats:
            if seat.problem is None:
                if seat.moves and not any(other.problem for other in seats):  # A fault cuts a match short.
                    self._have_worked.add(seat.bot)
                    self._streaks[seat.bot] = 0
                continue
            self._streaks[seat.bot] += 1
            limit = FAILED_IN_A_ROW if seat.bot in self._have_worked else FAILED_FROM_THE_START
            if self._streaks[seat.bot] >= limit and seat.bot not in self.withdrawn:
                failing[seat.bot] = Withdrawal(Forfeit(seat.forfeit), self._streaks[seat.bot])
        return failing
