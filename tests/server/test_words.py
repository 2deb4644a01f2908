"""A person's turn and a match's result come in the game's words."""

from delve_games import Playthrough, load_game
from delve_server import messages
from tests.server.remote import RemoteMatch, Stream


def test_get_turn_has_the_games_prompt_and_play_does_not(stub):
    remote = RemoteMatch(stub, game="uncharted", seed="9003")
    configuration, names = load_game("uncharted").configure(), [seat.name for seat in remote.match.seats]
    local, combinations = Playthrough(configuration, 9003), 0
    for _ in range(6):
        prompt = remote.turn().prompt
        assert prompt == messages.prompt(configuration.prompt(local.state, names))
        combinations += len(prompt.combinations)
        local.apply(action := prompt.choices[0].action)
        remote.act(lambda turn, action=action: action)
    assert combinations
    with Stream(stub, remote.tokens[remote.match.mover]) as stream:
        assert not stream.turns()[0].HasField("prompt")


def test_a_beaten_party_has_a_reason_and_no_winner(stub):
    remote = RemoteMatch(stub, 1, game="uncharted", seed="1", options={"zones": "1"})
    assert not remote.match.verdict
    while not (match := remote.act(lambda turn: turn.prompt.choices[-1].action)).over:
        pass
    (seat,) = match.seats
    assert (seat.rank, seat.won, match.verdict) == (1, False, f"{seat.name} loses.")
    assert match.reason.startswith("Time ran out after 1 round")


def test_a_resignation_is_the_reason_for_a_walkover(stub):
    remote = RemoteMatch(stub)
    match = remote.call("Resign", remote.tokens[0]).match
    loser, winner = match.seats
    assert (loser.won, winner.won) == (False, True)
    assert (match.verdict, match.reason) == (f"{winner.name} wins.", f"{loser.name} resigned.")
