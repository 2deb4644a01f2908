"""The board of a game that has messages of its own."""

import json

import pytest

from delve_arena.v1.generic_pb2 import GenericView
from delve_games import Playthrough, load_game
from delve_games.boards import has_generic_board
from delve_games.buffers import SPECTATOR
from delve_games.errors import GameError
from delve_server.messages import view_for_people


def test_a_board_is_drawn_from_what_its_seat_may_see_and_bots_keep_the_typed_view(tiny):
    match = Playthrough(tiny.configure(2), 5)
    dice = [player.die for player in tiny.state_type.over(match.state).players]
    texts = {0: f"Dice: {dice[0]} - -", 1: f"Dice: - {dice[1]} -", SPECTATOR: "Dice: - - -"}
    assert all(dice[:2])
    for seat, text in texts.items():
        board, view = match.board(seat, with_picture=True), match.view(seat)
        assert (board.text, f">{text}<" in board.picture) == (text, True)
        assert isinstance(view, tiny.view_type)
        assert [each["die"] for each in json.loads(board.json)["players"]] == [
            each.die for each in view.players
        ]


def test_a_picture_with_no_text_gets_the_fields_of_the_view(tiny, monkeypatch):
    monkeypatch.setattr(tiny, "text", lambda state, seat: "")
    assert Playthrough(tiny.configure(2), 5).board(0).text.startswith("players {\n  die: ")


@pytest.mark.parametrize(
    ("picture", "complaint"),
    [(lambda state, seat: 1 / 0, "ZeroDivisionError"), (lambda state, seat: None, "must return text")],
)
def test_a_mistake_in_a_picture_is_the_games_and_leaves_the_text(tiny, monkeypatch, picture, complaint):
    monkeypatch.setattr(tiny, "picture", picture)
    match = Playthrough(tiny.configure(2), 5)
    with pytest.raises(GameError, match=rf"{complaint}.*\n  test_boards.py, line"):
        match.board(with_picture=True)
    packed, mistake = view_for_people(match.configuration, match.state, SPECTATOR)
    assert GenericView.FromString(packed.value).text == f"Dice: - - -\n\n{mistake.description}"


def test_the_clients_still_draw_fortune_and_uncharted():
    assert [has_generic_board(load_game(name)) for name in ("fortune", "uncharted")] == [False, False]
