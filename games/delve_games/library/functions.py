"""The functions that delve_rules.h declares, for any game. The header says what each one does.

Every argument is a 64-bit integer, and many are addresses. A `delve_rules` is a `Rules` record followed by
the game's config, and a `delve_state` is a `State`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from delve_games.buffers import NOBODY, Features, Legal, Log, Outcome, Rng, Wire
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules, copy_bytes
from delve_games.compiled.jit import Row, compiled, inlined
from delve_games.compiled.playouts import TO_THE_END, Scratch, play_at_random, play_by_policy
from delve_games.compiled.rng import start_match, start_search
from delve_games.compiled.stack import on_stack
from delve_games.library.packing import CHECK_FACTOR, PLACE_BITS, Place
from delve_games.library.pointers import bytes_at, call, calloc, free, malloc, record_at
from delve_games.records import Array, Byte, Int64, Record

NULL, REFUSED = 0, -1
_NOMINAL_BYTES = 1 << 24


class GameEntry(Record):
    """One game in a library's list of games. The list ends with a layout of 0."""

    layout: Int64
    config_words: Int64
    prepare: Int64  # An address.
    rules: Rules  # Without its seats and its config.


class State(Record):
    """A game's state, with its rules, its generators and its legal actions."""

    rules: Int64  # An address.
    chance: Rng  # For the cards and dice.
    policy_rng: Rng  # For the hidden state, and for the choices of a playout.
    legal: Legal  # Always those of the present state, so that checking an action costs little.
    if TYPE_CHECKING:
        row: Row
    else:
        row: Annotated[Array[Byte], _NOMINAL_BYTES]  # The game's state. Only its own size is allocated.


class Word(Record):
    """One word of a packed configuration, which may lie at any address."""

    value: Int64


_ENTRY_BYTES, _RULES_BYTES, _RNG_BYTES = (kind.dtype.itemsize for kind in (GameEntry, Rules, Rng))
_HEAD_BYTES = State.dtype.itemsize - _NOMINAL_BYTES
_entry_at, _rules_at, _state_at = record_at(GameEntry), record_at(Rules), record_at(State)
_new_word, _new_log, _new_scratch = on_stack(Word), on_stack(Log), on_stack(Scratch)
_new_outcome, _new_features, _new_wire = on_stack(Outcome), on_stack(Features), on_stack(Wire)


@inlined
def _rules_of(state: int) -> Rules:
    return _rules_at(_state_at(state).rules)


@compiled
def _word(packed: int, index: int) -> int:
    word = _new_word()
    copy_bytes(word, bytes_at(packed + 8 * index, 8), 8)
    return word.value


@compiled
def _is_undamaged(packed: int, words: int) -> bool:
    total = np.uint64(0)
    for index in range(Place.SEATS, words):
        factor = np.uint64(2 * (index - Place.SEATS) + 1) * np.uint64(CHECK_FACTOR)
        total += np.uint64(_word(packed, index)) * factor
    return bool(total == np.uint64(_word(packed, Place.CHECKSUM)))


@compiled
def _unpack_config(packed: int, words: int, config: int, config_words: int) -> bool:
    """Copies the runs into a config of zeros. Returns False if one lies outside either."""
    index = Place.RUNS + 0
    while index < words:
        run = _word(packed, index)
        place, length = run & ((1 << PLACE_BITS) - 1), run >> PLACE_BITS
        if length < 0 or place + length > config_words or index + 1 + length > words:
            return False
        size = 8 * length
        copy_bytes(bytes_at(config + 8 * place, size), bytes_at(packed + 8 * (index + 1), size), size)
        index += 1 + length
    return True


def open_among(games: int, packed: int, size: int) -> int:
    """`delve_open`, given the address of the library's list of games."""
    words = size // 8
    if packed == NULL or size % 8 or words < Place.RUNS or not _is_undamaged(packed, words):
        return NULL
    while _entry_at(games).layout not in (0, _word(packed, Place.LAYOUT)):
        games += _ENTRY_BYTES
    game = _entry_at(games)
    address = calloc(_RULES_BYTES + 8 * game.config_words, 1) if game.layout else NULL
    if address == NULL:
        return NULL
    rules = _rules_at(address)
    copy_bytes(rules, game.rules, _RULES_BYTES)
    rules.seats, rules.config = _word(packed, Place.SEATS), address + _RULES_BYTES
    if not _unpack_config(packed, words, rules.config, game.config_words):
        free(address)
        return NULL
    call(game.prepare, rules.config)
    return int(address)


def delve_close(rules: int) -> None:
    free(rules)


def delve_seats(rules: int) -> int:
    return _rules_at(rules).seats


@compiled
def _new_state(rules: int, seed: int) -> int:
    """Returns a state whose generators are started, and whose position is yet to be written."""
    state = NULL if rules == NULL else malloc(_HEAD_BYTES + _rules_at(rules).state_bytes)
    if state == NULL:
        return NULL
    new = _state_at(state)
    new.rules = rules
    start_search(new.chance, seed)
    start_search(new.policy_rng, int(np.int64(new.chance.streams[0])))
    return int(state)


@inlined
def _list_legal(state: int) -> None:
    legal = _state_at(state).legal
    legal.count = 0
    if calls.mover(_state_at(state).row) != NOBODY:
        calls.legal_actions(_rules_of(state), _state_at(state).row, legal)


def delve_sample(rules: int, observation: int, size: int, seed: int) -> int:
    if rules == NULL or observation == NULL or size != _rules_at(rules).state_bytes:
        return NULL
    known = bytes_at(observation, size)
    seat = calls.mover(known)
    state = _new_state(rules, seed) if 0 <= seat < _rules_at(rules).seats else NULL
    if state == NULL:
        return NULL
    calls.sample(_rules_at(rules), known, seat, _state_at(state).policy_rng, _state_at(state).row)
    _list_legal(state)
    return state


def delve_start(rules: int, seed_low: int, seed_high: int) -> int:
    state = _new_state(rules, seed_low)
    if state != NULL:
        chance, log = _state_at(state).chance, _new_log()
        log.listening = False
        start_match(chance, np.uint64(seed_low), np.uint64(seed_high))
        calls.setup(_rules_at(rules), _state_at(state).row, chance, log)
        _list_legal(state)
    return state


def delve_copy(state: int, seed: int) -> int:
    copy = _new_state(_state_at(state).rules, seed)
    if copy != NULL:
        legal = _state_at(state).legal
        copy_bytes(_state_at(copy).legal, legal, 8 + 2 * legal.count)
        calls.copy(_rules_of(state), _state_at(copy).row, _state_at(state).row)
    return copy


def delve_free(state: int) -> None:
    free(state)


def delve_mover(state: int) -> int:
    return calls.mover(_state_at(state).row)


@inlined
def _hand_over(source: Any, count: int, item_bytes: int, target: int, room: int) -> int:
    """Copies items to the caller's buffer, and returns their count. Refuses if they do not fit."""
    if count > room:
        return REFUSED
    copy_bytes(bytes_at(target, count * item_bytes), source, count * item_bytes)
    return count


def delve_legal_actions(state: int, actions: int, room: int) -> int:
    legal = _state_at(state).legal
    return _hand_over(legal.actions, legal.count, 2, actions, room)


@inlined
def _is_legal(state: int, action: int) -> bool:
    legal, found = _state_at(state).legal, False
    for index in range(legal.count):
        found |= legal.actions[index] == action
    return found


def delve_apply(state: int, action: int) -> int:
    if not _is_legal(state, action):
        return REFUSED
    log = _new_log()
    log.listening = False
    calls.apply(_rules_of(state), _state_at(state).row, action, _state_at(state).chance, log)
    _list_legal(state)
    return 0


@inlined
def _lend_generators(state: int, scratch: Scratch) -> None:
    scratch.log.listening = False
    copy_bytes(scratch.chance, _state_at(state).chance, _RNG_BYTES)
    copy_bytes(scratch.policy_rng, _state_at(state).policy_rng, _RNG_BYTES)


def delve_play_at_random(state: int) -> int:
    scratch = _new_scratch()
    _lend_generators(state, scratch)
    decisions = play_at_random(_rules_of(state), _state_at(state).row, scratch)
    _list_legal(state)
    return decisions


def delve_play_sensibly(state: int, turns: int) -> int:
    if turns < 0:
        return REFUSED
    scratch = _new_scratch()
    _lend_generators(state, scratch)
    play_by_policy(
        _rules_of(state), _state_at(state).row, scratch, min(turns, TO_THE_END) if turns else TO_THE_END
    )
    copy_bytes(_state_at(state).chance, scratch.chance, _RNG_BYTES)
    copy_bytes(_state_at(state).policy_rng, scratch.policy_rng, _RNG_BYTES)
    _list_legal(state)
    return 0


def delve_payoffs(state: int, payoffs: int, room: int) -> int:
    outcome = _new_outcome()
    calls.value(_rules_of(state), _state_at(state).row, outcome)
    return _hand_over(outcome.payoffs, _rules_of(state).seats, 8, payoffs, room)


@compiled
def _observe(state: int, seat: int) -> int:
    """Returns the address of a seat's observation, for the caller to free. NULL if there is no such seat."""
    rules = _rules_of(state)
    observation = malloc(rules.state_bytes) if 0 <= seat < rules.seats else NULL
    if observation == NULL:
        return NULL
    calls.observe(rules, _state_at(state).row, seat, bytes_at(observation, rules.state_bytes))
    return int(observation)


def delve_observation(state: int, seat: int, target: int, room: int) -> int:
    observation = _observe(state, seat)
    if observation == NULL:
        return REFUSED
    size = _rules_of(state).state_bytes
    written = _hand_over(bytes_at(observation, size), size, 1, target, room)
    free(observation)
    return written


def delve_features(state: int, seat: int, target: int, room: int) -> int:
    observation = _observe(state, seat)
    if observation == NULL:
        return REFUSED
    rules, features = _rules_of(state), _new_features()
    calls.features(rules, bytes_at(observation, rules.state_bytes), seat, features)
    free(observation)
    return _hand_over(features.values, features.count, 4, target, room)


def delve_view(state: int, seat: int, target: int, room: int) -> int:
    observation = _observe(state, seat)
    if observation == NULL:
        return REFUSED
    rules, wire = _rules_of(state), _new_wire()
    calls.write_view(rules, bytes_at(observation, rules.state_bytes), seat, wire)
    free(observation)
    return _hand_over(wire.content, wire.length, 1, target, room)


def delve_details(state: int, action: int, target: int, room: int) -> int:
    observation = _observe(state, calls.mover(_state_at(state).row)) if _is_legal(state, action) else NULL
    if observation == NULL:
        return REFUSED
    rules, wire = _rules_of(state), _new_wire()
    calls.write_action(rules, bytes_at(observation, rules.state_bytes), action, wire)
    free(observation)
    return _hand_over(wire.content, wire.length, 1, target, room)


EXPORTED: tuple[Callable[..., Any], ...] = (
    *(delve_close, delve_seats, delve_sample, delve_start, delve_copy, delve_free, delve_mover),
    *(delve_legal_actions, delve_apply, delve_play_at_random, delve_play_sensibly, delve_payoffs),
    *(delve_observation, delve_features, delve_view, delve_details),
)
"""These go into the library under their own names."""
