"""Someone at the web page, and a server for them to visit."""

import contextlib
import json
import random
import re

from playwright.sync_api import expect, sync_playwright

from tests.clients.web.options_form import fill_options
from tests.support import serving, tool

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
TIMEOUT_MS = 120_000
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_NEXT_STATE = """(past) => {
  const { state, decisions } = document.querySelector(".match")?.dataset ?? {};
  return (state === "over" || (state === "turn" && Number(decisions) > past)) && [state, Number(decisions)];
}"""
_CREATE_TABLE = "async (request) => (await import('./lobby.js')).createTable(request)"

expect.set_options(timeout=TIMEOUT_MS)


@contextlib.contextmanager
def web_server(*flags, port=0, env=None):
    """Yields the page's address, and the command."""
    with serving(f"--web-port={port}", "--thinkers=1", *flags, env=env) as (_, running):
        yield re.search(r"https?://\S+", running.said)[0], running


@contextlib.contextmanager
def chromium():
    """The headless shell comes first, since it opens a page with half the CPU time of the whole browser."""
    program = tool("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


class Visitor:
    """A user with a browser context of their own. It collects script errors and requests to other origins."""

    def __init__(self, browser, address, *, pace="instant", viewport=DESKTOP, **options):
        self.site, self.errors, self.played = address.partition("#")[0], [], -1
        context = browser.new_context(viewport=viewport, reduced_motion="reduce", **options)
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(f"localStorage['delve-arena.1.pace'] ??= {json.dumps(json.dumps(pace))}")
        self.page = page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", self._on_console)
        page.on("request", self._check_origin)
        page.goto(address)

    def _on_console(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.errors.append(message.text)

    def _check_origin(self, request):
        if not request.url.startswith(self.site):
            self.errors.append(request.url)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    @property
    def heading(self):
        return self.page.get_by_role("heading", level=1)

    @property
    def actions(self):
        return self.page.locator(".board [data-action]:visible")

    def click(self, locator):
        """A deliberate click. The key before it keeps it from counting as half of a double-click."""
        self.page.keyboard.press("Shift")
        locator.click()

    def press(self, key):
        """A deliberate press of a key, in the same way."""
        self.page.keyboard.press("Shift")
        self.page.keyboard.press(key)

    def stop_time(self):
        """From now on, the page's timers run only by `page.clock`."""
        self.page.clock.install(time=0)
        self.page.clock.pause_at(3600)

    def start(self, game, seed, *, setup="", guests=({"bot": "random"},), clock=None, **options):
        """Give each test its own seed, since no replay opens while another match with its seed is in play."""
        request = {"game": game, "setup": setup, "guests": list(guests), "seed": str(seed), "clock": clock}
        self.page.evaluate(_CREATE_TABLE, request | {"options": options})
        self.played = -1

    def create_table(self, game, *, against=None, name="", way=None, clock=None, **options):
        page = self.page
        page.goto(f"{self.site}#/new/{game}")
        page.get_by_label("Your name").fill(name)
        if way:
            page.locator(f"input[value={way}]").check()
        if against:
            page.get_by_label("Player 2").select_option(against)
        if clock:
            page.get_by_label("Clock").select_option(clock)
        fill_options(page, **options)
        self.click(self.button("Start"))
        self.played = -1

    def has_turn(self):
        """Waits for a turn that it has not played, or for the end."""
        state, self.decision = self.page.wait_for_function(_NEXT_STATE, arg=self.played).json_value()
        return state == "turn"

    def count_actions(self):
        """Opens further choices until some can be played, and returns how many."""
        while not (count := self.actions.count()):
            self.click(self.page.locator(".board [data-controls] [data-pick]").first)
        return count

    def move(self, index=0):
        assert self.has_turn()
        self.count_actions()
        self.click(self.actions.nth(index))
        self.played = self.decision

    def play_out(self, seed=1):
        """Clicks on the board until the end, and returns how often."""
        rng, moves = random.Random(seed), 0
        while self.has_turn():
            self.click(self.actions.nth(rng.randrange(self.count_actions())))
            self.played, moves = self.decision, moves + 1
        return moves

    def take_back(self, decision):
        """Takes back the last choice, and waits until that decision is asked again."""
        self.click(self.button("Take back"))
        self.page.locator(f".match[data-state=turn][data-decisions='{decision}']").wait_for()
        self.played = decision - 1

    def replay_json(self):
        """Goes from a finished table to its replay, and saves that."""
        self.click(self.link("Replay"))
        with self.page.expect_download() as saving:
            self.click(self.button("Save the replay"))
        return saving.value.path().read_text()

    def resign(self, *, ends_the_match=True):
        self.click(self.button("Resign"))
        self.click(self.page.get_by_role("dialog").get_by_role("button", name="Resign"))
        if not ends_the_match:
            return
        expect(self.page.locator(".match")).to_have_attribute("data-state", "over")

    def log(self):
        return self.page.locator(".log p").all_text_contents()

    def fits(self):
        return self.page.evaluate(
            "document.documentElement.scrollWidth <= document.documentElement.clientWidth"
        )
