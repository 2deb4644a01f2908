"""`delve games dungeon`, as a person at a table runs it."""

import re
from xml.etree import ElementTree

import pytest

from delve_clients.drawing import draw_dungeon
from delve_games import InputError, load_game
from tests.support import delve


def dungeon(*words, **checks):
    return delve("games", "dungeon", *words, **checks)


@pytest.fixture(scope="module")
def own_set():
    return delve("games", "components", "uncharted").stdout


def test_a_dungeon_has_a_map_and_all_that_a_table_needs_in_80_columns():
    text = dungeon("--seed", 7, env={"LANG": "C", "LC_ALL": "C"}).stdout
    headings = [line for line in text.splitlines() if line[:1].isalpha()]
    assert headings[0] == "Uncharted Dungeons, seed 7"
    assert [heading.split(":")[0] for heading in headings[1:]] == [
        *(f"Zone {number}" for number in range(1, 5)),
        "Bestiary",
        "The party",
        "Feats, spells and treasures",
        "For the heroes' eyes only",
    ]
    assert "B↑ D↑" in text
    assert max(map(len, text.splitlines())) <= 80
    treasures = re.findall(r"holds an? (.+)", text)
    assert treasures
    assert all(f"\n  {treasure}: " in text for treasure in treasures)


@pytest.mark.slow
def test_with_no_seed_the_title_gives_one_that_repeats_the_dungeon():
    text = dungeon().stdout
    assert dungeon("--seed", text.splitlines()[0].split()[-1]).stdout == text


@pytest.mark.slow
def test_the_svg_takes_options_and_a_component_file(own_set, tmp_path):
    (path := tmp_path / "mine.toml").write_text(own_set.replace('"Dwarf"', '"Zoë"'), encoding="utf-8")
    flags = ["--option", "zones=6", "--option", "heroes=zoë", "--components", path]
    picture = ElementTree.fromstring(dungeon("--seed", 7, "--svg", *flags).stdout)
    words = " ".join(picture.itertext())
    assert picture.tag == "{http://www.w3.org/2000/svg}svg"
    assert ("Zone 6" in words, "[Z] Zoë" in words, "Barbarian" in words) == (True, True, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--seed", "seven"], "A seed must be a whole number"),
        (["--option", "zones"], "Write an option as KEY=VALUE"),
        (["--option", "zones=9"], "Give a whole number from 1 to 8"),
        (["--option", "zone=3"], "Did you mean 'zones'?"),
        (["--components", "missing.toml"], "Cannot read missing.toml"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_printed(words, complaint, tmp_path):
    done = dungeon(*words, status=2, cwd=tmp_path)
    assert complaint in done.stderr
    assert not done.stdout


def test_a_broken_zone_is_refused_by_name(own_set, tmp_path):
    before, guard_room = own_set.split('name = "Guard room"')
    broken = f'{before}name = "Guard room"{guard_room.replace("R R", "# #", 1)}'
    (path := tmp_path / "mine.toml").write_text(broken, encoding="utf-8")
    assert "the zone 'Guard room' has no red arrow" in dungeon("--components", path, status=2).stderr


def test_a_game_with_no_dungeon_says_so():
    with pytest.raises(InputError, match="has no dungeon to draw"):
        draw_dungeon(load_game("fortune").configure(), 7)
