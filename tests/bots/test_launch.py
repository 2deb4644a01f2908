"""Reading a BOT, and copying its folder."""

import subprocess

import pytest

from delve_bots.launch import Snapshot, read_entries, read_entry, snapshot
from delve_games import InputError
from tests.support import make_bot


def unpacked(entry, folder):
    entry.snapshot.unpack(folder)
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("text", "name", "options"),
    [
        ("greedy", "greedy", {}),
        (" Greedy ", "greedy", {}),
        ("mcts:sims=50", "mcts:sims=50", {"sims": "50"}),
        ("quick=mcts:sims=50,time=10ms", "quick", {"sims": "50", "time": "10ms"}),
        ("=1+1=random", "=1+1", {}),
        ("plain", "cautious", {}),
        (
            "plain:Max-Depth=3,weights=1,2",
            "cautious:Max-Depth=3,weights=1,2",
            {"max_depth": "3", "weights": "1,2"},
        ),
        ("mine=./plain", "mine", {}),
        ("a=b@c:d", "odd", {}),
        ("twin=a=b@c:d:k=v", "twin", {"k": "v"}),
    ],
)
def test_each_form_of_a_bot(tmp_path, text, name, options):
    make_bot(tmp_path / "plain", name="cautious")
    make_bot(tmp_path / "a=b@c:d", name="odd")
    entry = read_entry(text, base=tmp_path)
    assert (entry.name, entry.options) == (name, options)
    assert read_entry(entry.source).options == options


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("gredy", "Did you mean 'greedy'"),
        ("mcts:sim=5", "Did you mean 'sims'"),
        ("mcts:sims", "KEY=VALUE"),
        ("mcts:sims=0", "sims"),
        ("./nowhere", "There is no folder"),
        ("empty", "has no bot.toml"),
        ("plain/bot.py", "is a file"),
        ("plain@HEAD", "Git says"),
        ("plain:a b=1", "letters, digits"),
        ("=greedy", "A name must be"),
        ("\x1b[2J=greedy", "printable"),
        ("", "neither"),
        ("x" * 5000, "at most"),
    ],
)
def test_a_wrong_bot_is_explained(tmp_path, text, words):
    make_bot(tmp_path / "plain")
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=words):
        read_entry(text, base=tmp_path)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('name = "a"\nrnu = "x"', "rnu: unknown key. Did you mean 'run'"),
        ('name = "a"', "run: this key is missing"),
    ],
)
def test_a_mistake_in_the_manifest_is_named_by_its_key(tmp_path, text, words):
    (tmp_path / "bot.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        read_entry(str(tmp_path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "bot.toml").write_text(
        'Name = \u201cRené\u201d\r\nrun = "x"\r\n', encoding=encoding, newline=""
    )
    assert read_entry(str(tmp_path)).name == "René"


def test_entries_never_share_a_name(tmp_path):
    twins = [make_bot(tmp_path / place, name="twin") for place in "ab"]
    entries = read_entries([*twins, "greedy", "greedy=random"], taken=["twin-2"])
    assert [entry.name for entry in entries] == ["twin", "twin-3", "greedy-2", "greedy"]
    with pytest.raises(InputError, match="Two bots are called 'a'"):
        read_entries(["a=random", "a=greedy"])


def test_a_folder_is_read_as_it_was_at_a_commit(tmp_path):
    folder = make_bot(tmp_path / "repo" / "bots" / "mine", "first")
    git = ["git", "-C", tmp_path / "repo", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*git, *words], check=True)
    committed = read_entry(folder)
    make_bot(tmp_path / "repo" / "bots" / "mine", "moody")
    then, now = read_entries([f"{folder}@HEAD", folder])
    assert (then.name, now.name) == ("mine@HEAD", "mine")
    assert then.snapshot.digest == committed.snapshot.digest != now.snapshot.digest
    with pytest.raises(InputError, match="Git says"):
        read_entry(f"{folder}@--output={tmp_path / 'written'}")
    assert not (tmp_path / "written").exists()


def test_a_copy_follows_links_and_leaves_out_what_no_bot_needs(tmp_path):
    folder = tmp_path / "bot"
    make_bot(folder, "first")
    for name in (".git/HEAD", "runs/a/results.db", "env/pyvenv.cfg", "../shared/weights", "tool"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    (folder / "tool").chmod(0o700)
    (folder / "linked").symlink_to("../shared")
    (folder / "loop").symlink_to(".")
    (folder / "dangling").symlink_to("nowhere")
    files = unpacked(read_entry(str(folder)), tmp_path / "copy")
    assert files.keys() == {"bot.py", "bot.toml", "linked/weights", "tool"}
    assert (tmp_path / "copy" / "tool").stat().st_mode & 0o100


def test_a_folder_that_is_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_BYTES", 10)
    make_bot(tmp_path)
    with pytest.raises(InputError, match="over the limit"):
        Snapshot.take(tmp_path)
