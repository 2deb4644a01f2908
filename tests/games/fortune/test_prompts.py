"""Decisions in a player's words."""

from tests.games.fortune.scene import FORTUNE, NAMES, SEEK, Board, Scene


def offered(scene):
    return [(choice.title, choice.note) for choice in scene.configuration.prompt(scene.state, NAMES).choices]


def test_a_turn_shows_the_risk_and_what_is_at_stake():
    assert offered(Scene(Board("thief", pouch=2, fresh=1), deck=["GS"])) == [
        ("Seek glory", "Draw a card: 25% risk that you must flee"),
        ("Stash treasure", "Leave this delve with 2 tokens and 1 experience"),
    ]


def test_the_companion_who_does_most_comes_first_and_declining_last():
    scene = Scene(Board("mage thief champion"), deck=["CC"]).play(SEEK)
    assert [title for title, _ in offered(scene)] == [
        "Thief opens 2 chests",
        "Champion opens 2 chests",
        "Mage opens a chest",
        "Leave the chests",
    ]


def test_a_theft_names_its_victim():
    scene = Scene(Board(), Board(satchel=3), deck=["pilfer"]).play(SEEK)
    assert offered(scene) == [
        ("Rob Bo's satchel", "It holds 3 tokens, and you take 1"),
        ("Steal nothing", ""),
    ]


def test_a_scroll_is_named_by_what_its_card_holds_and_two_alike_are_told_apart():
    board = Board(display=["L +stair +scroll", "L +stair +scroll", "dragon:mage +scroll"])
    assert [title for title, _ in offered(Scene(board, scrolls=True).play(SEEK))] == [
        "Face the card",
        "Spend the scroll on the card with a loose token and a stair",
        "Spend the scroll on the card with a loose token and a stair (2)",
        "Spend the scroll on the card with a dragon (weak to a mage)",
    ]


def test_the_components_carry_each_cards_words_for_each_depth():
    components = FORTUNE.components_message(Scene(deck=["-|G|GG L|C|S"]).configuration)
    assert components.card_texts[0].by_depth[:3] == [
        "an empty room",
        "a goblin",
        "2 goblins and a loose token",
    ]
    assert components.companion_texts[1] == "beats any number of oozes"


def test_the_reason_for_the_end_is_the_last_token():
    scene = Scene(deck=["L"], supply=1).play(SEEK)
    assert FORTUNE.reason(scene.configuration, scene.view) == "The last token was taken from the supply."
