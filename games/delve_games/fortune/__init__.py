"""Dungeon of Fortune: a push-your-luck card game for two to six players."""

from delve_games.fortune.game import Fortune

__all__ = ["Fortune"]
