"""Every `delve` command that the docs show is one that exists, and those in their examples run, in order."""

import contextlib
import os
import re
import shlex
import subprocess
import textwrap

import pytest
import typer.main

from delve_clients.cli import app
from delve_hub.league import League, authors
from tests.hub.league.builders import with_rules
from tests.hub.lobby.client import FRIEND, Visitor
from tests.support import DELVE, ROOT, doc_examples, make_bot, needs_sandbox, serving
from tests.test_docs import PAGES

COMMANDS = typer.main.get_command(app)
SMALLER = {
    r"(delve (tournament|compare).*)": r"\1 --workers 1",
    r"(delve (tournament|compare)(?!.*--rounds).*)": r"\1 --rounds 2",
    r"--rounds \d\d+": "--rounds 3",
    r"(delve (analyse|report).*)": r"\1 --decisions 10",
    r"(delve tune .*)": r"\1 --workers 1 --matches 40 --no-luck",
    r"--match 212": "--match 2",
    r"train (?!.*--resume)": "train --workers 1 --steps 1 --games 4 --check-rounds 2 ",
    r"--steps 200": "--steps 2 --workers 1",
    r"(match --game uncharted)": r"\1 --option zones=2",
    r"(delve (match (?!--run)|bot check ).*)": r"\1 --move-time 60s",
    r"(delve (tournament|compare|tune)(?!.*--resume).*)": r"\1 --seed 1 --move-time 60s",
    r"(serve\b.*)": r"\1 --web-port 0",
    r"(league marks myleague --threshold easy=90%)": r"\1 --matches 10 --workers 1",
    r"--lang go": "--lang python",
    r"0\.0\.0\.0": "127.0.0.1",
    r"CN=league.example.org(.*)DNS:league.example.org": r"CN=test\1IP:127.0.0.1",
}
"""Changes that keep an example short, repeatable, safe from a busy machine's delays, and on this machine."""
LONG_CLOCKS = {"move_time": "60s", "start_time": "120s"}
TESTED_ELSEWHERE = re.compile(r"RAY_|--ray-address|own_policy|examples/search_|--friends|--game \./nim")
"""These need a cluster, training, the clone, a friend or a server of their own. Each has a test elsewhere."""
RUN = re.compile(r"(yes 1 \| )?\./delve |export |openssl ")


def examples(page):
    blocks = re.findall(r"^ *```sh\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    lines = "".join(map(textwrap.dedent, blocks)).replace("\\\n", "").splitlines()
    return [
        re.sub(r" +#.*", "", line) for line in lines if RUN.match(line) and not TESTED_ELSEWHERE.search(line)
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_flag_that_is_named_exists(page):
    for shown in re.findall(
        r"(?:^ *|`|\| )(?:\./)?delve ([^`\n#|>&]+)", page.read_text(encoding="utf-8"), re.MULTILINE
    ):
        command, words = COMMANDS, shown.split()
        while hasattr(command, "commands") and words and words[0].islower() and words[0].isalpha():
            command = command.commands[words.pop(0)]
        known = {
            flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)
        }
        assert set(re.findall(r"--[a-z][\w-]*", shown)) <= known, shown


class Reader:
    """Follows a page in a folder of their own, which has all that the page takes for granted."""

    def __init__(self, folder, stack):
        self._folder, self._stack, self._exports = folder, stack, []
        self._server, self.blanks = contextlib.ExitStack(), {}
        stack.enter_context(self._server)
        (folder / "delve").write_text(f'#!/bin/sh\nexec {shlex.join(DELVE)} "$@"\n')
        (folder / "delve").chmod(0o755)
        (folder / "tests").symlink_to(ROOT / "tests")
        (folder / "class.csv").write_text("name\nAda\n")

    def give_bots(self):
        make_bot(self._folder / "rival", "first")
        make_bot(self._folder / "mybot")
        for text in doc_examples("bots.md", "toml")[:1] + doc_examples("bots.md", "python")[:1]:
            (self._folder / text.split()[1]).write_text(text)
        commit = "git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m"
        self.run(f"cd mybot && git init -q && git add . && {commit} one && {commit} two")

    def serve(self, *flags):
        self._server.close()
        target, _ = self._server.enter_context(serving(*flags, stdout=subprocess.DEVNULL))
        self.blanks |= {r"HOST:(PORT|50051)|league.example.org:50051": target}
        return target

    def follow(self, line):
        for pattern, replacement in (self.blanks | SMALLER).items():
            line = re.sub(pattern, replacement, line)
        if line.startswith("export "):
            self._exports.append(line)
        elif line.startswith("./delve serve"):
            self.serve(*shlex.split(line)[2:])
        else:
            said = self.run("; ".join([*self._exports, line]))
            if made := re.match(r"\./delve league init (\S+)", line):
                with_rules(League(self._folder / made[1]), **LONG_CLOCKS).db.close()
            if token := re.fullmatch(r"dlv_\w+\n", said):
                self.blanks |= {r"dlv_\.\.\.": f"{token[0].strip()} DELVE_CA=cert.pem"}

    def run(self, script):
        done = subprocess.run(["sh", "-ec", script], stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, f"{script}\n{done.stderr}"
        assert "Traceback" not in done.stderr
        return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PWD", os.fspath(tmp_path))
    with contextlib.ExitStack() as stack:
        reader, lines = Reader(tmp_path, stack), examples(page)
        if any("bot submit" in line for line in lines):
            needs_sandbox()
        else:
            reader.give_bots()
        if page.name == "starters.md":
            league = with_rules(League.create("league", games=["fortune"]), **LONG_CLOCKS)
            reader.blanks["TOKEN$"] = authors.issue_token(league, "ada").token
            reader.serve("--league=league")
        if page.name == "playing.md":
            reader.blanks["delve play"] = "delve play --server HOST:PORT"
            visitor = Visitor(reader.serve())
            (over := visitor.friends()[0]).call("Resign")
            code = visitor.host(FRIEND, clock={"move_seconds": 1}).first.chairs[1].code
            reader.blanks |= {"ABCD-2345": code, "TABLE_ID": over.id}
        for line in lines:
            reader.follow(line)
