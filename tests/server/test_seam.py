"""The engine's records stay inside it, so that another kind of pool could take its place."""

import numpy as np

from delve_games import load_game
from delve_games.results import Departure, Forfeit
from delve_server import Clock
from delve_server.engine import NO_PLAYER, pool_type
from tests.support import ROOT


def open_pool(seats=3):
    configuration = load_game("fortune").configure(seats)
    pool = pool_type(configuration)(configuration)
    places = pool.open([7, 2**64 - 1], [1, 2], [[1] * seats] * 2, Clock(bank=60.0))
    assert pool.advance(places).tolist() == [1, 1]
    return pool, places.tolist()


def test_no_source_outside_the_engine_names_a_private_field_of_a_pool_or_a_batch():
    pool, _ = open_pool()
    arrays = [
        name
        for holder in (pool, pool.turns_of(1))
        for name, value in vars(holder).items()
        if isinstance(value, np.ndarray)
    ]
    assert {"_slots", "_offers"} <= set(arrays)
    assert all(name.startswith("_") for name in arrays)
    for package in ("server", "runner", "tournament", "hub"):
        for path in (ROOT / package).glob("delve_*/**/*.py"):
            text = path.read_text()
            reads = [name for name in arrays if text.count(f".{name}") > text.count(f"self.{name}")]
            assert "engine" in path.parts or not reads, path


def test_a_paused_match_is_in_nobodys_turns_until_it_is_restored():
    pool, (place, other) = open_pool()
    before, state = pool.snapshot(place), pool.state(place).copy()
    action = pool.configuration.kernel.legal_actions(state)[0]
    pool.answer(pool.turns_of(1, place=place), np.array([action]), 5.0)
    assert (pool.decisions(place), pool.banks(place)) == (1, (55.0, 60.0, 60.0))
    pool.restore(place, before, is_paused=True)
    assert pool.turns_of(1).places.tolist() == [other]
    assert pool.awaited(place) != NO_PLAYER
    pool.restore(place, before)
    assert pool.turns_of(1).places.tolist() == [place, other]
    assert (pool.decisions(place), pool.banks(place)) == (0, (60.0,) * 3)
    assert (pool.state(place) == state).all()


def test_the_results_of_many_matches_are_read_in_one_call():
    pool, places = open_pool(2)
    for seat, place in enumerate(places):
        assert pool.forfeit(place, [Departure(0, seat, Forfeit.CRASH)]).tolist() == [NO_PLAYER]
    results = pool.results(places)
    assert results.ranks == [[2, 1], [1, 2]]
    assert results.forfeits == [[Forfeit.CRASH, 0], [0, Forfeit.CRASH]]
