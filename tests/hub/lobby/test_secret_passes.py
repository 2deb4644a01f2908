"""The server passes for a person who has no card, and the others cannot tell that it did."""

import random
import time

import pytest
from scipy.stats import ks_2samp

from delve_games import Playthrough, load_game
from delve_hub.lobby import secret_passes
from delve_hub.lobby.secret_passes import PassDelays, is_automatic
from tests.hub.lobby.client import RANDOM, lobby_here, quick
from tests.server.remote import refused
from tests.support import wait_for


def first_question(*, has_card):
    """Returns a seed, the actions that lead to its first secret question, and the pass."""
    configuration = load_game("uncharted").configure()
    for seed in range(100):
        match = Playthrough(configuration, seed)
        while (action := configuration.game.secret_pass(configuration, match.state)) is None:
            match.apply(match.legal_actions()[0])
        if is_automatic(configuration, match.state) != has_card and len(match.actions) < 9:
            return seed, match.actions, action
    raise AssertionError("No seed gives that hand.")


def at_question(visitor, *, has_card, **fields):
    seed, actions, action = first_question(has_card=has_card)
    seats = visitor.friends(game="uncharted", seed=str(seed), **fields)
    for decision, earlier in enumerate(actions):
        began = time.monotonic()
        seats[seats[0].call("GetMatch").match.mover].call("Act", decision=decision, action=earlier)
    return *seats, {"decision": len(actions), "action": action}, began


@pytest.fixture
def visitor(tmp_path):
    with lobby_here(tmp_path, quick(pass_seconds=1e6)) as visitor:
        yield visitor


@pytest.mark.parametrize("has_card", [False, True])
def test_the_heroes_see_the_same_wait_and_the_same_clock_with_a_card_or_without(
    visitor, monkeypatch, has_card
):
    monkeypatch.setattr(secret_passes, "MAX_SECONDS", 0.5)
    heroes, overlord, passing, began = at_question(visitor, has_card=has_card, clock={"bank_seconds": 100})
    if has_card:
        assert not overlord.call("Act", **passing).repeated
    assert heroes.call("GetTurn", wait=True).turn.decision == passing["decision"] + 1
    assert time.monotonic() - began >= 0.5
    assert not heroes.status().HasField("take_back_to")
    assert overlord.status().HasField("take_back_to") == has_card
    match = visitor.arena.matches[heroes.table().match.id]
    assert match.progress.banks[1] == match.turn_starts[passing["decision"]].banks[1]


@pytest.mark.slow
@pytest.mark.parametrize("has_card", [False, True])
def test_only_the_overlord_learns_that_the_answer_is_automatic_and_the_heroes_can_still_take_back(
    visitor, has_card
):
    heroes, overlord, passing, _ = at_question(visitor, has_card=has_card)
    assert (overlord.latest_moment().is_automatic, heroes.latest_moment().is_automatic) == (
        not has_card,
        False,
    )
    with refused("FAILED_PRECONDITION", "turn of seat 1"):  # At once: a wait would show when the pass is due.
        heroes.call("Act", **passing)
    assert heroes.take_back().mover == heroes.number


def test_an_automatic_pass_is_made_after_a_restart(tmp_path):
    with lobby_here(tmp_path, quick(pass_seconds=1e6)) as visitor:
        heroes, _, passing, _ = at_question(visitor, has_card=False)
    with lobby_here(tmp_path) as again:
        visitor.move_to(again.target)
        assert heroes.call("GetTurn", wait=True).turn.decision == passing["decision"] + 1


@pytest.mark.slow
def test_against_built_in_bots_nothing_waits_and_take_back_skips_the_automatic_passes(visitor):
    seat = visitor.host(
        RANDOM, game="uncharted", setup="overlord", seed=str(first_question(has_card=False)[0])
    )
    chosen = []

    def choose_until_one_is_skipped():
        moment = seat.latest_moment()
        match = visitor.arena.matches[seat.first.match.id]
        if any(match.mover_at(at) == seat.number and at not in chosen for at in range(moment.decisions)):
            return True
        if moment.mover == seat.number and not moment.is_automatic:
            chosen.append(moment.decisions)
            seat.act()
        return False

    wait_for(choose_until_one_is_skipped)
    assert seat.take_back().decisions == chosen[-1]


@pytest.mark.parametrize("usual_seconds", [0.3, 2.0, 8.0])
def test_automatic_passes_take_as_long_as_the_persons_own(usual_seconds):
    person, chosen, automatic = random.Random(1), [], []
    for table in range(40):
        delays = PassDelays(2.0, random.Random(table))
        for question in range(30):
            delays.note_chosen(seconds := usual_seconds * person.lognormvariate(0, 0.5))
            if question >= 10:
                chosen.append(max(seconds, delays.hold()))
                automatic.append(delays.automatic())
    assert ks_2samp(chosen, automatic).statistic < 0.12
