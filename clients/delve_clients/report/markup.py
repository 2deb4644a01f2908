"""The HTML that the report and the learning curve share. htpy escapes all text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import htpy as h
from markupsafe import Markup

OPENING = (
    '<!doctype html>\n<html lang="en"><head>'
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)
"""How every page begins. A file that begins so is an earlier report, which may be replaced."""


def html_table(headings: Sequence[str], rows: Iterable[Sequence[str | h.Element]], kind: str = "") -> h.Node:
    """Returns an HTML table. A row's first cell is its heading, and each other is text or a `td`."""
    head = h.tr[(h.th(scope="col")[heading] for heading in headings)]
    body = [
        h.tr[h.th(scope="row")[first], (h.td[cell] if isinstance(cell, str) else cell for cell in cells)]
        for first, *cells in rows
    ]
    return h.div(".scroll", tabindex=0)[h.table(class_=kind or None)[h.thead[head], h.tbody[body]]]


def note(text: str) -> h.Element:
    return h.p(".note")[text]


def document(title: str, *body: h.Node) -> str:
    """Returns a whole page, headed by its title. It loads nothing."""
    style = h.style[Markup(Path(__file__).with_name("style.css").read_text(encoding="utf-8"))]
    return f"{OPENING}{h.title[title]}{style}</head>{h.body[h.main[h.h1[title], body]]}</html>\n"
