"""`delve play`: a person's client. It holds no rules, and knows a match only through the server."""

from delve_clients.play.app import PlayOptions, play
from delve_clients.play.table_draft import TableOptions

__all__ = ["PlayOptions", "TableOptions", "play"]
