"""An impatient player, whose every press is doubled, mashed or held, makes only the moves that they meant."""

import json
import random
import time

import pytest
from playwright.sync_api import expect

from tests.clients.web.visitor import DESKTOP, PHONE

GAMES = {"fortune": {}, "uncharted": {"zones": "2", "hero_levels": "3"}}
DELIBERATE_SECONDS = 0.36
"""How soon a quick player presses the same key, or the same place, on purpose."""
KEY_CODES = {"Enter": 13, " ": 32, "u": 85} | {str(digit): 48 + digit for digit in range(10)}
CHOICES = ".board :is([data-action], [data-approach], [data-pick])"
TARGET = """([share, selector]) => {
  const controls = [...document.querySelectorAll(selector)].filter((control) => control.checkVisibility());
  const control = window.target = controls[Math.floor(share * controls.length)];
  if (!control) return null;
  control.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = control.getBoundingClientRect();
  const point = { x: x + width / 2, y: y + height / 2 };
  const isUncovered = control.contains(document.elementFromPoint(point.x, point.y));
  return isUncovered ? { point, key: control.ariaKeyShortcuts, ...control.dataset } : null;
}"""
WITHOUT_THE_GUARD = "export const mayActOn = () => true;"


class Hands:
    """Real input events with stated times. A second press waits for the first to take effect, the worst case,
    and still comes 100 to 250 ms after it as far as the page can tell."""

    def __init__(self, page):
        self._send, self._now = page.context.new_cdp_session(page).send, time.time()

    def wait(self, seconds):
        self._now += seconds

    def click(self, point, count=1):
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "button": "left", "clickCount": count, "timestamp": self._now}
            self._send("Input.dispatchMouseEvent", event | point)

    def tap(self, point):
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            self._send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": self._now}
            )

    def key(self, key, *, is_held=False, releases=True):
        event = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key], "timestamp": self._now}
        text = "\r" if key == "Enter" else key
        self._send("Input.dispatchKeyEvent", event | {"type": "keyDown", "text": text, "autoRepeat": is_held})
        if releases:
            self._send("Input.dispatchKeyEvent", event | {"type": "keyUp"})


def presses(way, target, hands, rng):
    """Makes a press, yields, and then repeats it once or more."""
    key = "Enter" if "Enter" in way else target["key"]
    for nth in range(rng.choice([2, 2, 3, 5])):
        if way == "click":
            hands.click(target["point"], count=min(nth + 1, 3))
        elif way == "tap":
            hands.tap({axis: at + (nth and rng.uniform(-8, 8)) for axis, at in target["point"].items()})
        else:
            hands.key(key, is_held="held" in way and nth > 0, releases="held" not in way)
        yield
        # A held key starts to repeat only after a pause.
        hands.wait(0.5 if "held" in way and nth == 0 else rng.uniform(0.1, 0.25))


def first_unchosen_move(visitor, game, seed, ways):
    """Plays a game impatiently. Returns what first went other than meant, or None after a whole game."""
    page, rng, meant, sent = visitor.page, random.Random(1), [], []
    page.on("request", lambda request: request.url.endswith("/Act") and sent.append(request.post_data_json))
    visitor.start(game, seed, **GAMES[game])
    hands = Hands(page)
    while visitor.has_turn():
        way = rng.choice(ways)
        selector = f"{CHOICES}[aria-keyshortcuts]" if "digit" in way else CHOICES
        target = page.evaluate(TARGET, [rng.random(), selector])
        if not target or (way == "tap" and "approach" in target):  # Such a tap may only ask to be confirmed.
            continue
        actions = [int(action) for action in target.get("action", target.get("approach", "")).split()]
        if is_a_move := actions and not (way == "tap" and "risky" in target):
            meant += enumerate(actions, visitor.decision)
            visitor.played = visitor.decision
        if "Enter" in way:
            page.evaluate("target.focus()")
        for _ in presses(way, target, hands, rng):
            visitor.has_turn()
        if is_a_move and visitor.has_turn():
            # However slowly they come, neither key plays a choice that the player has not gone to.
            for key in (" ", "Enter"):
                hands.wait(1)
                hands.key(key)
            hands.wait(0.1)
        hands.wait(DELIBERATE_SECONDS - 0.1)
        visitor.has_turn()
        played = [(act["decision"], act["action"]) for act in sent]
        if (
            len(actions) == 2 and played == meant[:-1]
        ):  # The move did not go as planned, so no attack followed.
            meant.pop()
        if played != meant:
            return f"By {way}, {meant[-1:]} was meant and {played[len(meant) - 1 :]} played."
    actions = json.loads(visitor.replay_json())["actions"]
    assert [(decision, actions[decision]) for decision, _ in meant] == meant
    assert len(meant) > 10
    return None


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_with_every_press_repeated_has_only_the_moves_that_were_meant(visit, site, game):
    ada = visit(site, viewport=PHONE if game == "uncharted" else DESKTOP, has_touch=True)
    ways = ["click", "tap", "digit", "held digit", "Enter", "held Enter"]
    assert first_unchosen_move(ada, game, 41 + list(GAMES).index(game), ways) is None


@pytest.mark.slow
@pytest.mark.parametrize("way", ["click", "tap", "digit", "held digit"])
def test_the_same_player_makes_an_unchosen_move_without_the_guard(visit, site, way):
    ada = visit(site, has_touch=True)
    ada.page.route(
        "**/repeats.js", lambda route: route.fulfill(body=WITHOUT_THE_GUARD, content_type="text/javascript")
    )
    ada.page.reload()
    assert f"By {way}" in first_unchosen_move(ada, "fortune", 43, [way])


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


@pytest.mark.slow
def test_a_doubled_press_counts_once_off_the_board_too_and_another_press_is_not_held_back(visit, site):
    ada = visit(site)
    page, hands, dialog = ada.page, Hands(ada.page), ada.page.get_by_role("dialog")

    def double_click(locator, effect):
        point = centre(locator)
        hands.wait(1)
        hands.click(point)
        effect.wait_for()
        hands.wait(0.25)
        hands.click(point, count=2)

    double_click(ada.button("Play Dungeon of Fortune"), page.locator(".match[data-state=turn]"))
    for opener in ("Resign", "Rules", "Share"):
        double_click(ada.button(opener), dialog)
        assert dialog.is_visible()
        page.keyboard.press("Escape")
    for key in ("Enter", " "):
        page.keyboard.press("Tab")
        ada.button("Resign").focus()
        for _ in range(2):
            hands.wait(0.25)
            hands.key(key)
        assert dialog.is_visible()
        page.keyboard.press("Escape")

    assert ada.has_turn()
    first = ada.decision
    hands.key("1")
    ada.played = first
    assert ada.has_turn()
    hands.wait(0.01)
    hands.key("u")
    expect(page.locator(".match[data-state=turn]")).to_have_attribute("data-decisions", str(first))
