import numpy as np
import pytest
from google.protobuf import descriptor_pb2, wrappers_pb2

from delve_arena.v1 import fortune_pb2 as pb
from delve_games.buffers import Wire
from delve_games.compiled import wire as write

VIEW, PLAYER = write.field_numbers(pb.FortuneView), write.field_numbers(pb.FortunePlayer)


def written(put, *arguments):
    wire = Wire.new()
    put(wire, *arguments)
    return np.asarray(wire.content[: wire.length]).tobytes()


@pytest.mark.parametrize("value", [0, 1, 127, 128, 16_383, 16_384, 2**63 - 1])
def test_a_number_is_written_as_protobuf_writes_it(value):
    assert written(write.put, 1, value) == wrappers_pb2.UInt64Value(value=value).SerializeToString()


def test_a_field_number_over_15_takes_two_bytes():
    field = write.field_numbers(descriptor_pb2.FileOptions).deprecated
    assert written(write.put, field, 1) == descriptor_pb2.FileOptions(deprecated=True).SerializeToString()


def test_an_optional_zero_is_present():
    assert pb.FortuneView.FromString(written(write.put_present, VIEW.mover, 0)).HasField("mover")


@pytest.mark.parametrize(("value", "zigzag"), [(0, 0), (-1, 1), (1, 2), (-2, 3), (-(2**31), 2**32 - 1)])
def test_a_signed_number_is_zigzagged(value, zigzag):
    assert wrappers_pb2.UInt32Value.FromString(written(write.put_signed, 1, value)).value == zigzag


@pytest.mark.parametrize("value", [0.0, -0.375, 1e10])
def test_floats_come_back(value):
    assert wrappers_pb2.FloatValue.FromString(written(write.put_float, 1, value)).value == value
    assert wrappers_pb2.DoubleValue.FromString(written(write.put_double, 1, value)).value == value


@pytest.mark.parametrize(("count", "width"), [(0, 2), (3, 1), (200, 2), (8000, 2), (200, 3)])
def test_nested_fields_get_their_lengths(count, width):
    def put_player(wire):
        player = write.begin(wire, VIEW.players, width)
        display = write.begin(wire, PLAYER.display, width)
        for card in range(count):
            write.put_item(wire, card)
        write.end(wire, display, width)
        write.end(wire, player, width)
        write.put(wire, VIEW.supply, 7)

    expected = pb.FortuneView(players=[{"display": range(count)}], supply=7)
    assert pb.FortuneView.FromString(written(put_player)) == expected
