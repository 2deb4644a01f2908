"""The parts of a tuning that play no match."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from benchmarks import optimisers
from delve_runner.packaging.bot_options import BotOption
from delve_tournament.plan import plan_comparison
from delve_tournament.schedule import NEW
from delve_tournament.spec import CompareSpec
from delve_tournament.tuning import search
from delve_tournament.tuning.generations import Outcome, fit_surface, least_budget, next_generation
from delve_tournament.tuning.results import gaps_from
from delve_tournament.tuning.space import MAX_STEPS, Dimension, values_at
from delve_tournament.tuning.surface import Scores, Surface

NERVE = Dimension.of("nerve", BotOption(default=0.3, min=0.0, max=1.0))
FLAG = Dimension.of("flag", BotOption(default=True))
NUMBERS = st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=3, max_size=3, unique=True)
WHOLES = st.lists(st.integers(-(2**53), 2**53), min_size=3, max_size=3, unique=True)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(NUMBERS | WHOLES)
def test_any_range_gives_a_few_values_that_its_option_allows(numbers):
    low, default, high = sorted(numbers)
    option = BotOption(default=default, min=low, max=high)
    dimension = Dimension.of("x", option)
    assert {low, default, high} <= set(dimension.values)
    assert len(dimension.values) <= MAX_STEPS + 4
    assert all(option.read(value) == value and type(value) is type(low) for value in dimension.values)
    assert (dimension.places[0], dimension.places[-1]) == (0, 1)


def test_values_are_short_to_write():
    assert max(len(str(value)) for value in NERVE.values) == len("0.005")


def test_a_choice_of_true_is_not_a_choice_of_one():
    dimension = Dimension.of("x", BotOption(default=True, choices=[1, True]))
    assert (dimension.index(1), dimension.index(dimension.default)) == (0, 1)


def plan_of(players, *field):
    return plan_comparison(CompareSpec(players=players, bots=field, seed=1, luck=False), "random", "random")


def rehearse(plan, space, budget):
    """Returns a tuning's generations, with scores that are only noise."""
    generations, rng = [], np.random.default_rng(budget)
    while not (generations and generations[-1].is_check):
        surface = fit_surface(space, generations) if generations else None
        generations.append(new := next_generation(plan, space, budget, generations, surface))
        new.outcomes.update({at: Outcome(rng.random()) for at in np.ndindex(len(new.candidates), new.length)})
    return generations


@pytest.mark.parametrize("plan", [(2,), (2, "random", "greedy"), (5,)], ids=str)
@pytest.mark.parametrize("space", [[FLAG], [NERVE, FLAG]], ids=["flag", "both"])
def test_the_budget_is_spent_and_no_generation_meets_a_seed_of_another(plan, space):
    plan = plan_of(*plan)
    for budget in (least_budget(plan), 601):
        generations, seen = rehearse(plan, space, budget), set()
        assert 0 <= budget - sum(each.matches for each in generations) < plan.schedule.matches_per_round
        assert generations[0].candidates[0] == {each.name: each.default for each in space}
        for each in generations:
            assert len(set(map(str, each.candidates))) == len(each.candidates) or each.is_check
            fixtures, seats = [each.fixture(plan, at) for at in range(each.length)], plan.schedule.seats
            assert [one.bots.index(NEW) for one in fixtures] == [at % seats for at in range(each.length)]
            seeds = {one.seed for one in fixtures}
            assert len(seeds) == each.length // (seats if each.is_check else 1)
            assert not seeds & seen
            seen |= seeds


def played(space, worth, rng, offsets=(0.0,)):
    """Returns a generation for each offset, which is the luck that all its candidates share."""
    generations = []
    for offset in offsets:
        points = search.first_candidates(space, 12, rng)
        means = np.array([worth(**values_at(space, point)) for point in points])
        noise = rng.normal(offset, 0.3, 100) + rng.normal(0, 0.1, (len(points), 100))
        generations.append(Scores(points, means[:, None] + noise))
    return generations


def test_the_gradient_of_the_fit_is_right():
    space, rng = [NERVE, FLAG], np.random.default_rng(0)
    surface = Surface(space, played(space, lambda nerve, flag: nerve * flag, rng))
    logs = rng.normal(-0.5, 0.5, 8)
    by_differences = approx_fprime(logs, lambda at: surface._use(at)[0], 1e-6)
    assert surface._use(logs)[1] == pytest.approx(by_differences, abs=1e-3)


def test_an_effect_is_found_through_the_luck_of_its_generations_and_lies_within_its_interval():
    space, rng = [NERVE, FLAG], np.random.default_rng(1)
    generations = played(space, lambda nerve, flag: 0.5 - (nerve - 0.7) ** 2 / 2, rng, (-0.04, 0.0, 0.04))
    surface = Surface(space, generations)
    best = search.best_point(surface)
    assert values_at(space, best)["nerve"] == pytest.approx(0.7, abs=0.05)
    (gap,) = gaps_from(surface, best, np.array([[NERVE.index(0.3), best[1]]]))
    assert gap.high - 20 < gap.low < -56 < gap.high  # A score of 42% is 56 Elo short.


def test_a_bot_that_ignores_its_options_keeps_its_defaults():
    space, rng = [NERVE, FLAG], np.random.default_rng(2)
    points = search.first_candidates(space, 8, rng)
    surface = Surface(space, [Scores(points, np.tile(rng.random(20), (len(points), 1)))])
    assert values_at(space, search.best_point(surface)) == {"nerve": 0.3, "flag": True}


def test_the_search_ends_near_the_best_of_a_noisy_bot():
    assert optimisers.losses(optimisers.ours, "mixed", 2, 4000).max() < 10
