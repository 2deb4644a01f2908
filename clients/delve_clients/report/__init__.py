"""One HTML page about a run or a league. It has no script, and loads nothing."""

from delve_clients.report.page import write_report

__all__ = ["write_report"]
