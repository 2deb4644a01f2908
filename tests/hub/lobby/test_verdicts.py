"""A match that is read from a file has its result in words, as a live one does."""

from tests.hub.lobby.client import lobby_here
from tests.support import ROOT


def test_a_replay_file_is_recounted_with_who_won_and_why(tmp_path):
    text = (ROOT / "tests/games/fortune/replays/v1-two-seats.json").read_text(encoding="utf-8")
    with lobby_here(tmp_path) as visitor:
        _, part, *_ = visitor.call("Recount", source={"replay_json": text})
    (winner,) = (seat for seat in part.match.seats if seat.won)
    assert (winner.rank, part.match.verdict) == (1, f"{winner.name} wins.")
    assert part.match.reason == "The last token was taken from the supply."
