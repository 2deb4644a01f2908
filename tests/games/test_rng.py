from collections import Counter

import numpy as np
import pytest

from delve_games import InputError
from delve_games.buffers import STREAMS, Rng
from delve_games.compiled import rng as dice
from delve_games.compiled.kernel import match_rng
from delve_games.seeds import parse_seed, seed_keys

# Called from Python, the generators run uncompiled, where NumPy warns of the wrapping that they rely on.
pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")

KEY = int.from_bytes(bytes(range(16)), "little")


def test_siphash_gives_its_authors_vector_for_eight_bytes():
    message = np.uint64(int.from_bytes(bytes(range(8)), "little"))
    assert int(dice.siphash(*seed_keys([KEY])[0], message)).to_bytes(8, "little").hex() == "6224939a79f5f593"


def test_a_stream_is_splitmix64():
    rng = Rng.new()
    rng.streams[3] = np.uint64(1234567)
    assert [dice.next_word(rng, 3) for _ in range(2)] == [6457827717110365317, 3203168211198807973]


def test_compiled_code_starts_each_stream_from_the_siphash_of_its_number():
    expected = [dice.siphash(*seed_keys([KEY])[0], np.uint64(stream)) for stream in range(STREAMS)]
    assert match_rng(KEY).streams.tolist() == expected


def test_drawing_from_one_stream_leaves_the_others_alone():
    rng = match_rng(1)
    before = dice.position(rng)
    dice.below(rng, 2, 6)
    assert np.flatnonzero(rng.streams != match_rng(1).streams).tolist() == [2]
    assert dice.position(rng) != before


def test_draws_cover_their_range_evenly():
    rng = match_rng(1)
    for counts in (
        Counter(dice.below(rng, 0, 6) for _ in range(3000)),
        Counter(int(6 * dice.uniform(rng, 0)) for _ in range(3000)),
    ):
        assert sorted(counts) == list(range(6))
        assert all(430 < count < 570 for count in counts.values())


def test_bot_seeds_differ_from_each_other_and_from_the_streams():
    key = seed_keys([KEY])[0]
    seeds = {dice.bot_seed(*key, seat, decision) for seat in range(8) for decision in range(20)}
    assert len(seeds) == 160
    assert all(0 <= seed < 2**63 for seed in seeds)
    assert not seeds & {word >> 1 for word in match_rng(KEY).streams.tolist()}


def test_a_seed_has_128_bits():
    assert parse_seed(f" {2**128 - 1} ") == 2**128 - 1
    assert match_rng(1).streams.tolist() != match_rng(1 + 2**127).streams.tolist()


@pytest.mark.parametrize("seed", [-1, 2**128, "", "1.5", "1e3", "²", "9" * 5000])
def test_anything_else_is_no_seed(seed):
    with pytest.raises(InputError, match="A seed must be a whole number"):
        parse_seed(seed)
