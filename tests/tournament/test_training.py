"""Real training runs, short and seeded."""

import json
import math

import pytest

from delve_bots.learned.policy import Learned
from delve_bots.learned.weights import Weights, shipped
from delve_bots.training.checks import score_against_greedy
from delve_games import InputError
from delve_starters import new_game
from delve_tournament import run_tournament, train
from tests.games.tiny.registration import tiny_installed
from tests.support import delve

pytestmark = pytest.mark.slow

SMALL = {"players": 2, "games": 20, "samples": 4, "check_every": 2, "check_rounds": 2}


def policys_chance_of_folding(game, layers, die):
    configuration = game.configure(2)
    view = game.view_type(turns=1, players=[{"stayed": True}, {"die": die}])
    rating = Learned(configuration, layers, samples=1).rate(
        game.read_view(configuration, view, 1), 0, math.inf
    )
    return math.exp(rating.logits[rating.actions == configuration.labels.index("fold")][0])


def test_a_new_game_is_learnt_from_nothing(tmp_path):
    with tiny_installed() as game:
        training = train(game="tiny", players=2, steps=12, games=600, check_rounds=2, workers=1, out=tmp_path)
        layers = Weights.read(training.weights).layers
        before, after = (
            sum(score_against_greedy(game.configure(2), network, range(100, 500))) / 400
            for network in ({name: 0 * layer for name, layer in layers.items()}, layers)
        )
        folds_a_one, folds_a_six = (policys_chance_of_folding(game, layers, die) for die in (1, 6))
    assert before == pytest.approx(0.5, abs=0.02)
    assert after > before + 0.03
    assert folds_a_six < min(0.15, folds_a_one / 2)


def test_a_compiled_game_in_a_folder_is_trained_and_resumed_from_the_runs_own_copy(tmp_path):
    file, out = new_game(tmp_path / "pig", compiled=True), tmp_path / "run"
    training = train(game=str(file.parent), steps=1, workers=1, out=out, **SMALL)
    assert "--game=./pig " in Weights.read(training.weights).origin.command
    file.write_text(file.read_text().replace("50", "40"))
    with pytest.raises(InputError, match="the game's code has changed"):
        train(game=str(file.parent), resume=True, steps=2, workers=1, out=out)
    assert len(train(resume=True, steps=2, workers=1, out=out).steps) == 2


def test_a_game_in_plain_python_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="needs compiled rules"):
        train(game=str(new_game(tmp_path / "pig").parent), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in SMALL.items()]
    done = delve("train", *flags, "--steps=2", "--workers=1", "--out", folder, "--json")
    assert "against greedy" in done.stderr
    assert [step["games"] for step in json.loads(done.stdout)["steps"]] == [20, 40]
    return folder


def test_ray_learns_the_same_as_one_process(trained, tmp_path, shared_ray):
    on_ray = train(steps=2, workers=2, out=tmp_path, **SMALL)
    assert on_ray.weights.read_bytes() == (trained / "weights.safetensors").read_bytes()
    assert "Level with greedy" in (trained / "curve.html").read_text()
    origin = Weights.read(on_ray.weights).origin
    assert (origin.games, origin.seats, "--samples=4" in origin.command) == (40, (2,), True)


def test_an_interrupted_run_goes_on_from_its_checkpoint(tmp_path):
    def interrupt(training):
        if len(training.steps) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(steps=2, workers=1, out=tmp_path, on_step=interrupt, **SMALL)
    first, seen = Weights.read(tmp_path / "weights.safetensors").layers["first"], []
    training = train(steps=3, workers=1, out=tmp_path, resume=True, on_step=seen.append)
    assert [len(so_far.steps) for so_far in seen] == [1, 2, 3]
    assert 0 < abs(Weights.read(training.weights).layers["first"] - first).mean() < 0.2 * abs(first).mean()


def test_a_run_can_learn_against_an_opponent(trained, tmp_path):
    against = Weights.read(train(steps=2, workers=1, out=tmp_path, opponent="greedy", **SMALL).weights)
    assert "--opponent=greedy" in against.origin.command
    assert (against.layers["first"] != Weights.read(trained / "weights.safetensors").layers["first"]).any()


def test_a_run_can_start_from_other_weights_and_says_so(tmp_path):
    made, start = (
        Weights.read(train(steps=1, workers=1, out=tmp_path, from_shipped=True, **SMALL).weights),
        shipped("fortune"),
    )
    assert (
        0 < abs(made.layers["first"] - start.layers["first"]).mean() < 0.2 * abs(start.layers["first"]).mean()
    )
    assert made.origin.games == start.origin.games + 20
    assert made.origin.command.startswith(f"{start.origin.command}; from those --weights: delve train")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "already holds a training run"),
        ({"resume": True, "samples": 5}, "samples differs"),
        ({"resume": True, "game": "uncharted"}, "game differs"),
        ({"resume": True, "from_shipped": True}, "the run's own weights"),
        ({"trace": 2}, "trace"),
    ],
)
def test_a_run_is_never_overwritten_or_mixed(trained, settings, words):
    before = {path: path.read_bytes() for path in trained.iterdir()}
    with pytest.raises(InputError, match=words):
        train(out=trained, **settings)
    assert before == {path: path.read_bytes() for path in trained.iterdir()}


def test_a_run_keeps_its_own_copy_of_a_users_weights(trained, tmp_path, shared_ray):
    (mine := tmp_path / "mine.safetensors").write_bytes((trained / "weights.safetensors").read_bytes())
    settings = {"seed": 1, "workers": 1, "move_time": 60, "out": tmp_path / "run"}
    run_tournament([f"mine=learned:weights={mine}", "random"], rounds=1, luck_weights=mine, **settings)
    mine.unlink()
    run = run_tournament(rounds=2, resume=True, **settings)
    assert (run.matches, run.faults, run.ratings["mine"].score) == (4, (), 1.0)
    assert run.ratings["mine"].adjusted_score != 1.0
