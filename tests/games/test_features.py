"""Each feature has the right name, and keeps within its bounds with any seats, options and components."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from delve_bots.environments import BatchEnv
from delve_games import Playthrough, load_game
from delve_games.compiled.kernel import match_rng
from delve_games.conformance.compiled_game import check_bounds
from delve_games.conformance.setups import setups
from delve_games.fortune.components import ABILITY_TEXTS
from tests.support import ROOT

FORTUNE, UNCHARTED = load_game("fortune"), load_game("uncharted")
SEEDED = settings(max_examples=20, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
COMPANIONS = st.sampled_from(["fighter", "mage", "cleric", "thief", "champion"])

ROWS = st.lists(st.text("GOSLC", max_size=12), min_size=5, max_size=5)
CARD = (
    st.fixed_dictionaries({"rows": ROWS})
    | st.fixed_dictionaries({"dragon": COMPANIONS})
    | st.just({"pilfer": True})
)


@st.composite
def fortune_sets(draw):
    def ability():
        effect, text = draw(st.sampled_from(list(ABILITY_TEXTS.items())))
        given = {"amount": draw(st.integers(1, 9)), "monster": "ooze"}
        return {"effect": effect.name} | {key: value for key, value in given.items() if f"{{{key}}}" in text}

    def four(most):
        return draw(st.lists(st.integers(1, most), min_size=4, max_size=4))

    cards = [
        card | {"stairs": draw(st.integers(0, 9)), "scroll": draw(st.booleans())}
        for card in draw(st.lists(CARD, min_size=2, max_size=12))
    ]
    characters = [
        {
            "name": f"Character {number}",
            "party": draw(st.lists(COMPANIONS, min_size=1, max_size=5)),
            "upgrades": [{"add": draw(COMPANIONS)}] * 3,
            "level_costs": four(draw(st.sampled_from([2, 99]))),
            "stairs_needed": four(draw(st.sampled_from([2, 99]))),
            "ability": ability(),
        }
        for number in range(6)
    ]
    tokens = dict.fromkeys(("ones", "twos", "threes", "rubies", "emeralds"), 100)
    return {
        "cards": cards,
        "characters": characters,
        "tokens": tokens,
        "supply": [draw(st.integers(1, 500))] * 5,
    }


def check_play(configuration, seed):
    """Checks many random games as their movers see them, and a sensible one from every seat."""
    env, dice, kernel = BatchEnv(configuration, 4), np.random.default_rng(seed), configuration.kernel
    step, rows = env.reset(seed), []
    for _ in range(200):
        rows += list(step.observations)
        step = env.step((step.legal_mask * (1 + dice.random(step.legal_mask.shape))).argmax(axis=1))
    match, rng = Playthrough(configuration, seed), match_rng(seed)
    while not match.over and len(match.actions) < 400:
        match.apply(kernel.playout_action(match.state, rng))
        seat = len(match.actions) % configuration.seats
        rows.append(kernel.features(kernel.observe(match.state, seat), seat))
    check_bounds(configuration, np.array(rows))
    assert all(low < high < 10_000 for _, low, high in configuration.features)


@pytest.mark.slow
@SEEDED
@given(fortune_sets(), st.integers(2, 6), st.booleans(), st.integers(0, 2**32))
def test_fortunes_bounds_hold_for_any_set(components, seats, scrolls, seed):
    check_play(FORTUNE.configure(seats, {"scrolls": scrolls}, components), seed)


@pytest.mark.slow
@SEEDED
@given(st.data())
def test_the_bounds_hold_for_any_options_and_depend_on_none(data):
    game = data.draw(st.sampled_from([UNCHARTED, FORTUNE]))
    older = ROOT / "tests" / "formats" / "samples" / "components-1" / f"{game.name}.toml"
    components = game.read_components(older) if data.draw(st.booleans()) else None
    configuration = game.configure(*data.draw(st.sampled_from(setups(game))), components)
    check_play(configuration, data.draw(st.integers(0, 2**32)))
    assert configuration.features == game.configure(components=components).features


def named_features(game, seats):
    """Yields the mover's view and its features by name, through a match."""
    configuration = game.configure(seats)
    match, rng, kernel = Playthrough(configuration, 3), match_rng(3), configuration.kernel
    while not match.over:
        values = kernel.features(kernel.observe(match.state, match.mover), match.mover).tolist()
        yield (
            match.view(match.mover),
            dict(zip((f.name for f in configuration.features), values, strict=True)),
        )
        match.apply(kernel.playout_action(match.state, rng))


def test_fortunes_names_say_what_the_view_does():
    for view, named in named_features(FORTUNE, 3):
        following = view.players[(view.mover + 1) % 3]
        is_delving = following.status == following.STATUS_DELVING
        expected = {
            "seats=3": 1,
            f"phase={view.Phase.Name(view.phase).removeprefix('PHASE_').lower()}": 1,
            "card.oozes": view.remaining.oozes / 4,
            "card.chests": view.remaining.chests / 4,
            "players[0].mover": 1,
            f"players[1].depth={following.depth}": 1,
            "players[1].ready.thief": is_delving * following.ready.thieves / 2,
            "players[1].satchel": following.satchel / 24,
            "players[1].dragons": is_delving * following.dragons / 3,
            "players[3].present": 0,
        }
        assert {name: named[name] for name in expected} == pytest.approx(expected)


def test_uncharteds_names_say_what_the_view_does():
    for view, named in named_features(UNCHARTED, 2):
        dwarf = view.figures[1]
        expected = {
            "overlords_turn": view.overlords_turn,
            "hand_size": min(view.hand_size / 10, 1),
            "bones": min(len(view.bones) / 8, 1),
            "hand[6]": min(list(view.hand).count(6) / 3, 1),
            "heroes[1].wounds": dwarf.wounds / 5,
            "heroes[1].armour": dwarf.armour / 5,
            "heroes[1].feat_used": dwarf.feat_used,
            "enemies[0].present": len(view.figures) > 4,
            "enemies[0].boss": any(figure.id in (4, 5) for figure in view.figures),
        }
        assert {name: named[name] for name in expected} == pytest.approx(
            {k: float(v) for k, v in expected.items()}
        )


def test_a_game_that_describes_no_feature_has_numbered_ones_with_no_bounds(tiny):
    assert load_game("tiny").configure().features[2] == ("feature_2", -np.inf, np.inf)
