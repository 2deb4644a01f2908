"""The part of the engine that calls a game's rules from Python. It needs no Numba."""
