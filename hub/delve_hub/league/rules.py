"""What an organiser sets, in league.toml."""

from __future__ import annotations

import datetime
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from delve_games.durations import Seconds
from delve_games.errors import InputError
from delve_games.openings import MAX_OPENING
from delve_games.settings import FormatVersion, Name, Settings
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_server.clock import Clock

RULES = "league.toml"


def read_time(text: str) -> datetime.datetime:
    """Reads a time as `deadline` takes it. Raises InputError if it cannot."""
    try:
        return _as_deadline(text)
    except ValueError as error:
        raise InputError(str(error)) from None


def _as_deadline(value: object) -> datetime.datetime:
    """Reads a deadline. A bare date means the end of that day, and a time with no zone is the server's."""
    if isinstance(value, str):
        text = value.strip()
        try:
            value = (datetime.datetime if len(text) > 10 else datetime.date).fromisoformat(text)
        except ValueError:
            problem = f"{text!r:.60} is not a time. Write it like 2027-03-01T18:00:00+01:00."
            raise ValueError(problem) from None
    if isinstance(value, datetime.date) and not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time(23, 59, 59))
    if not (isinstance(value, datetime.datetime) and 2000 < value.year < 3000):
        raise ValueError(f"{value!r:.60} is not a date in this millennium. Write it like 2027-03-01.")
    return value.astimezone()


def check_url(url: str) -> str:
    """Returns the address of a league's page, ending in a slash. Raises InputError for anything else."""
    if not (url.isprintable() and re.fullmatch(r"(?i)https?://[^\s/?#@]+(/[^\s?#]*)?", url)):
        raise InputError(
            f"{url!r:.80} is not a page's address. Write it like https://league.example.org:8080"
        )
    return url.removesuffix("/") + "/"


class LadderRules(Settings):
    """One `[[ladder]]` of league.toml."""

    game: str
    players: int | None = None
    name: Name | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    components: Path | None = None
    opening: Annotated[int, Field(ge=0, le=MAX_OPENING)] | None = None


class LeagueRules(Settings):
    """The settings in league.toml. docs/league.md says what each means."""

    format: FormatVersion = 1
    name: Name = "Delve Arena League"
    url: Annotated[str, AfterValidator(check_url)] | None = None
    move_time: Seconds = 0.2
    bank: Seconds = 0.0
    increment: Seconds = 0.0
    start_time: Annotated[Seconds, Field(gt=0)] = 30.0
    deadline: Annotated[datetime.datetime, BeforeValidator(_as_deadline)] | None = None
    finals_matches: int = Field(200, ge=2, le=10_000)
    finals_time: Annotated[Seconds, Field(gt=0)] = 3600.0
    uploads_per_day: int = Field(10, ge=1, le=10_000)
    failed_uploads_per_day: int | None = Field(None, ge=1, le=100_000)
    bots_per_author: int = Field(1, ge=1, le=1000)
    upload_mb: int = Field(64, ge=1, le=256)
    keep_mb: float = Field(1024, ge=0.01)
    keep_uploads_mb: float = Field(4096, ge=0)
    remote_bots: bool = False
    run_submissions_without_a_sandbox: bool = False
    ladder: Annotated[tuple[LadderRules, ...], Field(min_length=1, max_length=32)]
    sandbox: Sandbox = Field(default_factory=Sandbox)

    @model_validator(mode="after")
    def _check_clock(self) -> LeagueRules:
        if not (self.clock().move or self.clock().bank):
            raise ValueError("a league needs a clock, or one bot could stop it. Set move_time or bank.")
        return self

    @property
    def is_past_deadline(self) -> bool:
        return self.deadline is not None and datetime.datetime.now(datetime.UTC) > self.deadline

    def clock(self) -> Clock:
        return Clock(self.move_time, self.bank, self.increment)


def new_rules(name: str, ladders: Sequence[tuple[str, int]], tools: Sequence[Path]) -> str:
    """Returns the text of a league.toml with the usual settings."""
    sections = "".join(
        f"\n[[ladder]]\ngame = {json.dumps(game, ensure_ascii=False)}\nplayers = {seats}\n"
        for game, seats in ladders
    )
    return f"""\
# Restart `delve serve` after a change.
format = 1
name = {json.dumps(name, ensure_ascii=False)}
# url = "https://league.example.org:8080"   # The page's address, for the links in invitations.

move_time = "200ms"   # There can be a `bank` and an `increment` too.
# deadline = 2030-01-31T18:00:00Z   # Uploads end, and the finals begin.
finals_matches = 200  # The least for each bot, however long they take.
finals_time = "1h"    # Quick bots play more, within this time.
uploads_per_day = 10  # Those that fail their trial do not count. Five times as many may fail.
bots_per_author = 1
upload_mb = 64
keep_mb = 1024        # Of replays and logs. The oldest go first, and their results still count.
remote_bots = false   # Nothing can stop a bot on its author's machine from getting help.
{sections}
[sandbox]
memory_mb = 1024
threads = 128
scratch_mb = 64
# Toolchains that are not in /usr/bin. Bots can read all of each.
tools = {json.dumps(list(map(str, tools)), ensure_ascii=False)}
"""
