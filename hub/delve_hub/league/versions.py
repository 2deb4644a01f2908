"""The life of an upload: stored, tried, admitted or rejected, and at last replaced or retired."""

from __future__ import annotations

import functools
import math
import sqlite3
import time
import zlib
from dataclasses import dataclass
from typing import Any

from delve_arena.v1 import league_pb2 as pb
from delve_games.durations import format_duration
from delve_games.errors import InputError
from delve_games.settings import MAX_NAME_LENGTH, check_name, name_key
from delve_games.text_files import MEGABYTE
from delve_games.wording import count_of, join_words
from delve_hub.league.authors import Author, check_token
from delve_hub.league.folder import Ladder, League
from delve_runner.packaging.entries import Entry, Manifest, read_entry
from delve_runner.packaging.snapshot import Snapshot
from delve_runner.packaging.uploads import read_upload
from delve_server.refusals import NotFoundError, NotNowError, OverLimitError

GREEDY = 1
"""The version that anchors every ladder."""
DAY = 24 * 3600
PENDING, ACTIVE, REJECTED = pb.Version.STATUS_PENDING, pb.Version.STATUS_ACTIVE, pb.Version.STATUS_REJECTED
REPLACED, RETIRED = pb.Version.STATUS_REPLACED, pb.Version.STATUS_RETIRED

_LISTED = f"""
SELECT * FROM (
    SELECT versions.id, author, coalesce(name, '') AS author_name, coalesce(name_key, '') AS author_key,
        bot, bot_key, number, is_remote, time, digest, manifest, report,
        iif(is_disqualified, {pb.Version.STATUS_DISQUALIFIED}, status) AS status
    FROM versions LEFT JOIN authors ON authors.id = author
)
"""


@dataclass(frozen=True)
class Version:
    """One upload of a bot, or one digest of a remote bot. Each is rated afresh."""

    id: int
    author: int | None
    author_name: str
    bot: str
    number: int
    status: pb.Version.Status.ValueType
    is_remote: bool
    time: float
    digest: str
    manifest: Manifest
    report: str

    @staticmethod
    def of(row: sqlite3.Row) -> Version:
        fields: dict[str, Any] = {name: row[name] for name in Version.__dataclass_fields__}
        fields.update(manifest=_manifest(row["manifest"]), is_remote=bool(row["is_remote"]))
        return Version(**fields)

    @property
    def label(self) -> str:
        """Its name in a match."""
        if self.author is None:
            return self.bot
        number = f" v{self.number}"
        return f"{self.author_name}/{self.bot}"[: MAX_NAME_LENGTH - len(number)] + number

    def plays(self, ladder: Ladder) -> bool:
        return self.manifest.plays(ladder.configuration.game.name)

    def message(self, *, with_report: bool = False) -> pb.Version:
        message = pb.Version(
            author=self.author_name,
            bot=self.bot,
            number=self.number,
            status=self.status,
            remote=self.is_remote,
            digest=self.digest,
            report=self.report if with_report else "",
        )
        message.time.FromMilliseconds(int(self.time * 1000))
        return message


_manifest = functools.lru_cache(1024)(lambda text: Manifest.model_validate_json(text))


def select(league: League, condition: str, *values: object) -> list[Version]:
    return [Version.of(row) for row in league.db.rows(f"{_LISTED} WHERE {condition}", *values)]


def by_id(league: League, version: int) -> Version:
    return select(league, "id = ?", version)[0]


def with_status(league: League, status: pb.Version.Status.ValueType) -> list[Version]:
    return select(league, "status = ? ORDER BY id", status)


def in_play(league: League, finals: int = 0) -> list[Version]:
    """Returns the versions that are in play, or that were in the finals with this number."""
    if finals in (0, league.finals):
        return with_status(league, ACTIVE)
    condition = "status != ? AND id IN (SELECT version FROM finalists WHERE finals = ?) ORDER BY id"
    return select(league, condition, pb.Version.STATUS_DISQUALIFIED, finals)


def disqualified(league: League) -> set[int]:
    """Returns the ids of the versions whose matches count for nobody."""
    sql = "SELECT versions.id FROM authors JOIN versions ON author = authors.id WHERE is_disqualified"
    return {row[0] for row in league.db.rows(sql)}


def is_waiting(league: League, version: Version) -> bool:
    return bool(league.db.value("SELECT status = ? FROM versions WHERE id = ?", PENDING, version.id))


def of_bot(league: League, author: str, bot: str, most: int = 100) -> list[Version]:
    """Returns a bot's versions, newest first. Raises NotFoundError if it has none."""
    condition = "author_key = ? AND bot_key = ? ORDER BY id DESC LIMIT ?"
    if found := select(league, condition, name_key(author), name_key(bot), most):
        return found
    owner = f"{author[:80]} has" if author else "The league has"
    raise NotFoundError(f"{owner} no bot called {bot[:80]!r}. The standings give the names.")


def check_may_upload(league: League, author: Author) -> None:
    if not league.takes_uploads:
        raise NotNowError("The deadline has passed, so the league takes no more bots.")
    most, since = league.rules.uploads_per_day, time.time() - DAY
    sql = "SELECT time FROM versions WHERE author = ? AND time > ? ORDER BY time DESC LIMIT 1 OFFSET ?"
    if (oldest := league.db.value(sql, author.id, since, most - 1)) is not None:
        wait = format_duration(60 * math.ceil((oldest - since) / 60))
        raise OverLimitError(f"You have made {count_of(most, 'upload')} in 24 hours, the limit. Wait {wait}.")


def submit(league: League, author: Author, bot: str, archive: bytes) -> Version:
    """Stores an upload, to wait for its trial."""
    snapshot, manifest = read_upload(archive)
    if not (bot := bot or manifest.name or ""):
        raise InputError('The bot has no name. Add one to its bot.toml: name = "..."')
    with league.db.transaction() as db:
        version = _add(league, author, bot, snapshot.digest, manifest, is_remote=False)
        db.execute("INSERT INTO uploads VALUES (?, ?)", (version.id, snapshot.archive))
        db.execute(
            "UPDATE versions SET upload_crc = ? WHERE id = ?", (zlib.crc32(snapshot.archive), version.id)
        )
    return version


def enter_remote(league: League, author: Author, bot: str, digest: str, manifest: Manifest) -> Version:
    """Returns the version with this digest if it is in play, and else starts a new one."""
    with league.db.transaction():
        condition = "author = ? AND bot_key = ? AND is_remote AND digest = ? AND status = ?"
        if same := select(league, condition, author.id, name_key(bot), digest, ACTIVE):
            return same[0]
        condition = "author = ? AND bot_key = ? AND NOT is_remote AND status IN (?, ?)"
        if select(league, condition, author.id, name_key(bot), PENDING, ACTIVE):
            raise NotNowError(
                f"You have submitted a bot called {bot}, and a remote one would take its place, but not in "
                "the finals. Give this one another name, as in NAME=./mybot, or `delve bot retire` that one."
            )
        version = _add(league, author, bot, digest, manifest, is_remote=True)
        admit(league, version, "", None)
        return by_id(league, version.id)


def _add(
    league: League, author: Author, bot: str, digest: str, manifest: Manifest, *, is_remote: bool
) -> Version:
    """Checks the author's limits, and stores a pending version. Call it inside a transaction."""
    check_token(league, author)
    check_may_upload(league, author)
    if "/" in check_name(bot):
        raise InputError(f"A bot's name in a league cannot have a slash, as {bot!r} does. Rename it.")
    if not any(manifest.plays(ladder.configuration.game.name) for ladder in league.ladders):
        games = join_words(sorted({ladder.configuration.game.name for ladder in league.ladders}))
        raise InputError(f"This league plays {games}, and the bot's `games` lists none of that.")
    condition = "author = ? AND bot_key != ? AND status IN (?, ?)"
    others = {v.bot for v in select(league, condition, author.id, name_key(bot), PENDING, ACTIVE)}
    if len(set(map(name_key, others))) >= league.rules.bots_per_author:
        raise OverLimitError(
            f"You may have {count_of(league.rules.bots_per_author, 'bot')} in play, and you have "
            f"{join_words(sorted(others))}. Use that name to replace it, or `delve bot retire` it."
        )
    sql = "SELECT count(*) FROM versions WHERE author = ? AND bot_key = ?"
    earlier = league.db.value(sql, author.id, name_key(bot))
    row = author.id, bot, name_key(bot), earlier + 1, PENDING, is_remote, time.time(), digest
    sql = (
        "INSERT INTO versions (author, bot, bot_key, number, status, is_remote, time, digest, manifest, "
        "member) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    )
    return by_id(league, league.db.write(sql, *row, manifest.model_dump_json(), author.member).lastrowid or 0)


def admit(league: League, version: Version, report: str, built: Snapshot | None) -> None:
    """Puts a version that has passed its trial in the place of the one before."""
    with league.db.transaction() as db:
        if not _end_trial(league, version, ACTIVE, report):
            return
        if built and version.manifest.build:
            db.execute("INSERT INTO builds VALUES (?, ?)", (version.id, built.archive))
            checksum = zlib.crc32(built.archive)
            db.execute("UPDATE versions SET build_crc = ? WHERE id = ?", (checksum, version.id))
        # Trials can end out of order, so it is the newest that stays.
        same_bot = version.author, name_key(version.bot), ACTIVE
        for older in select(league, "author = ? AND bot_key = ? AND status = ? ORDER BY id", *same_bot)[:-1]:
            _take_out_of_play(db, older, REPLACED)


def reject(league: League, version: Version, report: str) -> None:
    _end_trial(league, version, REJECTED, report)


def retire(league: League, author: Author, bot: str) -> None:
    with league.db.transaction() as db:
        check_token(league, author)
        if league.season != pb.SEASON_OPEN:
            raise NotNowError("The season has ended, so the bots stay as they are.")
        for version in of_bot(league, author.name, bot, most=-1):
            if version.status in (PENDING, ACTIVE):
                _take_out_of_play(db, version, RETIRED)


def _end_trial(league: League, version: Version, status: int, report: str) -> bool:
    sql = "UPDATE versions SET status = ?, report = ? WHERE id = ? AND status = ?"
    return league.db.write(sql, status, report, version.id, PENDING).rowcount > 0


def _take_out_of_play(db: sqlite3.Connection, version: Version, status: int) -> None:
    db.execute("UPDATE versions SET status = ? WHERE id = ?", (status, version.id))
    db.execute("DELETE FROM builds WHERE version = ?", [version.id])


def prune(league: League) -> None:
    """Drops the oldest uploads that are out of play. Each author's last stays, and so do the finalists."""
    spare = (
        "SELECT version, sum(length(archive)) OVER (ORDER BY version DESC) AS size "
        "FROM uploads JOIN versions ON id = version "
        "WHERE status NOT IN (?, ?) AND id NOT IN (SELECT max(id) FROM versions GROUP BY author) "
        "AND id NOT IN (SELECT version FROM finalists)"
    )
    sql = f"DELETE FROM uploads WHERE version IN (SELECT version FROM ({spare}) WHERE size > ?)"
    league.db.write(sql, PENDING, ACTIVE, league.rules.keep_uploads_mb * MEGABYTE)


def upload_of(league: League, version: Version) -> bytes | None:
    """Returns a version's zip, or None if it is remote or its upload has been pruned."""
    archive: bytes | None = league.db.value("SELECT archive FROM uploads WHERE version = ?", version.id)
    return archive


def entry_of(league: League, version: Version) -> Entry:
    """Returns what starts a version: its build, or else its upload. A remote one has only a name."""
    if version.id == GREEDY:
        return read_entry("greedy")
    if version.is_remote:
        return Entry(version.label, version.label, {})
    built = league.db.value("SELECT archive FROM builds WHERE version = ?", version.id)
    snapshot = Snapshot(f"version-{version.id}", built or upload_of(league, version) or b"")
    manifest = version.manifest.model_copy(update={"build": None}) if built else version.manifest
    return Entry(
        version.label, "", {}, manifest=manifest, snapshot=snapshot, is_packed=True, sandbox=league.sandbox
    )
