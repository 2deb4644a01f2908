"""`turn.sample()`, on the turns of a real server."""

import copy
import pickle
import random
import uuid

import pytest

from delve_bots import Client, Turn
from delve_games import Playthrough, load_game
from delve_games.errors import DelveError
from tests.server.remote import RemoteMatch, Stream

SEED, HEROES, OVERLORD = 11, 0, 1


def played(server, game, decisions):
    """Returns the first turns of a match of random moves, each with the true match as it then stood."""
    match, choices, token = Playthrough(load_game(game).configure(), SEED), random.Random(0), uuid.uuid4().hex
    found = []
    with Client(server) as client:
        remote = RemoteMatch(client.stub, tokens=[token] * 2, game=game, seed=str(SEED))
        client.configuration(remote.match.configuration_id)
        with Stream(client.stub, token, with_packed=True) as stream:
            while len(found) < decisions and not match.over:
                (message,) = stream.turns()
                found.append((Turn.from_message(message, client), copy.deepcopy(match)))
                match.apply(action := choices.choice(message.legal_actions))
                stream.answer(message, action=action)
    return found


@pytest.fixture(scope="module")
def turns(server):
    return {game: played(server, game, 150) for game in ("fortune", "uncharted")}


@pytest.fixture
def turn(turns):
    first, _ = turns["fortune"][0]
    return Turn.from_message(first.message, first._client)


@pytest.mark.parametrize("game", ["fortune", "uncharted"])
def test_a_sample_fits_all_that_the_turn_says(turns, game):
    for turn, match in turns[game]:
        state, kernel = turn.sample(), match.configuration.kernel
        assert (state.mover, state.over) == (turn.seat, False)
        assert (state.legal_actions(), state.labels()) == (turn.legal_actions, turn.labels)
        assert (state.view(), state.details()) == (turn.view, turn.details)
        observation = kernel.observe(match.state, turn.seat)
        assert state.observation() == turn.message.packed_observation == observation.tobytes()
        assert (state.features() == kernel.features(observation, turn.seat)).all()


@pytest.mark.parametrize(("seat", "other"), [(HEROES, OVERLORD), (OVERLORD, HEROES)])
def test_samples_vary_the_other_sides_secrets(turns, seat, other):
    turn, match = next(pair for pair in reversed(turns["uncharted"]) if pair[0].seat == seat)
    truth = match.configuration.kernel.observe(match.state, other).tobytes()
    guesses = [turn.sample(seed).observation(other) for seed in range(200)]
    assert len({*guesses}) > 1
    assert guesses.count(truth) < 150


def test_samples_do_not_foresee_the_real_cards_and_dice(turns):
    right = chancy = 0
    for (turn, _), (_, after) in zip(turns["fortune"], turns["fortune"][1:], strict=False):
        futures = []
        for _ in range(20):
            (state := turn.sample()).apply(after.actions[-1])
            futures.append(state.observation(0))
        if len({*futures}) > 10:
            chancy += 1
            right += futures[0] == after.configuration.kernel.observe(after.state, 0).tobytes()
    assert chancy >= 5
    assert right < chancy / 2


def ending(state, *arguments, **keywords):
    return (*state.playout(*arguments, **keywords), state.observation(0))


def test_samples_and_copies_differ_unless_they_share_a_seed(turn):
    state = turn.sample(3)
    before = state.observation()
    assert len({ending(turn.sample()) for _ in range(20)}) == 20
    assert len({ending(state.copy()) for _ in range(10)} | {ending(copy.deepcopy(state))}) == 11
    assert ending(state.copy(5)) == ending(state.copy(5))
    assert state.observation() == before
    assert ending(turn.sample(3).copy()) == ending(turn.sample(3).copy())
    assert ending(turn.sample(3), "random") == ending(state, "random")


def test_a_turn_gives_the_same_samples_when_it_is_played_again(turn):
    again = Turn.from_message(turn.message, turn._client)
    assert [ending(turn.sample()) for _ in range(3)] == [ending(again.sample()) for _ in range(3)]


def test_a_playout_stops_after_its_turns_or_at_the_end(turn):
    state = turn.sample()
    assert state.playout(turns=1) == state.estimate()
    assert not state.over
    with pytest.raises(ValueError, match="not over"):
        state.payoffs()
    assert state.playout() == state.payoffs()
    assert (state.over, state.mover, state.legal_actions(), state.details()) == (True, None, [], [])
    assert (sum(state.payoffs()), state.view()) == (1, state.view(turn.seat))


def test_mistakes_are_named(turn):
    state, legal = turn.sample(), turn.legal_actions[0]
    for action in (-1, 60_000, legal + 2**64):
        with pytest.raises(ValueError, match=f"Action {action} is not legal.*{legal}"):
            state.apply(action)
    with pytest.raises(TypeError):
        state.apply("0")
    with pytest.raises(ValueError, match="no seat 2"):
        state.view(2)
    for policy, count in (("best", 0), ("random", 2), ("sensible", -1)):
        with pytest.raises(ValueError, match="A playout is"):
            state.playout(policy, turns=count)
    with pytest.raises(TypeError, match="cannot leave"):
        pickle.dumps(state)
    assert state.view() == turn.view


def test_a_turn_from_another_version_is_refused(turn):
    class Newer:
        def configuration(self, configuration_id):
            changed = copy.copy(turn.configuration)
            changed.packed_configuration = bytes(8) + changed.packed_configuration[8:]
            return changed

    with pytest.raises(DelveError, match="another version of fortune"):
        Turn.from_message(turn.message, Newer()).sample()
    (older := copy.copy(turn.message)).ClearField("packed_observation")
    with pytest.raises(DelveError, match="no packed observation"):
        Turn.from_message(older, turn._client).sample()
