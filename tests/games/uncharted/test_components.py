"""Mistakes in a component file or the options are refused by name."""

import copy
import subprocess
import sys

import pytest

from delve_games import InputError, Playthrough
from delve_games.uncharted.components import ZoneSpec
from tests.games.uncharted.scene import RELEASED, UNCHARTED, deck, zone


def refusal(seats=2, options=None, **components):
    with pytest.raises(InputError) as raised:
        UNCHARTED.configure(seats, options, RELEASED | components)
    return str(raised.value)


def changed(key, index, **changes):
    items = copy.deepcopy(RELEASED[key])
    items[index].update(changes)
    return {key: items}


@pytest.mark.parametrize(
    ("grid", "faces", "complaint"),
    [
        (
            "#GG# #MM# #### #..# #RR#",
            {},
            "no way through from its red arrow to the green arrow in row 1, column 2",
        ),
        ("#GG# #MM# #.F# #F.# #RR#", {}, "no way through"),
        ("#GG### #MM#C# #RR###", {}, "no way through from its red arrow to the chest in row 2, column 5"),
        ("#GG# #MM# ####", {}, "has no red arrow"),
        ("#RR# #MM# #RR#", {}, "has 2 red arrows"),
        ("#GG# #MM# #RR#", {"north": [1, 2, 3, 4, 5]}, "has no door for die face 6"),
        (
            "#GG# #MM# #RR#",
            {"north": [1, 2, 3], "east": [4, 5, 6]},
            "die face 4 on its east side, which has no",
        ),
        ("#GG# #MM# #RR#", {"north": [1, 2, 3, 4, 5, 6, 6]}, "has die face 6 twice"),
        ("#GG# #MMG #..G #RR#", {}, "has a door on its east side, but no die face"),
        ("#G## #MM# #RR#", {}, "broken arrow in its north wall"),
        ("#GG# #MM. #RR#", {}, "gap in its east wall"),
        ("#GG# #MM# #G.# #RR#", {}, "arrow inside"),
        ("#GG#### #M...M# #RR#GG#", {}, "green arrow in the wall with the red one"),
        ("#GG# #MM## #RR#", {}, "5 squares in row 2, but 4 in row 1"),
        ("#GG# #MX# #RR#", {}, "unknown symbol 'X'"),
        ("#GG# #M.# #RR#", {}, "at least 2 spots"),
        ("#GG# #MM# #TT# #TT# #RR#", {}, "has 4 traps"),
        ("", {}, "3 to 12 squares"),
    ],
)
def test_a_broken_zone_is_refused_by_name(grid, faces, complaint):
    broken = zone(grid.replace(" ", "\n"), **faces) | {"name": "Wine cellar"}
    message = refusal(zones=[*RELEASED["zones"], broken])
    assert "zones[25]: the zone 'Wine cellar' " in message
    assert complaint in message


def test_a_zone_may_be_drawn_any_way_up_in_any_case_with_or_without_spaces():
    upright = ZoneSpec(**zone("#GG#\n#M.G\n#M.G\n#..#\n#RR#", north=[1, 2], east=[3, 4, 5, 6]))
    sideways = ZoneSpec(**zone("# # # # #\nr . m m g\nr . . . g\n# # g g #", east=[1, 2], south=[3, 4, 5, 6]))
    assert (sideways.shape.rows, sideways.sides()) == (upright.shape.rows, upright.sides())


@pytest.mark.parametrize(
    ("components", "complaint"),
    [
        (
            changed("events", 2, lock="rusty lok"),
            "events[3].lock: there is no 'rusty lok'. Did you mean 'rusty",
        ),
        (changed("events", 0, level=16), "events[1].level"),
        (changed("events", 0, goal="win"), "events[1].goal"),
        (changed("heroes", 3, spells=["Firebolt"]), "heroes[4].spells: there is no 'Firebolt'"),
        (changed("heroes", 0, levels=[{"move": 4}]), "heroes[1]: levels: they bring move to 11"),
        (changed("minions", 1, name="Zombie"), "minions: 2 are named 'zombie'"),
        (changed("minions", 0, bones_at=3), "minions[1]: bones_at must be less"),
        (changed("minions", 0, armor=2), "minions[1].armor: unknown key. Did you mean 'armour'?"),
        (changed("spells", 0, range="self"), "spells[1]: Fire Bolt is aimed at enemies"),
        (changed("locks", 0, ward=True), "locks[1]: a lock needs either"),
        ({"events": RELEASED["events"][:23]}, "events: should have at least 24"),
        ({"events": deck({"lock": "ward"})}, "two cards need a lock that is not a ward"),
        ({"trap_counters": ["pit", "blank", "pot"]}, "trap_counters[3]"),
        ({"zones": RELEASED["zones"][3:]}, "group A needs a card with a door opposite"),
        (
            {"command_cards": RELEASED["command_cards"][:1]},
            "command_cards: this game needs 12, but there are 7",
        ),
        ({"bosses": RELEASED["bosses"][-1:]}, "bosses: none is within this party's level cap"),
    ],
)
def test_a_mistake_is_named_by_its_key(components, complaint):
    assert complaint in refusal(**components)


@pytest.mark.parametrize(
    ("seats", "options", "complaint"),
    [
        (2, {"heroes": "Dwarf,Wizzard"}, "Did you mean 'Wizard'?"),
        (2, {"heroes": "Elf,elf"}, "named twice"),
        (2, {"hero_levels": "1,2"}, "one for each of the 4 heroes"),
        (2, {"hero_levels": "7"}, "Barbarian has levels 0 to 6, not 7"),
        (2, {"zones": "9"}, "zones"),
        (4, {"heroes": "Elf,Dwarf"}, "3 hero seats need as many heroes"),
        (5, {"invisible_overlord": "true"}, "5 hero seats"),
        (1, {"invisible_overlord": "false"}, "invisible_overlord: One seat can only play"),
    ],
)
def test_options_that_do_not_fit_are_refused(seats, options, complaint):
    assert complaint in refusal(seats, options)


def test_levels_add_to_a_hero():
    configuration = UNCHARTED.configure(2, {"heroes": "wizard,BARBARIAN", "hero_levels": "4,0"}, RELEASED)
    wizard, barbarian = UNCHARTED.components_message(configuration).profiles[:2]
    assert (wizard.level, wizard.dice, wizard.armour, len(wizard.spells)) == (4, 3, 2, 8)
    assert (barbarian.move, barbarian.dice, barbarian.armour) == (7, 5, 2)
    assert [figure.dice for figure in Playthrough(configuration, 0).view().figures[:2]] == [3, 5]


def test_a_name_is_found_whichever_way_its_accent_is_stored():
    configuration = UNCHARTED.configure(
        2, {"heroes": "zo\u00eb"}, RELEASED | changed("heroes", 2, name="Zoe\u0308")
    )
    assert UNCHARTED.components_message(configuration).profiles[0].shot_reach == 8


def test_configuring_and_drawing_load_no_numba():
    code = (
        "import sys, delve_clients.drawing.uncharted, delve_games;"
        "assert delve_games.load_game('uncharted').configure().labels; sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.slow
def test_listing_the_games_and_playing_fortune_never_load_these_rules():
    code = (
        "import sys, delve_games as dg;"
        "[dg.load_game(name).configure() for name in dg.game_names()];"
        "assert dg.Playthrough(dg.load_game('fortune').configure(), 0).legal_actions();"
        "assert 'delve_games.fortune.rules' in sys.modules;"
        "sys.exit('delve_games.uncharted.rules' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
