"""The rates of `delve replay --verify` and `--jsonl` on a run of two random bots, and those of their peers.

make bench ARGS="--only verify --only jsonl"
"""

from __future__ import annotations

import functools
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from benchmarks.comparison import WARM_UP_SECONDS
from delve_games import Playthrough, Replay
from delve_games.buffers import Event
from delve_games.playback import opening_length, verify
from delve_games.playthrough import may_see
from delve_tournament import Summary, export_run, read_replays, run_tournament

VERIFIED_ROUNDS, EXPORTED_ROUNDS = 15_000, 100


def play_rate(seconds: float) -> float:
    """The matches a second of playing the run that `verify_rate` checks, without start-up or rating."""
    with tempfile.TemporaryDirectory() as folder:
        run = _play(VERIFIED_ROUNDS, folder)
    return run.matches / run.seconds


def verify_rate(seconds: float) -> float:
    """The matches a second of the whole command, with its start-up."""
    folder = _stored_run(VERIFIED_ROUNDS if seconds > WARM_UP_SECONDS else 1).name
    command, began = [sys.executable, "-m", "delve_clients", "replay", folder], time.perf_counter()
    done = subprocess.run([*command, "--verify", "--json"], capture_output=True, check=True)
    return float(json.loads(done.stdout)["matches"] / (time.perf_counter() - began))


def export_rate(seconds: float) -> float:
    """The matches a second of reading, verifying and exporting a run. Each trial starts with empty caches."""
    return _rate_of(export_run)


def simple_export_rate(seconds: float) -> float:
    """The same by `simple_export`."""
    return _rate_of(lambda folder: (simple_export(replay, at) for at, replay in read_replays(folder)))


def _rate_of(export: Callable[[str], Iterable[str]]) -> float:
    folder, began = _stored_run(EXPORTED_ROUNDS).name, time.perf_counter()
    return sum(1 for _ in export(folder)) / (time.perf_counter() - began)


def _play(rounds: int, folder: str) -> Summary:
    return run_tournament(
        ["random", "random"], rounds=rounds, seed=1, workers=1, batch=1024, luck=False, out=folder
    )


@functools.cache
def _stored_run(rounds: int) -> tempfile.TemporaryDirectory[str]:
    """Returns the folder of a run, which is deleted when this process ends."""
    folder = tempfile.TemporaryDirectory()
    _play(rounds, folder.name)
    return folder


def simple_export(replay: Replay, number: int) -> str:
    """The peer of `Exporter.export`. It gives the same text, by `Playthrough`, `json_format` and `json`."""
    verify(replay)
    return "".join(f"{json.dumps({'match': number, **line}, allow_nan=False)}\n" for line in _objects(replay))


def _objects(replay: Replay) -> Iterator[dict[str, Any]]:
    configuration = replay.configuration
    match = Playthrough(configuration, replay.seed)
    file, opening = replay.to_json(), opening_length(replay)

    def events(happened: list[Event]) -> list[dict[str, Any]]:
        return [
            {
                "audience": [seat for seat in range(configuration.seats) if may_see(event, seat)],
                "text": configuration.game.tell(configuration, event, replay.players).text,
                "event": _plain(configuration.game.event_message(configuration, event)),
            }
            for event in happened
        ]

    yield {
        "type": "start",
        "version": 1,
        **{key: file[key] for key in ("game", "rules_version", "options", "seed", "players")},
        "configuration_id": configuration.id,
        "events": events(match.opening_events),
    }
    for decision, action in enumerate(replay.actions):
        seat, legal = match.mover, match.legal_actions()
        yield {
            "type": "decision",
            "decision": decision,
            "seat": seat,
            **({"opening": True} if decision < opening else {}),
            "forfeited": replay.has_left(seat, decision),
            "view": _plain(match.view(seat)),
            "legal_actions": legal,
            "labels": [configuration.label(match.state, choice) for choice in legal],
            "details": [_plain(configuration.details(match.state, choice)) for choice in legal],
            "action": action,
            "note": replay.notes.get(decision),
            "events": events(match.apply(action)),
        }
    yield {
        "type": "end",
        "view": _plain(match.view()),
        **{key: file[key] for key in ("ranks", "points", "departures")},
    }


def _plain(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
