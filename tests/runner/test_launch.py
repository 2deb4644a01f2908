"""Reading a BOT, and copying its folder."""

import asyncio
import contextlib
import fcntl
import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from delve_games import InputError
from delve_runner.packaging import snapshot
from delve_runner.packaging.entries import read_entries, read_entry
from delve_runner.packaging.snapshot import Snapshot
from delve_runner.processes.in_use import is_in_use, mark_in_use
from delve_runner.processes.installation import Installation
from delve_runner.processes.process import BotProcess
from tests.support import MARK, cancel_until_done, delve, make_bot, marked, wait_for


def git(folder, *words):
    settings = "user.name=test", "user.email=test@example.org", "protocol.file.allow=always"
    flags = [word for setting in settings for word in ("-c", setting)]
    subprocess.run(["git", "-C", folder, *flags, *words], check=True, capture_output=True)


def commit(folder, *flags):
    for words in (["init"], ["add", *flags, "."], ["commit", "-m", "Next"]):
        git(folder, *words)


def write(folder, files):
    """A Path among the contents makes a link."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (folder / name).symlink_to(content)
        else:
            (folder / name).write_text(content)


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
    commit(tmp_path / "repo")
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


def test_a_folder_that_is_too_large_is_refused(tmp_path):
    make_bot(tmp_path)
    os.truncate(tmp_path / "bot.py", snapshot.MAX_BYTES + 1)
    with pytest.raises(InputError, match=r"(?s)over the limit.*largest files are bot.py"):
        Snapshot.take(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["sub", "mono/a"])
def test_a_commit_with_a_submodule_or_a_link_plays_as_its_working_copy(tmp_path, bot):
    subprocess.run(["sh", Path(__file__).with_name("make-git-bots.sh")], cwd=tmp_path, check=True)
    then, now = read_entries([f"{bot}@HEAD", bot], base=tmp_path)
    assert then.snapshot.digest == now.snapshot.digest
    flags = f"--bot=./{bot}@HEAD", f"--bot=./{bot}", "--seed=1", "--move-time=1m"
    assert "crash" not in delve("match", *flags, cwd=tmp_path).stdout


def test_a_commit_is_read_whole_and_with_nothing_of_the_working_copy(tmp_path):
    repo, lib = tmp_path / "repo", tmp_path / "lib"
    write(tmp_path, {"lib/tactics": "then", "outside": "out"})
    commit(lib)
    folder = Path(make_bot(repo / "bot"))
    files = {
        ".gitattributes": "kept export-ignore\nstamp export-subst\n",
        "bot/kept": "then",
        "bot/stamp": "$Format:%H$",
        "bot/chain": Path("../common/next"),
        "bot/whole": repo / "common" / "last",
        "bot/into": Path("../vendor/tactics"),
        "bot/out": Path("../../outside"),
        "common/next": Path("last"),
        "common/last": "then",
    }
    write(repo, files)
    git(repo, "init")
    for place in ("vendor", "bot/own"):
        git(repo, "submodule", "add", lib, place)
    commit(repo)
    expected = unpacked(read_entry(str(folder)), tmp_path / "expected")
    assert {"kept", "stamp", "chain", "whole", "into", "out", "own/tactics"} < expected.keys()
    git(repo, "rm", "bot/own")
    write(repo, dict.fromkeys(["bot/kept", "common/last", "vendor/tactics"], "now"))
    index = (repo / ".git" / "index").read_bytes()
    assert unpacked(read_entry(f"{folder}@HEAD"), tmp_path / "then") == expected
    assert (repo / ".git" / "index").read_bytes() == index
    shutil.rmtree(repo / ".git" / "modules")
    with pytest.raises(InputError, match="submodule bot/own"):
        read_entry(f"{folder}@HEAD")


def test_a_link_to_a_file_that_was_never_committed_is_named(tmp_path):
    folder = make_bot(tmp_path / "bot")
    write(tmp_path, {".gitignore": "data", "data/net": "x", "bot/net": Path("../data/net")})
    commit(tmp_path)
    with pytest.raises(InputError, match="link bot/net leads to a file that is not in that commit"):
        read_entry(f"{folder}@HEAD")


def test_a_folder_keeps_the_digest_that_stored_runs_have_for_it(tmp_path):
    write(tmp_path, {"bot.toml": 'run = "x"', ".env": "A=1", "a/b": "1", "a.b": "2", "a-b": "3"})
    (tmp_path / "empty").mkdir()
    assert read_entry(str(tmp_path)).snapshot.digest == "e9a4ccbc32acd533"


def test_a_build_is_not_given_the_authors_token(tmp_path):
    entry = read_entry(make_bot(tmp_path, build="env > seen"))
    environment = os.environ | {"DELVE_TOKEN": "dlv_secret", "OTHER": "given"}
    with contextlib.closing(Installation(f"test-{os.getpid()}", environment, games=())) as installation:
        asyncio.run(installation.prepare(entry))
        seen = (installation.home(entry) / "seen").read_text()
    assert ("OTHER=given" in seen, "dlv_secret" in seen) == (True, False)


def test_a_file_is_in_use_until_its_last_user_leaves_even_on_nfs(tmp_path, monkeypatch):
    flock = fcntl.flock

    def flock_as_on_nfs(file, kind):
        assert file.writable() if kind & fcntl.LOCK_EX else file.readable()
        flock(file, kind)

    monkeypatch.setattr(fcntl, "flock", flock_as_on_nfs)
    (path := tmp_path / "users").touch()
    with mark_in_use(path):
        with mark_in_use(path):
            assert is_in_use(path)
        assert is_in_use(path)
    assert not is_in_use(path)


def test_a_running_bots_output_is_taken_in_whole_lines(tmp_path):
    async def run():
        command = ["/bin/sh", "-c", r"printf 'one\ntwo'; exec sleep 600"]
        with contextlib.closing(await BotProcess.start(command, tmp_path, os.environ)) as process:
            await asyncio.to_thread(wait_for, lambda: process.log_tail() == "one\ntwo")
            while_running = process.take_output()
            await process.stop(0)
            return while_running, process.take_output(), process.take_output()

    assert asyncio.run(run()) == ("one\n", "two\n", "")


@pytest.mark.parametrize("leaves", ["while_stopping_it", "with_the_event_loop"])
def test_a_process_has_gone_once_its_owner_is_cancelled(leaves, tmp_path):
    environment = os.environ | {MARK: (mark := uuid.uuid4().hex)}

    async def run():
        process = await BotProcess.start(["/bin/sh", "-c", "echo up; exec sleep 600"], tmp_path, environment)
        with contextlib.closing(process):
            await asyncio.to_thread(wait_for, process.log_tail)
            if leaves == "while_stopping_it":
                stopping = asyncio.create_task(process.stop(600))
                await asyncio.sleep(0)
                await cancel_until_done(stopping)
                assert process.ended.done()
        return process._reaper

    assert asyncio.run(run()).returncode is not None
    assert not marked(mark)


def test_a_start_that_is_cancelled_leaves_no_process(tmp_path):
    environment = os.environ | {MARK: (mark := uuid.uuid4().hex)}

    async def run():
        starting = asyncio.create_task(BotProcess.start(["/bin/sleep", "600"], tmp_path, environment))
        while not marked(mark):
            await asyncio.sleep(0)
        await cancel_until_done(starting)
        assert not marked(mark)

    asyncio.run(run())
