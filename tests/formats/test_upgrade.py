"""What was stored with the released component sets and built-in bots goes on, apart from today's.

Release 76fa1f4 wrote `run-1-learned`, with its own components and its own network for luck.
"""

import contextlib
import json
import shutil
import sqlite3
from collections import Counter
from pathlib import Path

import pytest

from delve_bots.builtin import BUILT_IN
from delve_bots.learned.luck import Luck
from delve_bots.learned.weights import Weights, fitting
from delve_games import InputError, load_game
from delve_games.playback import verify
from delve_hub.league import League
from delve_hub.league.job_choice import lineup_of
from delve_hub.league.versions import GREEDY
from delve_runner.matches.fixtures import unpack_actions
from delve_tournament import compare, rate, read_replays, read_run, run_tournament
from delve_tournament.runs.store import Store
from delve_tournament.single_match import SingleMatch
from tests.hub.lobby.client import league_bot, lobby_here, quick
from tests.support import read_rows, rewrite_matches

SAMPLES = Path(__file__).with_name("samples")
BOTS = ["greedy:samples=8", "learned:samples=8", "easy"]
COMMAND = {"seed": 1, "move_time": 60, "workers": 1}
LEARNED, EASY = (f"{bot} (revision {BUILT_IN[bot.partition(':')[0]].revision})" for bot in BOTS[1:])


def copy(name, folder):
    return shutil.copytree(SAMPLES / name, folder / name)


def released_set(game):
    return load_game(game).read_components(SAMPLES / "components-1" / f"{game}.toml")


def execute(path, sql, *values):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute(sql, values)


@pytest.fixture(scope="module")
def resumed(tmp_path_factory):
    """The sample, as if it was stopped within its second round, and resumed with its first command."""
    folder = copy("run-1-learned", tmp_path_factory.mktemp("resumed"))
    for table in ("matches", "seats"):
        execute(
            folder / "results.db", f"DELETE FROM {table} WHERE round = 1 AND grouping = 2 AND rotation = 1"
        )
    return run_tournament(BOTS, rounds=3, out=folder, resume=True, luck=True, **COMMAND)


@pytest.mark.parametrize("name", ["fortune", "uncharted"])
def test_the_shipped_network_fits_the_released_set_and_todays_but_no_other(name):
    game, released = load_game(name), released_set(name)
    assert fitting(game.configure(components=released))
    assert fitting(game.configure())
    key = {"fortune": "cards", "uncharted": "zones"}[name]
    reordered = released.model_copy(update={key: getattr(released, key)[::-1]})
    assert not fitting(game.configure(components=reordered))


def test_a_resumed_run_keeps_its_set_and_its_matches_and_rates_each_revision_apart(resumed):
    rows = read_rows(resumed.folder)
    assert resumed.is_finished
    assert Counter(row["player"] for row in rows) == {BOTS[0]: 12, BOTS[1]: 7, "easy": 7, LEARNED: 5, EASY: 5}
    before = read_rows(SAMPLES / "run-1-learned")[:22]
    assert [{key: row[key] for key in before[0]} for row in rows[:22]] == before
    assert {line.bot for line in resumed.standings} == {*BOTS, LEARNED, EASY}
    assert f"rated apart, as {EASY}." in resumed.to_json()["notes"][-1]
    assert read_run(resumed.folder).to_json() == resumed.to_json()
    assert rate(resumed.folder / "results.csv") == rate(resumed.folder, luck=False)
    for _, replay in read_replays(resumed.folder):
        assert replay.configuration.components == released_set("fortune")
        verify(replay)


def test_a_resumed_run_measures_luck_by_the_network_that_it_stored(resumed):
    with Store.read(SAMPLES / "run-1-learned") as sample, Store.read(resumed.folder) as store:
        plan, (last,) = store.plan(), store.played([store.key_of(18)])
        assert plan.luck == sample.plan().luck
    estimator = Luck(plan.configuration, Weights.loads(plan.luck, source="").layers)
    first, second = estimator.of(last.seed, unpack_actions(last.actions))
    assert last.seats[0].luck == pytest.approx((first - second) / 2)


@pytest.mark.slow
def test_a_bot_that_is_added_later_meets_only_todays_revisions(resumed, tmp_path):
    folder = shutil.copytree(resumed.folder, tmp_path / "run")
    later = run_tournament([*BOTS, "random"], out=folder, resume=True, **COMMAND)
    met = {bot for bot in later.head_to_head.players if later.head_to_head.between("random", bot) is not None}
    assert (met, later.matches, len(later.standings)) == ({BOTS[0], LEARNED, EASY}, 36, 6)


def test_a_finished_run_gains_no_bot_and_a_match_of_it_is_played_again_with_a_warning(tmp_path):
    folder = copy("run-1-learned", tmp_path)
    assert run_tournament(BOTS, rounds=2, out=folder, resume=True, **COMMAND).notes == ()
    (warning,) = SingleMatch.from_run(folder, 3).warnings
    assert warning.startswith("easy has changed")


@pytest.mark.slow
def test_an_old_and_a_new_run_are_never_rated_with_two_revisions_as_one(tmp_path):
    old, settings = copy("run-1-learned", tmp_path), COMMAND | {"rounds": 1, "seed": 2, "luck": False}
    components = SAMPLES / "components-1" / "fortune.toml"
    new = run_tournament(BOTS[::2], components=components, out=tmp_path / "new", **settings).folder
    for one, other in ((old, new), (old, new / "results.csv"), (old / "results.csv", new)):
        matches = {line.bot: line.matches for line in rate(one, other).standings}
        assert matches == {BOTS[0]: 10, BOTS[1]: 8, f"easy ({one})": 8, f"easy ({other})": 2}
    todays = run_tournament(["random", "random"], out=tmp_path / "todays", **settings).folder
    with pytest.raises(InputError, match="upgrade can change a game's own components"):
        rate(old, todays)


@pytest.mark.slow
def test_a_comparison_starts_its_test_over_with_todays_revision(tmp_path, monkeypatch):
    settings = {"out": tmp_path, "luck": False, "elo1": 100, **COMMAND}
    compare("random", BOTS[0], rounds=3, **settings)
    rewrite_matches(tmp_path, lambda match: None if match.key == (2, 0, 1) else match)
    monkeypatch.setattr(BUILT_IN["greedy"], "revision", 2)
    later = compare("random", BOTS[0], rounds=50, resume=True, **settings)
    test = later.comparison
    assert (test.old, test.verdict) == (f"{BOTS[0]} (revision 2)", "H0")
    assert later.matches == 2 * (3 + test.rounds)
    assert later.ratings[BOTS[0]].matches == 5
    monkeypatch.setattr(BUILT_IN["greedy"], "revision", 3)
    assert compare(resume=True, **settings).to_json() == later.to_json()


def test_a_league_goes_on_with_its_set_and_takes_challenges_that_give_options(tmp_path):
    league = League(copy("league-1", tmp_path))
    lineup = lineup_of(league, league.ladders[0], [GREEDY])
    assert (
        lineup.configuration == load_game("fortune").configure(components=released_set("fortune")).to_json()
    )
    assert lineup.entries[0].revision == 1, "A league has no way to rate two revisions of greedy apart."
    with lobby_here(tmp_path, quick(), league=league) as visitor:
        table = {"guests": [league_bot("", "greedy")], "options": {"scrolls": "false"}}
        assert visitor.call("PreviewTable", table=table, will_register=True).ladder.name == "fortune-2"
    league.db.close()


def test_a_ladders_options_need_to_fit_only_its_own_set(tmp_path):
    folder, cast = copy("league-1", tmp_path), ["Gone", released_set("fortune").characters[1].name]
    with (folder / "league.toml").open("w") as rules:
        rules.write(f'[[ladder]]\ngame = "fortune"\noptions = {{ characters = {json.dumps(cast)} }}\n')
    execute(
        folder / "league.db",
        "UPDATE ladders SET wanted = ?, configuration = "
        "json_set(configuration, '$.components.characters[0].name', 'Gone', '$.options.characters', json(?))",
        json.dumps(["fortune", 2, {"characters": cast}, None]),
        json.dumps(cast),
    )
    assert list(League(folder).ladders[0].configuration.options.characters) == cast
