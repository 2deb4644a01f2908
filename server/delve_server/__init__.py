"""The authority on every match: seats, clocks, and the Arena service."""

from typing import TYPE_CHECKING

from delve_games.lazy import export_lazily

if TYPE_CHECKING:
    from delve_server.clock import Clock
    from delve_server.hosting import Host

__all__ = ["Clock", "Host"]
__getattr__ = export_lazily(__name__, __all__, modules=["clock", "hosting"])
