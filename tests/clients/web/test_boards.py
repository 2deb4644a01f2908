"""Both games' boards, in a real browser, on positions of seeded matches."""

import functools
import json
import random
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

import delve_clients.web
from delve_arena.v1 import arena_pb2 as pb
from delve_games import Playthrough, load_game
from delve_games.buffers import SPECTATOR
from delve_games.compiled.kernel import match_rng
from delve_games.playthrough import may_see
from delve_server import messages
from tests.support import AWKWARD_NAMES

PAGE = Path(delve_clients.web.__file__).parent / "page"
NAMES = [*AWKWARD_NAMES, "W" * 64, "Ann"]
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 960, "height": 800}
STYLESHEETS = ["theme.css", "styles/controls.css", "games/fortune/board.css", "games/uncharted/board.css"]
HOST = '<!doctype html><meta charset="utf-8">' + "".join(
    f'<link rel="stylesheet" href="{s}">' for s in STYLESHEETS
)
MOUNT = """async (text) => {
  const { configuration, scenes } = JSON.parse(text);
  const board = (await import(`/games/${configuration.game}/board.js`)).createBoard(configuration);
  document.body.replaceChildren(board.element);
  const chosen = [];
  const choose = (action) => chosen.push(action);
  const show = (at, changes) => board.show({ ...scenes[at], choose, ...changes });
  Object.assign(window, { scenes, chosen, show });
}"""

SWEEP = """(moments) => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const named = () => all("[data-action]").filter((control) => control.checkVisibility()).map((control) => {
    control.click();
    return [Number(control.dataset.action), chosen.pop(), control.ariaLabel];
  });
  return moments.map((at) => {
    show(at);
    const found = named();
    for (const key of new Set(all("[data-pick]").map((opener) => opener.dataset.pick))) {
      document.querySelector(`[data-pick="${key}"]`).click();
      found.push(...named());
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
    }
    const active = document.querySelector(".un-active")?.getBoundingClientRect();
    const frame = document.querySelector(".un-viewport")?.getBoundingClientRect();
    const isInSight = !active || (active.left >= frame.left && active.right <= frame.right
      && active.top >= frame.top && active.bottom <= frame.bottom);
    const stray = document.body.textContent.match(/undefined|NaN|null|false|\\[object/g) ?? [];
    return { found, isInSight, stray, width: document.documentElement.scrollWidth };
  });
}"""
MATCHES = {
    "fortune for two": ("fortune", 2, {}, 0),
    "fortune with scrolls": ("fortune", 3, {"scrolls": True}, 2),
    "fortune for six": ("fortune", 6, {}, 5),
    "fortune watched": ("fortune", 4, {}, None),
    "the heroes": ("uncharted", 2, {}, 0),
    "the overlord": ("uncharted", 2, {"level_caps": False}, 1),
    "the invisible overlord": ("uncharted", 1, {"choose_facing": True, "hero_levels": "5", "zones": 3}, 0),
    "shared heroes": ("uncharted", 5, {"zones": 2}, 3),
    "uncharted watched": ("uncharted", 3, {"heroes": "Elf,Wizard", "zones": 2}, None),
}
SEED = 5


def plain(message):
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def scenes_of(configuration, seed, seat, names=NAMES):
    """Yields a match's scenes for one seat. Most moves are sensible, and a fifth random for variety."""
    match, rng, policy_rng = Playthrough(configuration, seed), random.Random(seed), match_rng(seed + 1)
    events, event_count, viewer = match.opening_events, 0, SPECTATOR if seat is None else seat
    while True:
        seen = [messages.happening(configuration, event, "") for event in events if may_see(event, viewer)]
        legal = [] if match.over else match.legal_actions()
        turn = pb.Turn(decision=len(match.actions), legal_actions=legal)
        if match.mover == seat:
            turn.labels.extend(configuration.labels[action] for action in legal)
            turn.details.extend(
                messages.packed(configuration.details(match.state, action)) for action in legal
            )
        yield {
            "view": plain(messages.packed(match.view(viewer))),
            "events": [plain(event) | {"number": number} for number, event in enumerate(seen, event_count)],
            "names": names[: configuration.seats],
            "seat": seat,
            "turn": plain(turn) if match.mover == seat else None,
            "hints": None,
            "over": match.over,
        }
        if match.over:
            return
        sensible = configuration.kernel.playout_action(match.state, policy_rng)
        events, event_count = (
            match.apply(rng.choice(legal) if rng.random() < 0.2 else sensible),
            event_count + len(seen),
        )


class MountedBoard:
    """A board on a page of its own, with a match to show on it."""

    def __init__(self, page, configuration, scenes):
        self.page, self.scenes, self.configuration = (
            page,
            scenes,
            plain(messages.configuration(configuration)),
        )
        self.components = self.configuration["components"]
        page.evaluate(MOUNT, json.dumps({"configuration": self.configuration, "scenes": scenes}))

    def show(self, condition):
        """Steps up to the first scene that meets a condition, and returns it."""
        at = next(at for at, scene in enumerate(self.scenes) if condition(scene))
        self.page.evaluate("(at) => [Math.max(at - 1, 0), at].forEach((each) => show(each))", at)
        self.at = at
        return self.scenes[at]

    def chosen(self):
        return self.page.evaluate("chosen.splice(0)")


def serve_page(route):
    name = route.request.url.removeprefix("http://localhost/")
    policy = {"content-security-policy": "default-src 'self'; require-trusted-types-for 'script'"}
    if name:
        route.fulfill(path=PAGE / name)
    else:
        route.fulfill(body=HOST, content_type="text/html", headers=policy)


@functools.cache
def match_called(name):
    game, seats, options, seat = MATCHES[name]
    configuration = load_game(game).configure(seats, options)
    return configuration, list(scenes_of(configuration, SEED, seat))


@pytest.fixture(scope="module")
def host(browser):
    page = browser.new_page()
    page.route("**/*", serve_page)
    page.goto("http://localhost/")
    yield page
    page.context.close()


@pytest.fixture
def mount(host):
    """Mounts a match's board, at a phone's size by default. No script may fail, nor the policy be broken."""
    errors = []

    def record_error(problem):
        errors.append(str(problem))

    def mount_board(name, size=PHONE, motion="reduce"):
        host.set_viewport_size(size)
        host.emulate_media(reduced_motion=motion)
        return MountedBoard(host, *match_called(name))

    for kind in ("console", "pageerror"):
        host.on(kind, record_error)
    yield mount_board
    for kind in ("console", "pageerror"):
        host.remove_listener(kind, record_error)
    assert errors == []


def actions_of(scene, kind):
    """The turn's actions of one kind, with their details."""
    turn = scene["turn"] or {"legalActions": [], "details": []}
    pairs = zip(turn["legalActions"], turn["details"], strict=True)
    return {action: details for action, details in pairs if details["kind"] == f"KIND_{kind}"}


def events_of(scene, kind):
    return [sent["event"] for sent in scene["events"] if sent["event"]["kind"] == f"KIND_{kind}"]


def sample_moments(scenes):
    """Every tenth scene's index, and the first with each kind of event and with each mix of choices."""
    firsts = {}
    for at, scene in enumerate(scenes):
        mix = frozenset(details["kind"] for details in (scene["turn"] or {"details": []})["details"])
        for feature in [(scene["view"]["phase"], mix), *(sent["event"]["kind"] for sent in scene["events"])]:
            firsts.setdefault(feature, at)
    return sorted({*firsts.values(), *range(0, len(scenes), 10)})


def focused(page, key="action"):
    return page.evaluate("(key) => document.activeElement.dataset[key]", key)


@pytest.mark.parametrize("name", MATCHES)
def test_positions_fit_a_phone_and_offer_just_their_legal_actions_by_name(mount, name):
    board = mount(name)
    moments = sample_moments(board.scenes)
    for at, seen in zip(moments, board.page.evaluate(SWEEP, moments), strict=True):
        scene = board.scenes[at]
        turn = scene["turn"] or {"legalActions": [], "labels": []}
        labels = dict(zip(turn["legalActions"], turn["labels"], strict=True))
        assert {action for action, _, _ in seen["found"]} == set(labels)
        for action, played, words in seen["found"]:
            assert played == action
            assert words.lower().startswith(labels[action].lower())
        assert (seen["width"], seen["stray"]) == (PHONE["width"], [])
        assert seen["isInSight"] or scene["view"]["resume"] != "UNCHARTED_PHASE_UNSPECIFIED"
    assert board.page.locator("img").count() == 0


def test_those_matches_offer_every_kind_of_action():
    met = {"fortune": set(), "uncharted": set()}
    for name, (game, *_) in MATCHES.items():
        turns = [scene["turn"] for scene in match_called(name)[1] if scene["turn"]]
        met[game] |= {details["kind"] for turn in turns for details in turn["details"]}
    for game, kinds in met.items():
        assert kinds == set(load_game(game).action_type.Kind.keys()[1:])


@pytest.mark.parametrize("name", ["fortune with scrolls", "the invisible overlord"])
def test_a_position_is_drawn_alike_whatever_was_shown_before(mount, name):
    board = mount(name, DESKTOP, "no-preference")
    moments = random.Random(1).sample(range(len(board.scenes)), 8)
    look = """(moments) => moments.map((at) => {
      show(at);
      const parts = ".fo-supply, .fo-choice-panel, .fo-seats, .un-status, .un-ground, .un-figure, .un-square";
      return [...document.querySelectorAll(parts)].map((part) => part.outerHTML).join();
    })"""
    there = board.page.evaluate(look, moments)
    assert board.page.evaluate(look, moments[::-1])[::-1] == there
    assert len(set(there)) == len(moments)


@pytest.mark.parametrize(("name", "kind"), [("fortune for two", "SEEK"), ("the heroes", "MOVE")])
def test_hints_are_shown_on_the_choices_and_leave_the_focus_where_it_was(mount, name, kind):
    board = mount(name)
    scene = board.show(lambda scene: actions_of(scene, kind))
    best = max(actions_of(scene, kind))
    control = board.page.locator(f'[data-action="{best}"]')
    control.focus()
    hints = [[action, 0.75 if action == best else 0.25] for action in scene["turn"]["legalActions"]]
    board.page.evaluate("([at, hints]) => show(at, { hints: new Map(hints) })", [board.at, hints])
    assert control.locator(".tt-best").inner_text().startswith("75%")
    assert control.get_attribute("aria-label").endswith("75% to win, the best choice")
    assert board.page.locator("[data-action]:not(:has(.tt-hint))").count() == 0
    assert (board.page.locator(".tt-best").count(), focused(board.page)) == (1, str(best))


def test_a_digit_plays_and_the_focus_waits_on_the_board_for_the_next_turn(mount):
    board = mount("fortune for two")
    scene = board.show(lambda scene: actions_of(scene, "STASH"))
    board.page.keyboard.press("2")
    assert board.chosen() == list(actions_of(scene, "STASH"))
    board.page.evaluate("(at) => show(at, { turn: null })", board.at)
    board.page.keyboard.press("2")
    assert board.chosen() == []
    board.page.evaluate("(at) => show(at)", board.at)
    board.page.keyboard.press("Enter")
    assert board.chosen() == list(actions_of(scene, "SEEK"))


def test_fortune_marks_the_movers_row_and_a_companion_can_be_sent_from_its_board(mount):
    board = mount("fortune for two")
    scene = board.show(lambda scene: actions_of(scene, "FIGHT") and scene["view"]["players"][0]["depth"] > 1)
    depth = scene["view"]["players"][0]["depth"]
    assert board.page.locator(".fo-marked > b").inner_text() == str(depth)
    assert board.page.locator(".fo-marked svg").count() == sum(
        scene["view"]["card"]["rows"][depth - 1].values()
    )
    companion = board.page.locator(".fo-companion:has(button)").first
    companion.locator("button").click()
    sent = actions_of(scene, "FIGHT")[board.chosen()[0]]["companions"]
    assert sent == [f"FORTUNE_COMPANION_{companion.inner_text().upper()}"]


def test_fortune_shows_the_odds_the_supply_and_the_tokens_at_the_end(mount):
    board = mount("fortune for two")
    view = board.show(lambda scene: actions_of(scene, "SEEK") and scene["view"]["fleeChance"] > 0.1)["view"]
    assert f"{view['fleeChance']:.0%}" in board.page.get_by_role("button", name="Seek glory").inner_text()
    assert board.page.locator(".fo-coins .fo-left").count() == view["supply"]
    players = board.show(lambda scene: scene["over"])["view"]["players"]
    for name, player in zip(NAMES, players, strict=False):
        row = board.page.locator(".fo-scores li").filter(has_text=name)
        assert row.locator("strong").inner_text() == f"{player['points']} points"
        assert row.locator(".fo-pile svg").count() == sum(player["tokens"].values())


@pytest.mark.parametrize(("name", "are_used"), [("fortune for two", False), ("fortune with scrolls", True)])
def test_scrolls_are_drawn_only_where_they_count(mount, name, are_used):
    board = mount(name)
    cards = board.components["cards"]
    board.show(lambda scene: any(cards[draw["card"]]["scroll"] for draw in events_of(scene, "DRAW")))
    assert ("a scroll" in board.page.inner_text(".fo-summary")) == are_used


def test_arrows_reach_every_square_and_a_tap_on_one_moves_there(mount):
    board = mount("the heroes")
    moves = actions_of(board.show(lambda scene: len(actions_of(scene, "MOVE")) > 15), "MOVE")
    page, squares = board.page, board.page.locator(".un-square")
    squares.first.focus()
    reached = {focused(page)}
    for _ in range(squares.count()):
        page.keyboard.press("ArrowRight")
        reached.add(focused(page))
    assert reached >= set(map(str, moves))
    assert page.locator('.un-square[tabindex="0"]').count() == 1

    hero = next(iter(moves.values()))["figure"]
    start = next(one["square"] for one in board.scenes[board.at]["view"]["figures"] if one["id"] == hero)
    action, details = next((a, d) for a, d in moves.items() if len(d["path"]) == 2)
    page.locator(".un-active").evaluate(
        "(piece) => piece.scrollIntoView({ block: 'center', inline: 'center' })"
    )
    box = page.locator(".un-active").bounding_box()
    page.mouse.click(*(box[a] + box["width"] * (details["square"][a] - start[a] + 0.5) for a in "xy"))
    assert board.chosen() == [action]


def test_dragging_the_map_pans_it_and_plays_nothing(mount):
    board = mount("the heroes")
    board.show(lambda scene: actions_of(scene, "MOVE"))
    page, square = board.page, board.page.locator(".un-square-move").first
    side = square.bounding_box()["width"]
    page.get_by_role("button", name="Zoom in").click(click_count=3)
    square.hover()
    box = square.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 - 30, steps=3)
    page.mouse.up()
    assert box["width"] > 2 * side
    assert square.bounding_box()["y"] < box["y"]
    assert board.chosen() == []


def test_a_spell_is_named_before_its_target_and_escape_goes_back(mount):
    board = mount("the heroes")
    page = board.page

    def sparks(scene):
        names = [spell["name"] for spell in board.components["spells"]]
        return {a: d for a, d in actions_of(scene, "CAST").items() if names[d["spell"]] == "Spark"}

    casts = sparks(board.show(lambda scene: len(sparks(scene)) > 1))
    page.get_by_role("button", name="Cast Spark").click()
    assert page.locator(".un-square").count() == len(casts)
    for action, details in casts.items():
        chance = page.locator(f'.un-square[data-action="{action}"] .un-chance').inner_text()
        assert chance == f"{details['attacks'][0]['chance']:.0%}"
    page.keyboard.press("Escape")
    assert focused(page, "pick").startswith("spell")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert board.chosen() == [min(casts)]


def test_the_dice_are_shown_as_rolled_and_figures_walk_unless_motion_is_reduced(mount):
    board = mount("the heroes")
    attack = events_of(board.show(lambda scene: events_of(scene, "ATTACK")), "ATTACK")[-1]
    pips = "(dice) => dice.map((die) => die.getAttribute('d').split('M').length - 1)"
    for side in ("attack", "defence"):
        dice = board.page.locator(".un-roll").first.locator(f".un-{side} path")
        assert dice.evaluate_all(pips) == attack[f"{side}Roll"]

    walking = "(at) => { show(at - 1); show(at); return document.getAnimations().length }"
    at = next(at for at, scene in enumerate(board.scenes) if events_of(scene, "MOVE") and not scene["turn"])
    assert board.page.evaluate(walking, at) == 0
    assert mount("the heroes", motion="no-preference").page.evaluate(walking, at) > 0


def test_each_side_sees_its_own_secrets(mount):
    heroes = mount("the heroes")
    heroes.show(lambda scene: scene["turn"])
    assert "Your secret goal" in heroes.page.inner_text("body")
    assert heroes.page.locator(".un-hand").count() == 0
    overlord = mount("the overlord")
    hand = overlord.show(lambda scene: scene["turn"])["view"]["hand"]
    names = [overlord.components["commandCards"][card]["name"] for card in hand]
    assert overlord.page.locator(".un-hand b").all_inner_texts() == names
    assert "secret goal" not in overlord.page.inner_text("body")


def test_any_name_in_a_component_file_gets_a_face(host):
    faces = """async (names) => {
      const { portrait } = await import("/games/art/portraits.js");
      const both = (name) => [portrait(name), portrait(name, true)];
      return names.flatMap(both).map((face) => face.querySelectorAll("path").length);
    }"""
    assert all(host.evaluate(faces, [*AWKWARD_NAMES, "constructor", ""]))
