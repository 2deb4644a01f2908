"""`read_view` refuses what no game could reach. The conformance suite shows that it accepts the rest."""

import re

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict

from delve_arena.v1 import fortune_pb2 as pb
from delve_games import InputError
from tests.games.fortune.scene import FORTUNE, SEEK, Board, Scene

HUGE = 2**32 - 1
DECK = ["GG C", "dragon:mage", "dragon:mage", "dragon:mage", "pilfer", "GOSGOS"]


def read(scene, changes):
    """Reads the scene's view, with new values at dotted paths."""
    view = MessageToDict(
        scene.view, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    for path, value in changes.items():
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
        place = view
        for step in steps:
            place = place[step] if isinstance(step, int) else place.setdefault(step, {})
        place[last] = value
    return FORTUNE.read_view(scene.configuration, ParseDict(view, pb.FortuneView()), 0)


def facing(card, phase):
    return {"players.0.display": [card], "card.id": card, "phase": f"PHASE_{phase}"}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"players": []}, "there must be 2 players"),
        ({"phase": 0}, "phase must be from 1 to 8, but is 0"),
        ({"phase": 99}, "phase must be from 1 to 8, but is 99"),
        ({"mover": 2}, "mover must be from 0 to 1"),
        ({"bravest": 0}, "bravest must name the last player"),
        ({"players.1.status": "STATUS_FLED"}, "bravest must name the last player"),
        ({"supply": 0, "players.0.satchel": 30}, "supply must be from 1 to 30"),
        ({"supply": 29}, "must add up to 30"),
        ({"delves": 200}, "delves must be from 0 to 199"),
        ({"turns": HUGE}, "turns must be"),
        ({"players.1.character": 0}, "two players share a character"),
        ({"players.1.character": 2}, "players[1].character must be from 0 to 1"),
        ({"players.0.level": 0}, "players[0].level must be from 1 to 5"),
        ({"players.0.depth": 6}, "players[0].depth must be from 1 to 5"),
        ({"players.0.pouch": HUGE}, "players[0].pouch must be"),
        ({"players.1.status": "STATUS_FLED", "players.1.pouch": 1}, "players[1].pouch must be from 0 to 0"),
        ({"players.0.ready.champions": 1}, "players[0].ready.champions must be from 0 to 0"),
        ({"players.0.fresh_experience": 1}, "players[0].fresh_experience must be from 0 to 0"),
        ({"players.0.banked_experience": 3}, "would have paid for the next level"),
        ({"players.0.tokens.ones": 1}, "tokens are turned over only at the end"),
        ({"players.0.status": "STATUS_STASHED"}, "the mover has left the delve"),
        ({"discards": [9]}, "a card's id must be from 0 to 8"),
        ({"discards": [1], "players.1.display": [1]}, "card 1 is in two places"),
        ({"players.1.display": [1, 2, 3]}, "players[1].display holds a dragon that would have been fought"),
        ({"phase": "PHASE_OVER"}, "cannot be over while there are tokens"),
        ({"phase": "PHASE_OVER", "supply": 0, "players.0.satchel": 30}, "must turn over as many tokens"),
        (
            {"phase": "PHASE_OVER", "supply": 0}
            | {f"players.{seat}.satchel": 15 for seat in (0, 1)}
            | {f"players.{seat}.tokens.threes": 15 for seat in (0, 1)},
            "more tokens of a kind are shown than the box holds",
        ),
        ({"phase": "PHASE_DESCEND"}, "only a player who has stashed"),
        ({"phase": "PHASE_DESCEND", "players.0.status": "STATUS_STASHED"}, "too few stairs"),
        ({"phase": "PHASE_FIGHT"}, "this phase needs a card"),
        ({"phase": "PHASE_FIGHT", "card.id": 0}, "not in the mover's display"),
        (facing(1, "FIGHT"), "of the wrong kind"),
        (facing(0, "FIGHT"), "the remaining monsters are not on the card"),
        (facing(0, "FIGHT") | {"remaining.goblins": HUGE}, "the remaining monsters are not on the card"),
        (
            facing(5, "FIGHT") | {"remaining": {"goblins": 2, "oozes": 2}, "players.0.ready": {}},
            "cannot be won",
        ),
        (facing(0, "CHESTS") | {"remaining.chests": 2}, "remaining.chests must be from 1 to 1"),
        (facing(0, "CHESTS") | {"remaining.chests": 1, "players.0.ready": {}}, "no companion is left"),
        (facing(1, "DRAGON"), "too few dragons"),
        (facing(1, "DRAGON") | {"players.0.display": [1, 2, 3], "players.0.ready": {}}, "cannot be beaten"),
        (facing(4, "PILFER"), "nobody has a token to steal"),
        (facing(0, "SCROLL"), "no scroll to spend"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(changes, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        read(Scene(deck=DECK), changes)


def test_what_follows_from_other_fields_is_worked_out_again():
    scene = Scene(Board(display=["dragon:mage +stair"]), deck=DECK).play(SEEK)
    derived = {"players.0.dragons": 7, "players.0.stairs": 0, "deck_size": 0, "card.rows": []}
    assert read(scene, derived).tobytes() == scene.state.tobytes()
