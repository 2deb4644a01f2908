"""A worker keeps few bots running, however many are in the run."""

import contextlib
import uuid
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_runner.packaging.entries import Entry
from delve_tournament import Progress, run_tournament
from delve_tournament.backlog import Backlog
from delve_tournament.runs.blocks import read_records
from delve_tournament.schedule import Schedule
from tests.support import MARK, make_bot, marked, read_rows


def chunks_of(bots, seats, rounds, workers, *, built_in, counts_down=False):
    """Returns a schedule, a worker's limit, and each chunk with its worker, as a fast run hands them out."""
    names = tuple(map(str, range(bots)))
    schedule = Schedule(names=names, seats=seats, rounds=rounds, seed=1, initial_bots=bots, max_groups=500)
    entries = [Entry(name, name, {}, built_in=built_in) for name in names]
    plan = SimpleNamespace(schedule=schedule, entries=entries, secret=None, test=None)
    backlog = Backlog(SimpleNamespace(plan=lambda: plan, records=lambda rounds: read_records([], seats)))
    backlog.rewind(0, ())
    chunks = []
    while backlog:
        worker = len(chunks) % workers
        handed_out = sum(len(chunk) for _, chunk in chunks) if counts_down else 0
        keys = backlog.take(worker, len(schedule) - handed_out, 1)
        chunks.append((worker, [schedule.fixture(tuple(key)) for key in keys.tolist()]))
        backlog.note_pace(len(keys), len(keys) / 1000, 0)
    return schedule, backlog.max_processes, chunks


@pytest.mark.parametrize(("rounds", "sizes"), [(602, [4, 1200]), (802, [4, 1000, 600])])
def test_a_few_matches_that_are_left_over_join_the_last_chunk(rounds, sizes):
    _, _, chunks = chunks_of(2, 2, rounds, 1, built_in="random", counts_down=True)
    assert [len(chunk) for _, chunk in chunks] == sizes


@pytest.mark.slow
@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.integers(6, 40),
    st.integers(2, 5),
    st.integers(1, 2),
    st.integers(1, 5),
    st.sampled_from(["random", None]),
)
def test_each_match_goes_out_once_in_a_chunk_that_fits_a_worker(bots, seats, rounds, workers, built_in):
    schedule, limit, chunks = chunks_of(bots, seats, rounds, workers, built_in=built_in)
    assert sorted(f for _, chunk in chunks for f in chunk) == [
        schedule.fixture(schedule.key(number + 1)) for number in range(len(schedule))
    ]
    for _, chunk in chunks:
        assert 0 < len({(bot, 0 if built_in else f.key[2]) for f in chunk for bot in f.bots}) <= limit


@pytest.mark.slow
def test_sixty_bots_on_two_workers_are_each_started_only_a_few_times():
    _, limit, chunks = chunks_of(60, 2, 50, 2, built_in="random")
    running, starts = {0: [], 1: []}, 0
    for worker, chunk in chunks:
        needed = {bot for fixture in chunk for bot in fixture.bots}
        starts += len(needed - set(running[worker]))
        running[worker] = [*(bot for bot in running[worker] if bot not in needed), *needed][-limit:]
    assert starts <= 4 * 60


@pytest.mark.slow
def test_a_run_with_more_bots_than_a_worker_keeps_withdraws_as_in_schedule_order(tmp_path, monkeypatch):
    class Counting(Progress):
        most = 0

        def playing(self, done, total, comparison):
            with contextlib.suppress(psutil.NoSuchProcess):
                commands = [process.cmdline() for process in marked(mark)]
                self.most = max(self.most, sum(command[1:3] == ["-P", "-m"] for command in commands))

    monkeypatch.setenv(MARK, mark := uuid.uuid4().hex)
    bots = [*["random"] * 17, f"bad={make_bot(tmp_path / 'bad')}:fault=exit"]
    run = run_tournament(
        bots, rounds=2, seed=1, workers=1, move_time=60, out=tmp_path / "run", progress=(seen := Counting())
    )
    rows = read_rows(run.folder)
    assert len(rows) == 2 * run.scheduled
    assert {row["player"] for row in rows if row["fault"]} == {"bad"}
    assert [(conduct.bot, conduct.withdrawn_after) for conduct in run.unrated] == [("bad", 5)]
    assert 10 < seen.most <= 16
