"""A bot's private files: it plays with them, but they are neither uploaded nor stored in a run."""

import asyncio
import contextlib
import io
import os
import random
import shutil
import sqlite3
import stat
import zipfile
from pathlib import Path

import pytest

from delve_games import DelveError, InputError
from delve_games.cache_folder import cache_folder
from delve_runner.packaging import snapshot
from delve_runner.packaging.entries import read_entry
from delve_runner.packaging.private_files import with_private_files
from delve_runner.packaging.requirements import System
from delve_runner.processes.packing import pack
from delve_tournament import run_tournament
from delve_tournament.runs.stored_plan import entry_from_json, entry_to_json
from tests.runner.test_launch import commit, git, unpacked, write
from tests.support import delve, make_bot, serving

PUBLIC = {".gitignore": "*.bin\n!book.bin\nnotes/\n", "book.bin": "x", "deep/.gitignore": "/own", "own": "x"}
PRIVATE = {
    ".env": "KEY=1",
    "deep/.env.local": "KEY=2",
    "deep/own": "x",
    "net.bin": "x",
    "notes/book.bin": "x",
    "alias": Path(".env"),
    "shortcut": Path("notes/book.bin"),
    "outside": Path("../home/diary"),
}
SENT = {"bot.py", "bot.toml", *PUBLIC}


def make(tmp_path, **manifest):
    make_bot(folder := tmp_path / "bot", "first", **manifest)
    write(tmp_path, {"home/diary": "x", "home/.netrc": "x"})
    write(folder, PUBLIC | PRIVATE | {"home": Path("../home")})
    return folder


def names(archive):
    return set(zipfile.ZipFile(io.BytesIO(archive)).namelist())


def sent(bot):
    return names(asyncio.run(pack(read_entry(str(bot)), System.here())))


@pytest.mark.parametrize("place", ["no repository", "no git", "its own", "a larger", "one that ignores it"])
def test_private_files_are_played_with_but_not_sent(tmp_path, monkeypatch, place):
    folder = make(tmp_path)
    if place == "no git":
        monkeypatch.setenv("PATH", str(tmp_path))
    elif place != "no repository":
        write(tmp_path, {".gitignore": "bot/" if place == "one that ignores it" else ""})
        git(folder if place == "its own" else tmp_path, "init")
    assert sent(folder) == SENT
    played = unpacked(read_entry(str(folder)), tmp_path / "copy")
    assert played.keys() == {*SENT, *PRIVATE, "home/diary", "home/.netrc"}


def test_gits_own_rules_decide_within_a_repository_and_a_submodule(tmp_path):
    make_bot(folder := tmp_path / "repo" / "bot")
    write(
        tmp_path,
        {"lib/.gitignore": "local", "lib/kept.log": "", "repo/bot/forced.log": "", "repo/bot/.env": ""},
    )
    write(tmp_path, {"repo/.gitignore": "*.log"})
    commit(tmp_path / "lib")
    commit(tmp_path / "repo", "--force")
    git(folder, "submodule", "add", tmp_path / "lib", "lib")
    commit(tmp_path / "repo")
    write(folder, {"new.py": "", "run.log": "", "mine": "", "lib/local": "", "../.git/info/exclude": "mine"})
    committed = {"bot.py", "bot.toml", "forced.log", "lib/.gitignore", "lib/kept.log"}
    assert (sent(folder), sent(f"{folder}@HEAD")) == ({*committed, "new.py"}, committed)


@pytest.mark.parametrize(
    ("include", "added"),
    [
        (["net.bin", "outside"], {"net.bin", "outside"}),
        (["*.bin"], {"net.bin"}),
        (["./notes/"], {"notes/book.bin"}),
        (["deep", "home"], {"deep/own", "home/diary"}),
        (["home/diary"], {"home/diary"}),
        ([".env"], {".env"}),
    ],
)
def test_include_sends_what_it_names_but_no_secret_within_a_folder(tmp_path, include, added):
    assert sent(make(tmp_path, include=include)) == SENT | added


@pytest.mark.parametrize(
    ("name", "words"), [("nte.bin", "not in the bot's"), ("../home", "outside"), ("/", "outside")]
)
def test_a_wrong_include_is_explained(tmp_path, name, words):
    with pytest.raises(InputError, match=words):
        read_entry(str(make(tmp_path, include=[name])))


def test_a_pack_command_is_not_shown_the_private_files(tmp_path):
    folder = make(tmp_path, pack='cp -R . "$DELVE_PACK"', include=["net.bin"])
    assert sent(folder) == {*SENT, "net.bin"}
    assert ".env (may hold secrets)" in read_entry(str(folder)).describe_left_out()


def test_large_private_files_do_not_stop_an_upload(tmp_path):
    write(folder := make(tmp_path), {"notes/games": ""})
    os.truncate(folder / "notes/games", snapshot.MAX_BYTES + 1)
    assert names(read_entry(str(folder), copies_private=False).snapshot.archive) == SENT


def test_a_stored_entry_gets_its_private_files_from_the_cache_or_the_folder_but_never_others(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("DELVE_CACHE_DIR", str(tmp_path / "cache"))
    entry = with_private_files(read_entry(str(folder := make(tmp_path))))
    expected = unpacked(entry, tmp_path / "first")
    stored = entry_from_json(entry_to_json(entry), lambda digest: entry.snapshot.archive)
    with pytest.raises(DelveError, match="lacks its private files"):
        stored.snapshot.unpack(tmp_path / "partial")
    (kept,) = (cache_folder() / "private").iterdir()
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600

    kept.unlink()
    write(folder, {"bot.py": "edited"})
    assert unpacked(with_private_files(stored), tmp_path / "from the folder") == expected
    write(folder, {"net.bin": "trained on"})
    assert unpacked(with_private_files(stored), tmp_path / "from the cache") == expected

    os.utime(kept, (0, 0))
    with_private_files(read_entry(str(folder)))
    with pytest.raises(InputError, match=r"no longer has them as they were: .*net\.bin"):
        with_private_files(stored)


@pytest.mark.slow
def test_a_run_stores_no_private_file_and_yet_plays_and_resumes_with_them(tmp_path, shared_ray):
    folder = make(tmp_path, run="cat .env net.bin outside && python bot.py")
    settings = {"out": tmp_path / "run", "workers": 1, "move_time": 30, "luck": False}
    first = run_tournament([folder, "random"], rounds=1, **settings)
    shutil.rmtree(folder)
    second = run_tournament(resume=True, rounds=2, **settings)
    assert (first.faults, second.faults, second.matches) == ((), (), 2 * first.matches)
    with contextlib.closing(sqlite3.connect(tmp_path / "run" / "results.db")) as db:
        assert [names(archive) for (archive,) in db.execute("SELECT archive FROM folders")] == [SENT]


@pytest.mark.slow
def test_submit_lists_what_it_sends_and_leaves_out_and_the_largest_files_of_too_big_a_bot(tmp_path):
    delve("league", "init", league := tmp_path / "league")
    rules = (league / "league.toml").read_text().splitlines()
    own = ["upload_mb = 1", "run_submissions_without_a_sandbox = true"]
    kept = [line for line in rules if not line.startswith(tuple(key.split()[0] for key in own))]
    (league / "league.toml").write_text("\n".join(own + kept))
    (token,) = (word for word in delve("league", "token", league, "ada").stdout.split() if "dlv_" in word)
    folder = make(tmp_path)
    with serving(f"--league={league}") as (target, _):
        command = "bot", "submit", folder, f"--server={target}", f"--token={token}", "--no-wait"
        said = delve(*command).stderr
        assert "net.bin (ignored by git)" in said
        assert ": .gitignore, book.bin, bot.py, bot.toml, deep/.gitignore, own.\n" in said
        (folder / "big").write_bytes(random.Random(0).randbytes(2 << 20))
        assert "largest files are big (2.0 MB)" in delve(*command, status=2).stderr
