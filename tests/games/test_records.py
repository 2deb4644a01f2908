from typing import Annotated

import numba
import numpy as np
import pytest

from delve_games.records import Array, Float64, Int8, Int16, Record


class Inner(Record):
    wide: Float64
    narrow: Int8


class Outer(Record):
    first: Int8
    inners: Annotated[Array[Inner], 2]
    grid: Annotated[Array[Array[Int16]], 2, 3]


def test_nested_records_are_aligned_as_in_c():
    assert [Outer.dtype.fields[name][1] for name in Outer.dtype.names] == [0, 8, 40]
    assert numba.from_dtype(Outer.dtype).size == Outer.dtype.itemsize == 56


def test_a_record_over_bytes_writes_through_to_them():
    memory = np.zeros(64, np.uint8)
    Outer.over(memory).inners[1].narrow = 5
    Outer.over(memory).grid[1][0] = 6
    assert {int(place): memory[place] for place in np.flatnonzero(memory)} == {32: 5, 46: 6}


def test_compiled_code_writes_to_the_memory_of_the_record_that_it_is_given():
    @numba.njit
    def mark(inner):
        inner.narrow = 5

    memory = np.zeros(72, np.uint8)
    mark(Outer.over(memory[8:]).inners[1])
    assert {int(place): memory[place] for place in np.flatnonzero(memory)} == {40: 5}


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(TypeError, match=r"Clash\.size would be hidden"):

        class Clash(Record):
            size: Int8


def test_a_record_has_only_its_own_fields_as_attributes():
    assert [hasattr(Inner.new(), name) for name in ("wide", "first", "misspelt")] == [True, False, False]
