"""Bots as they arrive: zipped, a folder further down, or with what Windows has done to them."""

import os
import subprocess
import sys

import pytest

from delve_games import InputError
from delve_hub.league import League, versions
from delve_runner.packaging.entries import read_entry
from delve_runner.packaging.snapshot import Snapshot
from delve_runner.packaging.uploads import read_upload
from tests.hub.league.builders import author
from tests.runner.test_launch import unpacked, write
from tests.runner.test_uploads import archive

BOT = {"bot.toml": 'run = "sh go"', "go": "echo hello"}
MAC = {"__MACOSX/mybot/._go": "x", ".DS_Store": "x"}


def under(prefix):
    return {prefix + name: text for name, text in BOT.items()}


def zipped(files):
    return archive(*((name, text, 0) for name, text in files.items()), manifest="")


@pytest.mark.parametrize(
    "files",
    [BOT, under("mybot/") | MAC, under("mybot/mybot/"), under("my bot é/") | {"README.md": "Hello"}],
    ids=["plain", "from a Mac", "twice wrapped", "with a note"],
)
def test_a_zip_its_unpacked_folder_and_its_upload_are_the_same_bot(tmp_path, files):
    (tmp_path / "Sent.ZIP").write_bytes(zipped(files))
    write(tmp_path / "unpacked", files)
    from_zip, from_folder = (read_entry(text, base=tmp_path) for text in ("Sent.ZIP:a=1", "unpacked"))
    assert (from_zip.name, from_zip.read_again().options) == ("Sent:a=1", {"a": "1"})
    assert unpacked(from_zip, tmp_path / "a") == unpacked(from_folder, tmp_path / "b") == BOT
    upload, manifest = read_upload(zipped(files))
    assert (upload.digest, upload.read("go"), manifest.run) == (
        from_zip.snapshot.digest,
        b"echo hello",
        "sh go",
    )


def test_a_zip_with_the_backslashes_of_windows_is_the_same_bot():
    files = BOT | {"lib/": "", "lib/more": "x"}
    windows = zipped({f"mybot/{name}".replace("/", "\\"): text for name, text in files.items()})
    assert read_upload(windows)[0].digest == read_upload(zipped(files))[0].digest


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (under("a/") | under("b/"), "There is one in 'a', 'b'"),
        (under("old/") | {"bot.py": ""}, "There is one in 'old'"),
        ({"mybot/bot.toml.txt": ""}, "Rename 'mybot/bot.toml.txt' to bot.toml"),
        ({"mybot/bot.py": ""}, "Add one with two lines"),
    ],
)
def test_where_the_bot_is_not_plain_the_remedy_is_named(tmp_path, files, words):
    write(tmp_path, files)
    with pytest.raises(InputError, match=words):
        read_entry(str(tmp_path))
    with pytest.raises(InputError, match=words):
        read_upload(zipped(files))


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("bot.zip", b"<html>", "bot.zip is not a whole zip"),
        ("bot.zip", zipped(BOT | {"../out": ""}), "not a plain path"),
        ("bot.zip", zipped(BOT | {"a\\..\\..\\out": ""}), "not a plain path"),
        ("bot.tar.gz", b"", "Give the bot's folder"),
    ],
    ids=["no zip", "a way out", "a way out by backslashes", "a tar"],
)
def test_a_file_that_cannot_be_played_is_named(tmp_path, name, data, words):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=words):
        read_entry(name, base=tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "command"),
    [
        ("run.sh", b"#!/bin/sh\r\necho hello\r\n", "./run.sh"),
        ("run", b"\xef\xbb\xbf#!/bin/sh\r\nif true; then\r\necho hello\r\nfi\r\n", "./run"),
        ("make.sh", b"set -e\r\necho hello\r\n", "sh make.sh"),
        ("bot.py", b"#!%s\r\nprint('hello')\r\n" % os.fsencode(sys.executable), "./bot.py"),
        ("echo", None, "./echo hello"),
    ],
    ids=["shell", "byte order mark", "no first line", "python", "compiled"],
)
def test_a_program_runs_with_windows_line_ends_and_no_executable_bit(tmp_path, name, content, command):
    with open("/bin/echo", "rb") as compiled:  # noqa: PTH123
        Snapshot("", zipped({name: content or compiled.read()})).unpack(tmp_path)
    assert subprocess.check_output(command, shell=True, cwd=tmp_path) == b"hello\n"


def test_data_and_a_script_that_carries_data_are_left_as_they_are(tmp_path):
    files = {"book.txt": b"a\r\nb\r\n", "app.pyz": b"#!/usr/bin/env python\nPK\x03\x04\0\r\n"}
    Snapshot("", zipped(files)).unpack(tmp_path)
    assert {name: (tmp_path / name).read_bytes() for name in files} == files
    assert not (tmp_path / "book.txt").stat().st_mode & 0o111


def test_the_certificates_of_a_packed_bots_packages_are_no_secret(tmp_path):
    write(tmp_path, BOT | {".packages/certifi/cacert.pem": "x", "key.pem": "x"})
    assert list(read_entry(str(tmp_path)).snapshot.private) == ["key.pem"]


def test_a_league_stores_a_wrapped_upload_so_that_it_starts(tmp_path):
    league = League.create(tmp_path / "league", games=["fortune"])
    version = versions.submit(league, author(league, "ada"), "bot", zipped(under("mybot/") | MAC))
    assert unpacked(versions.entry_of(league, version), tmp_path / "copy") == BOT
