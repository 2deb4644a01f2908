import uuid

import pytest

pytest.register_assert_rewrite(
    *("tests.support", "tests.games.fortune.scene", "tests.server.remote"),
    *("tests.hub.league.builders", "tests.hub.lobby.client", "tests.clients.web.visitor"),
)

from tests.support import serving  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def _shared_data_folder(tmp_path_factory):
    """No test touches the user's own tables."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DELVE_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def _own_data_folder(_shared_data_folder, tmp_path_factory, monkeypatch):
    """Nor does a server that a test starts find those of an earlier test."""
    monkeypatch.setenv("DELVE_DATA_DIR", str(tmp_path_factory.getbasetemp() / "data" / uuid.uuid4().hex))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The target of a real `delve serve`.

    It gives no replay while a match with the same seed is in play. So a test that leaves a match unfinished
    must not give it a seed whose replay another test reads.
    """
    with serving(f"--tables={tmp_path_factory.mktemp('tables')}") as (target, running):
        yield target
        running.process.terminate()
        assert running.process.wait(timeout=30) == 0
        assert "Traceback" not in running.process.stderr.read()


@pytest.fixture(scope="session")
def shared_ray():
    """One Ray for all the tests that run a tournament in this process."""
    from delve_tournament.workers.ray_runtime import ray_session

    with ray_session(cpus=2):
        yield
