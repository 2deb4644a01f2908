"""The C++ starter's own reading and printing, around a `choose` that reports what it was given."""

import json
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from delve_starters import new_bot
from tests.support import doc_examples, tool

ECHO = r"""
#include "arena.hpp"

int main() {
  return play([](const Turn& turn) -> Answer {
    std::string note = std::to_string(turn.seed) + " " + std::to_string(turn.time_left);
    for (int byte : turn.packed_configuration) note += " " + std::to_string(byte);
    return {turn.view["players"][turn.seat]["pouch"].integer(), note + " " + turn.labels[0].text()};
  });
}
"""


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    new_bot(folder := tmp_path_factory.mktemp("cpp"), "cpp")
    (folder / "bot.cpp").write_text(ECHO)
    subprocess.run([tool("g++"), "-std=c++17", "-o", "bot", "bot.cpp"], cwd=folder, check=True)
    turn = json.loads(doc_examples("stdio.md", "json")[0])

    def run(*changes):
        lines = "".join(f"{json.dumps(turn | change)}\n" for change in changes)
        return subprocess.run([folder / "bot"], input=lines.encode(), capture_output=True, check=False)

    return run


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.text(), st.integers(0, 2**63 - 1))
@example('é龍🐉"\\/\b\f\n\r\t', 2**63 - 1)
def test_any_text_and_seed_are_read_exactly_and_a_note_stays_on_its_line(echo, text, seed):
    first = {"labels": [text], "seed": seed, "time_left": None, "packed_configuration": "00a9ff"}
    done = echo(first, {"labels": ["next"], "seed": 0, "time_left": 2.5e-1})
    note = text.replace("\n", " ")
    assert done.stdout.decode() == f"2 {seed} inf 0 169 255 {note}\n2 0 0.250000 0 169 255 next\n"


@pytest.mark.parametrize(
    ("players", "words"),
    [
        ([{}, {"purse": 1, "level": 2}], 'has no field "pouch". It has purse, level.'),
        ([{}, {"pouch": None}], '"pouch" is null, not a number.'),
        ([{}, None], 'is null, so it has no field "pouch".'),
    ],
)
def test_a_slip_in_reading_the_view_is_named(echo, players, words):
    done = echo({"view": {"players": players}})
    assert done.returncode != 0
    assert words in done.stderr.decode()
