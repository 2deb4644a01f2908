"""The match in words, and as typed messages."""

import pytest

from delve_arena.v1 import fortune_pb2 as pb
from delve_games import Playthrough
from delve_games.fortune.records import CardKind, Companion, Happened, Monster, Phase, Status
from tests.games.fortune.scene import FORTUNE, NAMES, SEEK, STASH, Board, Scene, master

Action = pb.FortuneAction


def test_the_opening_names_the_cast():
    configuration = FORTUNE.configure(2, {"characters": "Knight,Rogue"})
    lines = [
        FORTUNE.tell(configuration, event, NAMES) for event in Playthrough(configuration, 1).opening_events
    ]
    assert [(line.text, line.heading) for line in lines] == [
        ("Ada is the Knight, with 2 fighters and a cleric.", False),
        ("Bo is the Rogue, with a fighter, a mage and a thief.", False),
        ("Delve 1: 40 tokens left", True),
    ]


def test_a_delve_is_told_from_the_first_card_to_the_next_delve():
    scene = Scene(Board(banked=2), Board("thief", pouch=1), deck=["OO L CC +stair", "GS"])
    scene.play(SEEK, "mage beats all the oozes", "send a cleric to the chests", "leave the chests", SEEK)
    assert scene.play(STASH, "descend").story == [
        "Ada finds 2 oozes, a loose token, 2 chests and a stair at depth 1.",
        "A mage beats 2 oozes.",
        "Ada pockets 1 token.",
        "A cleric opens a chest.",
        "Ada pockets 1 token.",
        "Ada leaves a chest shut.",
        "Bo finds a goblin and a skeleton at depth 1.",
        "It is too much! Bo flees, losing 1 token.",
        "Ada is the last one in, and earns 2 tokens for bravery.",
        "Ada leaves the dungeon, and stashes 2 tokens and 1 experience.",
        "The Hero 0 reaches level 2.",
        "Ada takes the stairs down to depth 2.",
        "Delve 2: 27 tokens left",
    ]


def test_a_dragon_an_ability_and_the_score_are_told():
    box = {"ones": 0, "twos": 1, "threes": 0, "rubies": 2, "emeralds": 0}
    board = master("hoard", display=["dragon:mage"] * 2)
    assert Scene(board, deck=["dragon:thief"], supply=3, box=box).play(SEEK).story == [
        "Ada meets a third dragon, weak to a thief.",
        "The Hero 0's ability: 1 more token for beating a dragon.",
        "A fighter, a mage and a cleric slay the dragon!",
        "Ada pockets 3 tokens.",
        "The last token is taken",
        "Ada turns over 2 coins and 2 rubies. With 3 experience, that is 9 points.",
        "Bo turns over nothing. That is 0 points.",
    ]


def test_a_scroll_and_a_theft_are_told():
    scene = Scene(Board(display=["- +scroll"]), Board(satchel=1), deck=["-", "pilfer +stair"], scrolls=True)
    assert scene.play(SEEK, "spend the scroll on card 0", "steal from the satchel of seat 1").story == [
        "Ada finds an empty room at depth 1.",
        "Ada reads a scroll, and takes another way.",
        "Ada sees a chance to pilfer, and finds a stair.",
        "Ada steals 1 token from Bo's satchel.",
    ]


@pytest.mark.parametrize(
    ("face", "label", "details"),
    [
        (
            "SSS",
            "cleric beats all the skeletons",
            {"kind": "KIND_FIGHT", "companions": [3], "monster": 3, "count": 3},
        ),
        ("OO", "fighter beats one ooze", {"kind": "KIND_FIGHT", "companions": [1], "monster": 2, "count": 1}),
        ("CC", "send a mage to the chests", {"kind": "KIND_OPEN", "companions": [2], "count": 1}),
        ("CC", "leave the chests", {"kind": "KIND_LEAVE_CHESTS"}),
        ("pilfer", "steal nothing", {"kind": "KIND_SPARE"}),
        (
            "pilfer",
            "steal from the satchel of seat 1",
            {"kind": "KIND_PILFER", "victim": 1, "from_satchel": True, "count": 1},
        ),
        (
            "dragon:mage",
            "fight the dragon with a mage and a cleric",
            {"kind": "KIND_SLAY", "companions": [2, 3]},
        ),
    ],
)
def test_an_actions_message_says_what_its_label_does(face, label, details):
    scene = Scene(Board(display=["dragon:mage"] * 2), Board(satchel=2), deck=[face]).play(SEEK)
    assert scene.details(label) == Action(**details)


def test_the_plain_actions_have_their_kinds():
    scene = Scene(Board(display=["-", "- +scroll +stair"]), scrolls=True)
    assert (scene.details(SEEK).kind, scene.details(STASH).kind) == (Action.KIND_SEEK, Action.KIND_STASH)
    scene.play(SEEK)
    assert scene.details("spend the scroll on card 1, losing 1 stair") == Action(kind="KIND_SCROLL", card=1)
    assert scene.details("face the card").kind == Action.KIND_FACE
    scene.play("face the card", SEEK, STASH)
    assert scene.details("descend").kind == Action.KIND_DESCEND
    assert scene.details("stay at this depth").kind == Action.KIND_STAY


def test_the_card_in_a_view_is_the_card_in_the_components():
    scene = Scene(deck=["GG O LL C|S|-|L|C +stair +scroll"], scrolls=True).play(SEEK)
    assert scene.view.card == FORTUNE.components_message(scene.configuration).cards[0]
    assert scene.view.remaining == pb.FortuneRow(goblins=2, oozes=1, loot=2, chests=1)


@pytest.mark.parametrize(
    ("ours", "theirs", "prefix", "offset"),
    [
        (CardKind, pb.FortuneCard.Kind, "KIND_", 0),
        (Status, pb.FortunePlayer.Status, "STATUS_", 0),
        (list(Phase)[1:], pb.FortuneView.Phase, "PHASE_", 0),
        (Happened, pb.FortuneEvent.Kind, "KIND_", 0),
        (Companion, pb.FortuneCompanion, "FORTUNE_COMPANION_", 1),
        (Monster, pb.FortuneMonster, "FORTUNE_MONSTER_", 1),
    ],
)
def test_the_rules_and_the_contract_number_things_alike(ours, theirs, prefix, offset):
    assert [(prefix + member.name, member + offset) for member in ours] == theirs.items()[1:]
