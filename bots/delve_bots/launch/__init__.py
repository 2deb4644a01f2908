"""From the BOT of a command line to a running process. Nothing here needs Ray."""

from delve_bots.launch.entries import Entry, read_entries, read_entry
from delve_bots.launch.installation import Installation
from delve_bots.launch.process import BotProcess
from delve_bots.launch.sandbox import Sandbox
from delve_bots.launch.snapshot import Snapshot
from delve_bots.launch.standalone import run_bot

__all__ = [
    "BotProcess",
    "Entry",
    "Installation",
    "Sandbox",
    "Snapshot",
    "read_entries",
    "read_entry",
    "run_bot",
]
