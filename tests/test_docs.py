"""The docs' examples run as they are written, and their links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from delve_games import Replay
from delve_games.playback import verify
from delve_tournament import run_tournament
from tests.support import ROOT, doc_examples, tool

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES += sorted(ROOT.glob("starters/delve_starters/*/README.md"))


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_make_target_and_benchmark_that_is_named_exists():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    targets = re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
    assert set(re.findall(r"(?:`|^)make ([a-z-]+)(?=[`\n]| [A-Z])", text, re.MULTILINE)) <= set(targets)
    modules = {path.stem for path in (ROOT / "benchmarks").glob("*.py")}
    assert set(re.findall(r"-m benchmarks\.(\w+)", text)) <= modules


@pytest.mark.slow
def test_a_whole_match_is_played_with_grpcurl(server, tmp_path):
    tool("jq")
    path = f"{Path(tool('grpcurl')).parent}{os.pathsep}{os.environ['PATH']}"
    (script,) = doc_examples("protocol.md", "sh")
    environment = os.environ | {"SERVER": server, "PATH": path}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("The match is over.\n")
    replay = Replay.read(tmp_path / "match.json")
    verify(replay)
    assert (replay.players, replay.departures) == (("Red", "Blue"), ())


@pytest.mark.slow
def test_the_example_bots_play_without_a_fault_and_the_thoughtful_ones_beat_random(tmp_path, shared_ray):
    for example in doc_examples("bots.md", "toml") + doc_examples("bots.md", "python"):
        file = tmp_path / example.split()[1]
        file.parent.mkdir(exist_ok=True)
        file.write_text(example)
    for name in ("network", "searcher"):
        (tmp_path / name / "bot.toml").write_text('run = "python bot.py"')
    bots = [tmp_path / "mybot", tmp_path / "network", tmp_path / "searcher", "random"]
    run = run_tournament(bots, rounds=5, seed=1, workers=1, move_time=60, out=tmp_path / "run")
    assert run.faults == ()
    assert min(run.head_to_head.between(name, "random") for name in ("cautious", "searcher")) > 0.8


@pytest.mark.slow
def test_the_example_spec(tmp_path, shared_ray):
    (tmp_path / "night.toml").write_text(*doc_examples("tournaments.md", "toml"))
    run = run_tournament(spec=tmp_path / "night.toml", workers=1, out=tmp_path / "run")
    assert (run.matches, run.seats, run.clock.move) == (30, 3, 0.5)
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")))
    assert documented >= run.to_json().keys()


@pytest.mark.slow
def test_the_library_example(tmp_path, shared_ray, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(*doc_examples("library.md", "python"), {})
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[:3]] == [
        "greedy",
        "random",
        "H1",
    ]


@pytest.mark.slow
def test_the_examples_of_environments(capsys):
    for example in doc_examples("environments.md", "python"):
        exec(example, {})
    assert capsys.readouterr().out.startswith("(256, ")
