"""The five starters, built by their own tools. Each is built once, as `delve bot submit` would pack it."""

import asyncio
import functools
import os
import socket
import subprocess
import sys

import pytest

from delve_bots.launch import Snapshot, read_entry
from delve_bots.launch.packing import pack
from delve_bots.launch.requirements import System
from delve_bots.launch.uploads import read_upload
from delve_starters import LANGUAGES, new_bot
from delve_tournament import play_match, run_tournament
from tests.starters.stand_in import TOKEN, StandIn, close_call, unknown_turn
from tests.support import needs

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
COMPILED = [name for name, language in LANGUAGES.items() if language.tools]


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    """Gives a language's starter as a league would get it, in a folder. The bot has the language's name."""
    root = tmp_path_factory.mktemp("Zoë's bots")

    @functools.cache
    def folder_of(name):
        needs(not LANGUAGES[name].missing_tools(), LANGUAGES[name].toolchain)
        new_bot(source := root / "sources" / name, name)
        if sys.platform != "linux":  # What is packed runs only there.
            return source
        archive = asyncio.run(pack(read_entry(str(source)), System.here()))
        Snapshot(name, archive).unpack(root / name)
        return root / name

    return folder_of


@pytest.fixture(scope="module")
def fortune(packed, tmp_path_factory, shared_ray):
    """One tournament of random and every starter that this machine can build."""
    bots = [packed(name) for name, language in LANGUAGES.items() if not language.missing_tools()]
    out = tmp_path_factory.mktemp("run")
    return run_tournament([*bots, "random"], rounds=20, seed=1, workers=1, move_time=10, luck=False, out=out)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_beats_random_at_fortune(packed, fortune, language):
    packed(language)
    assert fortune.faults == ()
    assert fortune.head_to_head.between(language, "random") > 0.85


@functools.cache
def against_itself(bot, game):
    return play_match([bot, bot], game=game, seed=3, move_time=10)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_plays_both_sides_of_uncharted(packed, language):
    played = against_itself(packed(language), "uncharted")
    assert played.problems == {}
    assert not any(played.output.values())


@pytest.mark.parametrize("game", ["fortune", "uncharted"])
@pytest.mark.parametrize("language", COMPILED)
def test_a_starter_makes_the_same_moves_as_the_python_one(packed, language, game):
    """So each reads the view and Simulate rightly, and is repeatable."""
    ours, model = (against_itself(packed(name), game).replay for name in (language, "python"))
    assert ours.actions == model.actions


def start_alone(bot, **variables):
    if sys.platform != "linux":
        pytest.skip("This starts what is packed for Linux.")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DELVE_")}
    command = read_entry(str(bot)).manifest.run
    return subprocess.run(
        command, shell=True, cwd=bot, env=environment | variables, capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize("language", COMPILED)
def test_a_starter_that_cannot_play_says_why_in_a_line(packed, language, server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{deaf.getsockname()[1]}"
        for variables, reason in [
            ({}, "DELVE_SERVER is not set"),
            ({"DELVE_SERVER": nowhere, "DELVE_TOKEN": "holds-no-seat"}, nowhere),
            ({"DELVE_SERVER": server, "DELVE_TOKEN": "holds-no-seat"}, "holds no seat"),
        ]:
            done = start_alone(packed(language), **variables)
            assert done.returncode == 1
            (line,) = done.stderr.splitlines()
            assert reason in line


@pytest.mark.parametrize("language", COMPILED)
def test_answers_are_gathered_but_never_held_for_a_slow_turn(packed, language):
    """The bot also meets a Unix socket, an unknown game, and a turn that ends too soon."""
    quick = [unknown_turn(number) for number in range(1, 201)]
    with StandIn([*quick, close_call(201)]) as arena:
        done = start_alone(packed(language), DELVE_SERVER=arena.target, DELVE_TOKEN=TOKEN)
    assert (done.returncode, done.stderr) == (0, "")
    assert arena.answered_during_simulate == len(quick)
    assert [number for answers in arena.heard for number in answers.turn_ids] == list(range(1, 202))
    assert {action for answers in arena.heard for action in answers.actions} == {5, 8}
    assert len(arena.heard) < 50


def test_two_versions_of_a_rust_bot_share_a_cache_but_not_a_program(packed, tmp_path):
    usual = against_itself(packed("rust"), "fortune").replay
    new_bot(new := tmp_path / "new", "rust")
    new_bot(old := tmp_path / "old", "rust")
    strategy = old / "src" / "main.rs"
    strategy.write_text(strategy.read_text().replace("CARD_WORTH: f64 = 4.0", "CARD_WORTH: f64 = 0.1"))
    os.utime(strategy, (1e9, 1e9))
    assert against_itself(old, "fortune").replay.actions != usual.actions
    assert against_itself(new, "fortune").replay.actions == usual.actions


def test_rust_for_another_machine_is_packed_as_source_that_needs_no_network(tmp_path):
    needs(not new_bot(tmp_path / "mine", "rust").missing_tools(), "cargo")
    archive = asyncio.run(pack(read_entry(str(tmp_path / "mine")), System.here()._replace(machine="other")))
    snapshot, manifest = read_upload(archive)
    assert (manifest.name, manifest.pack) == ("mine", None)
    assert "--offline" in manifest.build
    assert len(archive) < 32_000_000
    snapshot.unpack(tmp_path / "upload")
    bare = os.environ | {"CARGO_HOME": str(tmp_path / "empty")}
    subprocess.run(["cargo", "tree", "--quiet", "--frozen"], cwd=tmp_path / "upload", env=bare, check=True)
