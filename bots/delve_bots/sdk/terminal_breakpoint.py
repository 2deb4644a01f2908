"""`breakpoint()` for a Python bot whose standard input and output carry turns and answers.

`delve bot debug` names `set_trace` in PYTHONBREAKPOINT.
"""

from __future__ import annotations

import pdb
import sys
from pathlib import Path

_TERMINAL = Path("/dev/tty")


def set_trace() -> None:
    """Stops in the caller, with pdb reading and writing the terminal itself."""
    try:
        keyboard, screen = _TERMINAL.open(), _TERMINAL.open("w", buffering=1)
    except OSError:
        print("breakpoint() is skipped, because there is no terminal.", file=sys.stderr)
        return
    pdb.Pdb(stdin=keyboard, stdout=screen).set_trace(sys._getframe(1))
