"""`delve bot new`."""

import errno
import os
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import delve_starters
from delve_games.errors import DelveError, InputError
from delve_runner.packaging.entries import read_entry
from delve_starters import LANGUAGES, new_bot
from tests.support import AWKWARD_NAMES, ROOT, delve, needs


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_is_a_bot_with_its_documents_and_the_protocol(tmp_path, language):
    made = new_bot(tmp_path / "deep" / "mine", language)
    files = contents(tmp_path / "deep" / "mine")
    assert read_entry(str(tmp_path / "deep" / "mine")).name == "mine"
    assert b" choose(" in files[made.strategy]
    assert made.strategy.encode() in files["README.md"]
    assert ".gitignore" in files
    assert not [name for name in files if "__pycache__" in name or "lock" in name]
    for name in ("arena", "fortune", "generic", "uncharted"):
        path = f"proto/delve_arena/v1/{name}.proto"
        assert files[path] == (ROOT / path).read_bytes()


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        *((name, name) for name in (*AWKWARD_NAMES, r"back\1slash", "🐉")),
        (" two\nlines ", "two lines"),
        ("x" * 200, "x" * 64),
        ("\t", "bot"),
    ],
)
def test_the_bot_is_named_after_its_folder(tmp_path, folder, name):
    new_bot(tmp_path / folder)
    assert read_entry(str((tmp_path / folder).rename(tmp_path / "moved"))).name == name


def test_the_current_folder_will_do_if_it_is_empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new_bot(".")
    assert read_entry(".").name == tmp_path.name


@pytest.mark.parametrize(
    ("word", "language"), [("TypeScript", "typescript"), ("ts", "typescript"), (" Go", "go"), ("C++", "cpp")]
)
def test_a_language_may_be_written_in_its_usual_ways(tmp_path, word, language):
    assert new_bot(tmp_path, word) == LANGUAGES[language]


@pytest.mark.parametrize(
    ("word", "advice"), [("rsut", "Did you mean 'rust'"), ("cobol", "Choose from: cpp, go, java")]
)
def test_an_unknown_language_gets_a_suggestion(tmp_path, word, advice):
    with pytest.raises(InputError, match=advice):
        new_bot(tmp_path / "mine", word)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("place", "problem"), [(".", "not empty"), ("bot.py", "not a folder"), ("bot.py/mine", "not a folder")]
)
def test_nothing_is_overwritten(tmp_path, place, problem):
    (tmp_path / "bot.py").write_text("mine")
    with pytest.raises(InputError, match=problem):
        new_bot(tmp_path / place)
    assert contents(tmp_path) == {"bot.py": b"mine"}


def test_a_full_disk_leaves_no_half_of_a_bot(tmp_path, monkeypatch):
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        if path.name == "uncharted.proto":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(DelveError, match="No space left"):
        new_bot(tmp_path / "mine", "java")
    assert not list(tmp_path.iterdir())


def test_a_read_only_installation_gives_files_that_can_be_edited(tmp_path):
    installed = shutil.copytree(Path(delve_starters.__file__).parent, tmp_path / "delve_starters")
    for path in installed.rglob("*"):
        path.chmod(0o555 if path.is_dir() else 0o444)
    script = "import delve_starters; delve_starters.new_bot('mine', 'rust'); print(delve_starters.__file__)"
    used = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert used.startswith(str(installed))
    assert all(path.stat().st_mode & stat.S_IWUSR for path in (tmp_path / "mine").rglob("*"))


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "typed"), [("greedy", "delve"), ("it's mine", "../a clone/delve")])
def test_the_command_prints_what_to_type_next(tmp_path, folder, typed):
    done = delve("bot", "new", folder, cwd=tmp_path, env={"DELVE_COMMAND": typed})
    assert f"{folder}/bot.py" in done.stdout
    assert [shlex.split(line) for line in done.stdout.splitlines() if line.startswith("  ")] == [
        [typed, "bot", "check", f"./{folder}"],
        [typed, "tournament", "--bot", f"./{folder}", "--bot", "greedy"],
        [typed, "bot", "submit", f"./{folder}", "--server", "HOST:PORT", "--token", "TOKEN"],
    ]
    assert not done.stderr
    assert "not empty" in delve("bot", "new", folder, cwd=tmp_path, status=2).stderr


def test_the_command_warns_of_a_missing_toolchain(tmp_path):
    done = delve("bot", "new", tmp_path / "mine", "--lang", "java", env={"PATH": str(tmp_path)})
    assert "no java or mvn" in done.stderr
    assert (tmp_path / "mine" / "pom.xml").exists()


@pytest.mark.slow
def test_a_node_that_is_too_old_is_named_when_the_bot_is_made_and_when_it_is_built(tmp_path):
    needs(not LANGUAGES["typescript"].missing_tools(), "Node.js")
    (old := tmp_path / "old.cjs").write_text(
        'Object.defineProperty(process.versions, "node", { value: "16.20.0" });'
    )
    env, sentence = {"NODE_OPTIONS": f'--require "{old}"'}, "needs Node.js 18 or later"
    assert sentence in delve("bot", "new", tmp_path / "mine", "--lang", "ts", env=env).stderr
    assert sentence in delve("bot", "check", tmp_path / "mine", env=env, status=1).stdout
    assert LANGUAGES["typescript"].problem(tmp_path / "mine") is None
