"""A file that an author sends as it is, with no client to pack it."""

import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games import InputError
from delve_runner.packaging.source_uploads import archive_of
from delve_runner.packaging.uploads import read_upload
from tests.runner.test_received_bots import BOT, MAC, under, zipped

CODE = "print('Zoë')\r\n"


def received(name, data):
    snapshot, manifest = read_upload(archive_of(name, data))
    with zipfile.ZipFile(io.BytesIO(snapshot.archive)) as archive:
        return manifest.run, {name: archive.read(name) for name in archive.namelist() if name != "bot.toml"}


@pytest.mark.parametrize("name", ["bot.py", "bot (2).PY", "bot.py.txt", "../mine.py"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_python_file_is_a_bot_however_windows_saved_it(name, encoding, capsys):
    run, files = received(name, CODE.encode(encoding))
    exec(files.pop("bot.py"))
    assert (run, files, capsys.readouterr().out) == ("python bot.py", {}, "Zoë\n")


def test_a_script_that_declares_its_encoding_is_left_alone():
    script = f"# coding: latin-1\n{CODE}".encode("latin-1")
    assert received("bot.py", script)[1] == {"bot.py": script}


@pytest.mark.parametrize(
    ("files", "run", "kept"),
    [
        ({"bot.py": "", "main.py": ""}, "python bot.py", {"bot.py", "main.py"}),
        ({"mybot/main.py": "", "mybot/lib/a.py": ""} | MAC, "python main.py", {"main.py", "lib/a.py"}),
        ({"mybot\\my é.py": "", "mybot\\net.bin": ""}, "python 'my é.py'", {"my é.py", "net.bin"}),
        (under("mybot/") | {"mybot/bot.py": ""}, "sh go", {"go", "bot.py"}),
    ],
)
def test_a_zip_of_python_files_needs_no_manifest(files, run, kept):
    found, stored = received("mybot.zip", zipped(files))
    assert (found, set(stored)) == (run, kept)


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "# None.\nNumPy==1.0\ndelve-arena\ncolorama; sys_platform == 'win32'"},
        {"requirements.txt": "scipy", ".packages/scipy/__init__.py": ""},
        BOT | {"requirements.txt": "scipy"},
    ],
    ids=["the league has them", "it is packed", "it is not Python"],
)
def test_requirements_that_need_no_installing_are_no_obstacle(files):
    assert "requirements.txt" in received("a.zip", zipped({"bot.py": ""} | files))[1]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("bot.py", b"", "'bot.py' is empty"),
        ("bot.py", bytes(range(256)), "not a text file"),
        ("bot.ipynb", b"{}", "neither a .zip nor a .py"),
        ("bot.zip", b"<html>", "not a whole zip"),
        ("a.zip", zipped({"a.py": "", "b.py": ""}), "has a.py, b.py, and nothing says which"),
        ("a.zip", zipped({"bot.cpp": ""}), "has no bot.toml"),
        ("a.zip", zipped({"bot.py": "", "bot.toml.txt": ""}), "Rename 'bot.toml.txt'"),
        ("a.zip", zipped({"bot.py": "", "../out": ""}), "not a plain path"),
        ("a.zip", zipped({"bot.py": "", "requirements.txt": "numpy\nscipy>=1"}), "asks for scipy, but"),
        ("a.zip", zipped({"bot.toml": 'run = "./bot"\npack = "make"'}), "delve bot submit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_play_is_refused_with_its_remedy(name, data, words):
    with pytest.raises(InputError, match=words):
        archive_of(name, data)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_is_refused_or_is_a_whole_upload(changes):
    data = bytearray(zipped({"mybot\\bot.py": CODE, "mybot\\requirements.txt": "numpy"}))
    for at, value in changes:
        data[at % len(data)] = value
    try:
        archive = archive_of("mybot.zip", bytes(data))
    except InputError:
        return
    assert read_upload(archive)[1].run.startswith("python ")
