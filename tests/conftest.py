import re

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import Background  # noqa: E402


@pytest.fixture(scope="session")
def server():
    """The target of a real `delve serve`."""
    with Background("serve", "--port", 0) as serving:
        for line in serving.process.stderr:
            if found := re.search(r"listening on (\S+)", line):
                break
        assert found, line
        yield found[1]
        serving.process.terminate()
        assert serving.process.wait(timeout=30) == 0
        assert "Traceback" not in serving.process.stderr.read()


@pytest.fixture(scope="session")
def shared_ray():
    """One Ray for all the tests that run a tournament in this process."""
    from delve_tournament.workers.ray_runtime import ray_session

    with ray_session(cpus=2):
        yield
