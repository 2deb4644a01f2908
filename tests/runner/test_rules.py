"""Bots are handed the rules library, in a sandbox too, and the docs' searches play with it."""

import asyncio
import dataclasses
import json
import re

import numpy as np
import pytest
from safetensors.numpy import load_file

import delve_bots
from delve_games import game_names, load_game
from delve_games.library import building
from delve_runner.packaging.entries import read_entry
from delve_runner.processes.rules import rules_for
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_server import Clock
from delve_tournament import run_tournament
from delve_tournament.checkup import check_entry
from tests.support import ROOT, doc_examples, make_bot, needs_sandbox, tool

PYTHON, CPP = ROOT / "examples" / "search_python", ROOT / "examples" / "search_cpp"


@pytest.mark.slow
def test_a_confined_python_bot_samples_with_no_compiler_no_weights_and_no_load_on_its_clock(tmp_path):
    needs_sandbox()
    entry = dataclasses.replace(read_entry(make_bot(tmp_path / "bot", "sampler")), sandbox=Sandbox())
    configuration = load_game("uncharted").configure(3, {"zones": 2})
    checkup = asyncio.run(check_entry(entry, [configuration], Clock(move=60), 60))
    assert checkup.passed, checkup.describe()
    assert json.loads(re.search("{.*}", checkup.output)[0]) == {
        "opened_before_the_clock": 1,
        "numba": False,
        "learned": False,
        "files": [building.HEADER, building.LIBRARY],
        "can_write": False,
        "rules": None,
    }


def test_the_library_holds_none_of_the_built_in_weights():
    library = (building.library_folder(map(load_game, game_names())) / building.LIBRARY).read_bytes()
    files = [*(ROOT / "bots" / delve_bots.__name__ / "learned" / "weights").glob("*.safetensors")]
    tensors = [tensor.ravel() for file in files for tensor in load_file(file).values() if tensor.size > 1000]
    assert len(tensors) >= len(game_names())
    words = np.frombuffer(library[: len(library) // 4 * 4], np.uint32)
    for tensor in tensors:
        weights = np.setdiff1d(tensor.astype(np.float32).view(np.uint32), [0])
        assert np.isin(weights, words).mean() < 0.01


@pytest.mark.parametrize(
    ("manifest", "games", "names"),
    [
        ({}, ["fortune"], {"DELVE_RULES_LIBRARY"}),
        ({}, [], set()),
        ({"protocol": "stdio"}, ["fortune"], set()),
        ({"rules": True}, [], {"DELVE_RULES_LIBRARY", "DELVE_RULES", "LD_LIBRARY_PATH"}),
    ],
)
def test_only_a_bot_that_can_use_the_library_waits_for_it(tmp_path, manifest, games, names):
    entry = read_entry(make_bot(tmp_path / "bot", **manifest))
    assert (
        asyncio.run(rules_for(entry, list(map(load_game, games)), confined=False)).environment.keys() == names
    )


def test_the_docs_show_the_examples_as_they_are():
    shown = [text for language in ("python", "toml", "cpp") for text in doc_examples("search.md", language)]
    files = PYTHON / "bot.py", CPP / "bot.toml", CPP / "bot.cpp"
    assert shown == [file.read_text(encoding="utf-8") for file in files]


@pytest.mark.slow
def test_the_examples_are_built_and_beat_random_in_a_sandbox(tmp_path):
    needs_sandbox()
    tool("g++")
    bots = [f"python={PYTHON}:simulations=50", f"cpp={CPP}:simulations=50", "random"]
    run = run_tournament(
        bots, rounds=3, seed=1, workers=1, move_time=60, luck=False, sandbox=True, out=tmp_path
    )
    assert run.faults == ()
    assert min(run.head_to_head.between(name, "random") for name in ("python", "cpp")) > 0.8
