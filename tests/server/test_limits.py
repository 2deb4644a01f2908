"""What a server holds, and what it sends at once."""

import asyncio

import numpy as np
import pytest

from delve_arena.v1 import arena_pb2 as pb
from delve_games import game_names, load_game
from delve_games.playback import verify
from delve_games.results import Forfeit
from delve_server import Clock, admission
from delve_server.arena import Arena, NewMatch
from delve_server.engine import pool
from delve_server.refusals import OverLimitError


def create(arena, seats=2):
    request = pb.CreateMatchRequest(game="fortune", players=[pb.Player()] * seats)
    return asyncio.run(admission.create_match(arena, request))


def test_a_full_server_forgets_its_oldest_finished_match_and_never_one_in_play(monkeypatch):
    monkeypatch.setattr(admission, "MAX_MATCHES", 3)
    arena = Arena()
    first, second, third = (create(arena) for _ in range(3))
    with pytest.raises(OverLimitError):
        create(arena)
    arena.forfeit(second, 0, Forfeit.RESIGNED)
    fourth = create(arena)
    assert list(arena.matches.values()) == [first, third, fourth]
    assert arena.player(second.players[0].token) is None
    assert (fourth.over, fourth.departures) == (False, [])


def test_configurations_are_limited(monkeypatch):
    monkeypatch.setattr(admission, "MAX_CONFIGURATIONS", 1)
    arena = Arena()
    match = create(arena, 2)
    with pytest.raises(OverLimitError):
        create(arena, 3)
    arena.forfeit(match, 0, Forfeit.RESIGNED)
    assert list(arena.pools) != [create(arena, 3).configuration.id] == list(arena.pools)


@pytest.mark.parametrize("game", game_names())
@pytest.mark.parametrize("view", [pb.VIEW_TYPED, pb.VIEW_PACKED, pb.VIEW_FEATURES])
def test_no_batch_passes_what_a_client_accepts(game, view):
    arena, configuration = Arena(), load_game(game).configure()
    player, seats = arena.enrol(), configuration.seats
    tables = [NewMatch(seed, ("a",) * seats, (player,) * seats) for seed in range(6000)]
    matches = arena.start(configuration, tables, Clock())[0].pool
    batch, message = matches.write(matches.turns_of(player.number), view, 1)
    response = pb.PlayResponse.FromString(message)
    assert 50 < len(batch) == len(response.turns.turns or response.columns.seats) < 6000
    assert len(message) < 4 << 20


def test_histories_grow_under_answers_and_under_the_playout_policy(monkeypatch):
    monkeypatch.setattr(pool, "_FIRST_HISTORY", 1)
    arena, configuration = Arena(), load_game("fortune").configure(4)
    player = arena.enrol()
    absent = {0: Forfeit.CRASH, 1: Forfeit.TIMEOUT}
    tables = [NewMatch(seed, tuple("abcd"), (player,) * 4, absent if seed % 2 else None) for seed in range(6)]
    matches = arena.start(configuration, tables, Clock())
    while batch := matches[0].pool.turns_of(player.number):
        firsts = [
            configuration.kernel.legal_actions(batch.pool.state(place))[0] for place in batch.offers["slot"]
        ]
        assert arena.answer(batch, np.array(firsts), 0.0) == len(batch)
    for match in matches:
        verify(match.replay())
    assert matches[1].ranks[:2] == [3, 3]
