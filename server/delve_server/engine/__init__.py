"""Many matches of one configuration in arrays, stepped by compiled code. It knows no socket and no time.

The rest of the server uses the public methods of `Pool` and `Batch`. They never hand out the records behind
them, so a pool that keeps its matches in another way can offer the same methods.
"""

from delve_server.engine.pool import Batch, Pool, Snapshot
from delve_server.engine.slots import NO_PLAYER
from delve_server.engine.stepping import UNCHANGED

__all__ = ["NO_PLAYER", "UNCHANGED", "Batch", "Pool", "Snapshot"]
