import pytest

from tests.games.tiny.registration import tiny_installed

pytest.register_assert_rewrite("tests.games.conformance", "tests.games.fortune.table")


@pytest.fixture(scope="module")
def tiny():
    with tiny_installed() as game:
        yield game
