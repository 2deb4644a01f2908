"""A league: strangers' bots, played without pause and rated. docs/league.md is its manual."""

from delve_hub.league.folder import League

__all__ = ["League"]
