"""A game in plain Python. Replace these rules with your own, and try them with `delve games check`."""

from dataclasses import asdict, dataclass
from random import Random

from delve_games import PlainGame, View

ROLL, HOLD = 0, 1
GOAL = 50


@dataclass
class State:
    """All that changes in a match. Any type will do."""

    scores: list[int]
    stake: int = 0
    mover: int = 0


class Pig(PlainGame):
    """Roll a die to raise your stake, or hold to score it. A 1 loses the stake. The first to 50 wins."""

    seat_counts = range(2, 5)
    has_secrets = False

    def setup(self, rng: Random) -> State:
        return State([0] * self.seats)

    def mover(self, state: State) -> int | None:
        return None if max(state.scores) >= GOAL else state.mover

    def legal_actions(self, state: State) -> list[int]:
        return [ROLL, HOLD] if state.stake else [ROLL]

    def apply(self, state: State, action: int, rng: Random) -> None:
        if action == ROLL:
            die = rng.randint(1, 6)  # Take all chance from rng, so that a match can be replayed.
            state.stake = 0 if die == 1 else state.stake + die
        if action == HOLD or state.scores[state.mover] + state.stake >= GOAL:
            state.scores[state.mover] += state.stake
            state.stake = 0
        if state.stake == 0:
            state.mover = (state.mover + 1) % self.seats

    def points(self, state: State) -> list[int]:
        return state.scores

    def view(self, state: State, seat: int | None) -> View:
        return View(f"Scores: {', '.join(map(str, state.scores))}\nAt stake: {state.stake}", asdict(state))

    def estimate(self, state: State) -> list[float]:
        """Optional: a guess at each seat's chance of winning, for the greedy bot."""
        held = [score + state.stake * (seat == state.mover) for seat, score in enumerate(state.scores)]
        return [0.5 + (score - sum(held) / self.seats) / (2 * GOAL) for score in held]

    def label(self, state: State, action: int) -> str:
        return "roll" if action == ROLL else f"hold {state.stake}"
