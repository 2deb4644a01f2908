"""Random first actions, which make a game without chance ratable."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games import Playthrough, load_game
from delve_games.errors import InputError
from delve_games.openings import opening_actions, with_opening
from delve_games.playback import verify
from delve_hub.league import League
from delve_tournament import compare, rate, read_replays, run_tournament, tune
from delve_tournament.spec import CompareSpec, TournamentSpec
from delve_tournament.tuning.tuner import TuneSpec
from tests.clients.games import ENVELOPES, NOUGHTS
from tests.support import delve, make_bot
from tests.tournament.tuning.bots import make_tunable

QUICK = {"seed": 1, "move_time": 60, "workers": 1}
NOTES_ITS_DECISIONS = """\
from delve_bots import play
asked = open({path!r}, "a", buffering=1)
play(lambda turn: print(turn.decision, file=asked) or turn.legal_actions[0])
"""


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two bots that always take their first action."""
    bot = make_bot(tmp_path_factory.mktemp("first"), "first")
    return [f"one={bot}", f"two={bot}"]


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.integers(0, 2**128 - 1), st.integers(0, 7))
def test_an_opening_is_legal_whole_and_never_ends_the_match(seed, count):
    configuration = with_opening(load_game(NOUGHTS).configure(), count)
    match = Playthrough(configuration, seed)
    for action in opening_actions(configuration, seed):
        match.apply(action)
    assert (len(match.actions), match.over) == (count, False)


def test_only_a_game_without_chance_has_one_by_default_and_none_may_outlast_the_match():
    for kind in (TournamentSpec, CompareSpec, TuneSpec):
        found = [
            kind.gather(None, {"game": game}).configuration() for game in (NOUGHTS, ENVELOPES, "fortune")
        ]
        assert [configuration.opening for configuration in found] == [2, 0, 0]
    assert "opening" not in found[-1].to_json()
    with pytest.raises(InputError, match="An opening of 9 leaves the bots nothing to play"):
        with_opening(found[0], 9)


@pytest.mark.slow
def test_repeatable_bots_are_rated_on_openings_that_every_rotation_shares(twins, tmp_path):
    shutil.copytree(NOUGHTS, tmp_path / "noughts")
    (tmp_path / "night.toml").write_text('game = "./noughts"\nrounds = 20\n')
    run = run_tournament(twins, spec=tmp_path / "night.toml", out=tmp_path / "run", **QUICK)
    assert all(standing.low < standing.high for standing in run.standings)
    assert "2 random actions" in " ".join(run.to_json()["notes"])
    openings, decisions = defaultdict(list), 0
    for _, replay in read_replays(run.folder):
        verify(replay)
        openings[replay.seed].append(replay.actions[:2])
        decisions += len(replay.actions) - 2
    assert all(first == second for first, second in openings.values())
    assert len({first for first, _ in openings.values()}) > 10
    assert sum(conduct.moves for conduct in run.conduct) == decisions

    with pytest.raises(InputError, match="--opening differs"):
        run_tournament(out=run.folder, resume=True, opening=3)
    shutil.rmtree(tmp_path / "noughts")
    resumed = run_tournament(
        out=run.folder, resume=True, game=Path(tmp_path, "noughts"), rounds=21, workers=1
    )
    assert (resumed.matches, resumed.opening) == (42, 2)

    bare = run_tournament(twins, game=NOUGHTS, opening=0, rounds=4, out=tmp_path / "bare", **QUICK)
    assert all(standing.low is None for standing in bare.standings)
    assert "--opening N" in " ".join(bare.ratings.notes)
    with pytest.raises(InputError, match="other openings"):
        rate(run.folder, bare.folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    "play",
    [
        lambda bot, **settings: compare(bot, "random", rounds=4, **settings),
        lambda bot, **settings: tune(bot, bots=["random"], matches=80, **settings),
    ],
    ids=["compare", "tune"],
)
def test_no_bot_in_a_comparison_or_a_tuning_is_asked_for_a_move_of_the_opening(tmp_path, play):
    bot = Path(make_tunable(tmp_path / "bot"))
    (bot / "bot.py").write_text(NOTES_ITS_DECISIONS.format(path=str(asked := tmp_path / "asked")))
    play(bot, game=NOUGHTS, opening=3, out=tmp_path / "run", **QUICK)
    assert min(map(int, asked.read_text().split())) == 3


@pytest.mark.slow
def test_a_run_is_rated_without_running_its_games_code(tmp_path):
    game, mark = shutil.copytree(NOUGHTS, tmp_path / "noughts"), tmp_path / "has run"
    with (game / "game.py").open("a") as file:
        file.write(f"open({str(mark)!r}, 'w').close()\n")
    run = run_tournament(["random", "twin=random"], game=game, rounds=5, out=tmp_path / "run", **QUICK)
    mark.unlink()
    copy = shutil.copy(run.folder / "results.csv", tmp_path)
    assert json.loads(delve("rate", run.folder, copy, "--json").stdout)["matches"] == 10
    assert not mark.exists()


@pytest.mark.slow
def test_a_match_marks_its_opening_and_its_replay_keeps_it(tmp_path):
    flags = "--game", NOUGHTS, "--bot=random", "--bot=random", "--seed=5", "--move-time=60"
    told = delve("match", *flags, "--opening=3", "--replay", tmp_path / "m.json").stdout
    assert [line.split()[0] for line in told.splitlines() if "(random opening)" in line] == ["0", "1", "2"]
    assert "  a b c\n" in told
    assert delve("replay", tmp_path / "m.json", "--game", NOUGHTS).stdout == told
    assert json.loads((tmp_path / "m.json").read_text())["opening"] == 3


def test_a_leagues_ladder_has_the_default_opening_or_its_own(tmp_path):
    league = League.create(tmp_path, games=["connect_four"])
    assert league.ladders[0].configuration.opening == 4
    with (tmp_path / "league.toml").open("a") as file:
        file.write('\n[[ladder]]\ngame = "connect_four"\nname = "long"\nopening = 6\n')
    assert [ladder.configuration.opening for ladder in League(tmp_path).ladders] == [4, 6]
