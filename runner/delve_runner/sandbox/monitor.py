"""Runs a sandbox on one core, suspends it on request, and kills it if it passes its limits.

    python -I -S monitor.py CONTROL CORE MEMORY_BYTES FILTER OUTPUT COMMAND...

CONTROL is the descriptor of a pipe, on which RESUME and SUSPEND come. The command gets the file FILTER to
read and the file OUTPUT to write, as the descriptors below. None of its processes can leave their group, so
one signal reaches them all. This imports only the standard library, so that it starts in a few milliseconds.
"""

import contextlib
import os
import select
import signal
import sys
import time

RESUME, SUSPEND = b"r", b"s"
FILTER_DESCRIPTOR, OUTPUT_DESCRIPTOR = 9, 8
POLL_SECONDS = 0.05
MAX_SUSPENDED_TICKS = 10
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


def watch(child: int, control: int, max_memory: int) -> str | None:
    """Returns None when the command exits, or the reason to kill it as soon as there is one."""
    exited, is_suspended, due = os.pidfd_open(child), False, 0.0
    last_ticks, suspended_ticks = None, 0
    sources = select.poll()  # `control` has its number from the server, which may be too high for select().
    sources.register(exited, select.POLLIN)
    sources.register(control, select.POLLIN)
    while exited not in (ready := dict(sources.poll(1000 * max(due - time.monotonic(), 0)))):
        if ready:
            if not (received := os.read(control, 4096)):
                return "is no longer wanted"
            is_suspended, last_ticks = received.endswith(SUSPEND), None
        if ready or is_suspended:
            with contextlib.suppress(OSError):
                os.killpg(child, signal.SIGSTOP if is_suspended else signal.SIGCONT)
        if time.monotonic() >= due:
            due, (memory, ticks) = time.monotonic() + POLL_SECONDS, measure(child)
            if last_ticks is not None:
                suspended_ticks += max(ticks - last_ticks - 2, 0)  # Ticks are rounded.
            last_ticks = ticks if is_suspended else None
            if memory > max_memory:
                return f"used more than its {max_memory >> 20:,} MB of memory"
            if suspended_ticks > MAX_SUSPENDED_TICKS:
                return "went on working while it was another bot's turn"
    return None


def main(control: int, core: int, memory: int, filter_path: str, output_path: str, command: list[str]) -> int:
    os.set_inheritable(control, False)
    child = start(core, filter_path, output_path, command)
    if reason := watch(child, control, memory):
        os.killpg(child, signal.SIGKILL)
        print(f"\n[delve] The sandbox stopped this program, which {reason}.", flush=True)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    control, core, memory = map(int, sys.argv[1:4])
    os._exit(main(control, core, memory, sys.argv[4], sys.argv[5], sys.argv[6:]))
