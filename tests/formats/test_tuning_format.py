"""A stored tuning still opens, shows its result, and goes on."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from delve_clients.report.tuning import write_tuning_page
from delve_clients.tuning_display import show_tuning
from delve_games.errors import InputError
from delve_tournament import tune

SAMPLE = Path(__file__).with_name("samples") / "tuning-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "tuning")


def test_it_gives_the_result_that_it_gave(folder, capsys):
    tuning = tune(out=folder, resume=True)
    assert (tuning.best, tuning.matches) == ({"care": 0.605, "mood": "<b>"}, 60)
    assert tuning.gap.elo == pytest.approx(559.18, abs=0.01)
    show_tuning(tuning, page := write_tuning_page(tuning))
    for text in (capsys.readouterr().out, page.read_text(encoding="utf-8")):
        assert f"care = {tuning.best['care']} (the default, 0.1, is -" in text
        assert "mood = " in text
    assert "&lt;b&gt;" in page.read_text(encoding="utf-8")
    assert "=<b>" not in page.read_text(encoding="utf-8")


@pytest.mark.slow
def test_it_goes_on_with_a_larger_budget_and_is_checked_again(folder):
    before = tune(out=folder, resume=True)
    after = tune(out=folder, resume=True, matches=80, workers=1)
    assert after.candidates[: len(before.candidates)] == before.candidates
    assert after.candidates[-1].generation == before.candidates[-1].generation + 1
    assert after.matches in (79, 80)  # The check plays whole rounds.


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"resume": False}, "Add --resume"),
        ({"seed": 2}, "--seed differs"),
        ({"matches": 50}, "has 60 matches"),
        ({"bots": "greedy"}, "another field"),
        ({"bot": "greedy"}, "the run tunes"),
    ],
)
def test_a_resume_that_would_change_it_is_refused(folder, settings, problem):
    with pytest.raises(InputError, match=problem):
        tune(**{"out": folder, "resume": True} | settings)


def test_one_from_a_newer_version_is_refused_untouched(folder):
    with contextlib.closing(sqlite3.connect(folder / "tuning.db")) as db:
        db.execute("PRAGMA user_version = 999")
    before = (folder / "tuning.db").read_bytes()
    with pytest.raises(InputError, match="Upgrade"):
        tune(out=folder, resume=True)
    assert (folder / "tuning.db").read_bytes() == before
