"""Which keys count, on a keyboard whose time is simulated."""

import itertools
from collections import deque

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_clients.play.key_guard import KeyGuard
from delve_clients.play.keyboard import ENTER, Press
from delve_clients.play.picking import Picker


class TimedKeyboard:
    """A keyboard whose keys arrive at given times, on a clock that moves only while it is waited on."""

    def __init__(self, presses):
        self.presses = deque(
            Press(key, time, time) for time, key in sorted(presses, key=lambda each: each[0])
        )
        self.quiet_at = 0.0

    def peek(self, seconds):
        if self.presses and self.presses[0].latest <= self.quiet_at + seconds:
            self.quiet_at = max(self.quiet_at, self.presses[0].latest)
            return self.presses[0].key
        self.quiet_at += seconds
        return None

    def read(self, seconds):
        return self.presses.popleft() if self.peek(seconds) else None


def rows_taken(presses, delays=(0.02,)):
    """Returns each row that is taken, with its time. Each question comes so long after the last answer."""
    keyboard, taken = TimedKeyboard(presses), []
    guard = KeyGuard(keyboard)
    for delay in itertools.chain([0], itertools.cycle(delays)):
        due = keyboard.quiet_at + delay
        while keyboard.quiet_at < due:
            guard.read_command(0.01, "u")
        guard.begin_question()
        picker = Picker(5)
        while not ((key := guard.read_answer(0.01)) and picker.press(key)):
            if not keyboard.presses:
                return taken
        taken.append((picker.at + 1, keyboard.quiet_at))
    raise AssertionError


def held(key, start, delay, period, seconds):
    return [(start, key), *((start + delay + n * period, key) for n in range(int(seconds / period)))]


HABITS = st.one_of(
    st.just([]),
    st.lists(st.floats(0.1, 0.25), min_size=1, max_size=3).map(lambda gaps: list(itertools.accumulate(gaps))),
    st.builds(
        lambda delay, period, count: [delay + n * period for n in range(count)],
        *(st.floats(0.25, 1.0), st.floats(0.025, 0.09), st.integers(2, 30)),
    ),
)
"""The times of the extra presses of an Enter: none, doubled, or held."""


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 5), HABITS, st.floats(0, 2)), min_size=1, max_size=8))
def test_doubled_and_held_enters_take_nothing_more_than_was_meant(moves):
    presses, now = [], 1.0
    for row, extras, delay in moves:
        presses += [(now - 0.05, str(row))] if row else []
        presses += [(now + extra, ENTER) for extra in [0, *extras]]
        now += max([delay, *extras]) + 1.2
    taken = rows_taken(presses, [delay for _, _, delay in moves])
    assert [row for row, _ in taken] == [row or 1 for row, _, _ in moves]


@pytest.mark.parametrize("key", [" ", ENTER])
@pytest.mark.parametrize("period", [0.03, 0.2, 0.4, 0.7])
@pytest.mark.parametrize("delay", [1.5, 1.75, 2.0])
def test_a_key_that_is_tapped_to_skip_takes_nothing_when_the_turn_comes(key, period, delay):
    presses = [(1, "2"), (1.1, ENTER), *held(key, 1.6, period, period, 6)]
    assert [row for row, _ in rows_taken(presses, [delay])] == [2]


def test_an_answer_that_is_typed_ahead_is_dropped_whole_and_the_next_one_counts():
    first, later = [(1, "2"), (1.1, ENTER)], [(9, "4"), (9.1, ENTER)]
    for ahead in (
        [(1.5, "3"), (1.6, ENTER)],
        [(2, "3"), (4, ENTER)],
        [(2, "down"), (2.2, "down"), (2.4, ENTER)],
    ):
        assert [row for row, _ in rows_taken(first + ahead + later, [1])] == [2, 4]


def test_a_quick_player_is_not_slowed():
    by_number = [(n * 0.2 + offset, key) for n in range(1, 20) for offset, key in ((0, "3"), (0.05, ENTER))]
    assert rows_taken(by_number) == [(3, time) for time, key in by_number if key == ENTER]
    by_enter = [(n * 0.4, ENTER) for n in range(1, 20)]
    assert [time for _, time in rows_taken(by_enter)] == pytest.approx([t for t, _ in by_enter], abs=0.1)
    after_a_skip = [(1, "2"), (1.1, ENTER), (1.9, " "), (2.0, " "), (2.4, ENTER)]
    assert [row for row, _ in rows_taken(after_a_skip, [1])] == [2, 1]


def test_a_doubled_or_held_command_is_obeyed_once():
    keyboard = TimedKeyboard([(1, "u"), (1.2, "u"), *held("u", 3, 0.5, 0.03, 1)])
    guard, obeyed = KeyGuard(keyboard), []
    while keyboard.presses:
        obeyed += [keyboard.quiet_at] if guard.read_command(0.01, "u") else []
    assert obeyed == [1, 3]
