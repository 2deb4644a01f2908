import gc
import itertools
import math
import random
import weakref

import pytest

from benchmarks.selfplay import scores
from delve_bots.builtin import built_in
from delve_bots.search import Mcts
from delve_games import InputError, Playthrough, game_names, load_game
from tests.games.fortune.scene import FORTUNE, SEEK, STASH, STASHED, Board, Scene
from tests.games.tiny.registration import tiny_installed

ONES = {"ones": 96, "twos": 0, "threes": 0, "rubies": 0, "emeralds": 0}
with tiny_installed():
    GAMES = game_names()


@pytest.fixture(
    params=[("greedy", {}), ("mcts", {}), ("mcts", {"threads": 3})], ids=["greedy", "mcts", "threads"]
)
def bot(request):
    return built_in(*request.param)


@pytest.fixture(scope="module")
def tiny():
    with tiny_installed() as game:
        yield game


def choices(policy, configuration, state, seeds=range(5)):
    observation = configuration.kernel.observe(state, configuration.kernel.mover(state))
    return {configuration.labels[policy.choose(observation, seed, math.inf)] for seed in seeds}


def observations(configuration, count):
    """Returns some of the positions with a choice in a match of sensible play."""
    kernel, match, found = configuration.kernel, Playthrough(configuration, 3), []
    while not match.over:
        if len(match.legal_actions()) > 1:
            found.append(kernel.observe(match.state, match.mover))
        match.apply(kernel.playout_action(match.state, match.rng))
    return random.Random(0).sample(found, min(count, len(found)))


def ending(me, rival_points, deck, supply, **table):
    """The rival has left, and every token is worth a point, so the right move can be counted out."""
    rival = Board(satchel=rival_points, status=STASHED)
    return Scene(me, rival, deck=deck, supply=supply, empty_rooms=0, box=ONES, **table)


POSITIONS = {
    "stash a full pouch before certain flight": (lambda: ending(Board("", pouch=6), 5, ["G"] * 4, 20), STASH),
    "draw when nothing can go wrong": (lambda: ending(Board(pouch=6), 5, ["LL"] * 4, 20), SEEK),
    "count cards: the dangers are all discarded": (
        lambda: ending(Board("", pouch=6), 7, ["LL"], 2, discards=["G"] * 30),
        SEEK,
    ),
    "gamble when a stash loses for sure": (
        lambda: ending(Board("", pouch=3), 4, ["LL", "G", "G"], 2, delves=199),
        SEEK,
    ),
    "keep the thief for the winning chests": (
        lambda: ending(Board("mage thief", pouch=1), 4, ["G CCC"], 3).play(SEEK),
        "mage beats one goblin",
    ),
    "leave the last token when it loses": (
        lambda: ending(Board("mage thief", pouch=1), 3, ["C", "GG L"], 1).play(SEEK),
        "leave the chests",
    ),
    "fight wastefully for the winning experience": (
        lambda: ending(Board("fighter mage thief"), 3, ["GGG L"], 1).play(SEEK, "thief beats one goblin"),
        "mage beats one goblin|fighter beats one goblin",
    ),
    "read a scroll rather than flee": (
        lambda: ending(Board("", pouch=5, display=["- +scroll"]), 5, ["G"] + ["L"] * 9, 9, scrolls=True).play(
            SEEK
        ),
        "spend the scroll on card 0",
    ),
}


@pytest.mark.parametrize(("position", "right"), POSITIONS.values(), ids=POSITIONS)
def test_both_searches_find_the_right_move(bot, position, right):
    table = position()
    assert choices(bot.policy(table.configuration), table.configuration, table.state) <= set(right.split("|"))


def test_both_searches_beat_random_play(bot):
    configuration = FORTUNE.configure()
    assert scores(configuration, [bot.policy(configuration), None], range(5))[0].mean() >= 0.9


@pytest.mark.parametrize(("die", "right"), [(6, "stay"), (1, "fold")])
def test_both_searches_play_a_game_with_a_secret_from_what_their_seat_knows(bot, tiny, die, right):
    configuration = tiny.configure(2, {"hands": 2})
    view = tiny.view_type(turns=3, players=[{"stayed": True, "points": 1}, {"die": die, "points": 3}])
    assert choices(bot.policy(configuration), configuration, tiny.read_view(configuration, view, 1)) == {
        right
    }


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(
    ("name", "options"),
    [("greedy", {"samples": 8}), ("mcts", {"sims": 60}), ("mcts", {"sims": 60, "threads": 2})],
)
def test_an_answer_is_legal_and_depends_on_the_observation_and_the_seed_alone(tiny, game, name, options):
    configuration = load_game(game).configure()
    questions = list(itertools.product(observations(configuration, 25), (0, 2**63 - 1)))
    bot = built_in(name, options)
    fresh = [bot.policy(configuration).choose(*question, math.inf) for question in questions]
    assert all(a in configuration.kernel.legal_actions(q[0]) for a, q in zip(fresh, questions, strict=True))
    used = bot.policy(configuration)
    for index in random.Random(1).choices(range(len(questions)), k=3 * len(questions)):
        assert used.choose(*questions[index], 1e-9) == fresh[index]


@pytest.mark.slow
@pytest.mark.parametrize("budget", [1, 2, 5, 6, 7, 40, 333])
@pytest.mark.parametrize("threads", [1, 3])
def test_mcts_never_passes_its_simulations(budget, threads):
    configuration = FORTUNE.configure(3, {"scrolls": True})
    search, used = Mcts(configuration, simulations=budget, threads=threads), []
    for observation in observations(configuration, 80):
        assert search.choose(observation, 1, math.inf) in configuration.kernel.legal_actions(observation)
        used.append(search.simulations_run)
    assert max(used) <= budget
    assert budget < 6 or max(used) > budget // 2


def test_mcts_spends_nothing_on_a_forced_move_and_little_on_a_plain_one():
    for deck, most in (([], 0), (["G"], 400)):
        table = ending(Board("", pouch=9, display=["-"]), 5, deck, 20)
        search = Mcts(table.configuration, simulations=4000)
        assert choices(search, table.configuration, table.state) == {STASH}
        assert search.simulations_run <= most


@pytest.mark.parametrize(
    ("seconds", "time_left", "allowed"), [(0.1, math.inf, 0.1), (10, 0.1, 0.07), (10, 0, 0)]
)
def test_a_budget_in_time_ends_the_search_within_the_moves_clock(seconds, time_left, allowed):
    configuration = FORTUNE.configure()
    clock = itertools.count(0, tick := 0.001)
    search = Mcts(configuration, seconds=seconds, clock=lambda: next(clock))
    search.choose(Playthrough(configuration, 1).state, 1, time_left)
    assert allowed <= next(clock) <= allowed + 6 * tick
    assert search.simulations_run > 0


def test_a_search_goes_on_when_its_tree_is_full():
    table = ending(Board("", pouch=6), 5, ["G", "G", "-"], 20)
    search = Mcts(table.configuration, simulations=2000, max_nodes=4)
    assert choices(search, table.configuration, table.state) == {STASH}
    assert search.simulations_run > 100


def test_a_search_needs_a_budget():
    with pytest.raises(ValueError, match="needs a budget"):
        Mcts(FORTUNE.configure())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sim": 5}, "Did you mean 'sims'"),
        ({"sims": 0}, "sims: should be"),
        ({"time": "soon"}, "not a length"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=f"The options of mcts.*{message}"):
        built_in("mcts", options)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["greedy", "mcts", "learned", "expert"])
def test_a_policy_keeps_the_kernel_that_its_compiled_code_points_into(name):
    configuration = FORTUNE.configure(2, {"scrolls": True})
    kernel, policy = weakref.ref(configuration.kernel), built_in(name, {}).policy(configuration)
    del configuration
    gc.collect()
    assert policy
    assert kernel() is not None
