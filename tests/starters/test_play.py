"""The starters, built by their own tools, at play."""

import asyncio
import dataclasses
import os
import socket
import subprocess
import sys

import pytest

from delve_games import load_game
from delve_runner.matches.fixtures import Chunk, Fixture, unpack_actions
from delve_runner.matches.lineup import Lineup
from delve_runner.matches.runner import open_runner
from delve_runner.packaging.entries import read_entry
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_runner.sandbox.toolchains import find_toolchains
from delve_server import Clock
from delve_starters import LANGUAGES, new_bot
from delve_tournament import run_tournament
from tests.games.plain.samples import HIGH_CARD
from tests.starters.builds import built
from tests.starters.fake_arena import TOKEN, FakeArena, turn_to_simulate, unknown_turn
from tests.support import needs, needs_sandbox

pytestmark = pytest.mark.timeout(1800)
COMPILED = [name for name, language in LANGUAGES.items() if language.tools and name != "cpp"]
"""The starters with a gRPC client of their own."""
BUILDABLE = [name for name, language in LANGUAGES.items() if not language.missing_tools()]
WITHOUT_SIMULATE = "python, without Simulate"


def packed(language):
    needs(language in BUILDABLE, LANGUAGES[language].toolchain)
    return built(language)


def test_the_python_starter_beats_random(tmp_path):
    """It needs no build, so it stands for all of them in the quick tests."""
    new_bot(bot := tmp_path / "python")
    settings = {"rounds": 10, "seed": 1, "workers": 1, "move_time": 30, "luck": False}
    run = run_tournament([bot, "random"], out=tmp_path / "run", **settings)
    assert run.faults == ()
    assert run.head_to_head.between("python", "random") > 0.85


@pytest.fixture(scope="module")
def tournament(tmp_path_factory, shared_ray):
    """Of random and every starter that this machine can build."""
    bots, out = [*map(packed, BUILDABLE), "random"], tmp_path_factory.mktemp("run")
    return run_tournament(bots, rounds=10, seed=1, workers=1, move_time=30, luck=False, out=out)


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_beats_random_in_a_tournament_of_them_all(tournament, language):
    packed(language)
    assert tournament.faults == ()
    assert tournament.head_to_head.between(language, "random") > 0.85


@pytest.mark.slow
def test_every_starter_plays_a_game_in_plain_python(tmp_path):
    settings = {"gauntlet": "random", "rounds": 2, "seed": 1, "workers": 1, "move_time": 30}
    summary = run_tournament(list(map(packed, BUILDABLE)), game=HIGH_CARD, out=tmp_path, **settings)
    assert (summary.faults, len(summary.standings)) == ((), len(BUILDABLE) + 1)


@pytest.fixture(scope="module", params=["fortune", "uncharted"])
def in_a_sandbox(request, tmp_path_factory):
    """Each starter's match against itself, all on one seed and within a league's limits. And their output."""
    needs_sandbox()
    sandbox = Sandbox(tools=tuple(find_toolchains()))
    new_bot(plain := tmp_path_factory.mktemp("plain"))
    (plain / "bot.py").write_text((plain / "bot.py").read_text().replace("SHORTLIST = 3", "SHORTLIST = 1"))
    folders = {name: packed(name) for name in BUILDABLE} | {WITHOUT_SIMULATE: plain}
    entries = (read_entry(str(folder)) for folder in folders.values())
    lineup = Lineup(
        configuration=load_game(request.param).configure().to_json(),
        entries=tuple(dataclasses.replace(entry, is_packed=True, sandbox=sandbox) for entry in entries),
        clock=Clock(30),
        start_seconds=120,
        batch=1,
    )

    async def play():
        fixtures = [Fixture((0, bot, 0), 3, (bot, bot)) for bot in range(len(folders))]
        async with open_runner(lineup) as runner:
            return await runner.play(Chunk(fixtures, {}, is_played_out=True))

    result = asyncio.run(play())
    matches = enumerate(sorted(result.played))
    return {list(folders)[bot]: (match, result.output.get(bot)) for bot, match in matches}


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_in_a_sandbox_a_starter_plays_both_sides_just_as_the_python_one_does(in_a_sandbox, language):
    """So each reads the view and Simulate rightly, and is repeatable."""
    packed(language)
    match, output = in_a_sandbox[language]
    model, _ = in_a_sandbox[WITHOUT_SIMULATE if language == "cpp" else "python"]
    assert [seat.problem for seat in match.seats] == [None, None]
    assert not output
    assert match.decisions > 20
    assert unpack_actions(match.actions).tolist() == unpack_actions(model.actions).tolist()


def start_alone(bot, **variables):
    if sys.platform != "linux":
        pytest.skip("This starts what is packed for Linux.")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DELVE_")}
    command = read_entry(str(bot)).manifest.run
    return subprocess.run(
        command, shell=True, cwd=bot, env=environment | variables, capture_output=True, text=True, timeout=60
    )


@pytest.mark.slow
@pytest.mark.parametrize("language", COMPILED)
def test_a_starter_that_cannot_play_says_why_in_a_line(language, server):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{unlistening.getsockname()[1]}"
        for variables, reason in [
            ({}, "DELVE_SERVER is not set"),
            ({"DELVE_SERVER": nowhere, "DELVE_TOKEN": "holds-no-seat"}, nowhere),
            ({"DELVE_SERVER": server, "DELVE_TOKEN": "holds-no-seat"}, "holds no seat"),
        ]:
            done = start_alone(packed(language), **variables)
            assert done.returncode == 1
            (line,) = done.stderr.splitlines()
            assert reason in line


@pytest.mark.slow
@pytest.mark.parametrize("language", COMPILED)
def test_answers_are_gathered_but_never_held_for_a_slow_turn(language):
    """The bot also meets a Unix socket, an unknown game, and a turn that ends too soon."""
    quick = [unknown_turn(number) for number in range(1, 201)]
    with FakeArena([*quick, turn_to_simulate(201)]) as arena:
        done = start_alone(packed(language), DELVE_SERVER=arena.target, DELVE_TOKEN=TOKEN)
    assert (done.returncode, done.stderr) == (0, "")
    assert arena.answered_during_simulate == len(quick)
    assert [number for answers in arena.received for number in answers.turn_ids] == list(range(1, 202))
    assert {action for answers in arena.received for action in answers.actions} == {5, 8}
    assert len(arena.received) < 50
