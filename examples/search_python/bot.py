"""Monte Carlo tree search. Each simulation starts from a new sample of what the seat does not know."""

import math
import time

from delve_bots import options, play

SIMULATIONS = int(options().get("simulations", 1000))
EXPLORATION, EXPAND_AFTER, PLAYOUT_TURNS = 0.5, 100, 4


class Node:
    """A decision as its mover sees it, with the results of each action so far."""

    def __init__(self, state):
        self.mover, self.actions, self.arrivals = state.mover, state.legal_actions(), 0
        self.visits, self.totals = [0] * len(self.actions), [0.0] * len(self.actions)

    def select(self):
        """Returns the index of an untried action, or else of the one with the highest upper bound."""
        if 0 in self.visits:
            return self.visits.index(0)
        spread = EXPLORATION * math.sqrt(math.log(sum(self.visits)))
        bounds = [t / n + spread / math.sqrt(n) for t, n in zip(self.totals, self.visits, strict=True)]
        return bounds.index(max(bounds))


def simulate(state, tree):
    """Walks down the tree to a node that is seldom reached, plays out, and credits the actions on the way."""
    path = []
    while not state.over:
        node = tree.get(key := state.observation()) or tree.setdefault(key, Node(state))
        node.arrivals += 1
        if path and node.arrivals < EXPAND_AFTER:
            break
        path.append((node, index := node.select()))
        state.apply(node.actions[index])
    payoffs = state.playout(turns=PLAYOUT_TURNS)
    for node, index in path:
        node.visits[index] += 1
        node.totals[index] += payoffs[node.mover]


def search(turn, tree, simulations):
    """Grows the tree for at most half the move's time, and returns the action that it tried most."""
    deadline, state = time.monotonic() + turn.time_left / 2, turn.sample()
    root = tree[state.observation()] = Node(state)
    while len(root.actions) > 1 and root.arrivals < simulations and time.monotonic() < deadline:
        # The n-th try of each action gets the same seed, so that they are compared on the same luck.
        simulate(turn.sample(turn.seed + root.visits[root.select()]), tree)
    return root.actions[root.visits.index(max(root.visits))]


if __name__ == "__main__":
    play(lambda turn: search(turn, {}, SIMULATIONS))
