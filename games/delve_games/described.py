"""Reads a position that an app has described. Every field that it gives is used, or agrees with the rest."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from random import Random
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.text_format import MessageToString

from delve_games.buffers import NOBODY
from delve_games.errors import InputError
from delve_games.game import Configuration, Game
from delve_games.positions import require
from delve_games.records import Bytes

ROUNDING = 0.005
"""A chance may be given to two decimal places."""
SPARE_TRIES = 6
"""The completions that may be tried beyond those that are wanted, since some may prove impossible."""
_LONGEST_VALUE = 100


def read_positions(configuration: Configuration, view: Any, *, count: int = 1, seed: int = 0) -> list[Bytes]:
    """Returns the mover's observation in up to `count` completions of a view, and fills in its defaults.

    They all have the same legal actions. There is only one if the view leaves nothing open.

    Raises:
        InputError: if the position is impossible, is over, or has a field that contradicts the others.
    """
    game, dice, legal_actions = configuration.game, Random(seed), configuration.kernel.legal_actions
    game.complete_view(configuration, view)
    found: list[Bytes] = []
    refusals: list[InputError] = []
    while len(found) < count and len(refusals) <= SPARE_TRIES:
        completion = copy.deepcopy(view)
        game.sample_view(configuration, completion, dice)
        if completion == view:
            return [_read(configuration, view)]
        try:
            observation = _read(configuration, completion)
            require(
                not found or legal_actions(observation) == legal_actions(found[0]),
                "it leaves open what the mover may do",
            )
            found.append(observation)
        except InputError as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found if len({observation.tobytes() for observation in found}) > 1 else found[:1]


def _read(configuration: Configuration, view: Any) -> Bytes:
    """A view need not say whose it is. It must be the mover's, so each seat is tried."""
    game, refusals = configuration.game, {}
    mover = getattr(view, "mover", 0)
    for seat in range(configuration.seats):
        try:
            observation = game.read_view(configuration, view, seat)
        except InputError as refusal:
            refusals[seat] = refusal
            continue
        if (mover := configuration.kernel.mover(observation)) == NOBODY:
            raise InputError("The game is over, so there is no move to make.")
        if mover == seat:
            _check_message(game, view, configuration.view(observation, seat), "")
            return observation
    if len(refusals) < configuration.seats:
        raise InputError(
            f"Seat {mover} must act, so give the position as that seat sees it. {refusals[mover]}"
        )
    raise refusals.get(mover, refusals[0])


def _check_message(game: Game, given: Message, found: Message, prefix: str) -> None:
    """Compares each field that was `given` with the game's own view of the position that it read."""
    for field, value in given.ListFields():
        where, expected = prefix + field.name, getattr(found, field.name)
        if field.is_repeated:
            _check_list(game, field, list(value), list(expected), where)
        elif field.message_type and field.name not in game.exact_fields:
            # An empty message says nothing, unless it stands for the item whose id is 0.
            if _has_id(field) and not found.HasField(field.name):
                raise _contradiction(field, where, value, None)
            _check_message(game, value, expected, f"{where}.")
        elif field.has_presence and not found.HasField(field.name):
            raise _contradiction(field, where, value, None)
        elif not _is_same(value, expected):
            raise _contradiction(field, where, value, expected)


def _check_list(game: Game, field: FieldDescriptor, given: list[Any], found: list[Any], where: str) -> None:
    if field.name in game.exact_fields:
        agrees = _without_final_zeros(given) == _without_final_zeros(found)
    elif field.name in game.partial_lists:
        agrees = all(given.count(item) <= found.count(item) for item in given[: len(found) + 1])
    elif not field.message_type:
        agrees = sorted(given) == sorted(found)
    elif field.message_type.GetOptions().map_entry:
        agrees = set(given) <= set(found)
    else:
        by_id = _has_id(field)
        items = {item.id if by_id else index: item for index, item in enumerate(found)}
        for index, item in enumerate(given):
            if (counterpart := items.get(item.id if by_id else index)) is None:
                raise _contradiction(field, f"{where}[{index}]", item, None)
            _check_message(game, item, counterpart, f"{where}[{index}].")
        return
    if not agrees:
        raise _contradiction(field, where, given, found)


def _has_id(field: FieldDescriptor) -> bool:
    return field.message_type is not None and "id" in field.message_type.fields_by_name


def _is_same(given: object, found: Any) -> bool:
    return math.isclose(given, found, abs_tol=ROUNDING) if isinstance(given, float) else bool(given == found)


def _without_final_zeros(items: Sequence[Any]) -> Sequence[Any]:
    return items[: max((index + 1 for index, item in enumerate(items) if item != 0), default=0)]


def _contradiction(field: FieldDescriptor, where: str, given: object, found: object) -> InputError:
    said, meant = (_in_words(field, value)[:_LONGEST_VALUE] for value in (given, found))
    return InputError(
        f"This position contradicts itself: {where} is {said}, but the other fields and the options make it "
        f"{meant}. Correct what it follows from, or leave it out."
    )


def _in_words(field: FieldDescriptor, value: Any) -> str:
    if value is None:
        return "absent"
    if isinstance(value, list):
        return f"[{', '.join(_in_words(field, item) for item in value[:_LONGEST_VALUE])}]"
    if isinstance(value, Message):
        return f"{{{MessageToString(value, as_one_line=True)}}}"
    if field.enum_type and value in field.enum_type.values_by_number:
        return str(field.enum_type.values_by_number[value].name)
    return f"{value:.3g}" if isinstance(value, float) else str(value).lower()
