"""Prints a line of JSON for all that it is told."""

import json
import os
import time

from delve_bots import options, play


def choose(turn):
    print(json.dumps({"seat": turn.seat, "decision": turn.decision, "time_left": turn.time_left}))
    return turn.legal_actions[0]


def note_ending(ending):
    time.sleep(0.05)  # Long enough that a bot which is killed at the end of its run would miss its last.
    print(json.dumps({"rank": ending.rank, "seat": ending.seat}))


print(json.dumps({"options": options(), "environment": dict(os.environ)}))
play(choose, on_end=note_ending)
