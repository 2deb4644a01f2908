"""Brings a `league.db` that an earlier release wrote up to the present version."""

from __future__ import annotations

import zlib

from delve_games.errors import InputError
from delve_hub.league.database import Database
from delve_runner.packaging.uploads import read_upload

_TO_VERSION_2 = """
ALTER TABLE season ADD COLUMN finals INTEGER NOT NULL DEFAULT 1;
CREATE TABLE earlier_finals (number INTEGER PRIMARY KEY, stage INTEGER NOT NULL);
CREATE TABLE finalists (
    finals INTEGER REFERENCES earlier_finals, version INTEGER REFERENCES versions,
    PRIMARY KEY (finals, version)
) WITHOUT ROWID;
ALTER TABLE matches RENAME COLUMN in_finals TO finals;
ALTER TABLE tallies RENAME COLUMN in_finals TO finals;
ALTER TABLE records RENAME COLUMN in_finals TO finals;
ALTER TABLE ratings RENAME COLUMN in_finals TO finals;

CREATE TABLE members (
    id INTEGER PRIMARY KEY, author INTEGER NOT NULL REFERENCES authors, name TEXT NOT NULL,
    email TEXT NOT NULL DEFAULT '', roster_id TEXT NOT NULL DEFAULT '', team TEXT NOT NULL DEFAULT '',
    token_hash TEXT UNIQUE
);
INSERT INTO members (id, author, name, email, token_hash) SELECT id, id, name, email, token_hash FROM authors;
CREATE TABLE new_authors (
    id INTEGER PRIMARY KEY, name TEXT, name_key TEXT UNIQUE, is_disqualified INTEGER NOT NULL DEFAULT 0
);
INSERT INTO new_authors SELECT id, name, name_key, is_disqualified FROM authors;
DROP TABLE authors;
ALTER TABLE new_authors RENAME TO authors;

ALTER TABLE versions ADD COLUMN member INTEGER REFERENCES members;
ALTER TABLE versions ADD COLUMN upload_crc INTEGER;
ALTER TABLE versions ADD COLUMN build_crc INTEGER;
UPDATE versions SET member = author,
    digest = coalesce((SELECT digest_of(archive) FROM uploads WHERE version = id), digest),
    upload_crc = (SELECT crc32(archive) FROM uploads WHERE version = id),
    build_crc = (SELECT crc32(archive) FROM builds WHERE version = id);
UPDATE versions SET status = 3, report = 'The token that sent it was revoked before its trial had ended.'
    WHERE status = 1 AND member IN (SELECT id FROM members WHERE token_hash IS NULL);
PRAGMA user_version = 2
"""


def migrate(database: Database) -> None:
    """It is one transaction, so a failure leaves the database as it was."""
    with database.transaction() as db:
        db.create_function("crc32", 1, zlib.crc32)
        db.create_function("digest_of", 1, _digest_of)
        if database.version == 1:
            for statement in _TO_VERSION_2.split(";"):  # `executescript` would commit first.
                db.execute(statement)


def _digest_of(archive: bytes) -> str | None:
    """Version 1 hashed the zip, and not the files in it. An upload that cannot be read keeps that digest."""
    try:
        return read_upload(archive)[0].digest
    except InputError:
        return None
