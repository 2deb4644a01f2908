import pytest

from tests.games.tiny.registration import tiny_installed


@pytest.fixture(scope="module")
def tiny():
    with tiny_installed() as game:
        yield game
