"""Solves a small set of Dungeon of Fortune exactly, and measures what each bot gives up against perfect play.

python -m benchmarks.perfect mcts greedy random

A bot's loss in a match is the sum, over its choices, of what each cost by the exact values. Against the
perfect player, its mean is just how far the bot's score falls below the perfect player's own.
"""

from __future__ import annotations

import argparse
import math
import random

import numpy as np
from scipy import sparse

from benchmarks.selfplay import make_policy
from delve_games import Configuration, Playthrough, load_game
from delve_games.buffers import NOBODY, Rng
from delve_games.compiled.rng import below
from delve_games.fortune.records import State, Stream
from delve_games.records import Bytes

CARDS = [{"rows": [row] * 5} for row in ("L", "G LL", "O C", "GO LLL", "SS LC")] + [{"pilfer": True}]
BOARD = {
    "upgrades": [{"add": "thief"}] * 3,
    "level_costs": [99] * 4,
    "stairs_needed": [9] * 4,
    "ability": {"effect": "daring"},
}
SMALL_SET = {
    "supply": [8] * 5,
    "tokens": {
        "ones": 8,
        "twos": 0,
        "threes": 0,
        "rubies": 0,
        "emeralds": 0,
    },  # So only the cards are chance.
    "cards": CARDS,
    "characters": [
        {"name": "Knight", "party": ["fighter", "cleric"], **BOARD},
        {"name": "Wizard", "party": ["mage", "fighter"], **BOARD},
    ],
}


class Solution:
    """The first seat's exact payoff after each action in each position.

    The game's caps on turns and delves are left out. They are too far off to matter.
    """

    def __init__(self, configuration: Configuration) -> None:
        self._kernel = configuration.kernel
        self._draws = [_rng_that_draws(card) for card in range(len(CARDS))]
        states = [Playthrough(configuration, 0).state]
        self._numbers = {_key(states[0]): 0}
        self._choices: list[dict[int, int]] = []
        rows, columns, chances, payoffs = [], [], [], []
        count = 0
        for state in states:
            is_over = self._kernel.mover(state) == NOBODY
            payoffs.append(self._kernel.outcome(state)[0][0] if is_over else np.nan)
            self._choices.append({})
            for action in self._kernel.legal_actions(state):
                for after in (results := self._results(state, action)):
                    if (number := self._numbers.setdefault(_key(after), len(states))) == len(states):
                        states.append(after)
                    rows.append(count), columns.append(number), chances.append(1 / len(results))
                self._choices[-1][action], count = count, count + 1
        self.positions = len(states)
        moves = sparse.csr_array((chances, (rows, columns)), shape=(count, len(states)))
        self._iterate(moves, np.array(payoffs), np.array([self._kernel.mover(state) for state in states]))

    def _results(self, state: Bytes, action: int) -> list[Bytes]:
        """Returns what an action can lead to, each equally likely. A card not in the deck is drawn again."""
        results = []
        for start, stepped in self._draws:
            rng, after = Rng.new(), state.copy()
            rng.streams[:] = start
            self._kernel.apply(after, action, rng)
            if rng.streams[Stream.CARDS] == start[Stream.CARDS]:
                return [after]
            if rng.streams[Stream.CARDS] == stepped:
                results.append(after)
        return results

    def _iterate(self, moves: sparse.csr_array, payoffs: np.ndarray, movers: np.ndarray) -> None:
        is_open = np.isnan(payoffs)
        firsts = [min(choices.values()) for choices in self._choices if choices]
        values, change = np.where(is_open, 0.5, payoffs), 1.0
        while change > 1e-12:
            self._after = moves @ values
            best, worst = (pick.reduceat(self._after, firsts) for pick in (np.maximum, np.minimum))
            new = np.where(movers[is_open] == 0, best, worst)
            change, values[is_open] = np.abs(new - values[is_open]).max(), new
        self.value = float(values[0])

    def values(self, state: Bytes) -> dict[int, float]:
        """Returns the mover's payoff after each legal action."""
        after = {
            action: self._after[row] for action, row in self._choices[self._numbers[_key(state)]].items()
        }
        return {action: 1 - value if self._kernel.mover(state) else value for action, value in after.items()}


def _key(state: Bytes) -> bytes:
    plain = State.over(copy := state.copy())
    plain.turn = plain.delves = 0
    return copy.tobytes()


def _rng_that_draws(card: int) -> tuple[list[int], int]:
    """Returns streams whose first pick is this card, and where that pick leaves the cards' stream."""
    rng = Rng.new()
    with np.errstate(over="ignore"):
        while True:
            start = rng.streams.tolist()
            if below(rng, Stream.CARDS, len(CARDS)) == card:
                return start, int(rng.streams[Stream.CARDS])


def losses(configuration: Configuration, solution: Solution, bot: str, matches: int) -> list[float]:
    policy, rng, found = make_policy(bot, configuration), random.Random(0), []
    for number in range(matches):
        match, loss = Playthrough(configuration, number), 0.0
        while not match.over:
            values = solution.values(match.state)
            action = best = max(values, key=values.__getitem__)
            if match.mover == number % 2:
                seed = rng.getrandbits(63)
                action = policy.choose(match.state, seed, math.inf) if policy else rng.choice(list(values))
            loss += values[best] - values[action]
            match.apply(action)
        found.append(loss)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs="+")
    parser.add_argument("--matches", type=int, default=400)
    flags = parser.parse_args()
    configuration = load_game("fortune").configure(2, {"characters": "Knight,Wizard"}, SMALL_SET)
    solution = Solution(configuration)
    print(f"{solution.positions:,} positions. With perfect play, the first seat scores {solution.value:.2%}.")
    for bot in flags.bots:
        lost = 100 * np.array(losses(configuration, solution, bot, flags.matches))
        print(f"{bot} scores {lost.mean():.2f} ± {1.96 * lost.std() / math.sqrt(len(lost)):.2f} points less")


if __name__ == "__main__":
    main()
