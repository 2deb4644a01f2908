"""The seeded matches on which the boards are tested, and ways to read them."""

from delve_games.results import Departure
from tests.clients.web.board_host import (
    ToldMatch,
    seeded_match,
)

SEED = 5
MATCHES = {
    "fortune for two": ("fortune", 2, 0, {}),
    "fortune with scrolls": ("fortune", 3, 2, {"scrolls": True}),
    "fortune for six": ("fortune", 6, 5, {}),
    "fortune watched": ("fortune", 4, None, {}),
    "the heroes": ("uncharted", 2, 0, {}),
    "the overlord": ("uncharted", 2, 1, {"level_caps": False}),
    "the invisible overlord": ("uncharted", 1, 0, {"choose_facing": True, "hero_levels": "5", "zones": 3}),
    "shared heroes": ("uncharted", 5, 3, {"zones": 2}),
    "uncharted watched": ("uncharted", 3, None, {"heroes": "Elf,Wizard", "zones": 2}),
}


def match_called(name):
    game, seats, seat, options = MATCHES[name]
    return seeded_match(game, seats, seat, SEED, **options)


def actions_of(turn, kind):
    """The turn's actions of one kind, with their details."""
    pairs = zip(turn["legalActions"], turn["details"], strict=True)
    return {action: details for action, details in pairs if details["kind"] == f"KIND_{kind}"}


def choices_of(turn):
    return {choice["action"]: choice for choice in turn["prompt"]["choices"]} if turn else {}


def count_listed(turn):
    return sum(not choice["onBoardOnly"] for choice in choices_of(turn).values())


def events_of(moment, kind):
    return [sent["event"] for sent in moment["events"] if sent.get("event", {}).get("kind") == f"KIND_{kind}"]


def focused(page, key="action"):
    return page.evaluate("(key) => document.activeElement.dataset[key]", key)


def square_under(page, selector):
    """The square of the map that an element stands on."""
    left, top = page.locator(selector).evaluate(
        "(piece) => ['--left', '--top'].map((name) => Number(piece.style.getPropertyValue(name)))"
    )
    return {"x": left, "y": top}


def with_departure(name, seat, forfeit):
    match = match_called(name)
    return ToldMatch(match.configuration, SEED, match.actions, match.seat, [Departure(10, seat, forfeit)])
