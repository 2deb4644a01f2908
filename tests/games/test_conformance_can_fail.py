"""The conformance suite under a bounds check, and proof that its checks find real faults."""

import itertools
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from delve_games import load_game
from delve_games.buffers import EVERYONE
from delve_games.compiled.kernel import Kernel
from delve_games.conformance import check_game
from delve_games.conformance.setups import Setup
from delve_games.prompts import Choice, Prompt
from tests.games.plain.samples import HIGH_CARD, NIM, changed, line_of
from tests.games.tiny.registration import FOLDER
from tests.support import ROOT, delve

SUITE = Path(__file__).with_name("test_conformance.py")


def failures(game, *chosen):
    results = check_game(game, matches=3, chosen=chosen)
    return "\n".join(result.message for result in results if result.status == "failed")


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_no_game_leaves_its_arrays_under_a_bounds_check():
    command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", "--timeout=900", SUITE]
    result = subprocess.run(
        command, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-5000:]


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_damaged_input_ends_in_a_result_or_a_clear_error():
    """It is in this file so that it reuses the bounds-checked code that the test above compiled."""
    command = [sys.executable, "-m", "tests.fuzz", "--cases=300"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(re.findall(r": [1-9]\d* accepted, [1-9]\d* refused, 0 failed", done.stdout)) == 7, done.stdout


@pytest.mark.slow
def test_the_bounds_check_finds_an_overrun_even_after_an_unchecked_run_has_filled_the_cache(tmp_path):
    (metadata := tmp_path / "overrun-1.dist-info").mkdir()
    (metadata / "entry_points.txt").write_text("[delve_arena.games]\noverrun = overrun:Overrun\n")
    path, command = (
        os.pathsep.join([str(tmp_path), str(FOLDER)]),
        ("games", "check", "overrun", "--matches=3"),
    )
    delve(*command, env={"PYTHONPATH": path, "NUMBA_BOUNDSCHECK": "0"})
    checked = delve(*command, env={"PYTHONPATH": path, "NUMBA_BOUNDSCHECK": "1"}, status=1)
    assert "`observe` raises IndexError" in checked.stdout


def test_an_observation_that_keeps_a_secret_in_is_found(tiny, monkeypatch):
    monkeypatch.setattr(Kernel, "observe", lambda kernel, state, seat: state.copy())
    assert "shows a draw that no event told" in failures(tiny, Setup(3, {}))


def test_a_secret_draw_that_is_reported_to_all_is_found(tiny, monkeypatch):
    setup = Kernel.setup

    def tell_everyone(kernel, rng):
        state, events = setup(kernel, rng)
        for event in events:
            event.audience = EVERYONE
        return state, events

    monkeypatch.setattr(Kernel, "setup", tell_everyone)
    assert re.search("An event tells seat . a secret", failures(tiny, Setup(3, {})))


def test_an_event_that_lets_an_old_secret_slip_is_found(tiny, monkeypatch):
    apply = Kernel.apply

    def apply_and_leak(kernel, state, action, rng):
        die, events = tiny.state_type.over(state).players[0].die, apply(kernel, state, action, rng)
        events[0].values[1] = die
        return events

    monkeypatch.setattr(Kernel, "apply", apply_and_leak)
    assert re.search("An event tells seat . a secret", failures(tiny, Setup(3, {})))


def test_draws_that_are_the_same_in_every_match_are_found(tiny, monkeypatch):
    setup = Kernel.setup

    def restart_the_generator(kernel, rng):
        rng.streams[:] = range(len(rng.streams))
        return setup(kernel, rng)

    monkeypatch.setattr(Kernel, "setup", restart_the_generator)
    assert "remembers earlier matches" in failures(tiny, Setup(3, {}))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("title", "complaint"), [("Go", "Two choices have the title 'Go'"), (" ", "is empty")]
)
def test_a_title_that_is_repeated_or_empty_is_found(tiny, monkeypatch, title, complaint):
    def prompt(configuration, decision):
        return Prompt("Well?", [Choice(action, title) for action in decision.details])

    monkeypatch.setattr(tiny, "prompt", prompt)
    assert complaint in failures(tiny, Setup(3, {}))


def test_words_that_depend_on_more_than_the_observation_are_found(tiny, monkeypatch):
    calls, prompt = itertools.count(), tiny.prompt
    monkeypatch.setattr(tiny, "prompt", lambda *given: replace(prompt(*given), advice=str(next(calls))))
    assert "The prompt differs between two states" in failures(tiny, Setup(3, {}))


MISTAKES = {
    "Add a rule that ends it": (NIM, "max_decisions = 50\ndef apply(self, state, action, rng): pass"),
    "and then": (
        NIM,
        "def legal_actions(self, state):\n    self.n = getattr(self, 'n', 0) + 1\n    return [1, self.n + 1]",
    ),
    "Take all chance from `rng`": (
        NIM,
        "def setup(self, rng):\n    self.n = getattr(self, 'n', 0) + 1\n"
        "    return {'sticks': 9 + self.n, 'mover': 0}",
    ),
    "In another process": (
        NIM,
        "def view(self, state, seat): return ''.join(set('abcdefghijklmnopqrstuvwxyz'))",
    ),
    "taken to have no chance": (HIGH_CARD, "has_chance = False"),
    "`seat_counts` has 4": (
        HIGH_CARD,
        "def __init__(self, seats, options):\n    super().__init__(seats, options)\n"
        "    range(4).index(seats)",
    ),
    "seats on one side must get the same": (NIM, "def sides(self): return [0, 0]"),
    "has no text for the mover": (NIM, "def view(self, state, seat): return View('', state)"),
    "well-formed SVG": (NIM, "def picture(self, state, seat): return '<svg>'"),
    "An action in a copy changes the original": (NIM, "def copy(self, state): return state"),
    "each must be from 0 to 1": (NIM, "def estimate(self, state): return [state['sticks'], 0]"),
    "It must not vary": (
        NIM,
        "def features(self, state, seat): return [1] * (1 + state['sticks'])",
    ),
    "changes that seat's view": (HIGH_CARD, "def view(self, state, seat): return str(state[0])"),
    "changes that seat's actions or their labels": (
        HIGH_CARD,
        "def label(self, state, action): return f'{action} against {state[0]}'",
    ),
    "`sample` never changes anything": (HIGH_CARD, "def sample(self, state, seat, rng): return state"),
    "Bots are sent samples": (
        HIGH_CARD,
        "def sample(self, state, seat, rng):\n"
        "    return state[0], tuple(rng.choice((FOLD, STAY)) for _ in state[1])",
    ),
}


@pytest.mark.parametrize("complaint", MISTAKES)
def test_a_mistake_in_a_plain_game_is_found(tmp_path, monkeypatch, complaint):
    game, code = MISTAKES[complaint]
    if complaint != "In another process":  # That check takes most of the time.
        monkeypatch.setattr(
            "delve_games.conformance.any_game.check_matches_repeat_elsewhere", lambda trial: None
        )
    assert complaint in failures(load_game(changed(tmp_path / "game", code, game=game)))


def test_the_command_gives_a_failure_as_sentences_with_the_line_and_the_seed(tmp_path):
    game = changed(tmp_path / "game", "def points(self, state):\n    return state['score']")
    shown = delve("games", "check", game, status=1).stdout
    assert "FAILED   Matches end" in shown
    assert "KeyError: 'score'" in shown
    assert line_of(game, "state['score']") in shown
    assert re.search(r"decision \d+ of the match with seed 1, with 2 seats\.", shown)


@pytest.mark.slow
def test_the_command_passes_a_game_with_no_chance_and_no_secrets():
    report = json.loads(delve("games", "check", NIM, "--json").stdout)
    assert report["passed"]
    skipped = [check["message"] for check in report["checks"] if check["status"] != "passed"]
    assert skipped == ["the game has no secrets", "the game has neither"]
