"""The same jobs give the same results in this process and on Ray."""

import subprocess
import sys

import pytest

from delve_games import DelveError, InputError
from delve_tournament.workers.executor import open_executor


def job(function):
    """The class is local so that Ray sends it by value. Its workers cannot import the tests."""

    class Job:
        async def run(self, worker):
            return function()

    return Job()


@pytest.mark.parametrize("workers", [1, 2])
def test_results_come_in_order_and_an_error_keeps_its_type(shared_ray, workers):
    def fail():
        raise InputError("No such card.")

    with open_executor(workers) as executor:
        assert executor.map([job(lambda n=n: n * n) for n in range(7)]) == [0, 1, 4, 9, 16, 25, 36]
        with pytest.raises(InputError, match=r"^No such card\.$"):
            executor.map([job(fail)])
        with pytest.raises(KeyError):
            executor.map([job(lambda: {}["missing"])])


@pytest.mark.slow
def test_a_job_whose_worker_dies_is_run_again_but_not_for_ever(shared_ray, tmp_path):
    def die(mark):
        import os

        if not (mark and mark.exists()):
            _ = mark and mark.touch()
            os._exit(1)
        return "done"

    with open_executor(1, isolated=True, say=(said := []).append) as executor:
        assert executor.map([job(lambda: die(tmp_path / "mark"))]) == ["done"]
        assert len(said) == 1
        with pytest.raises(DelveError, match="Workers keep being lost"):
            executor.map([job(lambda: die(None))])


@pytest.mark.slow
def test_a_tournament_on_one_worker_does_not_import_ray(tmp_path):
    program = f"""
import sys, delve_tournament
run = delve_tournament.run_tournament(["random", "random"], rounds=2, workers=1, out={str(tmp_path)!r})
print(run.matches, "ray" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "4 False\n"
