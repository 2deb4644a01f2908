"""The conformance suite under a bounds check, and proof that its checks find real faults."""

import itertools
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from delve_games import Playthrough
from delve_games.buffers import EVERYONE
from delve_games.prompts import Choice, Prompt
from tests.games import conformance as check
from tests.games.tiny.registration import FOLDER
from tests.support import ROOT

SUITE = Path(__file__).with_name("test_conformance.py")


def run_suite(*arguments, **environment):
    command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", "--timeout=900", SUITE]
    return subprocess.run(
        [*command, *arguments], env=os.environ | environment, capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_no_game_leaves_its_arrays_under_a_bounds_check():
    result = run_suite(NUMBA_BOUNDSCHECK="1")
    assert result.returncode == 0, result.stdout[-5000:]


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_damaged_input_ends_in_a_result_or_a_clear_error():
    """It is in this file so that it reuses the bounds-checked code that the test above compiled."""
    command = [sys.executable, "-m", "tests.fuzz", "--cases=300"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(re.findall(r": [1-9]\d* accepted, [1-9]\d* refused, 0 failed", done.stdout)) == 7, done.stdout


def test_the_bounds_check_finds_an_overrun_even_after_an_unchecked_run_has_filled_the_cache(tmp_path):
    (metadata := tmp_path / "overrun-1.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text("[delve_arena.games]\noverrun = overrun:Overrun\n")
    path, chosen = os.pathsep.join([str(tmp_path), str(FOLDER)]), "overrun-2 and every_step"
    unchecked = run_suite("-k", chosen, PYTHONPATH=path, NUMBA_BOUNDSCHECK="0")
    assert unchecked.returncode == 0, unchecked.stdout
    checked = run_suite("-k", chosen, PYTHONPATH=path, NUMBA_BOUNDSCHECK="1")
    assert checked.returncode == 1
    assert "IndexError" in checked.stdout


def test_an_observation_that_keeps_a_secret_in_is_found(tiny):
    configuration = tiny.configure(3)
    configuration.kernel.observe = lambda state, seat: state.copy()
    with pytest.raises(AssertionError, match="an observation shows what no event told"):
        check_secrets(configuration)


def test_a_secret_draw_that_is_reported_to_all_is_found(tiny):
    configuration = tiny.configure(3)
    setup = configuration.kernel.setup

    def tell_everyone(rng):
        state, events = setup(rng)
        for event in events:
            event.audience = EVERYONE
        return state, events

    configuration.kernel.setup = tell_everyone
    with pytest.raises(AssertionError, match="an event tells a secret"):
        check_secrets(configuration)


def test_an_event_that_lets_an_old_secret_slip_is_found(tiny):
    configuration = tiny.configure(3)
    apply = configuration.kernel.apply

    def apply_and_leak(state, action, rng):
        die, events = tiny.state_type.over(state).players[0].die, apply(state, action, rng)
        events[0].values[1] = die
        return events

    configuration.kernel.apply = apply_and_leak
    with pytest.raises(AssertionError, match="an event tells a secret"):
        check_secrets(configuration)


@pytest.mark.parametrize(
    ("titles", "complaint"), [(["Go", "Go"], "two choices have one title"), (["Go", " "], "title is empty")]
)
def test_a_title_that_is_repeated_or_empty_is_found(tiny, monkeypatch, titles, complaint):
    choices = [Choice(action, title) for action, title in enumerate(titles)]
    monkeypatch.setattr(tiny, "prompt", lambda configuration, decision: Prompt("Well?", choices))
    with pytest.raises(AssertionError, match=complaint):
        check.check_words(configuration := tiny.configure(3), Playthrough(configuration, 0).state)


def test_words_that_depend_on_more_than_the_observation_are_found(tiny, monkeypatch):
    calls, prompt = itertools.count(), tiny.prompt
    monkeypatch.setattr(tiny, "prompt", lambda *given: replace(prompt(*given), advice=str(next(calls))))
    with pytest.raises(AssertionError, match="the words vary"):
        check.check_words_hold_no_secret(
            configuration := tiny.configure(3), Playthrough(configuration, 0).state
        )


def check_secrets(configuration):
    for seed in range(20):
        opening, first_move, *_ = check.play(configuration.kernel, seed, 1.0)
        check.check_new_secrets_hold(configuration, opening)
        check.check_old_secrets_hold(configuration, first_move, 1)
