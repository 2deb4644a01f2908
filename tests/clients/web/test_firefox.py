"""Whole games in a stock Firefox, which Playwright drives by WebDriver BiDi."""

import os
import re
import shlex

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.clients.web.visitor import PHONE
from tests.support import tool

pytestmark = pytest.mark.slow

OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5}
"""With no names to look up, Firefox's own services have no address to call."""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Firefox under strace. Every address that it calls or listens on must be loopback."""
    home = tmp_path_factory.mktemp("firefox")
    trace = [tool("strace"), "-f", "--seccomp-bpf", "-e", "trace=connect,bind", "-o", str(home / "trace")]
    program = home / "firefox"
    program.write_text(f'#!/bin/sh\nexec {shlex.join([*trace, tool("firefox-esr", "firefox")])} "$@"\n')
    program.chmod(0o700)
    # With this variable, Firefox would rather crash than connect to another machine.
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    with sync_playwright() as playwright:
        launched = playwright.firefox.launch(
            channel="moz-firefox", executable_path=program, env=env, firefox_user_prefs=OFFLINE
        )
        yield launched
        launched.close()
    addresses = set(re.findall(r'inet_(?:addr|pton)\([^"]*"([^"]+)"', (home / "trace").read_text()))
    assert "127.0.0.1" in addresses
    assert addresses <= {"127.0.0.1", "::1"}


@pytest.mark.parametrize(
    ("game", "options"), [("fortune", {}), ("uncharted", {"zones": 1, "heroes": ["Dwarf"]})]
)
def test_a_game_is_played_to_its_end_and_then_replayed(visit, site, game, options):
    ada = visit(site, viewport=PHONE)
    assert "Firefox" in ada.page.evaluate("navigator.userAgent")
    ada.create_table(game, against="Random bot", name="Ada", **options)
    assert ada.play_out() > 1
    expect(ada.page.get_by_role("list", name="Result")).to_contain_text("Ada")
    assert ada.fits()
    ada.click(ada.link("Replay"))
    ada.click(ada.button("End"))
    expect(ada.page.locator(".position")).to_have_text(re.compile(r"Move (\d+) of \1$"))
