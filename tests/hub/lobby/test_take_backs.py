"""Taking back: who may, how far, what it costs, and what everyone else is told."""

import asyncio
import contextlib
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_arena.v1 import arena_pb2
from delve_games import Playthrough, Replay, load_game
from delve_games.compiled.kernel import match_rng
from delve_games.playback import verify
from delve_games.results import Forfeit
from delve_hub.lobby import take_backs
from delve_hub.lobby.secret_passes import is_automatic
from delve_server import Clock
from delve_server.arena import Arena, NewMatch
from delve_server.open_play import OpenPlay
from delve_server.persistence import MatchProgress, Persistence
from tests.hub.lobby.client import RANDOM, asked, lobby_here, moments, play
from tests.server.remote import refused
from tests.support import released_set

UNCHARTED = {"game": "uncharted", "seed": "3"}


@pytest.fixture(scope="module")
def visitor(tmp_path_factory):
    with lobby_here(tmp_path_factory.mktemp("tables")) as visitor:
        yield visitor


def at_heroes_turn(visitor, **fields):
    """Returns two friends, the first of whom must pick a hero, and that turn."""
    seats = visitor.friends(**UNCHARTED, **fields)
    while (answer := asked(seats)).turn.seat != 0:
        seats[1].act()
    return *seats, answer.turn


def act(seat, turn, choice=0, **fields):
    return seat.call("Act", decision=turn.decision, action=turn.legal_actions[choice], **fields)


class Mirror:
    """What a client holds after following a table and watching its match, through any breaks."""

    def __init__(self, seat):
        self.seat, self.moments, self.events = seat, [], []
        self.take_backs = self.take_backs_watched = 0
        self.connect()

    def connect(self):
        self.news = self.seat.follow(live=True, first_moment=len(self.moments), take_backs=self.take_backs)
        self.watched = self.seat.call(
            "Watch", first_number=len(self.events), take_backs=self.take_backs_watched
        )

    def disconnect(self):
        self.news.cancel(), self.watched.cancel()

    def catch_up(self, match):
        while not self._has(match):
            update = next(self.news)
            if update.HasField("rewind"):
                del self.moments[update.rewind.first_moment :]
                self.take_backs = update.rewind.take_backs
            elif update.HasField("moment"):
                assert update.moment.number == len(self.moments)
                self.moments.append(update.moment)
        told = [event for moment in self.moments for event in moment.events]
        while (self.take_backs_watched, len(self.events)) != (match.take_backs, len(told)):
            if (event := next(self.watched)).HasField("taken_back"):
                del self.events[event.number :]
                self.take_backs_watched = event.taken_back.take_backs
            else:
                self.events.append(event)
        assert self.events == told

    def _has(self, match):
        latest = (
            (self.moments[-1].decisions, not self.moments[-1].HasField("mover")) if self.moments else None
        )
        return (self.take_backs, latest) == (match.take_backs, (match.decisions, match.over))


class Model:
    """A straight replay of the actions that stand, which knows nothing of taking back."""

    def __init__(self, configuration, seed, actions):
        self.match, self.steps = Playthrough(configuration, seed), []
        for action in actions:
            self.apply(action)

    def apply(self, action):
        match, streams = self.match, np.array(self.match.rng.streams)
        seat, was_automatic = match.mover, is_automatic(match.configuration, match.state)
        match.apply(action)
        self.steps.append((seat, was_automatic, (streams != match.rng.streams).any()))

    def pass_automatically(self):
        while not self.match.over and is_automatic(self.match.configuration, self.match.state):
            self.apply(self.match.legal_actions()[0])

    def allowed(self, seat, is_alone):
        decisions = []
        for decision, (mover, was_automatic, used_chance) in reversed(list(enumerate(self.steps))):
            if not is_alone and (used_chance or mover != seat):
                break
            if not was_automatic:
                decisions.append(decision)
        return decisions


STEPS = ["act"] * 18 + ["take back"] * 12 + ["look"] * 4 + ["reconnect"] * 3 + ["restart"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "setup", "count"),
    [("uncharted", "heroes", 2), ("uncharted", "together", 1), ("fortune", "usual", 3)],
)
@settings(max_examples=3, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**128 - 1))
def test_play_with_take_backs_and_restarts_equals_a_straight_replay(game, setup, count, seed):
    dice, taken_back = np.random.default_rng(seed), 0
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:
        visitor = running.enter_context(lobby_here(Path(folder)))
        seats = visitor.friends(count, game=game, setup=setup, seed=str(seed))
        configuration = visitor.arena.pools[seats[0].first.configuration_id].configuration
        model, mirror = Model(configuration, seed, []), Mirror(seats[-1])
        for step in dice.permutation(STEPS):
            model.pass_automatically()
            if (answer := asked(seats)).match.over:
                break
            assert (answer.match.decisions, answer.match.take_backs) == (len(model.steps), taken_back)
            view = configuration.game.view_type.FromString(answer.turn.view.value)
            assert view == model.match.view(answer.turn.seat)
            if step == "act":
                act(
                    seats[answer.turn.seat],
                    answer.turn,
                    choice := dice.integers(len(answer.turn.legal_actions)),
                )
                model.apply(answer.turn.legal_actions[choice])
            elif step == "take back" and model.steps:
                seat = seats[model.steps[-1][0]]
                allowed, status = model.allowed(seat.number, count == 1), seat.status()
                assert allowed[:1] == ([status.take_back_to] if status.HasField("take_back_to") else [])
                with refused("FAILED_PRECONDITION"):
                    too_far = min(allowed, default=len(model.steps)) - 1
                    seat.at_table("TakeBack", decision=too_far % 10**6, take_backs=taken_back)
                if allowed:
                    seat.at_table(
                        "TakeBack", decision=(to := dice.choice(allowed[:8])), take_backs=taken_back
                    )
                    model, taken_back = Model(configuration, seed, model.match.actions[:to]), taken_back + 1
            elif step == "look":
                mirror.catch_up(answer.match)
                assert mirror.moments[-1].view == seats[-1].call("GetMatch").view
            elif step in ("reconnect", "restart"):
                mirror.disconnect()
                if step == "restart":
                    running.close()
                    visitor.move_to(running.enter_context(lobby_here(Path(folder))).target)
                    running.enter_context(visitor.channel)
                mirror.connect()
        model.pass_automatically()
        for seat in seats:
            if not asked(seats).match.over:
                seat.call("Resign")
        replay = Replay.loads(seats[0].call("GetReplay").replay_json)
        verify(replay)
        assert list(replay.actions[: len(model.steps)]) == model.match.actions
        mirror.catch_up(seats[0].call("GetMatch").match)
        mirror.disconnect()
        straight = moments(visitor.call("Recount", source=seats[0].source, seat=seats[-1].number))
        for moment in (*mirror.moments, *straight):
            moment.ClearField("view")
        assert mirror.moments == straight


def test_the_wrong_hero_costs_nothing_and_a_repeat_undoes_no_more(visitor):
    heroes, overlord, turn = at_heroes_turn(visitor, name="Ada")
    news = overlord.follow(first_moment=turn.decision + 1)
    assert next(news).HasField("table")
    assert not heroes.status().HasField("take_back_to")
    act(heroes, turn)
    assert next(news).moment.number == turn.decision + 1
    assert not overlord.status().HasField("take_back_to")
    with refused("FAILED_PRECONDITION", "not a choice of yours"):
        overlord.at_table("TakeBack", decision=turn.decision)
    assert heroes.take_back().decisions == turn.decision
    rewind, again = next(news).rewind, next(news).moment
    assert (rewind.first_moment, rewind.text) == (turn.decision, "Ada takes back a choice.")
    assert (again.number, again.view) == (turn.decision, overlord.call("GetMatch").view)
    assert heroes.call("GetTurn").turn == turn
    act(heroes, turn, 1)
    with refused("FAILED_PRECONDITION", "nothing more"):
        heroes.at_table("TakeBack", decision=turn.decision, take_backs=0)


def test_a_move_that_was_meant_for_an_undone_position_is_refused(visitor):
    heroes, _, turn = at_heroes_turn(visitor)
    act(heroes, turn)
    stale = heroes.call("GetTurn").turn
    heroes.take_back()
    act(heroes, turn, 1, take_backs=1)
    for fields in ({"take_backs": 0}, {}):
        with refused("FAILED_PRECONDITION", "taken back since"):
            act(heroes, stale, **fields)
    assert heroes.call("GetTurn").turn.decision == stale.decision
    assert not act(heroes, stale).repeated


def test_a_bots_late_answer_for_an_undone_position_is_dropped_and_a_staged_take_back_shows_nothing():
    async def run():
        play = OpenPlay(arena := Arena())
        person, bot = arena.enrol(), arena.enrol()
        persistence = Persistence("00000000000000ff", (Clock(),) * 3, lambda: None, None)
        new = NewMatch(1, ("a", "b", "c"), (person, bot, arena.enrol()))
        match = arena.restore(load_game("fortune").configure(3), new, Clock(), persistence, MatchProgress())
        stream = play.join(bot, arena_pb2.Join())

        def stash():
            play.act(match, person, 0, 1, len(match.take_backs))
            arena.publish(match, match.staged)

        async def next_turn():
            return arena_pb2.PlayResponse.FromString(await stream.outbox.get()).turns.turns[0]

        stash()
        old = await next_turn()
        play.take_back(match, 0, is_charged=True)
        arena.publish(match, match.staged)
        stash()
        play.answer(stream, arena_pb2.Answers(turn_ids=[old.id], actions=[1]))
        assert (match.staged, match.actions) == (None, [1])
        assert ((fresh := await next_turn()).decision, fresh.id) == (old.decision, old.id + 1)

        play.take_back(match, 0, is_charged=True)
        arena.forfeit(match, 0, Forfeit.RESIGNED)  # The server plays for that seat, over the undone move.
        assert (match.actions, match.staged.progress.actions[0]) == ([1], 0)
        assert (match.take_backs, match.staged.progress.take_backs) == ((0,), (0, 0))

    asyncio.run(run())


def test_against_bots_alone_a_player_goes_back_past_draws_and_meets_the_same_cards(visitor):
    seat = visitor.host(RANDOM, seed="5")

    def six_turns():
        turns = []
        for _ in range(6):
            turns.append(seat.call("GetTurn", wait=True).turn)
            seat.act()
        return turns

    first = six_turns()
    for turn in reversed(first):  # The first of these races the bot's answer.
        assert seat.take_back().decisions == turn.decision
    assert not seat.status().HasField("take_back_to")
    assert six_turns() == first
    seat.call("Resign")
    with refused("FAILED_PRECONDITION", "over"):
        seat.at_table("TakeBack", decision=0, take_backs=6)


def test_among_friends_a_draw_anothers_move_and_a_resignation_are_final(visitor):
    for choice, follow_up in [(0, None), (1, "Act"), (1, "Resign")]:
        first, second, _ = visitor.friends(3, seed="1")
        act(first, first.call("GetTurn").turn, choice)
        assert first.status().HasField("take_back_to") == bool(follow_up)
        if follow_up:
            second.act() if follow_up == "Act" else second.call("Resign")
        with refused("FAILED_PRECONDITION", "too late"):
            first.at_table("TakeBack", decision=0)


def test_a_move_that_shows_the_overlord_something_of_the_goal_is_final_though_it_draws_nothing(visitor):
    """With another goal, this move would have ended the game."""
    game, path = load_game("uncharted"), released_set("uncharted")
    model = Model(game.configure(2, {}, game.read_components(path)), 45, [])
    seats = visitor.friends(game="uncharted", seed="45", components_toml=path.read_text(encoding="utf-8"))
    for decision in range(62):
        match = model.match
        action = match.configuration.kernel.playout_action(match.state, match_rng(decision))
        seats[match.mover].call("Act", decision=decision, action=action)
        model.apply(action)
    assert 61 in model.allowed(1, is_alone=False)
    with refused("FAILED_PRECONDITION", "too late"):
        seats[1].at_table("TakeBack", decision=61)


def test_taking_back_wins_no_time_and_gives_the_other_seat_its_own_back(visitor):
    first, second = visitor.friends(seed="1", clock={"bank_seconds": 100, "increment_seconds": 10})
    act(first, first.call("GetTurn").turn, 1)
    before = first.status().clocks
    assert (before[0].seconds_left > 100, [clock.is_running for clock in before]) == (True, [False, True])
    time.sleep(0.2)
    first.take_back()
    after = second.status().clocks
    assert (after[0].seconds_left < 99.8, after[0].is_running, after[1].seconds_left) == (True, True, 100)
    act(first, first.call("GetTurn").turn, 1)
    assert first.status().clocks[0].seconds_left < 109.8


def test_a_take_back_that_would_lose_on_time_is_refused(visitor):
    first, _ = visitor.friends(seed="1", clock={"move_seconds": 300})
    act(first, first.call("GetTurn").turn, 1)
    match = visitor.arena.matches[first.table().match.id]
    match.turn_starts[0] = match.turn_starts[0]._replace(time=match.turn_starts[0].time - 299)
    with refused("FAILED_PRECONDITION", "no time"):
        first.take_back()


def test_a_hint_that_a_take_back_overtakes_is_refused(tmp_path):
    async def take_back_meanwhile(*arguments, **options):
        await asyncio.to_thread(heroes.take_back)
        return b""

    advisor = SimpleNamespace(move_workers=SimpleNamespace(run=take_back_meanwhile))
    with lobby_here(tmp_path, advisor=advisor) as visitor:
        heroes, _, turn = at_heroes_turn(visitor)
        act(heroes, turn)
        with refused("FAILED_PRECONDITION", "taken back while"):
            heroes.at_table("GetHint")


def test_take_backs_are_limited(visitor, monkeypatch):
    monkeypatch.setattr(take_backs, "MAX_TAKE_BACKS", 1)
    seat = visitor.host(game="uncharted", setup="together", seed="337")
    play([seat], 3)
    seat.take_back()
    with refused("FAILED_PRECONDITION", "the limit"):
        seat.at_table("TakeBack", decision=0, take_backs=1)
