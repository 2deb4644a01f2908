"""A compiled game that needs only a state, set-up, legal actions, apply and outcome."""

from delve_games.basic.game import BasicGame
from delve_games.basic.layout import Bits, Config

__all__ = ["BasicGame", "Bits", "Config"]
