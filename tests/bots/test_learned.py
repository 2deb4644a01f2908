"""The network, its weights, the bots that play by it, and the measuring of luck."""

import math
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.levels import Watched
from benchmarks.selfplay import Playout, play, scores
from delve_bots.builtin import LEARNED_SAMPLES, Expert, built_in
from delve_bots.learned.luck import Luck
from delve_bots.learned.network import Evaluator
from delve_bots.learned.policy import Learned
from delve_bots.learned.shape import ODDS_SCALE, WINS, layer_shapes, policy_inputs
from delve_bots.learned.weights import Weights, shipped, with_notes
from delve_bots.training.experience import Decision, Experience, Positions, ReplayBuffer
from delve_bots.training.learner import log_odds, logits
from delve_games import InputError, Playthrough, load_game
from delve_games.buffers import ActionFeatures, Features
from delve_games.uncharted.records import State
from delve_runner.packaging.entries import read_entry
from tests.bots.test_search import POSITIONS, choices, observations
from tests.support import ROOT

FORTUNE = load_game("fortune")
GAMES = ["fortune", "uncharted"]
OTHER_SET = FORTUNE.read_components(ROOT / "benchmarks" / "other_fortune.toml")


def scrambled(game):
    rng = np.random.default_rng(0)
    shapes = layer_shapes(game.feature_count + game.extra_feature_count, policy_inputs(game))
    return {name: rng.normal(0, 0.12, shape).astype(np.float32) for name, shape in shapes.items()}


@pytest.mark.parametrize(("name", "seats"), [("fortune", 2), ("fortune", 5), ("uncharted", 4)])
def test_the_compiled_network_is_the_one_that_is_trained(name, seats):
    configuration = load_game(name).configure(seats)
    kernel, sides, layers = configuration.kernel, list(configuration.sides), scrambled(configuration.game)
    state, extra = play_on(configuration, 40).state, Features.new()
    if kernel.rules.settle:
        kernel._call("settle", state)
    kernel._call("extra_features", state, 0, extra)
    estimate, odds = np.array(kernel.estimate(state)), np.zeros(8)
    odds[sides] = np.log(estimate / (1 - estimate)) / ODDS_SCALE
    inputs = np.concatenate([kernel.features(state, 0), odds, extra.values[: extra.count]], dtype=np.float32)
    expected = 1 / (
        1 + np.exp(-np.array(log_odds(layers, inputs[None], configuration.game.feature_count)[0]))
    )
    assert Evaluator(configuration, layers, viewpoints=1).values(state) == pytest.approx(
        expected[sides], abs=1e-5
    )
    wins = expected[WINS:] / expected[WINS:][sides].sum() if len(set(sides)) > 2 else expected
    assert Evaluator(configuration, layers, WINS, 1).values(state) == pytest.approx(wins[sides], abs=1e-5)
    assert Evaluator(configuration, {}).values(state) == pytest.approx(estimate, abs=1e-5)


@pytest.mark.parametrize("name", GAMES)
def test_the_compiled_policy_is_the_one_that_is_trained(name):
    configuration = load_game(name).configure()
    layers, game = scrambled(configuration.game), configuration.game
    player = Learned(configuration, layers, samples=1)
    for observation in observations(configuration, 8):
        rating, described = player.rate(observation, 0, math.inf), ActionFeatures.new()
        legal = configuration.kernel._legal(observation)
        legal.actions[: legal.count] = rating.actions
        configuration.kernel._call("action_features", observation, legal, described)
        buffer, count = ReplayBuffer(1, 1, policy_inputs(game)), described.count
        parts = described.ends[: described.rows], described.indices[:count], described.values[:count]
        buffer.add(
            [Experience(Positions(np.zeros((0, 1)), np.zeros((0, 1))), [Decision(*parts, rating.logits)])]
        )
        features, first_rows, expected = next(buffer.decisions(1, 256, np.random.default_rng(0)))
        is_action = ~np.isnan(expected)
        found = np.array(logits(layers, features.astype(np.float32), first_rows))[is_action]
        assert found - np.logaddexp.reduce(found) == pytest.approx(expected[is_action], abs=2e-3)


def play_on(configuration, decisions, seed=1):
    match = Playthrough(configuration, seed)
    while len(match.actions) < decisions and not match.over:
        match.apply(configuration.kernel.playout_action(match.state, Playthrough(configuration, 0).rng))
    return match


@pytest.mark.parametrize("name", GAMES)
def test_the_shipped_weights_fit_every_seat_count_and_say_what_made_them(name):
    game, weights = load_game(name), shipped(name)
    weights.check_fit(game)
    assert [weights.misfit(game.configure(seats)) for seats in game.seat_counts] == [None] * len(
        game.seat_counts
    )
    assert weights.origin.command.startswith("delve train ")
    assert len(weights.dumps()) < 2_000_000


@pytest.mark.slow
def test_playing_loads_no_jax():
    code = """import sys
from delve_bots.builtin import built_in
from delve_games import load_game
built_in("expert", {}).policy(load_game("fortune").configure())
sys.exit("jax" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def edited(layers=None, **notes):
    weights = shipped("fortune")
    return with_notes({**weights.layers, **(layers or {})}, weights.origin.model_dump(mode="json") | notes)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"", "holds no weights"),
        (lambda: edited()[:-100], "holds no weights"),
        (lambda: with_notes({}, []), "holds no weights"),
        (lambda: edited(version=3), "newer Delve Arena"),
        (lambda: edited(game="uncharted"), "is for the game 'uncharted'"),
        (lambda: edited(rules_version=0), "another version"),
        (lambda: edited(features_version=0), "another version"),
        (lambda: edited(version=1), "damaged"),
        (lambda: edited(feature_count=5000), "damaged"),
        (lambda: edited({"last_bias": np.full(16, np.nan, np.float32)}), "damaged"),
        (lambda: edited({"last_bias": np.zeros(16)}), "damaged"),
    ],
)
def test_weights_that_do_not_fit_are_refused(tmp_path, make, words):
    (tmp_path / "mine").write_bytes(make())
    with pytest.raises(InputError, match=f"mine .*{words}"):
        read_entry("learned:weights=mine", base=tmp_path).check_configuration(FORTUNE.configure())


def test_other_components_or_seats_give_a_warning():
    assert read_entry("learned").check_configuration(FORTUNE.configure(3, {"scrolls": True})) is None
    assert "other components" in read_entry("learned").check_configuration(
        FORTUNE.configure(2, {}, OTHER_SET)
    )
    assert "number of seats" in Weights.loads(edited(seats=[2]), source="").misfit(FORTUNE.configure(3))


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(("bot", "options"), [("learned", {}), ("learned", {"sims": 60}), ("easy", {})])
def test_an_answer_is_legal_and_depends_on_the_observation_and_the_seed_alone(name, bot, options):
    configuration = load_game(name).configure()
    used, fresh = (built_in(bot, options).policy(configuration) for _ in range(2))
    seen = observations(configuration, 6)
    answers = [used.choose(observation, 5, math.inf) for observation in seen]
    assert answers[::-1] == [fresh.choose(observation, 5, math.inf) for observation in seen[::-1]]
    assert all(a in configuration.kernel.legal_actions(o) for a, o in zip(answers, seen, strict=True))


@pytest.mark.slow
def test_the_network_beats_greedy_at_fortune():
    configuration = FORTUNE.configure()
    policies = [built_in(bot, {}).policy(configuration) for bot in ("learned", "greedy")]
    raw, luck = scores(configuration, policies, range(60))
    assert (raw - luck).mean() > 0.52
    assert raw.mean(axis=1).var() > 5 * (raw - luck).mean(axis=1).var()


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_easy_loses_to_the_obvious_plan_with_no_absurd_move(name):
    configuration = load_game(name).configure()
    easy = Watched(built_in("easy", {}).policy(configuration), configuration)
    raw, luck = scores(configuration, [easy, Playout(configuration)], range(25))
    assert (raw - luck).mean() < 0.5
    assert easy.absurd < easy.moves / 500


@pytest.mark.parametrize(("position", "right"), POSITIONS.values(), ids=POSITIONS)
def test_a_large_enough_search_overrules_a_bad_network(position, right):
    table = position()
    layers = scrambled(FORTUNE)
    player = Learned(
        table.configuration, layers | {"logit": 20 * layers["logit"]}, samples=8, simulations=20_000
    )
    assert choices(player, table.configuration, table.state, seeds=[0]) <= set(right.split("|"))


@pytest.mark.slow
def test_the_overlord_reads_the_goal_from_what_the_heroes_do():
    configuration = load_game("uncharted").configure()
    evaluator, kernel = Evaluator(configuration, shipped("uncharted").layers), configuration.kernel
    player, plain = built_in("learned", {"samples": 4}).policy(configuration), Evaluator(configuration, {})

    def goal(state):
        return configuration.components.events[State.over(state).goal_card].goal

    shares = []
    for seed in range(30):
        match = Playthrough(configuration, seed)
        while not match.over and State.over(match.state).rounds < 6:
            state = match.state.copy()
            match.apply(player.choose(kernel.observe(state, match.mover), seed, math.inf))
        guesses = (each.likely_states(kernel.observe(state, 1), 1, 64) for each in (evaluator, plain))
        shares.append([np.mean([goal(guess) == goal(state) for guess in found]) for found in guesses])
    inferred, at_random = np.mean(shares, axis=0)
    assert inferred > 1.25 * at_random


def test_with_other_components_the_levels_leave_the_network_out():
    configuration = FORTUNE.configure(2, {}, OTHER_SET)
    settings = {"samples": LEARNED_SAMPLES, "simulations": Expert.simulations_without_network}
    expert, without = Expert().policy(configuration), Learned(configuration, None, **settings)
    for observation in observations(configuration, 5):
        assert expert.advise(observation, 1) == without.advise(observation, 1)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.slow
def test_luck_averages_nothing_even_by_a_bad_network(name):
    configuration = load_game(name).configure()
    estimator = Luck(configuration, scrambled(configuration.game), reruns=4)
    luck = [estimator.of(seed, play(configuration, [None, None], seed)[0].actions)[0] for seed in range(400)]
    assert np.std(luck) > 0.1
    assert abs(np.mean(luck)) < 3 * np.std(luck) / math.sqrt(len(luck))


def test_the_luck_of_one_draw_is_its_value_less_the_mean_of_all_that_could_come():
    configuration, layers = FORTUNE.configure(), shipped("fortune").layers
    values, estimator = Evaluator(configuration, layers).values, Luck(configuration, layers, reruns=4000)
    mean = np.mean([values(Playthrough(configuration, seed).state)[0] for seed in range(4000)])
    luckiest = max(range(20), key=lambda seed: values(Playthrough(configuration, seed).state)[0])
    expected = values(Playthrough(configuration, luckiest).state)[0] - mean
    assert expected > 0.02
    assert estimator.of(luckiest, [])[0] == pytest.approx(expected, abs=0.005)
