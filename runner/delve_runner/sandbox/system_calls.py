"""The system calls that a sandbox refuses, as a filter for bubblewrap. libseccomp compiles it."""

from __future__ import annotations

import ctypes
import errno
import functools
import mmap
import socket
import tempfile

_REFUSED = (
    *("setsid", "setpgid", "timer_create"),  # These would let it escape suspension,
    "sched_setaffinity",  # take more cores,
    *("shmget", "msgget", "semget", "mq_open", "memfd_create", "memfd_secret"),  # or hold memory unseen.
    # No bot needs these, and they are where the kernel has had most of its holes.
    *("add_key", "keyctl", "request_key", "bpf", "io_uring_setup", "perf_event_open", "userfaultfd"),
    *("mount", "setns", "unshare", "ptrace", "process_vm_readv", "process_vm_writev"),
)
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, 16)
"""The socket families allowed. 16 is netlink. A network namespace confines these, but not vsock."""
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
_EQUAL, _GREATER, _MASKED_EQUAL = 4, 6, 7


class _Comparison(ctypes.Structure):
    """libseccomp's `scmp_arg_cmp`: a condition on one argument of a system call."""

    _fields_ = (("argument", ctypes.c_uint), ("kind", ctypes.c_int), ("data", ctypes.c_uint64 * 2))


@functools.cache
def system_call_filter() -> bytes:
    """Raises OSError if libseccomp is not installed."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(ctypes.c_uint32(_ALLOW)))

    def refuse(name: str, *conditions: _Comparison) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        listed = (_Comparison * len(conditions))(*conditions)
        if number != -1 and library.seccomp_rule_add_array(rules, _REFUSE, number, len(listed), listed):
            raise OSError(f"libseccomp cannot refuse {name}")

    try:
        for name in _REFUSED:
            refuse(name)
        for family in set(range(max(_FAMILIES))).difference(_FAMILIES):
            refuse("socket", _Comparison(0, _EQUAL, (family, 0)))
        refuse("socket", _Comparison(0, _GREATER, (max(_FAMILIES), 0)))
        unseen = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
        refuse("mmap", _Comparison(3, _MASKED_EQUAL, (unseen, unseen)))
        with tempfile.TemporaryFile() as file:
            if library.seccomp_export_bpf(rules, file.fileno()):
                raise OSError("libseccomp cannot write its filter")
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(rules)
