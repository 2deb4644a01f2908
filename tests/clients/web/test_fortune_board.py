"""Fortune's board, in a real browser."""

import pytest

from tests.clients.web.board_host import (
    NAMES,
)
from tests.clients.web.board_matches import (
    actions_of,
    events_of,
)


def test_fortune_marks_the_movers_row_and_a_companion_can_be_sent_from_its_board(mount):
    board = mount("fortune for two")
    turn = board.show_turn(lambda turn: actions_of(turn, "OPEN") and turn["view"]["players"][0]["depth"] > 1)
    depth = turn["view"]["players"][0]["depth"]
    assert board.page.locator(".fo-marked > b").inner_text() == str(depth)
    assert board.page.locator(".fo-marked svg").count() == sum(
        turn["view"]["card"]["rows"][depth - 1].values()
    )
    companion = board.page.locator(".fo-member:has(button)").first
    companion.locator("button").click()
    sent = actions_of(turn, "OPEN")[board.chosen()[0]]["companions"]
    assert sent == [f"FORTUNE_COMPANION_{companion.locator('small').inner_text().upper()}"]


def test_fortune_shows_the_odds_the_supply_and_the_tokens_at_the_end(mount):
    board = mount("fortune for two")
    view = board.show_turn(lambda turn: actions_of(turn, "SEEK") and turn["view"]["fleeChance"] > 0.1)["view"]
    assert f"{view['fleeChance']:.0%}" in board.page.get_by_role("button", name="Seek glory").inner_text()
    assert board.page.locator(".fo-coins .fo-left").count() == view["supply"]
    players = board.show_moment(lambda moment: "mover" not in moment)["view"]["players"]
    for name, player in zip(NAMES, players, strict=False):
        row = board.page.locator(".fo-scores li").filter(has_text=name)
        assert row.locator("strong").inner_text() == f"{player['points']} points"
        assert row.locator(".fo-pile svg").count() == sum(player["tokens"].values())


@pytest.mark.slow
@pytest.mark.parametrize(("name", "are_used"), [("fortune for two", False), ("fortune with scrolls", True)])
def test_scrolls_are_drawn_only_where_they_count(mount, name, are_used):
    board = mount(name)
    cards = board.components["cards"]
    moment = board.show_moment(
        lambda moment: any(cards[draw["card"]]["scroll"] for draw in events_of(moment, "DRAW"))
    )
    card = cards[events_of(moment, "DRAW")[-1]["card"]]
    assert board.page.locator(".fo-card-head svg").count() == card["stairs"] + are_used
    assert ("scroll" in board.page.get_attribute(".fo-card", "title")) == are_used
