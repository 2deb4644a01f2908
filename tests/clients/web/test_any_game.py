"""Games that the page knows nothing about, played from their picture or their text."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients.accessibility import violations
from tests.clients.games import ENVELOPES, NOUGHTS
from tests.clients.web.visitor import PHONE, web_server
from tests.games.tiny.registration import FOLDER


@pytest.fixture(scope="module")
def own_games(tmp_path_factory):
    flags = f"--game={NOUGHTS}", f"--game={ENVELOPES}", f"--tables={tmp_path_factory.mktemp('tables')}"
    with web_server(*flags, env={"PYTHONPATH": str(FOLDER)}) as (address, _):
        yield address


def rows_of(picture):
    return [row[2:] for row in picture.get_attribute("alt").splitlines()[1:]]


@pytest.mark.slow
def test_a_picture_is_played_by_its_shapes_with_hints_and_a_replay_and_runs_no_script(own_games, visit):
    ada = visit(own_games)
    page, loaded = ada.page, []
    page.on("request", lambda request: loaded.append(request.url))
    expect(ada.region("Noughts & <b>crosses</b>")).to_contain_text("Get three of your marks")
    ada.start("noughts", 1801, extra="script")
    assert ada.has_turn()
    picture = page.locator(".ge-picture img")
    page.wait_for_function("() => document.querySelector('.ge-picture img').naturalWidth > 0")
    assert violations(page) == []
    ada.click(ada.button("Hint"))
    expect(page.locator(".ge-picture [data-mark=best]").first).to_be_visible()

    # A click where the image shows a square takes that square, and one on a full square takes nothing.
    for is_free in (True, False):
        squares = " ".join(rows_of(picture)).split()
        square = next(at for at, mark in enumerate(squares) if (mark == ".") == is_free)
        assert page.locator(f".ge-picture g[data-action='{square}']").count() == is_free
        if is_free:
            box = picture.bounding_box()
            across, down = ((index + 0.5) / 3 for index in (square % 3, square // 3))
            page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])
            ada.played = ada.decision
            assert ada.has_turn()
            assert " ".join(rows_of(picture)).split()[square] == "XO"[ada.played % 2]
    while ada.has_turn():
        ada.move()
    expect(ada.region("Chances of winning").get_by_role("img")).to_be_visible()
    final = rows_of(picture)

    ada.click(ada.link("Replay"))
    expect(ada.heading).to_have_text("Replay")
    assert rows_of(picture) == [". . ."] * 3
    ada.click(ada.button("End"))
    expect(ada.region("Choices")).to_have_text("The match is over.")
    assert rows_of(picture) == final
    assert page.evaluate("window.hasRun") is None
    assert page.locator(".board script, .board image, .board [onclick]").count() == 0
    assert not [address for address in loaded if address.endswith("loaded-by-the-picture.png")]


@pytest.mark.slow
def test_a_game_with_messages_of_its_own_is_played_by_its_picture(own_games, visit):
    ada = visit(own_games)
    ada.start("tiny", 1804, hands="1")
    assert ada.has_turn()
    picture = ada.page.locator(".ge-picture img")
    expect(picture).to_have_attribute("alt", re.compile(r"^Dice: (\d -|- \d) -$"))
    ada.click(ada.page.locator(".ge-picture circle[data-action='1']"))
    expect(picture).to_have_attribute("alt", re.compile(r"^Dice: \d \d -$"))


@pytest.mark.slow
def test_a_picture_that_cannot_be_drawn_gives_way_to_the_text(own_games, visit):
    ada = visit(own_games)
    ada.start("noughts", 1802, extra="broken")
    expect(ada.page.get_by_text("picture cannot be drawn")).to_be_visible()
    expect(ada.page.locator(".ge-text")).to_contain_text("a b c")
    assert ada.play_out() >= 2


@pytest.mark.slow
def test_a_mistake_in_the_game_is_shown_and_nobody_has_won(own_games, visit):
    ada = visit(own_games)
    ada.start("noughts", 1803, extra="mistake")
    ada.play_out()
    expect(ada.heading).to_have_text("The match is abandoned")
    expect(ada.page.locator(".explanation")).to_contain_text("no third mark")
    expect(ada.button("Play again")).to_be_visible()
    assert ada.link("Replay").count() == ada.page.get_by_role("list", name="Result").count() == 0


@pytest.mark.slow
def test_a_game_that_cannot_be_searched_offers_no_levels_hints_or_review(own_games, visit):
    ada = visit(f"{own_games}#/new/envelopes", viewport=PHONE)
    page = ada.page
    expect(page.get_by_label("Player 2").locator("option")).to_have_text(["A friend", "Random bot"])
    page.goto(own_games)
    ada.click(ada.button("Play Envelopes"))
    assert ada.has_turn()
    expect(ada.button("Hint")).to_be_hidden()
    expect(page.locator(".ge-text")).to_contain_text("<i>[bold]")
    expect(page.get_by_text("And 100 more")).to_be_visible()
    assert ada.fits()

    secret = re.search(r"\d+", page.locator(".ge-text").inner_text())[0]
    page.get_by_label("Find one of 500 choices").fill(secret)
    expect(ada.actions).to_have_text([f"Bid {secret}"])
    ada.move()
    assert not ada.has_turn()
    expect(page.get_by_role("list", name="Result")).to_contain_text("0.5 points")
    expect(ada.region("Chances of winning")).to_have_count(0)
    ada.click(ada.link("Replay"))
    page.get_by_label("Seen by").select_option("A spectator")
    expect(page.locator(".ge-text")).to_contain_text("The sums are secret.")
    ada.click(ada.button("Play on from here"))
    expect(ada.heading).to_have_text("Your turn")
