"""Decides withdrawals, whether luck pays, and the end of a sequential test, in schedule order.

So no decision depends on which worker finished first, or on whether the run was resumed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from delve_games.results import Forfeit
from delve_runner.matches.fixtures import SeatResult
from delve_tournament.comparison import Tally
from delve_tournament.luck_choice import PILOT_SEEDS, after_pilot, least_seconds, luck_seconds, pilot_rounds
from delve_tournament.ratings import fit_ratings
from delve_tournament.runs.blocks import Block, Records, seat_results
from delve_tournament.runs.results import origin_of, read_results
from delve_tournament.runs.store import ALL_ROUNDS, Store, Withdrawal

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
        self.judged = 0
        """How many of the schedule's first matches it has read. They are all stored."""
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

    def standing(self, blocks: list[Block]) -> list[Block]:
        """Returns the matches to store: those none of whose bots has been withdrawn since it played."""
        if not self.withdrawn:
            return blocks
        kept = []
        for block in blocks:
            seats = block.records["seats"]
            kept += block.select(
                (seats["withdrawn"] | ~np.isin(seats["bot"], list(self.withdrawn))).all(axis=1)
            )
        return kept

    def catch_up(self, rounds: range = ALL_ROUNDS) -> bool:
        """Judges the newly stored matches. Returns whether it may have dropped some from the store.

        A caller that knows of a missing match saves some reading by giving the `rounds` up to that one's.
        """
        dropped = False
        if self._is_abandoned:  # It ended before a resume. Nothing is judged, so nothing is dropped.
            self.is_decided = True
            return False
        while not self.is_decided and (failing := self._read_matches(rounds)):
            for bot, withdrawal in failing.items():
                self._store.withdraw(bot, withdrawal, after=self._store.key_of(self.judged))
            self.withdrawn |= failing
            dropped = True
            self.is_decided |= self._is_abandoned
        if self._pilot and self._pilot.is_over:
            self._pilot = None
            self._store.save_plan(self._store.plan())
        if self.is_decided:
            self._store.drop_after(self._store.key_of(self.judged))
        return dropped or self.is_decided

    def _read_matches(self, rounds: range) -> dict[int, Withdrawal]:
        """Reads until a verdict, a missing match, or one after which to withdraw bots. Returns those."""
        for page in self._store.pages_in_order(self.judged, rounds):
            before_withdrawal, failing = self._note_faults(page)
            count = self._note_results(page[:before_withdrawal])
            self.judged += count
            if failing or self.is_decided:
                return failing if count == before_withdrawal else {}
        return {}

    def _note_results(self, records: Records) -> int:
        """Returns how many of the matches it read, which is all unless there is a verdict."""
        if self.tally or self._pilot:
            for count, seats in enumerate(seat_results(records), 1):
                self._note_result(seats)
                if self.is_decided:
                    return count
        return len(records)

    def _note_result(self, seats: Sequence[SeatResult]) -> None:
        ends_round = self.tally is not None and self.tally.add(seats)
        if self._pilot and not self._pilot.is_over:
            self._pilot.add(seats)
        if self.tally and ends_round:
            comparison = self.tally.comparison
            self.is_decided = comparison.rounds >= self._least_rounds and comparison.is_over

    def _note_faults(self, records: Records) -> tuple[int, dict[int, Withdrawal]]:
        """Reads up to a match after which to withdraw bots. Returns how many it read, and those bots."""
        seats, start = records["seats"], 0
        for match in np.unique(np.nonzero(seats["has_problem"])[0]).tolist():
            self._note_faultless(seats[start:match])
            start, failing = match + 1, {}
            for bot, forfeit in seats[match][seats[match]["has_problem"]][["bot", "forfeit"]].tolist():
                self._streaks[bot] += 1
                limit = FAILED_IN_A_ROW if bot in self._have_worked else FAILED_FROM_THE_START
                if self._streaks[bot] >= limit and bot not in self.withdrawn:
                    failing[bot] = Withdrawal(Forfeit(forfeit), self._streaks[bot])
            if failing:
                return start, failing
        self._note_faultless(seats[start:])
        return len(records), {}

    def _note_faultless(self, seats: Records) -> None:
        """Only a match with no fault shows that a bot works, since anybody's fault cuts a match short."""
        for bot in np.flatnonzero(np.bincount(seats["bot"][seats["moves"] > 0])).tolist():
            self._have_worked.add(bot)
            self._streaks[bot] = 0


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
