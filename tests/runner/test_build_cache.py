"""An unchanged bot is built once, and any change that could matter builds it again."""

import asyncio
import contextlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from delve_games.errors import DelveError
from delve_runner.packaging.entries import read_entry
from delve_runner.packaging.requirements import System
from delve_runner.processes import build_cache, rules
from delve_runner.processes.build_key import build_key
from delve_runner.processes.installation import Installation
from delve_runner.processes.packing import pack
from delve_runner.sandbox.bubblewrap import Sandbox
from tests.support import make_bot, needs_sandbox

STAMP = "od -An -N16 -tx1 /dev/urandom > stamp"
"""A build whose output is never the same twice."""


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    """Only the builds go to a folder of the test's own, so that nothing else is compiled again."""
    monkeypatch.setattr(build_cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.delenv("DELVE_REBUILD", raising=False)
    return tmp_path / "cache" / "built-bots"


@contextlib.contextmanager
def installed(bot, **variables):
    entry = read_entry(bot) if isinstance(bot, str) else bot
    with contextlib.closing(Installation(environment=os.environ | variables, games=())) as installation:
        asyncio.run(installation.prepare(entry))
        yield installation.home(entry)


def stamp(bot, **variables):
    with installed(bot, **variables) as home:
        return (home / "stamp").read_text()


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_a_bot_is_built_again_only_when_its_files_or_settings_change(tmp_path):
    bot = make_bot(tmp_path / "bot", build=f"{STAMP}; : $FLAVOUR")
    first = stamp(bot)
    os.utime(tmp_path / "bot" / "bot.py", (1e9, 1e9))
    assert stamp(bot) == stamp(f"{bot}:fault=hang") == stamp(bot, UNRELATED="1") == first
    stamps = {first, stamp(bot, CXXFLAGS="-O0"), stamp(bot, FLAVOUR="sour")}
    (tmp_path / "bot" / ".env").write_text("A=1")
    stamps.add(stamp(bot))
    assert len(stamps) == 4
    (tmp_path / "bot" / ".env").unlink()
    assert stamp(bot) == first
    assert first != stamp(bot, DELVE_REBUILD="1") == stamp(bot)


def test_a_compiler_that_a_script_names_counts(tmp_path):
    bot = make_bot(tmp_path / "bot", build="sh make.sh")
    (tmp_path / "bot" / "make.sh").write_text(f"lampc && {STAMP}")
    path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    write_program(tmp_path / "bin" / "lampc", "")
    first = stamp(bot, PATH=path)
    assert stamp(bot, PATH=path) == first
    write_program(tmp_path / "bin" / "lampc", "# Version 2.")
    assert stamp(bot, PATH=path) != first


def test_a_toolchain_behind_a_version_manager_and_a_library_count(tmp_path):
    write_program(tmp_path / "shims" / "rustc", f"echo {tmp_path}/stable")
    for folder in ("bot", "rules"):
        (tmp_path / folder).mkdir()

    def key():
        environment = {"PATH": str(tmp_path / "shims")}
        return build_key(tmp_path / "bot", ["cargo build"], environment, libraries=[tmp_path / "rules"])

    keys = {key(), key()}
    write_program(tmp_path / "stable" / "bin" / "rustc", "")
    keys.add(key())
    (tmp_path / "rules" / "rules.h").write_text("int step();")
    assert len(keys | {key()}) == 3


def test_a_path_that_the_build_wrote_stays_good_and_a_runs_writes_are_not_kept(tmp_path):
    bot = make_bot(tmp_path / "bot", build='ln -s "$PWD/bot.py" link')
    for _ in range(2):
        with installed(bot) as home:
            assert (home / "link").read_text() == (tmp_path / "bot" / "bot.py").read_text()
            assert not (home / "memory").exists()
            (home / "memory").touch()


def test_a_failed_build_is_not_kept(tmp_path, kept):
    bot = make_bot(tmp_path / "bot", build=f"test ! -e stamp && {STAMP} && test -e {tmp_path}/ready")
    with pytest.raises(DelveError, match="cannot be built"):
        stamp(bot)
    assert not list(kept.glob("*/files"))
    (tmp_path / "ready").touch()
    assert stamp(bot)


def test_commands_that_run_together_share_one_build(tmp_path):
    bot = make_bot(tmp_path / "bot", build=f"sleep 0.2; {STAMP}")
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(stamp, [bot] * 4))) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "value"), [("MAX_BUILDS", 2), ("MAX_BYTES", 250_000)])
def test_the_least_recently_used_builds_go_first_but_none_that_is_in_use(
    tmp_path, monkeypatch, kept, limit, value
):
    monkeypatch.setattr(build_cache, limit, value)
    build = f"{STAMP}; head -c 100000 /dev/zero > big; mkdir -p a/b; chmod 500 a"
    held, used, old, new = (make_bot(tmp_path / name, build=build) for name in ("held", "used", "old", "new"))
    with installed(held) as home:
        stamps = {bot: stamp(bot) for bot in (used, old, used, new)}
        assert len(list(kept.glob("*/files"))) == 3
        assert (stamp(used), stamp(held)) == (stamps[used], (home / "stamp").read_text())
    assert sum(path.is_dir() for path in kept.iterdir()) == 2
    assert stamp(old) != stamps[old]


def test_an_unchanged_bot_is_packed_once_for_each_system(tmp_path):
    entry = read_entry(make_bot(tmp_path / "bot", pack=f'cd "$DELVE_PACK" && {STAMP}'))
    here, again, elsewhere = (
        asyncio.run(pack(entry, system))
        for system in (System.here(), System.here(), System("riscv64", "3.14"))
    )
    assert here == again != elsewhere


def test_a_build_in_a_sandbox_is_shared_with_no_other(tmp_path, kept):
    needs_sandbox()
    sandbox = Sandbox(tools=(tmp_path / "tools",))
    sandbox.tools[0].mkdir()
    ada, bob = (
        read_entry(make_bot(tmp_path / author, name="same", build=STAMP)) for author in ("ada", "bob")
    )
    assert ada.snapshot.digest == bob.snapshot.digest
    entries = [ada, replace(ada, sandbox=sandbox), replace(bob, sandbox=sandbox)]
    with contextlib.closing(Installation(games=())) as installation:
        for entry in entries:
            asyncio.run(installation.prepare(entry))
        stamps = [(installation.home(entry) / "stamp").read_text() for entry in entries]
    assert len(set(stamps)) == 3
    assert list(map(stamp, entries)) == stamps
    in_a_league = replace(entries[1], source="", is_packed=True)
    assert stamp(in_a_league) not in stamps
    assert len(list(kept.glob("*/files"))) == 3


def test_a_bot_is_built_again_for_another_rules_library(tmp_path, monkeypatch):
    library = tmp_path / "rules" / "libdelve_rules.so"
    monkeypatch.setattr(rules, "_library", lambda games: library)
    bot = make_bot(tmp_path / "bot", rules=True, build=f'{STAMP}; cat "$DELVE_RULES"/*.so >> stamp')
    write_program(library, "one")
    assert stamp(bot) == stamp(bot)
    write_program(library, "two")
    assert stamp(bot).endswith("two\n")
