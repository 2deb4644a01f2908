"""The marks, played by real bots in the sandbox, and the intervals that their verdicts rest on."""

import contextlib
import csv
import datetime
import io
import shutil
import zipfile

import numpy as np
import pytest

from delve_clients.report.mark_sheets import check_folder, write_sheets
from delve_games import DelveError, InputError, Replay
from delve_games.playback import verify
from delve_hub.league import (
    League,
    audit,
    baselines,
    events,
    marking,
    marks,
    organising,
    removal,
    results,
    versions,
)
from delve_hub.league.enrolment import enrol
from delve_hub.league.marking import MarkingOptions, play_marks
from delve_hub.league.marks import Score, Threshold, Verdict, estimate_score, read_thresholds
from delve_hub.league.roster import read_roster
from delve_hub.league.workers import open_workers
from delve_runner.packaging.entries import read_entry
from delve_runner.packaging.uploads import read_upload
from delve_tournament.driver import Progress
from tests.games.plain.samples import changed
from tests.hub.league.builders import admitted, archive, with_rules
from tests.support import delve, needs_sandbox, wait_for

ROSTER = """name,id,email,team
Ada,1004,ada@example.org,=red
Bob,1001,bob@example.org,=red
Cy,1003,cy@example.org,blue
Di,1002,di@example.org,idle
"""


def simulated(rng, chances, rounds, luck_share):
    """Returns scores, and their luck. Each seat has its chance of a win, which the luck moves either way."""
    chance = np.tile(chances, rounds)
    luck = luck_share * np.minimum(chance, 1 - chance) * rng.choice([-1, 1], len(chance))
    return (rng.random(len(chance)) < chance + luck).astype(float), luck


@pytest.mark.parametrize(
    ("chances", "rounds", "luck_share"),
    [((0.5, 0.5), 200, 0.9), ((0.9, 0.3), 200, 0.0), ((0.98, 0.99), 200, 0.9), ((0.6, 0.5, 0.4), 10, 0.9)],
)
def test_an_interval_holds_the_true_score_95_times_in_100(chances, rounds, luck_share):
    rng, truth = np.random.default_rng(1), np.mean(chances)
    runs = [estimate_score(*simulated(rng, chances, rounds, luck_share), len(chances)) for _ in range(1000)]
    scores, lows, highs = np.transpose(runs)
    covered = np.mean((lows <= truth) & (truth <= highs))
    assert covered > 0.93
    assert covered < 0.975 or rounds < 30
    assert abs(scores.mean() - truth) < 3 * scores.std() / len(scores) ** 0.5


def test_luck_is_taken_out_as_far_as_that_helps():
    rng = np.random.default_rng(2)
    raw, luck = simulated(rng, (0.5, 0.5), 200, 0.9)
    noise = rng.normal(0, 1, len(raw))
    bare, good, useless = (np.ptp(estimate_score(raw, each, 2)) for each in (0 * luck, luck, noise))
    assert (good / bare, useless / bare) == (pytest.approx(0.44, abs=0.08), pytest.approx(1, abs=0.02))
    assert estimate_score(np.ones(400), luck, 2) == (1, pytest.approx(0.9905, abs=1e-4), 1)


def test_a_verdict_needs_the_whole_interval():
    score = Score(0.6, 0.55, 0.65, 0.6, True, 400, 0, None)
    assert list(map(score.verdict, (0.55, 0.56, 0.65, 0.66))) == [
        *(Verdict.PASS, Verdict.TOO_CLOSE, Verdict.TOO_CLOSE, Verdict.FAIL)
    ]


def test_thresholds_are_read_as_people_write_them(league):
    texts = ["greedy=60%", "Greedy = 0,6", "greedy=.6", "greedy=60", "greedy=60.0 %"]
    assert read_thresholds(league, league.ladders[0], texts) == [Threshold("greedy", 0.6)]
    for text, problem in {
        "60%": "BASELINE=SCORE",
        "greedy=nan": "BASELINE=SCORE",
        "greedy=1": "under 100%",
        "gredy=60%": "no baseline 'gredy'.*greedy",
    }.items():
        with pytest.raises(InputError, match=problem):
            read_thresholds(league, league.ladders[0], [text])


def a_class(folder, game="fortune", seats=2):
    needs_sandbox()
    league = with_rules(
        League.create(folder / "league", games=[game], players=[seats]), move_time="60s", start_time="120s"
    )
    (folder / "class.csv").write_text(ROSTER)
    enrol(league, read_roster(folder / "class.csv", {}).people)
    return league


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """A closed league, the output of `delve league marks` on it, and the folder of its sheets."""
    league = a_class(folder := tmp_path_factory.mktemp("marks"))
    with contextlib.closing(league.db):
        baselines.add(league, "weak", read_entry("random"))
        admitted(league, "=red")
        admitted(league, "blue", run="env DELVE_OPTION_FAULT=illegal python bot.py")
        organising.close(league)
        thresholds = "--threshold=greedy=70%", "--threshold=weak=50%", "--threshold=weak=20%"
        done = delve(
            "league", "marks", league.folder, "--matches=29", *thresholds, "--sheets", folder / "sheets"
        )
    return league, done, folder / "sheets"


@pytest.fixture
def copy(marked, tmp_path):
    league = League(shutil.copytree(marked[0].folder, tmp_path / "copy"))
    yield league
    league.db.close()


def scores(league):
    return {mark.author.name: mark.scores for mark in marks.read_marks(league, league.ladders[0])}


@pytest.mark.slow
def test_the_csv_has_a_row_for_each_person_by_id(marked):
    _, done, _ = marked
    bob, di, cy, ada = rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(row["id"], row["name"], row["final"]) for row in rows] == [
        *(("1001", "Bob", "yes"), ("1002", "Di", "yes"), ("1003", "Cy", "yes"), ("1004", "Ada", "yes"))
    ]
    assert {key for key in ada if ada[key] != bob[key]} == {"id", "name", "email"}
    assert (ada["team"], ada["weak matches"], ada["weak faults"]) == ("'=red", "30", "0")
    assert float(ada["weak low"]) < float(ada["weak score"]) < float(ada["weak high"])
    assert ada["greedy 70% verdict"] == "fail"
    assert (cy["verdict"], cy["weak score"], cy["weak faults"], cy["too close to call"]) == (
        "fail",
        "0.0",
        "30",
        "",
    )
    assert (di["verdict"], di["weak score"]) == ("no bot", "")
    assert "Playing 120 matches for 2 teams" in done.stderr
    assert "greedy 70%: 0 pass, 2 fail, 0 too close to call" in done.stderr
    assert "No bot in play: idle." in done.stderr


@pytest.mark.slow
def test_a_sheet_gives_its_own_teams_upload_results_and_replays(marked, copy):
    _, _, sheets = marked
    blue, idle, red = sorted(sheets.iterdir())
    page, version = (red / "sheet.html").read_text(encoding="utf-8"), versions.of_bot(copy, "=red", "bot")[0]
    score = scores(copy)["=red"]["weak"]
    for text in (version.digest, version.uploaded, f"{score.score:.1%}", "luck of the cards"):
        assert text in page
    assert not any(text in page for text in ("blue", "example.org"))
    with zipfile.ZipFile(red / "replays.zip") as archive:
        replays = [Replay.loads(archive.read(name).decode()) for name in archive.namelist() if "weak" in name]
    verify(replays[0])
    assert [replay.players.index("=red/bot v1") for replay in replays] == [0, 1] * 15
    assert len({replay.seed for replay in replays}) == 30
    assert "60000" in (blue / "sheet.html").read_text(encoding="utf-8").replace(",", "")
    assert "no bot in play" in (idle / "sheet.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_earlier_sheets_are_replaced_and_nothing_else_is(marked, copy, tmp_path):
    sheets, ladder = shutil.copytree(marked[2], tmp_path / "sheets"), copy.ladders[0]
    removal.remove(copy, "blue")
    write_sheets(copy, ladder, marks.read_marks(copy, ladder), [], sheets)
    assert [each.name.partition("_")[0] for each in sorted(sheets.iterdir())] == ["idle", "red"]
    assert not copy.db.value("SELECT count(problem) FROM mark_matches")
    (next(sheets.iterdir()) / "feedback.txt").touch()
    with pytest.raises(InputError, match="Give a new folder"):
        check_folder(sheets)


@pytest.mark.slow
def test_an_extension_and_a_void_change_one_teams_mark_alone(copy):
    before, ladder, options = scores(copy), copy.ladders[0], MarkingOptions(matches=2)
    events.extend(copy, "blue", datetime.datetime(2999, 1, 1).astimezone())
    admitted(copy, "blue")
    red, blue, _ = play_marks(copy, ladder, options).marks
    assert (red.scores, red.is_final) == (before["=red"], True)
    assert (blue.version.number, blue.is_final, blue.scores["weak"].matches) == (2, False, 2)
    events.void(copy, "blue", "bot", 2)
    assert scores(copy) == before
    organising.disqualify(copy, "blue")
    events.move(copy, "1002", "=red")
    rows = list(marks.csv_rows(copy, ladder, marks.read_marks(copy, ladder), [Threshold("greedy", 0.7)]))
    assert [row[rows[0].index("verdict")] for row in rows[1:]] == ["fail", "fail", "disqualified", "fail"]


@pytest.mark.slow
def test_more_matches_are_played_only_where_it_is_too_close_to_call(copy):
    before, ladder = scores(copy), copy.ladders[0]
    close = [Threshold("weak", before["=red"]["weak"].score)]
    red, blue, _ = marks.read_marks(copy, ladder)
    assert (red.summary(close), red.too_close(close), blue.too_close(close)) == (
        "too close to call",
        close,
        [],
    )
    play_marks(copy, ladder, MarkingOptions(matches=30, thresholds=close, more=10))
    after = scores(copy)
    assert after["=red"].pop("weak").matches == 40
    assert after == before | {"=red": {"greedy": before["=red"]["greedy"]}}


def seeds(league, name):
    sql = "SELECT seed FROM mark_matches WHERE version = ?"
    return {row[0] for row in league.db.rows(sql, versions.of_bot(league, name, "bot")[0].id)}


@pytest.mark.slow
def test_again_asks_first_and_can_be_kept_to_one_team(copy):
    red, blue = seeds(copy, "=red"), seeds(copy, "blue")
    command = "league", "marks", copy.folder, "--again", "--team=blue", "--matches=2", "--workers=1"
    refused = delve(*command, input="", status=2)
    assert "the 60 matches behind the marks of blue" in refused.stderr
    assert "again with --yes" in refused.stderr
    assert seeds(copy, "blue") == blue
    rows = csv.DictReader(io.StringIO(delve(*command, "--yes").stdout))
    assert [row["weak matches"] for row in rows] == ["30", "", "2", "30"]
    assert (seeds(copy, "=red"), len(seeds(copy, "blue") - blue)) == (red, 4)
    discarded = audit.entries(copy, 2)
    assert ("blue", "discarded 60 matches on fortune-2") in [
        (each.subject, each.details) for each in discarded
    ]
    with pytest.raises(InputError, match="idle has no bot in play"):
        play_marks(copy, copy.ladders[0], MarkingOptions(team="idle"))


@pytest.mark.slow
def test_marks_on_two_clocks_are_never_mixed(copy, tmp_path):
    before, ladder = scores(copy), copy.ladders[0]
    with contextlib.closing((faster := with_rules(copy, move_time="45s")).db):
        for options in (MarkingOptions(matches=2), MarkingOptions(again=True, team="blue")):
            with pytest.raises(InputError, match=r"another clock: move_time 60s.*--again"):
                play_marks(faster, ladder, options)
        assert scores(faster) == before
        write_sheets(faster, ladder, marks.read_marks(faster, ladder), [], tmp_path / "sheets")
        assert "1 min a move" in next(tmp_path.glob("sheets/blue*/sheet.html")).read_text(encoding="utf-8")
        baselines.retire(faster, "weak")
        organising.disqualify(faster, "=red")
        play_marks(faster, ladder, MarkingOptions(matches=2, again=True, workers=1))
    assert copy.db.value("SELECT count(*) FROM mark_matches") == 2
    with pytest.raises(InputError, match="another clock: move_time 45s"):
        play_marks(copy, ladder, MarkingOptions(matches=2))


@pytest.mark.slow
@pytest.mark.usefixtures("shared_ray")
def test_a_cluster_that_gives_no_worker_is_reported_and_costs_no_stored_match(copy, monkeypatch):
    before, progress, notices = scores(copy), Progress(), []
    progress.notice = notices.append
    monkeypatch.setattr(marking, "NOTICE_SECONDS", 0.0)
    monkeypatch.setattr(marking, "NO_WORKER_SECONDS", 1.0)
    with open_workers(copy, 2, None, notices.append) as other_work:
        wait_for(lambda: other_work.wait() or len(other_work.idle) == 2, 300)
        with pytest.raises(DelveError, match=r"no worker for 1 s\..*leave out --ray-address"):
            play_marks(copy, copy.ladders[0], MarkingOptions(again=True, ray_address="joined"), progress)
    assert any(notice.startswith("Waiting for a worker.") for notice in notices)
    assert scores(copy) == before


@pytest.mark.slow
@pytest.mark.usefixtures("shared_ray")
def test_a_baselines_forfeits_are_played_again_and_never_give_a_verdict(tmp_path):
    """Two workers share the jobs. One baseline forfeits a single match, and the other all of them."""
    league, progress, notices = a_class(tmp_path), Progress(), []
    progress.notice = notices.append
    with contextlib.closing(league.db):
        league = with_rules(league, run_submissions_without_a_sandbox=True)
    with contextlib.closing(league.db):
        for name, fault in {"flaky": f"once DELVE_OPTION_MARK={tmp_path}/mark", "broken": "illegal"}.items():
            snapshot, manifest = read_upload(archive(run=f"env DELVE_OPTION_FAULT={fault} python bot.py"))
            versions.admit(league, versions.add(league, None, name, manifest, snapshot), "", None)
        admitted(league, "blue")
        options, ladder = MarkingOptions(matches=10, workers=2), league.ladders[0]
        (_, blue, _), (problem,) = play_marks(league, ladder, options, progress)
        stored = [results.load_seats(row[0]) for row in league.db.rows("SELECT seats FROM mark_matches")]
    assert "on 2 workers" in notices[0]
    assert any("The baseline flaky forfeited 1 of 10 matches" in notice for notice in notices)
    assert {name: score.matches for name, score in blue.scores.items()} == {"greedy": 10, "flaky": 10}
    assert (len(stored), any(seat.forfeit for seats in stored for seat in seats)) == (20, False)
    assert blue.summary([Threshold("broken", 0.5)]) == "not played"
    assert "The baseline broken forfeited 10 of 10 matches" in problem


@pytest.mark.slow
def test_a_bot_that_cannot_be_run_gets_no_verdict_and_stops_no_other_mark(tmp_path):
    league = a_class(tmp_path, seats=3)
    with contextlib.closing(league.db):
        admitted(league, "=red", build="false")
        admitted(league, "blue")
        options = MarkingOptions(matches=2, thresholds=[Threshold("greedy", 0.5)])
        (red, blue, _), (problem,) = play_marks(league, league.ladders[0], options)
    assert (red.summary(options.thresholds), blue.scores["greedy"].matches) == ("not played", 3)
    assert problem.startswith("=red/bot v1 could not play greedy")


@pytest.mark.slow
def test_a_game_in_plain_python_is_marked_with_no_luck_and_its_own_mistake_costs_no_match(tmp_path):
    trap, progress, notices = tmp_path / "trap", Progress(), []
    progress.notice = notices.append
    fails_once = f"""
def view(self, state, seat):
    import os
    if os.path.exists({str(trap)!r}):
        os.remove({str(trap)!r})
        raise KeyError("oops")
    return View("sticks")
"""
    league = a_class(tmp_path, game=changed(tmp_path / "nim", fails_once))
    with contextlib.closing(league.db):
        admitted(league, "blue")
        ladder = league.ladders[0]
        trap.touch()
        everyone, problems = play_marks(league, ladder, MarkingOptions(matches=6), progress)
        write_sheets(league, ladder, everyone, [], tmp_path / "sheets")
    assert (problems, "oops" in notices[-1]) == ([], True)
    (score,) = everyone[1].scores.values()
    assert (score.matches, score.faults, score.has_luck_out, score.score) == (6, 0, False, score.raw)
    sheet = next(tmp_path.glob("sheets/blue*/sheet.html"))
    assert "No luck is taken out" in sheet.read_text(encoding="utf-8")
