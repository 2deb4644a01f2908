"""Movement, facing, free strikes and trap counters."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.uncharted.records import Blow, Ending, Happened
from tests.games.uncharted.scene import Scene

NORTH, EAST, SOUTH, WEST = pb.UnchartedFacing.values()[1:]


def test_a_figure_moves_its_allowance_in_eight_directions():
    reach = Scene("W> . . . . . . . / . . . . . . . .", active="W").reach()
    assert {(6, 0), (6, 1), (1, 1)} <= reach
    assert not {(7, 0), (7, 1), (0, 0), (0, -1)} & reach


def test_a_diagonal_needs_one_of_the_squares_beside_it_free():
    assert (3, 0) not in Scene(". . D^ . / . . B^ = / . . . .", active="B").reach()
    assert (3, 0) in Scene(". . . . / . . B^ = / . . . .", active="B").reach()


def test_figures_and_furniture_block_but_bones_do_not():
    assert (4, 0) in Scene(". B> % . . / . . = = =", active="B").reach()
    assert (4, 0) not in Scene(". B> D> . . / . . = = =", active="B").reach()


def test_entering_a_front_ends_the_move_but_the_rear_does_not():
    assert {x for x, _ in Scene("B> . . . . . / . . . s< . .", active="B").reach()} == {0, 1, 2}
    assert (5, 0) in Scene("B> . . . . . / . . . sv . .", active="B").reach()


@pytest.mark.parametrize(("facing", "strikes"), [("<", 1), ("^", 1), (">", 0)])
def test_leaving_a_front_gives_a_free_strike(facing, strikes):
    scene = Scene(f". . B> o{facing} / . . . .", active="B")
    assert len(scene.details((0, 0)).attacks) == strikes
    assert [event.blow for event in scene.play((0, 0)).events_of(Happened.ATTACK)] == [
        Blow.FREE_STRIKE
    ] * strikes


def test_a_free_strike_can_cripple_a_hero_before_he_moves():
    after = Scene(". . B>4 o< / . . . .", active="B").lucky((0, 0), hits=1)
    assert (after.view().ending, after.where("B")) == (Ending.CRIPPLED, (2, 0))


def test_a_minion_that_falls_to_a_free_strike_loses_its_turn():
    after = Scene(". . g> B< / . . . .", active="a", commands=1).lucky((0, 0), hits=2)
    assert after.figure("a") is None
    assert after.view().round == 2


def test_the_rules_face_the_target_with_the_fewest_enemies_behind():
    scene = Scene(". . . . / . . B^ t< / . . . t^", active="B")
    assert scene.lucky("fight minion a", hits=0).figure("B").facing in (EAST, SOUTH)
    between = Scene(". tv . . / . . B^ t< / . t^ . .", active="B")
    assert between.play("pass").figure("B").facing in (NORTH, SOUTH, WEST)
    cornered = Scene(". t> . . / . t> B< t< / . t> . .", active="B")
    assert cornered.lucky("fight minion c", hits=0).figure("B").facing != WEST
    assert cornered.play("pass").figure("B").facing != EAST


def test_with_choose_facing_the_player_picks_among_those_that_hold_the_target():
    scene = Scene(". . B^ t< / . . . .", active="B", options={"choose_facing": True})
    after = scene.lucky("fight minion a", hits=0)
    assert after.labels() == {"face north", "face east", "face south"}
    assert after.play("face south").figure("B").facing == SOUTH
    assert len(scene.play("pass").labels("face")) == 4


def test_a_path_goes_round_a_trap_counter_if_the_move_allows():
    details = Scene("W> . ? . . / . . ? . . / . . . . .", active="W").details((4, 0))
    assert (details.counters, len(details.path)) == (0, 4)
    tight = Scene("W> . ? . . . . / . . ? . . . . / . . = . . . . / . . . . . . .", active="W").details(
        (6, 0)
    )
    assert (tight.counters, len(tight.path)) == (1, 6)


def test_a_live_trap_attacks_and_ends_the_move_and_a_blank_does_neither():
    results = set()
    for after in Scene(". B> ? . . / . . = = =", active="B").futures((4, 0)):
        assert not after.view().zones[1].counters
        results.add((after.where("B"), *(event.blow for event in after.events_of(Happened.ATTACK))))
    assert results == {((4, 0),), ((2, 0), Blow.TRAP)}


def test_a_zone_never_turns_over_the_same_counter_twice():
    counters = {"trap_counters": ["blank", "blank", "blank"]}
    scene = Scene(". B> ? ? ? . / . . = = = =", active="B", components=counters).play((5, 0))
    assert sorted(event.card for event in scene.events_of(Happened.COUNTER)) == [0, 1, 2]


def test_minions_do_not_turn_counters_over():
    scene = Scene("B> . . . ? g< / . . . = = =", active="a").play((3, 0))
    assert len(scene.view().zones[1].counters) == 1


def reference_reach(free, fronts, start, allowance):
    """Square by square, as the rules are worded."""
    reached, edge = {start}, [start]
    for _ in range(allowance):
        edge = {
            (x + dx, y + dy)
            for x, y in edge
            for dx, dy in itertools.product((-1, 0, 1), repeat=2)
            if (x + dx, y + dy) in free - reached
            and ((x, y) == start or (x, y) not in fronts)
            and ((x + dx, y) in free or (x, y + dy) in free)
        }
        reached |= edge
    return reached - {start}


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 4)), min_size=12, max_size=12, unique=True),
    st.data(),
)
def test_reach_and_paths_are_those_of_a_plain_search(squares, data):
    start, *others = squares
    facings = {square: data.draw(st.integers(0, 3)) for square in others[:3]}
    tokens = {start: "W^"} | {square: "z" + "^>v<"[facing] for square, facing in facings.items()}
    tokens |= dict(zip(others[3:], ["B^", "D^", "E^", *"%" * 5], strict=True))
    scene = Scene(
        " / ".join(" ".join(tokens.get((x, y), ".") for x in range(8)) for y in range(5)), active="W"
    )
    floor = {*itertools.product(range(8), range(5)), *itertools.product(range(2), range(5, 8))}
    free = floor - set(others[:6])
    ahead = [(0, -1), (1, 0), (0, 1), (-1, 0)]
    fronts = {
        (x + dx, y + dy)
        for (x, y), facing in facings.items()
        for dx, dy in itertools.product((-1, 0, 1), repeat=2)
        if dx * ahead[facing][0] + dy * ahead[facing][1] >= 0
    }
    choices = {square: action for square, action in scene.choices().items() if isinstance(square, tuple)}
    assert set(choices) == reference_reach(free, fronts, start, 6)
    for square, action in choices.items():
        path = [scene.point(step) for step in scene.configuration.details(scene.state, action).path]
        assert path[-1] == square
        assert not set(path[:-1]) & fronts
        assert square not in reference_reach(free, fronts, start, len(path) - 1)
        assert all(b in reference_reach(free, (), a, 1) for a, b in itertools.pairwise([start, *path]))
