"""What `delve serve` keeps running around the Arena."""

from typing import TYPE_CHECKING

from delve_games.lazy import export_lazily

if TYPE_CHECKING:
    from delve_hub.network import NetworkSettings
    from delve_hub.serving import serve

__all__ = ["NetworkSettings", "serve"]
__getattr__ = export_lazily(__name__, __all__, modules=["network", "serving"])
