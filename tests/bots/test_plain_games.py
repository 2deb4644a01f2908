"""The built-in bots, hints and `turn.sample()` on games in plain Python."""

import asyncio
import copy
import dataclasses
import json
import math
import random
import time

import pytest

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1.lobby_pb2 import GetHintResponse
from delve_bots import Turn
from delve_bots.analysis import analyse
from delve_bots.builtin import LEVELS, built_in, playable, usual_opponent
from delve_games import InputError, Playthrough, Replay, load_game
from delve_games.errors import GameError
from delve_games.plain.adapter import plain_logic
from delve_hub import advice
from delve_hub.league import League, versions
from delve_runner.packaging.entries import read_entry
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_server import Clock, messages
from delve_tournament import run_tournament
from delve_tournament.checkup import check_entry
from tests.games.plain.samples import HIGH_CARD, NIM, changed, line_of
from tests.hub.league.builders import admitted, played, record
from tests.support import make_bot, needs_sandbox

PERFECT_ESTIMATE = """def estimate(self, state):
    return [(state["sticks"] % 4 > 0) == (seat == state["mover"]) for seat in range(2)]"""
UNSAMPLED = "openspiel:phantom_ttt"


def position(game, *actions, seed=0, **options):
    match = Playthrough(load_game(game).configure(None, options), seed)
    for action in actions:
        match.apply(action)
    return match


def packed(match):
    logic = plain_logic(match.configuration)
    return logic.pack(logic.sample(match.state, match.mover, random.Random(7)))


def choices(bot, match, seeds=5, **options):
    policy = built_in(bot, options).policy(match.configuration)
    return [policy.choose(packed(match), seed, math.inf) for seed in range(seeds)]


@pytest.mark.parametrize("options", [{}, {"rollout": "random"}, {"rollout": 2}])
def test_mcts_finds_the_winning_move_at_nim(options):
    assert choices("mcts", position(NIM, sticks=10), **options) == [2] * 5


@pytest.mark.parametrize("bot", ["mcts", "hard"])
def test_a_search_blocks_a_win_in_one(bot):
    assert choices(bot, position("openspiel:tic_tac_toe", 0, 5, 1)) == [2] * 5


def test_mcts_repeats_itself_for_a_seed():
    match = position("openspiel:pig(winscore=12)", 0)
    assert choices("mcts", match, 12, sims=8) == choices("mcts", match, 12, sims=8)


def test_mcts_calls_with_the_best_card_and_searches_a_simultaneous_move_blind():
    deals = (position("openspiel:kuhn_poker", 1, seed=seed) for seed in range(50))
    assert choices("mcts", next(each for each in deals if each.view(1).text == "2b")) == [1] * 5
    rock, paper = (choices("mcts", position("openspiel:matrix_rps", first), 8, sims=30) for first in (0, 1))
    assert rock == paper


def test_a_search_takes_more_legal_actions_than_its_buffers_hold(tmp_path):
    game = changed(
        tmp_path / "game",
        "def legal_actions(self, state): return range(100_000, 103_000)",
        "def apply(self, state, action, rng): state.update(sticks=0, mover=action % 2)",
    )
    assert [action % 2 for action in choices("mcts", position(game), 2, sims=60)] == [1, 1]


def test_playouts_stop_when_the_clock_runs_short(tmp_path, monkeypatch):
    """Each ending takes a second of a clock that only the game moves."""
    game = changed(
        tmp_path / "game", "ended = 0", "def points(self, state):\n    Nim.ended += 1\n    return [0, 0]"
    )
    match = position(game, sticks=100)
    policy, rules = built_in("easy", {}).policy(match.configuration), match.configuration.game.plain_type
    monkeypatch.setattr(time, "perf_counter", lambda: rules.ended)
    assert policy.choose(packed(match), 0, 2.0) in match.legal_actions()
    assert rules.ended == 2


@pytest.mark.parametrize("bot", ["greedy", "hard", "expert"])
def test_a_bot_follows_the_games_estimate(tmp_path, bot):
    game = changed(tmp_path / "game", PERFECT_ESTIMATE)
    assert choices(bot, position(game, sticks=99), 2) == [3, 3]


def test_what_a_game_lacks_is_refused_with_the_method_to_add(tmp_path):
    estimated, nim, unsampled = (
        load_game(game).configure() for game in (changed(tmp_path / "game", PERFECT_ESTIMATE), NIM, UNSAMPLED)
    )
    assert playable(estimated) == ["random", "greedy", "mcts", *LEVELS]
    assert playable(unsampled) == ["random"]
    assert list(map(usual_opponent, (estimated, nim, unsampled))) == ["greedy", "mcts:sims=100", "random"]
    for bot, configuration, complaint in (
        ("greedy", nim, r"add the method `estimate\(self, state\)`"),
        ("easy", unsampled, r"add the method `sample\(self, state, seat, rng\)`"),
        ("learned", nim, "needs compiled rules"),
        ("mcts:threads=2", nim, "Leave out the option threads"),
    ):
        with pytest.raises(InputError, match=complaint):
            read_entry(bot).check_configuration(configuration)
    with pytest.raises(InputError, match="add the method `sample"):
        advice.hint(json.dumps(unsampled.to_json()), b"", 0)


def test_a_mistake_that_only_a_search_meets_is_the_games(tmp_path):
    game = changed(tmp_path / "game", "def copy(self, state):\n    return state['twin']")
    with pytest.raises(GameError, match=line_of(game, "twin")):
        built_in("mcts", {}).policy((match := position(game)).configuration).choose(
            plain_logic(match.configuration).pack(match.state), 0, math.inf
        )


def test_a_hint_rates_every_action_and_puts_the_winning_one_first():
    match = position(NIM, sticks=7)
    hint = GetHintResponse.FromString(
        advice.hint(json.dumps(match.configuration.to_json()), packed(match), 0)
    )
    best, *others = hint.actions
    assert (best.label, sorted(each.action for each in others)) == ("take 3 of 7", [1, 2])
    assert best.win_chance > 0.6 > max(each.win_chance for each in others)


@pytest.mark.slow
def test_mcts_beats_random_in_a_tournament(tmp_path):
    out = tmp_path / "run"
    run = run_tournament(
        ["mcts:sims=200", "random"], game=NIM, rounds=10, seed=1, workers=1, move_time=60, out=out
    )
    assert run.faults == ()
    assert run.ratings.standings[0].bot != "random"
    assert run.ratings["random"].score < 0.25


def test_an_analysis_finds_the_move_that_threw_a_win_away():
    configuration = load_game(NIM).configure(None, {"sticks": 3})
    analysis = analyse(Replay(configuration, 0, ("A", "B"), (1, 2), (), (2, 1), (0, 1)))
    assert [(each.decision, each.better_action) for each in analysis.mistakes] == [(0, 3)]
    assert analysis.chances[-1] == (0, 1)


def turn_at(match):
    class Source:
        def configuration(self, configuration_id):
            return messages.configuration(match.configuration)

    data = packed(match) if "mcts" in playable(match.configuration) else b""
    message = pb.Turn(seat=match.mover, legal_actions=match.legal_actions(), packed_observation=data)
    message.view.Pack(match.view(match.mover))
    return Turn.from_message(message, Source())


def test_a_sample_keeps_what_the_seat_knows_and_has_the_methods_of_any_state():
    turn = turn_at(match := position(HIGH_CARD))
    states = [turn.sample() for _ in range(20)]
    assert all(state.view() == match.view(0) for state in states)
    assert len({state.observation(1) for state in states}) > 1
    assert turn.sample(3).view(1) == turn.sample(3).view(1)
    state = states[0]
    assert (state.labels(), [each.action for each in state.details()]) == (["fold", "stay"], [0, 70_000])
    with pytest.raises(ValueError, match="Action 5 is not legal"):
        state.apply(5)
    with pytest.raises(InputError, match="add the method `estimate"):
        state.estimate()
    twin = copy.copy(state)
    assert sum(twin.playout()) == sum(twin.payoffs()) == 1
    assert (twin.over, twin.mover, state.mover) == (True, None, 0)
    with pytest.raises(InputError, match="add the method `sample"):
        turn_at(position(UNSAMPLED)).sample()


@pytest.mark.slow
@pytest.mark.parametrize("game", [HIGH_CARD, "openspiel:kuhn_poker"])
def test_a_bot_in_a_sandbox_samples_with_no_load_on_its_clock(tmp_path, game):
    needs_sandbox()
    entry = dataclasses.replace(read_entry(make_bot(tmp_path / "bot", "plain_sampler")), sandbox=Sandbox())
    checkup = asyncio.run(check_entry(entry, [load_game(game).configure()], Clock(move=60), 60))
    assert checkup.passed, checkup.describe()
    assert "loaded before the clock: True" in checkup.output


@pytest.mark.slow
@pytest.mark.parametrize(("game", "name"), [("fortune", "greedy"), (NIM, "mcts-100"), (UNSAMPLED, "random")])
def test_a_league_is_anchored_by_a_bot_that_can_play_it(tmp_path, game, name):
    League.create(tmp_path / "league", games=[game])
    league = League(tmp_path / "league")
    entry = versions.entry_of(league, versions.by_id(league, versions.GREEDY))
    assert entry.name == name
    assert entry.check_configuration(league.ladders[0].configuration) is None


def test_a_league_with_results_keeps_its_anchor(tmp_path):
    league = League.create(tmp_path / "league", games=["fortune"])
    record(league, *played(admitted(league, "ada"), versions.GREEDY))
    with (league.folder / "league.toml").open("a") as file:
        file.write(f'\n[[ladder]]\ngame = "{UNSAMPLED}"\n')
    with pytest.raises(InputError, match="greedy anchors the league's ratings"):
        League(league.folder)
