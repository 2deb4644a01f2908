"""A replaced file is whole at every moment, and on the disk before it takes the old one's place."""

import re
import subprocess
import sys

import pytest

from delve_games.files import replacing
from tests.support import tool


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")

    def fail_halfway():
        with replacing(path) as file:
            file.write(b"ne")
            raise OSError("full")

    with pytest.raises(OSError, match="full"):
        fail_halfway()
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("file", b"old")]


def test_only_its_owner_can_read_a_private_file(tmp_path):
    with replacing(tmp_path / "file", private=True) as file:
        file.write(b"secret")
    assert (tmp_path / "file").stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
def test_a_checkpoint_is_synced_before_it_is_renamed_and_its_folder_after(tmp_path):
    program = "import pathlib, delve_bots.training.trainer as t; t._replace(pathlib.Path('checkpoint'), b'1')"
    trace = [tool("strace"), "-y", "-o", "trace", "-e", "trace=fsync,/^rename"]
    subprocess.run([*trace, sys.executable, "-B", "-c", program], cwd=tmp_path, check=True)
    steps = rf"fsync\(\d+<.*partial>\).*\nrename.*checkpoint.*\nfsync\(\d+<{tmp_path}>\)"
    assert re.search(steps, (tmp_path / "trace").read_text())
