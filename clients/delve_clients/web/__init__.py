"""The web page, and the gateway through which it calls the gRPC services."""

from delve_clients.web.hosting import web_front_end

__all__ = ["web_front_end"]
