"""No command writes over a file of the user's."""

import pytest

from delve_clients.report import write_report
from delve_games import InputError, Replay
from delve_games.text_files import write_new
from tests.support import delve

RANDOM = "--bot=random", "--bot=random"


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", [("match", *RANDOM), ("play", "--plain", "--bot=random")], ids=lambda w: w[0]
)
def test_a_replay_is_refused_a_file_that_is_in_use_before_the_match_is_played(tmp_path, words):
    (file := tmp_path / "bot.py").write_text("mine")
    done = delve(*words, "--replay", file, status=2)
    assert ("already there" in done.stderr, done.stdout, file.read_text()) == (True, "", "mine")


@pytest.mark.slow
def test_a_replay_may_go_into_an_empty_file(tmp_path):
    (file := tmp_path / "match.json").touch()
    delve("match", *RANDOM, "--move-time=1m", "--replay", file)
    assert Replay.read(file).actions


def test_a_file_that_appears_during_the_match_is_kept_too(tmp_path):
    write_new(file := tmp_path / "match.json", "first")
    with pytest.raises(InputError, match="already there"):
        write_new(file, "second")
    assert file.read_text() == "first"


def test_a_report_of_the_first_release_is_replaced_too(awkward_run, tmp_path):
    (path := tmp_path / "report.html").write_text(
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" '
        """content="default-src 'none'; style-src 'unsafe-inline'"><title>An old run</title>"""
    )
    assert "An old run" not in write_report(awkward_run.folder, path, decisions=0).read_text()


def test_a_report_replaces_an_earlier_report_but_no_other_page(awkward_run, tmp_path):
    (mine := tmp_path / "index.html").write_text("<!doctype html>mine")
    with pytest.raises(InputError, match="already there"):
        write_report(awkward_run.folder, mine, decisions=0)
    assert mine.read_text() == "<!doctype html>mine"
    first = write_report(awkward_run.folder, tmp_path / "report.html", decisions=0).read_text()
    (tmp_path / "report.html").write_text(first + "older")
    assert write_report(awkward_run.folder, tmp_path / "report.html", decisions=0).read_text() == first
