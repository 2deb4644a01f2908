"""`delve bot check` says what is wrong with a bot."""

import asyncio
import json
import shlex

import pytest

from delve_games import InputError
from delve_hub.league import League
from delve_hub.league.running import RunningLeague
from delve_hub.league.sandbox_status import SandboxStatus
from delve_server import Host
from delve_server.arena import Arena
from delve_server.open_play import OpenPlay
from delve_tournament import check_bot
from tests.hub.league.builders import with_rules
from tests.support import delve, make_bot

CALM = {"game": "fortune", "move_time": 60}


def test_a_sound_bot_plays_every_game_that_it_claims(tmp_path):
    printed = json.loads(
        delve("bot", "check", make_bot(tmp_path, "first"), "--move-time=60s", "--json").stdout
    )
    assert [(game["game"], game["problem"], game["warnings"]) for game in printed["games"]] == [
        ("fortune", None, []),
        ("uncharted", None, []),
    ]
    assert printed["passed"]


@pytest.mark.slow
def test_an_illegal_action_is_reported_with_the_command_that_shows_it(tmp_path):
    flags = ["--move-time=60.0", "--option=scrolls=true"]
    said = delve(
        "bot", "check", make_bot(tmp_path, games=["fortune"]) + ":fault=illegal", *flags, status=1
    ).stdout
    assert "It gave an illegal answer. Action 60000 is not legal" in said
    again = shlex.split(said.partition("To watch that match: ")[2].splitlines()[0])
    assert again[-2:] == flags
    shown = delve(*again[1:])
    assert "Action 60000 is not legal" in shown.stdout + shown.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("manifest", "options", "settings", "words"),
    [
        ({"run": "python missing.py"}, "", {}, "before it joined the server. Its log ends"),
        ({"build": "echo no compiler; exit 7"}, "", {}, "exited with status 7. Its log ends:\n  no compiler"),
        ({}, ":fault=raise", {}, "RuntimeError: out of ideas"),
        ({}, ":fault=hang", {"move_time": 0.1}, "It is too slow. It gave no answer in the 100 ms"),
        ({}, ":fault=resign", {}, "It did not finish a match. It resigned."),
    ],
    ids=["start", "build", "crash", "slow", "resign"],
)
def test_each_problem_is_named(tmp_path, manifest, options, settings, words):
    checkup = check_bot(make_bot(tmp_path, **manifest) + options, **CALM | settings)
    assert not checkup.passed
    assert words in checkup.describe()


@pytest.mark.slow
def test_a_bot_with_dice_of_its_own_passes_with_a_warning(tmp_path):
    folder = make_bot(tmp_path)
    program = "import random, delve_bots; delve_bots.play(lambda turn: random.choice(turn.legal_actions))"
    (tmp_path / "bot.py").write_text(program)
    checkup = check_bot(folder, **CALM)
    assert checkup.passed
    assert "not repeatable" in checkup.describe()


def test_a_misspelt_game_gets_a_suggestion(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'fortune'"):
        check_bot(make_bot(tmp_path, games=["fortunes"]))


@pytest.mark.slow
def test_a_bot_can_be_checked_where_an_event_loop_is_running_as_in_a_notebook(tmp_path):
    async def cell():
        return check_bot(make_bot(tmp_path, "first"), **CALM)

    assert asyncio.run(cell()).passed


@pytest.mark.slow
def test_a_write_to_its_own_folder_and_an_unknown_option_are_warned_of(tmp_path):
    run = "echo x >> notes; touch data/a; rm data/a; python -c 'import bot'"
    bot = make_bot(tmp_path, build="mkdir data", run=run)
    (wrote, unknown) = check_bot(f"{bot}:zzyzx=1", **CALM).games[0].warnings
    assert "It wrote to its own folder: a temporary file in data, notes. In a league" in wrote
    assert "'zzyzx'" in unknown
    with pytest.raises(InputError, match="Did you mean 'fault'"):
        check_bot(f"{bot}:falut=hang", **CALM)


@pytest.mark.slow
def test_a_league_gives_its_clock_and_its_ladders(tmp_path):
    league = with_rules(League.create(tmp_path / "league", games=["fortune"]), move_time="70ms")
    running = RunningLeague(league, SandboxStatus(league, print))
    bot = make_bot(tmp_path / "bot") + ":fault=hang"

    async def check():
        play = OpenPlay(Arena())
        async with Host(play, services=running.services(play)) as host:
            return await asyncio.to_thread(
                delve, "bot", "check", bot, "--server", host.target, "--json", status=1
            )

    games = json.loads(asyncio.run(check()).stdout)["games"]
    assert [(game["game"], game["seats"]) for game in games] == [("fortune", 2)]
    assert "no answer in the 70 ms" in games[0]["problem"]
    assert "--move-time=0.07" in games[0]["again"]
