"""axe-core's rules hold on each screen and dialog. The league and the report are checked apart."""

import pytest
from playwright.sync_api import expect

from tests.clients.accessibility import violations
from tests.clients.web.options_form import fill_options
from tests.clients.web.visitor import web_server

pytestmark = pytest.mark.slow


@pytest.fixture
def audit():
    """Checks a screen, once an element is on it. The test fails at its end, with all that was found."""
    found = []

    def check(name, visitor, ready):
        expect(ready.first).to_be_visible()
        found.extend(f"{name}, {line}" for line in violations(visitor.page))

    yield check
    assert not found, "\n".join(found)


def audit_dialog(audit, visitor, opener):
    visitor.click(visitor.button(opener))
    audit(opener, visitor, dialog := visitor.page.get_by_role("dialog"))
    visitor.page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)


def test_the_screens_before_a_match(visit, site, audit):
    ada = visit(f"{site}#/new/uncharted")
    expect(ada.button("Start")).to_be_visible()
    fill_options(ada.page, heroes=["Wizard", "Elf"])
    audit("Uncharted's set-up", ada, ada.page.get_by_role("slider"))
    ada.page.goto(f"{site}#/new/fortune")
    expect(ada.page.get_by_label("Your character")).to_be_visible()
    fill_options(ada.page, characters=["Knight", "Knight"])
    audit("Fortune's set-up", ada, ada.page.locator(".problem"))
    ada.page.goto(f"{site}#/join/wrong")
    audit("A wrong code", ada, ada.page.locator(".problem"))
    ada.create_table("fortune", against="A friend")
    audit("The waiting room", ada, code := ada.page.locator(".chairs code"))
    ada.page.goto(f"{site}#/join/{code.inner_text()}")
    audit("An invitation", ada, ada.button("Take the seat"))
    ada.page.goto(f"{site}#/")
    audit("Home", ada, ada.region("Your tables"))
    ada.page.goto(f"{site}#/nowhere")
    audit("An error", ada, ada.link("Back to the games"))


@pytest.mark.parametrize(("game", "seed"), [("fortune", 61), ("uncharted", 62)])
def test_the_screens_of_a_match(visit, site, audit, game, seed):
    ada = visit(site)
    expect(ada.heading).to_be_visible()
    ada.start(game, seed, clock={"bankSeconds": 1200})
    assert ada.has_turn()
    audit("The first turn", ada, ada.actions)
    for _ in range(3):
        ada.move()
    assert ada.has_turn()
    ada.click(ada.button("Hint"))
    audit("A hint", ada, ada.page.locator("ol.hints"))
    if game == "fortune":
        for opener in ("Rules", "Share", "Resign"):
            audit_dialog(audit, ada, opener)
    ada.resign()
    audit("The result", ada, ada.page.locator(".review .plot"))
    ada.click(ada.link("Replay"))
    audit("The replay", ada, ada.page.locator(".position"))
    if game == "fortune":
        ada.click(ada.link("Replays"))
        audit("Replays", ada, ada.region("Your matches").get_by_role("link"))


def test_the_dialog_that_asks_for_a_token(visit, audit, tmp_path):
    (tokens := tmp_path / "tokens").write_text("a-token-that-is-long-enough\n")
    with web_server(f"--tokens={tokens}") as (site, _):
        ada = visit(site)
        ada.click(ada.button("Play Dungeon of Fortune"))
        audit("The token", ada, ada.page.get_by_role("dialog"))
