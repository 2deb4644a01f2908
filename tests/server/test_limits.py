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
from delve_server.engine.pool import _FIRST_HISTORY
from delve_server.refusals import OverLimitError


def create(arena, seats=2):
    request = pb.CreateMatchRequest(game="fortune", players=[pb.Player()] * seats)
    return asyncio.run(admission.create_match(arena, request))


def test_a_full_server_forgets_its_oldest_finished_match_and_never_one_in_play():
    arena = Arena(max_matches=3)
    first, second, third = (create(arena) for _ in range(3))
    with pytest.raises(OverLimitError):
        create(arena)
    arena.forfeit(second, 0, Forfeit.RESIGNED)
    fourth = create(arena)
    assert list(arena.matches.values()) == [first, third, fourth]
    assert arena.player(second.players[0].token) is None
    assert (fourth.over, fourth.departures) == (False, [])


def test_configurations_are_limited():
    arena = Arena(max_configurations=1)
    match = create(arena, 2)
    with pytest.raises(OverLimitError):
        create(arena, 3)
    arena.forfeit(match, 0, Forfeit.RESIGNED)
    assert list(arena.pools) != [create(arena, 3).configuration.id] == list(arena.pools)


@pytest.mark.slow
@pytest.mark.parametrize("game", game_names())
@pytest.mark.parametrize("view", [pb.VIEW_TYPED, pb.VIEW_PACKED, pb.VIEW_FEATURES])
def test_no_batch_passes_what_a_client_accepts(game, view):
    arena, configuration = Arena(), load_game(game).configure()
    player, seats = arena.enrol(), configuration.seats
    wanted = [NewMatch(seed, ("a",) * seats, (player,) * seats) for seed in range(6000)]
    pool = arena.start(configuration, wanted, Clock())[0].pool
    batch, message = pool.write(pool.turns_of(player.number), view, 1)
    response = pb.PlayResponse.FromString(message)
    assert 50 < len(batch) == len(response.turns.turns or response.columns.seats) < 6000
    assert len(message) < 4 << 20


@pytest.mark.parametrize("absent", [0, 4], ids=["answers", "playouts"])
def test_histories_grow_under_answers_and_under_the_playout_policy(absent):
    arena, configuration = Arena(), load_game("fortune").configure(6)
    player, left = arena.enrol(), dict.fromkeys(range(absent), Forfeit.CRASH)
    wanted = [NewMatch(seed, tuple("abcdef"), (player,) * 6, left) for seed in range(6)]
    matches, rng = arena.start(configuration, wanted, Clock()), np.random.default_rng(0)
    while batch := matches[0].pool.turns_of(player.number):
        legal = [configuration.kernel.legal_actions(batch.pool.state(place)) for place in batch.places]
        assert arena.answer(batch, np.array([rng.choice(each) for each in legal]), 0.0) == len(batch)
    assert max(match.decisions for match in matches) > _FIRST_HISTORY
    for match in matches:
        verify(replay := match.replay())
        assert replay.ranks[:absent] == (3,) * absent
