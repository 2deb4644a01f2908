"""The twin of moody.py, on standard input and output. It has the faults that only such a bot can have."""

import json
import os
import signal
import sys
import time

FAULT, EVERY = os.environ.get("DELVE_OPTION_FAULT"), int(os.environ.get("DELVE_OPTION_EVERY", "1"))


def misbehave(answer):
    """Returns what to print in place of the answer."""
    if FAULT == "exit":
        sys.exit(3)
    if FAULT == "signal":
        os.kill(os.getpid(), signal.SIGSEGV)
    if FAULT == "hang":
        time.sleep(600)
    return {
        "illegal": "60000\n",
        "unflushed": "",
        "log": f"thinking \x1b[31mhard\n{answer}",
        "numeric_log": f"60000 nodes\n{answer}",
    }[FAULT]


time.sleep(float(os.environ.get("DELVE_OPTION_DELAY", "0")))
for line in sys.stdin:
    turn = json.loads(line)
    place = turn["seed"] % len(turn["legal_actions"])
    answer = f"{turn['legal_actions'][place]} {turn['labels'][place]} at {turn['decision']} ✓\r\n"
    if FAULT and (turn["seed"] >> 20) % EVERY == 0:
        answer = misbehave(answer)
    os.write(1, answer.encode())
