"""A program that sets up one OpenSpiel game with little memory, so that a crash ends no other process.

It is run by its path, and imports nothing of Delve Arena.
"""

import contextlib
import resource
import sys

MAX_BYTES = 2 << 30


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # The limit is lower already, or this system has none.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    import pyspiel

    with contextlib.suppress(pyspiel.SpielError):  # The caller meets the same error, and reports it.
        state = pyspiel.load_game(sys.argv[1]).new_initial_state()
        while state.is_chance_node():
            state.apply_action(state.chance_outcomes()[0][0])
        str(state)
        state.legal_actions(max(state.current_player(), 0))


if __name__ == "__main__":
    main()
