"""Issuing and revoking tokens, and who can read them."""

import csv
import stat
import subprocess
from pathlib import Path

import pytest

from delve_games import InputError
from delve_hub.league import authors, versions
from delve_hub.league.job_results import record_trial
from delve_server.refusals import NoTokenError
from delve_tournament.checkup import Checkup
from tests.hub.league.builders import admitted, archive, author
from tests.support import DELVE, delve


def names(league):
    return [row[0] for row in league.db.rows("SELECT name FROM authors ORDER BY id")]


def test_a_token_is_kept_only_as_a_hash_and_a_new_one_replaces_it(league):
    first, second = (authors.issue_token(league, "Ada").token for _ in range(2))
    assert (authors.holder_of(league, first), authors.holder_of(league, second).name) == (None, "Ada")
    assert not any(second[4:].encode() in file.read_bytes() for file in league.folder.iterdir())
    authors.revoke(league, "ada")
    assert authors.holder_of(league, second) is None
    with pytest.raises(InputError, match="Did you mean 'Ada'"):
        authors.revoke(league, "adda")


@pytest.mark.slow
def test_the_command_says_whether_it_added_an_author_or_replaced_a_token(league):
    assert "Added the new author Team Red" in delve("league", "token", league.folder, "Team Red").stderr
    again = delve("league", "token", league.folder, "Team Red")
    assert "replaces Team Red's token" in again.stderr
    assert (
        "already an author 'Team Red'" in delve("league", "token", league.folder, "team red", status=2).stderr
    )
    assert authors.holder_of(league, again.stdout.strip()).name == "Team Red"


@pytest.mark.slow
@pytest.mark.parametrize("typo", ["Team Rde", "Team Redd", "Tem Red", "Team Rex", "team-red", "TeamRed"])
def test_a_typo_makes_no_author_unless_it_is_meant(league, typo):
    authors.issue_token(league, "Team Red")
    with pytest.raises(InputError, match=r"Did you mean 'Team Red'.*--new"):
        authors.issue_token(league, typo)
    assert names(league) == ["Team Red"]
    assert authors.issue_token(league, typo, new=True).is_new_author


def test_the_names_of_a_series_are_no_typos(league):
    series = [
        "team-1",
        "team-2",
        "team12",
        "team-a",
        "team_b",
        "team-red",
        "team-blue",
        "al",
        "ali",
        "王伟",
        "王芳",
    ]
    for name in series:
        authors.issue_token(league, name)
    assert names(league) == series
    with pytest.raises(InputError, match="already an author"):
        authors.issue_token(league, "al", new=True)


@pytest.mark.slow
@pytest.mark.parametrize("withdraw", [authors.revoke, authors.issue_token])
def test_nothing_that_a_withdrawn_token_sent_replaces_the_authors_bot(league, withdraw):
    own, thief = admitted(league, "ada"), author(league, "ada")
    waiting = versions.submit(league, thief, "bot", archive())
    others = versions.submit(league, author(league, "bob"), "bot", archive())
    withdraw(league, "ada")
    record_trial(league, waiting.id, Checkup("bot", None))
    with pytest.raises(NoTokenError):  # These calls were let in before the token was withdrawn.
        versions.submit(league, thief, "bot", archive())
    with pytest.raises(NoTokenError):
        versions.retire(league, thief, "bot")
    after = [versions.by_id(league, version) for version in (own, waiting.id, others.id)]
    assert [version.status for version in after] == [versions.ACTIVE, versions.REJECTED, versions.PENDING]
    assert "was withdrawn" in after[1].report


@pytest.mark.slow
def test_only_their_owner_can_read_the_leagues_secrets(tmp_path):
    (tmp_path / "league").mkdir(mode=0o755)
    (tmp_path / "class.csv").write_text("name,email\nAda,ada@x.org\n")
    script = """
        "$@" init league --game fortune
        "$@" token league --roster class.csv >> tokens.csv
        "$@" token league bob > bob.txt
        "$@" export league > marks.csv
        "$@" backup league copy
    """
    subprocess.run(["sh", "-ec", script, "sh", *DELVE, "league"], cwd=tmp_path, umask=0o022, check=True)
    secrets = "tokens.csv", "bob.txt", "marks.csv", "league/league.db", "copy", "copy/league.db"
    assert {
        name: stat.S_IMODE((tmp_path / name).stat().st_mode) & 0o077 for name in secrets
    } == dict.fromkeys(secrets, 0)
    (row,) = csv.DictReader((tmp_path / "tokens.csv").read_text().splitlines())
    assert (row["name"], row["token"][:4]) == ("Ada", "dlv_")


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs /dev/full.")
def test_a_token_that_cannot_be_written_replaces_nothing(league):
    token = authors.issue_token(league, "ada").token
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*DELVE, "league", "token", league.folder, "ada"], stdout=full, check=False)
    assert (done.returncode, authors.holder_of(league, token).name) == (1, "ada")
