"""What an author may still upload, and what they are told of it."""

import datetime
import time

import pytest

from delve_arena.v1 import league_pb2 as pb
from delve_clients.league.submitting import describe_deadline
from delve_hub.league import allowance, events, languages, versions
from delve_hub.league.entrants import entrant_of
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_server.refusals import OverLimitError
from delve_starters import LANGUAGES
from tests.hub.league.builders import archive, author, with_rules


def left(league, ada):
    found = allowance.allowance_of(league, ada.id)
    return found.uploads_left, found.failures_left


def test_an_upload_that_fails_its_trial_is_given_back_until_too_many_have(league):
    league = with_rules(league, uploads_per_day=1, failed_uploads_per_day=3)
    ada = author(league, "ada")
    for failures_left in (3, 2, 1):
        version = versions.submit(league, ada, "bot", archive())
        assert left(league, ada) == (0, failures_left)
        with pytest.raises(OverLimitError, match="1 upload in 24 hours"):
            versions.submit(league, ada, "bot", archive())
        versions.reject(league, version, "It crashed.")
        assert left(league, ada) == (1, failures_left - 1)
    league.db.write("UPDATE versions SET time = time - ? WHERE number = 1", 22 * 3600)
    with pytest.raises(OverLimitError, match=r"3 failed uploads in 24 hours, the limit\. Wait 2 h"):
        versions.submit(league, ada, "bot", archive())
    league.db.write("UPDATE versions SET time = time - ?", 2 * 3600)
    versions.admit(league, versions.submit(league, ada, "bot", archive()), "", None)
    assert left(league, ada) == (0, 1)


def test_an_upload_on_an_authors_behalf_is_free_and_the_queue_is_counted(league):
    ada, bob = author(league, "ada"), author(league, "bob")
    events.submit_for(league, "ada", "bot", archive())
    versions.submit(league, bob, "mine", archive())
    told = [entrant_of(league, each, refusal="") for each in (ada, bob)]
    assert [(one.allowance.uploads_left, one.trials_ahead, one.bots) for one in told] == [
        (10, 0, ["bot"]),
        (9, 1, ["mine"]),
    ]


def test_the_deadline_is_said_in_the_authors_own_time_zone(monkeypatch):
    when = datetime.datetime(2040, 3, 1, 17, tzinfo=datetime.UTC)
    league = pb.GetLeagueResponse(deadline=when, entrant=pb.Entrant(deadline=when))
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "JST-9")
        patched.setattr(time, "time", lambda: when.timestamp() - 3.5 * 3600)
        time.tzset()
        said = [describe_deadline(league)]
        league.entrant.deadline.seconds += 2 * allowance.DAY
        said.append(describe_deadline(league))
    time.tzset()
    assert said == [
        "The deadline is Friday 2 March 2040 at 02:00 (JST), in 3 hours.",
        "Your extended deadline is Sunday 4 March 2040 at 02:00 (JST), in 2 days.",
    ]
    assert describe_deadline(pb.GetLeagueResponse()) is None


def test_a_league_has_the_languages_whose_programs_its_bots_can_find(tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(programs))
    assert [language.name for language in languages.languages_in(None)] == ["python", "go", "rust"]
    for name in ("g++", "java", "node"):
        (programs / name).touch(0o755)
    monkeypatch.setenv("PATH", "")
    found = languages.languages_in(Sandbox(tools=(tmp_path,)))
    assert {one.name: one.title for one in found} == {name: one.title for name, one in LANGUAGES.items()}
