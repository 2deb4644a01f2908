"""Uncharted Dungeons: heroes against an Overlord, in a dungeon that is drawn from cards as they explore."""

from delve_games.uncharted.game import Uncharted

__all__ = ["Uncharted"]
