"""Policies that think ahead, in any game. Importing them loads Numba, and compiles them the first time."""

from delve_bots.search.greedy import Greedy
from delve_bots.search.mcts import Mcts

__all__ = ["Greedy", "Mcts"]
