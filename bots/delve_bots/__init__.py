"""Write a bot. Importing this loads neither Numba nor Ray.

from delve_bots import play

def choose(turn):
    return turn.legal_actions[0]

play(choose)
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
