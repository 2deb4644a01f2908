"""Starts or joins Ray. Left to itself, Ray would call cloud metadata addresses and listen to the network."""

from __future__ import annotations

import contextlib
import logging
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from delve_games.cache_folder import CACHE_VARIABLE, cache_folder
from delve_games.errors import DelveError
from delve_games.text_files import MEGABYTE

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",  # `ray start` reports that reports are off.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # Under `uv run`, Ray would install everything again.
    "RAY_worker_niceness": "0",  # Workers, and so bots, would run at nice 15.
}
_JANITOR = Path(__file__).with_name("janitor.py")
_LONGEST_TEMP_PATH = 15  # Ray's sockets go 90 bytes deeper, and a socket's path must be under 108.
_token = secrets.token_hex(32)  # Ray keeps the first that it reads, however often it is started.


def private_environment(home: Path) -> dict[str, str]:
    """Returns the settings under which Ray's processes call no outside address. It writes into `home`."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # With this file there, Ray skips its cloud probe.
    return {**_QUIET, "HOME": str(home), CACHE_VARIABLE: str(cache_folder())}


@contextlib.contextmanager
def ray_session(address: str | None = None, cpus: int | None = None) -> Iterator[None]:
    """Uses the Ray that this process has, or joins the one at `address`, or starts one on loopback alone."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    with contextlib.ExitStack() as stack:
        if address:
            _join(address)
        else:
            fits = len(tempfile.gettempdir()) <= _LONGEST_TEMP_PATH
            home = tempfile.mkdtemp(prefix="delve-", dir=None if fits else "/tmp")
            command = [sys.executable, "-P", str(_JANITOR), str(os.getpid()), home]
            janitor = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
            stack.enter_context(janitor)
            assert janitor.stdin
            _start(Path(home), cpus)
            janitor.stdin.write(b"\n")
        stack.callback(sys.modules["ray"].shutdown)
        yield


def _start(home: Path, cpus: int | None) -> None:
    local = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": _token}
    with _environment(private_environment(home) | local):
        import ray
        from ray._private import ray_constants

        # Ray reads this from the environment only as it is imported, which the caller may have done already.
        ray_constants.ENABLE_RAY_CLUSTER = False
        try:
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
        except Exception as error:
            raise DelveError(f"Ray did not start: {error}") from None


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
