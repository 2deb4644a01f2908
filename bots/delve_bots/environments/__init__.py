"""The games as environments for reinforcement learning. `pettingzoo_env` needs the `rl` extra."""

from typing import TYPE_CHECKING

from delve_games.lazy import export_lazily

if TYPE_CHECKING:
    from delve_bots.environments.batched import BatchEnv, Step
    from delve_bots.environments.zoo import pettingzoo_env

__all__ = ["BatchEnv", "Step", "pettingzoo_env"]
__getattr__ = export_lazily(__name__, __all__, modules=["batched", "zoo"])
