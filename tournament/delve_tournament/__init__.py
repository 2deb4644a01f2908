"""Tournaments, comparisons and ratings, as a library. docs/library.md has examples."""

from typing import TYPE_CHECKING

from delve_games.lazy import export_lazily

if TYPE_CHECKING:
    from delve_tournament.checkup import check_bot
    from delve_tournament.driver import Progress, RunInterrupted
    from delve_tournament.rating import rate
    from delve_tournament.runs.summary import Summary, read_replays, read_run
    from delve_tournament.single_match import play_match
    from delve_tournament.tournaments import compare, run_tournament
    from delve_tournament.training import Training, train

__all__ = [
    "Progress",
    "RunInterrupted",
    "Summary",
    "Training",
    "check_bot",
    "compare",
    "play_match",
    "rate",
    "read_replays",
    "read_run",
    "run_tournament",
    "train",
]
__getattr__ = export_lazily(
    __name__,
    __all__,
    modules=["rating", "runs.summary", "single_match", "checkup", "driver", "tournaments", "training"],
)
