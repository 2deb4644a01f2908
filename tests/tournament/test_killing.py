"""The real command, with its own Ray, killed and starved in the middle of a run."""

import contextlib
import os
import re
import shlex
import signal
import sys

import psutil
import pytest

from delve_tournament import run_tournament
from tests.support import (
    DELVE,
    Background,
    delve,
    in_namespace,
    make_bot,
    read_rows,
    stored_matches,
    tool,
    wait_for,
)

ROUNDS = 60


def all_gone(processes):
    def is_alive(process):
        with contextlib.suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return wait_for(lambda: not any(map(is_alive, processes)), seconds=30)


def stubborn_ones(processes):
    return [process for process in processes if process.cmdline()[-1:] == ["bot.py"]]


@pytest.mark.slow
def test_killing_a_worker_and_then_the_driver_loses_nothing_and_leaves_nothing(tmp_path, shared_ray):
    # The bot's time to think comes from a file, so that it picks the same moves slowly and then quickly.
    (pause := tmp_path / "pause").write_text("0.002")
    bot, out = f"slow={make_bot(tmp_path / 'bot', 'stubborn')}:think={pause}", tmp_path / "broken"
    words = ["tournament", f"--bot={bot}", "--bot=random", f"--rounds={ROUNDS}", "--seed=3", "--move-time=1m"]
    with Background(*words, "--workers", 2, "--out", out, env={"PYTHONHASHSEED": "1"}) as run:
        wait_for(lambda: stored_matches(out))
        worker = run.workers()[0]
        orphans, before = worker.children(recursive=True), stored_matches(out)
        assert len(stubborn_ones(orphans)) >= 3
        worker.kill()
        all_gone(orphans)
        wait_for(lambda: stored_matches(out) > before)
        (tmp_path / "longer").write_text("30")  # So the run cannot end before the new worker starts.
        (tmp_path / "longer").replace(pause)
        wait_for(lambda: len(run.workers()) == 2)
        everyone = run.descendants()
        run.process.kill()
        all_gone(everyone + run.family())
        assert "A worker was lost" in run.process.stderr.read()
    assert stored_matches(out) < 2 * ROUNDS
    pause.write_text("0")
    delve(*words, "--workers", 1, "--out", out, "--resume", env={"PYTHONHASHSEED": "2"})
    unbroken = run_tournament(
        [bot, "random"], rounds=ROUNDS, seed=3, move_time=60, workers=1, out=tmp_path / "whole"
    )
    assert read_rows(out) == read_rows(unbroken.folder)
    assert not any(row["fault"] for row in read_rows(out))


@pytest.mark.slow
def test_ctrl_c_during_a_long_think_saves_what_is_finished_and_says_how_to_go_on(tmp_path):
    (pause := tmp_path / "pause").write_text("0.001")
    bot, out = f"{make_bot(tmp_path / 'bot', 'stubborn')}:think={pause}", tmp_path / "my run"
    words = [f"--bot=slow={bot}", "--bot=random", "--rounds=10000", "--move-time=1h", "--workers=1"]
    with Background("tournament", *words, "--out", out) as run:
        wait_for(lambda: stored_matches(out))
        (tmp_path / "next").write_text("600")
        (tmp_path / "next").replace(pause)
        wait_for(lambda: (tmp_path / "pause.long").exists())
        everyone = run.descendants()
        os.killpg(run.process.pid, signal.SIGINT)
        output, messages = run.process.communicate(timeout=60)
        all_gone(everyone + run.family())
    assert (run.process.returncode, output) == (130, "")
    assert messages.endswith(f" tournament --out '{out}' --resume --workers 1\n")
    assert f"with {stored_matches(out):,} matches saved" in messages
    assert len(read_rows(out)) == 2 * stored_matches(out) > 0
    assert not any(row["fault"] for row in read_rows(out))


@pytest.mark.slow
def test_a_full_disk_is_explained_and_the_run_resumes(tmp_path):
    command = shlex.join([*DELVE, "tournament", "--out", str(tmp_path / "run"), "--workers", "1"])
    done = in_namespace(
        f"""mount -t tmpfs -o size=900k tmpfs {tmp_path}
        {command} --bot random --bot random --rounds 2000 || echo "status $?"
        mount -o remount,size=20m {tmp_path}
        {command} --resume --json""",
        "--mount",
    )
    assert done.stdout.startswith("status 1\n"), done.stderr
    assert "disk is full. The matches stored so far are safe" in done.stderr
    assert "Traceback" not in done.stderr
    assert '"matches": 4000' in done.stdout


@pytest.mark.slow
def test_a_tournament_calls_and_listens_on_loopback_alone_though_ray_was_imported_first(tmp_path):
    """In a network of its own, with a route that leads nowhere, so that Ray has another address to like."""
    trace = [tool("strace"), "-f", "--seccomp-bpf", "-e", "trace=connect,bind", "-o", tmp_path / "trace"]
    command = [sys.executable, "-c", "import ray; from delve_clients.cli import main; main()", "tournament"]
    command += ["--bot", "random", "--bot", "random", "--rounds", 2, "--workers", 2]
    ip = tool("ip")
    done = in_namespace(
        f"""{ip} link set lo up; {ip} link add out type veth peer name nowhere
        {ip} address add 10.9.0.1/24 dev out; {ip} link set out up; {ip} link set nowhere up
        {ip} route add default via 10.9.0.2
        {shlex.join(map(str, [*trace, *command, "--out", tmp_path / "run"]))}""",
        "--net",
    )
    assert done.returncode == 0, done.stderr
    addresses = set(re.findall(r'inet_(?:addr|pton)\([^"]*"([^"]+)"', (tmp_path / "trace").read_text()))
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
