"""The finals give every bot its matches, whatever any other bot does, and say what they can tell apart."""

import datetime
import itertools
import json
import math
import time
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_clients.league import display
from delve_clients.report import write_report
from delve_games import InputError
from delve_games.errors import GameError
from delve_hub.league import baselines, events, finals, finals_queue, organising, removal, results
from delve_hub.league.finals_plan import PLANNED_JOB_SECONDS, plan_finals
from delve_hub.league.job_choice import JobChooser
from delve_hub.league.job_results import record_matches
from delve_hub.league.pairing import Contender
from delve_hub.league.standings import standings
from delve_hub.league.tally import rate_ladder
from delve_hub.league.versions import GREEDY
from delve_runner.matches.fixtures import ChunkResult
from delve_runner.packaging.entries import read_entry
from tests.hub.league.builders import admitted, final_matches, play_a_job, play_the_finals, played, record
from tests.support import delve

QUICK, SLOW = 0.02, 8.0
"""The seconds for a match. The second is that of a bot which takes 150 ms a move."""


def field_of(*paces):
    bots = [Contender(2 + at, at, seconds=pace) for at, pace in enumerate(paces)]
    return [Contender(GREEDY, None, seconds=QUICK), *bots]


def matches_of_each(jobs):
    return sum((job.pairings.matches_of_each for job in jobs), Counter())


def series(one, other, wins, losses):
    return *played(one, other, times=wins), *played(other, one, times=losses)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([QUICK, 0.3, SLOW]), min_size=1, max_size=12),
    st.integers(2, 5),
    st.integers(2, 300),
    st.sampled_from([1, 60, 3600]),
)
def test_every_bot_plays_the_least_number_of_matches_whatever_the_time(paces, seats, least, seconds):
    matches = matches_of_each(plan_finals(field := field_of(*paces), seats, least, seconds))
    assert min(matches[bot.version] for bot in field) >= least


@pytest.mark.parametrize("seconds", [60, 3600])
def test_a_slow_bot_costs_time_and_no_other_bots_matches(seconds):
    quick, slowed = (plan_finals(field_of(*[QUICK] * 9, last), 2, 180, seconds) for last in (QUICK, SLOW))
    before, after = matches_of_each(quick), matches_of_each(slowed)
    assert all(after[version] == pytest.approx(before[version], rel=0.01) for version in range(2, 11))
    assert after[11] == 180
    assert sum(job.seconds for job in slowed) > 180 * SLOW
    assert max(job.seconds for job in slowed) < 1.2 * PLANNED_JOB_SECONDS
    if seconds == 3600:
        assert before[2] > 5000
        assert sum(job.seconds for job in quick) < seconds


@pytest.mark.parametrize(("bots", "is_whole"), [(30, True), (80, False)])
def test_the_finals_are_a_round_robin_or_a_balanced_sample_of_one(bots, is_whole):
    jobs, pairs = plan_finals(field_of(*[QUICK] * (bots - 1)), 2, 200, 1), Counter()
    for (groups, repeats), _ in jobs:
        pairs.update(dict.fromkeys(map(frozenset, groups), repeats))
    assert (len(pairs) == math.comb(bots, 2), len(set(pairs.values()))) == (is_whole, 1)
    assert list(Counter(matches_of_each(jobs).values()).values()) == [bots]


@pytest.fixture
def season(league):
    """Three teams that have played greedy on each ladder."""
    for name in ("ada", "bob", "cy"):
        bot = admitted(league, name)
        record(league, *series(bot, GREEDY, 5, 5))
        record(league, *played(bot, GREEDY, GREEDY))
    return league


@pytest.mark.slow
def test_the_finals_say_beforehand_how_long_they_take_and_who_is_slow(season):
    slow = [
        seat._replace(seconds=SLOW) if seat.bot != GREEDY else seat for seat in played(4, GREEDY)[0].seats
    ]
    results.add_matches(season, season.ladders[0], [played(4, GREEDY)[0]._replace(seats=slow)] * 990)
    said = delve("league", "close", season.folder, "--budget=1s", "--matches=150", "--dry-run").stderr
    assert "at least 150 matches on each ladder" in said
    assert "The thinking of cy/bot v1 is 9" in said
    assert season.takes_uploads
    forecast = organising.close(season, 1, 150)
    assert forecast.describe() in said
    assert forecast.seconds == pytest.approx(150 * SLOW, rel=0.2)
    finals.advance(season)
    progress = standings(season, season.ladders[0]).progress
    assert (progress.matches_played, progress.matches_planned) == (0, forecast.matches)
    assert (progress.least_matches, progress.seconds_left) == (150, pytest.approx(forecast.seconds))
    with pytest.raises(InputError, match=r"have begun\. The finals have played 0 of"):
        organising.close(season)


def test_a_job_that_runs_out_of_time_leaves_its_matches_to_be_played(season):
    forecast = organising.close(season, 1, 60)
    play_a_job(season, repeats=1, seconds=500)
    progress = finals_queue.progress(season)
    assert (progress.matches_played, progress.matches_planned) == (12, forecast.matches)
    assert progress.seconds_left > 5 * forecast.seconds
    assert "The finals have played 12 of" in list(display.notes([standings(season, season.ladders[0])]))[-1]
    assert final_matches(season) == dict.fromkeys(["cy", "bob", "ada", ""], 60)


@pytest.mark.slow
@pytest.mark.parametrize(
    "leave", [organising.disqualify, removal.remove, lambda league, name: events.void(league, name, "bot", 1)]
)
def test_a_team_that_leaves_during_the_finals_costs_the_others_no_match(season, leave):
    organising.close(season, 1, 60)
    play_a_job(season, repeats=4)
    leave(season, "bob")
    matches = final_matches(season)
    assert list(matches) == ["cy", "ada", ""]
    assert min(matches.values()) >= 60


@pytest.mark.slow
@pytest.mark.parametrize(("failed_jobs", "matches"), [(finals.MAX_FRUITLESS_TRIES, 60), (1000, 0)])
def test_finals_whose_game_keeps_failing_end_and_say_so(season, logged, failed_jobs, matches):
    """The game fails in every match of the first jobs on one ladder. Each try there is one job."""
    organising.close(season, 1, 60)
    failures = 0
    while job := JobChooser(season, time.monotonic).next_job([], 1):
        if job.ladder == "fortune-2" and failures < failed_jobs:
            failures += 1
            record_matches(
                season, job, ChunkResult([], {}, 1.0, 0, (GameError("oops"),) * job.pairings.matches)
            )
        else:
            play_a_job(season)
    assert failures == min(failed_jobs, 1 + finals.MAX_FRUITLESS_TRIES)
    assert set(final_matches(season).values()) == {matches}
    assert min(line.rating.matches for line in standings(season, season.ladders[1]).standings) >= 60
    said = (
        "On fortune-2 the game kept failing, "
        "so the finals ended with a bot that has only 0 of its 60 matches."
    )
    assert finals.progress_text(season).partition(" The server")[0] == ("" if matches else said)
    assert len(logged("finals_incomplete")) == (0 if matches else 1)


def test_an_upload_after_the_finals_began_changes_no_place(season):
    organising.close(season, 1, 60)
    play_a_job(season, repeats=1)
    events.extend(season, "ada", datetime.datetime(2999, 1, 1).astimezone())
    late = admitted(season, "ada")
    for ladder in season.ladders:
        results.add_matches(season, ladder, played(late, *[GREEDY] * (ladder.configuration.seats - 1)))
    final_matches(season)
    final = standings(season, season.ladders[0]).standings
    assert [(line.place, line.version.number, line.rating.matches) for line in final][2] == (3, 1, 60)


@pytest.fixture
def closed(league):
    """Finals in which two teams are too near to tell apart, with a baseline among them."""
    top, one, other, last = (admitted(league, name) for name in ("top", "one", "other", "last"))
    baselines.add(league, "<easy>", read_entry("random"))
    easy = baselines.in_play(league)[-1].id
    strength = {top: 12, easy: 6, one: 3.1, other: 3, GREEDY: 1, last: 0.5}
    matches = []
    for a, b in itertools.combinations(strength, 2):
        wins = round(100 * strength[a] / (strength[a] + strength[b]))
        matches += series(a, b, wins, 100 - wins)
    play_the_finals(league, *matches)
    return league


def test_the_standings_say_which_places_cannot_be_told_apart(closed):
    reply = standings(closed, closed.ladders[0])
    assert [row[:3] for row in display.rows(reply)] == [
        ["1", "top/bot v1", "1"],
        ["-", "<easy>", "baseline"],
        ["2", "one/bot v1", "2 to 3"],
        ["3", "other/bot v1", "2 to 3"],
        ["-", "greedy", "baseline"],
        ["4", "last/bot v1", "4"],
    ]
    assert [line.rating.move_seconds for line in reply.standings] == pytest.approx([0.01 / 50] * 6)
    assert display.rows(reply)[0][display.STANDING_HEADINGS.index("Time a move")] == "200 µs"


def test_a_slow_bots_fewer_matches_do_not_lower_its_final_place(league):
    slow, quick = admitted(league, "slow"), admitted(league, "quick")
    play_the_finals(league, *series(slow, GREEDY, 126, 74), *series(quick, GREEDY, 1200, 800))
    first, second, _ = standings(league, league.ladders[0]).standings
    assert (first.version.author, first.worst_place, second.best_place) == ("slow", 2, 1)
    assert first.rating.low < second.rating.low


@pytest.mark.slow
def test_rate_and_report_take_a_leagues_folder(closed):
    rated = json.loads(delve("rate", closed.folder, "--json").stdout)
    lines = standings(closed, closed.ladders[0]).standings
    assert [(each["bot"], each["elo"], each["matches"]) for each in rated["standings"]] == [
        (display.version_name(line.version), pytest.approx(line.rating.elo), 500) for line in lines
    ]
    assert "fortune-2 in the finals. --ladder chooses another: fortune-3" in rated["notes"][-1]
    assert rate_ladder(closed, anchor={"<easy>": 0})["<easy>"].elo == 0
    with pytest.raises(InputError, match="fortune-3 has no matches"):
        rate_ladder(closed, "fortune-3")
    page = write_report(closed.folder).read_text(encoding="utf-8")
    assert "<easy>" not in page
    for text in ("&lt;easy&gt;", "2 to 3", "top/bot v1 against greedy, in 100 matches", "fortune-3"):
        assert text in page


def test_a_rating_of_the_open_season_counts_each_versions_faults(league):
    (won,) = played(GREEDY, ada := admitted(league, "ada"))
    crashed = won._replace(seats=[won.seats[0], won.seats[1]._replace(forfeit=1)])
    record(league, crashed, crashed, *series(ada, GREEDY, 3, 1))
    standing = rate_ladder(league)["ada/bot v1"]
    assert (standing.matches, standing.faults) == (6, 2)
