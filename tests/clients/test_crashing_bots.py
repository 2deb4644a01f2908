"""Bots that keep exiting on their author's own machine: in a league, and as a player's opponent."""

import itertools
import re
import shlex
import time

import pytest

from delve_hub.league import League, authors
from tests.clients.play.console import ENTER, Console
from tests.hub.league.builders import with_rules
from tests.support import Background, make_bot, serving, wait_for

CRASHING = """\
import pathlib, sys, time
starts = pathlib.Path(sys.argv[1])
with starts.open("a") as file:
    print(time.monotonic(), file=file)
if (number := len(starts.read_text().split())) <= int(sys.argv[2]):
    print("starting up", flush=True)
    print(f"crash number {number}", file=sys.stderr)
    sys.exit(3)
while not starts.with_name("go").exists():
    time.sleep(0.1)
import bot
"""


def crashing_bot(folder, *, crashes):
    """Returns a bot that exits `crashes` times, and a function that gives its start times.

    After that, the bot plays once the folder has a file named `go`.
    """
    (starts := folder / "starts").touch()
    bot = make_bot(folder / "shaky", "first", run=f"python crashing.py {shlex.quote(str(starts))} {crashes}")
    (folder / "shaky" / "crashing.py").write_text(CRASHING)
    return bot, lambda: [float(line) for line in starts.read_text().split()]


def pauses(times):
    return [later - earlier for earlier, later in itertools.pairwise(times)]


@pytest.fixture(scope="module")
def league_flags(tmp_path_factory):
    """The flags with which an author reaches a running league that takes remote bots."""
    league = League.create(tmp_path_factory.mktemp("remote") / "league", games=["fortune"])
    league = with_rules(league, remote_bots=True, run_submissions_without_a_sandbox=True, move_time="10s")
    token = authors.issue_token(league, "ada").token
    league.db.close()
    with serving("--league", league.folder, "--workers=1", "--thinkers=1", "--no-web") as (target, running):
        yield f"--server={target}", f"--token={token}"
        running.process.terminate()
        running.process.wait()


@pytest.mark.slow
def test_a_remote_bot_that_keeps_exiting_is_given_up_after_five_starts(league_flags, tmp_path):
    bot, starts = crashing_bot(tmp_path, crashes=100)
    with Background("bot", "run", bot, *league_flags) as run:
        said = run.process.communicate(timeout=120)[1]
        wait_for(lambda: not run.family())
    assert run.process.returncode == 1
    assert said.count("shaky v1 is connected") == 1
    assert re.findall(r"crash number (\d+)", said) == ["1", "2", "3", "4", "5"]
    assert said.count("shaky exited with status 3. Starting it again.") == 4
    assert said.endswith("shaky keeps stopping. Try it with `delve bot check`.\n")
    assert len(starts()) == 5
    assert sum(pauses(starts())) >= 4


@pytest.mark.slow
def test_an_own_opponent_is_restarted_ever_more_slowly_and_then_plays(server, tmp_path):
    bot, starts = crashing_bot(tmp_path, crashes=3)
    with Console(
        "--server", server, "--name=Ada", "--pace=0", "--bot", bot, "--seed=1406", columns=120
    ) as console:
        wait_for(lambda: len(starts()) == 4)
        while "restarted" not in console.see("h hint|restarted"):
            console.press("2", ENTER)
            time.sleep(0.5)
        console.see("shaky exited with status 3, and is restarted: crash number 3")
        (tmp_path / "go").touch()
        while "restarted" in console.see("h hint|restarted"):  # The notice goes once the bot has moved.
            console.press("2", ENTER)
            time.sleep(0.5)
        console.see("h hint")
        time.sleep(1)  # A key that closely follows dropped ones is dropped too.
        console.leave()
    assert len(starts()) == 4
    assert all(pause >= least for pause, least in zip(pauses(starts()), (0.4, 0.8, 1.6), strict=True))
