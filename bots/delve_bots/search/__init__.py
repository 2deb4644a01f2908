"""Policies that think ahead, in any game. Importing them loads Numba, and compiles them the first time."""

from delve_bots.search.greedy import Greedy
from delve_bots.search.mcts import Mcts
from delve_bots.search.tree import AT_RANDOM

__all__ = ["AT_RANDOM", "Greedy", "Mcts"]
