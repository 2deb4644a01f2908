"""Runs of a game in plain Python, with real bots."""

import shutil

import pytest

from delve_games import GameError, load_game
from delve_games.cache_folder import CACHE_VARIABLE
from delve_tournament import run_tournament
from tests.games.plain.samples import HIGH_CARD, NIM, changed, line_of
from tests.support import delve, make_bot, needs_sandbox, read_rows

PERFECT = """\
import json
from delve_bots import play
play(lambda turn: json.loads(turn.view.json)["sticks"] % 4 or 1)
"""
PERFECT_BY_LINES = """\
import json, sys
for line in sys.stdin:
    print(json.loads(line)["view"]["data"]["sticks"] % 4 or 1, flush=True)
"""
CATCHES_ITS_OWN = """\
import signal
from delve_bots import play

def ring(*_): raise TimeoutError
def descend(state): return state.legal_actions() and descend(state.copy())

def choose(turn):
    signal.signal(signal.SIGALRM, ring)
    try: turn.sample().estimate()
    except TimeoutError:
        try: descend(turn.sample())
        except RecursionError: return 1

play(choose)
"""
PATIENT = {"workers": 1, "move_time": "60s", "start_time": "120s", "seed": 1}


def bot(folder, text, **manifest):
    make_bot(folder, **manifest)
    (folder / "bot.py").write_text(text)
    return str(folder)


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_bots_read_the_view_over_grpc_and_over_lines(tmp_path, sandbox):
    if sandbox:
        needs_sandbox()
    bots = [bot(tmp_path / "grpc", PERFECT), bot(tmp_path / "lines", PERFECT_BY_LINES, protocol="stdio")]
    run_tournament(bots, game=NIM, rounds=2, opening=0, sandbox=sandbox, out=tmp_path / "run", **PATIENT)
    assert [(row["seat"], row["rank"], row["fault"]) for row in read_rows(tmp_path / "run")] == [
        ("0", "1", ""),
        ("1", "2", ""),
    ] * 4


@pytest.mark.slow
def test_a_run_keeps_the_code_so_it_goes_on_and_replays_without_the_folder(tmp_path):
    game, run = changed(tmp_path / "My Game", game=HIGH_CARD), tmp_path / "run"
    run_tournament(["random", "twin=random"], game=game, rounds=5, out=run, **PATIENT)
    before = read_rows(run)
    assert {row["points"] for row in before} == {"-0.25", "-1", "1.5"}
    shutil.rmtree(game)
    elsewhere = {CACHE_VARIABLE: str(tmp_path / "cache")}
    delve("tournament", "--resume", "--out", run, "--rounds=6", "--workers=1", env=elsewhere)
    assert read_rows(run)[: len(before)] == before
    assert len(read_rows(run)) == 24
    assert not (tmp_path / "cache" / "compiled").exists()
    delve("replay", run, "--verify", env=elsewhere)


@pytest.mark.slow
def test_other_workers_get_the_code_and_play_the_same_matches(tmp_path, shared_ray):
    for workers in (1, 2):
        settings = PATIENT | {"workers": workers, "out": tmp_path / str(workers)}
        run_tournament(["random", "twin=random"], game=HIGH_CARD, rounds=20, **settings)
    assert read_rows(tmp_path / "1") == read_rows(tmp_path / "2")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "lines", "words"),
    [
        ("random", "def points(self, state): return [1 / 0]", "ZeroDivisionError"),
        ("random", "max_decisions = 400\ndef apply(self, state, action, rng): pass", "never end"),
        ("mcts", "def copy(self, state): return state.clone()", "as it searched"),
    ],
)
def test_a_mistake_stops_the_run_and_no_bot_is_blamed(tmp_path, first, lines, words):
    game = changed(tmp_path / "game", lines)
    with pytest.raises(GameError) as caught:
        run_tournament([first, "other=random"], game=game, opening=0, out=tmp_path / "run", **PATIENT)
    assert words in str(caught.value)
    assert line_of(game, "def mover" if "never" in words else lines) in str(caught.value)
    assert f"seed {caught.value.seed}" in str(caught.value)
    assert not (tmp_path / "run" / "faults.txt").exists()


@pytest.mark.slow
def test_a_bot_in_a_sandbox_plays_on_past_a_mistake_that_only_its_search_meets(tmp_path):
    needs_sandbox()
    game = changed(tmp_path / "game", "def estimate(self, state): return 1 / 0")
    searcher = bot(
        tmp_path / "bot", "from delve_bots import play\nplay(lambda turn: turn.simulate()[0].actions[0])"
    )
    summary = run_tournament(
        [searcher, "random"], game=game, rounds=2, opening=0, sandbox=True, out=tmp_path / "run", **PATIENT
    )
    assert (summary.faults, len(read_rows(tmp_path / "run"))) == ((), 8)
    assert line_of(game, "1 / 0") in (tmp_path / "run" / "logs" / "bot.log").read_text()


@pytest.mark.slow
def test_a_bots_own_errors_are_not_taken_for_the_games(tmp_path):
    alarm = "def estimate(self, state): import signal; signal.raise_signal(signal.SIGALRM)"
    game, searcher = changed(tmp_path / "game", alarm), bot(tmp_path / "bot", CATCHES_ITS_OWN)
    settings = PATIENT | {"rounds": 1, "opening": 0, "out": tmp_path / "run"}
    assert run_tournament([searcher, "random"], game=game, **settings).faults == ()


def test_what_needs_compiled_rules_says_so():
    with pytest.raises(ValueError, match="--compiled"):
        _ = load_game(NIM).configure().kernel
