"""Plays any game on from a position, without reporting events."""

from __future__ import annotations

from delve_games.buffers import NOBODY, Legal, Log, Outcome, Priors, Rng
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Row, compiled
from delve_games.compiled.rng import below
from delve_games.records import Record

TO_THE_END = 1 << 30


class Scratch(Record):
    """Working space for compiled code, which cannot allocate."""

    chance: Rng  # For the game's cards and dice.
    policy_rng: (
        Rng  # For the policy's choices. Kept apart, so that playouts with one seed meet the same cards.
    )
    outcome: Outcome
    legal: Legal
    priors: Priors
    log: Log  # Never listening.


@compiled
def is_legal(rules: Rules, state: Row, scratch: Scratch, action: int) -> bool:
    calls.legal_actions(rules, state, scratch.legal)
    found = False
    for index in range(scratch.legal.count):
        found |= scratch.legal.actions[index] == action
    return found


@compiled
def play_by_policy(rules: Rules, state: Row, scratch: Scratch, turns: int) -> None:
    """Plays `turns` turns, or to the end, by a network's policy if there is one, or else the game's."""
    last = calls.turn(state) + turns
    while calls.mover(state) != NOBODY and calls.turn(state) < last:
        calls.legal_actions(rules, state, scratch.legal)
        if rules.priors:
            action = calls.priors(rules, state, scratch.legal, scratch.priors)
        else:
            action = calls.playout_action(rules, state, scratch.legal, scratch.policy_rng)
        calls.apply(rules, state, action, scratch.chance, scratch.log)


@compiled
def play_at_random(rules: Rules, state: Row, scratch: Scratch) -> int:
    """Plays to the end with every legal action equally likely. Returns the number of decisions."""
    decisions = 0
    while calls.mover(state) != NOBODY:
        calls.legal_actions(rules, state, scratch.legal)
        action = scratch.legal.actions[below(scratch.policy_rng, 0, scratch.legal.count)]
        calls.apply(rules, state, action, scratch.chance, scratch.log)
        decisions += 1
    return decisions
