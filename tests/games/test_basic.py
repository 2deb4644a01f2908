"""The defaults of a `BasicGame`, and what its author is told of a mistake."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games import GameError, InputError, Playthrough, load_game
from delve_games.buffers import SPECTATOR
from delve_games.playthrough import may_see
from delve_server import Clock
from delve_server.engine.compiled_pool import CompiledPool
from delve_server.engine.slots import NO_PLAYER
from delve_starters import new_game

KEEP = 0


@pytest.fixture(scope="module")
def game():
    return load_game(Path(__file__).with_name("high_card"))


def features_of(configuration, state, seat):
    values = configuration.kernel.features(state, seat).tolist()
    return {
        feature.name: value for feature, value in zip(configuration.features, values, strict=True) if value
    }


def test_a_game_is_named_by_its_folder_and_summed_up_by_its_docstring(game):
    assert (game.name, game.title, game.action_count) == ("high_card", "High card", 2)
    assert game.summary == "Keep your secret card, or swap it. The highest wins."


@pytest.mark.slow
@settings(max_examples=30, derandomize=True, database=None, deadline=None)
@given(
    grid=st.lists(st.lists(st.integers(-(2**15), 2**15 - 1), min_size=3, max_size=3), min_size=2, max_size=2),
    large=st.sampled_from([-(2**63), 2**63 - 1, 10**18]) | st.integers(-(2**63), 2**63 - 1),
    byte=st.integers(0, 255),
    places=st.sets(st.integers(0, 63)),
)
def test_the_view_has_every_field_as_json(game, grid, large, byte, places):
    configuration = game.configure(2)
    state = Playthrough(configuration, 0).state
    record = game.state_type.over(state)
    record.players[0].card, record.players[1].has_acted = 7, True
    spare = record.spare
    spare.grid[:], spare.large, spare.byte, spare.few = grid, large, byte, 0b101
    spare.word = np.uint64(sum(1 << place for place in places))
    players = [{"card": card, "has_acted": acted} for card, acted in ((7, False), (0, True), (0, False))]
    assert json.loads(configuration.view(state, 0).json) == {
        "turn": 0,
        "mover": 0,
        "players": players,
        "spare": {
            "grid": grid,
            "large": large,
            "byte": byte,
            "percent": 0,
            "few": [0, 2],
            "word": sorted(places),
        },
    }
    features = features_of(configuration, state, 0)
    assert all(-1 <= value <= 1 for value in features.values())
    assert {name for name in features if name.startswith("spare.word=")} == {
        f"spare.word={n}" for n in places
    }
    assert features.get("spare.byte", 0) == pytest.approx(byte / (byte + 4))


def test_the_features_list_the_viewer_first_and_follow_the_notes_on_the_fields(game):
    configuration = game.configure(2)
    state = np.zeros(configuration.kernel.state_bytes, np.uint8)
    record = game.state_type.over(state)
    record.players[0].card, record.players[1].card, record.players[1].has_acted = 3, 8, True
    record.spare.grid[1, 2], record.spare.percent, record.spare.few = -4, 25, 0b010
    assert features_of(configuration, state, 1) == {
        "seat=1": 1,
        "mover=1": 1,
        "players[0].card=8": 1,
        "players[0].has_acted": 1,
        "players[1].card=3": 1,
        "players[2].card=0": 1,
        "spare.grid[1][2]": -0.5,
        "spare.percent": 0.25,
        "spare.few=1": 1,
    }


def test_the_text_the_picture_and_the_events_keep_a_secret(game):
    match = Playthrough(game.configure(2, components={"cards": 1}), 0)
    views = [match.view(seat, with_picture=True) for seat in (0, 1, SPECTATOR)]
    assert [view.text.startswith('players: [{"card": 1,') for view in views] == [True, False, False]
    assert ["<text>1 " in view.picture for view in views] == [True, False, False]
    events = [*match.opening_events, *match.apply(KEEP)]
    told = [
        [game.tell(match.configuration, event, "AB").text for event in events if may_see(event, seat)]
        for seat in (0, 1, SPECTATOR)
    ]
    assert told == [["A: is dealt a 1.", "A: keep."], ["B: is dealt a 1."], []]


def test_the_config_is_filled_from_the_options_and_the_components(game):
    config = game.configure(3, {"mistake": "2"}).record()
    assert (config.seats, config.rules_version, config.mistake, config.cards) == (3, 1, 2, 9)
    with pytest.raises(InputError, match="cards is 300, which does not fit"):
        game.configure(components={"cards": 300})


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (1, r"`legal_actions` offers no action.*\n  game.py, line \d+: def legal_actions"),
        (2, "`legal_actions` offers 2, but the actions are 0 to 1"),
        (3, "`apply` makes `state.mover` 2, which is neither"),
        (4, "`events` has no fitting words for the event 1"),
        (5, r"ZeroDivisionError.*\n  game.py, line \d+, in picture"),
        (6, r"IndexError.*\n  game.py, line \d+, in is_public"),
    ],
)
def test_a_mistake_in_play_is_reported_with_the_seed(game, mistake, complaint):
    def play():
        match = Playthrough(game.configure(2, {"mistake": mistake}), 77)
        while not match.over:
            match.view(with_picture=True)
            match.apply(KEEP)

    with pytest.raises(GameError, match=complaint) as caught:
        play()
    assert "77" in str(caught.value)


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [(1, "offers no action"), (2, "offers 2"), (3, "makes `state.mover` 2"), (6, "may never end")],
)
def test_the_server_abandons_a_match_that_cannot_go_on(game, mistake, complaint):
    pool = CompiledPool(game.configure(2, {"mistake": mistake}))
    places = pool.open([1], [77], [(1, 1)], Clock())
    (awaited,) = pool.advance(places)
    while awaited != NO_PLAYER:
        _, (awaited,) = pool.answer(pool.turns_of(1), np.array([KEEP]), 0.0)
    (failure,) = map(str, pool.failures.values())
    assert all(part in failure for part in (complaint, "game.py, line", "seed 77"))
    assert pool.departures(places[0]) == []


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("    state_type = State\n", "", "`state_type` must be a subclass"),
        ('("roll", "hold")', "()", "`actions` must be a list"),
        ("range(2, MOST_SEATS + 1)", "range(2, 10)", "`seat_counts` must be a range"),
        ('("scores",)', '("stake",)', "by_seat names 'stake'"),
        ("stake: Points", "stake: Annotated[float, 'f8']", "no fractions, such as the state's stake"),
        ("stake: Points", "stake: Annotated[Array[Int16], 2000]", "2,006 numbers, and the limit is 1,024"),
        ("range(GOAL + 6)", "range(99_999)", r"range of the state's scores\[0\] must"),
        ("def outcome", "def result", r"needs a function outcome\(State, Config, Outcome\) -> None"),
        ("action: int, rng: Rng", "rng: Rng, action: int", r"apply\(State, Config, int, Rng, Log\) -> None"),
        (
            "legal: Legal) -> None",
            "legal)",
            r"types of `legal_actions` must be written out.*\n  game.py, line",
        ),
        ("def setup", "def observe(s: State, c: Config, seat: int) -> None: ...\ndef setup", "`sample`"),
        ("    by_seat", "    feature_count = 3\n    by_seat", "`features` and `feature_count` go together"),
        (
            "state.mover = 0",
            "state.moved = 0",
            r"Numba cannot.*moved.*\n  game.py, line \d+: state.moved = 0",
        ),
        (
            "state.mover = 0",
            "state.mover = len([0] * config.seats)",
            r"cannot make a list.*\n  game.py, line",
        ),
        ("state.mover = 0", "state.mover = helper()", r"helper.*\n  game.py, line \d+: state.mover = helper"),
        ("state.mover = 0", "state.mover = state.moved", r"no field 'moved'.*\n  game.py, line"),
    ],
)
def test_a_mistake_in_the_code_is_named(tmp_path, old, new, complaint):
    file = new_game(tmp_path / "pig", compiled=True)
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(GameError, match=complaint):
        Playthrough(load_game(file.parent).configure(), 0)
