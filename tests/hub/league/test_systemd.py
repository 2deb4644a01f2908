"""The units that docs/league.md installs."""

import configparser
import shlex
import subprocess

import pytest

from delve_hub.league import League
from tests.support import DELVE, ROOT, tool

UNITS = ROOT / "examples" / "systemd"


def service(name):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(UNITS / name)
    return unit["Service"]


def test_systemd_finds_nothing_wrong_with_the_units(tmp_path):
    for unit in UNITS.iterdir():
        (tmp_path / unit.name).write_text(unit.read_text().replace("/home/league/delve-arena", str(ROOT)))
    command = [tool("systemd-analyze"), "verify", *tmp_path.iterdir()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    # A misspelt setting is only a warning. Warnings about the machine's own units are not ours.
    assert (done.returncode, [line for line in done.stderr.splitlines() if "delve-league" in line]) == (0, [])


def test_a_bot_that_is_killed_for_its_memory_does_not_stop_the_service():
    assert service("delve-league.service")["OOMPolicy"] == "continue"


@pytest.mark.slow
def test_the_backup_units_command_makes_a_dated_backup(tmp_path):
    League.create(tmp_path / "myleague", games=["fortune"]).db.close()
    (tmp_path / "delve").write_text(f'#!/bin/sh\nexec {shlex.join(DELVE)} "$@"\n')
    (tmp_path / "delve").chmod(0o755)
    line = service("delve-league-backup.service")["ExecStart"]
    assert not {"%", "$"} & set(line.replace("%%", "").replace("$$", "")), "systemd would expand these."
    subprocess.run(shlex.split(line.replace("%%", "%").replace("$$", "$")), cwd=tmp_path, check=True)
    (copy,) = (tmp_path / "backups").glob("2???-??-??T??????Z")
    assert League(copy).rules.name == "myleague"
