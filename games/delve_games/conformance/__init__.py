"""The conformance suite: what must hold in every game, compiled or in plain Python."""

from delve_games.conformance.suite import CheckResult, check_game

__all__ = ["CheckResult", "check_game"]
