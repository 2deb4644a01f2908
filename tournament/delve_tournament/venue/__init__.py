"""A gRPC server and its bots' processes, playing matches. Each Ray worker has one, as has `delve match`."""

from delve_tournament.venue.venue import Venue

__all__ = ["Venue"]
