"""`delve play` at a real pseudo-terminal, with an emulator to read its screen."""

import contextlib
import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time
import uuid

import psutil
import pyte

from delve_clients.play.screen import FRAME_BEGINS, FRAME_ENDS
from tests.support import DELVE, MARK, marked, wait_for

ENTER, ESCAPE, UP, DOWN, RIGHT, LEFT = "\r", "\x1b", "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
MY_TURN, OVER = "h hint", "See how it went"


def as_a_shell_would():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Tests that run in the background inherit it as ignored.


class Console:
    def __init__(self, *words, rows=24, columns=80, env=None, cwd=None):
        self.mark, self.written = uuid.uuid4().hex, b""
        self._fed = 0
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self.screen)
        self.master, slave = os.openpty()
        self.resize(rows, columns)
        usual = {
            name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES", "NO_COLOR")
        }
        self.process = subprocess.Popen(
            [*DELVE, "play", *map(str, words)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=cwd,
            env=usual | {"TERM": "xterm-256color", MARK: self.mark} | (env or {}),
            start_new_session=True,
            preexec_fn=as_a_shell_would,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in marked(self.mark):
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.wait()
        self.hang_up()
        assert b"Traceback" not in self.written, self.written[-3000:].decode(errors="replace")

    def resize(self, rows, columns):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None

    @property
    def text(self):
        """The screen, as of the last whole frame."""
        with contextlib.suppress(OSError):
            while select.select([self.master], [], [], 0.01)[0] and (data := os.read(self.master, 1 << 16)):
                self.written += data
        whole = len(self.written)
        if (begun := self.written.rfind(FRAME_BEGINS.encode())) > self.written.rfind(FRAME_ENDS.encode()):
            whole = begun
        self._stream.feed(self.written[self._fed : whole])
        self._fed = max(whole, self._fed)
        return "\n".join(line.rstrip() for line in self.screen.display)

    def until(self, condition):
        """Returns the first screen that meets the condition."""

        def met():
            has_ended = self.process.poll() is not None
            text = self.text
            assert condition(text) or not has_ended
            return condition(text) and text

        try:
            return wait_for(met, seconds=240)
        except AssertionError:
            raise AssertionError(f"What the test waits for is not on this screen:\n{self.text}") from None

    def see(self, pattern):
        return self.until(lambda text: re.search(pattern, text))

    def see_connected(self, pattern):
        """Like `see`, for screens that are compared: a busy server can be shown as lost for a moment."""
        return self.until(lambda text: re.search(pattern, text) and "connection is lost" not in text)

    def press(self, *keys):
        os.write(self.master, "".join(keys).encode())

    def press_slowly(self, key, *delays):
        """Presses a key after each delay, in seconds."""
        for delay in delays:
            time.sleep(delay)
            self.press(key)

    def pick(self, words):
        """Takes the row that begins with these words, by its number."""
        pattern = rf"(?m)^[ !][ ►] +(\d+) {re.escape(words)}"
        self.press(re.search(pattern, self.see(pattern))[1], ENTER)

    def move(self, number=1):
        """Takes a row at the player's next turn. Returns the screen that asked, or None after the game."""
        if OVER in (asked := self.see(f"{MY_TURN}|{OVER}")):
            return None
        self.press(str(number), ENTER)
        self.until_changed(asked)
        return asked

    def until_changed(self, screen):
        """The first row does not count, since a busy server can make it say that the connection is lost."""
        return self.until(lambda text: text.splitlines()[1:] != screen.splitlines()[1:])

    def leave(self, key="q", status=0):
        """Returns what is left on the terminal."""
        self.press(key)
        self.until(lambda _: self.process.poll() is not None)
        assert self.process.returncode == status
        return self.written.rpartition(b"\x1b[?1049l")[2].decode()
