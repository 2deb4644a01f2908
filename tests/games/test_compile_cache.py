"""Compiled code is used only while it is whole, and while all that it was made from is unchanged."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

MODULE = """
from delve_arena.v1 import arena_pb2
from delve_games.compiled.jit import entry

NUMBER = getattr(arena_pb2, "EDITED", 1)

@entry
def number() -> int:
    return NUMBER

print(number())
"""


@pytest.fixture
def run(tmp_path):
    """Runs a compiled function with a cache and stubs of its own. Returns its value, and if it compiled."""
    shutil.copytree(ROOT / "proto" / "delve_arena", tmp_path / "delve_arena")
    (tmp_path / "module.py").write_text(MODULE)
    environment = os.environ | {"DELVE_CACHE_DIR": str(tmp_path / "cache")}

    def run():
        command = [sys.executable, tmp_path / "module.py"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return int(done.stdout), "Compiling" in done.stderr

    assert run() == (1, True)
    return run


@pytest.mark.slow
def test_a_damaged_cache_is_compiled_again_once(run, tmp_path):
    for pattern, damage in [("*.nbi", lambda data: b""), ("*.nbc", lambda data: data[: len(data) // 2])]:
        (file,) = (tmp_path / "cache").rglob(pattern)
        file.write_bytes(damage(file.read_bytes()))
        assert run() == (1, True)
    assert run() == (1, False)


@pytest.mark.slow
def test_a_change_to_the_stubs_is_compiled_in(run, tmp_path):
    with (tmp_path / "delve_arena" / "v1" / "arena_pb2.py").open("a") as stub:
        stub.write("EDITED = 2\n")
    assert run() == (2, True)
