"""Many matches of one configuration in arrays, stepped by compiled code. It knows no socket and no time."""

from delve_server.engine.pool import Batch, Pool
from delve_server.engine.slots import NO_PLAYER, Slot

__all__ = ["NO_PLAYER", "Batch", "Pool", "Slot"]
