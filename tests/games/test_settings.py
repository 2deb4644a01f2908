import re
from typing import Annotated, Literal

import pytest
from pydantic import Field

from delve_games import InputError, game_names, load_game
from delve_games.settings import ANY_CASE, COMMA_SEPARATED, Name, Settings, check, check_name, parse_toml


class Pet(Settings):
    name: Name
    kind: Annotated[Literal["cat", "dog"], ANY_CASE] = "cat"


class Home(Settings):
    floor_area: float = 1.0
    pets: tuple[Pet, ...] = Field((), max_length=9)
    rooms: Annotated[tuple[int, ...], COMMA_SEPARATED] = ()


def test_keys_and_choices_may_be_in_any_case_and_lists_as_on_the_command_line():
    home = check(
        Home, {"Floor-Area": "2.5", "PETS": [{"Name": " Rex ", "kind": "Dog"}], "rooms": "1, 2,"}, source=""
    )
    assert home == Home(floor_area=2.5, pets=(Pet(name="Rex", kind="dog"),), rooms=(1, 2))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"flor_area": 1}, "flor_area: unknown key. Did you mean 'floor_area'?"),
        ({"zzz": 1}, "zzz: unknown key. Choose from: floor_area, pets, rooms."),
        ({"floor_area": "nan"}, "floor_area: should be a finite number, but is 'nan'."),
        ({"floor_area": 1, "floor-area": 2}, "the key 'floor-area' is given twice. Remove one."),
        ({"pets": [{"name": "A"}, {}]}, "pets[2].name: this key is missing. Add it."),
        ({"pets": [{"name": "A", "kin": 1}]}, "pets[1].kin: unknown key. Did you mean 'kind'?"),
        ({"pets": [{"name": "A", "kind": "dig"}]}, "pets[1].kind: 'dig' is not allowed. Did you mean 'dog'?"),
        (
            {"pets": [{"name": "A\x1b"}]},
            "pets[1].name: A name must be 1 to 64 printable characters, "
            "but 'A\\x1b' holds the character U+001B.",
        ),
        ({"rooms": "1,two"}, "rooms[2]: should be a whole number, but is 'two'."),
        ({"pets": 3}, "pets: should be a list, but is 3."),
        ({"pets": [3]}, "pets[1]: should be a table, but is 3."),
        ({"pets": [{"name": "A"}] * 10}, "pets: should have at most 9 items, but has 10."),
    ],
)
def test_a_mistake_is_named_by_its_key(data, message):
    with pytest.raises(InputError, match=f"^home.toml: {re.escape(message)}$"):
        check(Home, data, source="home.toml")


@pytest.mark.parametrize(
    "name",
    [
        "山田\u3000太郎",
        "Jean\u00a0Paul",
        "\U0001f469\u200d\U0001f4bb",  # Two emoji, joined.
        "\u2764\ufe0f Ada",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",  # The flag of Scotland.
        "\U0001fae9",  # An emoji of Unicode 16.
        "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627",  # Persian, with a non-joiner.
    ],
)
def test_names_that_people_have_are_accepted(name):
    assert check_name(name) == name


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("", "is blank"),
        ("\u200d\u3000", "is blank"),
        ("Ada\u3000", "begins or ends with a space"),
        ("a" * 65, "has 65"),
        ("A\u202eda", "holds the character U+202E"),
        ("A\u2028da", "holds the character U+2028"),
        ("A\ud800", "holds the character U+D800"),
    ],
)
def test_a_name_that_cannot_be_shown_is_refused_with_the_reason(name, problem):
    with pytest.raises(InputError, match=re.escape(problem)):
        check_name(name)


def test_many_mistakes_are_cut_short_with_the_misspelt_keys_first():
    with pytest.raises(InputError) as error:
        check(Home, {"pets": [{}] * 7, "roms": 1}, source="home.toml")
    lines = str(error.value).splitlines()
    assert (lines[1].split()[0], lines[-1].strip(), len(lines)) == ("roms:", "... and 3 more.", 7)


def test_curly_quotes_are_mended_only_where_they_break_the_file():
    assert parse_toml("name = “Rex”", source="") == {"name": "Rex"}
    assert parse_toml('name = "“Rex”"', source="") == {"name": "“Rex”"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("a = 1\nb = ?", "is not valid TOML.*line 2"), ("a = " + "[" * 5000, "is nested too deeply")],
    ids=["broken", "deep"],
)
def test_what_is_not_toml_is_refused(text, message):
    with pytest.raises(InputError, match=f"^home.toml {message}"):
        parse_toml(text, source="home.toml")


def test_fortune_is_the_default_game_and_a_misspelt_one_gets_a_suggestion():
    assert game_names()[0] == "fortune"
    with pytest.raises(InputError, match=r"There is no game 'fortun'\. Did you mean 'fortune'\?"):
        load_game("fortun")


def test_an_error_that_quotes_a_long_input_keeps_its_start_and_its_advice():
    text = str(InputError(f"line 3: {'x' * 10_000} is wrong. Mend it."))
    assert (text[:9], text[-18:], len(text)) == ("line 3: x", "is wrong. Mend it.", 705)
