import pytest

from delve_tournament import run_tournament
from tests.support import AWKWARD_NAMES, make_bot


@pytest.fixture(scope="session")
def awkward_run(tmp_path_factory, shared_ray):
    """A run whose bots have awkward names. The last has faults."""
    folder = tmp_path_factory.mktemp("awkward")
    *plain, faulty = (make_bot(folder / str(at), name=name) for at, name in enumerate(AWKWARD_NAMES))
    bots = [*plain, f"{AWKWARD_NAMES[-1]}={faulty}:fault=illegal,every=200"]
    return run_tournament(bots, rounds=10, seed=2, move_time=60, workers=1, out=folder / "my run")


@pytest.fixture(scope="session")
def talkative_run(tmp_path_factory):
    """A short run between `random` and a bot that gives a note with each move, whose folder is beside it."""
    folder = tmp_path_factory.mktemp("talkative")
    bots = [make_bot(folder / "talker", "talker"), "random"]
    return run_tournament(bots, rounds=2, seed=5, move_time=60, workers=1, luck=False, out=folder / "run")
