"""The SDK, in real processes against a real server."""

import os
import subprocess
import sys

import pytest

from delve_bots import Client
from delve_games import Replay
from tests.server.remote import RemoteMatch
from tests.support import PROGRAMS, Background, delve, make_bot

FEATURES_BOT = """
from delve_bots import play_batches
def choose(batch):
    return (batch.observations.sum(axis=1, keepdims=True) ** 2 + 1e9 * batch.legal_mask).argmax(axis=1)
play_batches(choose)
"""
CURIOUS_BOT = """
from delve_bots import play
def choose(turn):
    assert len(turn.legal_actions) == len(turn.labels) == len(turn.details) > 0
    assert turn.game == "fortune" and len(turn.view.players) == 2 and len(turn.components.characters) == 12
    assert turn.time_left == float("inf") and turn.labels[0] in repr(turn)
    return turn.legal_actions[-1]
play(choose)
"""


@pytest.fixture
def remote(server):
    with Client(server) as client:
        yield RemoteMatch(client.stub)


def run_python(*words, **environment):
    plain = {key: value for key, value in os.environ.items() if not key.startswith("DELVE_SERVER")}
    return subprocess.run(
        [sys.executable, *words], env=plain | environment, capture_output=True, text=True, check=False
    )


def test_importing_the_sdk_loads_nothing_heavy():
    heavy = {"numba", "ray", "numpy", "pydantic"}
    code = f"import sys; from delve_bots import play; print({heavy} & set(sys.modules))"
    assert run_python("-c", code).stdout == "set()\n"


@pytest.mark.parametrize("program", [FEATURES_BOT, CURIOUS_BOT], ids=["features", "typed"])
def test_a_bot_joins_an_open_server_and_plays_a_built_in_one(server, remote, tmp_path, program):
    folder = make_bot(tmp_path / "mine")
    (tmp_path / "mine" / "bot.py").write_text(program)
    proxy = {"http_proxy": "http://127.0.0.1:9"}
    with (
        Background("bot", "run", folder, "--server", server, "--token", remote.tokens[0], env=proxy),
        Background("bot", "run", "random", "--server", server, "--token", remote.tokens[1]),
    ):
        remote.end()
    assert Replay.loads(remote.call("GetReplay").replay_json).departures == ()


def test_a_bot_that_is_run_by_hand_is_told_how_to_be_started():
    done = run_python(PROGRAMS / "first.py")
    assert done.returncode == 1
    assert done.stderr.startswith("DELVE_SERVER is not set")


@pytest.mark.slow
def test_a_wrong_token_is_explained(server):
    assert (
        "holds no seat"
        in delve("bot", "run", "random", "--server", server, "--token", "wrong", status=1).stderr
    )
