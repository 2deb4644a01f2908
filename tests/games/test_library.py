"""The C library plays as the server does, and refuses what could make it leave its memory."""

import ctypes
import random
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_bots import Client
from delve_bots.sdk import library as sdk
from delve_bots.sdk import library_states
from delve_games import Playthrough, buffers, load_game
from delve_games.library import building, objects
from delve_games.library.packing import CHECK_FACTOR, PLACE_BITS, Place, packed_configuration
from tests.server.remote import RemoteMatch, Stream
from tests.support import ROOT, delve, tool

FORTUNE, UNCHARTED = load_game("fortune"), load_game("uncharted")
PACKED = packed_configuration(FORTUNE.configure())
TOKEN, REFUSED, ROOM = "all-the-seats", -1, 20_000
OTHER_FORTUNE = (ROOT / "benchmarks" / "other_fortune.toml").read_text(encoding="utf-8")
PROGRAM = r"""
#include <stdio.h>
#include "delve_rules.h"
int main(void) {
  static char packed[100000];
  size_t size = fread(packed, 1, sizeof packed, stdin);
  delve_rules *rules = delve_open(packed, size);
  delve_state *state = delve_start(rules, 7, 0);
  int16_t actions[DELVE_MAX_ACTIONS];
  for (int64_t count; (count = delve_legal_actions(state, actions, DELVE_MAX_ACTIONS)) > 0;)
    delve_apply(state, actions[count / 2]);
  double payoffs[DELVE_MAX_SEATS];
  delve_payoffs(state, payoffs, DELVE_MAX_SEATS);
  for (int seat = 0; seat < delve_seats(rules); ++seat) printf("%.17g\n", payoffs[seat]);
  unsigned char seen[1000];
  for (int64_t at = 0, count = delve_observation(state, 0, seen, 1000); at < count; ++at)
    printf("%02x", seen[at]);
  delve_free(state);
  delve_close(rules);
}
"""


def library_of(*games):
    return sdk.load(str(building.library_folder(games) / building.LIBRARY))


def read(function, *arguments, kind=np.uint8):
    buffer = np.empty(ROOM, kind)
    count = function(*arguments, buffer.ctypes.data, ROOM)
    assert count >= 0
    return buffer[:count]


@pytest.mark.parametrize(
    ("game", "seats", "request_", "seed"),
    [
        ("fortune", 2, {}, 1),
        ("fortune", 5, {}, 2**128 - 1),
        ("fortune", 2, {"components_toml": OTHER_FORTUNE}, 2),
        ("uncharted", 2, {"options": {"zones": "2"}}, 3),
        ("uncharted", 4, {"options": {"zones": "3"}}, 2**70 + 4),
    ],
)
def test_a_seed_plays_the_same_through_the_library_and_the_server(server, game, seats, request_, seed):
    library, choices, token = library_of(FORTUNE, UNCHARTED), random.Random(seed), f"{TOKEN}-{seed}"
    with Client(server) as client:
        remote = RemoteMatch(client.stub, tokens=[token] * seats, game=game, seed=str(seed), **request_)
        packed = client.configuration(remote.match.configuration_id).packed_configuration
        rules = library.delve_open(packed, len(packed))
        state = library.delve_start(rules, seed % 2**64, seed >> 64)
        with Stream(client.stub, token, with_packed=True) as stream:
            while (seat := library.delve_mover(state)) != buffers.NOBODY:
                (turn,) = stream.turns()
                legal = read(library.delve_legal_actions, state, kind=np.int16).tolist()
                assert (seat, legal) == (turn.seat, turn.legal_actions)
                assert read(library.delve_observation, state, seat).tobytes() == turn.packed_observation
                assert read(library.delve_view, state, seat).tobytes() == turn.view.value
                details = read(library.delve_details, state, action := choices.choice(legal))
                assert details.tobytes() == turn.details[legal.index(action)].value
                assert library.delve_apply(state, action) == 0
                stream.answer(turn, action=action)
            match = remote.end()
    assert match.decisions > 20
    payoffs, ranks = read(library.delve_payoffs, state, kind=float), np.array([s.rank for s in match.seats])
    assert ((payoffs[:, None] > payoffs) == (ranks[:, None] < ranks)).all()


@pytest.mark.parametrize(
    "name", ["fortune", "uncharted", "tiny", pytest.param("connect_four", marks=pytest.mark.slow)]
)
def test_features_and_estimates_are_the_engines(name, tiny):
    configuration = load_game(name).configure()
    library, packed = library_of(configuration.game), packed_configuration(configuration)
    state = library.delve_start(library.delve_open(packed, len(packed)), 5, 0)
    match, kernel, choices = Playthrough(configuration, 5), configuration.kernel, random.Random(5)
    while not match.over and len(match.actions) < 200:
        assert read(library.delve_payoffs, state, kind=float).tolist() == kernel.estimate(match.state)
        for seat in range(configuration.seats):
            expected = kernel.features(kernel.observe(match.state, seat), seat)
            assert np.array_equal(read(library.delve_features, state, seat, kind=np.float32), expected)
        match.apply(action := choices.choice(match.legal_actions()))
        library.delve_apply(state, action)
    assert match.actions


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, len(PACKED) - 1), st.integers(1, 255))
def test_a_damaged_configuration_is_refused(place, change):
    library, damaged = library_of(FORTUNE), bytearray(PACKED)
    damaged[place] ^= change
    assert not library.delve_open(bytes(damaged), len(damaged))
    assert not library.delve_open(PACKED, place)


def test_another_game_or_layout_is_refused(monkeypatch):
    library = library_of(FORTUNE)
    assert library.delve_open(PACKED, len(PACKED))
    assert not library.delve_open(None, len(PACKED))
    other = packed_configuration(UNCHARTED.configure())
    assert not library.delve_open(other, len(other))
    monkeypatch.setattr(FORTUNE, "rules_version", FORTUNE.rules_version + 1)
    newer = packed_configuration(FORTUNE.configure())
    assert not library.delve_open(newer, len(newer))


@pytest.mark.parametrize(
    ("place", "length", "is_refused"), [(0, 1, False), (10**6, 1, True), (0, 2, True), (0, 2**32 - 1, True)]
)
def test_a_run_outside_the_config_or_the_message_is_refused(place, length, is_refused):
    layout, _, *checked = np.frombuffer(PACKED, "<u8").tolist()
    checked += [place | length << PLACE_BITS, checked[Place.RUNS - Place.SEATS + 1]]
    checksum = sum(word * (2 * at + 1) * CHECK_FACTOR for at, word in enumerate(checked)) % 2**64
    packed = np.array([layout, checksum, *checked], "<u8").tobytes()
    assert (not library_of(FORTUNE).delve_open(packed, len(packed))) == is_refused


def test_bad_arguments_are_refused_and_change_nothing():
    library = library_of(FORTUNE)
    state = library.delve_start(rules := library.delve_open(PACKED, len(PACKED)), 1, 0)
    seen = read(library.delve_observation, state, library.delve_mover(state)).tobytes()
    assert library.delve_sample(rules, seen, len(seen), 0)
    for wrong in (seen[:-8], seen + bytes(8), b"\xff" * len(seen), b"\x02" * len(seen)):
        assert not library.delve_sample(rules, wrong, len(wrong), 0)
    assert not library.delve_sample(None, seen, len(seen), 0)
    assert not library.delve_start(None, 0, 0)

    legal, buffer = read(library.delve_legal_actions, state, kind=np.int16).tolist(), ctypes.c_int64(77)
    for action in {*range(-1, FORTUNE.action_count + 1), legal[0] + 2**16, legal[0] + 2**32} - {*legal}:
        assert library.delve_apply(state, action) == REFUSED
        assert library.delve_details(state, action, ctypes.byref(buffer), ROOM) == REFUSED
    for function in (library.delve_observation, library.delve_features, library.delve_view):
        for seat, room in ((-1, ROOM), (2, ROOM), (buffers.SPECTATOR, ROOM), (0, 1), (0, -1)):
            assert function(state, seat, ctypes.byref(buffer), room) == REFUSED
    assert library.delve_legal_actions(state, ctypes.byref(buffer), len(legal) - 1) == REFUSED
    assert library.delve_payoffs(state, ctypes.byref(buffer), 1) == REFUSED
    assert library.delve_play_sensibly(state, -1) == REFUSED
    assert buffer.value == 77
    assert read(library.delve_observation, state, library.delve_mover(state)).tobytes() == seen

    assert library.delve_play_at_random(state) > 0
    assert (library.delve_apply(state, legal[0]), library.delve_play_at_random(state)) == (REFUSED, 0)


def test_the_header_the_library_and_the_sdk_agree():
    header = (building.library_folder([FORTUNE]) / building.HEADER).read_text(encoding="utf-8")
    declared = dict(re.findall(r"^\w.*[ *](delve_\w+)\((.*)\);$", header, re.MULTILINE))
    assert declared.keys() == {*objects.EXPORTS}
    library = library_of(FORTUNE)
    assert all(
        len(getattr(library, name).argtypes) == given.count(",") + 1 for name, given in declared.items()
    )
    constants = {name: int(value) for name, value in re.findall(r"define DELVE_(\w+) \(?(-?\d+)", header)}
    for name in ("MAX_SEATS", "MAX_FEATURES", "MAX_MESSAGE_BYTES", "NOBODY"):
        assert constants[name] == getattr(buffers, name) == getattr(library_states, name, constants[name])
    assert constants["MAX_ACTIONS"] == buffers.MAX_LEGAL == library_states.MAX_ACTIONS


def test_a_library_is_built_once_and_again_if_it_is_damaged(tiny):
    path = building.library_folder([tiny, FORTUNE]) / building.LIBRARY
    whole, built = path.read_bytes(), path.stat().st_mtime_ns
    assert (building.library_folder([FORTUNE, tiny]) / building.LIBRARY).stat().st_mtime_ns == built
    path.write_bytes(whole[:1000])
    assert (building.library_folder([tiny, FORTUNE]) / building.LIBRARY).read_bytes() == whole


@pytest.mark.slow
def test_a_c_program_plays_an_export_which_needs_no_toolchain_to_make(tmp_path):
    cc, out = tool("cc"), tmp_path / "new" / "rules"
    done = delve("games", "export", "fortune", "--players=3", "--out", out, env={"PATH": ""})
    assert sorted(done.stdout.split()) == sorted(map(str, out.iterdir()))
    (tmp_path / "main.c").write_text(PROGRAM)
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{out}", f"-L{out}", f"-Wl,-rpath,{out}"]
    subprocess.run([cc, "main.c", *flags, "-ldelve_rules", "-o", "main"], cwd=tmp_path, check=True)
    match = Playthrough(configuration := FORTUNE.configure(3), 7)
    while legal := match.legal_actions():
        match.apply(legal[len(legal) // 2])
    kernel = configuration.kernel

    def check_output():
        packed = (out / building.CONFIGURATION).read_bytes()
        *payoffs, seen = subprocess.check_output([tmp_path / "main"], input=packed).decode().split()
        assert [*map(float, payoffs)] == kernel.outcome(match.state)[0]
        assert seen == kernel.observe(match.state, 0).tobytes().hex()

    check_output()
    files = [objects.opening_object([FORTUNE]), objects.common_object(), objects.game_object(FORTUNE)]
    (out / building.LIBRARY).write_bytes(building.link_with_cc(files))  # As on other kinds of machine.
    check_output()


def test_an_export_to_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match="Cannot write to the folder"):
        building.export(FORTUNE.configure(), tmp_path / "file")
