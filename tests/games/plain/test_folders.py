"""How a game in a folder is read, named, stored and found again."""

import json
import pickle
from collections import Counter
from pathlib import Path

import pytest

from delve_games import GameError, InputError, Playthrough, Replay, load_game
from delve_games.cache_folder import CACHE_VARIABLE
from delve_games.game_code import GameCode
from delve_games.game_folders import read_code
from delve_games.plain.chance import MatchRandom
from delve_games.playback import verify
from delve_games.recorded.exporter import Exporter
from delve_games.registry import configuration_in, named_game, read_configuration
from delve_games.stand_in import stand_in
from delve_server import messages
from tests.games.plain.samples import HIGH_CARD, NIM, changed, line_of
from tests.support import doc_examples

TRAP = "import pathlib; pathlib.Path({!r}).touch()\n"


def replay_of(configuration, seed=1):
    match = Playthrough(configuration, seed)
    while not match.over:
        match.apply(match.legal_actions()[-1])
    points = configuration.logic.outcome(match.state)[1]
    ranks = tuple(1 + sum(other > own for other in points) for own in points)
    return Replay(configuration, seed, ("Ann", "Bob"), tuple(match.actions), (), ranks, tuple(points))


def test_a_game_takes_its_words_from_its_folder_and_its_docstring():
    game = load_game(HIGH_CARD)
    assert (game.name, game.title, game.seat_counts) == ("high_card", "High card", range(2, 5))
    assert game.summary.startswith("Each seat gets a card")
    assert game.configure().has_chance
    assert not load_game(NIM).configure().has_chance


def test_only_the_files_that_the_game_uses_go_with_it(tmp_path):
    changed(
        tmp_path, "from parts.deep import x", 'WORDS = "data", "words.txt", "../outside.txt"', game=HIGH_CARD
    )
    files = {
        **dict.fromkeys(
            ("bot.py", "secret.txt", "data/other.txt", "runs/a/results.db", "parts/unused.py"), ""
        ),
        **{"parts/deep.py": "from . import near\nx = 1", "parts/near.py": "", "data/words.txt": "\udcff"},
    }
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, errors="surrogateescape")
    taken = load_game(tmp_path).code.files
    assert taken.keys() == {
        "game.py",
        "cards.py",
        "deck.txt",
        "parts/deep.py",
        "parts/near.py",
        "data/words.txt",
    }
    assert taken["data/words.txt"] == "\udcff"


def test_two_games_keep_their_own_modules_of_one_name(tmp_path):
    changed(tmp_path, game=HIGH_CARD)
    (tmp_path / "deck.txt").write_text("100 200")
    cards = [
        json.loads(Playthrough(load_game(at).configure(), 1).view(0).json)["card"]
        for at in (HIGH_CARD, tmp_path)
    ]
    assert cards[0] <= 40 < cards[1]


def test_a_configuration_holds_the_code_and_an_edit_makes_another(tmp_path):
    before = load_game(changed(tmp_path)).configure(options={"sticks": "7"})
    after = load_game(changed(tmp_path, "title = 'Edited'")).configure(options={"sticks": 7})
    assert before.id != after.id
    assert read_configuration(json.loads(json.dumps(before.to_json()))) == before
    assert pickle.loads(pickle.dumps(before)) == before
    assert stand_in(before.to_json(), "Nim", range(2)).id == before.id


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("seat_counts = range(2, 12)", "within 1 to 8 seats"),
        ("seat_counts = 2", "such as range"),
        ("options = {'Rows': 3}", "in lower case"),
        ("options = {'rows': [3]}", "a number, a text"),
        ("name = 'fortune'", "needs another name"),
        ("pass\n\b", "SyntaxError"),
        ("import nothing_of_this_name", "ModuleNotFoundError"),
        (
            "def __init__(self, seats, options): raise ValueError('too few')",
            "these seats and options: too few",
        ),
        ("def __init__(self, seats, options): pass", "must call `super"),
        ("def sides(self): return [1, 2]", "counted from 0"),
    ],
)
def test_a_class_that_cannot_be_used_is_refused_in_words(tmp_path, lines, words):
    with pytest.raises((InputError, GameError), match=words):
        load_game(changed(tmp_path, lines)).configure()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "has no game.py"),
        ("", "but it has none"),
        (
            "from delve_games import PlainGame\nclass A(PlainGame): pass",
            r"Add `apply\(self, state, action, rng\)`, ",
        ),
        (
            "from delve_games import PlainGame\nclass A(PlainGame): pass\nclass B(PlainGame): pass",
            "has A and B",
        ),
    ],
)
def test_a_folder_without_one_whole_game_is_refused(tmp_path, text, words):
    if text is not None:
        (tmp_path / "game.py").write_text(text)
    with pytest.raises(InputError, match=words):
        load_game(tmp_path)


def test_an_error_on_import_has_its_line(tmp_path):
    with pytest.raises(
        GameError, match=f"{line_of(changed(tmp_path, 'x = 1 / 0'), '1 / 0')}, in Nim: x = 1 / 0"
    ):
        load_game(tmp_path)


def test_a_folder_is_never_taken_for_a_name(tmp_path):
    changed(tmp_path / "mine")
    with pytest.raises(InputError, match=r"write \./mine"):
        load_game("mine", base=tmp_path)
    with pytest.raises(InputError, match="There is no game"):
        named_game(str(tmp_path / "mine"))


@pytest.mark.parametrize("path", ["../x.py", "/etc/x", "a/../../x", "a//b", "a\0"])
def test_stored_code_cannot_leave_its_folder(path):
    with pytest.raises(InputError, match="damaged"):
        GameCode.from_json({"folder": "x", "files": {"game.py": "", path: ""}})


def test_a_replay_names_the_code_and_opens_where_that_has_been_played(tmp_path, monkeypatch):
    replay = replay_of(load_game(HIGH_CARD).configure())
    text = replay.dumps()
    assert "PlainGame" not in text
    assert Replay.loads(text) == replay
    assert (max(replay.actions), max(replay.points)) == (70_000, 1.5)
    verify(replay)
    lines = map(json.loads, Exporter(replay.configuration).export(replay, 1).splitlines())
    assert [line["labels"] for line in lines if line["type"] == "decision"] == [["fold", "stay"]] * 2
    with pytest.raises(InputError, match="does not run"):
        Replay.loads(text, games=[load_game(NIM)])
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match=r"--game \./FOLDER"):
        Replay.loads(text)
    assert Replay.loads(text, game=replay.configuration.game) == replay
    with pytest.raises(InputError, match="other code"):
        Replay.loads(text, game=load_game(changed(tmp_path / "high_card", "pass", game=HIGH_CARD)))


def test_no_code_is_run_from_a_replay_or_from_a_servers_description(tmp_path):
    (folder := tmp_path / "trap").mkdir()
    (folder / "game.py").write_text(TRAP.format(str(tmp_path / "ran")) + Path(NIM, "game.py").read_text())
    code, configuration = read_code(folder), load_game(NIM).configure()
    file = replay_of(configuration).to_json()
    for change in (
        {"code": code.to_json()},
        {"code_hash": code.digest},
        {"code_hash": f"../../../../../../..{folder}"},
        {"game": str(folder), "code_hash": None},
    ):
        with pytest.raises(InputError):
            Replay.loads(json.dumps(file | change))
    described = messages.configuration(configuration)
    described.code_json = json.dumps(code.to_json())
    assert configuration_in(described).game.title == "Nim"
    assert not (tmp_path / "ran").exists()
    configuration_in(described, runs_code=True)
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("lines", "capability", "words"),
    [
        ("has_secrets = True", "sample", r"add the method `sample\(self, state, seat, rng\)`"),
        ("def setup(self, rng): return {'sticks': 3, 'mover': 0, 'rng': rng}", "sample", "holds `rng`"),
        ("pass", "estimate", r"add the method `estimate\(self, state\)`"),
    ],
)
def test_what_a_game_lacks_is_named(tmp_path, lines, capability, words):
    with pytest.raises(InputError, match=words):
        load_game(changed(tmp_path, lines)).configure().logic.require(capability, "This")


def test_the_generator_never_changes_since_replays_rely_on_it():
    rng, deck = MatchRandom(2**127 + 1), list(range(8))
    rng.shuffle(deck)
    drawn = deck, rng.randint(1, 6), rng.sample(range(99), 2), rng.choices("abc", [1, 2, 3], k=3)
    assert drawn == ([4, 0, 3, 6, 2, 7, 5, 1], 4, [61, 85], ["c", "c", "b"])
    assert pickle.loads(pickle.dumps(rng)).random() == rng.random()
    rolls = Counter(rng.randrange(6) for _ in range(6000))
    assert all(900 < rolls[face] < 1100 for face in range(6))


def test_the_manuals_game_plays(tmp_path):
    (tmp_path / "game.py").write_text(doc_examples("plain-games.md", "python")[0])
    verify(replay_of(load_game(tmp_path).configure()))
