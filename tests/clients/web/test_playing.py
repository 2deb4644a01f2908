"""Whole matches through the page, in a real browser."""

import json
import re
import signal
import urllib.parse

import pytest
from playwright.sync_api import Error, expect

from delve_games import Replay
from delve_games.playback import verify
from tests.clients.web.visitor import PHONE, web_server

MARKUP = "<img src=x onerror=alert(1)> & <b>co"
RESULT = re.compile("You win!|You lose|It is a draw|You come|You share")


def two_friends(visit, site, game="fortune", **options):
    host = visit(site, **options)
    host.create_table(game, against="A friend", name=MARKUP)
    invitation = host.page.get_by_label("The link to seat").input_value()
    assert host.fits()
    friend = visit(invitation, **options)
    friend.page.get_by_label("Your name").fill("Zoë 龍")
    friend.button("Take the seat").click()
    friend.page.locator(".match").wait_for()
    return host, friend, invitation


@pytest.mark.slow
def test_one_click_starts_fortune_which_is_played_to_its_end_and_then_reviewed(visit, site, tmp_path):
    ada = visit(site)
    page = ada.page
    ada.button("Play Dungeon of Fortune").click()
    ada.move(1)  # Going home with nothing is a mistake.
    assert ada.play_out() > 3
    expect(ada.heading).to_have_text(RESULT)
    table, log = page.url, ada.log()

    mistake = ada.region("Chances of winning").get_by_role("button").first
    decision = int(mistake.get_attribute("data-decision"))
    mistake.click()
    expect(page.locator(".position")).to_contain_text(f"Move {decision} of")
    expect(page.locator(".mistakes [aria-current=true]")).to_have_attribute("data-decision", str(decision))
    at_the_mistake = ada.log()
    ada.click(page.get_by_role("button", name="Play on from here, before mistake 1"))
    expect(page.locator(".match[data-state=turn]")).to_have_attribute("data-decisions", str(decision))
    assert page.url != table
    assert ada.log() == at_the_mistake
    page.go_back()
    expect(page.locator(".position")).to_contain_text(f"Move {decision} of")
    page.keyboard.press("End")
    expect(page.locator(".position")).to_have_text(re.compile(r"Move (\d+) of \1$"))
    assert ada.log() == log
    page.keyboard.press("ArrowLeft")
    assert 0 < len(ada.log()) < len(log)

    page.get_by_label("Seen by").select_option("normal")
    expect(page.locator(".legend")).to_have_text("normal")

    with page.expect_download() as saving:
        ada.button("Save the replay").click()
    saving.value.save_as(file := tmp_path / "match.json")
    verify(replay := Replay.read(file))
    ada.link("Replays").click()
    expect(ada.region("Your matches").get_by_role("link")).to_have_count(1)
    page.get_by_label("Open a file").set_input_files(file)
    expect(page.locator(".position")).to_have_text(f"Move 0 of {len(replay.actions)}")

    page.goto(table)
    ada.button("Play again").click()
    expect(page).not_to_have_url(table)
    expect(ada.heading).to_have_text("Your turn")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["heroes", "overlord", "together"])
def test_uncharted_is_played_to_its_end_on_a_phone(visit, site, way):
    ada = visit(site, viewport=PHONE)
    ada.create_table("uncharted", way=way, zones=2, heroes=["Dwarf"])
    assert ada.play_out() > 0
    expect(ada.heading).to_have_text(RESULT)
    places = ada.page.get_by_role("list", name="Result").locator(".place")
    expect(places).to_have_count(0 if way == "together" else 2)
    expect(ada.page.locator(".bar .explanation")).to_have_text(re.compile(r"\w.*\.$"))
    expect(ada.page.locator(".bar .explanation")).to_be_in_viewport()
    expect(ada.region("Chances of winning").get_by_role("img")).to_be_visible()
    assert ada.fits()


@pytest.mark.slow
def test_a_match_is_played_by_keyboard_alone(visit, site):
    ada = visit(site)
    page, press = ada.page, ada.press
    play = ada.button("Play Dungeon of Fortune")
    play.wait_for()
    for key in ("Tab", "ArrowLeft", "Tab"):
        press(key)
    expect(play).to_be_focused()
    press("Enter")
    assert ada.has_turn()
    expect(page.get_by_role("list", name="Seats")).to_contain_text("easy")
    press("?")
    expect(page.get_by_role("dialog")).to_contain_text("How to play Dungeon of Fortune")
    press("Escape")
    press("h")
    expect(ada.region("Your chance of winning").get_by_role("listitem").first).to_contain_text("%")
    expect(ada.actions.first).to_contain_text("%")
    while ada.has_turn():
        expect(page.locator(".board [data-question]")).to_be_focused()
        press("Tab")
        expect(page.locator(".board [data-action]:focus, .board [data-pick]:focus")).to_have_count(1)
        while not page.locator("[data-action]:focus").count():
            press("Enter")
        press("Enter")
        ada.played = ada.decision
    expect(ada.heading).to_have_text(RESULT)


@pytest.mark.slow
def test_the_others_moves_are_paced_until_they_are_skipped(visit, site):
    ada = visit(site, pace="slow")
    ada.stop_time()
    ada.start("fortune", 11)
    assert ada.has_turn()
    match, skip = ada.page.locator(".match"), ada.button("Skip")
    settled = ada.page.locator(".match[data-state=turn]").or_(skip.and_(ada.page.locator(":enabled")))
    while not skip.is_enabled():
        ada.move()
        expect(match).not_to_have_attribute("data-decisions", str(ada.played))
        settled.wait_for()
    expect(ada.button("Hint")).to_be_disabled()
    held = int(match.get_attribute("data-decisions"))
    assert held == ada.played + 1
    ada.page.keyboard.press("Space")
    assert ada.has_turn()
    assert ada.decision > held


def test_a_friends_link_gives_one_seat_and_names_stay_text(visit, site):
    host, friend, invitation = two_friends(visit, site, viewport=PHONE)
    latecomer = visit(invitation)
    expect(latecomer.page.get_by_role("alert")).to_contain_text("code")
    friend.page.goto(invitation)
    expect(friend.heading).to_have_text(f"{MARKUP} is playing")
    assert friend.actions.count() == 0
    host.move()
    friend.resign()
    expect(host.heading).to_have_text("You win!")
    for visitor in (host, friend):
        expect(visitor.region("Chances of winning").get_by_role("img")).to_be_visible()
        assert visitor.page.get_by_role("list", name="Result").locator("bdi").all_inner_texts() == [
            MARKUP,
            "Zoë 龍",
        ]
        assert visitor.page.locator("main img").count() == 0
        assert visitor.fits()

    friend.click(friend.button("Offer a rematch"))
    expect(host.page.locator(".offer")).to_have_text("Zoë 龍 offers a rematch.")
    friend.click(friend.button("Clear the table"))
    expect(host.button("Accept the rematch")).to_have_count(0)
    host.click(host.button("Offer a rematch"))
    friend.page.goto(invitation)
    friend.click(friend.button("Accept the rematch"))
    expect(host.heading).to_have_text("Your turn")
    expect(friend.heading).to_have_text(f"{MARKUP} is playing")


@pytest.mark.slow
def test_everyone_sees_the_clocks_and_who_is_out(visit, site):
    host = visit(site)
    host.start("fortune", 12, guests=[{"friend": True}, {"bot": "random"}], clock={"bankSeconds": 600})
    friend = visit(host.page.get_by_label("The link to seat").input_value())
    friend.page.get_by_label("Your name").fill("Bob")
    friend.click(friend.button("Take the seat"))
    for visitor in (host, friend):
        clocks = visitor.page.get_by_role("list", name="Seats").get_by_role("timer")
        expect(clocks).to_have_text([re.compile(r"^\d+:\d\d$")] * 2)
    friend.resign(ends_the_match=False)
    expect(friend.heading).to_have_text("You are out")
    assert friend.button("Resign").count() == friend.button("Hint").count() == 0
    for visitor in (host, friend):
        expect(visitor.page.locator(".seats .out")).to_have_text(re.compile("Bob.*Resigned"))
        expect(visitor.page.locator(".board")).to_contain_text("Resigned")


@pytest.mark.slow
def test_a_friend_sees_a_choice_taken_back(visit, site):
    host = visit(site)
    host.start("uncharted", 13, setup="together", guests=[{"friend": True}])
    friend = visit(host.page.get_by_label("The link to seat").input_value())
    friend.click(friend.button("Take the seat"))
    expect(host.heading).to_have_text(re.compile("Your turn|is playing"))
    if host.heading.inner_text() != "Your turn":
        host, friend = friend, host
    assert host.has_turn()
    first, shown = host.decision, friend.page.locator(".match")
    expect(host.button("Take back")).to_be_disabled()
    expect(shown).to_have_attribute("data-decisions", str(first))
    log = friend.log()
    host.move()
    expect(shown).to_have_attribute("data-decisions", str(first + 1))
    host.take_back(first)
    expect(shown).to_have_attribute("data-decisions", str(first))
    expect(friend.page.locator(".toasts")).to_contain_text("back")
    assert friend.log() == log


@pytest.mark.slow
def test_a_failed_request_is_sent_again_and_plays_its_move_once(visit, site):
    ada, seen, meant = visit(site), set(), []

    def fail_once(route):
        """Loses each new request, or every other time its response."""
        if (key := (route.request.url, route.request.post_data_buffer)) in seen:
            return route.continue_()
        seen.add(key)
        if len(seen) % 2 and route.request.url.endswith(("/Act", "/TakeBack", "/CreateTable", "/Resign")):
            route.fetch()
        return route.abort()

    ada.page.route("**/delve_arena.v1.*/*", fail_once)
    ada.start("fortune", 14)
    for nth in range(5):
        assert ada.has_turn()
        meant.append((ada.decision, int(ada.actions.last.get_attribute("data-action"))))
        ada.move(-1)
        if nth in (1, 2):
            assert ada.has_turn()
            ada.take_back(meant.pop()[0])
    assert ada.has_turn()
    alert = ada.page.get_by_role("alert")
    expect(alert).to_have_count(0)
    ada.page.unroute("**/delve_arena.v1.*/*")
    ada.page.context.set_offline(True)
    expect(alert).to_contain_text("The connection is lost")
    ada.page.context.set_offline(False)
    expect(alert).to_have_count(0)
    ada.resign()
    actions = json.loads(ada.replay_json())["actions"]
    assert len(actions) == ada.decision
    assert [(decision, actions[decision]) for decision, _ in meant] == meant


@pytest.mark.slow
def test_a_spectator_follows_but_has_no_move_and_no_secret(visit, site):
    ada = visit(site)
    ada.create_table("uncharted", against="Random bot", name="Ada")
    assert ada.has_turn()
    ada.button("Share").click()
    watcher = visit(ada.page.get_by_label("The link for spectators").input_value())
    expect(watcher.heading).to_have_text("Ada is playing")
    assert set(watcher.log()) < set(ada.log())
    assert watcher.actions.count() == watcher.button("Hint").count() == watcher.button("Resign").count() == 0
    ada.button("Close").click()
    ada.resign()
    expect(watcher.heading).to_have_text("random wins")


@pytest.mark.slow
def test_a_host_who_opens_the_friends_link_keeps_both_seats(visit, site):
    ada = visit(site)
    ada.create_table("fortune", against="A friend", name="Ada", clock="2 minutes a move")
    code = ada.page.locator(".chairs code").inner_text()
    ada.link("Play").click()
    ada.page.get_by_label("Have a friend's code?").fill(code.lower())
    ada.button("Join").click()
    ada.page.get_by_label("Your name").fill("Bob")
    ada.button("Take the seat").click()
    expect(ada.heading).to_have_text("Ada is playing")
    ada.link("Play").click()
    expect(ada.region("Your tables").get_by_role("link")).to_have_count(2)
    ada.region("Your tables").get_by_role("link", name="Your turn").click()
    expect(ada.page.get_by_role("timer", name="Time left", exact=True)).to_have_text(
        re.compile(r"^[012]:\d\d$")
    )


@pytest.mark.slow
def test_mistakes_in_an_address_or_a_file_are_explained(visit, site, tmp_path):
    ada = visit(site)
    alert = ada.page.get_by_role("alert")
    for path, words in {
        "table/gone": "table",
        "league": "no league",
        "new/%": "no game",
        "x": "no such",
        "replay/league/1x": "Copy it again",
        "replay/file": "Open the file",
        "replay/run/spring": "Copy it again",
    }.items():
        ada.page.goto(f"{site}#/{path}")
        expect(alert).to_contain_text(words)
    ada.click(ada.link("Choose a replay"))
    for name, text in {"notes.json": "{}", "cut.json": '{"format": "del', "empty.json": ""}.items():
        (tmp_path / name).write_text(text)
        ada.page.get_by_label("Open a file").set_input_files(tmp_path / name)
        expect(alert).to_contain_text(re.compile(f"{name}: .*replay"))
        expect(alert).not_to_contain_text(re.compile("column|char |JSON"))


@pytest.mark.slow
def test_a_game_with_no_drawing_gets_a_list_of_its_labels(visit, site):
    script = """async () => {
      const board = (await import("./boards.js")).boardFor({ game: "tiny" }), chosen = [];
      const choices = [{ action: 4, title: "Stop" }, { action: 7, title: "<b>Go" }];
      const turn = { legalActions: [4, 7], details: [], prompt: { question: "Go on?", choices } };
      const position = { view: { "@type": "tiny.View" }, moment: { mover: 0 } };
      board.show({ ...position, turn, hints: new Map([[7, 0.25]]), choose: (action) => chosen.push(action) });
      board.element.querySelector("button:last-child").click();
      return [[...board.element.querySelectorAll("button")].map((button) => button.textContent), chosen];
    }"""
    (stop, go), chosen = visit(site).page.evaluate(script)
    assert (stop, chosen) == ("Stop1", [7])  # A button ends in its key.
    assert go.startswith("<b>Go25%")


@pytest.mark.slow
def test_the_browser_itself_refuses_to_read_data_as_markup(browser, site):
    with browser.new_page() as page:
        page.goto(site)
        with pytest.raises(Error, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>bold</b>'")


@pytest.mark.slow
def test_a_match_outlives_a_reload_a_silent_server_and_a_killed_one(visit):
    with web_server() as (site, running):
        ada = visit(site)
        ada.stop_time()
        ada.start("fortune", 15)
        for _ in range(3):
            ada.move()
        assert ada.has_turn()
        before = ada.decision, ada.log()
        ada.page.reload()
        assert ada.has_turn()
        assert (ada.decision, ada.log()) == before
        alert = ada.page.get_by_role("alert")
        running.process.send_signal(signal.SIGSTOP)
        try:
            ada.page.wait_for_timeout(1500)  # For a heartbeat that was on its way.
            assert not alert.count()
            ada.page.clock.run_for(999)
            expect(alert).to_contain_text("The connection is lost")
        finally:
            running.process.send_signal(signal.SIGCONT)
        expect(alert).to_be_hidden()
        ada.page.clock.resume()
        running.process.kill()
        expect(ada.page.get_by_role("alert")).to_contain_text("The connection is lost")
        ada.move()
    with web_server(port=urllib.parse.urlsplit(site).port):
        assert ada.has_turn()
        expect(ada.page.get_by_role("alert")).to_be_hidden()
        log = ada.log()
        assert log[: len(before[1])] == before[1]
        ada.page.reload()
        assert ada.has_turn()
        assert ada.log() == log
        ada.play_out()
        expect(ada.heading).to_have_text(RESULT)
