"""The set-up form, join codes and the home screen, in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.clients.web.options_form import fill_options, option_field
from tests.clients.web.visitor import PHONE


def started_options(visitor):
    """Presses Start, and returns the options of the match that the server made."""
    with visitor.page.expect_response(re.compile("GetConfiguration")) as answered:
        visitor.click(visitor.button("Start"))
    return json.loads(answered.value.json()["configuration"]["optionsJson"])


@pytest.mark.slow
def test_each_kind_of_option_reaches_the_match(visit, site):
    ada = visit(f"{site}#/new/uncharted", viewport=PHONE)
    expect(ada.button("Start")).to_be_visible()
    wanted = {"heroes": ["Wizard", "Dwarf"], "hero_levels": [1, 3], "zones": 2, "level_caps": False}
    fill_options(ada.page, **wanted)
    expect(option_field(ada.page, "hero_levels").get_by_label("Dwarf")).to_have_value("3")
    assert "_" not in ada.page.locator("form").inner_text()
    assert ada.page.locator("details").get_by_role("textbox").count() == 0
    assert ada.fits()
    assert wanted.items() <= started_options(ada).items()


@pytest.mark.slow
def test_a_problem_stands_beside_its_field_until_it_is_mended(visit, site):
    ada = visit(f"{site}#/new/fortune")
    expect(ada.button("Start")).to_be_visible()
    fill_options(ada.page, characters=["Knight", "Knight"])
    problem = option_field(ada.page, "characters").get_by_role("alert")
    expect(problem).to_contain_text("2 different characters")
    ada.page.locator("summary").click()
    ada.click(ada.button("Start"))
    expect(option_field(ada.page, "characters").get_by_role("switch")).to_be_focused()
    expect(problem).to_be_visible()
    fill_options(ada.page, characters=["Knight", "Rogue"])
    expect(problem).to_have_count(0)
    ada.page.get_by_label("Your character").select_option("Rogue")
    expect(ada.page.locator(".problem")).to_contain_text("Rogue")
    ada.page.get_by_label("Your character").select_option("Knight")
    assert started_options(ada)["characters"] == ["Knight", "Rogue"]


@pytest.mark.slow
def test_the_form_says_who_will_be_the_overlord(visit, site):
    ada = visit(f"{site}#/new/uncharted")
    summary = ada.page.locator(".table-summary")
    ada.page.get_by_role("radio", name="3", exact=True).check()
    ada.page.get_by_label("Player 3").select_option("Random bot")
    expect(summary).to_contain_text("Heroes: you and normal. Overlord: random.")
    expect(summary).to_contain_text("Not rated")
    ada.page.get_by_label("As the Overlord").check()
    expect(summary).to_contain_text("Overlord: you.")


@pytest.mark.slow
def test_the_server_alone_judges_a_name(visit, site):
    ada = visit(f"{site}#/new/fortune?with=friend")
    name = ada.page.get_by_label("Your name")
    name.fill("a" * 65)
    ada.click(ada.button("Start"))
    expect(name).to_have_accessible_description(re.compile("64"))
    expect(name).to_be_focused()
    name.fill("")
    ada.page.keyboard.insert_text(wanted := "山田\u3000花子" + "👩\u200d🚀" * 15)  # 80 UTF-16 units.
    ada.click(ada.button("Start"))
    expect(ada.page.locator(".chairs bdi")).to_have_js_property("textContent", wanted)


@pytest.mark.slow
def test_a_wrong_code_is_refused_where_it_can_be_corrected(visit, site):
    ada = visit(site)
    ada.create_table("fortune", against="A friend", name="Ada")
    code = ada.page.locator(".chairs code").inner_text()
    wrong = code[:-1] + ("2" if code[-1] != "2" else "3")
    for address, label in [(site, "Have a friend's code?"), (f"{site}#/join/{wrong}", "Your code")]:
        bob = visit(address, viewport=PHONE)
        field = bob.page.get_by_label(label)
        if address == site:
            field.fill(wrong)
            bob.click(bob.button("Join"))
        expect(field).to_have_accessible_description(re.compile("code"))
        expect(field).to_have_value(wrong)
        expect(field).to_be_focused()
        assert bob.page.get_by_text("A seat is kept").count() == 0
        field.fill(code.lower())
        bob.click(bob.button("Join"))
        expect(bob.page.get_by_text("Ada invites you to Dungeon of Fortune.")).to_be_visible()


@pytest.mark.slow
def test_a_cleared_table_leaves_no_dead_button(visit, site):
    ada = visit(f"{site}#/new/fortune?with=friend")
    ada.page.get_by_role("radio", name="3", exact=True).check()
    ada.page.get_by_label("Player 3").select_option("A friend")
    ada.click(ada.button("Start"))
    expect(codes := ada.page.locator(".chairs code")).to_have_count(2)
    links = [f"{site}#/join/{code}" for code in codes.all_inner_texts()]
    seated, slow = map(visit, links)
    seated.click(seated.button("Take the seat"))
    expect(seated.button("Leave the table")).to_be_visible()
    seated.click(seated.link("Play"))
    expect(seated.link("Back to your last table")).to_be_visible()
    expect(slow.button("Take the seat")).to_be_visible()
    ada.click(ada.button("Clear the table"))
    expect(ada.button("Play Dungeon of Fortune")).to_be_visible()

    slow.click(slow.button("Take the seat"))
    seated.page.reload()
    expect(seated.button("Play Dungeon of Fortune")).to_be_visible()
    assert seated.page.locator("a[href^='#/table']").count() == 0
    seated.page.goto(links[0])
    for friend in (slow, seated):
        expect(friend.page.get_by_label("Your code")).to_have_attribute("aria-invalid", "true")
        assert friend.button("Take the seat").count() == 0


@pytest.mark.slow
def test_a_list_crowns_those_who_won_and_not_the_first_of_a_beaten_party(visit, site):
    row = """async (seats) => {
      const { resultLink } = await import("./parts/match-list.js");
      return resultLink(seats, "#", "").textContent;
    }"""
    page = visit(site).page
    stayed = {"name": "Ada", "rank": 1, "points": 0, "forfeit": "FORFEIT_UNSPECIFIED"}
    left = {"name": "Bob", "rank": 2, "points": 0, "forfeit": "FORFEIT_RESIGNED", "won": False}
    rows = [page.evaluate(row, [stayed | {"won": won}, left]).split() for won in (True, False)]
    assert rows == [["Winner:", "Ada", "Bob", "resigned"], ["Ada", "Bob", "resigned"]]
