"""Uncharted's map and controls, in a real browser."""

import itertools

import pytest

from tests.clients.web.board_host import (
    PHONE,
    turn_after,
)
from tests.clients.web.board_matches import (
    SEED,
    actions_of,
    choices_of,
    events_of,
    focused,
    match_called,
    square_under,
)


def test_arrows_reach_every_square_and_a_tap_on_one_moves_there(mount):
    board = mount("the heroes")
    turn = board.show_turn(lambda turn: len(actions_of(turn, "MOVE")) > 15)
    page, squares, moves = board.page, board.page.locator(".un-square"), actions_of(turn, "MOVE")
    squares.first.focus()
    reached = {focused(page)}
    for _ in range(squares.count()):
        page.keyboard.press("ArrowRight")
        reached.add(focused(page))
    assert reached >= set(map(str, moves))
    assert page.locator('.un-square[tabindex="0"]').count() == 1

    start, choices = square_under(page, ".un-active"), choices_of(turn)
    action, details = next((a, d) for a, d in moves.items() if len(d["path"]) == 2 and not choices[a]["risk"])
    page.locator(".un-active").evaluate(
        "(piece) => piece.scrollIntoView({ block: 'center', inline: 'center' })"
    )
    box = page.locator(".un-active").bounding_box()
    page.touchscreen.tap(*(box[a] + box["width"] * (details["square"][a] - start[a] + 0.5) for a in "xy"))
    assert board.chosen() == [action]


@pytest.mark.slow
def test_a_tap_on_a_risky_square_shows_the_risk_and_only_its_button_moves(mount):
    board = mount("the heroes")

    def risky(turn):
        return [choices_of(turn)[move] for move in actions_of(turn, "MOVE") if choices_of(turn)[move]["risk"]]

    choice = risky(board.show_turn(risky))[0]
    square = board.page.locator(f'.un-square[data-action="{choice["action"]}"]')
    square.scroll_into_view_if_needed()
    box = square.bounding_box()
    for _ in range(2):
        square.tap()
        board.deliberately()
    assert (board.chosen(), square.bounding_box()) == ([], box)
    confirm = board.page.locator(".un-choice-panel [data-action]")
    assert choice["risk"] in confirm.inner_text()
    confirm.tap()
    assert board.chosen() == [choice["action"]]

    square.hover()
    assert choice["risk"] in board.page.inner_text(".un-caption")
    square.click()
    assert board.chosen() == [choice["action"]]


def test_one_tap_on_an_enemy_moves_by_its_arrow_and_fights_only_if_the_move_went_as_planned(mount):
    board = mount("the heroes")
    turn = board.show_turn(lambda turn: turn["prompt"]["combinations"])
    pair = turn["prompt"]["combinations"][0]
    goal = actions_of(turn, "MOVE")[pair["firstAction"]]["square"]
    arrow = f'.un-approach[transform^="translate({goal["x"] + 0.5} {goal["y"] + 0.5})"]'
    assert board.page.locator(arrow).count() == 1
    box = board.page.locator(f'[data-figure="{pair["secondDetails"]["targets"][0]}"]').bounding_box()
    board.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert board.chosen() == [pair["firstAction"]]
    match = match_called("the heroes")
    actions = [*match.actions[: board.at], pair["firstAction"]]
    after = turn_after(match.configuration, SEED, actions)

    def follow_up(*, walker=None, **changes):
        figures = [
            one | (walker or {}) if one["id"] == after["view"]["active"] else one
            for one in after["view"]["figures"]
        ]
        turn = after | {"view": after["view"] | {"figures": figures}} | changes
        return board.page.evaluate("(turn) => followUp(turn)", turn)

    assert follow_up() == pair["secondAction"]
    assert follow_up(walker={"square": {"x": goal["x"] + 1, "y": goal["y"]}}) is None
    assert follow_up(walker={"wounds": 5}) is None
    assert follow_up(view=after["view"] | {"active": after["view"]["active"] + 1}) is None
    assert follow_up(legalActions=[0]) is None


def test_a_hero_who_is_boxed_in_is_marked_on_the_map_and_in_the_party(mount):
    board = mount("the heroes")
    view = board.show_moment(lambda moment: any(one["boxedIn"] for one in moment["view"]["figures"]))["view"]
    boxed = [str(one["id"]) for one in view["figures"] if one["boxedIn"]]
    marked = board.page.locator(".un-figure:has(.un-boxed-in)")
    assert marked.evaluate_all("(pieces) => pieces.map((piece) => piece.dataset.figure)") == boxed
    assert board.page.locator(".un-panel").filter(has_text="boxed in").count() == len(boxed)


@pytest.mark.slow
def test_feats_and_treasures_are_written_out_and_a_tap_explains_a_picture(mount):
    board = mount("the heroes")
    view = board.show_moment(lambda moment: any(one["treasures"] for one in moment["view"]["figures"]))[
        "view"
    ]
    for hero, panel in zip(view["figures"][:4], board.page.locator(".un-panel").all(), strict=False):
        feats = [] if hero["featUsed"] else [board.components["profiles"][hero["kind"]]["feat"]]
        for power in feats + [board.components["treasures"][kind] for kind in hero["treasures"]]:
            assert power["text"] in panel.inner_text()

    board = mount("fortune for two")
    board.show(0)
    companion = board.page.locator(".fo-companion").first
    companion.tap()
    meaning = board.page.locator(".tt-meaning")
    assert meaning.inner_text().partition(": ")[2] in board.components["companionTexts"]
    assert 0 <= meaning.bounding_box()["x"] <= PHONE["width"] - meaning.bounding_box()["width"]


@pytest.mark.slow
def test_dragging_the_map_pans_it_and_plays_nothing(mount):
    board = mount("the heroes")
    board.show_turn(lambda turn: actions_of(turn, "MOVE"))
    page, square = board.page, board.page.locator(".un-square-move").first
    side = square.bounding_box()["width"]
    page.get_by_role("button", name="Zoom in").click(click_count=3)
    square.hover()
    box = square.bounding_box()
    board.deliberately()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 - 30, steps=3)
    page.mouse.up()
    assert box["width"] > 2 * side
    assert square.bounding_box()["y"] < box["y"]
    assert board.chosen() == []


@pytest.mark.slow
def test_a_spell_is_named_before_its_target_and_escape_goes_back(mount):
    board = mount("the heroes")
    page = board.page

    def sparks(turn):
        names = [spell["name"] for spell in board.components["spells"]]
        return {a: d for a, d in actions_of(turn, "CAST").items() if names[d["spell"]] == "Spark"}

    turn = board.show_turn(lambda turn: len(sparks(turn)) > 1)
    casts = [choice for action, choice in choices_of(turn).items() if action in sparks(turn)]
    page.locator(".un-choice-panel").get_by_role("button", name="Cast Spark").click()
    assert casts[0]["groupNote"] in page.inner_text(".un-choice-panel header")
    assert page.locator(".un-square").count() == len(casts)
    for action, details in sparks(turn).items():
        chance = page.locator(f'.un-square[data-action="{action}"] .un-chance').inner_text()
        assert chance == f"{details['attacks'][0]['chance']:.0%}"
    page.keyboard.press("Escape")
    assert focused(page, "pick").startswith("cast")
    page.keyboard.press("Enter")
    page.keyboard.press("1")
    assert board.chosen() == [casts[0]["action"]]


@pytest.mark.slow
def test_the_dice_are_shown_as_rolled_and_figures_walk_unless_motion_is_reduced(mount):
    board = mount("the heroes")
    attack = events_of(board.show_moment(lambda moment: events_of(moment, "ATTACK")), "ATTACK")[-1]
    pips = "(dice) => dice.map((die) => die.getAttribute('d').split('M').length - 1)"
    for side in ("attack", "defence"):
        dice = board.page.locator(".un-roll").first.locator(f".un-{side} path")
        assert dice.evaluate_all(pips) == attack[f"{side}Roll"]

    walking = "(at) => { show(at - 1); show(at); return document.getAnimations().length }"
    at = next(
        at for at, moment in enumerate(board.moments) if events_of(moment, "MOVE") and not board.turns[at]
    )
    assert board.page.evaluate(walking, at) == 0
    assert mount("the heroes", motion="no-preference").page.evaluate(walking, at) > 0


@pytest.mark.slow
def test_the_invisible_overlord_plays_one_figure_at_a_time(mount):
    board = mount("the invisible overlord")
    split = board.page.evaluate("moments.slice(1).map((moment, at) => board.stages(moments[at], moment))")
    commands = 0
    for (before, moment), stages in zip(itertools.pairwise(board.moments), split, strict=True):
        assert [sent for stage in stages for sent in stage["events"]] == moment["events"]
        assert stages[-1]["view"] == moment["view"]
        figures = {one["id"]: (one["square"], one["wounds"]) for one in before["view"]["figures"]}
        for stage in stages:
            for event in (sent["event"] for sent in stage["events"] if "event" in sent):
                follow(figures, event)
            assert {one["id"]: (one["square"], one["wounds"]) for one in stage["view"]["figures"]} == figures
            turns = [event for event in events_of(stage, "TURN") if event["figure"] >= 4]
            if turns or events_of(stage, "RAISE"):
                assert len(turns + events_of(stage, "RAISE")) == 1
                assert not (events_of(stage, "MOVE") and events_of(stage, "ATTACK"))
                assert stage["moverName"] == "The Invisible Overlord"
                commands += 1
    assert commands >= 5


def follow(figures, event):
    """Changes each figure's square and wounds as an event says."""
    kind, figure = event["kind"].removeprefix("KIND_"), event.get("figure")
    if kind in ("PLACE", "RAISE"):
        figures[figure] = (event["square"], 0)
    elif kind == "MOVE":
        figures[figure] = (event["square"], figures[figure][1])
    elif kind == "WOUND":
        figures[figure] = (figures[figure][0], event["count"])
    elif kind in ("BONES", "DESTROY", "REPLACE"):
        del figures[figure]
    elif kind == "AFFECT" and event["effect"] == "UNCHARTED_EFFECT_HEAL":
        square, wounds = figures[event["target"]]
        figures[event["target"]] = (square, wounds - event["count"])


@pytest.mark.slow
def test_each_side_sees_its_own_secrets(mount):
    heroes = mount("the heroes")
    heroes.show_turn(bool)
    assert "Your secret goal" in heroes.page.inner_text("body")
    assert heroes.page.locator(".un-hand").count() == 0
    overlord = mount("the overlord")
    cards = [overlord.components["commandCards"][card] for card in overlord.show_turn(bool)["view"]["hand"]]
    assert overlord.page.locator(".un-hand b").all_inner_texts() == [card["name"] for card in cards]
    assert all(card["text"][1:] in overlord.page.inner_text(".un-hand") for card in cards)
    assert "secret goal" not in overlord.page.inner_text("body")
