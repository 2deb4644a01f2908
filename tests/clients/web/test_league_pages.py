"""The league and a tournament's matches, in a real browser."""

import contextlib
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from delve_games import Playthrough
from delve_hub.league import League, finals, organising, versions
from delve_runner.matches.fixtures import PlayedMatch, SeatResult, pack_actions
from delve_runner.packaging.entries import Manifest
from delve_tournament import run_tournament
from tests.clients.accessibility import violations
from tests.clients.web.options_form import fill_options
from tests.clients.web.visitor import PHONE, web_server
from tests.hub.league.builders import admitted, author, play_the_finals, played, record, with_rules
from tests.support import read_rows

pytestmark = pytest.mark.slow

NAME = "<i>Friday</i> & co"
USUAL, SCROLLS = "Dungeon of Fortune, 2 seats", "scrolls (Dungeon of Fortune, 2 seats)"


def real_match(league, *seated):
    match = Playthrough(league.ladder("fortune-2").configuration, seed := 7)
    while not match.over:
        match.apply(match.legal_actions()[0])
    seats = [SeatResult(version, rank, 0, 0, 0, 0, 0.0, 0.0) for rank, version in enumerate(seated, 1)]
    return PlayedMatch(
        (0, 0, 0), seed, seats, len(match.actions), pack_actions(np.array(match.actions, np.uint16))
    )


@pytest.fixture(scope="module")
def season(tmp_path_factory, shared_ray):
    """Its bots are remote and away, so nothing is played and the ratings stand still."""
    folder = tmp_path_factory.mktemp("season")
    league = League.create(folder / "league", games=["fortune"])
    with_rules(league, name=NAME, remote_bots=True, move_time="60s")
    with (league.folder / "league.toml").open("a") as rules:
        rules.write('\n[[ladder]]\nname = "scrolls"\ngame = "fortune"\noptions = { scrolls = true }\n')
    league = League(league.folder)
    with contextlib.closing(league.db):
        ann, bob = (
            versions.enter_remote(league, author(league, name), "bot", "", Manifest(run="-")).id
            for name in ("ann", "bob")
        )
        for wins in (3, 6, 14):
            record(league, *played(ann, versions.GREEDY, times=wins), *played(versions.GREEDY, ann, times=2))
        record(league, *played(versions.GREEDY, bob, times=9), *played(bob, ann))
        organising.close(league, 60)
        finals.advance(league)
        finals.freeze(league)
        organising.reopen(league)
        ratings = record(league, last := real_match(league, ann, bob))
    settings = {"rounds": 6, "seed": 1, "move_time": 60, "workers": 1, "luck": False}
    run_tournament(["a=random", "b=random"], **settings, out=(run := folder / "my #1 run"))
    with web_server(f"--league={league.folder}", "--workers=1", f"--run={run}") as (site, _):
        yield site, ratings, last.decisions, run


def test_the_standings_give_each_interval_and_mark_remote_bots(visit, season):
    site, ratings, _, _ = season
    ada = visit(f"{site}#/league", viewport=PHONE)
    expect(ada.heading).to_have_text(NAME)
    rows = ada.page.locator("tbody tr").all_inner_texts()
    assert ["remote" in row for row in rows] == [True, False, True]
    for row, name in zip(rows[::2], ("ann", "bob"), strict=True):
        rating = ratings[name]
        assert re.search(rf"(?s){name}/bot.*{rating.elo:.0f}.*{rating.low:.0f} to {rating.high:.0f}", row)
        assert "0.2 ms a move" in row
    assert [row.split()[:2] for row in rows] == [["1", "ann/bot"], ["greedy", "baseline"], ["2", "bob/bot"]]
    assert ada.fits()


def test_the_finals_of_a_reopened_season_can_be_read(visit, season):
    ada = visit(f"{season[0]}#/league", viewport=PHONE)
    ada.link("Finals 1").click()
    expect(ada.page.get_by_text("finals 1, which ended before the season was reopened")).to_be_visible()
    expect(rows := ada.page.locator("tbody tr")).to_have_count(1)  # Remote bots have no part in finals.
    assert ada.fits()
    ada.link("Now").click()
    expect(rows).to_have_count(3)


def test_a_bots_page_draws_its_rating_and_opens_its_matches_in_the_viewer(visit, season):
    site, ratings, moves, _ = season
    ada = visit(f"{site}#/league", viewport=PHONE)
    ada.link("ann/bot").click()
    expect(ada.page.get_by_role("img", name=f"to {ratings['ann'].elo:.0f}.")).to_be_visible()
    matches = ada.region("Recent matches").get_by_role("link")
    expect(matches).to_have_count(10)
    ada.button("Show more").click()
    expect(matches).to_have_count(20)
    assert ada.fits()
    matches.first.click()
    position, board = ada.page.locator(".position"), ada.page.locator(".board")
    expect(position).to_have_text(f"Move 0 of {moves}")
    start = board.inner_text()
    for button, move in [("Forward", 1), ("End", moves), ("Back", moves - 1), ("Start", 0)]:
        ada.button(button).click()
        expect(position).to_have_text(f"Move {move} of {moves}")
        assert (board.inner_text() == start) == (move == 0)
    ada.page.get_by_role("slider").fill(str(moves - 3))
    ada.button("Play").click()
    expect(position).to_have_text(f"Move {moves} of {moves}")
    assert ada.fits()


def figures(element):
    labels, values = (element.locator(kind).all_inner_texts() for kind in ("dt", "dd"))
    return dict(zip(labels, values, strict=True))


def test_a_bots_losses_can_be_picked_out_and_back_keeps_the_place(visit, season):
    ada = visit(f"{season[0]}#/bot?author=bob&bot=bot", viewport=PHONE)
    matches = ada.region("Recent matches").get_by_role("link")
    expect(matches.filter(has_text="Winner: bob/bot")).to_have_count(1)
    ada.page.get_by_role("radio", name="Losses").check()
    expect(matches.filter(has_text="Winner: greedy")).to_have_count(9)
    expect(matches.filter(has_text="Winner: ann/bot")).to_have_count(1)
    assert matches.count() == 10
    matches.first.scroll_into_view_if_needed()
    place = matches.first.bounding_box()
    assert ada.page.evaluate("scrollY") > 0
    ada.click(matches.first)
    expect(ada.page.locator(".position")).to_be_visible()
    ada.page.go_back()
    expect(ada.page.get_by_role("radio", name="Losses")).to_be_checked()
    expect(matches.first).to_be_focused()
    assert matches.first.bounding_box() == place


def test_a_challenge_is_rated_on_its_own_ladder_and_has_no_hints(visit, season):
    ada = visit(f"{season[0]}#/league")
    expect(ada.page.get_by_role("navigation", name="Ladders").get_by_role("link")).to_have_text(
        [USUAL, SCROLLS]
    )
    ada.click(ada.link(SCROLLS))
    challenge = ada.region(SCROLLS).get_by_role("link", name="Challenge")
    expect(challenge).to_have_accessible_name("Challenge greedy")  # The others are remote.
    ada.click(challenge)
    expect(ada.page.locator(".table-summary")).to_contain_text(SCROLLS)
    assert violations(ada.page) == []
    ada.page.get_by_label("Your name").fill("Ada")
    ada.click(ada.button("Start"))
    assert ada.has_turn()
    expect(ada.page.get_by_text("counts for your rating")).to_be_visible()
    expect(ada.button("Hint")).to_be_hidden()
    ada.page.keyboard.press("h")
    ada.resign()
    ada.click(ada.link("See your rating"))
    expect(ada.region(SCROLLS)).to_be_visible()
    assert figures(ada.region("Your rating")).items() >= {"Matches": "1", "Score": "0%"}.items()
    assert violations(ada.page) == []
    ada.click(ada.link(USUAL))
    expect(ada.region("Your rating")).to_contain_text("Challenge a bot")


def test_the_ladder_that_the_form_names_follows_its_options(visit, season):
    ada = visit(f"{season[0]}#/new/fortune")
    summary = ada.page.locator(".table-summary")
    expect(summary).to_contain_text("Not rated")
    ada.page.get_by_label("Player 2").select_option("greedy (league)")
    expect(summary).to_contain_text(f"Rated on the ladder {USUAL}")
    fill_options(ada.page, scrolls=True)
    expect(summary).to_contain_text(f"Rated on the ladder {SCROLLS}")
    ada.page.get_by_label("Your character").select_option("Knight")
    expect(summary).to_contain_text("Not rated")


def test_after_the_finals_a_bots_page_agrees_with_the_standings(visit, tmp_path, shared_ray):
    league = League.create(tmp_path / "league", games=["fortune"])
    with contextlib.closing(league.db):
        ann = admitted(league, "ann")
        for wins in (9, 21):
            record(league, *played(ann, versions.GREEDY, times=wins), *played(versions.GREEDY, ann, times=2))
        play_the_finals(league, *played(ann, versions.GREEDY), *played(versions.GREEDY, ann, times=3))
    with web_server(f"--league={league.folder}", "--workers=1") as (site, _):
        ada = visit(f"{site}#/league")
        expect(row := ada.page.get_by_role("row").filter(has_text="ann/bot")).to_be_visible()
        place, _, elo, interval, matches, score, faults, pace, _ = row.get_by_role("cell").all_inner_texts()
        expect(ada.page.get_by_text("Bots are ranked by their Elo")).to_be_visible()
        ada.click(ada.link("ann/bot"))
        expect(lists := ada.region(USUAL).locator("dl")).to_have_count(2)
        assert (place, matches, score) == ("1", "4", "25%")
        assert pace == "0.2 ms"
        assert figures(lists.first) == {
            **{"Elo": elo, "95% interval": interval.strip(), "Matches": matches, "Score": score},
            **{"Faults": faults, "Time a move": pace, "Place": "1st of 1"},
        }
        assert figures(lists.last)["Matches"] == "34"
        expect(ada.region("Recent matches").get_by_role("link").first).to_contain_text("Finals")
        assert violations(ada.page) == []


def test_a_tournaments_matches_open_in_the_viewer(visit, season):
    site, _, _, run = season
    ada = visit(f"{site}#/replays")
    ada.page.get_by_label("From match").fill("12")
    ada.page.keyboard.press("Enter")
    matches = ada.region(f"Tournament: {run.name}").get_by_role("link")
    expect(matches).to_have_count(1)
    assert violations(ada.page) == []
    matches.click()
    for row in read_rows(run)[-2:]:
        expect(ada.page.get_by_role("list", name="Result")).to_contain_text(
            f"{row['player']}{row['points']} point"
        )
