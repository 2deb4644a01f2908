"""The games' rules, behind one interface.

The names in __init__.pyi load on first use, so a bot that needs only `delve_games.errors` starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
