"""Authors and the organiser, with only a browser, on one real league. Each test has teams of its own."""

import contextlib
import datetime
import http.client
import io
import itertools
import json
import re
import select
import urllib.parse
import zipfile
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from delve_arena.v1 import league_pb2, organiser_pb2
from delve_hub.league import League, audit, authors, events, invitations, members, organising, versions
from tests.clients.accessibility import violations
from tests.clients.web.entering import send, upload
from tests.clients.web.test_gateway import JSON, STREAM, call, sent, status
from tests.clients.web.visitor import PHONE
from tests.hub.league.builders import admitted, archive, played, record, with_rules
from tests.support import delve, needs_sandbox, serving, wait_for

pytestmark = pytest.mark.slow

FILE = {"content-type": "application/octet-stream"}
DEADLINE = datetime.datetime(2040, 3, 1, 17, tzinfo=datetime.UTC)
TOKYO = {"timezone_id": "Asia/Tokyo", "locale": "en-GB"}
_DROP = """([name, text, count]) => {
  const dataTransfer = new DataTransfer();
  for (let at = 0; at < count; at++) dataTransfer.items.add(new File([text], name));
  document.querySelector("h1").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


class Term(NamedTuple):
    league: League
    site: str
    target: str
    organiser: str

    def enrol(self, person, team=None):
        """Returns the token of a new person, who may join a team."""
        token = authors.issue_token(self.league, person, new=True).token
        if team:
            events.move(self.league, person, team, new=not authors.named(self.league, team))
        return token

    def statuses(self, author):
        return [one.status for one in versions.select(self.league, "author_name = ? ORDER BY id", author)]


@pytest.fixture(scope="module")
def term(tmp_path_factory, shared_ray):
    needs_sandbox()
    league = League.create(tmp_path_factory.mktemp("term") / "autumn", games=["fortune"])
    rules = {"deadline": DEADLINE.isoformat(), "uploads_per_day": 2, "failed_uploads_per_day": 5}
    league = with_rules(league, name="AI <101>", move_time="60s", start_time="120s", upload_mb=1, **rules)
    flags = f"--league={league.folder}", "--workers=1", "--thinkers=1"
    with contextlib.closing(league.db), serving(*flags) as (target, running):
        site = re.search(r"https?://\S+", running.said)[0]
        yield Term(league, site, target, authors.issue_organiser_token(league))


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def tile(visitor, label):
    return visitor.page.locator(".tiles > div").filter(has_text=label)


def downloaded(visitor, control):
    with visitor.page.expect_download() as saving:
        visitor.click(control)
    return saving.value


def test_an_author_goes_from_an_invitation_to_a_rated_bot(term, visit, tmp_path):
    token = term.enrol("Ada", "Red <b>")
    term.enrol("Bo", "Red <b>")
    ada = visit(invitations.link(term.site, token), **TOKYO)
    expect(ada.heading).to_have_text("Red <b>")
    expect(ada.page.get_by_text("Ada, with Bo")).to_be_visible()
    assert token not in ada.page.url
    expect(tile(ada, "Deadline")).to_contain_text(re.compile(r"2 Mar 2040.* 02:00 GMT\+9"))
    expect(ada.region("What this league has")).to_contain_text(re.compile(r"Python 3\.\d+.*numpy \d"))

    ada.page.evaluate(_DROP, ["bot.py", "import scipy", 2])
    expect(ada.region("Upload")).to_contain_text("That is more than one file.")
    ada.page.evaluate(_DROP, ["bot.py", "import scipy", 1])
    ada.click(ada.button("Upload"))
    expect(latest := ada.region("Latest upload")).to_contain_text("bot v1 failed its trial")
    expect(latest).to_contain_text("No module named 'scipy'")
    report = latest.get_by_label("The trial's report")
    assert report.evaluate("(box) => getComputedStyle(box).maxHeight") == "none"  # The error comes last.
    expect(tile(ada, "Uploads left")).to_contain_text(re.compile(r"2 of 2.*Another 4 may fail"))
    assert violations(ada.page) == []

    downloaded(ada, ada.link("bot.py alone")).save_as(script := tmp_path / "bot.py")
    script.write_text(script.read_text().replace("CARD_WORTH = 4.0", 'print("<i>hi</i>")\nCARD_WORTH = 0.0'))
    send(ada, script)
    expect(latest).to_contain_text("bot v2 passed its trial, and is in play.")
    expect(tile(ada, "Uploads left")).to_contain_text("1 of 2")
    expect(tile(ada, "Place")).to_contain_text(re.compile(r"of \d+Elo -?\d+"))
    expect(losses := ada.region("Recent losses").locator("li a")).not_to_have_count(0)
    assert violations(ada.page) == []
    ada.click(ada.button("Log of v2"))
    expect(ada.page.get_by_role("dialog")).to_contain_text("<i>hi</i>")
    assert violations(ada.page) == []
    ada.press("Escape")

    downloaded(ada, ada.link("Python folder")).save_as(folder := tmp_path / "starter.zip")
    send(ada, folder)
    expect(latest).to_contain_text("bot v3 passed its trial")
    expect(ada.region("Upload")).to_contain_text("You have made 2 uploads in 24 hours")
    expect(ada.button("Upload")).to_be_hidden()
    ada.click(ada.button("Retire this bot…"))
    ada.click(ada.button("Retire it"))
    expect(latest).to_contain_text("bot v3 is retired.")
    assert term.statuses("Red <b>") == [versions.REJECTED, versions.REPLACED, versions.RETIRED]
    ada.click(losses.first)
    expect(ada.page.locator(".position")).to_be_visible()


def test_signing_in_and_out_and_files_that_are_refused(term, visit, tmp_path):
    token = term.enrol("Cyril")
    cyril = visit(invitations.link(term.site, "dlv_wrong"), viewport=PHONE)
    expect(cyril.region("Sign in")).to_contain_text("does not know that token")
    assert cyril.fits()
    assert violations(cyril.page) == []
    cyril.page.get_by_label("Token").fill(f" {token} ")
    cyril.press("Enter")
    expect(cyril.heading).to_have_text("Cyril")
    (notes := tmp_path / "notes.docx").write_text("Hello")
    assert send(cyril, notes).status == 400
    expect(form := cyril.region("Upload")).to_contain_text("'notes.docx' is neither a .zip nor a .py file")
    (large := tmp_path / "large.zip").write_bytes(bytes(3 << 19))
    cyril.page.get_by_label("Your bot's file").set_input_files(large)
    expect(form).to_contain_text("large.zip is 1.5 MB, over this league's limit of 1 MB")
    assert term.statuses("Cyril") == []
    cyril.click(cyril.button("Sign out"))
    expect(cyril.region("Sign in")).to_be_visible()
    assert token not in cyril.page.evaluate("JSON.stringify(localStorage)")


def test_a_link_cannot_change_who_is_signed_in_and_no_cookie_holds_a_token(term, visit):
    dora = visit(invitations.link(term.site, term.enrol("Dora")))
    expect(dora.heading).to_have_text("Dora")
    rival = invitations.link(term.site, term.enrol("Rival"))
    for answer, name in [("Stay as I am", "Dora"), ("Switch", "Rival")]:
        dora.page.goto(rival)
        expect(dora.page.get_by_text("You are signed in as Dora. The link is for Rival.")).to_be_visible()
        dora.click(dora.button(answer))
        expect(dora.heading).to_have_text(name)
    assert dora.page.context.cookies() == []


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"origin": "http://other.example"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"content-type": "multipart/form-data"}, 415),
        ({"content-type": "text/plain"}, 415),
    ],
)
def test_other_sites_cannot_upload_or_organise_even_with_a_token(term, headers, expected):
    token = bearer(authors.issue_token(term.league, "Emil").token)
    assert (
        status(term.site, "delve_arena.v1.League/Submit", archive(name="a"), FILE | token | headers)
        == expected
    )
    asked = JSON | bearer(term.organiser) | headers
    assert status(term.site, "delve_arena.v1.Organiser/Remove", '{"name": "Emil"}', asked) == expected
    assert (term.statuses("Emil"), authors.named(term.league, "Emil").name) == ([], "Emil")


def test_every_call_of_the_organisers_needs_their_own_token(term):
    for headers in ({}, bearer(term.enrol("Fatima"))):
        for method in organiser_pb2.DESCRIPTOR.services_by_name["Organiser"].methods:
            kind = FILE if method.client_streaming else STREAM if method.server_streaming else JSON
            body = b"\0\0\0\0\2{}" if method.server_streaming else b"{}"
            with sent(term.site, f"delve_arena.v1.Organiser/{method.name}", body, kind | headers) as response:
                assert b'"unauthenticated"' in response.read(), method.name
    assert call(term.site, "League/GetLog", {"bot": "bot"}, headers=JSON | bearer(term.organiser))[0] == 401


def test_an_upload_that_is_cut_short_or_too_large_is_not_stored(term):
    headers, path = FILE | bearer(term.enrol("Gustav")), "League/Submit?fileName=bot.py"

    def refusal(body, query=""):
        return call(term.site, path + query, body, headers=headers)[1]["message"]

    with contextlib.closing(http.client.HTTPConnection(urllib.parse.urlsplit(term.site).netloc)) as broken:
        broken.request("POST", f"/delve_arena.v1.{path}&size=99", b"pass", headers | {"content-length": "99"})
        # Whichever of the two uploads comes second is refused.
        wait_for(lambda: "Another upload" in refusal(b"") or select.select([broken.sock], [], [], 0)[0])
    wait_for(lambda: "is empty" in refusal(b""))
    assert "4 bytes arrived" in refusal(b"pass", "&size=99")
    assert "limit of 1 MB" in refusal(b"#" * (2**20 + 1))
    assert term.statuses("Gustav") == []


def test_the_command_takes_a_zip_and_shows_the_deadline(term, browser, tmp_path):
    (path := tmp_path / "mine.zip").write_bytes(archive(name="mine", run="false"))
    token = term.enrol("Hanna")
    flags = f"--server={term.target}", f"--token={token}", "--no-wait"
    said = delve("bot", "submit", path, *flags, env={"TZ": "JST-9"}).stderr
    assert "The deadline is Friday 2 March 2040 at 02:00 (JST)" in said
    assert "That leaves 1 upload" in said
    upload(browser, term.site, token, path)
    by_page, by_command = versions.of_bot(term.league, "Hanna", "mine")
    assert by_page.digest == by_command.digest


def organiser_at(term, visit, place, **options):
    visitor = visit(f"{term.site}#/organiser{place}", **options)
    visitor.page.get_by_label("Token").fill(term.organiser)
    visitor.press("Enter")
    return visitor


def act(visitor, opener, confirm, outcome, **fields):
    """Takes an action through its dialog."""
    visitor.click(visitor.button(opener))
    dialog = visitor.page.get_by_role("dialog")
    for label, value in fields.items():
        dialog.get_by_label(label.replace("_", " ")).fill(value)
    visitor.click(dialog.get_by_role("button", name=confirm, exact=True))
    expect(visitor.page.locator(".outcome")).to_contain_text(outcome)


def test_the_organiser_sees_the_status_behind_a_token_of_its_own(term, visit):
    token = term.enrol("Ingrid")
    events.extend(term.league, "Ingrid", DEADLINE.replace(year=2041))
    stranger = visit(f"{term.site}#/organiser", viewport=PHONE)
    stranger.page.get_by_label("Token").fill(token)
    stranger.press("Enter")
    expect(stranger.page.get_by_role("alert").filter(has_text="organiser's own token")).to_be_visible()
    assert violations(stranger.page) == []
    page = organiser_at(term, visit, "")
    expect(page.region("No working bot")).to_contain_text("IngridNo upload yet.")
    expect(page.region("Extensions")).to_contain_text(re.compile(r"IngridUntil .*2041"))
    events.extend(term.league, "Ingrid", None)
    expect(tile(page, "Disk")).to_contain_text(re.compile(r"\d .B free"))
    expect(tile(page, "Last good backup")).to_contain_text("None")
    assert violations(page.page) == []
    page.click(page.region("No working bot").get_by_role("link", name="Ingrid"))
    expect(page.region("People")).to_contain_text("Ingrid")


def test_the_organiser_does_each_of_the_terms_jobs(term, visit, tmp_path):
    league, token = term.league, term.enrol("Jamal", "Blue")
    for person, team in [("Kirsten", "Blue"), ("Lorenzo", "Blue"), ("Minh", "Green")]:
        term.enrol(person, team)
    for _ in range(2):
        admitted(league, "Blue")
    page = organiser_at(term, visit, "/teams", **TOKYO)
    page.page.get_by_role("searchbox").fill("kirs")
    expect(page.region("Teams").get_by_role("link")).to_have_text(["Blue"])
    assert violations(page.page) == []
    page.click(page.link("Blue"))

    act(page, "Give an extension", "Extend", "Blue may upload until", Uploads_end="2040-03-05T09:00")
    until = datetime.datetime(2040, 3, 5, tzinfo=datetime.UTC)
    assert league.deadline_of(authors.id_of(league, "Blue")) == until
    jamal = visit(invitations.link(term.site, token), **TOKYO)
    expect(tile(jamal, "Your extended deadline")).to_contain_text(re.compile(r"5 Mar 2040.* 09:00"))
    assert violations(page.page) == []

    page.click(page.button("Rename"))
    page.page.get_by_label("New name").fill("Green")
    page.press("Enter")
    expect(page.page.get_by_role("dialog")).to_contain_text("There is already an author 'Green'")
    assert violations(page.page) == []
    page.click(page.button("Cancel"))
    act(page, "Rename", "Rename", "Blue is now called Navy.", New_name="Navy")
    page.click(page.button("Move: Kirsten"))
    page.page.get_by_label("To", exact=True).select_option("Green")
    page.click(page.button("Move"))
    expect(page.page.locator(".outcome")).to_contain_text("Kirsten")
    act(page, "Remove: Lorenzo", "Remove for good", "Their matches stay")
    teams = {member.name: member.team for member in members.listed(league)}
    assert [teams.get(name) for name in ("Jamal", "Kirsten", "Lorenzo")] == ["Navy", "Green", None]

    act(page, "Void: bot v2", "Void it", "Navy/bot v1 is back in play.")
    (script := tmp_path / "bot.py").write_text("raise SystemExit")
    send(page, script)
    expect(page.page.locator(".outcome")).to_contain_text("Stored as Navy/bot v3")
    page.click(page.button("Invite: Jamal"))
    page.click(page.button("Make an invitation"))
    link = page.page.get_by_role("textbox", name="Invitation").input_value()
    assert authors.holder_of(league, token) is None
    jamal.page.goto(link)
    expect(jamal.heading).to_have_text("Navy")
    page.press("Escape")

    page.click(page.link("Season"))
    code = downloaded(page, page.button("Download the code")).path().read_bytes()
    assert any(re.search("Navy.*/bot.py$", name) for name in zipfile.ZipFile(io.BytesIO(code)).namelist())
    page.page.get_by_label("Its folder's name").fill("../elsewhere")
    page.press("Enter")
    expect(page.region("A new season")).to_contain_text("Name the folder in up to 60 letters")
    page.page.get_by_label("Its folder's name").fill("spring")
    page.press("Enter")
    expect(page.page.locator(".outcome")).to_contain_text("Made a new season")
    assert League(league.folder.with_name("spring")).rules.uploads_per_day == 2

    page.page.goto(f"{term.site}#/organiser/teams?name=Navy")
    act(page, "Remove the team", "Remove for good", "Their matches stay")
    assert authors.named(league, "Navy") is None
    page.click(page.link("Audit log"))
    expect(log := page.region("Audit log")).to_contain_text("Void: ")
    expect(log).not_to_contain_text(re.compile("Navy|Jamal|Lorenzo"))
    assert violations(page.page) == []
    actions = [entry.action for entry in audit.entries(league) if entry.actor == audit.PAGE]
    assert actions == [
        "extend",
        "rename",
        "move",
        "remove",
        "void",
        "submit",
        "token",
        "export code",
        "new season",
        "remove",
    ]


def test_healthz_answers_and_the_public_sees_no_person(term):
    with sent(term.site, "healthz") as response:
        assert (response.status, response.read()) == (200, b"ok\n")
    term.enrol("Noor", "Yellow")
    public = json.dumps([call(term.site, f"League/{name}", {}) for name in ("GetLeague", "GetStandings")])
    assert "Noor" not in public
    assert "entrant" not in public


def test_the_finals_show_their_progress_and_end_the_uploads(term, visit):
    """It comes last, since it closes the season. The finals are too long to end while it looks."""
    token = term.enrol("Otto")
    otto, pia = (admitted(term.league, name) for name in ("Otto", "Pia"))
    for one, other in itertools.permutations([otto, pia, versions.GREEDY], 2):
        record(term.league, *played(one, other, times=500))  # So many that no real match can part the two.
    organising.close(term.league, matches=10_000)
    wait_for(lambda: term.league.season == league_pb2.SEASON_FINALS)
    visitor = visit(f"{term.site}#/league")
    expect(visitor.region("The finals")).to_contain_text(re.compile(r"of [\d,]+ matches.*at least 10,000"))
    expect(visitor.page.get_by_role("row").filter(has_text="Otto/bot")).to_contain_text("could be")
    assert violations(visitor.page) == []
    visitor.page.goto(invitations.link(term.site, token))
    expect(visitor.region("Upload")).to_contain_text("The deadline has passed")
