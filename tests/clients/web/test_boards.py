"""Both games' boards, in a real browser, on positions of seeded and stored matches."""

import itertools

import pytest

from delve_games import load_game
from delve_games.replay import Replay
from delve_games.results import Departure, Forfeit
from tests.clients.accessibility import violations
from tests.clients.web.board_host import (
    DESKTOP,
    NAMES,
    PHONE,
    MountedBoard,
    ToldMatch,
    open_host,
    seeded_match,
    turn_after,
)
from tests.support import AWKWARD_NAMES, ROOT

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
SEATINGS = [
    *(("fortune", seats, seats - 1, {"scrolls": seats % 2 == 1}) for seats in range(2, 7)),
    *(("uncharted", seats, 0, {"hero_levels": str(7 - seats)}) for seats in range(1, 6)),
    *(("uncharted", seats, seats - 1, {"hero_levels": str(seats)}) for seats in (2, 5)),
]
STORED = ["fortune/replays/v1-two-seats.json", "uncharted/replays/v1-solo.json"]

# For each moment, and perhaps each of its menus: the actions on offer, and what is needed but out of sight.
SWEEP = """([ats, opensMenus]) => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const NEEDED = `[data-question], section[data-controls] button, .un-viewport, .un-tray, .un-status,
    .fo-supply, .fo-card, [data-you] .fo-party, [data-you] .fo-bags`;
  const probe = document.createElement("div");
  probe.style.cssText = "position: absolute; height: var(--board-height)";
  board.element.before(probe);
  const floor = probe.getBoundingClientRect().bottom;
  probe.remove();
  const isWithin = (inner, outer) => {
    const [a, b] = [inner.getBoundingClientRect(), outer.getBoundingClientRect()];
    return a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
  };
  const isInSight = (one) => one.getBoundingClientRect().bottom <= floor + 1
    && isWithin(one, one.closest(".tt-choices") ?? board.element);
  return ats.map((at) => {
    show(at);
    const [offered, hidden, opened] = [[], new Set(), new Set()];
    (function look() {
      if (turns[at]) for (const one of all(NEEDED)) if (!isInSight(one)) hidden.add(one.className);
      if (!opensMenus) return;
      for (const control of all("[data-action]")) {
        control.click();
        const words = control.textContent + document.querySelector("[data-controls] header").textContent;
        offered.push([Number(control.dataset.action), chosen.pop(), words]);
      }
      for (const key of all("section[data-controls] [data-pick]").map((opener) => opener.dataset.pick)) {
        if (opened.has(key)) continue;
        opened.add(key);
        document.querySelector(`section[data-controls] [data-pick="${key}"]`).click();
        look();
        document.querySelector(".un-back").click();
      }
    })();
    const active = document.querySelector(".un-active");
    const isStocking = moments[at].view.resume !== "UNCHARTED_PHASE_UNSPECIFIED";
    if (active && !isStocking && !isWithin(active, active.closest(".un-viewport"))) hidden.add("the mover");
    if (document.documentElement.scrollWidth > innerWidth) hidden.add("the right edge");
    const stray = document.body.textContent.match(/undefined|NaN|null|false|\\[object/g) ?? [];
    return { offered, hidden: [...hidden], stray };
  });
}"""

# The moments whose picture on a new board differs from that on a board that was shown all the moments before.
DIFFERENCES = """() => {
  const look = () => {
    const { scrollLeft, scrollTop } = document.querySelector(".un-viewport") ?? {};
    return JSON.stringify([board.element.outerHTML, scrollLeft, scrollTop]);
  };
  const walked = new Map();
  for (const at of moments.keys()) {
    show(at);
    walked.set(at, look());
  }
  const different = [];
  for (const [at, picture] of walked) {
    mount();
    show(at, { events: [] });
    if (look() !== picture) different.push(at);
  }
  return { different, pictures: new Set(walked.values()).size };
}"""


def match_called(name):
    game, seats, seat, options = MATCHES[name]
    return seeded_match(game, seats, seat, SEED, **options)


@pytest.fixture(scope="module")
def host(browser):
    page = open_host(browser)
    yield page
    page.context.close()


@pytest.fixture
def mount(host):
    """Mounts a match's board, at a phone's size by default. No script may fail, nor the policy be broken."""
    errors = []

    def record_error(problem):
        errors.append(str(problem))

    def mount_board(match, size=PHONE, motion="reduce"):
        host.set_viewport_size(size)
        host.emulate_media(reduced_motion=motion)
        board = MountedBoard(host, match_called(match) if isinstance(match, str) else match)
        board.deliberately()
        return board

    for kind in ("console", "pageerror"):
        host.on(kind, record_error)
    yield mount_board
    for kind in ("console", "pageerror"):
        host.remove_listener(kind, record_error)
    assert errors == []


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


def sample_moments(board):
    """The first moment with each kind of event, with each mix of choices and with each number of them."""
    firsts = {}
    for at, (moment, turn) in enumerate(zip(board.moments, board.turns, strict=True)):
        mix = frozenset(details["kind"] for details in turn["details"]) if turn else None
        kinds = [sent.get("event", {}).get("kind") for sent in moment["events"]]
        for feature in [(moment["view"]["phase"], mix), count_listed(turn), *kinds]:
            firsts.setdefault(feature, at)
    return sorted(set(firsts.values()))


def sweep(board, moments, *, opens_menus):
    return zip(moments, board.page.evaluate(SWEEP, [moments, opens_menus]), strict=True)


def focused(page, key="action"):
    return page.evaluate("(key) => document.activeElement.dataset[key]", key)


def square_under(page, selector):
    """The square of the map that an element stands on."""
    left, top = page.locator(selector).evaluate(
        "(piece) => ['--left', '--top'].map((name) => Number(piece.style.getPropertyValue(name)))"
    )
    return {"x": left, "y": top}


@pytest.mark.slow
@pytest.mark.parametrize("name", MATCHES)
def test_positions_fit_a_phone_and_offer_just_their_legal_actions_in_the_games_words(mount, name):
    board = mount(name)
    for at, seen in sweep(board, sample_moments(board), opens_menus=True):
        choices = choices_of(board.turns[at])
        assert {action for action, _, _ in seen["offered"]} == set(choices), at
        for action, played, words in seen["offered"]:
            assert played == action
            assert all(choices[action][part] in words for part in ("title", "note", "risk"))
        assert (seen["hidden"], seen["stray"]) == ([], []), at
    assert board.page.locator("img").count() == 0


@pytest.mark.slow
@pytest.mark.parametrize(("game", "seats", "seat", "options"), SEATINGS, ids=str)
def test_every_decision_fits_one_screen(mount, game, seats, seat, options):
    for size in (PHONE, DESKTOP):
        board = mount(seeded_match(game, seats, seat, SEED + 1, **options), size)
        decisions = [at for at, turn in enumerate(board.turns) if turn]
        swept = sweep(board, decisions, opens_menus=False)
        assert decisions
        assert {at: seen["hidden"] for at, seen in swept if seen["hidden"]} == {}


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_height_that_the_page_gives_a_board_is_on_the_screen(visit, site, size):
    visitor = visit(site, viewport=size)
    visitor.start("uncharted", 3, setup="together", guests=())
    assert visitor.has_turn()
    bottom = visitor.page.locator(".board").evaluate("""(board) => {
      board.style.height = "var(--board-height)";
      return board.getBoundingClientRect().bottom + scrollY;
    }""")
    assert size["height"] - 20 < bottom <= size["height"]


def test_those_matches_offer_every_kind_of_action():
    met = {"fortune": set(), "uncharted": set()}
    for name, (game, *_) in MATCHES.items():
        met[game] |= {
            details["kind"] for turn in match_called(name).turns if turn for details in turn["details"]
        }
    for game, kinds in met.items():
        assert kinds == set(load_game(game).action_type.Kind.keys()[1:])


@pytest.mark.slow
@pytest.mark.parametrize("path", STORED)
def test_every_moment_of_a_stored_match_looks_the_same_fresh_and_walked_to(mount, path):
    replay = Replay.read(ROOT / "tests" / "games" / path)
    board = mount(ToldMatch(replay.configuration, replay.seed, replay.actions, 0, replay.departures))
    seen = board.page.evaluate(DIFFERENCES)
    assert seen["different"] == []
    assert seen["pictures"] > 0.9 * len(board.moments)


@pytest.mark.parametrize(("name", "kind"), [("fortune for two", "SEEK"), ("the heroes", "MOVE")])
def test_hints_star_one_choice_and_leave_the_focus_where_it_was(mount, name, kind):
    board = mount(name)
    turn = board.show_turn(lambda turn: actions_of(turn, kind))
    best = max(actions_of(turn, kind))
    control = board.page.locator(f'[data-action="{best}"]').first
    control.focus()
    hints = [[best, 0.75]] + [[action, 0.75] for action in turn["legalActions"] if action != best]
    board.page.evaluate("([at, hints]) => show(at, { hints: new Map(hints) })", [board.at, hints])
    assert control.locator(".tt-best").inner_text().startswith("75%")
    assert "to win, the best choice" in control.text_content()
    assert board.page.locator("[data-action]:not(:has(.tt-hint))").count() == 0
    assert board.page.locator(f':not([data-action="{best}"]) > .tt-best').count() == 0
    assert focused(board.page) == str(best)


def mistake_between(turn, played, better):
    details, choices = dict(zip(turn["legalActions"], turn["details"], strict=True)), choices_of(turn)
    words = {"played": choices[played]["title"], "better": choices[better]["title"]}
    moves = {"playedDetails": details[played], "betterDetails": details[better]}
    return words | moves | {"chance": 0.25, "betterChance": 0.5}


def show_mistake(board, mistake):
    board.page.evaluate("([at, mistake]) => show(at, { turn: null, mistake })", [board.at, mistake])


def test_a_mistake_marks_both_moves(mount):
    board = mount("the heroes")
    turn = board.show_turn(lambda turn: actions_of(turn, "MOVE") and actions_of(turn, "FIGHT"))
    (move, moving), (fight, fighting) = (
        next(iter(actions_of(turn, kind).items())) for kind in ("MOVE", "FIGHT")
    )
    show_mistake(board, mistake_between(turn, move, fight))
    assert square_under(board.page, ".un-ring[data-mark=played]") == moving["square"]
    enemy = square_under(board.page, f'[data-figure="{fighting["targets"][0]}"]')
    assert square_under(board.page, ".un-ring[data-mark=best]") == enemy

    board = mount("fortune for two")
    turn = board.show_turn(lambda turn: actions_of(turn, "STASH"))
    show_mistake(board, mistake := mistake_between(turn, *turn["legalActions"]))
    assert board.page.locator("[data-mark] b").all_inner_texts() == [mistake["played"], mistake["better"]]
    assert board.page.locator("[data-action]").count() == 0


def test_a_digit_plays_and_a_new_decision_puts_the_focus_on_its_question(mount):
    board = mount("fortune for two")
    turn = board.show_turn(lambda turn: actions_of(turn, "STASH"))
    board.page.locator("[data-action]").first.focus()
    board.page.keyboard.press("2")
    assert board.chosen() == list(actions_of(turn, "STASH"))
    board.page.evaluate("(at) => show(at, { turn: { ...turns[at] } })", board.at)
    board.page.keyboard.press("Enter")
    assert board.chosen() == []
    assert board.page.locator(":focus").inner_text() == turn["prompt"]["question"]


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


def with_departure(name, seat, forfeit):
    match = match_called(name)
    return ToldMatch(match.configuration, SEED, match.actions, match.seat, [Departure(10, seat, forfeit)])


def test_a_seat_that_left_is_marked_from_then_on_and_scores_last_with_the_most_points(mount):
    points = [player["points"] for player in match_called("fortune watched").moments[-1]["view"]["players"]]
    richest = points.index(max(points))
    board = mount(with_departure("fortune watched", richest, Forfeit.RESIGNED))
    board.show(10)
    assert board.page.locator(".tt-out").count() == 0
    board.show(11)
    assert board.page.locator(".fo-seat").nth(richest).locator(".tt-out").inner_text() == "Resigned"
    board.show(len(board.moments) - 1)
    last = board.page.locator(".fo-scores li").last
    assert last.locator(".tt-name, .tt-out").all_inner_texts() == [NAMES[richest], "Resigned"]

    board = mount(with_departure("shared heroes", 1, Forfeit.TIMEOUT))
    board.show(11)
    assert board.page.locator(".un-panel").nth(1).locator(".tt-out").inner_text() == "Out of time"
    assert board.page.locator(".un-figure:has(.un-out)").get_attribute("data-figure") == "1"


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


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fortune with scrolls", "the heroes", "the overlord"])
def test_the_longest_list_of_choices_and_the_end_pass_the_accessibility_check(mount, name):
    board = mount(name)
    longest = max(range(len(board.turns)), key=lambda at: count_listed(board.turns[at]))
    for at in (longest, len(board.moments) - 1):
        board.show(at)
        assert violations(board.page) == [], at


def test_any_name_in_a_component_file_gets_a_face(host):
    faces = """async (names) => {
      const { portrait } = await import("/games/art/portraits.js");
      const both = (name) => [portrait(name), portrait(name, true)];
      return names.flatMap(both).map((face) => face.querySelectorAll("path").length);
    }"""
    assert all(host.evaluate(faces, [*AWKWARD_NAMES, "constructor", ""]))
