"""`delve tune`, with real bots."""

import contextlib
import json
import re
import sqlite3

import pytest

from delve_games import DelveError
from delve_games.errors import InputError
from delve_tournament import tune
from tests.support import ROOT, Background, delve, make_bot, wait_for
from tests.tournament.tuning.bots import make_tunable


def query(folder, sql):
    with contextlib.suppress(sqlite3.Error):
        address = f"file:{folder / 'tuning.db'}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as db:
            return db.execute(sql).fetchall()
    return []


@pytest.mark.slow
def test_a_killed_tuning_goes_on_to_the_same_end_as_an_unbroken_one_on_two_workers(tmp_path, shared_ray):
    bot, out = make_tunable(tmp_path / "bot"), tmp_path / "out"
    words = [bot, "--matches=120", "--seed=1", "--move-time=1m", "--workers=1", f"--out={out}"]
    with Background("tune", *words) as running:
        wait_for(lambda: len(query(out, "SELECT * FROM matches")) > 20 or running.process.poll() is not None)
    assert 20 < len(query(out, "SELECT * FROM matches")) < 120
    (tmp_path / "bot" / "bot.py").write_text("# Edited.\n" + (tmp_path / "bot" / "bot.py").read_text())
    done = delve("tune", f"--out={out}", "--resume", "--workers=1", "--json")
    result = json.loads(done.stdout)
    assert "bot has changed since the tuning began" in done.stderr
    assert "120/120 matches" in done.stderr
    assert result["best"]["care"] > 0.7
    assert result["gap"]["elo"] > result["gap"]["low"] > 0
    assert result["bot"] == f"{bot}:care={result['best']['care']}"
    assert any(luck for (luck,) in query(out, "SELECT luck FROM matches"))
    assert [log.read_text() for log in out.glob("logs/*")] == ["", ""]  # No process met a seed twice.
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")))
    assert documented >= result.keys()

    unbroken = tune(bot, matches=120, seed=1, move_time=60, workers=2, out=tmp_path / "unbroken")
    assert query(unbroken.folder, "SELECT * FROM matches") == query(out, "SELECT * FROM matches")
    assert (unbroken.best, unbroken.gap.elo) == (result["best"], result["gap"]["elo"])


@pytest.mark.slow
def test_a_value_that_crashes_the_bot_loses_and_is_named(tmp_path):
    bot = make_tunable(tmp_path / "bot", "calm", "cross")
    tuning = tune(
        f"{bot}:care=0.0",
        bots="random",
        matches=80,
        seed=1,
        move_time=60,
        luck=False,
        workers=1,
        out=tmp_path / "out",
    )
    assert (tuning.best, tuning.bot) == ({"mood": "calm"}, f"{bot}:care=0.0,mood=calm")
    assert [(each.score > 0, each.faults) for each in tuning.candidates] == [(True, 0), (False, 20)]
    assert tuning.gap.low < tuning.gap.elo == 0 < tuning.gap.high
    assert re.search(
        r"lost 20 matches by a fault. The first, with mood=cross: .*It is cross", tuning.notes[-1], re.S
    )


@pytest.mark.slow
def test_a_bot_that_fails_with_its_defaults_is_stopped_early_and_can_be_mended_in_place(tmp_path):
    bot, out = make_tunable(tmp_path / "bot", "cross", "absent"), tmp_path / "out"
    with pytest.raises(DelveError, match=r"(?s)the first 5 matches all ended in a fault.*It is cross"):
        tune(bot, bots="random", seed=1, move_time=60, luck=False, workers=1, out=out)
    with pytest.raises(DelveError, match="before it joined the server"):
        tune(f"{bot}:mood=absent", bots="random", luck=False, workers=1, out=out)


@pytest.mark.parametrize(
    ("suffix", "settings", "problem"),
    [
        (":crae=0.5", {}, "no option 'crae'. Did you mean 'care'"),
        (":care=0.5", {}, "Every option of .* is given a value"),
        ("", {"matches": 39}, "at least 40 here"),
        ("", {"matches": 10**9}, "matches: should be less than"),
        ("", {"rounds": 5}, "rounds: unknown key"),
        ("", {"resume": True, "out": None}, "Give it with --out"),
    ],
)
def test_bad_settings_are_refused_before_a_folder_is_made(tmp_path, suffix, settings, problem):
    with pytest.raises(InputError, match=problem):
        tune(make_tunable(tmp_path / "bot") + suffix, **{"out": tmp_path / "out"} | settings)
    assert not (tmp_path / "out").exists()


def test_a_bot_with_nothing_to_tune_is_told_how_to_declare_options(tmp_path):
    with pytest.raises(InputError, match=r"no option with a range(.|\n)*\[options\]"):
        tune(make_bot(tmp_path / "plain"))
    with pytest.raises(InputError, match="mcts is built in"):
        tune("mcts")
    with pytest.raises(InputError, match="Name the bot to tune"):
        tune()
    with pytest.raises(InputError, match="holds no tuning to resume"):
        tune(out=tmp_path / "out", resume=True)
