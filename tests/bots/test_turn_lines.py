"""The lines of a stdio bot, and the pipes that carry them."""

import contextlib
import json
import math
import shlex
import struct
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from google.protobuf import json_format, struct_pb2, wrappers_pb2
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.answers import MAX_NOTE_SENT, Answers
from delve_bots.sdk.client import unpack
from delve_bots.sdk.message_json import message_json
from delve_bots.sdk.piped_program import PipedProgram, ProgramEndedError
from delve_bots.sdk.turn_lines import TurnLines, read_answer
from delve_games import DelveError, load_game
from delve_server import Clock, messages
from delve_server.arena import Arena, NewMatch
from delve_server.service import MAX_ANSWER_BYTES
from tests.support import doc_examples


def turns_of(game, count):
    """Returns a configuration, and the first turns of a match that is played by their seeds."""
    arena, configuration = Arena(), load_game(game).configure()
    seats, turns = configuration.seats, []
    (match,) = arena.start(configuration, [NewMatch(1, ("a",) * seats, (arena.enrol(),) * seats)], Clock())
    while len(turns) < count and not match.over:
        batch, written = match.pool.write(match.turn(), pb.VIEW_TYPED, 1, with_packed=True)
        turns.append(turn := pb.PlayResponse.FromString(written).turns.turns[0])
        arena.answer(batch, np.array([turn.legal_actions[turn.seed % len(turn.legal_actions)]]), 0.0)
    return messages.configuration(configuration), turns


def comparable(value):
    """Protobuf's own JSON leaves out what is not set, and rounds a float to 32 bits."""
    if isinstance(value, dict):
        return {key: comparable(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return list(map(comparable, value))
    return struct.pack("f", value) if isinstance(value, float) else value


def by_protobuf(packed, game):
    options = {"always_print_fields_with_no_presence": True, "preserving_proto_field_name": True}
    return comparable(json_format.MessageToDict(unpack(packed, game), **options))


@pytest.mark.parametrize("game", ["fortune", "uncharted"])
def test_a_line_holds_all_that_the_turn_does(game):
    configuration, turns = turns_of(game, 40)
    lines = TurnLines(lambda _: configuration, rules=True)
    read = [json.loads(lines.line(turn)) for turn in turns]
    for turn, line in zip(turns, read, strict=True):
        for name in ("game", "match_id", "configuration_id", "seat", "decision", "seed"):
            assert line[name] == getattr(turn, name)
        assert (line["legal_actions"], line["labels"]) == (turn.legal_actions, turn.labels)
        assert comparable(line["view"]) == by_protobuf(turn.view, game)
        assert comparable(line["details"]) == [by_protobuf(detail, game) for detail in turn.details]
        assert bytes.fromhex(line["packed_observation"]) == turn.packed_observation != b""
        assert line["time_left"] is None
    assert comparable(read[0]["components"]) == by_protobuf(configuration.components, game)
    assert bytes.fromhex(read[0]["packed_configuration"]) == configuration.packed_configuration != b""


def test_a_line_has_the_configuration_when_that_changes_and_packed_bytes_only_for_the_rules():
    (fortune, (first,)), (uncharted, (second,)) = turns_of("fortune", 1), turns_of("uncharted", 1)
    lines = TurnLines({fortune.id: fortune, uncharted.id: uncharted}.get, rules=False)
    read = [json.loads(lines.line(turn)) for turn in (first, first, second, first)]
    assert ["components" in line for line in read] == [True, False, True, True]
    assert read[2]["configuration"]["sides"] == uncharted.sides
    assert not [key for line in read for key in line if key.startswith("packed")]
    assert json.loads(doc_examples("stdio.md", "json")[0]).keys() == read[1].keys()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.text(), st.binary(), st.floats())
def test_fields_that_other_games_may_have_are_written_too(text, data, number):
    nested = struct_pb2.Struct(fields={text: struct_pb2.Value(number_value=number)})
    written = json.loads(message_json(nested))["fields"][text]
    assert (written["number_value"], written["struct_value"]) == (
        number if math.isfinite(number) else None,
        None,
    )
    assert json.loads(message_json(wrappers_pb2.BytesValue(value=data))) == {"value": data.hex()}
    notes = message_json(pb.Answers(turn_ids=[2**64 - 1], notes={7: text}))
    assert json.loads(notes) == {"turn_ids": [2**64 - 1], "actions": [], "notes": {"7": text}}
    assert notes.isascii()


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        (b"3", (3, "")),
        (b" 3 \r\n", (3, "")),
        (b"12 so  far \xff\r", (12, "so  far \ufffd")),
        (b"-1", (-1, "")),
    ],
)
def test_an_answer_is_a_number_and_then_any_note(line, answer):
    assert read_answer(line) == answer


@pytest.mark.parametrize("line", [b"seek", b"3.0", b"3rd", b'{"action": 3}', b"9" * 5000])
def test_any_other_line_is_refused_with_advice(line):
    with pytest.raises(DelveError, match="standard error") as caught:
        read_answer(line)
    assert len(str(caught.value)) < 300


class StuckError(Exception):
    pass


def ask(program, line, patience, on_stuck):
    program.ask(line)
    return program.answer(patience, on_stuck)


def give_up(reason):
    raise StuckError(reason)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "error", "words"),
    [
        ("while read line; do :; done", StuckError, "Flush standard output"),
        ("while read line; do printf 3; done", StuckError, "It printed '3' with no line end"),
        ("echo Welcome; cat", DelveError, "It printed 'Welcome', when no answer was due"),
        ("read line; exec head -c 2000000 /dev/urandom | tr -d '\\n'", DelveError, "over 1 MB"),
        ("read line; exec sleep 5 >&-", DelveError, "closed its standard output"),
        ("read line; sleep 2 & exit 4", ProgramEndedError, "4"),
    ],
)
def test_a_program_that_gives_no_answer_is_told_why(command, error, words):
    with contextlib.closing(PipedProgram(command)) as program:
        program.wait_until_reading()
        with pytest.raises(error, match=words):
            ask(program, b"{}\n", 0.01, give_up)


def test_a_program_gets_its_lines_whole_however_long_they_are_and_however_slow_it_is():
    lines = [b"{" + b"x" * size + b"}\n" for size in (0, 200_000, 5)]
    slow = "import sys, time\nfor line in sys.stdin: time.sleep(0.03); print('\\n' + line, flush=True)"
    with contextlib.closing(PipedProgram(shlex.join([sys.executable, "-c", slow]))) as program:
        program.wait_until_reading()
        assert [ask(program, line, 0.0, len) + b"\n" for line in lines] == lines


def test_the_sdk_sends_each_note_with_its_answer_in_messages_that_the_server_accepts():
    notes = {number: f"{number}" + "🐉" * 3000 for number in range(1, 400, 2)}
    requests = []
    with contextlib.closing(Answers(SimpleNamespace(send=requests.append, finish_sending=list))) as answers:
        answers.give(1, 400, ((5, notes[number]) if number in notes else 5 for number in range(1, 401)))
    assert max(request.ByteSize() for request in requests) < MAX_ANSWER_BYTES
    assert all(set(request.answers.notes) <= set(request.answers.turn_ids) for request in requests)
    received = {number: note for request in requests for number, note in request.answers.notes.items()}
    assert received == {number: note[:MAX_NOTE_SENT] for number, note in notes.items()}
    assert [action for request in requests for action in request.answers.actions] == [5] * 400
