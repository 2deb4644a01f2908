"""Prints a line of JSON for all that it is told."""

import json
import os

from delve_bots import options, play


def choose(turn):
    print(json.dumps({"seat": turn.seat, "decision": turn.decision, "time_left": turn.time_left}))
    return turn.legal_actions[0]


print(json.dumps({"options": options(), "environment": dict(os.environ)}))
play(choose, on_end=lambda ending: print(json.dumps({"rank": ending.rank, "seat": ending.seat})))
