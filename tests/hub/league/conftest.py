import pytest

from delve_hub.league import League


@pytest.fixture
def league(tmp_path):
    """One that no server runs, with ladders of two and three seats."""
    made = League.create(tmp_path / "league", games=["fortune"], players=[2, 3])
    yield made
    made.db.close()
