"""The options that a bot.toml declares."""

import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games import InputError
from delve_runner.packaging.bot_options import BotOption
from delve_runner.packaging.entries import read_entry
from delve_runner.packaging.requirements import System
from delve_runner.packaging.uploads import read_upload
from delve_runner.processes.packing import pack
from delve_tournament import play_match
from delve_tournament.runs.stored_plan import entry_from_json, entry_to_json
from tests.support import make_bot

DECLARED = """
[options]
card = { default = 0.3, min = 0, max = 1 }
Max-Depth = { default = 3, min = 1, max = 9 }
style = { default = "bold", choices = ["bold", "shy"] }
cheats = false
book = "é.txt"
"""
DEFAULTS = {"card": "0.3", "max_depth": "3", "style": "bold", "cheats": "false", "book": "é.txt"}


def declaring(folder, table=DECLARED, **manifest):
    bot = make_bot(folder, "diarist", **manifest)
    with (folder / "bot.toml").open("a", encoding="utf-8") as file:
        file.write(table)
    return bot


def test_a_bot_gets_what_it_is_given_and_the_defaults_of_the_rest(tmp_path):
    result = play_match([f"{declaring(tmp_path)}:max-depth=4.0,style=SHY", "random"], seed=1, move_time=60)
    printed = json.loads(result.output[0].splitlines()[0])
    assert printed["options"] == DEFAULTS | {"max_depth": "4", "style": "shy"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("crad=9", "no option 'crad'. Did you mean 'card'"),
        ("card=9", "must be a number from 0 to 1, not '9'"),
        ("card=nan", "must be a number"),
        ("max_depth=0", "a whole number from 1 to 9"),
        ("max_depth=2.5", r"write its default in bot.toml as 3\.0"),
        ("style=rash", "one of bold, shy"),
        ("cheats=maybe", "one of false, true"),
    ],
)
def test_a_wrong_option_is_refused(tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        read_entry(f"{declaring(tmp_path)}:{options}")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a = { defualt = 1 }", "options.a.defualt: unknown key. Did you mean 'default'"),
        ("a = { default = 5, min = 0, max = 1 }", "the default must be a whole number from 0 to 1"),
        ("a = { default = 5, min = 9, max = 1 }", "Swap them"),
        ('a = { default = "x", min = 0 }', "must be a number"),
        ("a = { default = 1, min = 0, choices = [1] }", "either min and max, or choices"),
        ("a = { default = 1, choices = [2, 3] }", "one of 2, 3"),
        ("a = { default = 1, choices = [1, 1] }", "twice"),
        ("a = inf", "finite"),
        ("a = [1, 2]", "should be a table"),
        ('"a b" = 1', "letters, digits and _"),
    ],
)
def test_a_mistake_in_a_declaration_is_named(tmp_path, line, words):
    with pytest.raises(InputError, match=words):
        read_entry(declaring(tmp_path, f"[options]\n{line}"))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.floats(-1e9, 1e9) | st.integers(-(10**9), 10**9))
def test_a_number_within_its_range_reaches_the_bot_exactly(value):
    option = BotOption(default=type(value)(0), min=-(10**9), max=10**9)
    assert (option.read(str(value)), type(option.read(str(value)))) == (value, type(value))


@pytest.mark.parametrize(
    "source", ['options().get("card", 1)', "getenv('DELVE_OPTION_CARD')", "$DELVE_OPTION_CARD x"]
)
def test_a_bot_that_declares_nothing_gets_any_option_and_a_typo_is_not_silent(tmp_path, source):
    bot = make_bot(tmp_path)
    (tmp_path / "bot.py").write_text(source)
    assert read_entry(f"{bot}:card=9").warnings() == []
    with pytest.raises(InputError, match=r"the option 'crad'\. Did you mean 'card'\?"):
        read_entry(f"{bot}:crad=9").warnings()
    unheard_of = read_entry(f"{bot}:zzz=9")
    assert unheard_of.all_options == {"zzz": "9"}
    assert "may ignore the option 'zzz', which none of its files names." in unheard_of.warnings()[0]


def test_more_options_make_an_entry_that_its_source_gives_again(tmp_path):
    entry = read_entry(f"{declaring(tmp_path / 'a:b')}:Max-Depth=2").with_options({"card": 1}, name="next")
    assert entry.read_again().options == entry.options == {"max_depth": "2", "card": "1.0"}


def test_the_new_keys_outlast_a_run_and_a_pack(tmp_path):
    entry = read_entry(declaring(tmp_path, protocol="stdio", pack='cp bot.py "$DELVE_PACK"'))
    stored = entry_from_json(json.loads(json.dumps(entry_to_json(entry))), lambda _: b"")
    assert stored.manifest == entry.manifest
    _, packed = read_upload(asyncio.run(pack(entry, System.here())))
    assert packed == entry.manifest.model_copy(update={"pack": None})
    assert stored.all_options == DEFAULTS
