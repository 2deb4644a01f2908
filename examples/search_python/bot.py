"""Monte Carlo tree search. Each simulation starts from a new sample of what the seat does not know."""

import math
import time

from delve_bots import options, play

SIMULATIONS = int(options().get("simulations", 1000))
EXPLORATION, PLAYOUT_TURNS = 0.3, 4


class Node:
    """A decision as its mover sees it, with the results of each action so far."""

    def __init__(self, state):
        self.mover, self.actions = state.mover, state.legal_actions()
        self.visits, self.totals = [0] * len(self.actions), [0.0] * len(self.actions)

    def select(self):
        """Returns the index of an untried action, or else of the one with the highest upper bound."""
        if 0 in self.visits:
            return self.visits.index(0)
        spread = EXPLORATION * math.sqrt(math.log(sum(self.visits)))
        bounds = [t / n + spread / math.sqrt(n) for t, n in zip(self.totals, self.visits, strict=True)]
        return bounds.index(max(bounds))


def simulate(state, tree):
    """Walks down the tree, adds one node, plays out from there, and credits the actions on the way."""
    path = []
    while not state.over:
        if (key := state.observation()) not in tree:
            tree[key] = Node(state)
            break
        path.append((node := tree[key], index := node.select()))
        state.apply(node.actions[index])
    payoffs = state.playout(turns=PLAYOUT_TURNS)
    for node, index in path:
        node.visits[index] += 1
        node.totals[index] += payoffs[node.mover]


def choose(turn):
    deadline = time.monotonic() + turn.time_left / 2
    root = Node(state := turn.sample())
    tree = {state.observation(): root}
    while len(root.actions) > 1 and sum(root.visits) < SIMULATIONS and time.monotonic() < deadline:
        simulate(turn.sample(), tree)
    return root.actions[root.visits.index(max(root.visits))]


if __name__ == "__main__":
    play(choose)
