"""Whole runs, through the library, in this process or on a real Ray."""

import contextlib
import json
import os
import re
import shutil
import signal
import sqlite3
import time
from collections import Counter

import pytest

from delve_clients.report import write_report
from delve_clients.results_display import show_ratings, show_summary
from delve_games import DelveError, InputError, load_game
from delve_games.playback import verify
from delve_tournament import Progress, RunInterrupted, compare, rate, read_replays, read_run, run_tournament
from delve_tournament.backlog import FIRST_CHUNK
from delve_tournament.ratings import Sprt
from delve_tournament.runs import logs
from delve_tournament.runs.folder import claim
from delve_tournament.single_match import SingleMatch
from tests.games.tiny.registration import FOLDER as TINY
from tests.games.tiny.registration import tiny_installed
from tests.support import delve, make_bot, read_rows, rewrite_matches

pytestmark = pytest.mark.usefixtures("shared_ray")

BOTS = ["random", "greedy:samples=8", "mcts:sims=20"]
SETTINGS = {"seed": 5, "move_time": "60s"}


def csv_of(folder):
    return (folder / "results.csv").read_bytes()


def is_open(path):
    return bool(path.stat().st_mode & 0o077)


class Listener(Progress):
    def __init__(self, on_playing=lambda done: None):
        self.notices, self.counts, self._on_playing = [], [], on_playing

    def notice(self, text):
        self.notices.append(text)

    def playing(self, done, total, comparison):
        self.counts.append(done)
        self._on_playing(done)


@pytest.fixture(scope="module")
def whole(tmp_path_factory, shared_ray):
    return run_tournament(BOTS, rounds=12, workers=2, out=tmp_path_factory.mktemp("whole"), **SETTINGS)


def test_a_run_writes_its_folder(whole):
    rows = read_rows(whole.folder)
    assert ",".join(rows[0]) == (
        "match,seat,player,rank,points,fault,round,deal,play,setup,program,role,withdrawn,sequential"
    )
    assert [(row["match"], row["seat"]) for row in rows] == [(str(m), s) for m in range(1, 73) for s in "01"]
    assert set(Counter((row["player"], row["seat"]) for row in rows).values()) == {24}
    assert {path.name for path in whole.folder.iterdir()} == {".lock", "logs", "results.csv", "results.db"}
    replays = [replay for _, replay in read_replays(whole.folder)]
    for replay in replays:
        verify(replay)
    assert [int(row["points"]) for row in rows] == [points for replay in replays for points in replay.points]
    assert (
        whole.decisions
        == sum(len(replay.actions) for replay in replays)
        == sum(c.moves for c in whole.conduct)
    )


def test_chunks_that_wait_to_be_stored_give_the_same_results(whole, tmp_path, monkeypatch):
    monkeypatch.setattr("delve_tournament.driver.MATCHES_PER_SAVE", 1)
    slow = Listener(lambda done: time.sleep(0.3))  # Both workers finish meanwhile.
    run_tournament(BOTS, rounds=12, workers=2, out=tmp_path, progress=slow, **SETTINGS)
    assert csv_of(tmp_path) == csv_of(whole.folder)
    assert min(filter(None, slow.counts)) <= FIRST_CHUNK


def test_a_bot_that_loses_every_match_is_a_bound(whole):
    last = whole.standings[-1]
    assert (last.bot, last.low, last.is_bound) == ("random", None, True)
    assert sum(standing.elo for standing in whole.standings[:2]) == pytest.approx(3000)


def test_a_run_reads_back_the_same_from_its_database_and_its_csv(whole):
    assert read_run(whole.folder).to_json() == whole.to_json()
    assert rate(whole.folder, whole.folder / ".." / whole.folder.name) == whole.ratings
    assert rate(whole.folder / "results.csv") == rate(whole.folder, luck=False)


def test_the_added_columns_do_not_depend_on_the_seed(whole, tmp_path):
    shutil.copy(whole.folder / "results.db", tmp_path)
    rewrite_matches(tmp_path, lambda match: match._replace(seed=match.seed ^ 1))
    with contextlib.closing(sqlite3.connect(tmp_path / "results.db")) as db, db:
        db.execute("UPDATE run SET plan = json_set(plan, '$.seed', 6)")
    run_tournament(out=tmp_path, resume=True)
    assert csv_of(tmp_path) == csv_of(whole.folder)


def test_a_match_counts_once_however_many_paths_hold_it(whole, tmp_path):
    copy, rows = shutil.copytree(whole.folder, tmp_path / "copy"), csv_of(whole.folder).splitlines(True)
    (tmp_path / "earlier.csv").write_bytes(b"".join(rows[:41]))
    (tmp_path / "six columns.csv").write_bytes(b"\n".join(b",".join(row.split(b",")[:6]) for row in rows))
    for other in (whole.folder / "results.csv", copy, copy / "results.csv", *tmp_path.glob("*.csv")):
        together = rate(other, whole.folder)
        assert (together.matches, together.standings) == (72, whole.standings)
        assert "counted once" in together.notes[-1]


@pytest.mark.slow
def test_runs_are_rated_together_only_as_far_as_they_are_alike(tmp_path):
    def run(name, bot="bot=random", **settings):
        settings = {**SETTINGS, "rounds": 6, "workers": 1, "out": tmp_path / name, **settings}
        return run_tournament([bot, "random"], **settings).folder

    first, other_seed = run("first"), run("other seed", seed=6)
    assert rate(first, other_seed / "results.csv")["bot"].matches == 24
    changed = run("changed", "bot=greedy:samples=1")
    for path in (changed, changed / "results.csv"):
        matches = {line.bot: line.matches for line in rate(first, path).standings}
        assert matches == {f"bot ({first})": 12, f"bot ({path})": 12, "random": 24}
    scrolls = run("scrolls", options={"scrolls": True})
    for path in (scrolls, scrolls / "results.csv"):
        with pytest.raises(InputError, match="different options"):
            rate(first, path)


@pytest.mark.slow
def test_a_csv_keeps_the_roles_and_the_shared_seeds(tmp_path):
    settings = {"game": "uncharted", "rounds": 30, "workers": 1, "luck": False, **SETTINGS}
    run = run_tournament(["random", "random"], out=tmp_path, **settings)
    assert run.ratings.clustered
    assert run.ratings.advantage
    assert rate(tmp_path / "results.csv") == rate(tmp_path) == run.ratings


@pytest.mark.slow
def test_a_withdrawn_bot_is_unrated_and_its_matches_count_for_nobody(tmp_path, capsys):
    broken = f"broken={make_bot(tmp_path / 'bot')}:fault=illegal"
    settings = {"rounds": 10, "workers": 1, "luck": False, **SETTINGS}
    run = run_tournament([broken, "random", "random"], out=tmp_path / "run", **settings)
    without = run_tournament(["random", "random"], out=tmp_path / "without", **settings)
    assert (run.matches, run.ratings.matches, run.standings) == (60, 20, without.standings)
    assert rate(run.folder / "results.csv") == rate(run.folder) == run.ratings
    printed = run.to_json()
    assert (printed["withdrawn"], printed["unrated"][0]["forfeited"]) == (["broken"], 35)
    show_summary(run), show_ratings(run.ratings)
    assert len(re.findall("broken +- +unrated .* withdrawn", capsys.readouterr().out)) == 2
    assert "unrated" in write_report(run.folder, decisions=5).read_text()


@pytest.mark.slow
def test_a_run_is_still_summarised_when_a_withdrawal_leaves_nothing_to_rate(tmp_path, capsys):
    broken = make_bot(tmp_path / "broken", run="python bot.py")
    code = "from delve_bots import play\nplay(lambda turn: SECRET_IDEA)\n"
    (tmp_path / "broken" / "bot.py").write_text(code)
    run = run_tournament([broken, "random"], rounds=4, workers=1, out=tmp_path / "run", **SETTINGS)
    assert (run.standings, [c.bot for c in run.unrated], run.is_finished) == ((), ["broken", "random"], True)
    assert rate(run.folder / "results.csv") == rate(run.folder) == run.ratings
    show_summary(run)
    assert "No other match is left to rate." in capsys.readouterr().out
    # Whatever quotes the bot's code is private, and the report, which is for sharing, does not.
    files = [*run.folder.glob("*.*"), write_report(run.folder, decisions=5)]
    assert [path.name for path in files if b"SECRET_IDEA" in path.read_bytes() and is_open(path)] == []
    assert "SECRET_IDEA" in (run.folder / "faults.txt").read_text()
    assert not is_open(run.folder / "logs")


@pytest.mark.slow
@pytest.mark.parametrize("is_old", [False, True])
def test_only_its_owner_can_read_a_runs_database(tmp_path, is_old):
    settings = {"bots": ["random", "random"], "workers": 1, "out": tmp_path, "resume": is_old}
    if is_old:
        run_tournament(**settings, rounds=1)
        (tmp_path / "faults.txt").touch()
        for path in tmp_path.iterdir():
            path.chmod(0o755)
    seen = {}
    listener = Listener(lambda done: seen.update({path.name: is_open(path) for path in tmp_path.iterdir()}))
    run_tournament(**settings, rounds=2, progress=listener)
    seen.pop("results.csv", None)
    assert seen.keys() >= {"results.db", "results.db-wal", "results.db-shm", "logs"}
    assert not any(seen.values())


@pytest.mark.slow
def test_a_comparison_that_only_repeats_two_games_has_no_verdict_and_no_interval(tmp_path, capsys):
    """With one hand, and both bots folding, the dice play no part."""
    first = make_bot(tmp_path / "first", "first")
    words = [first, first, "--game=tiny", "--option=hands=1", "--workers=1", "--out", tmp_path / "run"]
    printed = json.loads(
        delve("compare", *words, "--move-time=1m", "--json", env={"PYTHONPATH": str(TINY)}).stdout
    )
    assert (printed["verdict"], printed["gap"]["low"], printed["gap"]["high"]) == ("undecided", None, None)
    assert {(line["low"], line["high"]) for line in printed["standings"]} == {(None, None)}
    assert printed["repeats"]["games"] == 2
    with tiny_installed():
        run = read_run(tmp_path / "run")
        assert run.is_finished
        assert rate(run.folder / "results.csv") == run.ratings
        show_summary(run)
        assert f"Undecided, because {run.matches} matches only repeat 2 distinct" in capsys.readouterr().out
        assert "only repeat 2 distinct games" in write_report(run.folder, decisions=5).read_text()


@pytest.mark.slow
def test_a_run_grown_by_rounds_and_a_bot_with_other_workers_and_batches_equals_the_whole(whole, tmp_path):
    run_tournament(BOTS[:2], rounds=5, workers=1, batch=1, out=tmp_path, **SETTINGS)
    with sqlite3.connect(tmp_path / "results.db") as db:
        before = db.execute("SELECT * FROM seats").fetchall()
    listener = Listener()
    run_tournament(BOTS[2:], rounds=12, workers=1, batch=7, out=tmp_path, resume=True, progress=listener)
    assert csv_of(tmp_path) == csv_of(whole.folder)
    assert (listener.counts[0], listener.counts[-1]) == (10, 72)
    assert set(before) < set(db.execute("SELECT * FROM seats"))  # The times show that none was played again.
    db.close()


@pytest.mark.slow
def test_any_match_of_a_run_can_be_played_again(whole):
    ((_, stored),) = read_replays(whole.folder, 41)
    assert SingleMatch.from_run(whole.folder, 41).play().replay == stored
    with pytest.raises(InputError, match="1 to 72"):
        SingleMatch.from_run(whole.folder, 73)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"resume": False}, "already holds a run"),
        ({"seed": 6}, "--seed differs"),
        ({"players": 3}, "--players differs"),
        ({"move_time": "1s"}, "--move-time differs"),
        ({"options": {"scrolls": True}}, "--option differs"),
        ({"fresh_seeds": True}, "--fresh-seeds differs"),
        ({"gauntlet": "random"}, "--gauntlet differs"),
        ({"rounds": 11}, "has 12 rounds"),
        ({"bots": [*BOTS[:2], "mcts:sims=21"]}, "leave out mcts:sims=20"),
        ({"bots": ["random=greedy"]}, "Two bots are called 'random'"),
    ],
)
def test_a_change_that_would_mix_two_runs_is_refused(whole, settings, words):
    before = csv_of(whole.folder), read_run(whole.folder).to_json()
    with pytest.raises(InputError, match=words):
        run_tournament(**{"out": whole.folder, "resume": True, **settings})
    assert (csv_of(whole.folder), read_run(whole.folder).to_json()) == before


def test_resuming_with_the_same_settings_plays_nothing(whole):
    same = {"components": load_game("fortune").components_file, "options": ["scrolls=false"], "players": 2}
    again = run_tournament(BOTS, rounds=12, out=whole.folder, resume=True, **SETTINGS, **same)
    assert again.to_json() == whole.to_json()


def test_other_refusals(whole, tmp_path):
    with claim(whole.folder), pytest.raises(InputError, match="Another run is using"):
        run_tournament(out=whole.folder, resume=True)
    with pytest.raises(InputError, match="made by `delve tournament`"):
        compare(out=whole.folder, resume=True)
    with pytest.raises(InputError, match="no run to resume"):
        run_tournament(out=tmp_path / "typo", resume=True)
    with pytest.raises(InputError, match="4 seats need more than 3 bots"):
        run_tournament(BOTS, players=4, out=tmp_path / "few")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["results.csv", "faults.txt"])
def test_a_new_run_overwrites_no_file_of_the_users(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"already holds a {name}"):
        run_tournament(BOTS, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_run_from_a_newer_version_is_refused_untouched(whole, tmp_path):
    shutil.copy(whole.folder / "results.db", tmp_path)
    db = sqlite3.connect(tmp_path / "results.db")
    db.execute("PRAGMA user_version = 4")
    db.close()
    before = (tmp_path / "results.db").read_bytes()
    for use in (lambda: read_run(tmp_path), lambda: run_tournament(out=tmp_path, resume=True)):
        with pytest.raises(InputError, match="newer Delve Arena"):
            use()
    assert (tmp_path / "results.db").read_bytes() == before


@pytest.mark.slow
def test_a_bot_that_cannot_start_stops_the_run_before_any_match_and_is_not_kept(whole, tmp_path):
    broken = make_bot(tmp_path / "broken", run="echo no such luck; exit 4")
    for settings in (
        {"bots": [broken, "random"], "out": tmp_path / "new"},
        {"bots": [broken], "out": whole.folder},
    ):
        with pytest.raises(DelveError, match=r"broken exited with status 4.*\n  no such luck"):
            run_tournament(workers=1, resume=True, **settings)
    assert not (tmp_path / "new").exists()
    assert read_run(whole.folder).to_json() == whole.to_json()


@pytest.mark.slow
def test_a_bot_that_is_interrupted_as_it_starts_is_not_kept(whole, tmp_path):
    stuck, before = (
        make_bot(tmp_path / "stuck", run=f"kill -INT {os.getpid()}; sleep 600"),
        csv_of(whole.folder),
    )
    with pytest.raises(RunInterrupted, match="nothing changed"):
        run_tournament([stuck], workers=1, resume=True, out=whole.folder)
    assert (read_run(whole.folder).to_json(), csv_of(whole.folder)) == (whole.to_json(), before)


@pytest.mark.parametrize("settings", [{}, {"rounds": 9}, {"bots": ["greedy"]}])
def test_resuming_a_mistyped_folder_starts_nothing(tmp_path, settings):
    with pytest.raises(InputError, match="holds no run to resume"):
        run_tournament(out=tmp_path / "typo", resume=True, **settings)
    assert not (tmp_path / "typo").exists()


@pytest.mark.slow
def test_a_withdrawal_leaves_a_comparison_undecided(tmp_path):
    broken = f"broken={make_bot(tmp_path / 'bot')}:fault=illegal"
    run = compare("random", "random", bots=[broken], workers=1, out=tmp_path / "run", **SETTINGS)
    assert (run.comparison.verdict, run.comparison.withdrawn, run.matches) == ("undecided", ("broken",), 5)
    assert compare(out=run.folder, resume=True).to_json() == run.to_json()


@pytest.mark.slow
def test_a_bot_that_always_fails_is_withdrawn_at_the_same_match_however_the_run_is_cut_up(tmp_path):
    moody = make_bot(tmp_path / "moody")
    bots = [f"broken={moody}:fault=illegal", f"flaky={moody}:fault=illegal,every=150", "random", "random"]
    one, two = (
        run_tournament(bots, players=3, rounds=10, workers=n, batch=n * 50, out=tmp_path / str(n), **SETTINGS)
        for n in (1, 2)
    )
    assert csv_of(one.folder) == csv_of(two.folder)
    conduct = {bot.bot: bot for bot in two.conduct}
    assert (conduct["broken"].withdrawn_after, conduct["broken"].faults["illegal"]) == (5, 5)
    assert conduct["broken"].forfeited == 85
    assert (two.ratings.withdrawn, two.ratings.matches) == (("broken",), 30)
    assert conduct["flaky"].withdrawn_after is None
    rows = read_rows(two.folder)
    left_out = {row["match"] for row in rows if row["withdrawn"]}
    faulted = [row["match"] for row in rows if row["player"] == "flaky" and row["fault"]]
    assert len(faulted) == conduct["flaky"].faults["illegal"] > 0
    assert two.ratings["flaky"].faults == len(set(faulted) - left_out)
    fault = next(fault for fault in two.faults if fault.bot == "flaky")
    assert f"Match {fault.match}: {fault.problem}" in fault.log.read_text()
    assert fault.describe() in (two.folder / "faults.txt").read_text()
    assert fault.problem in SingleMatch.from_run(two.folder, fault.match).play().problems.values()


@pytest.mark.slow
def test_a_bot_that_starts_to_hang_in_a_large_batch_is_soon_withdrawn(tmp_path, monkeypatch):
    monkeypatch.setattr("delve_tournament.backlog.MAX_CHUNK", 2048)  # Or the run may end before it falls ill.
    bot = f"bot={make_bot(tmp_path / 'bot', 'ailing')}:mark={tmp_path / 'ill'}"
    listener = Listener(lambda done: done > 300 and (tmp_path / "ill").touch())
    summary = run_tournament(
        [bot, "random"],
        rounds=5000,
        seed=1,
        workers=1,
        batch=1024,
        move_time="100ms",
        out=tmp_path / "run",
        progress=listener,
    )
    conduct = next(conduct for conduct in summary.conduct if conduct.bot == "bot")
    assert (summary.matches, conduct.withdrawn_after) == (10_000, 20)
    assert conduct.faults["timeout"] < 60
    assert "bot is withdrawn: it failed 20 matches in a row." in listener.notices


@pytest.mark.slow
def test_a_run_goes_on_with_its_own_copy_of_a_bot_that_is_built_once(tmp_path):
    bot = make_bot(tmp_path / "bot", build=f"echo built >> {tmp_path / 'builds'}")
    listener = Listener(lambda done: (tmp_path / "bot" / "bot.py").write_text("broken"))
    first = run_tournament(
        [bot, "random"], rounds=20, workers=2, out=tmp_path / "run", progress=listener, **SETTINGS
    )
    assert (tmp_path / "builds").read_text() == "built\n"
    later = run_tournament(
        [bot, "random"], rounds=30, workers=1, out=first.folder, resume=True, progress=listener
    )
    assert (later.matches, later.faults) == (60, ())
    assert {c.hash for c in first.conduct} == {c.hash for c in later.conduct} != {None}
    assert any("bot has changed" in notice for notice in listener.notices)


@pytest.mark.slow
def test_a_spec_file_gives_a_gauntlet_and_flags_win(tmp_path):
    make_bot(tmp_path / "mine", "first")
    spec = 'bot = ["random", "random", "random"]\nGauntlet = "mine"\n'
    spec += 'rounds = 9\nout = "run"\nfresh-seeds = true\n'
    (tmp_path / "spec.toml").write_text(spec + "players = 3\n[options]\nscrolls = true\n", encoding="utf-16")
    summary = run_tournament(spec=tmp_path / "spec.toml", rounds=2, workers=1, move_time=60)
    assert summary.folder == tmp_path / "run"
    assert {s.bot: s.matches for s in summary.standings} == {
        "mine": 18,
        "random": 12,
        "random-2": 12,
        "random-3": 12,
    }
    replays = [replay for _, replay in read_replays(summary.folder)]
    assert len({replay.seed for replay in replays}) == 18
    assert replays[0].configuration.options.scrolls


@pytest.mark.slow
def test_ten_million_matches_start_at_once_and_can_be_interrupted(tmp_path):
    def interrupt(done):
        if done > 20:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(RunInterrupted) as stop:
        run_tournament(["random"] * 20, rounds=26_316, workers=1, out=tmp_path, progress=Listener(interrupt))
    summary = read_run(tmp_path)
    assert summary.scheduled > 10_000_000
    assert 20 < summary.matches == stop.value.matches == len(read_rows(tmp_path)) // 2


def test_a_log_is_capped_across_restarts_and_keeps_both_ends(tmp_path):
    kept = logs.Logs(tmp_path, ["a/b", "A b", "../.."])
    for number in range(100):
        kept.add({0: f"<{number}>" + "é" * 50_000})
    text = (tmp_path / "logs" / "a_b.log").read_text(encoding="utf-8")
    assert (text.startswith("<0>"), "<99>" in text, len(text.encode()) <= logs.MAX_BYTES) == (
        True,
        True,
        True,
    )
    assert len(list((tmp_path / "logs").iterdir())) == 3


@pytest.mark.slow
def test_a_lopsided_comparison_stops_at_the_same_round_for_any_workers(tmp_path):
    one, two = (compare(*BOTS[1::-1], workers=n, out=tmp_path / str(n), **SETTINGS) for n in (1, 2))
    assert csv_of(one.folder) == csv_of(two.folder)
    result = one.comparison
    assert (result.verdict, one.matches, len(result.counts)) == ("H1", 2 * result.rounds, 5)
    assert result.llr == Sprt(0, 10, 0.05, 0.05).llr(result.counts) > result.test.upper
    assert compare(out=one.folder, resume=True).to_json() == one.to_json()
    assert rate(one.folder / "results.csv") == rate(one.folder) == one.ratings
    assert any("widened" in note for note in one.ratings.notes)
    with pytest.raises(InputError, match="--elo1 differs"):
        compare(out=one.folder, resume=True, elo1=5)


@pytest.mark.slow
def test_a_comparison_against_a_field_is_capped_and_can_go_on(tmp_path):
    twin = make_bot(tmp_path / "twin")
    settings = {
        "players": 3,
        "bots": ["random"],
        "elo1": 80,
        "workers": 1,
        "out": tmp_path / "run",
        **SETTINGS,
    }
    capped = compare(twin, twin, rounds=4, **settings)
    assert (capped.comparison.verdict, capped.matches) == ("undecided", 24)
    assert capped.comparison.counts == (0,) * 12 + (4,) + (0,) * 12  # Twins in one seat get one result.
    assert compare(twin, twin, rounds=500, resume=True, **settings).comparison.verdict == "H0"


@pytest.mark.slow
def test_luck_is_measured_when_two_bots_think_and_is_the_same_for_any_workers(whole, tmp_path):
    assert whole.ratings.standings[0].adjusted_score is not None
    bots = ["greedy:samples=4", "greedy:samples=16"]
    one, two = (compare(*bots, rounds=40, workers=n, out=tmp_path / str(n), **SETTINGS) for n in (1, 2))
    assert (one.comparison, one.ratings) == (two.comparison, two.ratings)
    assert one.comparison.variance_saved > 3
    assert one.comparison.gap.elo == pytest.approx(
        one.ratings[bots[0]].elo - one.ratings[bots[1]].elo, abs=0.01
    )
    assert (rate(one.folder), rate(one.folder, luck=False).variance_saved) == (one.ratings, None)
    with pytest.raises(InputError, match="--luck differs"):
        compare(out=one.folder, resume=True, luck=False)
