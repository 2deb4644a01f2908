"""Many matches of one configuration, kept and stepped together. It knows no socket and no time.

The rest of the server uses the public methods of `Pool` and `Batch`, which never hand out their records.
"""

from delve_games.game import Configuration
from delve_server.engine.plain.pool import PlainPool
from delve_server.engine.pool import Batch, Pool, Snapshot
from delve_server.engine.slots import NO_PLAYER, UNCHANGED

__all__ = ["NO_PLAYER", "UNCHANGED", "Batch", "Pool", "Snapshot", "pool_type"]


def pool_type(configuration: Configuration) -> type[Pool]:
    """Returns the kind of pool that a game needs. The first call for a compiled game may compile that."""
    if not configuration.game.is_compiled:
        return PlainPool
    from delve_server.engine.compiled_pool import CompiledPool

    return CompiledPool
