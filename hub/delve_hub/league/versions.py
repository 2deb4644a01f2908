"""The life of an upload: stored, tried, admitted or rejected, and at last replaced or retired."""

from __future__ import annotations

import datetime
import functools
import json
import sqlite3
import time
import zlib
from dataclasses import dataclass, replace
from typing import Any

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import InputError
from delve_games.settings import MAX_NAME_LENGTH, check_name, name_key
from delve_games.text_files import MEGABYTE
from delve_games.wording import count_of, join_words
from delve_hub.league import allowance, members
from delve_hub.league.authors import Author, check_token
from delve_hub.league.folder import Ladder, League
from delve_hub.league.upload_code import code_digest
from delve_runner.packaging.entries import Entry, Manifest, read_entry
from delve_runner.packaging.snapshot import Snapshot
from delve_runner.packaging.uploads import read_upload
from delve_server.refusals import NotFoundError, NotNowError, OverLimitError

GREEDY = 1
"""The version that anchors every ladder."""
PENDING, ACTIVE, REJECTED = pb.Version.STATUS_PENDING, pb.Version.STATUS_ACTIVE, pb.Version.STATUS_REJECTED
REPLACED, RETIRED, VOIDED = pb.Version.STATUS_REPLACED, pb.Version.STATUS_RETIRED, pb.Version.STATUS_VOIDED
REMOVED = pb.Version.STATUS_REMOVED

_LISTED = f"""
SELECT * FROM (
    SELECT versions.id, author, coalesce(name, '') AS author_name, coalesce(name_key, '') AS author_key,
        bot, bot_key, number, is_remote, time, digest, manifest, report, code_digest, built_in,
        iif(is_disqualified AND NOT is_removed, {pb.Version.STATUS_DISQUALIFIED}, status) AS status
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
    code_digest: str | None
    built_in: str | None
    """For a built-in baseline, its name and options, as JSON."""

    @staticmethod
    def of(row: sqlite3.Row) -> Version:
        fields: dict[str, Any] = {name: row[name] for name in Version.__dataclass_fields__}
        fields.update(manifest=_manifest(row["manifest"]), is_remote=bool(row["is_remote"]))
        return Version(**fields)

    @property
    def is_baseline(self) -> bool:
        return self.author is None

    @property
    def label(self) -> str:
        """Its name in a match."""
        if self.is_baseline:
            return self.bot
        number = f" v{self.number}"
        return f"{self.author_name}/{self.bot}"[: MAX_NAME_LENGTH - len(number)] + number

    @property
    def uploaded(self) -> str:
        """Its time, as exports and marks give it."""
        return datetime.datetime.fromtimestamp(self.time, datetime.UTC).isoformat(timespec="seconds")

    def plays(self, ladder: Ladder) -> bool:
        return self.manifest.plays(ladder.configuration.game.name)

    def message(self, *, with_report: bool = False) -> pb.Version:
        message = pb.Version(
            author=self.author_name,
            bot=self.bot,
            number=self.number,
            status=self.status,
            remote=self.is_remote,
            baseline=self.is_baseline,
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
    """Returns the versions that are in play, or that were when the finals with this number began.

    A finalist that has since been disqualified, voided or removed is left out.
    """
    if not league.db.value("SELECT 1 FROM finalists WHERE finals = ?", finals):
        return with_status(league, ACTIVE)
    condition = (
        "status NOT IN (?, ?, ?) AND id IN (SELECT version FROM finalists WHERE finals = ?) ORDER BY id"
    )
    return select(league, condition, pb.Version.STATUS_DISQUALIFIED, VOIDED, REMOVED, finals)


def keep_finalists(league: League) -> None:
    """Fixes the field of the present finals, unless that is done. No later upload joins it."""
    sql = (
        "INSERT INTO finalists SELECT finals, id FROM season, versions "
        "WHERE status = ? AND finals NOT IN (SELECT finals FROM finalists)"
    )
    league.db.write(sql, ACTIVE)


def disqualified(league: League) -> set[int]:
    """Returns the ids of the versions whose matches count for nobody."""
    sql = "SELECT versions.id FROM authors JOIN versions ON author = authors.id WHERE is_disqualified"
    return {row[0] for row in league.db.rows(sql)}


def is_settled(league: League, author: int) -> bool:
    """Returns whether an author's bots are final: it cannot upload, and no upload awaits its trial."""
    return not (
        league.takes_uploads_from(author) or select(league, "author = ? AND status = ?", author, PENDING)
    )


def is_waiting(league: League, version: Version) -> bool:
    return bool(league.db.value("SELECT status = ? FROM versions WHERE id = ?", PENDING, version.id))


def of_bot(league: League, author: str, bot: str, most: int = 100) -> list[Version]:
    """Returns a bot's versions, newest first. Raises NotFoundError if it has none."""
    condition = "author_key = ? AND bot_key = ? ORDER BY id DESC LIMIT ?"
    if found := select(league, condition, name_key(author), name_key(bot), most):
        return found
    owner = f"{author[:80]} has" if author else "The league has"
    raise NotFoundError(f"{owner} no bot called {bot[:80]!r}. The standings give the names.")


def submit(league: League, author: Author, bot: str, archive: bytes, arrived: float | None = None) -> Version:
    """Stores an author's upload, to wait for its trial. Its time is when it `arrived`, or else now."""
    snapshot, manifest = read_upload(archive)
    if not (bot := bot or manifest.name or ""):
        raise InputError('The bot has no name. Add one to its bot.toml: name = "..."')
    with league.db.transaction():
        _check_sender(league, author, arrived)
        return add(league, author.id, bot, manifest, snapshot, member=author.member, arrived=arrived)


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
        _check_sender(league, author)
        version = add(league, author.id, bot, manifest, None, member=author.member, remote_digest=digest)
        admit(league, version, "", None)
        return by_id(league, version.id)


def _check_sender(league: League, author: Author, arrived: float | None = None) -> None:
    check_token(league, author)
    allowance.check_may_upload(league, author.id, arrived)


def add(
    league: League,
    author: int | None,
    bot: str,
    manifest: Manifest,
    snapshot: Snapshot | None,
    *,
    member: int | None = None,
    remote_digest: str | None = None,
    built_in: str | None = None,
    arrived: float | None = None,
) -> Version:
    """Stores a pending version, whatever the deadline and the allowance. With no author, it is a baseline."""
    with league.db.transaction() as db:
        _check_entry(league, author, bot, manifest)
        sql = "SELECT count(*) FROM versions WHERE author IS ? AND bot_key = ?"
        row = {
            "author": author,
            "bot": bot,
            "bot_key": name_key(bot),
            "number": league.db.value(sql, author, name_key(bot)) + 1,
            "status": PENDING,
            "is_remote": remote_digest is not None,
            "time": arrived or time.time(),
            "digest": snapshot.digest if snapshot else remote_digest or "",
            "manifest": manifest.model_dump_json(),
            "member": member,
            "upload_crc": zlib.crc32(snapshot.archive) if snapshot else None,
            "code_digest": code_digest(snapshot.archive) if snapshot else None,
            "built_in": built_in,
        }
        sql = f"INSERT INTO versions ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        version = db.execute(sql, row).lastrowid or 0
        if snapshot:
            db.execute("INSERT INTO uploads VALUES (?, ?)", (version, snapshot.archive))
        return by_id(league, version)


def _check_entry(league: League, author: int | None, bot: str, manifest: Manifest) -> None:
    if "/" in check_name(bot):
        raise InputError(f"A bot's name in a league cannot have a slash, as {bot!r} does. Rename it.")
    if not any(manifest.plays(ladder.configuration.game.name) for ladder in league.ladders):
        games = join_words(sorted({ladder.configuration.game.name for ladder in league.ladders}))
        raise InputError(f"This league plays {games}, and the bot's `games` lists none of that.")
    if author is None:
        return
    members.check_public(league, bot, author)
    condition = "author = ? AND bot_key != ? AND status IN (?, ?)"
    others = {v.bot for v in select(league, condition, author, name_key(bot), PENDING, ACTIVE)}
    if len(set(map(name_key, others))) >= league.rules.bots_per_author:
        raise OverLimitError(
            f"You may have {count_of(league.rules.bots_per_author, 'bot')} in play, and you have "
            f"{join_words(sorted(others))}. Use that name to replace it, or `delve bot retire` it."
        )


def admit(league: League, version: Version, report: str, built: Snapshot | None) -> None:
    """Puts a version that has passed its trial in the place of the one before."""
    with league.db.transaction() as db:
        if not _end_trial(league, version, ACTIVE, report):
            return
        if built and version.manifest.build:
            db.execute("REPLACE INTO builds VALUES (?, ?)", (version.id, built.archive))
            checksum = zlib.crc32(built.archive)
            db.execute("UPDATE versions SET build_crc = ? WHERE id = ?", (checksum, version.id))
        # Trials can end out of order, so it is the newest that stays.
        same_bot = version.author, name_key(version.bot), ACTIVE
        for older in select(league, "author IS ? AND bot_key = ? AND status = ? ORDER BY id", *same_bot)[:-1]:
            set_status(league, older, REPLACED)


def reject(league: League, version: Version, report: str) -> None:
    _end_trial(league, version, REJECTED, report)


def retire(league: League, author: Author, bot: str) -> None:
    with league.db.transaction():
        check_token(league, author)
        if league.season != pb.SEASON_OPEN:
            raise NotNowError("The season has ended, so the bots stay as they are.")
        if not league.takes_uploads_from(author.id):
            raise NotNowError("The deadline has passed, so your bots stay as they are.")
        for version in of_bot(league, author.name, bot, most=-1):
            if version.status in (PENDING, ACTIVE):
                set_status(league, version, RETIRED)


def _end_trial(league: League, version: Version, status: int, report: str) -> bool:
    sql = "UPDATE versions SET status = ?, report = ? WHERE id = ? AND status = ?"
    return league.db.write(sql, status, report, version.id, PENDING).rowcount > 0


def set_status(league: League, version: Version, status: int) -> None:
    league.db.write("UPDATE versions SET status = ?, resumes_as = NULL WHERE id = ?", status, version.id)


def prune(league: League) -> None:
    """Drops the builds of versions that cannot play again, and the oldest of their uploads.

    Each author's last upload stays. So do the finalists, and the version that `void` would restore.
    """
    may_play = (
        f"SELECT id FROM versions WHERE status IN ({PENDING}, {ACTIVE}) OR resumes_as NOTNULL "
        "UNION SELECT version FROM finalists "
        f"UNION SELECT max(id) FROM versions WHERE status = {REPLACED} GROUP BY author, bot_key"
    )
    spare = (
        "SELECT version, sum(length(archive)) OVER (ORDER BY version DESC) AS size FROM uploads "
        f"WHERE version NOT IN ({may_play}) AND version NOT IN (SELECT max(id) FROM versions GROUP BY author)"
    )
    with league.db.transaction() as db:
        db.execute(f"DELETE FROM builds WHERE version NOT IN ({may_play})")
        sql = f"DELETE FROM uploads WHERE version IN (SELECT version FROM ({spare}) WHERE size > ?)"
        db.execute(sql, [league.rules.keep_uploads_mb * MEGABYTE])


def upload_of(league: League, version: Version) -> bytes | None:
    """Returns a version's zip, or None if it is remote or its upload has been pruned."""
    archive: bytes | None = league.db.value("SELECT archive FROM uploads WHERE version = ?", version.id)
    return archive


def build_of(league: League, version: Version) -> bytes | None:
    archive: bytes | None = league.db.value("SELECT archive FROM builds WHERE version = ?", version.id)
    return archive


def entry_of(league: League, version: Version) -> Entry:
    """Returns what starts a version: its build, or else its upload. A remote one has only a name."""
    if version.status == REMOVED:
        raise NotFoundError("That bot has been removed from the league.")
    if version.built_in:
        stored, weights = json.loads(version.built_in), upload_of(league, version)
        copy = Snapshot(version.digest, weights) if weights else None
        return replace(read_entry(stored["name"]), name=version.bot, options=stored["options"], snapshot=copy)
    if version.is_remote:
        return Entry(version.label, version.label, {})
    built = build_of(league, version)
    snapshot = Snapshot(f"version-{version.id}", built or upload_of(league, version) or b"")
    manifest = version.manifest.model_copy(update={"build": None}) if built else version.manifest
    return Entry(
        version.label, "", {}, manifest=manifest, snapshot=snapshot, is_packed=True, sandbox=league.sandbox
    )
