"""A plugin that starts the longest files first, so that the test processes end together."""

import collections

import pytest

SLOW_WEIGHT = 30
"""About how many quick tests take as long as a slow one."""


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    weights = collections.Counter()
    for item in items:
        weights[item.path] += SLOW_WEIGHT if item.get_closest_marker("slow") else 1
    items.sort(key=lambda item: (-weights[item.path], item.path))
