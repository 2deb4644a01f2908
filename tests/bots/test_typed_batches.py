"""Turns that are decoded together must equal those that protobuf decodes one by one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1.fortune_pb2 import FortuneView
from delve_bots import Turn
from delve_bots.sdk.typed_batches import DECODED_TOGETHER, TypedBatch
from delve_games import InputError

ACTIONS = st.lists(st.integers(0, 2**32 - 1), min_size=1, max_size=200)
FLEE_CHANCES = st.sampled_from([0.0, 0.25, 0.5])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.tuples(FLEE_CHANCES, ACTIONS), min_size=1, max_size=5), st.integers(1, 2 * DECODED_TOGETHER)
)
def test_each_turn_keeps_its_own_view_and_actions_even_beside_an_empty_view(kinds, copies):
    wanted = [(FortuneView(flee_chance=chance), tuple(actions)) for chance, actions in kinds] * copies
    response = pb.PlayResponse()
    for number, (view, actions) in enumerate(wanted, 1):
        response.turns.turns.add(id=number, game="fortune", legal_actions=actions).view.Pack(view)
    batch = TypedBatch(response.SerializeToString())
    turns = [Turn(None, batch, index, *parts) for index, parts in enumerate(batch.views_and_actions())]
    assert [(turn.view, tuple(turn.legal_actions)) for turn in turns] == wanted
    assert (len(batch), batch.first.id, batch.messages) == (len(wanted), 1, response.turns.turns[:])


def test_a_response_of_another_kind_has_no_turns():
    assert not TypedBatch(pb.PlayResponse(endings=pb.Endings(endings=[pb.Ending()])).SerializeToString())


def test_a_game_whose_messages_are_missing_is_a_problem_only_when_the_view_is_read():
    view = {"type_url": "type.googleapis.com/marbles.View", "value": b"\x08\x01"}
    turn = Turn.from_message(pb.Turn(game="marbles", legal_actions=[3, 300], view=view), None)
    assert turn.legal_actions == [3, 300]
    with pytest.raises(InputError, match="marbles"):
        _ = turn.view
