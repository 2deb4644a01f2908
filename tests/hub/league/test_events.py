"""The events of a term, baselines, identical uploads, the code's export, and the audit log."""

import datetime
import json
import shutil

import pytest

from delve_games import DelveError, InputError
from delve_hub.league import League, allowance, audit, authors, baselines, events, identical, versions
from delve_hub.league.export import export_rows, without_source
from delve_hub.league.seasons import new_season
from delve_hub.league.standings import standings
from delve_hub.league.versions import ACTIVE, GREEDY, PENDING, REJECTED, REPLACED, VOIDED
from delve_runner.packaging.entries import read_entry
from delve_runner.packaging.snapshot import Snapshot
from delve_server.refusals import NotFoundError, NotNowError, OverLimitError
from tests.hub.league.builders import admitted, archive, author, played, record, with_rules, zip_of
from tests.support import ROOT, delve, make_bot, needs_sandbox

TOMORROW = datetime.datetime.now(datetime.UTC).replace(microsecond=0) + datetime.timedelta(days=1)


def statuses(league, name="ada"):
    return [version.status for version in versions.of_bot(league, name, "bot")][::-1]


def exported(league, *arguments):
    header, *rows = export_rows(league, *arguments)
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def freeze(league):
    versions.keep_finalists(league)
    league.db.write("UPDATE season SET stage = 3, budget = 60")


def test_an_extension_is_for_one_author_and_holds_the_finals_back(league):
    league = with_rules(league, deadline="2020-01-31")
    ada, bob = author(league, "ada"), author(league, "bob")
    assert league.finals_are_due
    assert "The finals wait" in events.extend(league, "ada", TOMORROW)
    assert (league.deadline_of(ada.id), league.deadline_of(bob.id).year) == (TOMORROW, 2020)
    assert not league.finals_are_due
    versions.submit(league, ada, "bot", archive())
    with pytest.raises(NotNowError, match="deadline"):
        versions.submit(league, bob, "bot", archive())
    events.extend(league, "ada", None)
    assert league.finals_are_due
    assert not league.takes_uploads_from(ada.id)


def test_an_extension_that_would_give_no_time_is_refused(league):
    league = with_rules(league, deadline="2900-01-01")
    author(league, "ada")
    for until, words in [
        (TOMORROW, "later time"),
        (TOMORROW.replace(2020, 1), "has passed"),
        (None, "has no"),
    ]:
        with pytest.raises(InputError, match=words):
            events.extend(league, "ada", until)


def test_an_upload_after_the_finals_leaves_them_as_they_are(league):
    ada, bob = admitted(league, "ada"), admitted(league, "bob")
    freeze(league)
    frozen = standings(league, league.ladders[0])
    events.extend(league, "ada", TOMORROW)
    admitted(league, "ada")
    assert [version.id for version in versions.in_play(league, 1)] == [GREEDY, ada, bob]
    after = standings(league, league.ladders[0]).standings
    assert [(line.place, line.version.digest) for line in after] == [
        (line.place, line.version.digest) for line in frozen.standings
    ]
    assert [(row["version"], row["final"]) for row in exported(league).values()] == [(2, "no"), (1, "yes")]
    events.extend(league, "ada", None)
    row = exported(league)["ada"]
    assert [row[key] for key in ("version", "placed version", "fortune-2 place", "final")] == [2, 1, 1, "yes"]


def test_voiding_restores_the_last_upload_that_passed_with_its_build_and_rating(league):
    first = versions.submit(league, author(league, "ada"), "bot", archive(build="true"))
    versions.admit(league, first, "", built := Snapshot("", archive()))
    before = record(league, *played(first.id, GREEDY, times=9), *played(GREEDY, first.id, times=3))
    versions.reject(league, versions.submit(league, author(league, "ada"), "bot", archive()), "no")
    admitted(league, "ada")
    versions.prune(with_rules(league, keep_uploads_mb=0))
    assert events.void(league, "ada", "BOT", 3) == "ada/bot v3 is void. ada/bot v1 is back in play."
    assert statuses(league) == [ACTIVE, REJECTED, VOIDED]
    assert versions.entry_of(league, first).snapshot.archive == built.archive
    assert exported(league)["ada"]["fortune-2 elo"] == round(before["ada"].elo)
    assert "out of play" in events.void(league, "ada", "bot", 1)
    with pytest.raises(InputError, match="void already"):
        events.void(league, "ada", "bot", 1)
    with pytest.raises(NotFoundError, match=r"no version 4\. Its latest is 3"):
        events.void(league, "ada", "bot", 4)


def test_voiding_an_upload_that_is_out_of_play_disturbs_nothing(league):
    for _ in range(3):
        admitted(league, "ada")
    waiting = versions.submit(league, author(league, "ada"), "bot", archive())
    for number in (2, 4):
        events.void(league, "ada", "bot", number)
    versions.admit(league, waiting, "", None)
    assert statuses(league) == [REPLACED, VOIDED, ACTIVE, VOIDED]


def test_a_restored_upload_whose_build_is_gone_is_tried_again(league):
    admitted(league, "ada", build="true")
    admitted(league, "ada")
    events.void(league, "ada", "bot", 2)
    assert statuses(league) == [PENDING, VOIDED]


def test_voiding_restores_a_retired_upload_through_a_trial(league):
    admitted(league, "ada")
    versions.retire(league, author(league, "ada"), "bot")
    admitted(league, "ada")
    events.void(league, "ada", "bot", 2)
    assert statuses(league) == [PENDING, VOIDED]


def test_a_name_in_the_standings_never_means_the_team_that_its_person_has_moved_to(league):
    admitted(league, "ada")
    admitted(league, "Red")
    freeze(league)
    events.move(league, "ada", "Red")
    with pytest.raises(InputError, match="'team:ada' or 'person:person-1'"):
        authors.id_of(league, "ada")
    events.void(league, "ada", "bot", 1)
    assert (statuses(league), statuses(league, "Red")) == ([VOIDED], [ACTIVE])


def test_the_longest_names_do_not_stop_the_export(league, tmp_path):
    long = "\u6f22" * 80
    files = {"bot.toml": 'run = "x"', f"{long}/{long}1.py": "a", f"{long}/{long}2.py": "b"}
    versions.submit(league, author(league, "\ufdfa" * 64), "\U00020000" * 64, zip_of(files))
    exported(league, tmp_path / "code")
    assert len(list(tmp_path.glob("code/*/*"))) == 3
    assert audit.entries(league)[-1].action == "export code"


def test_an_upload_on_a_teams_behalf_needs_no_allowance_and_no_time(league):
    league = with_rules(league, uploads_per_day=2)
    admitted(league, "ada")
    assert "ada/bot v2" in events.submit_for(league, "ada", "", archive(name="other"))
    allowance.check_may_upload(league, author(league, "ada").id)
    events.submit_for(league := with_rules(league, deadline="2020-01-31"), "ada", "", archive())
    assert statuses(league) == [ACTIVE, PENDING, PENDING]
    with pytest.raises(OverLimitError, match="1 bot in play"):
        events.submit_for(league, "ada", "second", archive())


def test_a_built_in_baseline_is_rated_and_takes_no_place(league):
    league = with_rules(league, deadline="2020-01-31", uploads_per_day=1)
    for name, bot in [("easy", "random"), ("hard", "mcts"), ("Hard", "mcts:sims=50"), ("greedy", "greedy")]:
        baselines.add(league, name, read_entry(bot))
    _, easy, hard = baselines.in_play(league)
    entry = versions.entry_of(league, hard)
    assert (entry.name, entry.built_in, entry.options) == ("Hard", "mcts", {"sims": "50"})
    ada = admitted(league := with_rules(league, deadline="2900-01-31"), "ada")
    record(
        league,
        *played(hard.id, ada, times=30),
        *played(ada, hard.id),
        *played(ada, GREEDY),
        *played(GREEDY, ada),
    )
    lines = standings(league, league.ladders[0]).standings
    assert {line.version.bot: line.place for line in lines} == {"Hard": 0, "bot": 1, "greedy": 0, "easy": 0}
    assert (lines[0].version.bot, lines[0].version.baseline) == ("Hard", True)
    baselines.retire(league, "easy")
    assert versions.by_id(league, easy.id).status == versions.RETIRED
    with pytest.raises(InputError, match="anchors"):
        baselines.retire(league, "greedy")
    with pytest.raises(InputError, match="anchors"):
        baselines.add(league, "Greedy", read_entry("random"))


def test_a_baseline_keeps_its_own_copy_of_its_weights(league, tmp_path):
    shutil.copyfile(ROOT / "bots/delve_bots/learned/weights/fortune.safetensors", own := tmp_path / "own")
    baselines.add(league, "net", given := read_entry(f"learned:weights={own}"))
    own.unlink()
    entry = versions.entry_of(league, baselines.in_play(league)[-1])
    assert entry.snapshot == given.snapshot
    assert entry.check_configuration(league.ladders[0].configuration) is None


@pytest.mark.slow
def test_a_folder_becomes_a_baseline_only_if_it_passes_the_trial(tmp_path):
    needs_sandbox()
    league = with_rules(
        League.create(tmp_path / "league", games=["fortune"]), move_time="60s", start_time="200s"
    )
    make_bot(folder := tmp_path / "solution", "first")
    baselines.add(league, "staff", read_entry(str(folder)))
    (folder / "bot.toml").write_text('run = "python bot.py"\nbuild = "false"\n')
    with pytest.raises(DelveError, match="failed its trial"):
        baselines.add(league, "staff", read_entry(str(folder)))
    staff = baselines.in_play(league)[-1]
    assert (staff.label, staff.number, "with no fault" in staff.report) == ("staff", 1, True)
    assert versions.entry_of(league, staff).sandbox
    new_season(league, tmp_path / "next")
    later = League(tmp_path / "next")
    assert versions.upload_of(later, baselines.in_play(later)[-1]) == versions.upload_of(league, staff)


def test_a_new_season_has_the_rules_and_the_baselines_and_nobody(league, tmp_path):
    (league.folder / "cards.toml").write_text(
        league.ladders[0].configuration.game.components_file.read_text()
    )
    rules = league.folder / "league.toml"
    rules.write_text(rules.read_text().replace("players = 2", 'players = 2\ncomponents = "cards.toml"'))
    record(league := League(league.folder), *played(admitted(league, "ada"), GREEDY))
    baselines.add(league, "hard", read_entry("mcts:sims=50"))
    token = authors.issue_organiser_token(league)
    new_season(league := with_rules(league, deadline="2020-01-31", move_time="3s"), tmp_path / "spring")
    made = League(tmp_path / "spring")
    assert made.rules == league.rules.model_copy(update={"deadline": None, "name": "spring"})
    assert [each.configuration.id for each in made.ladders] == [
        each.configuration.id for each in league.ladders
    ]
    assert (made.folder / "cards.toml").is_file()
    assert [versions.entry_of(made, each).options for each in baselines.in_play(made)] == [{}, {"sims": "50"}]
    assert (authors.listed(made), made.db.rows("SELECT * FROM matches")) == ([], [])
    assert not authors.is_organiser(made, token)
    with pytest.raises(InputError, match="is in use"):
        new_season(league, made.folder)


def test_identical_uploads_are_found_under_other_names_and_line_ends(league):
    run = 'run = "python bot.py"\n'
    for name, files in [
        ("bob", {"bot.toml": run, "bot.py": "a\nb\n"}),
        ("ada", {"bot.toml": f'{run}name = "x"', "main.py": "a\r\nb", ".packages/six.py": "six"}),
        ("ada", {"bot.toml": run, "bot.py": "a\nb\n"}),
        ("cy", {"bot.toml": run, "bot.py": "a\nc\n"}),
        ("cy", {"bot.toml": run, "bot.py": "a\nc\n"}),
    ]:
        versions.submit(league, author(league, name), "bot", zip_of(files))
    assert identical.describe(league) == ["Identical uploads, the earliest first: bob/bot v1 and ada/bot v1."]
    assert [row["identical to"] for row in exported(league).values()] == [
        "bob/bot v1",
        "ada/bot v1; ada/bot v2",
        "",
    ]


def test_the_code_is_laid_out_one_flat_folder_to_a_team(league, tmp_path):
    program = {"bot.toml": 'run = "./bot"', "bot": b"\x7fELF\0"}
    sources = {"src/my bot.py": "a", "src_my/bot.py": "b", "-rf": "c", ".packages/six.py": "six"}
    versions.submit(league, author(league, "Équipe ../1"), "bot", zip_of(program | sources))
    versions.submit(league, author(league, "bob"), "bot", zip_of(program))
    exported(league, code := tmp_path / "code")
    assert sorted(str(path.relative_to(code)) for path in code.glob("*/*")) == [
        "Equipe_1_bot_2/rf",
        "Equipe_1_bot_2/src_my_bot.py",
        "Equipe_1_bot_2/src_my_bot_2.py",
        "Equipe_1_bot_2/upload.zip",
        "bob_bot_3/upload.zip",
    ]
    assert without_source(code) == ["bob_bot_3"]
    with pytest.raises(InputError, match="Give a new folder"):
        exported(league, code)


@pytest.mark.slow
def test_each_event_is_one_command_and_one_entry_in_the_audit_log(league, tmp_path):
    admitted(league, "ada")
    make_bot(tmp_path / "mailed", "first")
    (tmp_path / "mailed" / "bot.toml").write_text(f'run = "python bot.py"\nbuild = "touch {tmp_path}/ran"')
    with audit.acting_as(audit.PAGE):
        events.rename(league, "ada", "Ada")
    for name, *words in [
        ("baseline", "easy", "random"),
        ("extend", "Ada", "--until", "2900-01-31T18:00:00Z"),
        ("submit", "Ada", tmp_path / "mailed"),
        ("void", "Ada/bot", "--version", "2"),
        ("move", "Ada", "Red", "--new"),
        ("rename", "Red", "Rockets"),
    ]:
        delve("league", name, league.folder, *words, env={"TZ": "UTC"})
    assert not (tmp_path / "ran").exists()
    entries = json.loads(delve("league", "audit", league.folder, "--json").stdout)["entries"]
    assert [entry["actor"] for entry in entries[1:3]] == [audit.PAGE, audit.COMMAND]
    assert [(entry["action"], entry["subject"], entry["details"]) for entry in entries] == [
        ("enrol", "Ada", ""),
        ("rename", "Ada", "from ada to Ada"),
        ("baseline", "easy v1", "random"),
        ("extend", "Ada", "until 2900-01-31 18:00:00+00:00"),
        ("submit", "Ada/bot v2", ""),
        ("void", "Ada/bot v2", ""),
        ("move", "Ada, of Rockets", "from Ada"),
        ("rename", "Rockets", "from Red to Rockets"),
    ]
