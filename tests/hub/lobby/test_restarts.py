"""Nothing is lost when a server stops, and two servers never share a folder."""

import os
import signal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games import InputError, Replay, load_game
from delve_games.playback import verify
from delve_games.results import Forfeit
from delve_hub.lobby import folder
from delve_hub.lobby.moments import Narrator
from delve_hub.lobby.store import Store
from delve_server import Clock, messages
from delve_server.arena import Arena, NewMatch
from delve_server.persistence import MatchProgress, Persistence
from tests.hub.lobby.client import (
    FRIEND,
    RANDOM,
    ManualClock,
    Visitor,
    change,
    lobby_here,
    moments,
    play,
    quick,
)
from tests.server.remote import refused
from tests.support import serving, wait_for


@pytest.mark.slow
def test_after_a_kill_every_table_goes_on_with_its_ids_tokens_codes_and_moves():
    with serving("--thinkers=1") as (target, server):
        visitor = Visitor(target)
        against_bot, waiting = visitor.host(RANDOM, seed="4"), visitor.host(FRIEND)
        three = visitor.friends(3, seed="8", clock={"bank_seconds": 5000, "increment_seconds": 1000})
        over = visitor.friends()[0]
        over.call("Resign")
        play(three, 10)
        three[2].call("Resign")
        before = play(three, 20)
        story = [next(stream) for stream in [three[0].follow()] for _ in range(before.decisions + 3)]
        banked = three[before.mover].call("GetTurn").turn.time_left
        for _ in range(5):
            against_bot.act()
        against_bot.hand_over()
        server.process.send_signal(signal.SIGKILL)
        assert wait_for(lambda: not server.family())
    stored = b"".join(path.read_bytes() for path in (folder.data_folder() / "tables").iterdir())
    assert waiting.id.encode() in stored
    assert waiting.token.encode() not in stored

    with serving("--thinkers=1") as (target, server):
        visitor.move_to(target)
        assert three[0].call("GetMatch").match == before
        assert [next(stream) for stream in [three[0].follow()] for _ in story] == story
        assert three[before.mover].call("GetTurn").turn.time_left == pytest.approx(banked, abs=500)
        assert banked > 6000
        assert over.call("GetMatch").match.seats[0].forfeit == Forfeit.RESIGNED
        assert visitor.join(waiting.first.chairs[1].code).first.HasField("match")
        play(three)
        against_bot.play_out()
        unbroken = visitor.host(RANDOM, seed="4")
        unbroken.play_out()
        replays = [Replay.loads(s.call("GetReplay").replay_json) for s in (against_bot, unbroken, three[0])]
        assert replays[0] == replays[1]
        verify(replays[2])
        next(news := waiting.follow())
        server.process.terminate()
        assert server.process.wait(timeout=60) == 0
        with refused("UNAVAILABLE"):
            list(news)
        assert wait_for(lambda: not server.family())


@pytest.mark.slow
@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    game_and_seats=st.sampled_from([("fortune", 4), ("uncharted", 3)]),
    seed=st.integers(0, 2**128 - 1),
    steps=st.lists(st.tuples(st.integers(0, 80), st.none() | st.integers(0, 2)), max_size=5),
)
def test_a_match_taken_up_anywhere_is_the_same_and_is_told_the_same(game_and_seats, seed, steps):
    game, seats = game_and_seats
    configuration = load_game(game).configure(seats)
    names, clock = ("a", "b", "c", "d")[:seats], Clock(bank=100.0, increment=1.0)
    persistence = Persistence("00000000000000ff", (clock,) * seats, lambda: None, None)

    def restore(progress):
        arena = Arena()
        new_match = NewMatch(seed, names, tuple(arena.enrol() for _ in names))
        return arena, arena.restore(configuration, new_match, clock, persistence, progress)

    def publish(arena, match):
        progress = match.staged.progress
        assert match.progress != progress
        arena.publish(match, match.staged)
        assert match.progress == progress

    def narrate(narrator, match):
        return list(narrator.follow(match.actions, match.departures, messages.match(match)))

    (arena, match), dice = restore(MatchProgress()), np.random.default_rng(seed)
    narrated = narrate(narrator := Narrator(configuration, seed, names, 0), match)
    for moves, leaver in steps:
        for _ in range(moves):
            if not match.over:
                action = dice.choice(configuration.kernel.legal_actions(match.state), 1)
                arena.answer(match.turn(), action, 0.5)
                publish(arena, match)
        if leaver is not None and not (match.over or match.has_left(leaver)):
            arena.forfeit(match, leaver, Forfeit.RESIGNED)
            publish(arena, match)
        narrated += narrate(narrator, match)
        _, again = restore(match.progress)
        assert (messages.match(again), again.progress) == (messages.match(match), match.progress)
        assert (again.state == match.state).all()
    afresh = narrate(Narrator(configuration, seed, names, 0), match)
    assert [moment.number for moment in narrated] == [moment.number for moment in afresh]
    assert narrated[-1].view == afresh[-1].view
    assert sorted(e.text for m in narrated for e in m.events) == sorted(
        e.text for m in afresh for e in m.events
    )
    leavers = [event.left.seat for moment in narrated for event in moment.events if event.HasField("left")]
    assert sorted(leavers) == sorted(left.seat for left in match.departures)


def test_an_old_finished_match_leaves_memory_and_comes_back_when_asked_for(tmp_path):
    with lobby_here(tmp_path, quick(monotonic=(clock := ManualClock()))) as visitor:
        host, friend = seats = visitor.friends()
        play(seats, 6)
        friend.call("Resign")
        story = moments(host.follow())
        assert wait_for(lambda: clock.advance(601) or not visitor.arena.pools)
        assert (visitor.arena.matches, visitor.arena.player(host.token)) == ({}, None)
        assert moments(host.follow()) == story
        assert host.call("GetMatch").match.over


@pytest.mark.slow
def test_a_damaged_table_does_not_stop_the_others(tmp_path):
    with lobby_here(tmp_path) as visitor:
        illegal, *garbled, sound = (visitor.friends()[0] for _ in range(5))
    change(
        tmp_path,
        f"UPDATE tables SET actions = x'ffff' WHERE id = '{illegal.id}'",
        f"UPDATE tables SET sheet = '{{' WHERE id = '{garbled[0].id}'",
        f"UPDATE tables SET sheet = '{{}}' WHERE id = '{garbled[1].id}'",
        f"UPDATE tables SET sheet = json_set(sheet, '$.host', 'x') WHERE id = '{garbled[2].id}'",
    )
    with lobby_here(tmp_path) as again:
        visitor.move_to(again.target)
        assert sound.act()
        with refused("FAILED_PRECONDITION", "not legal at decision 0"):
            illegal.table()
        for seat in garbled:
            with refused("INVALID_ARGUMENT", "damaged"):
                seat.table()
        assert len(again.arena.matches) == 1


def test_a_file_that_is_newer_or_not_ours_is_refused_untouched(tmp_path):
    Store(tmp_path).close()
    path = tmp_path / "tables.db"
    assert path.stat().st_mode & 0o077 == 0
    for spoil, advice in [
        (lambda: change(tmp_path, "PRAGMA user_version = 3"), "newer Delve Arena"),
        (lambda: change(tmp_path, "PRAGMA application_id = 7"), "does not hold tables"),
        (lambda: path.write_text("not a database" * 100), "is damaged"),
    ]:
        spoil()
        before = path.read_bytes()
        with pytest.raises(InputError, match=advice):
            Store(tmp_path)
        assert path.read_bytes() == before


def test_a_server_fails_rather_than_keep_its_tables_elsewhere(tmp_path, monkeypatch):
    said = []
    with folder.claim(None, said.append) as first:
        assert first == folder.data_folder() / "tables"
        for chosen in (None, first):
            with pytest.raises(InputError, match="Another server"), folder.claim(chosen, said.append):
                pass
    with folder.claim(None, said.append) as again:
        assert again == first
    assert (said, list(folder.data_folder().iterdir())) == ([], [first])

    (file := tmp_path / "file").touch()
    monkeypatch.setenv(folder.DATA_VARIABLE, os.fspath(file))
    for chosen in (None, file):
        with pytest.raises(InputError, match="Choose another --tables"), folder.claim(chosen, said.append):
            pass
