"""The tables of `league.db`, and the migrations from its earlier versions."""

from __future__ import annotations

import sqlite3
import zlib

from delve_games.errors import InputError
from delve_hub.league.upload_code import code_digest
from delve_runner.packaging.uploads import read_upload

_NEW_IN_VERSION_2 = """
CREATE TABLE earlier_finals (number INTEGER PRIMARY KEY, stage INTEGER NOT NULL);  -- Stored by `reopen`.
CREATE TABLE finalists (  -- The versions that were in play when each of the finals began.
    finals INTEGER, version INTEGER REFERENCES versions, PRIMARY KEY (finals, version)
) WITHOUT ROWID;
CREATE TABLE members (  -- The people behind the authors. None of this is public.
    id INTEGER PRIMARY KEY AUTOINCREMENT, author INTEGER NOT NULL REFERENCES authors, name TEXT NOT NULL,
    email TEXT NOT NULL DEFAULT '', roster_id TEXT NOT NULL DEFAULT '', roster_team TEXT NOT NULL DEFAULT '',
    roster_name TEXT NOT NULL,  -- It and `roster_team` are what the last roster gave.
    token_hash TEXT UNIQUE
);
CREATE INDEX members_by_author ON members (author);
CREATE TABLE audit (  -- `member` may be one who has been removed.
    id INTEGER PRIMARY KEY, time REAL NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
    details TEXT NOT NULL, author INTEGER REFERENCES authors, member INTEGER,
    version INTEGER REFERENCES versions, former_author INTEGER REFERENCES authors
);
CREATE TABLE finals_plans (  -- Finals that were played in version 1 have no row.
    number INTEGER PRIMARY KEY, least_matches INTEGER NOT NULL,
    estimated REAL NOT NULL DEFAULT 0, spent REAL NOT NULL DEFAULT 0  -- The seconds of its finished jobs.
);
CREATE TABLE shortfalls (  -- The most matches that a finalist lacked when the finals' jobs last ran out.
    finals INTEGER, ladder INTEGER, matches INTEGER NOT NULL,
    times INTEGER NOT NULL,  -- How many times in a row it was that number.
    PRIMARY KEY (finals, ladder)
);
CREATE TABLE mark_matches (  -- The matches behind the marks. They count for no rating, and are never pruned.
    ladder INTEGER, version INTEGER, baseline INTEGER, number INTEGER, time REAL,
    seed BLOB, seats TEXT, actions BLOB,  -- As in `matches`.
    score REAL, luck REAL, moves INTEGER, thinking REAL, problem TEXT,  -- Those of the marked version.
    clock TEXT,  -- JSON: the seconds for a move, in the bank, and of the increment.
    PRIMARY KEY (ladder, version, baseline, number)
);
"""
_SEASON = """(
    stage INTEGER NOT NULL,  -- A Season of league.proto.
    budget REAL,  -- Seconds for the finals. Once it is set, uploads have ended.
    finals INTEGER NOT NULL DEFAULT 1,  -- Their number. In the other tables, 0 stands for the open season.
    organiser_hash TEXT,  -- Of the organiser's token.
    must_erase INTEGER NOT NULL DEFAULT 0  -- How many removals may still have traces in the file.
)"""
_AUTHORS = """(  -- A team, or one person: whoever owns bots. The name is public.
    id INTEGER PRIMARY KEY, name TEXT, name_key TEXT UNIQUE, is_disqualified INTEGER NOT NULL DEFAULT 0,
    person INTEGER,  -- The member whose own author it is, or was. It is null for a team.
    roster_key TEXT,  -- What rosters call the team, which a rename does not change.
    extension REAL,  -- Its own deadline.
    is_removed INTEGER NOT NULL DEFAULT 0  -- It then has no name_key, no members and no code.
)"""
_GREEDY = '{"name": "greedy", "options": {}}'

SCHEMA = f"""
{_NEW_IN_VERSION_2}
CREATE TABLE season {_SEASON};
CREATE TABLE ladders (id INTEGER PRIMARY KEY, name TEXT UNIQUE, wanted TEXT, configuration TEXT);
CREATE TABLE authors {_AUTHORS};
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, author INTEGER REFERENCES authors, bot TEXT, bot_key TEXT, number INTEGER,
    status INTEGER, is_remote INTEGER, time REAL, digest TEXT, manifest TEXT, report TEXT NOT NULL DEFAULT '',
    member INTEGER REFERENCES members,  -- Who sent it. It is null if the organiser did, or they were removed.
    upload_crc INTEGER, build_crc INTEGER,  -- The CRC-32 of its archives, which a backup verifies.
    code_digest TEXT,  -- See upload_code.py.
    built_in TEXT,  -- JSON: the name and options of a built-in baseline. Any baseline has no author.
    resumes_as INTEGER,  -- If it is retired because its author has no member, the status that it had.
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
    moves INTEGER NOT NULL DEFAULT 0, thinking REAL NOT NULL DEFAULT 0,  -- The seconds that those moves took.
    PRIMARY KEY (ladder, finals, version)
) WITHOUT ROWID;
CREATE TABLE ratings (
    ladder INTEGER, finals INTEGER, version INTEGER,
    elo REAL, low REAL, high REAL, matches INTEGER, score REAL, faults INTEGER, time REAL, error REAL,
    surely_above INTEGER, surely_below INTEGER,  -- How many placed bots are shown to be better, and worse.
    PRIMARY KEY (ladder, finals, version)
) WITHOUT ROWID;
CREATE TABLE history (
    version INTEGER, ladder INTEGER,
    elo REAL, low REAL, high REAL, matches INTEGER, score REAL, faults INTEGER, time REAL,
    PRIMARY KEY (version, ladder, matches)
) WITHOUT ROWID;
CREATE TABLE logs (version INTEGER PRIMARY KEY, time REAL, text BLOB);
CREATE TABLE heats (  -- The jobs of the finals that are still to be played.
    id INTEGER PRIMARY KEY AUTOINCREMENT, ladder INTEGER, groups TEXT, repeats INTEGER,
    seconds REAL NOT NULL DEFAULT 0  -- Its estimated time.
);
CREATE TABLE edges (ladder INTEGER PRIMARY KEY, elo REAL);  -- The first seat's advantage.
CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, token_hash TEXT UNIQUE);
CREATE TABLE challenges (  -- A person's rated match. `bots` has each seat's version, and null for the person.
    id TEXT PRIMARY KEY, person INTEGER REFERENCES people, ladder INTEGER, bots TEXT, ranks TEXT, time REAL
);
CREATE INDEX challenges_by_person ON challenges (person, ladder, time);
INSERT INTO season (stage) VALUES (1);
INSERT INTO versions (id, bot, bot_key, number, status, is_remote, time, digest, manifest, built_in)
    VALUES (1, 'greedy', 'greedy', 1, 2, 0, strftime('%s'), '', '{{"run": "-"}}', '{_GREEDY}');
"""

_TO_VERSION_2 = f"""
{_NEW_IN_VERSION_2}
CREATE TABLE new_season {_SEASON};
INSERT INTO new_season (stage, budget) SELECT stage, budget FROM season;
DROP TABLE season;
ALTER TABLE new_season RENAME TO season;
INSERT INTO finalists SELECT 1, id FROM season, versions WHERE stage != 1 AND status = 2;
ALTER TABLE matches RENAME COLUMN in_finals TO finals;
ALTER TABLE tallies RENAME COLUMN in_finals TO finals;
ALTER TABLE records RENAME COLUMN in_finals TO finals;
ALTER TABLE ratings RENAME COLUMN in_finals TO finals;
ALTER TABLE heats ADD COLUMN seconds REAL NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN moves INTEGER NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN thinking REAL NOT NULL DEFAULT 0;
ALTER TABLE ratings ADD COLUMN surely_above INTEGER;
ALTER TABLE ratings ADD COLUMN surely_below INTEGER;

INSERT INTO members (id, author, name, roster_name, email, token_hash)
    SELECT id, id, name, name, email, token_hash FROM authors;
CREATE TABLE new_authors {_AUTHORS};
INSERT INTO new_authors (id, name, name_key, is_disqualified, person)
    SELECT id, name, name_key, is_disqualified, id FROM authors;
DROP TABLE authors;
ALTER TABLE new_authors RENAME TO authors;

ALTER TABLE versions ADD COLUMN member INTEGER REFERENCES members;
ALTER TABLE versions ADD COLUMN upload_crc INTEGER;
ALTER TABLE versions ADD COLUMN build_crc INTEGER;
ALTER TABLE versions ADD COLUMN code_digest TEXT;
ALTER TABLE versions ADD COLUMN built_in TEXT;
ALTER TABLE versions ADD COLUMN resumes_as INTEGER;
UPDATE versions SET built_in = '{_GREEDY}' WHERE id = 1;
UPDATE versions SET member = author,
    code_digest = (SELECT code_digest_of(archive) FROM uploads WHERE version = id),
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
    db.create_function("code_digest_of", 1, _code_digest_of)


def _digest_of(archive: bytes) -> str | None:
    """Version 1 hashed the zip, and not the files in it. An upload that cannot be read keeps that digest."""
    try:
        return read_upload(archive)[0].digest
    except InputError:
        return None


def _code_digest_of(archive: bytes) -> str | None:
    try:
        return code_digest(read_upload(archive)[0].archive)
    except InputError:
        return None
