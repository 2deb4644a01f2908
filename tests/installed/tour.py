"""Uses an installed Delve Arena as a newcomer would. scripts/check-install runs it.

With --tournament-only, it stops after the tournament.
"""

import json
import platform
import re
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

DELVE = str(Path(sys.executable).with_name("delve"))
LANGUAGES = ("cpp", "go", "rust", "java", "typescript", "python")


def delve(*words):
    print("delve", *words, flush=True)
    return subprocess.run([DELVE, *words], stdout=subprocess.PIPE, text=True, check=True).stdout


def fetch(address, body=None):
    request = urllib.request.Request(address, body, {"content-type": "application/json"} if body else {})
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read().decode()


def fetch_all(address, seen):
    """Follows the page's links to its scripts and styles. A script's bare names are relative to the page."""
    seen.add(address)
    for link in re.findall(r"""["']([\w./-]+\.(?:js|css|svg))["']""", fetch(address)):
        is_bare = address.endswith(".js") and not link.startswith(".")
        if (linked := urllib.parse.urljoin(address, f"/{link}" if is_bare else link)) not in seen:
            fetch_all(linked, seen)


def play_a_tournament():
    """Plays the default bots and the Python starter on Ray."""
    delve("bot", "new", "mybot")
    bots = [f"--bot={bot}" for bot in ("./mybot", "learned", "mcts", "greedy", "random")]
    flags = "--rounds=3", "--seed=1", "--workers=2", "--move-time=60s", "--start-time=5m"
    run = json.loads(delve("tournament", *bots, *flags, "--out=run", "--json"))
    assert [line["faults"] for line in run["standings"]] == [0] * len(bots)
    assert run["standings"][-1]["bot"] == "random"


def try_the_rest():
    for language in LANGUAGES:
        delve("bot", "new", language, "--lang", language)
        assert Path(language, "bot.toml").exists()
    delve("report", "run")
    delve(
        "match",
        "--game=uncharted",
        "--bot=learned:samples=4",
        "--bot=random",
        "--move-time=60s",
        "--replay=m.json",
    )
    assert json.loads(Path("m.json").read_text())["departures"] == []
    with subprocess.Popen(
        [DELVE, "serve", "--port=0", "--web-port=0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            page = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+/", line)))
            fetch_all(page, files := set())
            assert len(files) > 20
            guides = json.loads(fetch(f"{page}delve_arena.v1.Lobby/GetLobby", b"{}"))["guides"]
            assert sorted(guide["game"]["name"] for guide in guides) == [
                "connect_four",
                "fortune",
                "uncharted",
            ]
        finally:
            server.terminate()
            server.communicate()  # It still has lines to print.
    assert server.returncode == 0


def main():
    play_a_tournament()
    if "--tournament-only" not in sys.argv:
        try_the_rest()
    print(f"The installed copy works on Python {platform.python_version()}.")


if __name__ == "__main__":
    main()
