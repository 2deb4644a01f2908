"""What each release has stored still opens, whole. Add a sample with each new version, and never change one.

The samples of replays are with each game's tests, and `make lint` holds the contract to its sample.
"""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from delve_bots.builtin import built_in
from delve_bots.learned.luck import Luck
from delve_bots.learned.network import Evaluator
from delve_bots.learned.shape import corner, narrow_layer_shapes
from delve_bots.learned.weights import Weights
from delve_clients.play import saved
from delve_games import DelveError, Playthrough, load_game
from delve_games.playback import verify
from delve_hub.league import League, authors, results, versions
from delve_hub.league.standings import rate, standings
from delve_hub.lobby.store import Store
from delve_runner.packaging.uploads import read_upload
from delve_tournament import read_replays, read_run, run_tournament, train
from tests.games.tiny.registration import tiny_installed
from tests.hub.lobby.client import lobby_here
from tests.support import read_rows

SAMPLES = Path(__file__).with_name("samples")
FACTS = json.loads((SAMPLES / "facts.json").read_text(encoding="utf-8"))
"""What the release that wrote them said of them."""


def copy(name, folder):
    return shutil.copytree(SAMPLES / name, folder / name)


def test_a_run_is_rated_replayed_and_resumed(tmp_path, shared_ray):
    folder = copy("run-1", tmp_path)
    rows, run = read_rows(folder), read_run(folder)
    assert {line.bot: line.elo for line in run.standings} == pytest.approx(FACTS["run"], abs=0.01)
    for _, replay in read_replays(folder):
        verify(replay)
    assert run_tournament(out=folder, resume=True, rounds=3, workers=1).matches == 18
    assert [{key: row[key] for key in rows[0]} for row in read_rows(folder)[: len(rows)]] == rows


def test_a_league_keeps_its_authors_uploads_replays_and_ratings(tmp_path):
    league = League(copy("league-1", tmp_path))
    assert authors.holder_of(league, FACTS["league"]["token"]).name == "ada"
    assert read_upload(versions.upload_of(league, versions.of_bot(league, "ada", "bot")[0]))[1].run
    verify(results.replay_of(league, 1))
    rate(league, league.ladders[0], in_finals=False)
    lines = standings(league, league.ladders[0]).standings
    assert {line.version.bot: line.rating.elo for line in lines} == pytest.approx(
        FACTS["league"]["elo"], abs=0.01
    )


def test_a_saved_match_goes_on(tmp_path):
    folder = copy("tables-1", tmp_path)
    seat = saved.read(folder / "seat.json", saved.SavedSeat)
    with lobby_here(folder) as visitor:
        match = next(visitor.call("FollowTable", seat.token, table_id=seat.table)).table.match
        turn = visitor.call("GetTurn", seat.token, match_id=match.id).turn
        assert [turn.decision, list(turn.labels)] == FACTS["table"]
        action = {"decision": turn.decision, "action": turn.legal_actions[0]}
        assert visitor.call("Act", seat.token, match_id=match.id, **action).match.decisions > turn.decision


def test_a_run_with_the_first_weights_measures_luck_with_the_reruns_that_it_began_with():
    configuration = load_game("uncharted").configure()
    narrow = {name: np.zeros(shape, np.float32) for name, shape in narrow_layer_shapes(265).items()}
    assert Luck(configuration, narrow).of(1, []) == Luck(configuration, narrow, reruns=128).of(1, [])


def test_weights_judge_as_they_did():
    path, configuration = SAMPLES / "weights-1.safetensors", load_game("fortune").configure(3)
    state = Playthrough(configuration, 1).state
    assert Evaluator(configuration, Weights.read(path).layers).values(state) == pytest.approx(
        FACTS["weights"], abs=1e-4
    )
    assert built_in("learned", {"weights": path}).policy(configuration).choose(state, 0, 1) == 0


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["training-1", "training-2"])
def test_a_training_run_goes_on_from_its_weights(tmp_path, sample):
    with tiny_installed():
        training = train(out=copy(sample, tmp_path), resume=True, steps=3, workers=1)
    assert [step.number for step in training.steps] == [1, 2, 3]
    before = Weights.read(SAMPLES / sample / "weights.safetensors").layers["first"]
    after = Weights.read(training.weights).layers["first"][corner(before)]
    assert 0 < abs(after - before).mean() < 0.2 * abs(before).mean()


def resume_training(folder):
    train(out=folder, resume=True, steps=3, workers=1)


@pytest.mark.parametrize(
    ("file", "open_it"),
    [
        ("run-1/results.db", lambda folder: run_tournament(out=folder, resume=True, rounds=3)),
        ("league-1/league.db", League),
        ("tables-1/tables.db", Store),
        ("tables-1/seat.json", lambda folder: saved.read(folder / "seat.json", saved.SavedSeat)),
        ("training-1/checkpoint.safetensors", resume_training),
        ("training-1/weights.safetensors", lambda folder: Weights.read(folder / "weights.safetensors")),
    ],
)
def test_a_file_from_a_newer_version_is_refused_untouched(tmp_path, file, open_it):
    path = copy(Path(file).parent, tmp_path) / Path(file).name
    if path.suffix == ".db":
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 999")
    else:
        data = path.read_bytes().replace(b'"format": 1', b'"format": 9')
        path.write_bytes(data.replace(b'\\"version\\": 1', b'\\"version\\": 9'))
    before = path.read_bytes()
    with pytest.raises(DelveError, match="Upgrade"):
        open_it(path.parent)
    assert path.read_bytes() == before
