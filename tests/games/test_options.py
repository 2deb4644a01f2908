"""Options as a form shows them, and errors that name their option."""

import enum
import pickle
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, Field

from delve_arena.v1 import arena_pb2 as pb
from delve_games import InputError, load_game
from delve_games.errors import OptionError
from delve_games.options import Option, OptionKind, check_options, options_of
from delve_games.settings import Settings
from delve_server import messages


class Weather(enum.Enum):
    SUN = "sun"
    RAIN = "rain"


def even(number):
    if number % 2:
        raise ValueError("it must be even.")
    return number


class Picnic(Settings):
    has_ants: bool = False
    guests: Annotated[int, AfterValidator(even)] = Field(
        2, ge=0, le=8, title="People", description="Who comes."
    )
    drink: Literal["tea", "milk"] = "tea"
    weather: Weather = Weather.SUN
    hours: float = 1.5


def test_a_control_follows_from_each_fields_type():
    assert list(options_of(Picnic).values()) == [
        Option("has_ants", "Has ants", "", "false", OptionKind.SWITCH),
        Option("guests", "People", "Who comes.", "2", OptionKind.RANGE, 0, 8),
        Option("drink", "Drink", "", "tea", OptionKind.CHOICE, values=("tea", "milk")),
        Option("weather", "Weather", "", "sun", OptionKind.CHOICE, values=("sun", "rain")),
        Option("hours", "Hours", "", "1.5", OptionKind.TEXT),
    ]


@pytest.mark.parametrize(
    ("key", "value", "problem"),
    [
        ("Has-Ants", "few", "'few' is not allowed. Give true or false."),
        ("guests", "many", "'many' is not allowed. Give a whole number from 0 to 8."),
        ("guests", 10, "'10' is not allowed. Give a whole number from 0 to 8."),
        ("guests", 3, "It must be even."),
        ("drink", "gin", "'gin' is not allowed. Give one of tea, milk."),
        ("hours", "long", "Should be a number, but is 'long'."),
    ],
)
def test_a_wrong_value_names_its_option_in_plain_words(key, value, problem):
    with pytest.raises(OptionError) as caught:
        check_options(Picnic, {key: value}, options_of(Picnic), source="The options")
    from_another_process = pickle.loads(pickle.dumps(caught.value))
    assert (from_another_process.option, from_another_process.problem) == (
        key.lower().replace("-", "_"),
        problem,
    )


def test_an_unknown_key_belongs_to_no_option():
    with pytest.raises(InputError, match="Did you mean 'guests'") as caught:
        check_options(Picnic, {"guest": 2}, options_of(Picnic), source="The options")
    assert not isinstance(caught.value, OptionError)


@pytest.mark.parametrize(
    ("game", "seats", "key", "value"),
    [
        ("fortune", 2, "characters", "Knight"),
        ("fortune", 2, "characters", "Knight,Nobody"),
        ("uncharted", 2, "hero_levels", "high"),
        ("uncharted", 2, "hero_levels", "7"),
        ("uncharted", 2, "hero_levels", "1,2"),
        ("uncharted", 2, "commands", "2,2"),
        ("uncharted", 2, "heroes", "Elf,Orc"),
        ("uncharted", 3, "heroes", "Elf"),
        ("uncharted", 1, "invisible_overlord", "false"),
    ],
)
def test_the_games_name_the_option_that_does_not_fit(game, seats, key, value):
    with pytest.raises(OptionError) as caught:
        load_game(game).configure(seats, {key: value})
    assert caught.value.option == key


def test_the_contract_carries_the_form():
    options = {option.name: option for option in messages.game(load_game("uncharted")).options}
    levels = options["hero_levels"]
    assert (levels.label, levels.kind, levels.maximum) == ("Hero levels", pb.GameOption.KIND_RANGES, 6)
    assert (levels.parts, levels.parts_from) == (["Barbarian", "Dwarf", "Elf", "Wizard"], "heroes")
    assert [name for name, option in options.items() if option.decided_by_setup] == ["invisible_overlord"]
    assert [(f"KIND_{kind.name}", kind) for kind in OptionKind][1:] == pb.GameOption.Kind.items()[1:]
