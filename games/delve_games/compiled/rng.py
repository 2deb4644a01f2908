"""The random numbers of a match. They are written out here so that no library's upgrade can change a replay.

A match's 128-bit seed is the key of SipHash-2-4. That starts a SplitMix64 generator for each stream, and
gives each decision a seed for its bot, from which neither the key nor the streams can be worked out.
"""

from __future__ import annotations

import math

import numpy as np

from delve_games.buffers import MAX_SEATS, STREAMS, Rng
from delve_games.compiled.jit import compiled, inlined

U64 = np.uint64
_GOLDEN = 0x9E3779B97F4A7C15
_STRIDES = np.array([math.isqrt(n << 128) % (1 << 64) for n in (2, 3, 5, 7, 11, 13, 17, 19)], U64)
"""For each stream, the fraction of an irrational number. No two are in step."""


@inlined
def scramble(word: U64) -> U64:
    """SplitMix64's finaliser: each bit of the result depends on every bit of `word`."""
    word = (word ^ (word >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> U64(27))) * U64(0x94D049BB133111EB)
    return word ^ (word >> U64(31))


@inlined
def _unscramble(word: U64) -> U64:
    word = (word ^ (word >> U64(31)) ^ (word >> U64(62))) * U64(0x319642B2D24D8EC3)
    word = (word ^ (word >> U64(27)) ^ (word >> U64(54))) * U64(0x96DE1B173F119089)
    return word ^ (word >> U64(30)) ^ (word >> U64(60))


@inlined
def next_word(rng: Rng, stream: int) -> U64:
    rng.streams[stream] += U64(_GOLDEN)
    return scramble(rng.streams[stream])


@inlined
def below(rng: Rng, stream: int, limit: int) -> int:
    """Returns a whole number from 0 to `limit` - 1. Its bias is under `limit` in four billion."""
    return int(np.int64(((next_word(rng, stream) >> U64(32)) * U64(limit)) >> U64(32)))


@inlined
def uniform(rng: Rng, stream: int) -> float:
    """Returns a number from 0 up to, but not including, 1."""
    return float(next_word(rng, stream) >> U64(11)) / (1 << 53)


@compiled
def start_match(rng: Rng, key_low: U64, key_high: U64) -> None:
    for stream in range(STREAMS):
        rng.streams[stream] = siphash(key_low, key_high, U64(stream))


@compiled
def start_search(rng: Rng, seed: int) -> None:
    """Starts every stream from a bot's seed."""
    word = U64(seed)
    for stream in range(STREAMS):
        word = scramble(word + U64(stream + 1))
        rng.streams[stream] = word


@compiled
def start_spread(rng: Rng, seed: int, sample: int) -> None:
    """Starts every stream for one of a seed's samples. One sample alone is as random as any start.

    Together, samples 0, 1, 2 and so on spread each stream's first number evenly. So they draw a deck's cards
    more evenly, and their mean is nearer the truth than that of independent samples.
    """
    base = scramble(U64(seed))
    for stream in range(STREAMS):
        first = scramble(base + U64(stream + 1)) + U64(sample) * _STRIDES[stream]
        rng.streams[stream] = _unscramble(first) - U64(_GOLDEN)


@compiled
def bot_seed(key_low: U64, key_high: U64, seat: int, decision: int) -> int:
    """Returns the 63-bit seed for a bot's own dice at one decision."""
    return int(np.int64(siphash(key_low, key_high, U64(STREAMS + decision * MAX_SEATS + seat)) >> U64(1)))


@compiled
def siphash(key_low: U64, key_high: U64, message: U64) -> U64:
    """SipHash-2-4 of an eight-byte message."""
    a, b = key_low ^ U64(0x736F6D6570736575), key_high ^ U64(0x646F72616E646F6D)
    c, d = key_low ^ U64(0x6C7967656E657261), key_high ^ U64(0x7465646279746573)
    for block in (message, U64(8 << 56)):
        a, b, c, d = _sip_rounds(a, b, c, d ^ block, 2)
        a ^= block
    a, b, c, d = _sip_rounds(a, b, c ^ U64(0xFF), d, 4)
    return a ^ b ^ c ^ d


@inlined
def _sip_rounds(a: U64, b: U64, c: U64, d: U64, rounds: int) -> tuple[U64, U64, U64, U64]:
    for _ in range(rounds):
        a, c = a + b, c + d
        b, d = _rotate(b, 13) ^ a, _rotate(d, 16) ^ c
        a, c = _rotate(a, 32) + d, c + b
        b, d = _rotate(b, 17) ^ c, _rotate(d, 21) ^ a
        c = _rotate(c, 32)
    return a, b, c, d


@inlined
def _rotate(word: U64, bits: int) -> U64:
    return (word << U64(bits)) | (word >> U64(64 - bits))


@inlined
def position(rng: Rng) -> U64:
    """Returns a number that changes whenever any stream is drawn from."""
    total = U64(0)
    for stream in range(STREAMS):
        total += rng.streams[stream]
    return total
