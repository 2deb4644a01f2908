"""Bots' folders, commands and processes, for tests of every package."""

import asyncio
import contextlib
import csv
import functools
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parent.parent
PROGRAMS = ROOT / "tests" / "programs"
DELVE = [sys.executable, "-m", "delve_clients"]
MARK = "DELVE_TEST_MARK"
AWKWARD_NAMES = ("Zoë 龍", '=SUM(1,"2")', "[bold]<img src=x> & co", "it's; flaky")


def released_set(game):
    """Returns the file of a game's first released components, for tests that rely on numbers or on a seed."""
    return ROOT / "tests" / "formats" / "samples" / "components-1" / f"{game}.toml"


def make_bot(folder, program="moody", *, name=None, **manifest):
    """Makes a bot's folder around one of tests/programs, and returns its path as text."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(PROGRAMS / f"{program}.py", folder / "bot.py")
    keys = {"name": name or folder.name, "run": "python bot.py", **manifest}
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items()]
    (folder / "bot.toml").write_text("".join(lines), encoding="utf-8")
    return str(folder)


def delve(*words, status=0, env=None, **options):
    """Runs the command, and checks its exit status and that it shows no traceback."""
    command, environment = [*DELVE, *map(str, words)], os.environ | (env or {})
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", env=environment, check=False, **options
    )
    assert done.returncode == status, done.stderr
    assert "delve_clients/cli.py" not in done.stderr
    return done


class Background:
    """A command that runs while the test goes on. All that it starts carries a mark in its environment."""

    def __init__(self, *words, env=None, prefix=(), stdout=subprocess.PIPE):
        self.mark = uuid.uuid4().hex
        self.process = subprocess.Popen(
            [*prefix, *DELVE, *map(str, words)],
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {MARK: self.mark} | (env or {}),
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.kill()
        self.process.communicate()

    def family(self):
        return marked(self.mark)

    def workers(self):
        return [process for process in self.descendants() if _title(process).startswith("ray::Worker")]

    def descendants(self):
        with contextlib.suppress(psutil.Error):
            return psutil.Process(self.process.pid).children(recursive=True)
        return []


@contextlib.contextmanager
def serving(*flags, **options):
    """Yields the target of a real `delve serve`, and the command."""
    with Background("serve", "--port=0", "--web-port=0", *flags, **options) as running:
        running.said = ""
        for line in running.process.stderr:
            running.said += line
            if found := re.search(r"listening on (\S+)", line):
                break
        assert found, line
        yield found[1], running


def doc_examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(f"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def marked(mark):
    """Returns the living processes that have this mark, which only a test's own can have."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get(MARK) == mark and process.pid != os.getpid():
                found.append(process)
    return found


def _title(process):
    with contextlib.suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "What the test waits for never came."
        time.sleep(0.05)
    return found


async def cancel_until_done(task):
    """Cancels a task at each of its awaits, and checks that it ends as cancelled."""
    while task.cancel():
        await asyncio.sleep(0)
    assert task.cancelled()


def read_rows(folder):
    with (folder / "results.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def stored_matches(folder):
    address = f"file:{folder / 'results.db'}?mode=ro"
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as db:
        return db.execute("SELECT sum(matches) FROM blocks").fetchone()[0] or 0
    return 0


def rewrite_matches(folder, change):
    """Replaces each stored match of a run with what `change` returns for it. None removes it."""
    from delve_tournament.runs.blocks import encode
    from delve_tournament.runs.store import Store

    with Store(folder, writable=True) as store:
        played = list(store.played(store.keys(before_all := (-1, 0, 0))))
        store.drop_after(before_all)
        store.add([encode(filter(None, map(change, played)))], 0)


def needs(is_there, what):
    """Skips a test whose tool is missing, except in CI."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This needs {what}.")
    return is_there


def tool(*names):
    path = f"{ROOT / '.tools' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    return needs(next(filter(None, (shutil.which(name, path=path) for name in names)), None), names[0])


@functools.cache
def _sandbox_problem():
    from delve_runner.processes.confinement import sandbox_problem
    from delve_runner.sandbox.bubblewrap import Sandbox

    return asyncio.run(sandbox_problem(Sandbox()))


def needs_sandbox():
    needs(not _sandbox_problem(), f"a sandbox. {_sandbox_problem()}")


def in_namespace(script, *flags):
    """Runs a shell script as root of namespaces of its own."""
    unshare = [tool("unshare"), "--map-root-user", *flags]
    needs(subprocess.run([*unshare, "true"], check=False).returncode == 0, "user namespaces")
    return subprocess.run([*unshare, "sh", "-ec", script], capture_output=True, text=True, check=False)


def make_certificate(folder):
    """Returns a certificate for 127.0.0.1 that signs itself, and its key."""
    certificate, key = folder / "cert.pem", folder / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = "-addext", "subjectAltName=IP:127.0.0.1"
    command = [tool("openssl"), *request.split(), *names, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key
