"""The tables and seats that earlier releases stored go on."""

import contextlib
import json
import shutil
import sqlite3

import pytest

from delve_clients.play import saved
from delve_games import load_game
from delve_hub.lobby import folder, store
from delve_hub.lobby.settings import DAY
from delve_hub.lobby.table import Bot, Chair, Challenge, TableRecord
from delve_server import Clock
from tests.hub.lobby.client import change, lobby_here, moments
from tests.support import ROOT

SAMPLES = ROOT / "tests" / "formats" / "samples"
VERSION = 2


def read(tables, sql):
    with contextlib.closing(sqlite3.connect(tables / "tables.db")) as db:
        return db.execute(sql).fetchall()


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_stored_match_opens_whole_and_is_played_on_however_long_ago_it_was_left(tmp_path, version):
    tables = shutil.copytree(SAMPLES / f"tables-{version}", tmp_path / "tables")
    seat = saved.read(tables / "seat.json", saved.SavedSeat)
    rows = "SELECT id, configuration, sheet, actions, departures, banks, settled FROM tables"
    assert read(tables, "PRAGMA user_version") == [(version,)]
    if version == 1:
        change(tables, f"UPDATE tables SET touched = touched - {70 * DAY}")
    before = read(tables, rows), read(tables, "SELECT * FROM configurations")
    with contextlib.closing(store.Store(tables)) as opened:
        assert (opened.web_port(), opened.uptime() < 60) == (8080, True)
    assert (read(tables, rows), read(tables, "SELECT * FROM configurations")) == before
    assert read(tables, "PRAGMA user_version") == [(VERSION,)]
    with lobby_here(tables) as visitor:
        match = next(news := visitor.call("FollowTable", seat.token, table_id=seat.table)).table.match
        turn = visitor.call("GetTurn", seat.token, match_id=match.id).turn
        visitor.call(
            "Act", seat.token, match_id=match.id, decision=turn.decision, action=turn.legal_actions[0]
        )
        visitor.call("Resign", seat.token, match_id=match.id)
        assert moments(news)[-1].decisions > turn.decision > 0


def test_every_field_of_a_table_is_stored_under_a_key_that_never_changes(tmp_path):
    chairs = (
        Chair("Ada", code="8E2TW7W3", token_hash="c951", character="Rogue"),
        Chair("bob/bot v1 2", Bot("bob/bot v1", 7)),
    )
    clock, challenge = Clock(move=1.0, bank=2.0, increment=3.0), Challenge(person=4, ladder=5)
    record = TableRecord(
        "ab", "cd", 2**127, clock, chairs, 1, "192.0.2.1", challenge, True, 6, False, True, "ef"
    )
    with contextlib.closing(store.Store(tmp_path)) as opened:
        opened.put(record, load_game("fortune").configure(), 0.0)
        assert opened.get("ab").record == record
    assert json.loads(read(tmp_path, "SELECT sheet FROM tables")[0][0]) == {
        "id": "ab",
        "match_id": "cd",
        "seed": 2**127,
        "clock": {"move": 1.0, "bank": 2.0, "increment": 3.0},
        "chairs": [
            {"name": "Ada", "bot": None, "code": "8E2TW7W3", "token_hash": "c951", "character": "Rogue"},
            {
                "name": "bob/bot v1 2",
                "bot": {"name": "bob/bot v1", "version": 7},
                "code": "",
                "token_hash": "",
                "character": "",
            },
        ],
        "host": 1,
        "address": "192.0.2.1",
        "challenge": {"person": 4, "ladder": 5},
        "is_custom": True,
        "hints": 6,
        "is_seeded": False,
        "is_played_on": True,
        "rematch_of": "ef",
    }


def test_the_tables_that_a_second_server_once_moved_are_pointed_out_and_left_alone():
    moved, said = shutil.copytree(SAMPLES / "tables-1", folder.data_folder() / "tables-2"), []
    with folder.claim(None, said.append):
        assert [line.startswith(f"{moved} has the tables") for line in said] == [True]
        with folder.claim(moved, said.append) as given:
            assert (given / "tables.db").read_bytes() == (SAMPLES / "tables-1" / "tables.db").read_bytes()
