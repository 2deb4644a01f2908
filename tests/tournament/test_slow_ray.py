"""The real command, while the processes of its Ray get no CPU time. They are paused, so no load is needed."""

import contextlib
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

from tests.support import Background, stored_matches, wait_for

SITECUSTOMIZE = """\
import os, subprocess

PAUSED = os.environ["PAUSED_PROGRAMS"].split()

def is_paused(words):
    return any(str(word).endswith(tuple(PAUSED)) for word in words)

def start(self, words, *more, start=subprocess.Popen.__init__, **options):
    if is_paused(words[:1]):
        words = ["sh", "-c", 'kill -STOP $$; exec "$@"', "sh", *words]
    start(self, words, *more, **options)

subprocess.Popen.__init__ = start
"""
GCS, RAYLET = "/gcs/gcs_server", "/raylet/raylet"


def tournament(folder, *paused):
    """Each of the `paused` programs stops before it has done anything."""
    (folder / "sitecustomize.py").write_text(SITECUSTOMIZE)
    words = "--bot=random", "--bot=random", "--rounds=2", "--workers=2", "--move-time=1m"
    environment = {"PYTHONPATH": str(folder), "PAUSED_PROGRAMS": " ".join(paused)}
    return Background("tournament", *words, "--out", folder / "run", env=environment)


def await_pause(run, program):
    def find():
        assert run.process.poll() is None, run.process.stderr.read()
        for process in run.descendants():
            with contextlib.suppress(psutil.Error):
                is_it = any(word.endswith(program) for word in process.cmdline()[:5])
                if is_it and process.status() == psutil.STATUS_STOPPED:
                    return process
        return None

    return wait_for(find)


@pytest.mark.slow
def test_a_run_outlasts_rays_own_deadlines_for_starting(tmp_path):
    """Ray gives its raylet 30 seconds, and the raylet gives its agents 15. Ours never report a port."""
    with tournament(tmp_path, RAYLET) as run:
        raylet = await_pause(run, RAYLET)
        time.sleep(33)
        assert run.process.poll() is None, run.process.stderr.read()
        raylet.resume()
        messages = run.process.communicate(timeout=120)[1]
        assert run.process.returncode == 0, messages
        wait_for(lambda: not run.family(), seconds=30)
    assert stored_matches(tmp_path / "run") == 4


@pytest.mark.slow
def test_ctrl_c_ends_the_wait_for_ray_and_leaves_nothing(tmp_path):
    with tournament(tmp_path, RAYLET) as run:
        folder = Path(await_pause(run, RAYLET).environ()["HOME"])
        os.killpg(run.process.pid, signal.SIGINT)
        messages = run.process.communicate(timeout=60)[1]
        wait_for(lambda: not run.family(), seconds=30)
    assert run.process.returncode == 130
    assert "Stopped before play began" in messages
    assert not folder.exists()


@pytest.mark.slow
@pytest.mark.parametrize("program", [GCS, RAYLET])
def test_a_process_that_dies_as_ray_starts_is_named_and_leaves_nothing(tmp_path, program):
    with tournament(tmp_path, program) as run:
        process = await_pause(run, program)
        folder = Path(process.environ()["HOME"])
        process.kill()
        messages = run.process.communicate(timeout=60)[1]
        wait_for(lambda: not run.family(), seconds=30)
    assert run.process.returncode == 1
    assert f"Ray did not start: its {Path(program).name} exited with status -9." in messages
    assert not folder.exists()
