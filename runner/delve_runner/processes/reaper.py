"""Runs one command, caps its output, and makes sure that nothing of it is left running.

    python -I -S reaper.py LOG_DESCRIPTOR COMMAND...

The command, and all that it has started, is killed when it exits or when standard input closes. So it ends
with whoever holds that pipe, even one that is killed. The exit status is then written to standard output.
A byte on standard input is answered with an empty line, once all that the command has printed is in the log.

This imports only the standard library, so that it starts in a few milliseconds.
"""

import contextlib
import ctypes
import os
import select
import signal
import sys
import time

HEAD_BYTES, TAIL_BYTES = 128 << 10, 16 << 10
"""What a log keeps, from the start of the output and from its end."""
_SET_CHILD_SUBREAPER = 36


class Log:
    """A capped copy of the command's output. If the disk is full, it is lost, and the command goes on."""

    def __init__(self, file: int) -> None:
        os.set_inheritable(file, False)
        self._file = file
        self._size = 0
        self._tail = b""

    def add(self, data: bytes) -> None:
        room = max(HEAD_BYTES - self._size, 0)
        self._write(data[:room])
        if self._size <= HEAD_BYTES < self._size + len(data):
            self._write(b"\n[That is too much output. Only the last of it will follow, at the end.]\n")
        self._tail = (self._tail + data[room:])[-TAIL_BYTES:]
        self._size += len(data)

    def finish(self) -> None:
        if (lost := self._size - HEAD_BYTES - len(self._tail)) > 0:
            self._write(f"\n[{lost:,} bytes are left out]\n".encode())
        self._write(self._tail)

    def _write(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            os.write(self._file, data)


def start(command: list[str]) -> tuple[int, int]:
    """Returns the command's process id, which is also its group's, and the pipe of its output."""
    output, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.setsid()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(writer, 1)
            os.dup2(writer, 2)
            for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and that is inherited.
                signal.signal(number, signal.SIG_DFL)
            os.execv(command[0], command)
        finally:
            os._exit(127)
    os.close(writer)
    return child, output


def watch(child: int, output: int, signals: int, log: Log) -> int | None:
    """Logs output until the command exits, and returns its status, or until it is to be killed."""
    sources = [0, signals, output]  # These are all low descriptors, so select() can take them.
    while True:
        ready = select.select(sources, [], [])[0]
        if output in ready:
            log.add(data := os.read(output, 1 << 16))
            if not data:
                sources.remove(output)
        received = os.read(signals, 256) if signals in ready else b""
        while received and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                return os.waitstatus_to_exitcode(ended[1])
        if signal.SIGTERM in received or (0 in ready and not os.read(0, 1)):
            return None
        if 0 in ready:
            if select.select([output], [], [], 0)[0]:
                log.add(os.read(output, 1 << 20))  # One read empties the pipe.
            with contextlib.suppress(OSError):
                os.write(1, b"\n")


def kill_all(child: int) -> None:
    """Kills the command's group. On Linux, it also kills any others, which it adopts as their parents die."""
    with contextlib.suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for orphan in children():
                    with contextlib.suppress(OSError):
                        os.kill(orphan, signal.SIGKILL)
                time.sleep(0.002)


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):  # noqa: PTH208
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:  # noqa: PTH123
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def main(log_file: int, command: list[str]) -> None:
    if os.fork():  # Ray kills a worker's direct children outright, so the work is done in a grandchild.
        os.wait()
        return
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    log = Log(log_file)
    child, output = start(command)
    status = watch(child, output, signals, log)
    kill_all(child)
    while select.select([output], [], [], 0)[0] and (data := os.read(output, 1 << 16)):
        log.add(data)
    log.finish()
    with contextlib.suppress(OSError):
        os.write(1, b"" if status is None else str(status).encode())


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
    os._exit(0)
