"""An organiser's settings and export, and the life of an upload."""

import sqlite3
import zipfile
from pathlib import Path

import pytest

from delve_games import InputError
from delve_hub.league import League, allowance, versions
from delve_hub.league.backup import back_up
from delve_hub.league.export import export_rows
from delve_server.refusals import NotFoundError, NotNowError, OverLimitError
from tests.hub.league.builders import admitted, archive, author, played, record, with_rules

GREEDY = versions.GREEDY


def statuses(league, name="ada", bot="bot"):
    return [version.status for version in versions.of_bot(league, name, bot)][::-1]


def test_the_last_version_plays_until_the_next_is_admitted(league):
    admitted(league, "ada")
    ada = author(league, "ada")
    broken, older, newer = (versions.submit(league, ada, "BOT", archive()) for _ in range(3))
    versions.reject(league, broken, "no")
    assert statuses(league) == [versions.ACTIVE, versions.REJECTED, versions.PENDING, versions.PENDING]
    for version in (newer, older):
        versions.admit(league, version, "", None)
    assert statuses(league) == [versions.REPLACED, versions.REJECTED, versions.REPLACED, versions.ACTIVE]


def test_the_limits_on_bots_and_uploads(league):
    league = with_rules(league, uploads_per_day=2)
    admitted(league, "ada")
    ada = author(league, "ada")
    with pytest.raises(OverLimitError, match="1 bot in play, and you have bot"):
        versions.submit(league, ada, "second", archive())
    with pytest.raises(InputError, match="This league plays fortune"):
        versions.submit(league, ada, "bot", archive(games=["uncharted"]))
    with pytest.raises(NotFoundError):
        versions.retire(league, author(league, "eve"), "bot")
    versions.retire(league, ada, "bot")
    versions.submit(league, ada, "second", archive())
    with pytest.raises(OverLimitError, match=r"2 uploads in 24 hours, the limit\. Wait 24 h"):
        versions.submit(league, ada, "second", archive())
    league.db.write("UPDATE versions SET time = time - ?", allowance.DAY)
    assert versions.submit(league, ada, "second", archive()).number == 2


@pytest.mark.slow
@pytest.mark.parametrize("deadline", ["2020-01-31", "2020-01-31 18:00", "2020-01-31T18:00:00+01:00"])
def test_nothing_is_taken_after_the_deadline(league, deadline):
    league = with_rules(league, deadline=deadline)
    with pytest.raises(NotNowError, match="deadline"):
        versions.submit(league, author(league, "ada"), "bot", archive())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"move_time": 0}, "needs a clock"),
        ({"deadline": "soon"}, "deadline: 'soon' is not a time"),
        ({"remote_bot": True}, "Did you mean 'remote_bots'"),
        ({"format": 2}, "Upgrade"),
    ],
)
def test_wrong_rules_are_named(league, rules, words):
    with pytest.raises(InputError, match=words):
        with_rules(league, **rules)


def test_a_ladder_with_results_cannot_change_its_game(league):
    path = league.folder / "league.toml"
    original = path.read_text()
    path.write_text(original.replace("players = 2", "players = 2\noptions = {scrolls = true}"))
    record(changed := League(league.folder), *played(admitted(changed, "ada"), GREEDY))
    assert changed.ladder("fortune-2").configuration.options.scrolls
    path.write_text(original)
    with pytest.raises(InputError, match="has results under other settings"):
        League(league.folder)


def test_a_folder_in_use_or_from_a_newer_version_is_left_alone(league):
    with pytest.raises(InputError, match="already holds a league"):
        League.create(league.folder)
    with pytest.raises(InputError, match="cannot be rated"):
        League.create(league.folder / "teams", games=["uncharted"], players=[3])
    with pytest.raises(InputError, match="is in use"):
        back_up(league, league.folder)
    sqlite3.connect(league.db.path).execute("PRAGMA user_version = 999").connection.close()
    with pytest.raises(InputError, match="newer Delve Arena"):
        League(league.folder)


def test_the_export_has_each_authors_final_upload(league, tmp_path):
    admitted(league, "ada")
    final = admitted(league, "ada")
    versions.reject(league, versions.submit(league, author(league, "ada"), "bot", archive()), "no")
    author(league, "idle")
    record(league, *played(final, GREEDY, times=30), *played(GREEDY, final, times=10))
    header, *rows = export_rows(league, tmp_path / "files")
    ada, idle = (dict(zip(header, row, strict=True)) for row in rows)
    assert [ada[key] for key in ("uploads", "version", "fortune-2 place", "fortune-2 matches")] == [
        3,
        2,
        1,
        40,
    ]
    assert (idle["uploads"], idle["bot"]) == (0, "")
    assert "bot.py" in zipfile.ZipFile(tmp_path / "files" / ada["file"]).namelist()


def test_the_export_has_a_row_for_each_bot_in_play(league, tmp_path):
    league = with_rules(league, bots_per_author=2)
    for bot in ("one", "two"):
        admitted(league, "ada", bot)
    header, *rows = export_rows(league, tmp_path / "files")
    assert [row[header.index("bot")] for row in rows] == ["one", "two"]
    assert len(list((tmp_path / "files").iterdir())) == 2


def test_old_uploads_are_pruned_but_never_one_in_play_the_one_before_or_an_authors_last(league):
    league = with_rules(league, keep_uploads_mb=0)
    _, before, playing = (admitted(league, "ada") for _ in range(3))
    for _ in range(2):
        versions.reject(
            league, last := versions.submit(league, author(league, "ada"), "bot", archive()), "no"
        )
    versions.prune(league)
    assert [row[0] for row in league.db.rows("SELECT version FROM uploads")] == [before, playing, last.id]


def test_a_remote_bot_cannot_take_the_place_of_a_submitted_one(league):
    manifest = versions.by_id(league, admitted(league, "ada")).manifest
    with pytest.raises(NotNowError, match="another name"):
        versions.enter_remote(league, author(league, "ada"), "BOT", "0", manifest)
    assert statuses(league) == [versions.ACTIVE]


def test_hidden_paths_are_found_as_tools_are(league):
    with (league.folder / "league.toml").open("a") as file:
        file.write('hidden = ["~/keys", "../marks"]\n')
    hidden = Path.home() / "keys", league.folder.parent / "marks", league.folder
    assert League(league.folder).sandbox.hidden == hidden
