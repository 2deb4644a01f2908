import logging

import pytest

from delve_hub.league import League


@pytest.fixture
def league(tmp_path):
    """One that no server runs, with ladders of two and three seats."""
    made = League.create(tmp_path / "league", games=["fortune"], players=[2, 3])
    yield made
    made.db.close()


@pytest.fixture
def logged(monkeypatch, caplog):
    """Returns the facts of each line of the server's log that has this event."""
    monkeypatch.setattr(logging.getLogger("delve"), "propagate", True)
    return lambda event: [record.facts for record in caplog.records if record.getMessage() == event]
