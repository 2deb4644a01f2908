"""Starts or joins Ray. Every use of Ray's private names is in this module.

Left to itself, Ray would call cloud metadata addresses, listen to the network, and give up on a busy machine.
"""

from __future__ import annotations

import contextlib
import logging
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

from delve_games.cache_folder import CACHE_VARIABLE, cache_folder
from delve_games.errors import DelveError
from delve_games.text_files import MEGABYTE

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",  # `ray start` reports that reports are off.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # Under `uv run`, Ray would install everything again.
    "RAY_worker_niceness": "0",  # Workers, and so bots, would run at nice 15.
}
_STALL_SECONDS = 600
"""One of Ray's processes that does nothing for this long has hung. One that exits is noticed at once."""
_NEVER_MS = 2**31 - 1
_TIMEOUTS = {
    "RAY_gcs_rpc_server_connect_timeout_s": str(_STALL_SECONDS),
    "RAY_gcs_server_request_timeout_seconds": str(_STALL_SECONDS),
    "RAY_py_gcs_connect_timeout_s": str(_STALL_SECONDS),
    "RAY_worker_register_timeout_seconds": str(_STALL_SECONDS),
    "RAY_health_check_timeout_ms": str(1000 * _STALL_SECONDS),
    # gRPC drops a peer that leaves a ping unanswered for a minute. On one machine, no ping is needed.
    "RAY_grpc_keepalive_time_ms": str(_NEVER_MS),
    "RAY_grpc_client_keepalive_time_ms": str(_NEVER_MS),
}
"""The limits on how long a living process may take to answer. Those that detect a dead one are left alone."""
_AGENT_FLAGS = "--dashboard_agent_command", "--runtime_env_agent_command"
_IDLE_AGENT = sys.executable, "-I", "-S", "-c", "import signal; signal.pause()"
_POLL_SECONDS = 0.05
_REAPER = Path(__file__).with_name("reaper.py")
_REAPER_VARIABLE = "RAY_DELVE_FOLDER"  # Ray's processes inherit it. Bots are given no RAY_ variable.
_LONGEST_TEMP_PATH = 15  # Ray's sockets go 90 bytes deeper, and a socket's path must be under 108.
_token = secrets.token_hex(32)  # Ray keeps the first that it reads, however often it is started.


class StartCancelledError(DelveError):
    """The error raised when the caller stops waiting for Ray to start."""


def private_environment(home: Path) -> dict[str, str]:
    """Returns the settings under which Ray's processes call no outside address. It writes into `home`."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # With this file there, Ray skips its cloud probe.
    return {**_QUIET, "HOME": str(home), CACHE_VARIABLE: str(cache_folder())}


@contextlib.contextmanager
def ray_session(
    address: str | None = None, cpus: int | None = None, *, is_cancelled: Callable[[], bool] = lambda: False
) -> Iterator[None]:
    """Uses the Ray that this process has, or joins the one at `address`, or starts one on loopback alone.

    A start has no deadline. It ends on KeyboardInterrupt, so only a caller that handles Ctrl-C itself needs
    `is_cancelled`.

    Raises:
        StartCancelledError: if `is_cancelled` returns true while Ray starts.
        DelveError: if Ray cannot be joined, or one of its processes exits or hangs as it starts.
    """
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    with contextlib.ExitStack() as stack:
        if address:
            _join(address)
        else:
            fits = len(tempfile.gettempdir()) <= _LONGEST_TEMP_PATH
            home = tempfile.mkdtemp(prefix="delve-", dir=None if fits else "/tmp")
            command = [sys.executable, "-P", str(_REAPER), _REAPER_VARIABLE, home]
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True))
            _start(Path(home), cpus, is_cancelled)
        stack.callback(sys.modules["ray"].shutdown)
        yield


def _start(home: Path, cpus: int | None, is_cancelled: Callable[[], bool]) -> None:
    local = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _token,
        # Otherwise `ray.init` waits for the first workers, in a call that Ctrl-C cannot interrupt.
        "RAY_enable_worker_prestart": "0",
        "RAY_prestart_worker_first_driver": "0",
        _REAPER_VARIABLE: str(home),
        "SPT_NOENV": "1",  # Setting a process title would overwrite the environment that the reaper reads.
    }
    with _environment(private_environment(home) | _TIMEOUTS | local):
        import ray
        from ray._private import ray_constants

        # Ray reads this from the environment only as it is imported, which the caller may have done already.
        ray_constants.ENABLE_RAY_CLUSTER = False
        try:
            with mock.patch("ray._private.node.Node", _node_class(is_cancelled)):
                ray.init(
                    address="local",
                    num_cpus=cpus,
                    num_gpus=0,
                    include_dashboard=False,
                    object_store_memory=256 * MEGABYTE,
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                    _temp_dir=str(home),
                )
        except BaseException as error:
            ray.shutdown()
            if isinstance(error, Exception) and not isinstance(error, StartCancelledError):
                raise DelveError(f"Ray did not start: {error}") from None
            raise


def _node_class(is_cancelled: Callable[[], bool]) -> type:
    """The class is made in a function because Ray must not be imported until its environment is set."""
    from ray import _raylet
    from ray._private import node, services
    from ray.exceptions import RayError

    rays: Any = _raylet  # Its type stubs lack the names that are used here.
    base: Any = node.Node

    start_process: Any = services.start_ray_process

    def start_with_idle_agents(command: list[str], *arguments: Any, **options: Any) -> Any:
        idle = {flag: f"{flag}={subprocess.list2cmdline(_IDLE_AGENT)}" for flag in _AGENT_FLAGS}
        return start_process(
            [idle.get(word.partition("=")[0], word) for word in command], *arguments, **options
        )

    class LocalNode(base):  # type: ignore[misc]
        """A head node that runs only what actors need, and has none of Ray's fixed deadlines for starting."""

        def __init__(self, ray_params: Any, **options: Any) -> None:
            ray_params.update(no_monitor=True, include_log_monitor=False)
            super().__init__(ray_params, **options)

        def start_api_server(self, **_: Any) -> None:
            """Ray starts its dashboard process even with the dashboard off, and waits 60 seconds for it."""

        def start_gcs_server(self) -> None:
            def read_port(folder: str, node_id: str, name: str, timeout_ms: int) -> Any:
                file = Path(folder, rays.get_port_filename(node_id, name))
                self._wait_for("gcs_server", file.exists)
                return rays.wait_for_persisted_port(folder, node_id, name, timeout_ms)

            with mock.patch.object(node, "wait_for_persisted_port", read_port):
                super().start_gcs_server()

        def start_ray_processes(self) -> None:
            # The raylet's agents serve metrics and runtime environments, which we do not use, and each takes
            # a second of CPU time to start. So idle programs stand in for them, and have no ports.
            for name in (
                rays.METRICS_AGENT_PORT_NAME,
                rays.METRICS_EXPORT_PORT_NAME,
                rays.DASHBOARD_AGENT_LISTEN_PORT_NAME,
                rays.RUNTIME_ENV_AGENT_PORT_NAME,
            ):
                rays.persist_port(self.get_session_dir_path(), self.node_id, name, -1)
            with mock.patch.object(services, "start_ray_process", start_with_idle_agents):
                super().start_ray_processes()
            self._wait_for("raylet", self._is_registered)  # Ray's own wait, of 30 seconds, comes after this.

        def _is_registered(self) -> bool:
            with contextlib.suppress(RayError):
                return bool(self.get_gcs_client().get_all_node_info(timeout=1))
            return False

        def _wait_for(self, name: str, is_ready: Callable[[], bool]) -> None:
            """Waits for as long as all of Ray's processes are alive and the named one is using CPU time."""
            process = psutil.Process(self.all_processes[name][0].process.pid)
            used, used_at = None, time.monotonic()
            while not is_ready():
                if is_cancelled():
                    raise StartCancelledError("Stopped while Ray was starting.")
                if dead := self.dead_processes():
                    dead_name, dead_process = dead[0]
                    raise DelveError(_exit_report(dead_name, dead_process, Path(self.get_logs_dir_path())))
                with contextlib.suppress(psutil.NoSuchProcess):
                    if (now_used := process.cpu_times()) != used:
                        used, used_at = now_used, time.monotonic()
                if time.monotonic() - used_at > _STALL_SECONDS:
                    raise DelveError(f"its {name} has done nothing for {_STALL_SECONDS} seconds.")
                time.sleep(_POLL_SECONDS)

    return LocalNode


def _exit_report(name: str, process: subprocess.Popen[bytes], logs: Path) -> str:
    """Quotes the first error in the process's logs, because they are about to be removed."""
    text = "\n".join(log.read_text(errors="replace") for log in sorted(logs.glob(f"{name}.*")))
    errors = [line for line in text.splitlines() if " C " in line or " E " in line]
    return " ".join([f"its {name} exited with status {process.returncode}.", *errors[:1]])


def _join(address: str) -> None:
    with _environment(_QUIET):
        import ray

        try:
            ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
        except Exception as error:
            raise DelveError(
                f"Cannot join Ray at {address}: {str(error).strip().rstrip('.')}. Run this on a node of the "
                "cluster, with the cluster's token. docs/cluster.md has the steps."
            ) from None


@contextlib.contextmanager
def _environment(settings: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in settings}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
