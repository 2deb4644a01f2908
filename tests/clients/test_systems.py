"""A system that cannot run Delve Arena is told so in a sentence."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT


def test_the_command_on_windows_points_to_wsl():
    program = "import sys, delve_clients.__main__ as m; sys.platform = 'win32'; m.main()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "WSL" in done.stderr


@pytest.mark.parametrize(("system", "words"), [("Darwin", "Intel Macs"), ("MINGW64_NT-10.0", "WSL")])
def test_the_installer_stops_before_it_installs_anything(tmp_path, system, words):
    (tmp_path / "scripts").mkdir()
    for name in ("scripts/install", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path / name)
    (uname := tmp_path / "uname").write_text(f'#!/bin/sh\n[ "$1" = -s ] && echo {system} || echo x86_64\n')
    uname.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run(
        tmp_path / "scripts/install", env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    assert words in done.stderr
    assert not (tmp_path / ".venv").exists()
