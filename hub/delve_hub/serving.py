"""Hosts every service on one port."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

import delve_server
from delve_arena.v1 import advisor_pb2
from delve_hub.advisor import AdvisorService
from delve_server.hosting import LOOPBACK


def serve(
    host: str = LOOPBACK,
    port: int = 0,
    *,
    thinkers: int | None = None,
    on_ready: Callable[[str], None] = print,
) -> None:
    """Runs the Arena and the Advisor until SIGINT or SIGTERM. `thinkers` is the Advisor's processes."""
    with contextlib.closing(AdvisorService(thinkers)) as advisor:
        services = {advisor_pb2.DESCRIPTOR.services_by_name["Advisor"]: advisor}
        delve_server.serve(host, port, on_ready=on_ready, services=services)
