"""Two Ray nodes, each with a network, processes and scratch disks of its own, joined by one cable."""

import contextlib
import os
import secrets
import shlex
import subprocess
import sys
from pathlib import Path

import psutil

from delve_games.cache_folder import cache_folder
from delve_tournament.workers.ray_runtime import private_environment
from tests.support import in_namespace, tool, wait_for

HEAD = "10.9.0.1:6379"
RAY = Path(sys.executable).with_name("ray")
ALONE = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sleep", "infinity"]
NOT_ROOT = ["unshare", "--map-user=1000", "--map-group=1000"]
"""Root's sandbox runs as `nobody`, a user that these machines do not have."""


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


@contextlib.contextmanager
def two_machines(tmp_path):
    """Yields a head, on which Ray has started with one CPU, and a second machine, on which it has not."""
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
    flags = f"--node-ip-address=10.9.0.{number}", "--object-store-memory=100000000"
    return shlex.join([*NOT_ROOT, str(RAY), "start", *flags])
