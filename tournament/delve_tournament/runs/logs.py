"""What each bot printed, on any worker, in one capped file."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from delve_games.text_files import MEGABYTE

LOGS = "logs"
MAX_BYTES = MEGABYTE
"""A log that would pass this keeps its first and its last quarter."""
_GAP = b"\n[The middle of this log is left out.]\n"


def log_paths(folder: Path, names: Sequence[str]) -> list[Path]:
    """Returns a path for each bot. They differ even where the disk ignores letter case."""
    stems: list[str] = []
    for name in names:
        stem = re.sub(r"[^\w.-]+", "_", name).lstrip(".-")[:50] or "bot"
        while stem.casefold() in map(str.casefold, stems):
            stem = f"{stem}-{len(stems) + 1}"
        stems.append(stem)
    return [folder / LOGS / f"{stem}.log" for stem in stems]


class Logs:
    """The log files of a run's bots. If one cannot be written, it is lost, and the run goes on."""

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self._paths = log_paths(folder, names)
        with contextlib.suppress(OSError):
            self._paths[0].parent.mkdir(0o700, exist_ok=True)  # A traceback quotes the bot's code.
        self.add(dict.fromkeys(range(len(names)), ""))

    def add(self, output: Mapping[int, str]) -> None:
        for bot, text in output.items():
            with contextlib.suppress(OSError), self._paths[bot].open("a+b") as file:
                file.write(text.encode(errors="replace"))
                if file.tell() > MAX_BYTES:
                    file.seek(0)
                    content, quarter = file.read(), MAX_BYTES // 4
                    file.truncate(0)
                    ends = content[:quarter] + _GAP + content[-quarter:]
                    file.write(ends.decode(errors="ignore").encode())  # A cut may split a character.
