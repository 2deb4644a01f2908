"""The tiny game with a bug that only a bounds check can find."""

import dataclasses

from delve_tiny import Tiny, rules
from delve_tiny.records import MAX_SEATS, Config, State

from delve_games.compiled.jit import compiled


@compiled
def observe(state: State, config: Config, seat: int) -> None:
    rules.observe(state, config, seat)
    # There is no such player. The byte is in the state's padding, and is left as it was.
    state.players[MAX_SEATS].die |= 0


class Overrun(Tiny):
    name = "overrun"

    def functions(self):
        return dataclasses.replace(super().functions(), observe=observe)
