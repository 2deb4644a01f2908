"""The games as environments for reinforcement learning. All but `BatchEnv` need the `rl` extra."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
