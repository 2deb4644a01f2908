"""Prints and notes something about each turn, by either protocol. It can stop at a breakpoint, or crash."""

import hashlib
import json
import os
import sys


def fingerprint(turn):
    """Returns a hash of all that a typed turn holds, but for its ids."""
    message = type(turn.message)()
    message.CopyFrom(turn.message)
    message.id, message.match_id = 0, ""
    return hashlib.sha256(message.SerializeToString(deterministic=True)).hexdigest()[:12]


def think(decision, seed, legal_actions):
    action = legal_actions[seed % len(legal_actions)]
    print(f"thinking about {decision}", file=sys.stderr)
    if os.environ.get("DELVE_OPTION_PAUSE"):
        breakpoint()
    if decision >= int(os.environ.get("DELVE_OPTION_CRASH", sys.maxsize)):
        raise RuntimeError("out of ideas")
    return action


def choose(turn):
    return think(turn.decision, turn.seed, turn.legal_actions), f"<b>\x1b{fingerprint(turn)}</b>"


if __name__ == "__main__":
    print("starting up", file=sys.stderr)
    if sys.argv[1:] == ["stdio"]:
        for turn in map(json.loads, sys.stdin):
            print(
                think(turn["decision"], turn["seed"], turn["legal_actions"]), "seed", turn["seed"], flush=True
            )
    else:
        from delve_bots import play

        play(choose)
