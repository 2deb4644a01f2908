"""How a starter is built here, and packed for a league on another kind of machine."""

import asyncio
import contextlib
import os
import subprocess
from dataclasses import replace

import pytest

from delve_hub.league.rules import LeagueRules
from delve_runner.packaging.entries import read_entry
from delve_runner.packaging.requirements import System
from delve_runner.packaging.uploads import read_upload
from delve_runner.processes.installation import Installation
from delve_runner.processes.packing import pack
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_runner.sandbox.toolchains import find_toolchains
from delve_starters import new_bot
from tests.starters.builds import QUICK
from tests.support import needs, needs_sandbox

pytestmark = pytest.mark.timeout(1800)
ELSEWHERE = System.here()._replace(machine="x86_64" if System.here().machine == "aarch64" else "aarch64")
ELF_MACHINES = {"x86_64": 62, "aarch64": 183}


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    for name, value in QUICK.items():
        monkeypatch.setenv(name, value)


def starter(folder, language):
    made = new_bot(folder, language)
    needs(not made.missing_tools(), made.toolchain)
    return folder


def small_rust(folder, says, dependencies=""):
    """Returns the Rust starter's bot.toml and make.sh around a program that is quick to compile."""
    (starter(folder, "rust") / "build.rs").unlink()
    package = '[package]\nname = "bot"\nedition = "2024"\n[workspace]\n'
    (folder / "Cargo.toml").write_text(f"{package}[dependencies]\n{dependencies}")
    (folder / "src" / "main.rs").write_text(f'fn main() {{ print!("{{}}", {says}); }}')
    return folder


def upload(folder, system):
    """Returns the bot as a league on that system would read it."""
    entry = read_entry(str(folder))
    snapshot, manifest = read_upload(asyncio.run(pack(entry, system)))
    return replace(entry, snapshot=snapshot, manifest=manifest, is_packed=True)


def build_and_run(entry):
    with contextlib.closing(Installation(f"test-{os.getpid()}")) as installation:
        asyncio.run(installation.prepare(entry))
        home = installation.home(entry)
        return subprocess.run(entry.manifest.run, shell=True, cwd=home, capture_output=True, text=True)


@pytest.mark.parametrize("language", ["java", "typescript"])
def test_a_starter_that_runs_anywhere_is_packed_by_its_own_build(tmp_path, language):
    """So playing what is packed tests the build too."""
    new_bot(tmp_path, language)
    manifest = read_entry(str(tmp_path)).manifest
    assert manifest.pack.startswith(f"{manifest.build} &&")


@pytest.mark.slow
def test_the_go_starter_is_built_for_this_machine(tmp_path):
    assert "DELVE_SERVER is not set" in build_and_run(read_entry(str(starter(tmp_path, "go")))).stderr


@pytest.mark.slow
def test_go_is_cross_built_for_the_leagues_machine(tmp_path):
    (starter(tmp_path, "go") / "connection.go").unlink()
    (tmp_path / "bot.go").write_text("package main\nfunc main() {}")
    entry = upload(tmp_path, ELSEWHERE)
    program = entry.snapshot.read("bot")
    assert (program[:4], program[18]) == (b"\x7fELF", ELF_MACHINES[ELSEWHERE.machine])
    assert entry.manifest.build is None
    assert entry.snapshot.read("bot.go").startswith(b"package main"), "JPlag and MOSS need the source."


@pytest.mark.slow
def test_two_versions_of_a_rust_bot_share_a_cache_but_not_a_program(tmp_path, monkeypatch):
    monkeypatch.setenv("DELVE_CACHE_DIR", str(tmp_path / "cache"))
    new, old = small_rust(tmp_path / "new", 2), small_rust(tmp_path / "old", 1)
    os.utime(old / "src" / "main.rs", (1e9, 1e9))
    assert [build_and_run(read_entry(str(bot))).stdout for bot in (new, old, new)] == ["2", "1", "2"]


@pytest.mark.slow
def test_rust_for_another_machine_is_packed_with_the_source_of_all_that_it_needs(tmp_path):
    entry = upload(starter(tmp_path / "mine", "rust"), ELSEWHERE)
    assert (entry.manifest.name, entry.manifest.pack) == ("mine", None)
    assert len(entry.snapshot.archive) < LeagueRules.model_fields["upload_mb"].default * 1e6 / 2
    entry.snapshot.unpack(tmp_path / "upload")
    bare = os.environ | {"CARGO_HOME": str(tmp_path / "empty")}
    subprocess.run(["cargo", "tree", "--quiet", "--frozen"], cwd=tmp_path / "upload", env=bare, check=True)


@pytest.mark.slow
def test_rust_that_is_sent_as_source_is_built_in_the_sandbox(tmp_path):
    needs_sandbox()
    entry = upload(small_rust(tmp_path, "itoa::Buffer::new().format(42)", 'itoa = "1"'), ELSEWHERE)
    assert build_and_run(replace(entry, sandbox=Sandbox(tools=tuple(find_toolchains())))).stdout == "42"


@pytest.mark.parametrize(
    ("place", "is_shown"),
    [("~/.nvm/v22", True), ("/usr/local/node", True), ("/usr", False), ("~", False), ("~/.local", False)],
)
def test_a_toolchain_is_found_behind_a_shim_but_a_home_is_never_shown(tmp_path, monkeypatch, place, is_shown):
    monkeypatch.setenv("HOME", str(tmp_path.resolve()))
    monkeypatch.setenv("PATH", str(tmp_path))
    folder = tmp_path.joinpath(place.replace("~", ".")).resolve()
    (tmp_path / "node").write_text(f"#!/bin/sh\necho '{folder}/bin/node'")
    (tmp_path / "node").chmod(0o755)
    assert find_toolchains() == [folder] * is_shown
