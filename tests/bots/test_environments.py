"""The environments for people who train their own bots."""

import copy
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from delve_bots.environments import BatchEnv, pettingzoo_env
from delve_games import InputError, Playthrough, load_game
from delve_tournament import run_tournament
from tests.support import ROOT

CONFIGURATIONS = [("fortune", 2), ("fortune", 5), ("uncharted", 1), ("uncharted", 2), ("uncharted", 4)]


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize(("game", "seats"), CONFIGURATIONS)
def test_pettingzoos_own_tests_pass(game, seats):
    api_test(pettingzoo_env(game, seats), num_cycles=500)
    seed_test(lambda: pettingzoo_env(game, seats))


def test_a_pettingzoo_match_is_the_arenas_and_pays_at_its_end():
    env, match, rewards = (
        pettingzoo_env(render_mode="ansi"),
        Playthrough(load_game("fortune").configure(), 7),
        {},
    )
    env.reset(seed=7)
    assert "seat_0" in env.render()
    with pytest.raises(InputError, match="not legal"):
        env.step(40)
    for agent in env.agent_iter():
        seen, rewards[agent], is_over, _, _ = env.last()
        assert seen["action_mask"].nonzero()[0].tolist() == sorted(match.legal_actions())
        action = None if is_over else match.legal_actions()[-1]
        env.step(action)
        if not is_over:
            match.apply(action)
    assert [rewards["seat_0"], rewards["seat_1"]] == match.configuration.kernel.outcome(match.state)[0]


def roll(env, seed, steps):
    history, rng = [env.reset(seed)], np.random.default_rng(0)
    for _ in range(steps):
        mask = history[-1].legal_mask
        history.append(env.step((mask * (1 + rng.random(mask.shape))).argmax(axis=1)))
    return history


@pytest.mark.parametrize("game", ["fortune", "uncharted"])
def test_an_environment_pays_just_when_a_game_ends_and_repeats_by_its_seed(game):
    env = BatchEnv(load_game(game).configure(2), 8)
    history = roll(env, 1, 400)
    done, rewards = (np.array([getattr(step, field) for step in history]) for field in ("done", "rewards"))
    assert done.any(axis=0).all()
    assert (rewards.sum(axis=2) == done).all()
    assert (roll(env, 1, 400)[-1].observations == history[-1].observations).all()
    assert (roll(env, 2, 400)[-1].observations != history[-1].observations).any()


def test_an_environment_shows_the_mover_no_secret():
    configuration = load_game("uncharted").configure(2)
    env, kernel = BatchEnv(configuration, 4), configuration.kernel
    step = env.reset(3)
    for state, row, seat in zip(env._states, step.observations, step.seats.tolist(), strict=False):
        assert (row == kernel.features(kernel.observe(state, seat), seat)).all()
        assert (row != kernel.features(state, seat)).any()


@pytest.mark.parametrize("actions", [[0, 0, 40], [0, 0, -1], [0, 0, 1 << 40], [0, 0], [0.0, 0.0, 0.0]])
def test_a_wrong_action_changes_no_game(actions):
    env, twin = (BatchEnv(load_game("fortune").configure(2), 3) for _ in range(2))
    env.reset(1), twin.reset(1)
    with pytest.raises(InputError):
        env.step(actions)
    assert (env.step([0, 0, 0]).observations == twin.step([0, 0, 0]).observations).all()


@pytest.mark.slow
def test_the_example_goes_from_a_trained_policy_to_a_rated_bot(tmp_path, shared_ray):
    folder = shutil.copytree(ROOT / "examples" / "own_policy", tmp_path / "policy")
    subprocess.run(
        [sys.executable, folder / "train.py"], env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, check=True
    )
    run = run_tournament([folder, "random"], rounds=30, seed=1, workers=1, move_time=60, out=tmp_path / "run")
    assert run.faults == ()
    assert run.ratings["own-policy"].score > 0.9


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize("game", ["fortune", "uncharted"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
def test_a_copy_plays_on_as_its_original_does(game, duplicate):
    def play_zoo(env, steps):
        seen = []
        for _ in range(steps):
            observed, _, is_over, _, _ = env.last()
            seen += [observed["observation"].tobytes(), env.render()]
            env.reset() if is_over else env.step(observed["action_mask"].argmax())
        return seen

    def play_batch(env, step, steps):
        for _ in range(steps):
            step = env.step(step.legal_mask.argmax(axis=1))
        return step

    zoo = pettingzoo_env(game, render_mode="ansi")
    zoo.reset(seed=3)
    play_zoo(zoo, 9)
    assert play_zoo(duplicate(zoo), 150) == play_zoo(zoo, 150)

    batch = BatchEnv(configuration := zoo.unwrapped.configuration, 4)
    step = play_batch(batch, batch.reset(3), 9)
    copied, original = (play_batch(env, step, 150).observations for env in (duplicate(batch), batch))
    assert (copied == original).all()
    assert duplicate(configuration) == configuration


def test_a_pickle_plays_on_in_another_process():
    env = BatchEnv(load_game("fortune").configure(3), 2)
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).step([0, 0]).observations.tolist())"
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(env), capture_output=True, check=True
    )
    assert done.stdout.decode().strip() == str(env.step([0, 0]).observations.tolist())


def test_a_seed_also_fixes_the_resets_that_follow_it():
    def two_resets():
        env = BatchEnv(load_game("fortune").configure(2), 8)
        return [env.reset(seed).observations.tobytes() for seed in (0, None)]

    first, second = two_resets()
    assert first != second
    assert two_resets() == [first, second]
