"""Runs a sandbox on one core, suspends it on request, and kills it if it passes its limits.

    python -I -S monitor.py ORDERS CORE MEMORY_BYTES FILTER OUTPUT COMMAND...

ORDERS is the descriptor of a pipe, on which WAKE and REST come. The command gets the file FILTER to read and
the file OUTPUT to write, as the descriptors below. None of its processes can leave their group, so one signal
reaches them all. This imports only the standard library, so that it starts in a few milliseconds.
"""

import contextlib
import os
import select
import signal
import sys
import time

WAKE, REST = b"w", b"r"
FILTER_DESCRIPTOR, OUTPUT_DESCRIPTOR = 9, 8
POLL_SECONDS = 0.05
RESTLESS_TICKS = 10
"""The CPU time, in hundredths of a second, that it may use in all while it is meant to be suspended."""
_MEMORY_FIELDS = (b"RssAnon:", b"RssShmem:", b"VmPTE:", b"VmSwap:")


def start(core: int, filter_path: str, output_path: str, command: list[str]) -> int:
    if (child := os.fork()) == 0:
        try:
            os.setpgid(0, 0)
            os.sched_setaffinity(0, {core})
            os.dup2(os.open(filter_path, os.O_RDONLY), FILTER_DESCRIPTOR)
            os.dup2(os.open(output_path, os.O_WRONLY), OUTPUT_DESCRIPTOR)
            for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and that is inherited.
                signal.signal(number, signal.SIG_DFL)
            os.execv(command[0], command)
        finally:
            os._exit(127)
    return child


def read(path: str) -> bytes:
    with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.read()
    return b""


def measure(child: int) -> tuple[int, int]:
    """Returns the bytes of memory and the ticks of CPU time of a process and all its descendants."""
    memory, ticks, unread = 0, 0, [child]
    while unread:
        pid, own = unread.pop(), 0
        with contextlib.suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                unread += map(int, read(f"/proc/{pid}/task/{thread}/children").split())
                if not own:  # The first thread may have exited, and then it shows no memory.
                    lines = read(f"/proc/{pid}/task/{thread}/status").splitlines()
                    own = sum(int(line.split()[1]) for line in lines if line.startswith(_MEMORY_FIELDS))
        memory += own << 10
        ticks += sum(map(int, read(f"/proc/{pid}/stat").rpartition(b")")[2].split()[11:15]))
    return memory, ticks


def guard(child: int, orders: int, most_memory: int) -> str | None:
    """Returns when the command has exited, or with the limit that it has passed."""
    exited, is_resting, due = os.pidfd_open(child), False, 0.0
    ticks_at_rest, restless = None, 0
    sources = select.poll()  # `orders` has its number from the server, which may be too high for select().
    sources.register(exited, select.POLLIN)
    sources.register(orders, select.POLLIN)
    while exited not in (ready := dict(sources.poll(1000 * max(due - time.monotonic(), 0)))):
        if ready:
            if not (heard := os.read(orders, 4096)):
                return "is no longer wanted"
            is_resting, ticks_at_rest = heard.endswith(REST), None
        if ready or is_resting:
            with contextlib.suppress(OSError):
                os.killpg(child, signal.SIGSTOP if is_resting else signal.SIGCONT)
        if time.monotonic() >= due:
            due, (memory, ticks) = time.monotonic() + POLL_SECONDS, measure(child)
            restless += (
                0 if ticks_at_rest is None else max(ticks - ticks_at_rest - 2, 0)
            )  # Ticks are rounded.
            ticks_at_rest = ticks if is_resting else None
            if memory > most_memory:
                return f"used more than its {most_memory >> 20:,} MB of memory"
            if restless > RESTLESS_TICKS:
                return "went on working while it was another bot's turn"
    return None


def main(orders: int, core: int, memory: int, filter_path: str, output_path: str, command: list[str]) -> int:
    os.set_inheritable(orders, False)
    child = start(core, filter_path, output_path, command)
    if offence := guard(child, orders, memory):
        os.killpg(child, signal.SIGKILL)
        print(f"\n[delve] The sandbox stopped this program, which {offence}.", flush=True)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    os._exit(
        main(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4], sys.argv[5], sys.argv[6:])
    )
