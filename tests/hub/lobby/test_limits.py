"""Limits on tables and callers, and the clearing of what is abandoned."""

import contextlib
from types import SimpleNamespace

import pytest

from delve_games import load_game
from delve_hub.callers import FORWARDED, address_of
from delve_hub.lobby.settings import DAY, HOUR
from delve_hub.lobby.store import Store
from tests.hub.lobby.client import FRIEND, ManualClock, Visitor, lobby_here, quick
from tests.server.remote import refused
from tests.support import serving, wait_for

ONE, ANOTHER = "192.0.2.1", "192.0.2.2"


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def lobby(tmp_path, clock):
    """Starts a Lobby with the given limits, and returns a visitor to it."""
    with contextlib.ExitStack() as stack:
        yield lambda **limits: stack.enter_context(lobby_here(tmp_path, quick(monotonic=clock, **limits)))


@pytest.fixture
def visitor(lobby):
    return lobby()


@pytest.mark.parametrize(
    ("peer", "forwarded", "address"),
    [
        ("ipv4:127.0.0.1:5", None, None),
        ("ipv6:%5B::1%5D:5", "::1", None),
        ("unix:", None, None),
        ("unix:", ONE, ONE),
        ("ipv4:127.0.0.1:5", f"127.0.0.1, {ONE}", ONE),
        ("ipv4:127.0.0.1:5", "anything else", "unknown"),
        (f"ipv4:{ONE}:5", "127.0.0.1", ONE),
        (f"ipv4:{ONE}:5", ANOTHER, ONE),
        (f"ipv6:%5B::ffff:{ONE}%5D:5", None, ONE),
        ("ipv6:%5B2001:db8::7:8%5D:5", None, "2001:db8::/64"),
    ],
)
def test_only_a_gateway_on_this_machine_can_speak_for_an_address(peer, forwarded, address):
    metadata = [(FORWARDED, forwarded)] if forwarded else []
    assert address_of(SimpleNamespace(peer=lambda: peer, invocation_metadata=lambda: metadata)) == address


def test_after_too_many_wrong_codes_even_the_right_one_waits_but_not_for_others(visitor):
    code = visitor.host(FRIEND).first.chairs[1].code
    for rpc in ("JoinTable", "CheckCode"):
        for wrong in ["", "-", "0" * 5000, *["0000-0000"] * 7]:
            with refused("NOT_FOUND"):
                visitor.call(rpc, code=wrong, address=ONE)
    for rpc in ("JoinTable", "CheckCode"):
        with refused("RESOURCE_EXHAUSTED", "wrong codes"):
            visitor.call(rpc, code=code, address=ONE)
    assert visitor.join(code, address=ANOTHER).number == 1


def test_tables_are_limited_and_only_an_idle_one_makes_way(lobby, clock):
    visitor = lobby(max_tables=4, max_tables_an_address=2)
    others = visitor.host(FRIEND, address=ANOTHER)
    idlest, in_play = visitor.host(FRIEND, address=ONE), visitor.friends(address=ONE)[0]
    with refused("RESOURCE_EXHAUSTED", "Your address has 2"):
        visitor.host(FRIEND, address=ONE)
    in_play.call("Resign")
    clock.advance(1)
    visitor.host(FRIEND, address=ONE), visitor.host(FRIEND)
    with refused("RESOURCE_EXHAUSTED", "4 tables are open"):
        visitor.host(FRIEND)
    clock.advance(HOUR)
    visitor.host(FRIEND, address=ONE)
    with refused("NOT_FOUND"):
        idlest.table()
    assert others.table() == others.first


def test_odd_options_cannot_crowd_out_the_usual_game(lobby):
    visitor = lobby(max_custom=1)
    for _ in range(2):
        visitor.host(FRIEND, options={"scrolls": "true"})
    with refused("RESOURCE_EXHAUSTED", "usual ones"):
        visitor.host(FRIEND, options={"characters": "Knight,Rogue"})
    assert visitor.friends(3)[0].act()


def test_one_address_cannot_fill_the_odd_options_or_clear_anothers_table(lobby):
    visitor = lobby(max_custom=2, max_custom_an_address=1, crowded_seconds=0)
    idlest = visitor.host(FRIEND, options={"scrolls": "true"}, address="192.0.2.1")
    for characters in ("Knight,Rogue", "Rogue,Knight"):
        visitor.host(FRIEND, options={"characters": characters}, address="192.0.2.2")
    with refused("RESOURCE_EXHAUSTED", "usual ones"):
        visitor.host(FRIEND, options={"characters": "Knight,Rogue"}, address="192.0.2.3")
    assert idlest.table().id == idlest.id


def test_a_refusal_of_odd_options_in_a_full_lobby_clears_no_table(lobby):
    visitor = lobby(max_tables=2, max_custom=1, crowded_seconds=0)
    idlest = visitor.host(FRIEND, address="192.0.2.1")
    visitor.host(FRIEND, options={"scrolls": "true"}, address="192.0.2.2")
    with refused("RESOURCE_EXHAUSTED", "usual ones"):
        visitor.host(FRIEND, options={"characters": "Knight,Rogue"}, address="192.0.2.3")
    assert idlest.table().id == idlest.id


def test_a_chosen_seed_is_told_to_friends_and_no_old_match_gives_it_away(visitor):
    old, friend = visitor.friends(seed="7")
    assert ("chose the seed" in friend.table().caveat, visitor.friends()[1].table().caveat) == (True, "")
    old.call("Resign")
    new = visitor.friends(seed="7")[0]
    with refused("FAILED_PRECONDITION", "that seed"):
        list(visitor.call("Recount", source=old.source))
    new.call("Resign")
    assert list(visitor.call("Recount", source=old.source))


def test_the_arenas_own_limits_evict_no_table(visitor):
    visitor.arena.max_matches, visitor.arena.max_configurations = 2, 1
    waiting, over = visitor.host(*[FRIEND] * 4), visitor.friends()[0]
    over.call("Resign")
    for seats in (2, 3, 4, 2, 2):
        made = visitor.call("CreateMatch", game="fortune", players=[{}] * seats)
        for token in made.tokens[1:]:
            visitor.call("Resign", token, match_id=made.match.id)
    assert over.call("GetMatch").match.over
    assert visitor.call("GetConfiguration", configuration_id=waiting.first.configuration_id).configuration.id


def test_a_configuration_that_a_runner_has_reserved_outlasts_its_last_table(visitor):
    host = visitor.host(FRIEND)
    with visitor.arena.reserving(load_game("fortune").configure()):
        host.at_table("LeaveTable")
        assert visitor.call("GetConfiguration", configuration_id=host.first.configuration_id).configuration.id
    assert not visitor.arena.pools


def test_each_kind_of_table_is_cleared_after_its_own_time(visitor, tmp_path, clock):
    waiting, idle, over = (
        visitor.host(FRIEND),
        visitor.friends(clock={"move_seconds": 999})[0],
        visitor.friends()[0],
    )
    over.call("Resign")
    next(news := waiting.follow())
    with contextlib.closing(Store(tmp_path)) as store:
        left = [waiting.id, idle.id, over.id]
        for days in (2, 6, 23):
            clock.advance(days * DAY)
            wait_for(lambda: store.get(left[0]) is None)
            del left[0]
            assert all(map(store.get, left))
    with refused("NOT_FOUND", "cleared"):
        next(news)
    with refused("NOT_FOUND"):
        idle.call("GetTurn")
    assert visitor.arena.player(idle.token) is None


def test_only_the_latest_finished_tables_are_kept(lobby, tmp_path):
    visitor = lobby(max_finished=2)
    in_play, *ended = (visitor.friends()[0] for _ in range(4))
    with contextlib.closing(Store(tmp_path)) as store:
        for seat in ended:
            seat.call("Resign")
            wait_for(lambda seat=seat: store.get(seat.id).is_settled)
        wait_for(lambda: store.get(ended[0].id) is None)
        assert all(store.get(seat.id) for seat in [in_play, *ended[1:]])


@pytest.mark.slow
def test_on_a_private_server_the_host_needs_a_token_and_the_friends_do_not(tmp_path):
    (tmp_path / "tokens").write_text(token := "a-token-0123456789")
    with serving("--thinkers=1", f"--tokens={tmp_path / 'tokens'}") as (target, _):
        visitor = Visitor(target)
        for rpc in ("CreateTable", "PlayOn", "Register"):
            with refused("UNAUTHENTICATED", "token from whoever runs it"):
                visitor.call(rpc, address=ONE)
        host = visitor.host(FRIEND, bearing=token)
        friend = visitor.join(host.first.chairs[1].code, address=ONE)
        assert host.act()
        with refused("UNAUTHENTICATED"):
            visitor.host(FRIEND, bearing=friend.token)
