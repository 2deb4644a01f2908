import itertools
from collections import Counter, defaultdict
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from delve_tournament.schedule import NEW, OLD, Schedule

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def schedule(bots, seats, **fields):
    usual = {"rounds": 2, "seed": 1, "initial_bots": bots, "max_groups": 500}
    return Schedule(names=tuple(f"bot{n}" for n in range(bots)), seats=seats, **usual | fields)


@st.composite
def schedules(draw):
    seats = draw(st.integers(2, 6))
    bots = draw(st.integers(seats, 11))
    gauntlet = draw(st.none() | st.integers(0, bots - 1))
    return schedule(
        bots, seats, seed=draw(st.integers(0, 99)), max_groups=draw(st.integers(1, 40)), gauntlet=gauntlet
    )


def fixtures(plan):
    return [plan.fixture(tuple(key)) for key in plan.keys(range(len(plan))).tolist()]


@quick
@given(schedules())
def test_every_bot_has_each_seat_equally_often(plan):
    sittings = Counter((bot, seat) for fixture in fixtures(plan) for seat, bot in enumerate(fixture.bots))
    field = [bot for bot in range(len(plan.names)) if bot != plan.gauntlet]
    assert len({sittings[bot, seat] for bot in field for seat in range(plan.seats)}) == 1
    assert all(len(set(fixture.bots)) == plan.seats for fixture in fixtures(plan))
    if plan.gauntlet is not None:
        assert {sittings[plan.gauntlet, seat] for seat in range(plan.seats)} == {len(plan) // plan.seats}


@quick
@given(schedules())
def test_keys_rise_and_are_numbered_from_one(plan):
    keys = list(map(tuple, plan.keys(range(len(plan))).tolist()))
    assert keys == sorted(set(keys))
    assert [plan.number(key) for key in keys] == list(range(1, len(plan) + 1))
    assert [plan.key(number) for number in range(1, len(plan) + 1)] == keys
    assert list(map(tuple, plan.keys(range(3, len(plan) + 5)).tolist())) == keys[3:]
    assert plan.bots(plan.keys(range(len(plan)))).tolist() == [list(plan.groups(r)[g]) for r, g, _ in keys]


@quick
@given(schedules())
def test_adding_rounds_and_a_bot_changes_no_other_match(plan):
    larger = replace(plan, names=(*plan.names, "newcomer"), rounds=3)
    newcomer = len(plan.names)
    assert [f for f in fixtures(larger) if f.key[0] < 2 and newcomer not in f.bots] == fixtures(plan)
    assert any(newcomer in fixture.bots for fixture in fixtures(larger))


def test_a_bot_added_to_a_round_robin_is_as_if_it_had_always_been_there():
    assert fixtures(schedule(5, 3, initial_bots=3)) == fixtures(schedule(5, 3))


def test_a_group_plays_one_seed_in_every_rotation_of_a_seating_that_varies():
    plan = schedule(4, 4, rounds=60)
    seatings = defaultdict(list)
    for fixture in fixtures(plan):
        seatings[fixture.seed].append(fixture.bots)
    assert len(seatings) == 60
    assert all(rest == [first[n:] + first[:n] for n in (1, 2, 3)] for first, *rest in seatings.values())
    assert len({bots for group in seatings.values() for bots in group}) == 24


def test_matches_depend_on_names_and_not_on_the_order_of_entry():
    def by_name(plan):
        return {(f.seed, tuple(plan.names[bot] for bot in f.bots)) for f in fixtures(plan)}

    plan = schedule(4, 3)
    assert by_name(plan) == by_name(replace(plan, names=plan.names[::-1]))
    assert by_name(plan).isdisjoint(by_name(replace(plan, seed=2)))


def test_fresh_seeds_are_all_different_and_owe_nothing_to_the_seed():
    seeds = [fixture.seed for fixture in fixtures(schedule(4, 3, secret=77))]
    assert len(set(seeds)) == len(seeds)
    assert max(seeds).bit_length() > 120
    assert set(seeds).isdisjoint(fixture.seed for fixture in fixtures(schedule(4, 3, secret=78)))


def test_a_sample_has_every_pair_meet_about_equally_often():
    plan = schedule(20, 6)
    assert plan.is_sampled
    assert len(plan.groups(0)) == 500
    assert plan.groups(0) != plan.groups(1)
    meetings = Counter(pair for group in plan.groups(0).values() for pair in itertools.combinations(group, 2))
    assert len(meetings) == 190
    assert max(meetings.values()) <= 1.15 * min(meetings.values())


def test_new_and_old_take_the_same_seats_against_the_same_field():
    plan = schedule(7, 4, against_field=True, rounds=20)
    sides = [[f for f in fixtures(plan) if bot in f.bots] for bot in (NEW, OLD)]
    assert len(sides[0]) == len(sides[1]) == len(plan) // 2
    for new, old in zip(*sides, strict=True):
        assert (new.seed, tuple(OLD if bot == NEW else bot for bot in new.bots)) == (old.seed, old.bots)


def test_a_seed_always_gives_the_same_matches():
    assert schedule(3, 2).fixture((1, 2, 1)) == ((1, 2, 1), 51031754294259142125812281252913553054, (1, 2))
