"""OpenSpiel's games: a few of each kind, and values that are known. `make openspiel` sweeps them all."""

import collections
import csv
import importlib.util
import pickle
import random
import re
import subprocess

import pytest

from delve_bots.builtin import playable
from delve_games import InputError, Playthrough, Replay, load_game
from delve_games.buffers import SPECTATOR
from delve_games.conformance import check_game
from delve_games.openspiel import load
from delve_games.openspiel.loading import all_names
from delve_games.openspiel.rules import RESAMPLED
from delve_games.plain.adapter import plain_logic
from delve_games.playback import verify
from delve_games.playthrough import may_see
from delve_tournament import read_replays, run_tournament
from tests.support import ROOT, doc_examples

KINDS = [
    *("tic_tac_toe", "pig(players=3,winscore=10)", "kuhn_poker", "leduc_poker", "goofspiel(num_cards=4)"),
    *("matrix_rps", "phantom_ttt", "negotiation", "tiny_hanabi", "catch", "python_kuhn_poker"),
    "misere(game=tic_tac_toe())",
]


def configured(name):
    return load_game(f"openspiel:{name}").configure()


def random_match(configuration, seed):
    match, dice = Playthrough(configuration, seed), random.Random(seed)
    while not match.over:
        match.apply(dice.choice(match.legal_actions()))
    return match


def first_seats_returns(name, matches):
    configuration = configured(name)
    return [configuration.logic.outcome(random_match(configuration, n).state)[1][0] for n in range(matches)]


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_game_passes_the_conformance_suite(name):
    results = check_game(load_game(f"openspiel:{name}"), matches=3)
    assert [result.message for result in results if result.status == "failed"] == []


def test_between_random_players_the_first_seat_wins_an_eighth_of_a_chip_at_kuhn_poker():
    returns = first_seats_returns("kuhn_poker", 6000)
    assert set(returns) == {-2, -1, 1, 2}
    assert sum(returns) / len(returns) == pytest.approx(1 / 8, abs=0.06)  # Three standard errors.


def test_random_tic_tac_toe_has_its_known_odds():
    counts = collections.Counter(first_seats_returns("tic_tac_toe", 2000))
    shares = [counts[result] / 2000 for result in (1, 0, -1)]
    assert shares == pytest.approx([737 / 1260, 160 / 1260, 363 / 1260], abs=0.035)


def test_chance_follows_uneven_odds():
    """Three in ten of Hanabi's cards are ones, although one in five of the outcomes is."""
    configuration = configured("hanabi")
    first_cards = [Playthrough(configuration, seed).state.value.inner.history()[0] for seed in range(1000)]
    assert sum(card % 5 == 0 for card in first_cards) / 1000 == pytest.approx(0.3, abs=0.045)


def test_the_prisoners_dilemma_pays_by_its_matrix_and_hides_the_first_choice():
    configuration, views = configured("matrix_pd"), set()
    for (first, second), points in {(0, 0): [5, 5], (0, 1): [0, 10], (1, 0): [10, 0], (1, 1): [1, 1]}.items():
        match = Playthrough(configuration, 0)
        (event,) = match.apply(first)
        assert [may_see(event, viewer) for viewer in (0, 1, SPECTATOR)] == [True, False, False]
        views.add((match.view(1).SerializeToString(), match.view().text))
        match.apply(second)
        assert configuration.logic.outcome(match.state)[1] == points
    assert len(views) == 1
    assert match.view().text.endswith("Last chosen: Defect, Defect")


def test_a_seat_at_kuhn_poker_sees_its_own_card_and_a_spectator_none():
    configuration, views, public = configured("kuhn_poker"), collections.defaultdict(set), set()
    for seed in range(40):
        match = Playthrough(configuration, seed)
        views[match.state.value.inner.history()[0]].add(match.view(0).SerializeToString())
        public.add(match.view().SerializeToString())
    assert [len(each) for each in views.values()] == [1, 1, 1]
    assert len(public) == 1


@pytest.mark.parametrize("name", [*sorted(RESAMPLED), "goofspiel", "blotto(players=3)"])
def test_what_a_bot_is_sent_holds_nothing_of_the_true_secrets(name):
    """A sample is the same, to the byte, whichever state of the seat's information set it is drawn from."""
    configuration = configured(name)
    logic, match, dice = plain_logic(configuration), Playthrough(configuration, 3), random.Random(0)
    while not match.over:
        other = logic.sample(match.state, match.mover, dice)
        sent = [
            logic.pack(logic.sample(each, match.mover, random.Random(1))) for each in (match.state, other)
        ]
        assert sent[0] == sent[1]
        match.apply(dice.choice(match.legal_actions()))


@pytest.mark.parametrize(
    "name", ["python_hangman", "laser_tag(fully_obs=false)", "misere(game=laser_tag(fully_obs=false))"]
)
def test_a_game_that_does_not_declare_its_secrets_keeps_them_too(name):
    match = Playthrough(configuration := configured(name), 1)
    whole = str(match.state.value.inner).strip()
    assert whole not in match.view(0).text + match.view().text
    assert not configuration.game.can_search(configuration)


def test_a_game_that_draws_by_itself_follows_the_seed():
    configuration = configured("negotiation")
    first, other, again = (Playthrough(configuration, seed).view(0).text for seed in (1, 2, 1))
    assert first == again != other


def test_a_name_has_one_spelling_and_survives_a_pickle():
    game = load_game("OpenSpiel:Pig( winscore=20, players=3 )")
    assert (game.name, list(game.seat_counts)) == ("openspiel:pig(players=3,winscore=20)", [3])
    assert pickle.loads(pickle.dumps(game)) is game is load_game(game.name)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("", "is not the name of an OpenSpiel game"),
        ("kuhn", "has no game 'kuhn'"),
        ("kuhn_pokr", "Did you mean 'kuhn_poker'?"),
        ("pig(players=3", "is not the name of an OpenSpiel game"),
        ("pig(players)", "has no parameter"),
        ("pig(player=3)", "Did you mean 'players'?"),
        ("pig(players=many)", "OpenSpiel refuses pig(players=many)"),
        ("connect_four(rows=40000,columns=40000)", "OpenSpiel crashes, or runs out of memory"),
        ("connect_four(rows=-1)", "Check its parameters"),
        ("pig(players=9)", "it has 9 seats, and a match has 1 to 8"),
        ("bargaining(instances_file=mine.txt)", "it is read from a file"),
        ("misere(game=efg_game(filename=mine.efg))", "it is read from a file"),
    ],
)
def test_a_wrong_name_is_refused_in_a_sentence(name, complaint, capfd):
    with pytest.raises(InputError, match=re.escape(complaint)):
        load_game(f"openspiel:{name}")
    assert capfd.readouterr().err == ""


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"PATH\[openspiel\]"):
        load("kuhn_poker")


@pytest.mark.parametrize(("game", "extras"), [("fortune", [""]), ("openspiel:pig", ["", "openspiel"])])
def test_the_clones_command_installs_the_extra_when_a_game_needs_it(tmp_path, game, extras):
    programs = {"delve": (ROOT / "delve").read_text(), "scripts/install": '#!/bin/sh\necho "$1"'}
    for name, text in (programs | {".venv/bin/delve": "#!/bin/sh"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    done = subprocess.run([tmp_path / "delve", "match", f"--game={game}"], capture_output=True, text=True)
    assert done.stdout.splitlines() == extras


def test_the_docs_list_the_games_that_are_refused_not_rated_or_not_searched():
    found = collections.defaultdict(set)
    for name in all_names():
        try:
            configuration = configured(name)
        except InputError:
            found["Games that cannot be played"].add(name)
            continue
        if len(set(configuration.sides)) == 1:
            found["Games that cannot be rated"].add(name)
        elif "mcts" not in playable(configuration):
            found["Games that cannot be searched"].add(name)
        else:
            found["The rest"].add(name)
    assert len(found.pop("The rest") | found["Games that cannot be searched"]) >= 85
    sections = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", (ROOT / "docs/openspiel.md").read_text()))
    for heading, names in found.items():
        rows = "".join(re.findall(r"(?m)^\|.*?\|", sections[heading]))
        assert set(re.findall(r"`(\w+)`", rows)) == names, heading


def test_the_docs_subclass_gives_a_game_an_estimate(tmp_path):
    (tmp_path / "game.py").write_text(*doc_examples("openspiel.md", "python"))
    game = load_game(tmp_path)
    assert "greedy" in playable(game.configure())
    assert [result.message for result in check_game(game, matches=3) if result.status == "failed"] == []


def test_a_tournament_of_a_game_with_wide_actions_stores_returns_and_replays(tmp_path):
    bots = ["a=random", "b=random", "c=random"]
    run = run_tournament(
        bots, game="openspiel:colored_trails", rounds=2, seed=1, workers=1, move_time=60, out=tmp_path / "run"
    )
    assert (run.matches, run.faults, len(run.ratings.standings)) == (6, (), 3)
    with (tmp_path / "run" / "results.csv").open(encoding="utf-8-sig") as file:
        points = [float(row["points"]) for row in csv.DictReader(file)]
    replays = [replay for _, replay in read_replays(tmp_path / "run")]
    returns = []
    for replay in replays:
        verify(Replay.loads(replay.dumps()))
        match = Playthrough(replay.configuration, replay.seed)
        for action in replay.actions:
            match.apply(action)
        returns += match.state.value.inner.returns()
    assert sorted(points) == sorted(returns)
    assert max(action for replay in replays for action in replay.actions) > 1 << 16
