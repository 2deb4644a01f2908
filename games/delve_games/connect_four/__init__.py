"""Connect Four, the example of docs/adding-a-game.md."""

from delve_games.connect_four.game import ConnectFour

__all__ = ["ConnectFour"]
