"""What follows a finished match: a rematch, or playing on from one of its positions."""

import pytest

from delve_arena.v1 import fortune_pb2
from delve_games import Replay
from tests.hub.lobby.client import FRIEND, RANDOM, Seat, lobby_here, moments, play
from tests.server.remote import refused


@pytest.fixture
def visitor(tmp_path):
    with lobby_here(tmp_path) as visitor:
        yield visitor


def rematch(seat):
    return Seat(seat.visitor, seat.at_table("Rematch"))


def next_table(news):
    return next(update.table for update in news if update.HasField("table"))


def seed_of(seat):
    seat.call("Resign")
    return Replay.loads(seat.call("GetReplay").replay_json).seed


@pytest.mark.slow
def test_a_rematch_reaches_the_friend_who_accepts_into_the_same_seat(visitor):
    host = visitor.host(FRIEND, name="Ada", character="Rogue", seed="4", clock={"move_seconds": 99})
    friend = visitor.join(host.first.chairs[1].code, name="Bo")
    with refused("FAILED_PRECONDITION", "not over"):
        rematch(friend)
    old_seed = seed_of(friend)
    news = host.follow(live=True)
    assert not next_table(news).HasField("rematch")
    offered = rematch(friend)
    assert (offered.number, offered.first.HasField("match"), rematch(friend).id) == (1, False, offered.id)
    offer = next_table(news).rematch
    assert (offer.table_id, offer.seat) == (offered.id, 1)
    news.cancel()
    accepted = rematch(host)
    table, old_table = accepted.first, host.table()
    assert (table.id, table.seat, table.chairs, table.caveat) == (offered.id, 0, old_table.chairs, "")
    assert table.match.clock == old_table.match.clock
    views = [
        fortune_pb2.FortuneView.FromString(seat.call("GetMatch").view.value) for seat in (host, accepted)
    ]
    assert views[0].players[0].character == views[1].players[0].character
    assert seed_of(offered) != old_seed
    assert not host.table().HasField("rematch")


def test_an_offer_survives_a_restart_and_can_be_withdrawn(tmp_path):
    with lobby_here(tmp_path) as visitor:
        host, friend = visitor.friends()
        host.call("Resign")
        offered = rematch(host)
    with lobby_here(tmp_path) as again:
        visitor.move_to(again.target)
        news = friend.follow(live=True)
        assert next_table(news).rematch.table_id == offered.id
        offered.at_table("LeaveTable")
        assert not next_table(news).HasField("rematch")
        news.cancel()
        assert rematch(friend).id != offered.id


def test_playing_on_opens_the_position_against_bots_and_meets_the_same_cards(tmp_path):
    with lobby_here(tmp_path) as visitor:
        host, friend = seats = visitor.friends(seed="5")
        play(seats, 12)
        with refused("FAILED_PRECONDITION", "not over"):
            visitor.call("PlayOn", source=host.source)
        host.call("Resign")
        story, text = moments(visitor.call("Recount", source=host.source)), host.call("GetReplay").replay_json
        at = next(moment for moment in story[5:] if moment.mover == friend.number)
        request = {
            "decision": at.decisions,
            "seat": 1,
            "name": "Bo",
            "bot": "random",
            "token": "my-own-secret",
        }
        seat = Seat(visitor, visitor.call("PlayOn", source=host.source, **request))
        assert visitor.call("PlayOn", source=host.source, **request).table.id == seat.id
        assert ([chair.name for chair in seat.first.chairs], seat.first.rated) == (["random", "Bo"], False)
    with lobby_here(tmp_path) as again:
        visitor.move_to(again.target)
        assert seat.call("GetMatch").view == at.view
        news = seat.follow(first_moment=at.number + 1)
        seat.call("Act", decision=at.decisions, action=Replay.loads(text).actions[at.decisions])
        assert (
            next(update.moment for update in news if update.HasField("moment")).view
            == story[at.number + 1].view
        )
        news.cancel()
        assert moments(visitor.call("Recount", source=host.source)) == story
        with refused("FAILED_PRECONDITION", "not over"):
            seat.call("GetReplay")
        from_file = visitor.call(
            "PlayOn", source={"replay_json": text}, decision=12, seat=story[12].mover, bot="random"
        )
        assert from_file.table.match.decisions == 12
        for wrong, advice in [({"decision": 13}, "decisions 0 to 12"), ({"seat": 2}, "seats 0 to 1")]:
            with refused("INVALID_ARGUMENT", advice):
                visitor.call("PlayOn", source=host.source, **wrong)


def test_playing_on_keeps_the_bot_and_gives_away_no_seed_that_is_in_play(visitor):
    old = visitor.host(RANDOM, seed="7")
    old.call("Resign")
    in_play = visitor.friends(seed="7")[0]
    with refused("FAILED_PRECONDITION", "that seed"):
        visitor.call("PlayOn", source=old.source)
    in_play.call("Resign")
    assert visitor.call("PlayOn", source=old.source).table.chairs[1].name == "random"
