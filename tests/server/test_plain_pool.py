"""The pool of a game in plain Python, and what it does about the game's mistakes."""

import asyncio
import subprocess
import sys
import threading
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1.generic_pb2 import GenericView
from delve_bots import TurnBatch
from delve_games import Playthrough, load_game
from delve_games.action_bytes import actions_from, bytes_of
from delve_games.plain import watchdog
from delve_games.playback import verify
from delve_games.results import Forfeit
from delve_server import Clock, messages
from delve_server.arena import Arena, NewMatch
from delve_server.open_play import OpenPlay
from tests.games.plain.samples import HIGH_CARD, NIM, changed, line_of


def start(game, seeds=(7,), clock=None, *, seats=2, arena=None, options=None, **new):
    arena, configuration = arena or Arena(), load_game(game).configure(seats, options)
    players, names = (arena.enrol(),) * seats, tuple("ABCD"[:seats])
    return arena, arena.start(
        configuration, [NewMatch(s, names, players, **new) for s in seeds], clock or Clock()
    )


def play_out(arena, matches, choose=lambda legal: legal[0], seconds=0.0):
    pool = matches[0].pool
    while batch := pool.turns_of(matches[0].players[0].number):
        actions = np.array([choose(pool.legal_actions(place)) for place in batch.places.tolist()])
        assert arena.answer(batch, actions, seconds * len(batch)) == len(batch)


def written(match, view, **options):
    batch = match.pool.turns_of(match.players[0].number)
    return pb.PlayResponse.FromString(match.pool.write(batch, view, 1, **options)[1])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.sampled_from([NIM, HIGH_CARD]), st.lists(st.integers(0, 2**128 - 1), min_size=1, max_size=5))
def test_every_match_of_a_batch_replays_from_its_seed_and_actions(game, seeds):
    arena, matches = start(game, seeds)
    play_out(arena, matches, Random(1).choice)
    for match in matches:
        verify(match.replay())


@given(st.lists(st.integers(0, 2**24 - 1)) | st.lists(st.integers(0, 2**16 - 1)))
@settings(max_examples=30, derandomize=True, deadline=None)
def test_actions_of_any_width_are_stored_and_narrow_ones_as_they_always_were(actions):
    assert actions_from(bytes_of(actions)).tolist() == actions
    assert max(actions, default=0) >> 16 or bytes_of(actions) == np.array(actions, "<u2").tobytes()


@pytest.mark.parametrize("game", [NIM, "fortune"])
def test_both_pools_keep_the_same_clock_and_leave_an_opening_off_it(game):
    first = Playthrough(load_game(game).configure(), 7).legal_actions()[0]
    arena, (match,) = start(game, clock=Clock(move=9.0, bank=10.0, increment=0.5), opening=[first])
    seat = match.mover
    assert (match.actions, match.pool.banks(match.place), match.turn().time_left) == (
        [first],
        (10.0, 10.0),
        9.0,
    )
    match.pool.use_time(match.place, 2.0)
    assert match.turn().time_left == 7.0
    turn = match.turn()
    assert arena.answer(turn, np.array([9999]), 1.0) == 0
    for _ in range(2):  # The second answer is to a turn that is closed.
        arena.answer(turn, np.array(match.pool.legal_actions(match.place)[:1]), 1.0)
    results = match.pool.results([match.place])
    assert (match.decisions, match.pool.banks(match.place)[seat]) == (2, 7.5)
    assert (sum(results.moves[0]), results.seconds[0][seat], results.longest[0][seat]) == (1, 3.0, 3.0)


def test_a_long_match_and_a_seat_that_has_left_are_played_to_the_end():
    arena, matches = start(NIM, options={"sticks": 700})
    play_out(arena, matches)
    assert (matches[0].decisions, matches[0].ranks) == (700, [2, 1])
    arena, (match,) = start(HIGH_CARD, seats=3, absent={1: Forfeit.CRASH})
    play_out(arena, [match])
    assert (match.decisions, match.ranks[1]) == (3, 3)
    verify(match.replay())


def test_a_snapshot_brings_back_a_state_that_cannot_be_copied(tmp_path):
    game = changed(tmp_path, "def setup(self, rng): return {'sticks': 9, 'mover': 0, 'f': lambda: 1}")
    arena, (match,) = start(game)
    arena.answer(match.turn(), np.array([2]), 0.0)
    before = match.pool.snapshot(match.place)
    arena.answer(match.turn(), np.array([3]), 0.0)
    match.pool.restore(match.place, before)
    assert (match.actions, match.state.value["sticks"], match.observation(1)) == ([2], 7, b"")


def test_a_turn_has_the_generic_messages_and_no_picture():
    _, (match,) = start(NIM)
    (turn,) = written(match, pb.VIEW_TYPED).turns.turns
    assert GenericView.FromString(turn.view.value) == GenericView(text="|" * 10, json='{"sticks":10}')
    assert (turn.match_id, turn.legal_actions, turn.labels[2], len(turn.details)) == (
        match.id,
        [1, 2, 3],
        "take 3 of 10",
        3,
    )
    _, (match,) = start(HIGH_CARD)
    assert b"<svg" not in written(match, pb.VIEW_TYPED).SerializeToString()
    assert b"<svg" in messages.view(match, 0, for_people=True).value


def test_a_bot_is_sent_a_sample_that_fits_its_seat_and_says_nothing_of_the_secrets():
    _, matches = start(HIGH_CARD, range(300))
    configuration = matches[0].configuration
    batch = TurnBatch(
        written(matches[0], pb.VIEW_PACKED).columns, messages.configuration(configuration), False
    )
    assert batch.legal_actions[:2].tolist() == [0, 70_000]
    by_id = {int(match.id, 16): match.state.value[0] for match in matches}
    dealt = np.array([by_id[each] for each in batch.match_ids.tolist()])
    sent = np.array([configuration.logic.unpack(row.tobytes()).value[0] for row in batch.observations])
    assert (sent[:, 0] == dealt[:, 0]).all()
    assert (sent[:, 1] == dealt[:, 1]).mean() < 0.1


def test_a_game_that_does_not_say_that_it_has_no_secrets_sends_no_state(tmp_path):
    _, (match,) = start(changed(tmp_path, "has_secrets = True"))
    assert not written(match, pb.VIEW_TYPED, with_packed=True).turns.turns[0].packed_observation
    assert not written(match, pb.VIEW_PACKED).columns.observations


def test_observations_of_different_sizes_and_features_come_as_rows(tmp_path):
    features = "def features(self, state, seat): return [state['sticks'], seat]"
    setup = "def setup(self, rng): return {'sticks': 5, 'mover': 0, 'pad': 'x' * rng.randrange(99)}"
    _, matches = start(changed(tmp_path, features, setup), range(3))
    described, logic = messages.configuration(matches[0].configuration), matches[0].configuration.logic
    rows = TurnBatch(written(matches[0], pb.VIEW_PACKED).columns, described, False).observations
    assert [logic.unpack(row.tobytes()).value for row in rows] == [match.state.value for match in matches]
    assert described.feature_count == 2
    assert (
        TurnBatch(written(matches[0], pb.VIEW_FEATURES).columns, described, True).observations.tolist()
        == [[5, 0]] * 3
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "words", "decision"),
    [
        ("def setup(self, rng): return {}[1]", "KeyError: 1", 0),
        ("def setup(self, rng): pass", "`setup` returned None", 0),
        ("def apply(self, state, action, rng): raise SystemExit(3)", "SystemExit: 3", 0),
        ("def apply(self, state, action, rng): rng.seed(1)", "cannot be seeded", 0),
        ("def mover(self, state): return state['mover'] + 1", "a seat from 0 to 1", 0),
        ("def legal_actions(self, state): return [1] * (state['sticks'] > 8)", "no action", 2),
        ("def legal_actions(self, state): return [1, 1]", "each action once", 0),
        ("def legal_actions(self, state): return [(0, 1)]", "whole numbers", 0),
        ("def legal_actions(self, state): return [-1]", "actions from 0", 0),
        ("def legal_actions(self, state, left=[1, 2]): return [left.pop()]", r"gave [2] and then [1]", 0),
        ("def points(self, state): return [1]", "a list of 2 finite numbers", 10),
        ("def points(self, state): return [1, float('nan')]", "a list of 2 finite numbers", 10),
        (
            "max_decisions = 300\ndef mover(self, state): return 0\ndef legal_actions(self, s): return [0]",
            "never end",
            299,
        ),
        (
            "def apply(self, state, action, rng): any(False for _ in iter(int, 1))",
            "`apply` has not returned",
            0,
        ),
        ("def apply(self, state, action, rng): input('Your move? ')", "cannot call `input`", 0),
    ],
)
def test_a_mistake_abandons_the_match_with_its_line_and_the_seed(
    tmp_path, monkeypatch, lines, words, decision
):
    if "has not returned" in words:
        monkeypatch.setattr(watchdog, "MAX_CALL_SECONDS", 0.0)
    arena, (match,) = start(game := changed(tmp_path, lines), [123456789])
    play_out(arena, [match])
    shown = messages.match(match)
    assert (shown.over, shown.abandoned, match.departures) == (True, True, [])
    assert words in shown.reason
    assert line_of(game, "def mover" if "never" in words else lines) in shown.reason
    assert f"decision {decision} of the match with seed 123456789" in shown.reason


@pytest.mark.slow
@pytest.mark.parametrize("line", ["import time; time.sleep(3600)", "from time import sleep; sleep(3600)"])
def test_a_call_that_only_waits_is_a_mistake_in_any_thread(tmp_path, monkeypatch, line):
    monkeypatch.setattr(watchdog, "MAX_WAIT_SECONDS", 0.0)
    arena, (match,) = start(game := changed(tmp_path, f"def apply(self, *given): {line}"), [7])
    (thread := threading.Thread(target=play_out, args=(arena, [match]), daemon=True)).start()
    thread.join(60)
    assert "`apply` has not returned" in (reason := messages.match(match).reason)
    assert (line_of(game, line) in reason, "seed 7" in reason) == (True, True)


@pytest.mark.slow
def test_a_call_that_waits_in_a_debugger_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "MAX_WAIT_SECONDS", 0.0)
    method = """def setup(self, rng):
    import bdb, time
    class Debugger(bdb.Bdb):
        def user_line(self, frame): time.sleep(1.6); self.set_continue()
    Debugger().set_trace()
    return {"sticks": 3, "mover": 0}"""
    assert Playthrough(load_game(changed(tmp_path, method)).configure(), 1).mover == 0


def test_an_abandoned_match_keeps_its_seed_while_another_has_it(tmp_path):
    arena, (first, _) = start(changed(tmp_path, "def apply(self, *given): 1 / 0"), [987654] * 2)
    arena.answer(first.turn(), np.array([1]), 0.0)
    assert "ZeroDivisionError" in messages.match(first).reason
    assert "987654" not in messages.match(first).reason


def test_a_move_after_a_snapshot_does_not_play_the_match_again(tmp_path):
    setup = "def setup(self, rng): self.calls.append(1); return {'sticks': 9, 'mover': 0}"
    arena, (match,) = start(changed(tmp_path, "calls = []", setup))
    for _ in range(5):
        match.pool.snapshot(match.place)
        arena.answer(match.turn(), np.array([1]), 0.0)
    assert (
        len(match.configuration.logic.game.calls) == 2
    )  # The other finds out whether a state can be copied.


def test_a_mistake_in_one_view_costs_that_match_alone(tmp_path):
    setup = "def setup(self, rng): return {'sticks': rng.randint(1, 3), 'mover': 0}"
    game = changed(tmp_path, setup, "def view(self, state, seat): return str(1 / (state['sticks'] - 2))")

    async def offered():
        play = OpenPlay(arena := Arena())
        _, matches = start(game, range(12), arena=arena)
        stream = play.join(matches[0].players[0], pb.Join(hear_endings=True))
        sticks = [match.state.value["sticks"] for match in matches]
        while not all(match.over for match in matches):
            turns = pb.PlayResponse.FromString(await stream.outbox.get()).turns.turns
            play.answer(
                stream,
                pb.Answers(turn_ids=[t.id for t in turns], actions=[t.legal_actions[-1] for t in turns]),
            )
        return sticks, [bool(match.failure) for match in matches]

    sticks, failed = asyncio.run(offered())
    assert failed == [count == 2 for count in sticks]
    assert set(failed) == {True, False}


@pytest.mark.parametrize("is_believed", [True, False])
def test_only_a_trusted_bot_can_blame_the_game(is_believed):
    async def blame():
        play = OpenPlay(arena := Arena())
        _, (match,) = start(NIM, arena=arena)
        match.players[0].may_blame_game = is_believed
        play.take_trouble(
            play.join(match.players[0], pb.Join()), pb.Trouble(text="Not me.", blames_game=True)
        )
        return match.over

    assert asyncio.run(blame()) is is_believed


def test_a_compiled_match_that_never_ends_is_abandoned(monkeypatch):
    monkeypatch.setattr(type(load_game("fortune")), "max_decisions", 256)
    arena, matches = start("fortune", range(20), seats=4)
    play_out(arena, matches, Random(1).choice)
    assert {match.decisions for match in matches if match.failure} == {256}


@pytest.mark.slow
def test_a_plain_game_is_served_without_loading_the_compiler():
    script = (
        "import sys, delve_runner.matches.runner\n"
        "from delve_games import load_game\n"
        "from delve_server import arena, hosting\n"
        f"hosting.load_games(arena.Arena([load_game({NIM!r})]))\n"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
