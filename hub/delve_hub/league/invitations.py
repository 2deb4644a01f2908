"""The rows of a file for mail merge, with a link that opens each person's own page."""

from __future__ import annotations

from collections.abc import Iterable

from delve_hub.league.folder import League
from delve_hub.league.members import Member
from delve_hub.league.rules import check_url

LOCAL_URL = "http://127.0.0.1:8080/"
"""Where `delve serve` has its page if it is given no flag."""
_HEADER = ("name", "email", "token", "id", "team", "author", "link")


def page_url(league: League, given: str | None = None) -> str:
    """Returns the page's address: the one given, or else that of league.toml, or else `LOCAL_URL`."""
    return check_url(given) if given else league.rules.url or LOCAL_URL


def link(url: str, token: str) -> str:
    """The token is in the fragment, which a browser sends to no server and no proxy."""
    return f"{url}#/enter?token={token}"


def rows(url: str, invited: Iterable[tuple[Member, str]]) -> list[tuple[str, ...]]:
    """Returns the header, and a row for each person and their token."""
    found = [
        (one.name, one.email, token, one.person_id, one.team, one.author_name, link(url, token))
        for one, token in invited
    ]
    return [_HEADER, *found]
