"""What the server counts, for Prometheus."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    start_http_server,
)

from delve_games.results import Forfeit
from delve_runner.matches.fixtures import PlayedMatch
from delve_server.hosting import LOOPBACK, check_port

_ALL = CollectorRegistry()
ProcessCollector(registry=_ALL)

CALLS = Counter("delve_calls", "Calls that have ended.", ["method", "status"], registry=_ALL)
CALL_SECONDS = Histogram(
    "delve_call_seconds", "The time of calls that are not streams.", ["method"], registry=_ALL
)
HELD = Gauge("delve_arena_matches", "Matches that the Arena holds.", registry=_ALL)
TABLES = Gauge("delve_lobby_tables", "Tables that wait for friends, or are in play.", registry=_ALL)
MATCHES = Counter("delve_league_matches", "League matches stored.", ["ladder"], registry=_ALL)
FAULTS = Counter("delve_league_faults", "Seats forfeited in league matches.", ["kind"], registry=_ALL)
TRIALS = Counter("delve_league_trials", "Uploads tried.", ["result"], registry=_ALL)
BOTS = Gauge("delve_league_bots", "Authors' bots in play.", registry=_ALL)
WAITING = Gauge("delve_league_waiting_uploads", "Uploads that await their trial.", registry=_ALL)


def note_matches(ladder: str, played: Sequence[PlayedMatch]) -> None:
    MATCHES.labels(ladder).inc(len(played))
    for forfeit in (seat.forfeit for match in played for seat in match.seats if seat.forfeit):
        FAULTS.labels(Forfeit(forfeit).word).inc()


@contextlib.contextmanager
def published(port: int) -> Iterator[str]:
    """Serves the metrics, always on loopback, and yields their URL."""
    check_port(LOOPBACK, port, "--metrics-port")
    server, _ = start_http_server(port, LOOPBACK, _ALL)
    with server:
        try:
            yield f"http://{LOOPBACK}:{server.server_port}/metrics"
        finally:
            server.shutdown()
