"""The tables of `league.db`, and the migrations from its earlier versions."""

from __future__ import annotations

import sqlite3
import zlib

from delve_games.errors import InputError
from delve_runner.packaging.uploads import read_upload

SCHEMA = """
CREATE TABLE season (
    stage INTEGER NOT NULL,  -- A Season of league.proto.
    budget REAL,  -- Seconds for the finals. Once it is set, uploads have ended.
    spent REAL NOT NULL DEFAULT 0,
    passes INTEGER NOT NULL DEFAULT 0,
    finals INTEGER NOT NULL DEFAULT 1  -- Their number. In the other tables, 0 stands for the open season.
);
CREATE TABLE earlier_finals (number INTEGER PRIMARY KEY, stage INTEGER NOT NULL);  -- Stored by `reopen`.
CREATE TABLE finalists (  -- The versions that were in play in each of the earlier finals.
    finals INTEGER REFERENCES earlier_finals, version INTEGER REFERENCES versions,
    PRIMARY KEY (finals, version)
) WITHOUT ROWID;
CREATE TABLE ladders (id INTEGER PRIMARY KEY, name TEXT UNIQUE, wanted TEXT, configuration TEXT);
CREATE TABLE authors (  -- Who owns a bot. All of this is public.
    id INTEGER PRIMARY KEY, name TEXT, name_key TEXT UNIQUE, is_disqualified INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE members (  -- The person behind an author, as the roster gave them. None of this is public.
    id INTEGER PRIMARY KEY, author INTEGER NOT NULL REFERENCES authors, name TEXT NOT NULL,
    email TEXT NOT NULL DEFAULT '', roster_id TEXT NOT NULL DEFAULT '', team TEXT NOT NULL DEFAULT '',
    token_hash TEXT UNIQUE
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, author INTEGER REFERENCES authors, bot TEXT, bot_key TEXT, number INTEGER,
    status INTEGER, is_remote INTEGER, time REAL, digest TEXT, manifest TEXT, report TEXT NOT NULL DEFAULT '',
    member INTEGER REFERENCES members,  -- Who sent it.
    upload_crc INTEGER, build_crc INTEGER,  -- The CRC-32 of its archives, which a backup verifies.
    UNIQUE (author, bot_key, number)
);
CREATE INDEX versions_by_status ON versions (status);
CREATE TABLE uploads (version INTEGER PRIMARY KEY REFERENCES versions, archive BLOB);
CREATE TABLE builds (version INTEGER PRIMARY KEY REFERENCES versions, archive BLOB);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ladder INTEGER, finals INTEGER, time REAL,
    seed BLOB, seats TEXT, actions BLOB,  -- `seats` is JSON: [version, rank, points, forfeit, left_at] each.
    running_size INTEGER  -- The bytes of this match and all before it.
);
CREATE INDEX matches_by_ladder ON matches (ladder);
CREATE TABLE appearances (version INTEGER, match INTEGER, PRIMARY KEY (version, match)) WITHOUT ROWID;
CREATE TABLE tallies (  -- How often each result has come up. It outlives the matches.
    ladder INTEGER, finals INTEGER, epoch INTEGER, result BLOB, count INTEGER,
    PRIMARY KEY (ladder, finals, epoch, result)
) WITHOUT ROWID;
CREATE TABLE records (
    ladder INTEGER, finals INTEGER, version INTEGER, matches INTEGER, faults INTEGER,
    seconds REAL, timed INTEGER,  -- The time that it has cost, and over how many matches and trials.
    PRIMARY KEY (ladder, finals, version)
) WITHOUT ROWID;
CREATE TABLE ratings (
    ladder INTEGER, finals INTEGER, version INTEGER,
    elo REAL, low REAL, high REAL, matches INTEGER, score REAL, faults INTEGER, time REAL, error REAL,
    PRIMARY KEY (ladder, finals, version)
) WITHOUT ROWID;
CREATE TABLE history (
    version INTEGER, ladder INTEGER,
    elo REAL, low REAL, high REAL, matches INTEGER, score REAL, faults INTEGER, time REAL,
    PRIMARY KEY (version, ladder, matches)
) WITHOUT ROWID;
CREATE TABLE logs (version INTEGER PRIMARY KEY, time REAL, text BLOB);
CREATE TABLE heats (  -- The chunks of the finals that are still to be played.
    id INTEGER PRIMARY KEY AUTOINCREMENT, ladder INTEGER, groups TEXT, repeats INTEGER
);
CREATE TABLE edges (ladder INTEGER PRIMARY KEY, elo REAL);  -- The first seat's advantage.
CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, token_hash TEXT UNIQUE);
CREATE TABLE challenges (  -- A person's rated match. `bots` has each seat's version, and null for the person.
    id TEXT PRIMARY KEY, person INTEGER REFERENCES people, ladder INTEGER, bots TEXT, ranks TEXT, time REAL
);
CREATE INDEX challenges_by_person ON challenges (person, ladder, time);
INSERT INTO season (stage) VALUES (1);
INSERT INTO versions (id, bot, bot_key, number, status, is_remote, time, digest, manifest)
    VALUES (1, 'greedy', 'greedy', 1, 2, 0, strftime('%s'), '', '{"run": "-"}');
"""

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
"""
MIGRATIONS = (_TO_VERSION_2,)


def add_functions(db: sqlite3.Connection) -> None:
    """Adds the SQL functions that the migrations call."""
    db.create_function("crc32", 1, zlib.crc32)
    db.create_function("digest_of", 1, _digest_of)


def _digest_of(archive: bytes) -> str | None:
    """Version 1 hashed the zip, and not the files in it. An upload that cannot be read keeps that digest."""
    try:
        return read_upload(archive)[0].digest
    except InputError:
        return None
