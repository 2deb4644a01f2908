import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import serving  # noqa: E402


@pytest.fixture(scope="session")
def server():
    """The target of a real `delve serve`."""
    with serving() as (target, running):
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
