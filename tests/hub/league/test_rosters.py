"""Rosters as schools' systems export them, and importing one again."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from delve_games import InputError
from delve_hub.league import authors, enrolment
from delve_hub.league.export import export_rows
from delve_hub.league.roster import RosterRow as Row
from delve_hub.league.roster import read_roster
from tests.hub.league.builders import admitted, ratings_by_author
from tests.support import AWKWARD_NAMES, delve

ROSTERS = Path(__file__).with_name("rosters")
PEOPLE = {
    "canvas_gradebook": [
        Row("José Núñez", "", "101"),
        Row("Wei Wang", "", "102"),
        Row("Wei Wang", "", "103"),
    ],
    "canvas_roster": [Row("José Núñez", "jn@uni.example", "101"), Row("Wei Wang", "ww1@uni.example", "102")],
    "excel_de": [Row("Jürgen Groß", "jg@uni.example", "1"), Row("Käthe Müller", "km@uni.example", "2")],
    "excel_de_dups": [
        Row("Jürgen Müller", "jm@uni.example", "1"),
        Row("Käthe Müller", "km@uni.example", "2"),
    ],
    "github_classroom": [Row("Ada Alder"), Row("Bo Birch"), Row("Cy Cedar")],
    "late1": [Row("Wei Wang", "ww1@uni.example")],
    "late2": [Row("Wei Wang", "ww2@uni.example"), Row("New Kid", "nk@uni.example")],
    "moodle": [
        Row("Zoë Müller", "zm@uni.example", "1001"),
        Row("Łukasz Żółć", "lz@uni.example", "1002"),
        Row("伟 王", "w@uni.example", "1003"),
        Row("Siobhán O'Brien", "so@uni.example", "1004"),
    ],
    "moodle_de": [Row("Jürgen Groß", "jg@uni.example")],
    "moodle_surname": [Row("Ada Alder", "ada@example.org", "1"), Row("Bo Birch", "bo@example.org", "2")],
    "student_column": [Row("Anna Berg", "anna.berg@example.org"), Row("Tom Reed", "tom.reed@example.org")],
}


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8", **columns):
        (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
        return read_roster(tmp_path / "roster.csv", columns).people

    return read_text


def enrol(league, people):
    return enrolment.enrol(league, people).people


def imported(league, path, *flags):
    done = delve("league", "token", league.folder, "--roster", path, *flags)
    return list(csv.DictReader(io.StringIO(done.stdout))), done.stderr


@pytest.mark.parametrize("path", sorted(ROSTERS.iterdir()), ids=lambda path: path.stem)
def test_each_systems_roster_gives_its_people_one_token_each(league, path):
    people = read_roster(path).people
    assert people == PEOPLE[path.stem]
    assert len({authors.holder_of(league, one.token).id for one in enrol(league, people)}) == len(people)
    assert not any(one.token for one in enrol(league, people))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,email\nZoë Ng,z@x.org\nAl Bo,\n", "utf-8"),
        ("Class of 2027\r\n\r\n Email ;Group;NAME\r\nz@x.org;1; Zoë  Ng\r\n;;\r\n;2;Al Bo", "cp1252"),
        ("First name\tLast name\tE-mail\nZoë\tNg\tz@x.org\nAl\tBo\t\n", "utf-16"),
        ("```csv\nname,email\nZoë Ng,z@x.org\nAl Bo,\n```\n", "utf-8"),
        ("Student,First name,Last name,Email\ns1,Zoë,Ng,z@x.org\ns2,Al,Bo,\n", "utf-8"),
        ("Identifier,Full name,Email address\nParticipant 1,Zoë Ng,z@x.org\nParticipant 2,Al Bo,\n", "utf-8"),
    ],
)
def test_a_roster_is_read_as_spreadsheets_save_it(read, text, encoding):
    assert read(text, encoding) == [Row("Zoë Ng", "z@x.org"), Row("Al Bo")]


def test_any_other_column_is_read_when_it_is_named(read):
    text = "Prénom;Nom;Courriel;Numéro;ID\nZoé;Roy;z@x.org;77;1\n"
    named = {"first": "prénom", "last": "Nom", "email": "Courriel"}
    assert read(text, **named, id="Numéro") == [Row("Zoé Roy", "z@x.org", "77")]
    assert read(text, **named, id="") == [Row("Zoé Roy", "z@x.org")]
    assert read("email\nz@x.org\n", name="email") == [Row("z@x.org")]
    with pytest.raises(InputError, match=r"no column 'Couriel'\. Did you mean 'Courriel'"):
        read(text, email="Couriel")
    with pytest.raises(InputError, match=r"role 'mail'\. Did you mean 'email'"):
        read(text, mail="Courriel")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name\nAda\nada\n", "line 3: 'ada' is listed twice"),
        ("name,email\nAda,a@x.org\nBo,A@x.org\n", "line 3: 'A@x.org' is listed twice"),
        ("name,id\nAda,1\nBo,1\n", "line 3: '1' is listed twice"),
        ("name,email\n,a@x.org\n", "line 2: A name must be"),
        ("nmae\nAda\n", "needs a header.*--column name="),
        ("name\n", "lists nobody"),
        ("name,id\nAda,1\nTotal,1\n", "line 3: 'Total' looks like a row of totals"),
        ("name,id\nAda,1.23457E+11\n", "line 2: A spreadsheet has rounded the ID"),
        ("Pupil,Email\nAda,a@x.org\n", "'Pupil' and 'Email'.*--column name="),
        ("Surname,Email\nAlder,a@x.org\n", "--column first="),
        ("Student,Section\na@x.org,1\n", "line 2: .* names are public"),
        ("Student,Email\n10234,a@x.org\n", "line 2: .* names are public"),
        ("identifier,github_username,name\ns10234,ada-x,Ada\n", "line 2: .* names are public"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.slow
def test_a_longer_roster_adds_the_new_and_leaves_the_rest_their_tokens(league, tmp_path):
    old = authors.issue_token(league, AWKWARD_NAMES[0]).token
    with (tmp_path / "roster.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["name"], *zip(AWKWARD_NAMES)])
    rows, said = imported(league, tmp_path / "roster.csv")
    assert [authors.holder_of(league, row["token"]).name for row in rows] == list(AWKWARD_NAMES[1:])
    assert rows[0]["name"] == "'" + AWKWARD_NAMES[1]
    assert authors.holder_of(league, old)
    assert f"by name alone: {AWKWARD_NAMES[0]}." in said


def test_a_namesake_who_joins_late_is_another_author(league):
    (first,) = enrol(league, read_roster(ROSTERS / "late1.csv").people)
    rows, said = imported(league, ROSTERS / "late2.csv")
    assert [(row["author"], row["email"]) for row in rows] == [
        ("Wei Wang (2)", "ww2@uni.example"),
        ("New Kid", "nk@uni.example"),
    ]
    assert "Wei Wang (ww2@uni.example) is shown as Wei Wang (2)." in said
    assert authors.holder_of(league, first.token).name == "Wei Wang"


@pytest.mark.slow
def test_teams_and_ids_reach_the_export(league):
    rows, said = imported(league, ROSTERS / "moodle.csv", "--column", "team=Groups")
    assert [row["team"] for row in rows] == ["Team A", "Team A", "Team B", "Team B"]
    assert "2 teams" in said
    assert {row[0]: row[-2:] for row in export_rows(league)}["Team A"] == ["1001; 1002", "Team A"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "corrected",
    [
        Row("Ada Alder", "ada@x.org", "1"),
        Row("Ada Alder", "ADA@x.org"),
        Row("Ada Alder", "", "1"),
        Row("Ada Adler", "new@x.org", "1"),
        Row("Ada Adler", "ada@x.org", "01"),
    ],
)
def test_a_corrected_row_is_the_same_author(league, corrected):
    (first,) = enrol(league, [Row("Ada Adler", "ada@x.org", "1")])
    admitted(league, "Ada Adler")
    (again,) = enrol(league, [corrected])
    assert (again.token, authors.holder_of(league, first.token).name) == (None, corrected.name)
    assert corrected.name in ratings_by_author(league)
    assert again.member.email
    assert again.member.roster_id


def test_an_id_that_a_spreadsheet_has_formatted_is_the_same_id(league):
    enrol(league, [Row("Ada", "", "1001")])
    for written in ("1001.0", "1,001", "1.001", "1 001", "\uff11001"):
        assert enrol(league, [Row("Ada", "", written)])[0].token is None
    assert enrol(league, [Row("Ada", "", "10010")])[0].token


def test_an_author_who_was_added_by_name_gains_the_rosters_details(league):
    token = authors.issue_token(league, "Ada Adler").token
    for name in ("Ada Adler", "Ada Alder"):
        assert enrol(league, [Row(name, "ada@x.org")])[0].token is None
    assert authors.holder_of(league, token).name == "Ada Alder"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([Row("Cy", "cy@x.org", "1")], "only row numbers"),
        ([Row("Wei", "w2@x.org", "1")], "shares an ID or an address"),
        ([Row("Wei")], "could be 'Wei' .w1@x.org, ID 1. or 'Wei' .w2@x.org, ID 2."),
        ([Row("Wei", "", "1"), Row("Wei", "w1@x.org")], "both match"),
        ([Row("Bo", "b1@x.org"), Row("Bo", "b2@x.org")], "lists only the right one"),
    ],
)
def test_nothing_is_imported_if_it_is_unclear_who_a_row_is(league, rows, words):
    enrol(league, [Row("Wei", "w1@x.org", "1"), Row("Wei", "w2@x.org", "2"), Row("Bo")])
    before = list(export_rows(league))
    with pytest.raises(InputError, match=words):
        enrol(league, [Row("New", "new@x.org"), *rows])
    assert list(export_rows(league)) == before


NAMES = st.sampled_from(["Wei", "wei", "Wei (2)", "Bo", "x" * 64])


@pytest.mark.slow
@settings(
    max_examples=30,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.dictionaries(st.sampled_from("12345"), NAMES, min_size=1), min_size=1, max_size=4))
def test_each_id_keeps_one_token_and_one_author_through_any_renaming(league, rosters):
    tokens = {}
    with league.db.transaction() as db:
        for roster in rosters:
            for one in enrol(league, [Row(name, "", number) for number, name in roster.items()]):
                assert bool(one.token) == (one.member.roster_id not in tokens)
                token = tokens.setdefault(one.member.roster_id, one.token)
                assert authors.holder_of(league, token).name == one.member.author_name
        assert league.db.value("SELECT count(*) FROM authors") == len(tokens)
        db.rollback()  # The next example has the same league.
