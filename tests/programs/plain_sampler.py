"""Takes the action whose playouts do best, and says whether it had the rules before its first turn."""

import sys

from delve_bots import play

said = False


def choose(turn):
    global said
    if not said:
        print(f"loaded before the clock: {'delve_games.registry' in sys.modules}")
        said = True

    def score(action):
        states = [turn.sample(seed) for seed in range(10)]
        for state in states:
            assert (state.view(), state.labels()) == (turn.view, turn.labels)
            state.apply(action)
        return sum(state.playout()[turn.seat] for state in states)

    return max(turn.legal_actions, key=score)


play(choose)
