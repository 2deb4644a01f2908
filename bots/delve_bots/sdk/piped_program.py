"""A program that is asked for one line of output for each line of input."""

from __future__ import annotations

import contextlib
import os
import select
import subprocess
from collections.abc import Callable

from delve_bots.sdk.turn_lines import LOG_ADVICE, quoted
from delve_games.errors import DelveError

MAX_LINE_BYTES = 1 << 20
EXIT_SECONDS = 0.5
"""How long the program has to exit, once its input or its output is closed."""
_POLL_SECONDS = 0.005
_LINE_START = b"{"
_NOT_FLUSHED = (
    "It went on to read the next turn, and no answer had arrived. Flush standard output after each answer, "
    "as with fflush(stdout) or std::endl, and answer each line before you read another."
)


class ProgramEndedError(Exception):
    """The program has exited, when it had to read or to answer."""

    def __init__(self, status: int) -> None:
        self.status = status
        """A signal is negative."""


class PipedProgram:
    """A shell command, with pipes to its standard input and output. Its standard error is this process's.

    Every line of input starts with the same byte. So to learn whether the program is waiting for input, this
    sends the first byte of the next line early, and sees whether it is taken from the pipe.
    """

    def __init__(self, command: str) -> None:
        self._its_input, self._input = os.pipe()
        self._output, its_output = os.pipe()
        self._process = subprocess.Popen(["/bin/sh", "-c", command], stdin=self._its_input, stdout=its_output)
        os.close(its_output)
        os.set_blocking(self._input, False)
        self._unsent = self._received = b""
        self._has_begun_line = False
        self._is_output_closed = False

    def wait_until_reading(self) -> None:
        """Returns when the program has started up, which is when it first reads or prints.

        Raises:
            ProgramEndedError: if it exits first.
        """
        while not (self._is_reading_on() or self._received):
            self._transfer(_POLL_SECONDS)
            self._check_running()
        self._transfer(0.0)  # What it printed before it read is no answer to the first turn.

    def ask(self, line: bytes) -> None:
        """Begins to send a line. Raises DelveError if the program has printed what it was not asked for."""
        if self._received:
            raise DelveError(f"It printed {quoted(self._received)}, when no answer was due. {LOG_ADVICE}")
        self._unsent += line.removeprefix(_LINE_START) if self._has_begun_line else line
        self._has_begun_line = False
        self._send()

    def answer(self, patience: float, on_stuck: Callable[[str], object]) -> bytes:
        """Returns the next line of output that is not blank.

        If that takes over `patience` seconds, and the program seems to be stuck, `on_stuck` is told why.

        Raises:
            ProgramEndedError: if it exits first.
            DelveError: if it prints what cannot be an answer.
        """
        seconds, is_explained = patience, False
        while b"\n" not in self._received:
            if len(self._received) > MAX_LINE_BYTES:
                raise DelveError(f"It printed over 1 MB with no line end. {LOG_ADVICE}")
            if self._transfer(seconds):
                continue
            self._check_running()
            if not is_explained and self._is_reading_on() and not self._transfer(0.0):
                is_explained = True
                on_stuck(self._why_stuck())
            seconds = max(patience / 8, _POLL_SECONDS)
        answer, _, rest = self._received.partition(b"\n")
        self._received = rest.lstrip()
        return answer

    def unasked_output(self, seconds: float) -> bytes:
        """Returns what the program has printed since its last answer, or prints within `seconds`."""
        if not self._received:
            self._transfer(seconds)
        return self._received

    def close(self) -> None:
        """Ends the program's input, and kills it unless it then exits."""
        if not self._has_begun_line:  # Otherwise it would read a part of a line.
            os.close(self._input)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(EXIT_SECONDS)
        self._process.kill()

    def _why_stuck(self) -> str:
        if self._received:
            return f"It printed {quoted(self._received)} with no line end. End each answer with a newline."
        return _NOT_FLUSHED

    def _is_reading_on(self) -> bool:
        """Whether the program has read all its lines, and has begun to read another."""
        if not self._has_begun_line:
            self._has_begun_line = True
            self._unsent += _LINE_START
            self._send()
        return not (self._unsent or select.select([self._its_input], [], [], 0)[0])

    def _check_running(self) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            raise ProgramEndedError(self._process.wait(EXIT_SECONDS if self._is_output_closed else 0))
        if self._is_output_closed:
            raise DelveError("It closed its standard output, which is where its answers go.")

    def _send(self) -> None:
        try:  # noqa: SIM105 - This is quicker, and runs for every turn.
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass

    def _transfer(self, seconds: float) -> bool:
        """Waits until either pipe is ready, and uses it. Returns whether any bytes were moved."""
        writers = [self._input] if self._unsent else []
        readable, writable, _ = select.select([self._output], writers, [], seconds)
        if writable:
            self._send()
        if not readable:
            return bool(writable)
        data = os.read(self._output, 1 << 16)
        self._received = (self._received + data).lstrip()
        self._is_output_closed = not data
        return bool(data)
