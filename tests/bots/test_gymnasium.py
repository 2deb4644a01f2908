"""The Gymnasium environments, against built-in bots and real bots' processes."""

import copy
import pickle
import uuid

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import SyncVectorEnv

from delve_bots.environments import gymnasium_env, gymnasium_vector_env
from delve_games import DelveError, InputError, load_game
from delve_tournament import play_match
from tests.support import MARK, make_bot, marked, wait_for

GREEDY = "greedy:samples=8"


def finish(env, info):
    """Takes the lowest legal action until the match is over, and returns each observation and reward."""
    history, is_over = [], False
    while not is_over:
        observation, reward, is_over, _, info = env.step(info["action_mask"].argmax())
        assert observation in env.observation_space
        history.append((observation.tobytes(), reward))
    return history


def play(env, seed):
    return finish(env, env.reset(seed=seed)[1])


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("game", "seats"), [("fortune", 2), ("fortune", 4), ("uncharted", 1), ("uncharted", 3)]
)
def test_gymnasiums_own_checker_passes_with_no_warning(game, seats):
    check_env(gymnasium_env(game, seats=seats))


def test_a_match_is_the_one_that_the_arena_plays_and_pays_its_payoff():
    replay = play_match(["random", GREEDY, "random"], players=3, seed=7, move_time=60).replay
    env = gymnasium_env(opponent=[GREEDY, "random"], seat=0, render_mode="ansi")
    env.reset(seed=7)
    assert "seat_0" in env.render()
    match, rewards = env._episodes[0].match, []
    while not match.over:
        assert env.action_masks().nonzero()[0].tolist() == sorted(match.legal_actions())
        rewards.append(env.step(replay.actions[len(match.actions)])[1])
    assert tuple(match.actions) == replay.actions
    assert rewards == [0] * (len(rewards) - 1) + [env.configuration.kernel.outcome(match.state)[0][0]]


def test_the_learner_gets_every_seat_and_sees_no_secret():
    env, seats = gymnasium_env("uncharted"), set()
    kernel = env.configuration.kernel
    for seed in range(8):
        observation, info = env.reset(seed=seed)
        state, seat = env._episodes[0].match.state, info["seat"]
        assert (observation == kernel.features(kernel.observe(state, seat), seat)).all()
        assert (observation != kernel.features(state, seat)).any()
        seats.add(seat)
    assert seats == {0, 1}


@pytest.mark.parametrize("action", [40, -1, 1 << 40])
def test_an_illegal_action_loses_the_match(action):
    env = gymnasium_env(seat=0)
    env.reset(seed=0)
    _, reward, is_over, _, info = env.step(action)
    assert (reward, is_over, info["illegal_action"]) == (0, True, True)
    with pytest.raises(InputError, match="Call reset"):
        env.step(0)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: gymnasium_env(opponent="gredy"), "Did you mean 'greedy'"),
        (lambda: gymnasium_env(opponent="mcts:sim=3"), "sims"),
        (lambda: gymnasium_env(opponent=["random"], seats=3), "2 other seats"),
        (lambda: gymnasium_env(seat=2), "seat must be from 0 to 1"),
        (lambda: gymnasium_env(render_mode="rgb_array"), "render_mode"),
        (lambda: gymnasium_env(load_game("fortune").configure(), seats=3), "its own seats"),
        (lambda: gymnasium_env().step(0), "Call reset"),
        (lambda: gymnasium_vector_env(num_envs=0), "num_envs"),
        (lambda: gymnasium_vector_env(num_envs=2).step([0]), "2 whole numbers"),
    ],
)
def test_a_wrong_argument_is_named(make, words):
    with pytest.raises(InputError, match=words):
        make()


def roll(envs, infos, steps):
    history = []
    for _ in range(steps):
        *arrays, infos = envs.step(infos["action_mask"].argmax(axis=1))
        history.append([array.tolist() for array in (*arrays, infos["seat"])])
    return history, infos


def test_the_vector_form_is_gymnasiums_own_vector_of_single_environments():
    ours, theirs = gymnasium_vector_env(num_envs=3), SyncVectorEnv([gymnasium_env] * 3)
    (history, infos), (expected, _) = (roll(envs, envs.reset(seed=4)[1], 150) for envs in (ours, theirs))
    assert history == expected
    assert np.array([step[2] for step in history]).any(axis=0).all()
    assert (ours.action_masks() == infos["action_mask"]).all()
    assert roll(pickle.loads(pickle.dumps(ours)), infos, 80)[0] == roll(ours, infos, 80)[0]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_as_its_original_does(duplicate):
    env = gymnasium_env(opponent=GREEDY)
    info = env.step(env.reset(seed=1)[1]["action_mask"].argmax())[4]
    copied = duplicate(env)
    assert finish(copied, info) + play(copied, None) == finish(env, info) + play(env, None)


@pytest.mark.slow
def test_a_folder_plays_as_its_built_in_twin_through_a_crash_and_a_copy_and_ends_with_close(
    tmp_path, monkeypatch
):
    monkeypatch.setenv(MARK, mark := uuid.uuid4().hex)
    bot = f"{make_bot(tmp_path / 'moody')}:fault=once,every=30,mark={tmp_path / 'crashed'}"
    envs, twins = (
        gymnasium_vector_env(opponent=each, num_envs=3, seats=3, move_time=60) for each in (bot, "random")
    )
    (history, infos), (expected, _) = (roll(each, each.reset(seed=2)[1], 100) for each in (envs, twins))
    assert history == expected
    assert (tmp_path / "crashed").exists()
    assert marked(mark)
    copied = pickle.loads(pickle.dumps(envs))
    envs.close()
    assert roll(copied, infos, 20)[0] == roll(twins, infos, 20)[0]
    copied.close()
    assert wait_for(lambda: not marked(mark), seconds=30)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "words"), [("raise", "out of ideas"), ("hang", "Raise move_time"), ("illegal", "60000")]
)
def test_a_folder_that_keeps_failing_is_reported(tmp_path, fault, words):
    bot = f"{make_bot(tmp_path / 'moody')}:fault={fault}"
    env = gymnasium_env(opponent=bot, seat=1, move_time=0.2 if fault == "hang" else 60)
    with pytest.raises(DelveError, match=f"(?s)same move 3 times.*{words}"):
        env.reset(seed=0)
