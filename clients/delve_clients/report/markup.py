"""Builds HTML in which text is always escaped."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from pathlib import Path


class Html(str):
    """Markup. Any other string is text."""


Content = str | Iterable["Content"]

_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def join(content: Content) -> Html:
    if isinstance(content, str):
        return content if isinstance(content, Html) else Html(html.escape(content))
    return Html("".join(map(join, content)))


def tag(name: str, *content: Content, **attributes: object) -> Html:
    """An attribute's `_` becomes `-`, and a last one is dropped, as in `class_`."""
    pairs = (
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{''.join(pairs)}>{join(content)}</{name}>")


def table(headings: Sequence[Content], rows: Iterable[Sequence[Content]], kind: str = "") -> Html:
    """Each row's first cell heads it. A cell that is already a `td` is used as it is."""

    def cell(content: Content) -> Html:
        return content if isinstance(content, Html) and content.startswith("<td") else tag("td", content)

    head = tag("thead", tag("tr", (tag("th", heading, scope="col") for heading in headings)))
    body = tag("tbody", (tag("tr", tag("th", row[0], scope="row"), map(cell, row[1:])) for row in rows))
    return tag("div", tag("table", head, body, class_=kind), class_="scroll", tabindex=0)


def document(title: str, *body: Content) -> str:
    """Returns a whole page, which loads nothing."""
    style = Html(Path(__file__).with_name("style.css").read_text(encoding="utf-8"))
    head = tag("head", _HEAD, tag("title", title), tag("style", style))
    return f"<!doctype html>\n{tag('html', head, tag('body', tag('main', body)), lang='en')}\n"
