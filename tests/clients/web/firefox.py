"""A stock Firefox, driven by WebDriver. Playwright needs commands that Firefox's long-term release lacks."""

import contextlib
import http.client
import json
import os
import re
import signal
import subprocess

from tests.clients.web.visitor import DESKTOP, TIMEOUT_MS
from tests.support import tool, wait_for

_PREFERENCES = {
    # With no names to look up and no proxy, Firefox's own services have no address to call.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "ui.prefersReducedMotion": 1,
}


class Firefox:
    """A WebDriver session. Looking for an element waits until it is there."""

    def __init__(self, port):
        self._port, self._session = port, ""
        options = {"binary": tool("firefox-esr", "firefox"), "args": ["-headless"], "prefs": _PREFERENCES}
        wanted = {"moz:firefoxOptions": options, "timeouts": {"implicit": TIMEOUT_MS}}
        self._session = "/" + self._send("", capabilities={"alwaysMatch": wanted})["sessionId"]
        self._send("/window/rect", **DESKTOP)

    def _send(self, path, method="POST", **fields):
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=2 * TIMEOUT_MS / 1000)
        with contextlib.closing(connection):
            body = json.dumps(fields) if method == "POST" else None
            connection.request(method, f"/session{self._session}{path}", body)
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value["message"]
        return value

    def open(self, address):
        self._send("/url", url=address)

    def run(self, script, *arguments):
        """Runs the body of a function in the page, and returns its result."""
        return self._send("/execute/sync", script=script, args=arguments)

    def find(self, selector):
        return self._send("/element", using="css selector", value=selector)

    def click(self, element):
        """A deliberate click. The key before it keeps it from counting as half of a double-click."""
        self.press("\ue008")  # Shift
        (number,) = element.values()
        self._send(f"/element/{number}/click")

    def press(self, key):
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self._send("/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def quit(self):
        self._send("", "DELETE")


@contextlib.contextmanager
def firefox(home):
    """Yields a Firefox that runs under strace. It may call and listen on loopback alone."""
    trace, log = home / "trace", home / "log"
    tracing = [tool("strace"), "-f", "--seccomp-bpf", "-e", "trace=connect,bind", "-o", trace]
    command = [*tracing, tool("geckodriver"), "--port=0", f"--profile-root={home}"]
    # With this variable, Firefox would rather crash than connect to another machine.
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=env, stdout=output, stderr=output, start_new_session=True) as driver,
    ):
        try:
            port = wait_for(lambda: re.search(r"Listening on 127\.0\.0\.1:(\d+)", log.read_text()))[1]
            browser = Firefox(int(port))
            yield browser
            browser.quit()
        finally:
            os.killpg(driver.pid, signal.SIGTERM)
    addresses = set(re.findall(r'inet_(?:addr|pton)\([^"]*"([^"]+)"', trace.read_text()))
    assert "127.0.0.1" in addresses
    assert addresses <= {"127.0.0.1", "::1"}
