"""A plugin that starts the longest files first, so that the test processes end together."""

import collections

import pytest

SLOW_WEIGHT = 30
"""About how many quick tests take as long as a slow one."""
LONG_WEIGHT = 1000
"""The same, for a test that needs more than the usual time limit."""


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    weights = collections.Counter()
    for item in items:
        if not item.get_closest_marker("slow"):
            weights[item.path] += 1
        else:
            weights[item.path] += LONG_WEIGHT if item.get_closest_marker("timeout") else SLOW_WEIGHT
    items.sort(key=lambda item: (-weights[item.path], item.path))
