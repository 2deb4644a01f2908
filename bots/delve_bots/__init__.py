"""Write a bot. Importing this loads neither Numba nor Ray.

from delve_bots import play

def choose(turn):
    return turn.legal_actions[0]

play(choose)
"""

from typing import TYPE_CHECKING

from delve_games.lazy import export_lazily

if TYPE_CHECKING:
    from delve_bots.sdk.batches import TurnBatch, play_batches
    from delve_bots.sdk.client import Client
    from delve_bots.sdk.environment import options
    from delve_bots.sdk.turns import Ending, Turn, play

__all__ = ["Client", "Ending", "Turn", "TurnBatch", "options", "play", "play_batches"]
__getattr__ = export_lazily(
    __name__, __all__, modules=["sdk.environment", "sdk.client", "sdk.turns", "sdk.batches"]
)
