"""A position looks the same however it was reached, and its address leads back to it."""

import random
import re

import pytest
from playwright.sync_api import expect

from tests.clients.web.visitor import PHONE

MATCHES = {
    "fortune": ("fortune", 31, {}),
    "uncharted": ("uncharted", 32, {"hero_levels": "5"}),
    "the invisible overlord": ("uncharted", 33, {"hero_levels": "5", "setup": "together", "guests": []}),
}
PICTURE = """async () => {
  for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
  // A replay's log also shows the decisions' numbers, by a class of the list.
  const markup = document.querySelector(".board").outerHTML + document.querySelector(".log").innerHTML;
  return markup.replaceAll("><", ">\\n<");
}"""
SKIP_UNTIL_ASKED = """(past) => {
  document.querySelector("[aria-keyshortcuts=Space]").click();
  const { state, decisions } = document.querySelector(".match").dataset;
  return state === "over" || (state === "turn" && Number(decisions) > past);
}"""
TURNS = 6


def picture(visitor):
    visitor.page.mouse.move(0, 0)
    return visitor.page.evaluate(PICTURE).splitlines()


def set_pace(visitor, pace):
    visitor.page.get_by_label("Pace").select_option(pace)


def show_replay(visitor, address):
    visitor.page.goto(address)
    visitor.page.reload()
    visitor.page.locator(".review .plot").wait_for()


@pytest.mark.slow
@pytest.mark.parametrize("match", MATCHES)
def test_a_position_has_one_picture(visit, site, match):
    game, seed, options = MATCHES[match]
    ada, rng = visit(site), random.Random(2)
    page = ada.page
    ada.start(game, seed, **options)
    assert ada.has_turn()
    watcher, watched = visit(page.url), {}

    for turn in range(TURNS):
        played, decision, choice = picture(ada), ada.decision, rng.randrange(ada.actions.count())
        expect(watcher.page.locator(".match")).to_have_attribute("data-decisions", str(decision))
        watched[decision] = picture(watcher)
        if turn % 3 == 2:
            page.reload()
            assert ada.has_turn()
            assert picture(ada) == played, "after a reload"
        ada.move(choice)
        assert ada.has_turn()
        following = picture(ada)
        ada.take_back(decision)
        assert picture(ada) == played, "after a take back"
        set_pace(ada, "slow")
        ada.move(choice)
        page.wait_for_function(SKIP_UNTIL_ASKED, arg=decision)
        assert ada.has_turn()
        assert picture(ada) == following, "after skipping"
        set_pace(ada, "instant")
    ada.resign()
    at_the_end = picture(ada)

    replay = page.url.replace("#/table", "#/replay/table")
    show_replay(ada, replay)
    position, seen_by = page.locator(".position"), page.get_by_label("Seen by")
    stepped = {}
    while len(stepped) <= max(watched):
        decision = len(stepped)
        assert position.inner_text().startswith(f"Move {decision} ")
        stepped[decision] = picture(ada)
        page.keyboard.press("ArrowRight")
    mistakes = {int(item.get_attribute("data-decision")) for item in page.locator("[data-decision]").all()}
    for decision in watched.keys() - mistakes:
        assert stepped[decision] == watched[decision], "as it was watched"

    for decision in rng.sample(range(max(stepped)), 3):
        page.get_by_role("slider").fill(str(decision + 1))
        page.keyboard.press("ArrowLeft")
        assert picture(ada) == stepped[decision], "after a step back"
        page.keyboard.press("Home")
        page.get_by_role("slider").fill(str(decision))
        assert picture(ada) == stepped[decision], "after a jump"
        seen_by.select_option(index=1)
        expect(page).to_have_url(address := f"{replay}?seat=0&decision={decision}")
        show_replay(watcher, address)
        assert picture(ada) == picture(watcher), "by a link, and after a change of seat"
        seen_by.select_option(index=0)
        expect(page).to_have_url(f"{replay}?decision={decision}")
        assert picture(ada) == stepped[decision], "after a change of seat, and back"

    show_replay(ada, f"{replay}?seat=0")
    page.keyboard.press("Space")
    expect(position).to_have_text(re.compile(r"Move (\d+) of \1$"))
    expect(ada.button("Play")).to_be_visible()
    assert picture(ada) == at_the_end, "after the replay has played"
    expect(page).to_have_url(re.compile("moment="))
    show_replay(watcher, page.url)
    assert picture(watcher) == at_the_end, "by a link to a resignation"


@pytest.mark.slow
def test_the_address_follows_a_playing_replay_and_keys_work_after_a_click(visit, site):
    ada = visit(site)
    page, position = ada.page, ada.page.locator(".position")
    ada.stop_time()
    ada.start("fortune", 34)
    for _ in range(10):
        ada.move()
    ada.resign()
    ada.click(ada.link("Replay"))
    expect(position).to_contain_text("Move 0 ")
    ada.press("End")
    expect(position).to_have_text(re.compile(r"Move (\d+) of \1$"))

    ada.click(ada.button("Start"))
    ada.button("Forward").dblclick()
    expect(position).to_contain_text("Move 2 ")
    ada.click(page.get_by_label("Seen by"))
    page.keyboard.press("Escape")
    ada.press("ArrowLeft")
    expect(position).to_contain_text("Move 1 ")
    ada.click(ada.button("Forward"))
    ada.press("Space")
    for _ in range(2):
        page.clock.run_for(200)
        shown, linked = (
            int(re.search(r"(?:Move |decision=)(\d+)", text)[1])
            for text in (position.inner_text(), page.evaluate("location.hash"))
        )
        assert 0 <= shown - linked <= 2 < linked
    expect(ada.button("Pause")).to_be_visible()
    expect(page.locator(".log p").last).to_be_in_viewport(ratio=0.9)


@pytest.mark.slow
def test_the_invisible_overlord_moves_one_step_at_a_time(visit, site):
    ada = visit(site, pace="slow", viewport=PHONE)
    page = ada.page
    ada.stop_time()
    ada.start("uncharted", 35, setup="together", guests=[])
    assert ada.has_turn()
    match, logs = page.locator(".match"), []
    while "Overlord" not in ada.heading.inner_text():
        ada.move(-1)
        page.locator(f".match:not([data-state=busy], [data-decisions='{ada.played}'])").wait_for()
    while match.get_attribute("data-state") != "turn":
        logs.append(len(ada.log()))
        page.clock.run_for(1000)
    assert len(set(logs)) > 1
    assert logs == sorted(logs)
    assert ada.has_turn()
