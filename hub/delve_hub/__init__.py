"""What `delve serve` keeps running around the Arena."""

from typing import TYPE_CHECKING

from delve_games.lazy import export_lazily

if TYPE_CHECKING:
    from delve_hub.serving import serve

__all__ = ["serve"]
__getattr__ = export_lazily(__name__, __all__, modules=["serving"])
