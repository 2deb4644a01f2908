"""Whole games in Firefox, from the set-up form to the replay."""

import random
import re

import pytest

from tests.clients.web.firefox import firefox
from tests.support import wait_for

pytestmark = pytest.mark.slow

COLLECT_ERRORS = """
  localStorage["delve-arena.1.pace"] = '"instant"';
  window.errors = [];
  for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) {
    addEventListener(kind, (event) => {
      if (event.reason?.name !== "AbortError") errors.push(`${kind}: ${event.message ?? event.reason}`);
    });
  }
"""
CHOICES = """
  const all = [...document.querySelectorAll(".board [data-action]")];
  return [document.querySelector(".match").dataset.decisions, all.filter((one) => one.checkVisibility())];
"""
HOME, END, RIGHT = "\ue011", "\ue010", "\ue014"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as launched:
        yield launched


def text_of(browser, selector):
    return browser.run("return arguments[0].textContent", browser.find(selector))


def play_out(browser):
    """Clicks on the board until the end, and returns how often."""
    rng, played, moves = random.Random(1), -1, 0
    while True:
        match = browser.find(
            f".match[data-state=over], .match[data-state=turn]:not([data-decisions='{played}'])"
        )
        if browser.run("return arguments[0].dataset.state", match) == "over":
            return moves
        played, choices = browser.run(CHOICES)
        browser.click(rng.choice(choices))
        moves += 1


@pytest.mark.parametrize("game", ["fortune", "uncharted"])
def test_a_game_is_played_to_its_end_and_then_replayed(browser, site, game):
    browser.open("about:blank")
    browser.open(f"{site}#/new/{game}")
    browser.run(COLLECT_ERRORS)
    browser.click(browser.find("option[value='Random bot']"))
    if game == "uncharted":  # One hero in two zones makes a short game. With one zone, one move can end it.
        browser.click(browser.find("summary"))
        for _ in range(3):
            browser.click(browser.find("[data-field='options.heroes'] :checked"))
        browser.click(browser.find("[data-field='options.zones'] input"))
        browser.press(HOME)
        browser.press(RIGHT)
        assert wait_for(lambda: "2 changes" in text_of(browser, "summary"))
    browser.click(browser.find("form > button"))
    assert play_out(browser) > 1
    assert "random" in text_of(browser, "[aria-label=Result]")
    browser.click(browser.find(".match a[href^='#/replay/table']"))
    assert text_of(browser, ".position").startswith("Move 0 of")
    browser.press(END)
    assert wait_for(lambda: re.fullmatch(r"Move (\d+) of \1", text_of(browser, ".position")))
    assert browser.run("return errors") == []
