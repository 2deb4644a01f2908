"""The component file and the options."""

import re
from collections import Counter

import pytest

from delve_games import InputError
from tests.games.fortune.scene import FORTUNE

TEXT = FORTUNE.components_file.read_text(encoding="utf-8")
OWN = FORTUNE.read_components()


def test_the_set_has_what_the_box_does():
    assert (len(OWN.cards), len(OWN.characters), sum(OWN.tokens.counts())) == (80, 12, 96)
    assert (OWN.tokens.rubies, OWN.tokens.emeralds) == (3, 3)
    assert len({card.kind for card in OWN.cards}) == 3
    assert len({str([sorted(party.items()) for party in hero.parties()]) for hero in OWN.characters}) == 12


def test_each_row_is_richer_and_harder_than_the_one_above():
    icons = [Counter("".join(card.rows[depth] for card in OWN.cards if card.rows)) for depth in range(5)]
    for letters in ("GOS", "LC"):
        totals = [sum(row[letter] for letter in letters) for row in icons]
        assert totals == sorted(set(totals))


@pytest.mark.parametrize(
    ("pattern", "mistake", "message"),
    [
        (r"format = 1", "format = 2", "format: this version of Delve Arena reads format 1, not 2"),
        (r"supply = \[40, ", "supply = [", "supply: should have at least 5 items, but has 4"),
        (r"supply = \[40", "supply = [97", "supply: 97 is more than the 96 tokens"),
        (r"supply = \[40", "supply = [40.5", "supply[1]: should be a whole number, but is 40.5"),
        (r"rubies =", "rubys =", "tokens.rubys: unknown key. Did you mean 'rubies'?"),
        (r"rubies = 3", "", "tokens.rubies: this key is missing"),
        (r"rubies = 3", "rubies = -3", "tokens.rubies: should be greater than or equal to 0, but is -3"),
        (r"rubies = 3", "rubies = true", "tokens.rubies: should be a whole number, but is True"),
        (r'\["-", ', '["GX", ', "cards[1].rows[1]: 'X' is not an icon. Use G for goblins"),
        (r'\["-", ', "[", "cards[1].rows: should have at least 5 items, but has 4"),
        (r'\["-", ', f'["{"G" * 13}", ', "cards[1].rows[1]: a row holds at most 12 icons"),
        (r"stairs = 1 }", "stair = 1 }", "cards[1].stair: unknown key. Did you mean 'stairs'?"),
        (r"stairs = 1 }", "pilfer = true }", "cards[1]: a card needs exactly one of the keys"),
        (r'dragon = "mage"', 'dragon = "magi"', ".dragon: 'magi' is not allowed. Did you mean 'mage'?"),
        (
            r"\{ pilfer = true },",
            "{ pilfer = true }," * 18,
            "cards: should have at most 96 items, but has 97",
        ),
        (r'party = \["fighter"', 'party = ["figther"', "characters[1].party[1]: 'figther' is not allowed"),
        (r'promote = "fighter"', 'promote = "champion"', "characters[1]: upgrades[3] finds no champion"),
        (r"party = \[", "party = [" + '"mage", ' * 5, "characters[1]: upgrades[1] passes the limit of 8"),
        (r'\{ add = "mage" }', "{}", "characters[1].upgrades[1]: an upgrade needs exactly one"),
        (r"level_costs = \[\d", "level_costs = [0", "characters[1].level_costs[1]: should be greater"),
        (r'"slayer"', '"slay"', "ability.effect: there is no effect 'slay'. Did you mean 'slayer'?"),
        (r'"slayer"', '"ward"', "characters[1].ability: ward needs the key monster"),
        (r'"slayer"', '"slayer", monster = "ooze"', "characters[1].ability: slayer takes no monster"),
        (r'"backstab"', '"backstab", amount = 2', "characters[2].ability: backstab takes no amount"),
        (r'"Rogue"', '"knight"', "characters: 2 are named 'knight'"),
        (r'"Rogue"', "Rogue", "is not valid TOML: Invalid value (at line"),
    ],
)
def test_a_mistake_is_named_by_its_file_and_key(pattern, mistake, message):
    text, found = re.subn(pattern, mistake, TEXT, count=1)
    assert found
    with pytest.raises(InputError, match=rf"(?s)^mine\.toml.*{re.escape(message)}"):
        FORTUNE.parse_components(text, source="mine.toml")


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        re.sub(r'"([^"]*)"', "“\\1”", TEXT).encode("cp1252"),
        TEXT.replace("level_costs", "Level-Costs").replace('"mage"', '" Mage"').encode(),
        TEXT.replace('"G L"', '"lg"').encode(),
    ],
    ids=["Windows", "UTF-16", "curly quotes", "capitals", "icons in any order"],
)
def test_the_file_reads_the_same_as_people_save_it(saved, tmp_path):
    (path := tmp_path / "mine.toml").write_bytes(saved)
    assert FORTUNE.read_components(path) == OWN


@pytest.mark.parametrize(
    ("seats", "options", "message"),
    [
        (7, {}, "seats 2 to 6 players, not 7"),
        (2, {"scroll": "true"}, "scroll: unknown key. Did you mean 'scrolls'?"),
        (2, {"scrolls": "maybe"}, "scrolls: 'maybe' is not allowed. Give true or false."),
        (2, {"characters": "Knight,Rouge"}, "There is no 'Rouge'. Did you mean 'Rogue'?"),
        (2, {"characters": "Knight,knight"}, "Name 2 different characters"),
        (3, {"characters": "Knight,Rogue"}, "Name 3 different characters"),
    ],
)
def test_a_wrong_option_is_named(seats, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        FORTUNE.configure(seats, options)


def test_a_character_is_found_whichever_way_its_accent_is_stored():
    components = FORTUNE.parse_components(TEXT.replace('"Rogue"', '"Zoe\u0308"'), source="mine.toml")
    assert FORTUNE.configure(2, {"characters": "zo\u00eb,Knight"}, components).record().cast[0] == 1


def test_a_match_needs_a_character_for_each_seat():
    with pytest.raises(InputError, match="3 seats need as many, but there are 2"):
        FORTUNE.configure(3, {}, OWN.model_copy(update={"characters": OWN.characters[:2]}))
