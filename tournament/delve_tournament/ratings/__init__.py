"""Ratings, head-to-head scores and sequential tests for matches of two or more seats.

>>> results = Results.from_matches([{"mcts": 1, "greedy": 2}] * 3 + [{"greedy": 1, "mcts": 2}])
>>> [(standing.bot, round(standing.elo)) for standing in fit_ratings(results, prior=0).standings]
[('mcts', 1595), ('greedy', 1405)]
"""

from delve_tournament.ratings.elo import EloInterval
from delve_tournament.ratings.fit import DEFAULT_PRIOR
from delve_tournament.ratings.rate_results import Anchors, fit_ratings
from delve_tournament.ratings.results import MAX_PLAYERS, Results
from delve_tournament.ratings.results_csv import read_results_csv, write_results_csv
from delve_tournament.ratings.scores import HeadToHead, SeatScore, SeatScores, head_to_head, seat_scores
from delve_tournament.ratings.sprt import Moments, Sprt, Verdict, elo_gap
from delve_tournament.ratings.standings import Ratings, Standing

__all__ = [
    "DEFAULT_PRIOR",
    "MAX_PLAYERS",
    "Anchors",
    "EloInterval",
    "HeadToHead",
    "Moments",
    "Ratings",
    "Results",
    "SeatScore",
    "SeatScores",
    "Sprt",
    "Standing",
    "Verdict",
    "elo_gap",
    "fit_ratings",
    "head_to_head",
    "read_results_csv",
    "seat_scores",
    "write_results_csv",
]
