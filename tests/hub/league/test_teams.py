"""People in teams: a roster's teams, importing it again, invitations, moves and renames."""

import csv
import os
import pty
import stat
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from delve_games import InputError
from delve_hub.league import audit, authors, events, members, removal, versions
from delve_hub.league.enrolment import enrol, preview
from delve_hub.league.roster import RosterRow as Row
from delve_hub.league.rules import read_time
from delve_server.refusals import NoTokenError
from tests.hub.league.builders import admitted, archive, author, ratings_by_author, with_rules
from tests.support import DELVE, delve

ADA, BO, CY, DI = CLASS = [
    Row("Ada Alder", "ada@x.org", "s1001", "Red"),
    Row("Bo Birch", "bo@x.org", "s1002", "red"),
    Row("Cy Cedar", "cy@x.org", "s1003", "Blue"),
    Row("Di Dogwood", "di@x.org", "s1004"),
]


@pytest.fixture
def tokens(league):
    """Enrols the class, gives each author a bot, and returns the people's tokens by first name."""
    people = enrol(league, CLASS).people
    for name in ("Red", "Blue", "Di Dogwood"):
        admitted(league, name)
    return {one.member.name.split()[0]: one.token for one in people}


def authors_of(league, tokens):
    return [authors.holder_of(league, token).name for token in tokens.values()]


def in_play(league):
    return sorted(ratings_by_author(league).keys() - {"greedy"})


def test_a_teams_members_have_their_own_tokens_and_share_its_bot(league, tokens):
    assert authors_of(league, tokens) == ["Red", "Red", "Blue", "Di Dogwood"]
    assert versions.submit(league, authors.holder_of(league, tokens["Bo"]), "bot", archive()).number == 2
    with pytest.raises(InputError, match=r"token of their own.*Ada Alder \(s1001\), Bo Birch"):
        authors.issue_token(league, "Red")
    issued = authors.issue_token(league, "S1001")
    assert (issued.member.name, issued.has_replaced, issued.rejected_uploads) == ("Ada Alder", True, 0)
    assert authors.holder_of(league, tokens["Ada"]) is None
    assert authors.holder_of(league, tokens["Bo"])
    assert authors.revoke(league, "red") == 1
    assert not any(authors.holder_of(league, token) for token in (issued.token, tokens["Bo"]))


def test_the_organisers_token_is_no_authors_and_a_new_one_replaces_it(league, tokens):
    assert not authors.is_organiser(league, "")
    first, second = (authors.issue_organiser_token(league) for _ in range(2))
    assert [authors.is_organiser(league, each) for each in (first, second, tokens["Ada"])] == [
        False,
        True,
        False,
    ]
    assert authors.holder_of(league, second) is None


def test_a_preview_lists_the_changes_and_makes_none(league, tokens):
    roster = [ADA._replace(email="a@y.org"), BO._replace(team="Blue"), CY, Row("Ed Elm", team="Red")]
    before = members.listed(league), audit.entries(league)
    shown = preview(league, roster)
    assert (members.listed(league), audit.entries(league)) == before
    assert shown.changes == [
        "Ada Alder (s1001): the address changes from ada@x.org to a@y.org.",
        "Bo Birch (s1002) moves from Red to Blue.",
    ]
    assert [member.name for member in shown.absent] == ["Di Dogwood"]
    assert authors.holder_of(league, shown.people[-1].token) is None
    assert enrol(league, roster).changes == shown.changes
    assert authors_of(league, tokens) == ["Red", "Blue", "Blue", "Di Dogwood"]
    assert not enrol(league, roster).changes


def test_a_team_that_the_roster_renames_keeps_its_bot(league, tokens):
    enrol(league, [ADA._replace(team="Rockets"), BO._replace(team="Rockets"), DI._replace(team="Solo")])
    assert authors_of(league, tokens) == ["Rockets", "Rockets", "Blue", "Solo"]
    assert in_play(league) == ["Blue", "Rockets", "Solo"]


def test_a_team_that_splits_stays_with_those_who_stay(league, tokens):
    enrol(league, [ADA._replace(team="Green"), BO])
    assert authors_of(league, tokens)[:2] == ["Green", "Red"]
    assert in_play(league) == ["Blue", "Di Dogwood", "Red"]


def test_a_roster_undoes_no_move_or_rename(league, tokens):
    events.rename(league, "red", "Rockets")
    events.rename(league, "s1004", "Dogs")
    events.rename(league, "s1001", "Ada A.")
    events.move(league, "bo@x.org", "Blue")
    again = enrol(league, [*CLASS, Row("Ed Elm", team="Red")])
    assert (again.changes, again.people[-1].member.team) == ([], "Rockets")
    assert authors_of(league, tokens) == ["Rockets", "Blue", "Blue", "Dogs"]
    assert members.find(league, "s1001").name == "Ada A."
    enrol(league, [DI._replace(name="Di Dogwood-Elm")])
    assert members.find(league, "Di Dogwood-Elm").author_name == "Dogs"


def test_a_roster_of_names_alone_keeps_a_pseudonym(league):
    enrol(league, [Row("Ada")])
    events.rename(league, "Ada", "Owl")
    (again,) = enrol(league, [Row("Ada")]).people
    assert (again.token, again.member.author_name) == (None, "Owl")


def test_text_that_could_be_a_team_or_a_person_is_refused(league):
    enrol(league, [Row("Ada", "", "1", "7"), Row("Bo", "", "7", "1")])
    for event in (removal.remove, authors.issue_token, authors.revoke, authors.id_of):
        with pytest.raises(InputError, match="'team:7' or 'person:7'"):
            event(league, "7")
    assert authors.issue_token(league, "person:7").member.name == "Bo"
    removal.remove(league, "team:7")
    assert [member.name for member in members.listed(league)] == ["Bo"]


@pytest.mark.slow
@pytest.mark.parametrize("text", ["s1009", "s19", "12", "person-9", "person:Ed"])
def test_a_mistyped_id_does_not_become_an_author(league, tokens, text):
    with pytest.raises(InputError, match=r"Nobody has.*--new"):
        authors.issue_token(league, text)
    assert authors.issue_token(league, "Ed Elm").is_new_author


def test_a_mistaken_move_can_be_undone_and_strands_no_extension(league, tokens):
    league = with_rules(league, deadline="2020-01-31", keep_uploads_mb=0)
    events.extend(league, "Di Dogwood", read_time("2900-01-01"))
    for name in ("Cy Cedar", "Di Dogwood"):
        said = events.move(league, name, "Red")
    assert "The extension stays with Di Dogwood" in said
    assert (in_play(league), league.finals_are_due) == (["Red"], True)
    versions.prune(league)
    assert "Blue/bot v1 is no longer retired" in events.move(league, "Cy Cedar", "Blue")
    events.move(league, "Di Dogwood", "")
    assert (in_play(league), league.finals_are_due) == (["Blue", "Di Dogwood", "Red"], False)


def test_a_team_is_not_given_the_bots_of_a_person_of_its_name(league, tokens):
    (ed,) = enrol(league, [Row("Ed Elm", team="Di Dogwood")]).people
    assert ed.member.team == "Di Dogwood (2)"


def test_a_move_takes_the_token_along_and_retires_the_bot_of_an_empty_team(league, tokens):
    in_flight = authors.holder_of(league, tokens["Cy"])
    assert "Blue has nobody left, which retires Blue/bot v1" in events.move(league, "Cy Cedar", "Red")
    with pytest.raises(NoTokenError):
        versions.submit(league, in_flight, "bot", archive())
    events.move(league, "Di Dogwood", "Green", new=True)
    events.move(league, "s1001", "")
    assert authors_of(league, tokens) == ["Ada Alder", "Red", "Red", "Green"]
    assert in_play(league) == ["Red"]
    assert [each.name for each in authors.listed(league)] == ["Ada Alder", "Green", "Red"]
    assert authors.name_of(league, authors.id_of(league, "Di Dogwood")) == "Green"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("event", "words", "message"),
    [
        (events.move, ("Ada Alder", "Bleu"), "Did you mean 'Blue'.*--new"),
        (events.move, ("Ada Alder", "Red"), "already enters as Red"),
        (events.move, ("Ada Adler", "Blue"), "Did you mean 'Ada Alder'"),
        (events.move, ("", "Blue"), "Nobody has"),
        (events.rename, ("Red", "BLUE"), "already an author 'Blue'"),
        (events.rename, ("Red", "team s1003"), "an address or an ID"),
        (events.rename, ("Red", "ada@x.org"), "an address or an ID"),
        (events.rename, ("Red", "a\x1b[2J"), "printable"),
        (enrol, ([Row("Ed", "", "s2000", "s2000+s2001")],), "an address or an ID"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(league, tokens, event, words, message):
    before = members.listed(league), audit.entries(league)
    with pytest.raises(InputError, match=message):
        event(league, *words)
    assert (members.listed(league), audit.entries(league)) == before


def test_no_address_or_id_becomes_a_public_name(league, tokens):
    people = enrol(league, [Row("ed@x.org", "ed@x.org"), Row("s2000", "", "s2000")]).people
    assert [one.member.author_name for one in people] == ["Entrant", "Entrant (2)"]
    with pytest.raises(InputError, match="an address or an ID"):
        versions.submit(league, author(league, "Red"), "s1002_bot", archive())


@pytest.mark.parametrize("name", ["s1002.py", "[S1002]", "s1002's", "bot 2027-114", "bot770011", "j.doe v2"])
def test_an_id_is_found_whatever_signs_are_in_it_or_beside_it(league, name):
    ids = "s1002", "2027-114", "770011", "j.doe"
    enrol(league, [Row(f"Person {'ABCD'[at]}", "", each, "Red") for at, each in enumerate(ids)])
    with pytest.raises(InputError, match="an address or an ID"):
        events.rename(league, "Red", name)
    events.rename(league, "Red", "Class 2027 of 7700110")


def test_namesakes_are_told_apart_by_id(league):
    enrol(league, [Row("Wei", "", "1", "Red"), Row("Wei", "", "", "Blue")])
    with pytest.raises(InputError, match=r"person-2 \(of Blue\) or 1 \(of Red\)"):
        members.find(league, "wei")
    assert members.find(league, "person-2").team == "Blue"


@pytest.mark.slow
def test_the_command_invites_and_asks_before_it_changes_anyone(league, tmp_path):
    league, roster, file = (
        with_rules(league, url="https://l.example:8443"),
        tmp_path / "r.csv",
        tmp_path / "i.csv",
    )
    roster.write_text("Name,Email,ID,Team\nZoë,z@x.org,1,Red\nBo,b@x.org,2,Red\n", encoding="utf-8")
    command = "league", "token", league.folder, "--roster", roster
    delve(*command, "--invitations", file)
    assert (file.read_bytes()[:3], stat.S_IMODE(file.stat().st_mode)) == (b"\xef\xbb\xbf", 0o600)
    zoe, bo = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())
    assert (zoe["name"], zoe["link"]) == ("Zoë", f"https://l.example:8443/#/enter?token={zoe['token']}")
    roster.write_text("Name,Email,ID,Team\nBo,b@x.org,2,Blue\n")
    assert "Bo (2) moves from Red to Blue" in delve(*command, status=2).stderr
    assert authors.holder_of(league, bo["token"]).name == "Red"
    delve(*command, "--yes")
    assert authors.holder_of(league, bo["token"]).name == "Blue"


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "team"), [("y", "Blue"), ("", "Red")])
def test_a_terminal_is_asked(league, tokens, tmp_path, answer, team):
    (roster := tmp_path / "r.csv").write_text("name,team\nBo Birch,Blue\n")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    command = [*DELVE, "league", "token", league.folder, "--roster", roster]
    subprocess.run(command, stdin=terminal, stderr=terminal, stdout=subprocess.DEVNULL, check=False)
    os.set_blocking(keyboard, False)
    shown = os.read(keyboard, 4096)
    os.close(keyboard)
    os.close(terminal)
    assert shown.index(b"moves from Red to Blue") < shown.index(b"Import it? [y/N]")
    assert authors.holder_of(league, tokens["Bo"]).name == team


@pytest.mark.slow
@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.dictionaries(st.sampled_from("1234"), st.sampled_from("ABC"), min_size=1), max_size=4))
def test_people_share_an_author_just_when_their_last_rows_gave_one_team(league, rosters):
    teams = {}
    with league.db.transaction() as db:
        for roster in rosters:
            rows = [Row(f"Person {number}", "", number, team) for number, team in roster.items()]
            assert preview(league, rows).changes == enrol(league, rows).changes
            teams |= roster
            assert {member.roster_id: member.team for member in members.listed(league)} == teams
        db.rollback()  # The next example has the same league.
