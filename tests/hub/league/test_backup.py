"""A backup is whole, or it fails and says why."""

import contextlib
import io
import random
import resource
import signal
import sqlite3
import zipfile

import pytest

from delve_games import DelveError
from delve_hub.league import League, versions
from delve_hub.league.backup import back_up, last_backup
from delve_hub.league.versions import GREEDY
from tests.hub.league.builders import admitted, archive, author, played, ratings_by_author, record
from tests.support import delve

PAGE = 4096


@pytest.fixture
def stored(league):
    """A league with results and an upload of several pages, all in the main file of its database."""
    upload = io.BytesIO(archive())
    with zipfile.ZipFile(upload, "a") as made:
        made.writestr("weights", random.Random(0).randbytes(5 * PAGE))
    versions.submit(league, author(league, "bob"), "bot", upload.getvalue())
    record(league, *played(admitted(league, "ada"), GREEDY, times=60))
    league.db.close()
    return league


def dump(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())


def test_a_backup_is_a_league_even_without_its_component_file(league, tmp_path):
    own = league.ladders[0].configuration.game.components_file.read_text()
    (league.folder / "cards.toml").write_text(own)
    path = league.folder / "league.toml"
    path.write_text(path.read_text().replace("players = 2", 'players = 2\ncomponents = "cards.toml"'))
    league = League(league.folder)
    before = record(league, *played(admitted(league, "ada"), GREEDY, times=3))
    back_up(league, tmp_path / "copy")
    assert ratings_by_author(League(tmp_path / "copy"))["ada"].elo == before["ada"].elo


def test_a_backup_has_the_tables_that_people_have_open(league, tmp_path):
    sqlite3.connect(league.folder / "tables.db").execute("CREATE TABLE tables (id)").connection.close()
    back_up(league, tmp_path / "copy")
    assert sorted(path.name for path in (tmp_path / "copy").iterdir()) == [
        "league.db",
        "league.toml",
        "tables.db",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("junk", [bytes(PAGE), random.Random(1).randbytes(PAGE)], ids=["zeros", "noise"])
def test_no_overwritten_page_passes_as_a_good_backup(stored, tmp_path, junk):
    path, copy = stored.db.path, tmp_path / "copy"
    whole = path.read_bytes()
    for start in range(0, len(whole), PAGE):
        path.write_bytes(whole[:start] + junk + whole[start + PAGE :])
        with pytest.raises(DelveError, match=r"league/league\.db is damaged"):
            back_up(stored, copy)
        assert not any(copy.iterdir())
    path.write_bytes(whole)
    before = dump(path)
    assert last_backup(stored) is None
    back_up(stored, copy)
    assert dump(copy / "league.db") == before
    assert last_backup(stored)[1] == str(copy)


@pytest.mark.slow
def test_one_changed_byte_of_an_upload_fails_the_command(stored, tmp_path):
    data = bytearray(stored.db.path.read_bytes())
    data[data.index(random.Random(0).randbytes(5 * PAGE)[2 * PAGE :][:16])] ^= 1
    stored.db.path.write_bytes(data)
    said = delve("league", "backup", stored.folder, tmp_path / "copy", status=1).stderr
    assert "the upload of bot v1 has changed" in said


def test_damaged_tables_fail_the_backup_too(league, tmp_path):
    (league.folder / "tables.db").write_bytes(b"not a database" * 1000)
    with pytest.raises(DelveError, match=r"tables\.db is damaged"):
        back_up(league, tmp_path / "copy")


@pytest.mark.slow
def test_a_backup_that_does_not_fit_blames_its_own_folder(stored, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (16 * PAGE, 16 * PAGE))

    said = delve(
        "league", "backup", stored.folder, tmp_path / "copy", status=1, preexec_fn=limit_files
    ).stderr
    assert (f"Cannot write the backup in {tmp_path / 'copy'}" in said, "league.db" in said) == (True, False)
    assert not any((tmp_path / "copy").iterdir())
