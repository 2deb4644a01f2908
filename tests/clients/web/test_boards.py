"""What holds for both games' boards, in a real browser, on positions of seeded and stored matches."""

import pytest

from delve_games import load_game
from delve_games.replay import Replay
from delve_games.results import Forfeit
from tests.clients.accessibility import violations
from tests.clients.web.board_host import (
    DESKTOP,
    NAMES,
    PHONE,
    ToldMatch,
    seeded_match,
)
from tests.clients.web.board_matches import (
    MATCHES,
    SEED,
    actions_of,
    choices_of,
    count_listed,
    focused,
    match_called,
    square_under,
    with_departure,
)
from tests.support import AWKWARD_NAMES, ROOT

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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fortune with scrolls", "the heroes", "the overlord"])
def test_the_longest_list_of_choices_and_the_end_pass_the_accessibility_check(mount, name):
    board = mount(name)
    longest = max(range(len(board.turns)), key=lambda at: count_listed(board.turns[at]))
    for at in (longest, len(board.moments) - 1):
        board.show(at)
        assert violations(board.page) == [], at


def test_any_name_in_a_component_file_gets_a_face(board_page):
    faces = """async (names) => {
      const { portrait } = await import("/games/art/portraits.js");
      const both = (name) => [portrait(name), portrait(name, true)];
      return names.flatMap(both).map((face) => face.querySelectorAll("path").length);
    }"""
    assert all(board_page.evaluate(faces, [*AWKWARD_NAMES, "constructor", ""]))
