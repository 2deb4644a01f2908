"""A league whose worker dies or hangs in the middle of a trial."""

import contextlib
import shlex
import time

import psutil
import pytest

from delve_hub.league import League, director, versions
from delve_hub.league.running import run_league
from tests.hub.league.builders import archive, author, with_rules
from tests.support import wait_for

pytestmark = pytest.mark.slow
HOUR = 3600


class Clock:
    """A monotonic clock that a test can move forward."""

    skipped = 0.0

    def monotonic(self):
        return time.monotonic() + self.skipped


class Upload:
    """An upload whose build notes each of its starts, and then waits until `finish_building` is called."""

    def __init__(self, league, folder):
        self._league, self._starts, self._finish = league, folder / "starts", folder / "finish"
        self._starts.touch()
        starts, finish = shlex.quote(str(self._starts)), shlex.quote(str(self._finish))
        build = f"echo $$ >> {starts}; test -e {finish} || sleep 600"
        self._id = versions.submit(league, author(league, "ada"), "bot", archive(build=build)).id

    @property
    def version(self):
        return versions.by_id(self._league, self._id)

    @property
    def builds(self):
        return self._starts.read_text().split()

    def await_build(self, number):
        """Returns the processes of that build and of its worker."""
        wait_for(lambda: len(self.builds) >= number)
        build = psutil.Process(int(self.builds[number - 1]))
        wait_for(build.children)
        return build, next(parent for parent in build.parents() if parent.cmdline()[0].startswith("ray::"))

    def finish_building(self):
        self._finish.touch()

    def await_verdict(self):
        wait_for(lambda: self.version.status != versions.PENDING)
        return self.version


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def upload(tmp_path, shared_ray, clock):
    league = League.create(tmp_path / "league", games=["fortune"])
    league = with_rules(league, run_submissions_without_a_sandbox=True, move_time="10s")
    timing = director.Timing(clock.monotonic, recovery_seconds=0.1)
    with contextlib.closing(league.db), run_league(league.folder, 2, print, timing):
        yield Upload(league, tmp_path)


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def test_an_upload_is_rejected_when_its_trial_has_lost_three_workers(logged, upload):
    for number in (1, 2, 3):
        build, worker = upload.await_build(number)
        assert upload.version.status == versions.PENDING
        worker.kill()
        wait_for(lambda build=build: has_ended(build))
    verdict = upload.await_verdict()
    assert verdict.status == versions.REJECTED
    assert verdict.report == "Its trial kept losing the league's worker. Tell the organiser."
    assert len(upload.builds) == 3
    assert [facts["bot"] for facts in logged("trial_failed")] == ["ada/bot v1"] * 3
    assert all(facts["reason"] for facts in logged("trial_failed"))
    assert not logged("league_paused")


def test_a_hung_worker_is_replaced_and_its_trial_is_run_again(logged, clock, upload):
    build, worker = upload.await_build(1)
    worker.suspend()
    try:
        clock.skipped = 100 * HOUR  # A trial with this move time may take about 140 hours.
        time.sleep(1)
        assert not logged("league_paused")
        upload.finish_building()
        clock.skipped = 200 * HOUR
        wait_for(lambda: has_ended(worker) and has_ended(build))
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            worker.kill()
    assert upload.await_verdict().status == versions.ACTIVE
    assert len(upload.builds) == 2
    assert [facts["reason"] for facts in logged("league_paused")] == [
        "A worker has hung, so all are replaced."
    ]
    assert [facts["reason"] for facts in logged("trial_failed")] == ["Its worker has hung."]
