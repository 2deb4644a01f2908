"""Prints what it has of the rules before its first sample, and what samples give it afterwards."""

import importlib.util
import json
import os
import sys
from pathlib import Path

from delve_bots import play
from delve_bots.sdk.library import open_rules

said = False


def choose(turn):
    global said
    opened = open_rules.cache_info().currsize
    state = turn.sample()
    assert (state.view(), state.details()) == (turn.view, turn.details)
    state.playout()
    if not said:
        library = Path(os.environ["DELVE_RULES_LIBRARY"])
        facts = {
            "opened_before_the_clock": opened,
            "numba": "numba" in sys.modules,
            "learned": bool(importlib.util.find_spec("delve_bots.learned")),
            "files": sorted(path.name for path in library.parent.iterdir()),
            "can_write": os.access(library, os.W_OK),
            "rules": os.environ.get("DELVE_RULES"),
        }
        print(json.dumps(facts))
        said = True
    return turn.legal_actions[0]


play(choose)
