"""The docs list every page, every environment variable and every field of the library's results."""

import dataclasses
import functools
import inspect
import re
import typing

import pytest

import delve_tournament
from delve_bots import Turn
from delve_games.game import Configuration
from delve_runner.packaging.snapshot import Snapshot
from tests.support import ROOT

FUNCTIONS = {
    name: function
    for name in delve_tournament.__all__
    if inspect.isfunction(function := getattr(delve_tournament, name))
}
NOT_RESULTS = {Configuration, Snapshot, Turn}
"""A result may hold these, but they are not records of what happened."""


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def first_column(text):
    """Returns the names in backquotes that begin the rows of the tables."""
    cells = re.findall(r"^\| ([^|]*)\|", text, re.MULTILINE)
    return set(re.findall(r"`(\w+)`", " ".join(cells)))


def test_the_readme_links_every_page():
    linked = re.findall(r"\]\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert set(linked) == {path.name for path in (ROOT / "docs").glob("*.md")}


@functools.cache
def product_source():
    sources = [ROOT / "delve", ROOT / "scripts" / "install", *ROOT.glob("*/delve_*/**/*.py")]
    return "\n".join(source.read_text(encoding="utf-8") for source in sources)


def test_the_messages_under_troubleshooting_are_the_products_own():
    cells = re.findall(r"^\| (`[^|]*)\|", page("troubleshooting.md"), re.MULTILINE)
    messages = re.findall("`(.*?)`", " ".join(cells))
    assert messages
    assert [message for message in messages if message not in product_source()] == []


def test_the_listed_variables_are_those_that_the_product_uses():
    used = re.findall(r"\bDELVE_[A-Z_]+", product_source())
    listed = {name for name in first_column(page("variables.md")) if name.startswith("DELVE_")}
    assert {name.removesuffix("NAME") for name in listed} == {name.removesuffix("NAME") for name in used}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_of_the_library_is_listed_with_its_parameters(name):
    (listed,) = re.findall(rf"^\| `{name}\((.*?)\)`", page("library.md"), re.MULTILINE)
    assert re.findall(r"\w+", listed) == list(inspect.signature(FUNCTIONS[name]).parameters)


def result_types():
    """Returns each dataclass and named tuple that the library returns, or that one of those holds."""
    found, hints = set(), [typing.get_type_hints(function)["return"] for function in FUNCTIONS.values()]
    while hints:
        hint = hints.pop()
        hints += typing.get_args(hint)
        is_record = dataclasses.is_dataclass(hint) or hasattr(hint, "_fields")
        if is_record and hint not in found | NOT_RESULTS:
            found.add(hint)
            hints += typing.get_type_hints(hint).values()
    return found


def fields_of(record):
    kinds = property | functools.cached_property
    properties = [name for name, member in vars(record).items() if isinstance(member, kinds)]
    return {name for name in (*typing.get_type_hints(record), *properties) if not name.startswith("_")}


def test_every_field_of_the_librarys_results_is_listed():
    sections = re.findall(
        r"^### `(\w+)`\n(.*?)(?=^#|\Z)", page("library-results.md"), re.MULTILINE | re.DOTALL
    )
    listed = {name: first_column(text) for name, text in sections}
    assert listed == {record.__name__: fields_of(record) for record in result_types()}
