"""A stored decision, in a unit test and in a debugger, and a match's story with its bots' notes."""

import contextlib
import json
import os
import re
import select
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from delve_clients.match_display import MatchPrinter
from delve_games import InputError, Replay
from delve_games.playback import position_at
from delve_hub.league import League
from delve_tournament import load_turn, play_match, read_replays
from tests.clients.play.console import as_a_shell_would
from tests.hub.lobby.client import lobby_here, moments
from tests.programs.talker import fingerprint
from tests.support import DELVE, delve, doc_examples, make_bot, tool

STDIO = {"protocol": "stdio", "run": "python bot.py stdio"}
C_BOT = r"""#include <stdio.h>
#include <string.h>
int choose(int first) { return first; }
int main(void) {
    static char line[1 << 20];
    int first;
    while (fgets(line, sizeof line, stdin)) {
        sscanf(strstr(line, "\"legal_actions\":[") + 17, "%d", &first);
        printf("%d from C\n", choose(first));
        fflush(stdout);
    }
}
"""


@pytest.fixture(scope="module")
def stored(talkative_run):
    """A match's number, its replay, and a decision that the talker made in it."""
    ((number, replay),) = read_replays(talkative_run.folder, 2)
    return number, replay, sorted(replay.notes)[3]


@pytest.fixture
def where(talkative_run, stored):
    return "--run", talkative_run.folder, "--match", stored[0], "--decision", stored[2]


class Terminal:
    """`delve bot debug` at a real pseudo-terminal."""

    def __init__(self, *words):
        self.master, slave = os.openpty()
        self.process = subprocess.Popen(
            [*DELVE, "bot", "debug", *map(str, words)],
            **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
            env=os.environ | {"TERM": "dumb", "DEBUGINFOD_URLS": ""},
            start_new_session=True,
            preexec_fn=as_a_shell_would,
        )
        os.close(slave)
        self._unread = ""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.master)

    def expect(self, text, then=""):
        """Waits for some text, and then types."""
        while text not in self._unread:
            assert select.select([self.master], [], [], 120)[0], self._unread
            try:
                self._unread += os.read(self.master, 1 << 16).decode(errors="replace")
            except OSError:
                pytest.fail(f"It ended without {text!r}:\n{self._unread}")
        self._unread = self._unread.partition(text)[2]
        os.write(self.master, then.encode())


def test_a_loaded_turn_is_the_one_that_the_bot_was_given(talkative_run, stored):
    number, replay, _ = stored
    for decision in sorted(replay.notes)[::3]:
        turn = load_turn(talkative_run.folder, match=number, decision=decision)
        assert replay.notes[decision] == f"<b>{fingerprint(turn)}</b>"
        assert (turn.decision, turn.time_left, replay.players[turn.seat]) == (decision, 60, "talker")


def test_the_docs_example_loads_a_turn(talkative_run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(talkative_run.folder, "runs/first")
    exec(*doc_examples("debugging.md", "python"), {})
    assert capsys.readouterr().out.startswith(f"{load_turn('runs/first', match=2, decision=6).seed} [")


def test_a_loaded_turn_samples_and_simulates_with_no_server(stored, tmp_path):
    _, replay, decision = stored
    (file := tmp_path / "match.json").write_text(replay.dumps())
    assert Replay.read(file) == replay
    turn = load_turn(file, decision=decision, move_time="200ms")
    assert (turn.time_left, turn.components.cards[0] is not None) == (0.2, True)
    state = turn.sample(1)
    assert (state.mover, list(state.legal_actions()), state.view()) == (
        turn.seat,
        turn.legal_actions,
        turn.view,
    )
    results = turn.simulate(samples=4, playout="random")
    assert [(result.actions, result.samples) for result in results] == [([a], 4) for a in turn.legal_actions]


@pytest.mark.parametrize(
    ("match", "decision", "problem"),
    [(None, 0, "Say which match"), (99, 0, "no match 99"), (1, 9999, "no decision 9999"), (1, -1, "0 to")],
)
def test_a_decision_that_is_not_there_is_refused(talkative_run, match, decision, problem):
    with pytest.raises(InputError, match=problem):
        load_turn(talkative_run.folder, match=match, decision=decision)


def test_a_run_of_the_first_format_has_turns_and_no_notes():
    folder = Path(__file__).parents[1] / "formats" / "samples" / "run-1"
    ((_, replay),) = read_replays(folder, 1)
    assert (replay.notes, json.loads(replay.dumps())["version"]) == ({}, 1)
    assert replay.actions[5] in load_turn(folder, match=1, decision=5).legal_actions


@pytest.mark.slow
def test_the_story_numbers_each_decision_with_its_own_note_and_prints(tmp_path, capsys):
    bots = make_bot(tmp_path / "a", "talker"), make_bot(tmp_path / "b", "talker", **STDIO)
    result = play_match(bots, seed=3, move_time=60)
    replay = result.replay
    MatchPrinter(replay.configuration, replay.seed, replay.players).finish(replay)
    told = re.findall(
        r"^ *(\d+)  \S.*\n +> (<b>|seed ).*\n +> thinking about (\d+)$", capsys.readouterr().out, re.M
    )
    assert told == [
        (str(at), ["<b>", "seed "][position_at(replay, at).mover], str(at))
        for at in range(len(replay.actions))
    ]
    assert all(text.startswith("starting up\nthinking") for text in result.output.values())


@pytest.mark.slow
@pytest.mark.parametrize("manifest", [{}, STDIO], ids=["grpc", "stdio"])
def test_a_breakpoint_stops_in_the_terminal_for_longer_than_the_clock(
    tmp_path, stored, where, manifest, monkeypatch
):
    monkeypatch.setenv("PYTHONBREAKPOINT", "ray.util.rpdb._driver_set_trace")  # As Ray leaves it.
    _, replay, decision = stored
    bot = make_bot(tmp_path / "mine", "talker", **manifest)
    with Terminal(f"{bot}:pause=1", *where, "--move-time=1ms") as terminal:
        terminal.expect("(Pdb) ", "import time; time.sleep(0.2); print('at', decision + 1000)\n")
        terminal.expect(f"at {decision + 1000}")
        terminal.expect("(Pdb) ", "continue\n")
        terminal.expect(f"answers {replay.actions[decision]}: ")
        terminal.expect("That is what was played in the match.")
        assert terminal.process.wait(60) == 0


@pytest.mark.slow
def test_gdb_stops_in_a_stdio_bot_and_can_run_it_again(tmp_path, stored, where):
    tool("gdb")
    bot = make_bot(tmp_path / "mine", protocol="stdio", run="./bot", build=f"{tool('cc')} -g -o bot bot.c")
    Path(bot, "bot.c").write_text(C_BOT)
    first = position_at(*stored[1:]).legal_actions()[0]
    with Terminal(bot, *where, "--gdb") as terminal:
        terminal.expect("(gdb) ", "break choose\n")
        for _ in range(2):
            terminal.expect("(gdb) ", "run\n")
            terminal.expect(f"choose (first={first})")
            terminal.expect("(gdb) ", "continue\n")
        terminal.expect("(gdb) ", "\x03")
        terminal.expect("(gdb) ", "quit\n")
        terminal.expect(f"answers {first}: ")
        terminal.expect("> from C")
        assert terminal.process.wait(60) == 0


@pytest.mark.slow
def test_the_decision_that_crashed_a_bot_can_be_put_to_it_again_and_to_its_mended_self(tmp_path):
    bot, file = make_bot(tmp_path / "mine", "talker"), tmp_path / "match.json"
    done = delve(
        "match", f"--bot={bot}:crash=6", "--bot=random", "--seed=1", "--move-time=1m", "--replay", file
    )
    printed = done.stderr.partition("printed:\n")[2]
    (left,) = Replay.read(file).departures
    assert printed.startswith(f"starting up\nthinking about {left.decision}\nTraceback")
    where = "--replay", file, "--decision", left.decision
    assert f"bot debug {bot}:crash=6 --replay {file} --decision {left.decision}\n" in done.stderr
    done = delve("bot", "debug", f"{bot}:crash=6", *where, status=1)
    assert f"It forfeited at decision {left.decision} (crash)." in done.stdout
    assert re.search("out of ideas\n.* exited with status 1 before it answered", done.stderr)
    answer = json.loads(delve("bot", "debug", bot, *where, "--json").stdout)
    assert (answer["played"], answer["note"][:3]) == (None, "<b>")


@pytest.mark.slow
def test_the_flags_that_say_which_decision_are_explained():
    assert "--run DIR --match N --decision D" in delve("bot", "debug", "greedy", "--match=1", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("has_league", [False, True])
def test_a_served_run_has_its_notes_unless_a_leagues_rivals_could_read_them(
    talkative_run, stored, tmp_path, has_league
):
    number, replay, _ = stored
    league = League.create(tmp_path / "league", games=["fortune"]) if has_league else None
    with lobby_here(tmp_path, league=league, runs={"run": talkative_run.folder}) as visitor:
        told = moments(visitor.call("Recount", source={"run_match": {"run": "run", "number": number}}))
    assert len(told) == len(replay.actions) + 1
    assert {each.decisions - 1: each.note for each in told if each.note} == (
        {} if has_league else replay.notes
    )
