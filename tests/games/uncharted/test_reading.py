"""A view from outside is checked before compiled code sees it."""

import contextlib
import functools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games import InputError, Playthrough
from delve_games.compiled.kernel import match_rng
from delve_games.uncharted.records import Phase
from tests.fuzz.mutations import in_message
from tests.games.uncharted.scene import OWN, UNCHARTED, Scene, configure

SETUPS = [(2, {}), (1, {}), (3, {"zones": 8, "choose_facing": True, "level_caps": False})]


def setting(path, value):
    def change(view):
        *steps, last = path.split(".")
        for step in steps:
            view = view[int(step)] if step.isdigit() else getattr(view, step)
        setattr(view, last, value)

    return change


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (setting("figures.0.square.x", 2), "figure 0 is not on floor"),
        (setting("figures.0.square.x", 2**31 - 1), "figure 0 is off the map"),
        (setting("figures.0.square.x", 3), "shares its square"),
        (setting("figures.0.wounds", 5), "wounds of figure 0 must be from 0 to 4"),
        (setting("figures.1.wounds", 1), "wounds of figure 6"),
        (setting("figures.1.kind", 0), "kind of figure 6"),
        (setting("figures.1.id", 4), "must be one of bosses_met"),
        (setting("zones.1.exit", 2), "no way on through that exit"),
        (setting("zones.1.card", 99), r"zones\[1\].card"),
        (setting("locks.0.id", 40), "no door or chest has the id 40"),
        (setting("goal_card", 1), "the goal card has been seen"),
        (setting("round", 10), "round must be from 1 to 9"),
        (setting("active", 9), "active figure is not on the map"),
        (setting("phase", Phase.MUSTER), "resume"),
        (lambda view: view.hand.append(0), "must see 0 cards"),
        (lambda view: view.locks[0].ClearField("card"), "beside a hero, so it needs its card"),
        (lambda view: view.figures.pop(0), "the party must be 1 hero"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(change, complaint):
    scene = Scene("B^ . = g< / . . . .", active="B")
    view = scene.view()
    change(view)
    with pytest.raises(InputError, match=complaint):
        UNCHARTED.read_view(scene.configuration, view, 0)


@functools.cache
def positions(setup):
    configuration, found = configure(*SETUPS[setup], **OWN), []
    for seed in range(3):
        match, policy_rng = Playthrough(configuration, seed), match_rng(seed)
        while not match.over:
            found.append(match.state.copy())
            match.apply(configuration.kernel.playout_action(match.state, policy_rng))
    return configuration, found


@pytest.mark.slow
@settings(max_examples=250, derandomize=True, database=None, deadline=None)
@given(st.integers(0, len(SETUPS) - 1), st.integers(0, 2**32))
def test_a_changed_view_is_refused_or_can_be_played_on(setup, seed):
    (configuration, states), dice = positions(setup), random.Random(seed)
    kernel, seat, rng = configuration.kernel, dice.randrange(configuration.seats), match_rng(seed)
    view = configuration.view(dice.choice(states), seat)
    for _ in range(dice.randint(1, 3)):
        in_message(view, dice)
    with contextlib.suppress(InputError):
        state = kernel.sample(UNCHARTED.read_view(configuration, view, seat), seat, rng)
        for _ in range(30):
            if legal := kernel.legal_actions(state):
                kernel.apply(state, dice.choice(legal), rng)
            assert legal or configuration.view(state).ending
        assert 0 <= kernel.estimate(state)[0] <= 1
