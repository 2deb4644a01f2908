"""A run keeps measuring luck only where that saves time, and chooses alike every time."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_bots.training.trainer import TrainingStep
from delve_clients.training_display import TrainingProgress, show_training, training_json
from delve_games import load_game
from delve_runner.packaging.entries import read_entries
from delve_tournament import Training, compare, luck_choice, rate, read_run, run_tournament
from delve_tournament.luck_choice import PILOT_SEEDS, after_pilot, least_seconds
from delve_tournament.plan import plan_tournament
from delve_tournament.ratings import fit_ratings
from delve_tournament.runs.store import Store
from delve_tournament.spec import TournamentSpec
from tests.ratings.test_luck import simulate
from tests.support import ROOT

LUCK_SECONDS = 0.008
BOTS = ["greedy:samples=4", "greedy:samples=16"]
SETTINGS = {"seed": 5, "move_time": 60, "workers": 1}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.floats(0, 50), st.floats(1e-4, 10))
def test_luck_is_kept_only_if_it_shortens_the_time_to_a_verdict(saved, seconds):
    pays, choice = after_pilot(saved, seconds, LUCK_SECONDS)
    speed = saved * seconds / (seconds + LUCK_SECONDS)
    assert pays <= (speed > 1)
    assert pays >= (speed > 1.2)
    assert ("no longer" in choice.reason) != pays


def test_a_small_saving_pays_between_slow_bots_and_not_between_quick_ones():
    quick, slow = (
        least_seconds(load_game("fortune").configure(), read_entries([bot]), {0: 100})
        for bot in (BOTS[0], "mcts:time=10ms")
    )
    assert (after_pilot(1.5, quick, LUCK_SECONDS)[0], after_pilot(1.5, slow, LUCK_SECONDS)[0]) == (
        False,
        True,
    )
    assert "takes over 16 ms" in after_pilot(1.5, quick, LUCK_SECONDS)[1].reason


@pytest.mark.parametrize(
    ("given_settings", "is_measured", "reason"),
    [
        ({}, True, "until each bot has played"),
        ({"luck": False}, False, None),
        ({"bots": ["random", "greedy"]}, False, "play at random"),
        ({"bots": ["random", "random"], "luck": True}, True, None),
        ({"components": ROOT / "benchmarks" / "other_fortune.toml"}, False, "no shipped network fits"),
    ],
)
def test_a_new_run_says_what_it_chose_unless_it_was_told(given_settings, is_measured, reason):
    plan = plan_tournament(TournamentSpec.gather(None, given_settings))
    assert (plan.luck is not None) == is_measured
    assert reason in plan.luck_choice.reason if reason else plan.luck_choice is None


@pytest.mark.slow
def test_a_tournament_keeps_luck_between_good_bots_at_fortune(tmp_path):
    summary = run_tournament(BOTS, rounds=PILOT_SEEDS + 2, out=tmp_path, **SETTINGS)
    assert summary.ratings.variance_saved > 3
    assert summary.notes[0].startswith("Luck is measured, since that saves time")


@pytest.mark.slow
@pytest.mark.parametrize(("asked", "measured"), [({}, 2), ({"luck": True}, 6)])
def test_the_luck_of_a_match_against_random_is_measured_only_if_that_is_asked(tmp_path, asked, measured):
    summary = run_tournament(["random", *BOTS], rounds=1, out=tmp_path, **SETTINGS, **asked)
    with Store.read(tmp_path) as store:
        assert store.value("SELECT count(luck) FROM seats WHERE seat = 0") == measured
    assert summary.ratings["random"].adjusted_score is not None


@pytest.mark.slow
def test_a_comparison_that_drops_luck_stops_measuring_it_and_rests_on_raw_scores(tmp_path, monkeypatch):
    monkeypatch.setattr(luck_choice, "RERUN_SECONDS", 10.0)
    compare(*BOTS, rounds=30, elo0=-1, elo1=1, out=tmp_path / "run", **SETTINGS)
    compare(rounds=PILOT_SEEDS + 1, out=tmp_path / "run", resume=True, workers=1)
    summary = compare(rounds=PILOT_SEEDS + 5, out=tmp_path / "run", resume=True, workers=1)
    assert (summary.comparison.adjusted, summary.comparison.rounds) == (None, PILOT_SEEDS + 5)
    assert summary.ratings == rate(summary.folder, luck=False)
    assert read_run(summary.folder).notes[0].startswith("Luck is no longer measured")
    with Store.read(summary.folder) as store:
        assert store.value("SELECT max(round) FROM seats WHERE luck NOTNULL") == PILOT_SEEDS


@pytest.mark.slow
def test_a_resume_does_not_stop_on_a_raw_verdict_from_within_the_pilot(tmp_path):
    compare(
        "random", BOTS[0], rounds=PILOT_SEEDS + 1, elo0=-600, elo1=-599, luck=False, out=tmp_path, **SETTINGS
    )
    with Store(tmp_path, writable=True) as store:  # These hypotheses are told apart in twenty rounds.
        plan, matches = store.plan(), store.matches
        store.save_plan(
            replace(
                plan, test=replace(plan.test, elo0=0, elo1=50), luck_choice=after_pilot(0, 1, LUCK_SECONDS)[1]
            )
        )
    assert matches == 2 * (PILOT_SEEDS + 1)
    comparison = compare(out=tmp_path, resume=True, workers=1).comparison
    assert (comparison.verdict, comparison.rounds) == ("H0", PILOT_SEEDS)


@pytest.mark.parametrize(("luck", "is_explained"), [(0.0, False), (-0.6, True), (0.7, True)])
def test_a_rating_explains_a_score_outside_0_to_100_percent(luck, is_explained):
    results = simulate(0, 60, explained=0)
    ratings = fit_ratings(replace(results, luck=luck * (results.player == 0)))
    assert (not 0 <= ratings["a"].adjusted_score <= 1) == is_explained
    assert any("above 100%" in note for note in ratings.notes) == is_explained


@pytest.mark.parametrize(("score", "is_explained"), [(1.0, False), (0.0, False), (1.04, True), (-0.02, True)])
def test_training_explains_a_score_outside_0_to_100_percent(tmp_path, capsys, score, is_explained):
    steps = TrainingStep(1, 10, 1.0, 0.1, 0.5, 0.1), TrainingStep(2, 20, 2.0, 0.1, score, 0.1)
    with TrainingProgress() as progress:
        for done in (1, 2):
            progress.note(training := Training(tmp_path, "fortune", steps[:done], 20))
    show_training(training)
    shown = capsys.readouterr()
    for text in (shown.out, shown.err, (tmp_path / "curve.html").read_text(), str(training_json(training))):
        assert ("above 100%" in " ".join(text.split())) == is_explained
    assert is_explained or "-1%" not in shown.out
