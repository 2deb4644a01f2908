"""One suite for every registered game, at every seat count and a spread of options."""

import json
import random

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from delve_games import game_names, load_game
from delve_games.buffers import EVERYONE, MAX_ACTION_FEATURES, MAX_FEATURES, MAX_SEATS, SPECTATOR
from delve_games.registry import read_configuration
from tests.games import conformance as check
from tests.games.tiny.registration import tiny_installed

pytestmark = pytest.mark.usefixtures("tiny")

with tiny_installed():
    SETUPS = {name: check.setups(load_game(name)) for name in game_names()}

SAMPLED_STEPS = 10
"""The steps of a match that get the slow checks, beside its first and last."""
SEEDS = st.integers(0, 2**128 - 1)


def matches(count):
    """Hypothesis, seeded. A seed does not shrink to a shorter match, so it does not try."""
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
    )


def some_of(steps, count=SAMPLED_STEPS):
    return [steps[0], *random.Random(0).sample(steps, min(count, len(steps))), steps[-1]]


@pytest.fixture(
    scope="module",
    params=[(name, *setup) for name, setups in SETUPS.items() for setup in setups],
    ids=lambda setup: "-".join([setup[0], str(setup[1]), *(f"{k}={v}" for k, v in setup[2].items())]),
)
def configuration(request, tiny):
    name, seats, options = request.param
    return load_game(name).configure(seats, options)


@pytest.mark.parametrize("name", SETUPS)
def test_a_game_describes_itself_within_the_limits(name):
    game = load_game(name)
    assert game.name == name
    assert {seats for seats, _ in SETUPS[name]} == set(game.seat_counts)
    assert game.usual_seats in game.seat_counts
    assert max(game.seat_counts) <= MAX_SEATS
    assert game.feature_count + MAX_SEATS + game.extra_feature_count <= MAX_FEATURES
    assert game.action_feature_count <= MAX_ACTION_FEATURES
    assert game.action_count <= 1 << 15


@pytest.mark.parametrize("name", SETUPS)
def test_each_option_has_words_and_accepts_its_default_and_what_its_form_offers(name):
    game = load_game(name)
    options = game.describe_options(game.own_components)
    assert list(options) == list(game.options_type.model_fields)
    assert len({option.label for option in options.values()}) == len(options)
    for key, option in options.items():
        assert option.label.strip()
        assert option.description.strip()
        for value in check.form_values(option, game.usual_seats):
            game.configure(None, {key: value})


def test_a_configuration_survives_json_and_can_be_sent(configuration):
    game, seats = configuration.game, configuration.seats
    again = read_configuration(json.loads(json.dumps(configuration.to_json())))
    assert (again.id, again.components, again.options) == (
        configuration.id,
        configuration.components,
        configuration.options,
    )
    assert game.components_message(configuration).ByteSize()
    assert len(configuration.sides) == len(game.roles(configuration) or range(seats)) == seats
    assert set(configuration.sides) == set(range(max(configuration.sides) + 1))


@matches(3)
@given(seed=SEEDS, random_share=st.sampled_from([0.1, 1.0, 0.5]))
def test_a_match_ends_and_keeps_the_contract_at_every_step(configuration, seed, random_share):
    steps = check.play(configuration.kernel, seed, random_share)
    for step in steps[1:]:
        check.check_decision(configuration, step)
    for event in {event.tobytes(): event for step in steps for event in step.events}.values():
        check.check_event(configuration, event)
    for step in some_of(steps):
        check.check_repeatable(configuration, step)
        check.check_position(configuration, step.after)


def test_every_decision_and_the_ending_have_words_that_follow_from_what_the_mover_knows(configuration):
    steps = check.play(configuration.kernel, 11, 0.3)[1:]
    for step in steps:
        check.check_words(configuration, step.state)
    for step in some_of(steps):
        check.check_words_hold_no_secret(configuration, step.state)
        assert configuration.game.secret_pass(configuration, step.state) == configuration.game.secret_pass(
            configuration, configuration.kernel.observe(step.state, SPECTATOR)
        )
    assert configuration.game.reason(configuration, configuration.view(steps[-1].after)).strip()


def test_the_seed_and_the_actions_decide_the_match(configuration):
    first, again, other = (check.play(configuration.kernel, seed, 0.0) for seed in (5, 5, 6))
    states = [[step.after.tobytes() for step in steps] for steps in (first, again, other)]
    assert states[0] == states[1] != states[2]


@matches(2)
@given(seed=SEEDS)
def test_a_seat_learns_nothing_of_what_it_cannot_know(configuration, seed):
    steps = check.play(configuration.kernel, seed, 0.3)
    confiding = [step for step in steps if any(event.audience != EVERYONE for event in step.events)]
    for step in some_of(steps, 3 * SAMPLED_STEPS) + confiding[:SAMPLED_STEPS]:
        check.check_new_secrets_hold(configuration, step)
        if step.state is not None:
            for seat in range(configuration.seats):
                check.check_old_secrets_hold(configuration, step, seat)


def test_a_hundred_samples_give_the_observation_back_and_vary_if_anything_is_hidden(configuration):
    kernel = configuration.kernel
    states = [step.state for step in some_of(check.play(kernel, 7, 0.3)[1:], 2)]
    for seat in range(configuration.seats):
        is_hidden = any(not check.same(kernel.observe(state, seat), state) for state in states)
        variety = max(check.check_samples(configuration, state, seat, 100) for state in states)
        assert variety > 1 or not is_hidden


@pytest.mark.parametrize("name", SETUPS)
def test_remembering_earlier_matches_helps_with_repeated_seeds_and_not_with_fresh_ones(name):
    configuration, dice = load_game(name).configure(), random.Random(0)
    fresh = [dice.getrandbits(128) for _ in range(200)]
    assert check.edge_of_memory(configuration, fresh) < 25
    assert check.edge_of_memory(configuration, fresh[:100] * 2) > 75
