"""Decides withdrawals, whether luck pays, and the end of a sequential test, in schedule order.

So no decision depends on which worker finished first, or on whether the run was resumed.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from delve_games.results import Forfeit
from delve_runner.matches.fixtures import BEFORE_ALL, PlayedMatch, SeatResult
from delve_tournament.comparison import Tally
from delve_tournament.luck_choice import PILOT_SEEDS, after_pilot, least_seconds, luck_seconds, pilot_rounds
from delve_tournament.ratings import fit_ratings
from delve_tournament.runs.results import origin_of, read_results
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
        self._pilot = _Pilot(store, self.tally) if plan.is_pilot_due else None
        has_had_pilot = plan.luck_choice is not None and plan.luck_choice.pilot == "done"
        self._least_rounds = PILOT_SEEDS if has_had_pilot else 0
        """A test that outlasted its pilot must do so again on a resume, though it may now leave luck in."""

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
        if self._pilot and self._pilot.is_over:
            self._pilot = None
            self._store.save_plan(self._store.plan())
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
                self._note_result(seats)
                if failing := self._note_faults(seats):
                    return failing
        return {}

    def _note_result(self, seats: Sequence[SeatResult]) -> None:
        ends_round = self.tally is not None and self.tally.add(seats)
        if self._pilot and not self._pilot.is_over:
            self._pilot.add(seats)
        if self.tally and ends_round:
            comparison = self.tally.comparison
            self.is_decided = comparison.rounds >= self._least_rounds and comparison.is_over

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


class _Pilot:
    """A run's first rounds, by which it chooses whether to go on measuring luck."""

    def __init__(self, store: Store, tally: Tally | None) -> None:
        self._store, self._tally, self._plan = store, tally, store.plan()
        self._rounds = PILOT_SEEDS if tally else pilot_rounds(self._plan.schedule)
        self._matches = 0
        self._moves: Counter[int] = Counter()
        self.is_over = False

    def add(self, seats: Sequence[SeatResult]) -> None:
        """Counts the next match. After the last, it puts the choice in the store's plan, unsaved."""
        self._matches += 1
        self._moves.update({seat.bot: seat.moves for seat in seats})
        rounds, within = divmod(self._matches, self._plan.schedule.matches_per_round)
        if within or (self._tally.comparison.rounds if self._tally else rounds) < self._rounds:
            return
        plan, self.is_over = self._plan, True
        seconds = least_seconds(plan.configuration, plan.entries, self._moves) / self._matches
        pays, choice = after_pilot(self._variance_saved(), seconds, luck_seconds(plan.configuration))
        self._store.use_plan(replace(plan, luck=plan.luck if pays else None, luck_choice=choice))
        if self._tally and not pays:
            self._tally.leave_luck_in()

    def _variance_saved(self) -> float | None:
        if self._tally:
            return self._tally.comparison.variance_saved
        results = read_results(self._store)
        assert results.round is not None
        results = results.select(results.round <= self._rounds)
        return fit_ratings(results, advantage=origin_of(self._plan).has_roles).variance_saved
