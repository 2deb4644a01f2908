"""Two Ray nodes, each with a network, processes and scratch disks of its own, joined by one cable."""

import contextlib
import json
import os
import secrets
import shlex
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from delve_games.cache_folder import cache_folder
from delve_tournament import run_tournament
from delve_tournament.workers.ray_runtime import private_environment
from tests.support import DELVE, ROOT, Background, in_namespace, make_bot, read_rows, tool, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

HEAD = "10.9.0.1:6379"
RAY = Path(sys.executable).with_name("ray")
ALONE = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sleep", "infinity"]


class Machine:
    """Namespaces that last as long as their first process."""

    def __init__(self, prefix, environment):
        self.environment = environment
        self._holder = subprocess.Popen([*prefix, *ALONE])
        self.pid = wait_for(self._first_process)
        self.as_owner = [tool("nsenter"), f"--target={self.pid}", "--user", "--preserve-credentials"]
        self.inside = [*self.as_owner, "--net", "--mount", "--pid"]

    def _first_process(self):
        return next((p.pid for p in psutil.Process(self._holder.pid).children() if p.name() == "sleep"), None)

    def run(self, script):
        """Ray's daemons would hold a pipe open, so the output is left to pytest."""
        subprocess.run([*self.inside, "sh", "-ec", script], env=os.environ | self.environment, check=True)

    def close(self):
        self._holder.kill()
        self._holder.wait()


@pytest.fixture
def machines(tmp_path):
    assert in_namespace("true", "--net").returncode == 0
    (home := tmp_path / "home").mkdir()
    (cache_folder() / "bots").mkdir(parents=True, exist_ok=True)
    shared = private_environment(home) | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    shared["RAY_TMPDIR"] = "/dev/shm"
    with contextlib.ExitStack() as stack:
        head = Machine([tool("unshare"), "--map-root-user"], shared | {"NODE": "head"})
        stack.callback(head.close)
        second = Machine([*head.as_owner, "unshare"], shared | {"NODE": "second"})
        stack.callback(second.close)
        cable = f"link add cable type veth peer name cable netns {second.pid}"
        subprocess.run([*head.as_owner, "--net", tool("ip"), *cable.split()], check=True)
        for number, machine in enumerate([head, second], 1):
            # The address is not on the cable, which goes when either machine does.
            machine.run(f"ip link set lo up; ip address add 10.9.0.{number}/32 dev lo")
            machine.run("ip link set cable up; ip route add 10.9.0.0/24 dev cable")
            machine.run(f"mount -t tmpfs tmpfs /dev/shm; mount -t tmpfs tmpfs '{cache_folder() / 'bots'}'")
        head.run(f"{ray_start(1)} --head --num-cpus 1 --disable-usage-stats --include-dashboard false")
        yield head, second


def ray_start(number):
    return f"'{RAY}' start --node-ip-address 10.9.0.{number} --object-store-memory 100000000"


def test_a_run_spreads_over_two_nodes_and_survives_the_loss_of_one(machines, tmp_path, shared_ray):
    head, second = machines
    (work := tmp_path / "work").mkdir()
    second.run(f"mount -t tmpfs tmpfs '{work}'; {ray_start(2)} --address {HEAD} --num-cpus 2")
    run = 'echo "On $NODE, after $(wc -l < builds) build"; exec python bot.py'
    bot, out = make_bot(work / "bot", run=run, build="echo >> builds"), work / "run"
    words = [f"--bot=mine={bot}:fault=spend,seconds=0.001", "--bot=random", "--rounds=300", "--seed=4"]
    words += ["--move-time=1m", f"--out={out}", f"--ray-address={HEAD}", "--json"]
    log = out / "logs" / "mine.log"
    with Background("tournament", *words, env=head.environment, prefix=head.inside) as driver:
        wait_for(
            lambda: (
                driver.process.poll() is not None
                or (log.exists() and log.read_text().count("On second") == 4)
            )
        )
        second.close()
        output, messages = driver.process.communicate()
    assert driver.process.returncode == 0, messages
    assert "A worker was lost" in messages
    assert sorted(log.read_text().splitlines()) == [  # Each worker has a process for each rotation.
        *["On head, after 1 build"] * 2,
        *["On second, after 1 build"] * 4,
    ]
    assert json.loads(output)["faults"] == []
    alone = run_tournament(
        [f"mine={bot}", "random"], rounds=300, seed=4, move_time=60, out=tmp_path / "alone"
    )
    spread, together = ([row | {"program": ""} for row in read_rows(each)] for each in (out, alone.folder))
    assert spread == together  # The bot's options differ, and so its program does.


def test_a_node_with_other_sources_is_refused(machines, tmp_path):
    head, second = machines
    source, edited = ROOT / "server" / "delve_server" / "clock.py", tmp_path / "clock.py"
    edited.write_text(f"{source.read_text()}# Edited.\n")
    second.run(f"mount --bind '{edited}' '{source}'; {ray_start(2)} --address {HEAD} --num-cpus 1")
    command = shlex.join([*DELVE, "tournament", f"--ray-address={HEAD}", f"--out={tmp_path / 'run'}"])
    head.run(f"{command} 2> '{tmp_path}/said' || test $? = 1")
    assert "(10.9.0.2) runs Delve Arena" in (tmp_path / "said").read_text()
    assert not (tmp_path / "run").exists()
