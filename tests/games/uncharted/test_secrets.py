"""Two matches on a real server that differ only in a secret give the other side the same bytes."""

import itertools
import re

import grpc
import pytest

from delve_bots import Client
from delve_games.uncharted.actions import ACTION_COUNT, PASS
from tests.server.remote import RemoteMatch
from tests.support import released_set

RELEASED_TEXT = released_set("uncharted").read_text(encoding="utf-8")
HEROES, OVERLORD, DECISIONS = 0, 1, 60


def with_goal(goal):
    return re.sub(r'goal = "\w+"', f'goal = "{goal}"', RELEASED_TEXT)


def with_hand_mostly_of(card):
    scarce = re.sub(r"copies = \d+", "copies = 1", RELEASED_TEXT)
    return re.sub(rf'("{card}".*copies = )1', r"\g<1>40", scarce)


def anonymous(message):
    """Leaves out what names the match and its component set."""
    for field in ("id", "match_id", "configuration_id"):
        if field in message.DESCRIPTOR.fields_by_name:
            message.ClearField(field)
    return message.SerializeToString(deterministic=True)


def all_that_is_heard(stub, components, seat):
    """Returns a seat's turns, errors and events, and a spectator's events, up to a fixed decision."""
    table = RemoteMatch(stub, game="uncharted", components_toml=components, seed="11")
    heard = []
    for _ in range(DECISIONS):
        turn = table.turn()
        with pytest.raises(grpc.RpcError) as refusal:
            table.call("Act", table.tokens[seat], decision=turn.decision, action=ACTION_COUNT - 1)
        heard += [refusal.value.details().replace(table.id, ""), anonymous(table.match)]
        heard += [anonymous(table.turn())] if turn.seat == seat else []
        if turn.seat == OVERLORD and PASS in turn.legal_actions:
            table.act(lambda _: PASS)  # A card that he played would be no secret.
        else:
            table.act()
    table.call("Resign", table.tokens[HEROES])
    seen = [table.call("Watch", table.tokens[seat], seat=seat), table.call("Watch")]
    streams = [itertools.takewhile(lambda event: event.HasField("event"), events) for events in seen]
    own, public = ([anonymous(event) for event in events] for events in streams)
    assert len(own) > len(public) > DECISIONS / 2
    return heard + own, public


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sets", "holder", "other"),
    [
        ([with_goal("plunder"), with_goal("kill_boss")], HEROES, OVERLORD),
        ([with_hand_mostly_of("Interrupt"), with_hand_mostly_of("Press On")], OVERLORD, HEROES),
    ],
    ids=["goal", "hand"],
)
def test_turns_errors_and_replayed_events_tell_a_secret_to_its_holder_alone(server, sets, holder, other):
    with Client(server) as client:
        first, second = (all_that_is_heard(client.stub, components, other) for components in sets)
        assert first == second
        first, second = (all_that_is_heard(client.stub, components, holder) for components in sets)
        assert first[0] != second[0]
