"""`--sandbox` runs nothing of a stranger's bot outside a sandbox. The bots try the test's own files."""

import asyncio
import contextlib
import json
import re
from pathlib import Path

import pytest

from delve_games import DelveError, InputError
from delve_games.errors import HarnessError
from delve_runner.packaging.entries import read_entry
from delve_runner.processes.installation import Installation
from delve_runner.sandbox import bubblewrap
from delve_tournament import compare, play_match, run_tournament, tune
from delve_tournament.plan import plan_tournament
from delve_tournament.runs.store import Store
from delve_tournament.runs.stored_plan import entry_from_json
from delve_tournament.single_match import SingleMatch
from delve_tournament.spec import TournamentSpec
from tests.runner.test_launch import commit, git, unpacked, write
from tests.runner.test_uploads import make_wheel
from tests.support import delve, make_bot, needs_sandbox

QUICK = {"workers": 1, "seed": 1, "move_time": 60, "luck": False}


def stranger(folder):
    """Its build, its pack and its program each try to leave a file beside its folder."""
    marks = {step: folder.parent / f"mark-of-{step}" for step in ("build", "pack", "run")}
    build = f"touch {marks['build']}; mv bot.py built.py"
    make_bot(folder, "prisoner", build=build, pack=f"touch {marks['pack']}", run="python built.py")
    (folder / "plan.json").write_text(json.dumps({"attempts": {"a mark": ["write", str(marks["run"])]}}))
    return str(folder)


def marks(folder):
    return sorted(path.name for path in folder.glob("mark-*"))


@pytest.mark.slow
def test_a_run_keeps_its_sandbox_through_a_resume_and_a_match_played_again(tmp_path):
    needs_sandbox()
    out, bot = tmp_path / "run", stranger(tmp_path / "bot")
    run_tournament(["random", "twin=random"], sandbox=True, rounds=1, out=out, **QUICK)
    run = run_tournament([bot], resume=True, out=out, workers=1)
    assert (run.matches, run.faults) == (6, ())
    assert "attempt a mark failed" in "".join(log.read_text() for log in (out / "logs").iterdir())
    for latest in (False, True):
        assert any(entry.is_untrusted for entry in SingleMatch.from_run(out, 6, latest=latest).entries)
    assert marks(tmp_path) == []
    with pytest.raises(InputError, match="--sandbox differs"):
        run_tournament(resume=True, sandbox=False, out=out, workers=1)
    play_match([bot, "random"], seed=1, move_time=60)
    assert marks(tmp_path) == ["mark-of-build", "mark-of-run"]


@pytest.mark.slow
def test_a_packed_bot_is_handed_over_and_played_by_match_and_compare(tmp_path):
    needs_sandbox()
    make_bot(tmp_path / "mine", "first", pack='cp bot.py "$DELVE_PACK"')
    delve("bot", "pack", tmp_path / "mine", "--out", tmp_path / "mine.zip")
    bots = [tmp_path / "mine.zip", stranger(tmp_path / "bot")]
    done = delve("match", "--sandbox", "--move-time=60s", *(f"--bot={bot}" for bot in bots))
    assert "attempt a mark failed" in done.stdout + done.stderr
    assert compare(*bots, sandbox=True, rounds=1, out=tmp_path / "run", **QUICK).faults == ()
    assert marks(tmp_path) == []


def test_it_is_refused_where_there_is_no_sandbox(tmp_path, monkeypatch):
    monkeypatch.setattr(bubblewrap.shutil, "which", lambda *_, **__: None)
    bots, words = [stranger(tmp_path / "bot"), "random"], "--sandbox cannot be used.*(bubblewrap|Linux)"
    with pytest.raises(HarnessError, match=words):
        run_tournament(bots, sandbox=True, out=tmp_path / "run", **QUICK)
    with pytest.raises(HarnessError, match=words):
        play_match(bots, sandbox=True)
    assert [path.name for path in tmp_path.iterdir()] == ["bot"]


def test_a_link_brings_in_none_of_the_users_files(tmp_path):
    write(tmp_path, {"diary/page": "secret", "bot/page": Path("../diary/page"), "bot/all": Path("../diary")})
    entry = read_entry(make_bot(tmp_path / "bot"), sandbox=True)
    assert sorted(unpacked(entry, tmp_path / "copy")) == ["bot.py", "bot.toml"]
    assert "page (a link out of the folder)" in entry.warnings()[0]
    write(tmp_path, {"bot/data/page": Path("../../diary/page")})
    for name in ("page", "all", "all/page", "data", "*"):
        with pytest.raises(InputError, match="which --sandbox does not follow"):
            read_entry(make_bot(tmp_path / "bot", include=[name]), sandbox=True)


def test_the_commands_in_a_repositorys_settings_are_not_run(tmp_path):
    bot = make_bot(folder := tmp_path / "bot")
    write(folder, {".gitattributes": "* filter=a=b"})
    commit(folder)
    git(folder, "config", "filter.a=b.smudge", f"touch {tmp_path}/mark-of-filter; cat")
    write(folder, {".git/hooks/post-index-change": f"#!/bin/sh\ntouch {tmp_path}/mark-of-hook"})
    (folder / ".git" / "hooks" / "post-index-change").chmod(0o755)
    confined = read_entry(f"{bot}@HEAD", sandbox=True)
    assert marks(tmp_path) == []
    assert read_entry(f"{bot}@HEAD").snapshot.digest == confined.snapshot.digest
    assert marks(tmp_path) == ["mark-of-filter"]


def install(folder, requirements):
    (folder / "requirements.txt").write_text(requirements)
    entry = read_entry(make_bot(folder), sandbox=True)
    with contextlib.closing(Installation(games=())) as installation:
        asyncio.run(installation.prepare(entry))
        return [path.name for path in installation.home(entry).glob(".packages/*.py")]


@pytest.mark.parametrize(
    "line", [".", "-e .", "--find-links .", "-r more.txt", "a @ file:///a.zip", "a===${HOME}"]
)
def test_a_requirement_that_could_run_code_is_refused(tmp_path, line):
    with pytest.raises(
        InputError, match=f"{re.escape(repr(line))}, but --sandbox installs packages only by name"
    ):
        install(tmp_path, line)


@pytest.mark.slow
def test_a_requirement_comes_from_the_users_own_index_and_runs_no_code_of_the_bots(tmp_path, monkeypatch):
    make_wheel(tmp_path, "lantern", "1")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    write(tmp_path, {"bot/pip.py": f"open({str(tmp_path / 'mark-of-pip')!r}, 'w')"})
    assert install(tmp_path / "bot", 'lantern==1\nother; python_version < "3"') == ["lantern.py"]
    assert marks(tmp_path) == []


def test_a_resume_that_would_start_over_does_not_lose_the_sandbox(tmp_path):
    bots = [stranger(tmp_path / "bot"), "random"]
    (out := tmp_path / "run").mkdir()
    with Store(out, writable=True) as store:
        store.save_plan(plan_tournament(TournamentSpec(bots=bots, sandbox=True, luck=False)))
    with pytest.raises(InputError, match="Add --sandbox"):
        run_tournament(bots, resume=True, out=out, **QUICK)
    assert marks(tmp_path) == []


@pytest.mark.slow
def test_a_tuning_that_starts_over_does_not_lose_the_sandbox(tmp_path):
    needs_sandbox()
    (bot := tmp_path / "bot").mkdir()
    (bot / "bot.toml").write_text(
        'run = "python bot.py"\n[options]\nnerve = { default = 0.5, min = 0.0, max = 1.0 }'
    )
    (bot / "bot.py").write_text("from delve_bots import play\nplay(lambda turn: 9999)")
    with pytest.raises(DelveError, match="`delve match --sandbox`"):
        tune(bot, sandbox=True, out=tmp_path / "run", workers=1, luck=False)
    with pytest.raises(InputError, match="Add --sandbox"):
        tune(bot, resume=True, out=tmp_path / "run", workers=1)


@pytest.mark.slow
def test_a_bot_that_its_run_kept_in_a_sandbox_is_not_debugged_outside_it(tmp_path):
    needs_sandbox()
    out, bot = tmp_path / "run", stranger(tmp_path / "bot")
    run_tournament([bot, "random"], sandbox=True, rounds=1, out=out, **QUICK)
    done = delve("bot", "debug", bot, "--run", out, "--match=1", "--decision=0", status=2)
    assert "played in a sandbox" in done.stderr
    assert marks(tmp_path) == []


def test_a_stored_hash_that_names_a_path_is_refused():
    with pytest.raises(InputError, match="damaged"):
        entry_from_json({"hash": "/home/someone"}, lambda digest: b"")
