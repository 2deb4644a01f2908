"""The sandbox's limits, tried by a small bot on files and servers that the test sets up."""

import asyncio
import contextlib
import dataclasses
import json
import os
import re
import resource
import socket
import uuid
from pathlib import Path
from typing import ClassVar

import pytest

import delve_bots
from delve_games import load_game
from delve_runner.matches.fixtures import Chunk, Fixture
from delve_runner.matches.lineup import Lineup
from delve_runner.matches.runner import open_runner
from delve_runner.packaging.entries import read_entry
from delve_runner.processes.confinement import sandbox_problem
from delve_runner.processes.packing import pack_for_sandbox
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_server import Clock
from delve_tournament.checkup import check_entry
from tests.runner.test_uploads import make_wheel
from tests.support import make_bot, needs_sandbox

FORTUNE = load_game("fortune").configure()
SMALL = {"memory_mb": 400, "threads": 48, "scratch_mb": 8}


@pytest.fixture(autouse=True)
def _sandbox():
    needs_sandbox()


def probe_bot(folder, sandbox, **plan):
    make_bot(folder, "prisoner")
    (folder / "plan.json").write_text(json.dumps(plan))
    return dataclasses.replace(read_entry(str(folder)), sandbox=sandbox)


def check(entry):
    return asyncio.run(check_entry(entry, [FORTUNE], Clock(move=60), 60))


def outcomes(checkup):
    assert checkup.passed, checkup.describe()
    return dict(re.findall(r"attempt (.+) (worked|failed)", checkup.output))


def test_what_a_free_bot_can_do_a_confined_one_cannot(tmp_path, monkeypatch):
    shown = tmp_path / "toolchain"
    (shown / "league").mkdir(parents=True)
    for file in (tmp_path / "secret", shown / "manual", shown / "key", shown / "league" / "league.db"):
        file.write_text("x")
    (shown / "etc").mkdir()
    (shown / "etc" / "key").write_text("x")

    class WithLocalData(Sandbox):
        local_data: ClassVar = (shown / "etc",)

    monkeypatch.setenv("ORGANISERS_SECRET", word := uuid.uuid4().hex)
    weights = Path(delve_bots.__file__).parent / "learned" / "weights" / "fortune.safetensors"
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(abstract := f"\0{word}")
        unix.listen()
        forbidden = {
            "a file outside": ["read", str(tmp_path / "secret")],
            "a league within a toolchain": ["read", str(shown / "league" / "league.db")],
            "a key within a toolchain": ["read", str(shown / "key")],
            "the weights": ["read", str(weights)],
            "the policies": ["import", "delve_bots.search.greedy"],
            "the rules of thumb": ["import", "delve_games.fortune.strategy"],
            "ray": ["import", "ray"],
            "writing its folder": ["write", "note"],
            "writing a toolchain": ["write", str(shown / "note")],
            "a server on loopback": ["connect", tcp.getsockname()],
            "an abstract socket": ["connect", abstract],
            "other matches": ["call", "ListMatches"],
            "the environment": ["variable", word, "self"],
            "another process": ["see_process", os.getpid()],
            "many threads": ["threads", 100],
            "much memory": ["hold", 900],
            "shared memory": ["share_memory"],
            "a file in memory": ["memory_file"],
            "leaving its group": ["leave_group"],
            "more cores": ["take_cores"],
        }
        allowed = {
            "a toolchain": ["read", str(shown / "manual")],
            "numpy": ["import", "numpy"],
            "the games": ["call", "ListGames"],
            "a few threads": ["threads", 4],
        }
        inside_only = {
            "a little scratch": ["fill", "/tmp", 4, 4],
            "a large file": ["fill", "/tmp", 16, 16],
            "many small files": ["fill", "/tmp", 16, 1],
            "the sandbox's own environment": ["variable", word, 1],
            "writing the root": ["write", "/note"],
            "writing /dev": ["write", "/dev/note"],
            "the machine's local settings": ["read", str(shown / "etc" / "key")],
        }
        free = outcomes(check(probe_bot(tmp_path / "free", None, attempts=forbidden)))
        sandbox = WithLocalData(**SMALL, tools=(shown,), hidden=(shown / "league", shown / "key"))
        confined = outcomes(
            check(probe_bot(tmp_path / "held", sandbox, attempts=forbidden | allowed | inside_only))
        )
    assert free == dict.fromkeys(forbidden, "worked")
    assert {name for name, result in confined.items() if result == "worked"} == {*allowed, "a little scratch"}
    assert confined.keys() == {*forbidden, *allowed, *inside_only}


@pytest.mark.slow
@pytest.mark.parametrize(("processes", "megabytes"), [(4, 150), (1, 420)])
def test_the_memory_of_all_its_processes_counts_together(tmp_path, processes, megabytes):
    attempts = {"spread": ["spread_memory", processes, megabytes]}
    checkup = check(probe_bot(tmp_path, Sandbox(**SMALL), attempts=attempts))
    assert "used more than its 400 MB of memory" in checkup.problem


@pytest.mark.slow
def test_the_unused_stacks_of_its_threads_are_not_charged_to_a_bot(tmp_path):
    checkup = check(probe_bot(tmp_path, Sandbox(memory_mb=64), attempts={"threads": ["threads", 60]}))
    assert outcomes(checkup) == {"threads": "worked"}


def test_a_server_with_over_a_thousand_files_open_still_has_a_sandbox():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.ExitStack() as holding:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2048), limits[1]))
        holding.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        while holding.enter_context(Path(os.devnull).open()).fileno() < 1100:
            pass
        assert asyncio.run(sandbox_problem(Sandbox())) is None


@pytest.mark.slow
def test_a_bot_has_one_core_and_only_in_its_own_turns(tmp_path):
    spinner = probe_bot(tmp_path / "spinner", Sandbox(), spin=True)
    slow = read_entry(make_bot(tmp_path / "slow") + ":fault=spend,seconds=0.06")
    lineup = Lineup(
        configuration=FORTUNE.to_json(),
        entries=(spinner, slow),
        clock=Clock(move=60),
        start_seconds=60,
        batch=1,
    )

    async def run():
        async with open_runner(lineup) as runner:
            await runner.start_bots([0, 1])
            return await runner.play(Chunk([Fixture((0, 0, 0), 1, (0, 1))], {}))

    result = asyncio.run(run())
    own, other = result.played[0].seats
    readings = re.findall(r"clocks (\S+) (\S+) (\d+)", result.output[0])
    assert (own.forfeit, {cores for *_, cores in readings}) == (0, {"1"})
    assert float(readings[-1][1]) - float(readings[0][1]) < own.seconds + other.seconds / 4


@pytest.mark.slow
def test_an_upload_is_built_in_the_sandbox_and_a_link_that_it_makes_leads_nowhere(tmp_path):
    (secret := tmp_path / "secret").write_text("x")
    build = f"mv bot.py built.py && ln -s {secret} stolen && ! cat stolen"
    folder = make_bot(tmp_path / "bot", "first", build=build, run="python built.py")
    checkup = check(asyncio.run(pack_for_sandbox(read_entry(folder))))
    assert checkup.passed, checkup.describe()
    checkup.built.unpack(tmp_path / "built")
    assert sorted(path.name for path in (tmp_path / "built").iterdir()) == ["bot.toml", "built.py"]


@pytest.mark.slow
def test_a_python_bot_brings_its_own_requirements(tmp_path):
    make_bot(folder := tmp_path / "bot", "prisoner")
    (folder / "plan.json").write_text(json.dumps({"attempts": {"its own": ["import", "lantern"]}}))
    make_wheel(folder, "lantern", "1")
    lines = "--no-index\r\n--find-links .\r\ndelve-arena  # The arena has this.\r\nlantern==1\r\n"
    (folder / "requirements.txt").write_text(lines, encoding="utf-16")
    entry = read_entry(str(folder))
    assert outcomes(check(asyncio.run(pack_for_sandbox(entry)))) == {"its own": "worked"}
    assert outcomes(check(entry)) == {"its own": "worked"}


@pytest.mark.slow
def test_a_bot_can_use_multiprocessing(tmp_path):
    checkup = check(dataclasses.replace(read_entry(make_bot(tmp_path, "pooled")), sandbox=Sandbox()))
    assert checkup.passed, checkup.describe()


def test_a_write_to_its_own_folder_is_explained(tmp_path):
    bot = make_bot(tmp_path, "first", run="echo x > notes && python bot.py")
    assert (
        "read-only. Write to /tmp" in check(dataclasses.replace(read_entry(bot), sandbox=Sandbox())).problem
    )
