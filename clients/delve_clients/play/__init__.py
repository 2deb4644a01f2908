"""`delve play`: a person's client. It holds no rules, and knows a match only through the server."""

from delve_clients.play.visit import play
from delve_clients.play.wishes import Wishes

__all__ = ["Wishes", "play"]
