"""Finds, in compiled code, the states from which a match cannot go on."""

from __future__ import annotations

from delve_games.buffers import NOBODY, Legal
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Ints, Row, Rows, compiled, entry


@compiled
def is_sound(rules: Rules, state: Row, legal: Legal, action_count: int) -> bool:
    """Whether a state's mover and legal actions are in range. If it has a mover, it fills in `legal`."""
    if not 0 <= calls.mover(state) < rules.seats:
        return calls.mover(state) == NOBODY
    calls.legal_actions(rules, state, legal)
    is_valid = legal.count > 0
    for action in legal.actions[: legal.count]:
        is_valid &= 0 <= action < action_count
    return is_valid


@entry
def keep_unsound(rules: Rules, states: Rows, rows: Ints, legal: Legal, action_count: int) -> int:
    """Moves to the front of `rows` those whose mover or legal actions are wrong. Returns their number."""
    count = 0
    for row in rows:
        if not is_sound(rules, states[row], legal, action_count):
            rows[count], count = row, count + 1
    return count
