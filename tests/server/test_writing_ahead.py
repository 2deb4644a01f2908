"""The referee works while a bot thinks. That must change no result, and cost no bot any time."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_arena.v1 import arena_pb2 as pb
from delve_games import load_game
from delve_games.results import Forfeit
from delve_server import Clock, refereed_play
from delve_server.arena import Arena, NewMatch
from delve_server.engine.compiled_pool import CompiledPool
from delve_server.refereed_play import RefereedPlay

MATCHES = 80


class Referee:
    """Two players on a dispatcher, who are driven as the service drives them."""

    def __init__(self, game="fortune"):
        self.play = RefereedPlay(arena := Arena())
        self.players = first, second = arena.enrol(), arena.enrol()
        self.streams = [self.play.join(player, pb.Join(view=pb.VIEW_TYPED)) for player in self.players]
        seatings = (first, second), (second, first)
        wanted = [NewMatch(seed, ("a", "b"), seatings[seed % 2]) for seed in range(MATCHES)]
        self.matches = arena.start(load_game(game).configure(2), wanted, Clock(move=60))
        self.sent_ahead = 0

    def is_over(self):
        return all(match.over for match in self.matches)

    def start(self):
        """Returns the task that plays until the matches are over, or until the referee pauses."""
        return asyncio.ensure_future(self.play.play_until(self.is_over, self.players))

    async def next_batch(self):
        for _ in range(3):
            await asyncio.sleep(0)
        asked = [stream for stream in self.streams if not stream.outbox.empty()]
        assert asked == [stream for stream in self.streams if stream.open_turns]
        if not asked:
            return None, []
        (stream,) = asked
        return stream, pb.PlayResponse.FromString(stream.outbox.get_nowait()).turns.turns[:]

    async def answer(self, stream, turns, choose):
        answers = pb.Answers(turn_ids=[turn.id for turn in turns], actions=map(choose, turns))
        if self.play.send_ahead(stream, answers):
            self.sent_ahead += 1
            await asyncio.sleep(0)
        self.play.answer(stream, answers)

    async def finish(self, choose, first_part=0):
        """Plays to the end, and checks that one player at a time is asked, and none during a pause."""
        while not self.is_over():
            playing = self.start()
            while (batch := await self.next_batch())[0]:
                assert not playing.done()
                stream, turns = batch
                for part in filter(None, (turns[:first_part], turns[first_part:])):
                    await self.answer(stream, part, choose)
            await playing
            self.play.take_faults()
        return [(match.actions, match.departures) for match in self.matches]


def by_seed(turn):
    return turn.legal_actions[turn.seed % len(turn.legal_actions)]


@settings(max_examples=6, derandomize=True, deadline=None)
@given(illegal_every=st.integers(150, 3000), first_part=st.integers(0, 20))
def test_results_and_faults_are_the_same_with_and_without_it(illegal_every, first_part):
    def choose(turn):
        return 60_000 if turn.seed % illegal_every == 0 else by_seed(turn)

    async def run():
        referee = Referee()
        return await referee.finish(choose, first_part), referee.sent_ahead

    ahead, sent_ahead = asyncio.run(run())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refereed_play, "LEAST_WRITTEN_AHEAD", MATCHES + 1)
        assert asyncio.run(run()) == (ahead, 0)
    assert sent_ahead > 0


def test_a_clock_starts_only_when_the_referee_has_done_its_own_work(monkeypatch):
    write, written_at = CompiledPool.write, []

    def noting(*arguments, **options):
        written = write(*arguments, **options)
        written_at.append(asyncio.get_running_loop().time())
        return written

    async def run():
        referee = Referee()
        playing = referee.start()
        for _ in range(4):
            stream, turns = await referee.next_batch()
            assert stream.started >= written_at[-1]
            await referee.answer(stream, turns, by_seed)
        assert referee.sent_ahead > 0
        playing.cancel()

    monkeypatch.setattr(CompiledPool, "write", noting)
    asyncio.run(run())


def test_a_bot_is_not_charged_for_the_time_between_its_answers_and_their_turn_to_be_applied():
    async def run():
        referee = Referee()
        playing = referee.start()
        stream, turns = await referee.next_batch()
        answers = pb.Answers(turn_ids=[turn.id for turn in turns], actions=map(by_seed, turns))
        assert referee.play.send_ahead(stream, answers)
        most = asyncio.get_running_loop().time() - stream.started
        await asyncio.sleep(0.01)
        referee.play.answer(stream, answers)
        results = referee.matches[0].pool.results([match.place for match in referee.matches])
        assert 0 < sum(map(sum, results.seconds)) <= most
        playing.cancel()

    asyncio.run(run())


def test_nothing_is_written_ahead_where_python_writes_the_turns():
    async def run():
        referee = Referee("connect_four")
        await referee.finish(by_seed)
        assert referee.sent_ahead == 0

    asyncio.run(run())


def test_a_player_that_leaves_before_its_batch_is_sent_loses_nothing():
    async def run():
        referee = Referee()
        playing = referee.start()
        stream, turns = await referee.next_batch()
        (waiting,) = (other for other in referee.streams if other is not stream)
        referee.play.close(waiting)
        await referee.answer(stream, turns, by_seed)
        assert await playing is waiting.player
        assert (referee.sent_ahead, referee.play.take_faults()) == (0, [])

    asyncio.run(run())


def test_answers_out_of_order_cost_their_sender_one_match_and_leave_the_next_player_thinking():
    async def run():
        referee = Referee()
        playing = referee.start()
        stream, turns = await referee.next_batch()
        turns[1], turns[2] = turns[2], turns[1]
        await referee.answer(stream, turns, by_seed)
        referee.streams.remove(stream)
        batch = await referee.next_batch()
        assert not playing.done()
        await referee.answer(*batch, by_seed)
        await playing
        (fault,) = referee.play.take_faults()
        assert (fault.match.id, fault.match.departures[0].forfeit) == (turns[2].match_id, Forfeit.ILLEGAL)

    asyncio.run(run())
