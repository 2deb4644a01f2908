"""Tries lines of actions on samples of one observation."""

from __future__ import annotations

from typing import Annotated

from delve_arena.v1.arena_pb2 import PLAYOUT_RANDOM, PLAYOUT_UNSPECIFIED
from delve_games.buffers import MAX_SEATS, NOBODY
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Ints, Row, Rows, array_of, compiled, entry
from delve_games.compiled.playouts import Scratch, is_legal
from delve_games.compiled.rng import below, start_search, start_spread
from delve_games.records import Array, Float64, Int64, Record

STEPS_PER_SLICE = 2000
"""`try_lines` returns after about this many decisions, so that its caller can cancel the job."""


class SampleJob(Record):
    """A Simulate request and its progress. A try is one sample of one line, and they go sample by sample."""

    seed: Int64
    playout: Int64
    turns: Int64
    tries: Int64
    done: Int64


class LineTotals(Record):
    """The results so far of one line, which is `actions[start:end]`."""

    start: Int64
    end: Int64
    samples: Int64
    totals: Annotated[Array[Float64], MAX_SEATS]


Lines = Annotated[Array[LineTotals], array_of(LineTotals)]


@compiled
def _apply_all(rules: Rules, state: Row, scratch: Scratch, actions: Ints) -> bool:
    """Returns whether every action was legal."""
    for action in actions:
        if calls.mover(state) == NOBODY or not is_legal(rules, state, scratch, action):
            return False
        calls.apply(rules, state, action, scratch.chance, scratch.log)
    return True


@compiled
def _play_out(rules: Rules, job: SampleJob, state: Row, scratch: Scratch) -> int:
    """Returns the number of decisions."""
    last, steps = calls.turn(state) + job.turns, 0
    while job.playout != PLAYOUT_UNSPECIFIED and calls.mover(state) != NOBODY and calls.turn(state) < last:
        calls.legal_actions(rules, state, scratch.legal)
        if job.playout == PLAYOUT_RANDOM:
            action = scratch.legal.actions[below(scratch.policy_rng, 0, scratch.legal.count)] + 0
        else:
            action = calls.playout_action(rules, state, scratch.legal, scratch.policy_rng)
        calls.apply(rules, state, action, scratch.chance, scratch.log)
        steps += 1
    return steps


@entry
def try_lines(
    rules: Rules, job: SampleJob, actions: Ints, lines: Lines, rows: Rows, scratch: Scratch, most: int
) -> None:
    """Makes up to `most` more tries on the observation in `rows[0]`, and leaves the last in `rows[1]`."""
    seen, state, steps, last = rows[0], rows[1], 0, min(job.tries, job.done + most)
    while job.done < last and steps < STEPS_PER_SLICE:
        sample, line = job.done // len(lines), lines[job.done % len(lines)]
        job.done += 1
        steps += 1 + line.end - line.start
        start_spread(scratch.chance, job.seed, sample)
        start_search(scratch.policy_rng, job.seed + sample)
        calls.sample(rules, seen, calls.mover(seen), scratch.chance, state)
        if _apply_all(rules, state, scratch, actions[line.start : line.end]):
            steps += _play_out(rules, job, state, scratch)
            calls.value(rules, state, scratch.outcome)
            line.samples += 1
            for seat in range(rules.seats):
                line.totals[seat] += scratch.outcome.payoffs[seat]
