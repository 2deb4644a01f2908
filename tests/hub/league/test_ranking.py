"""Ratings, pairing, pruning, and the standings that the finals freeze."""

import dataclasses
import itertools
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_arena.v1 import league_pb2 as pb
from delve_games import InputError
from delve_hub.league import finals, logs, organising, people, results, versions
from delve_hub.league.export import export_rows
from delve_hub.league.finals_plan import balanced_matchups
from delve_hub.league.jobs import chunk_of
from delve_hub.league.pairing import Contender, Pairings, contenders, draw_pairings
from delve_hub.league.standings import career, standings
from delve_hub.league.versions import GREEDY
from delve_server.refusals import NotFoundError
from delve_tournament.ratings import Results, fit_ratings
from tests.hub.league.builders import (
    admitted,
    archive,
    author,
    play_the_finals,
    played,
    ratings_by_author,
    record,
    with_rules,
)
from tests.support import delve

QUICK = settings(max_examples=40, derandomize=True, deadline=None)


def against_greedy(version, wins, losses):
    return *played(version, GREEDY, times=wins), *played(GREEDY, version, times=losses)


def test_greedy_anchors_the_scale_and_a_lucky_newcomer_does_not_lead(league):
    steady, lucky, _ = (admitted(league, name) for name in ("steady", "lucky", "unplayed"))
    ratings = record(league, *against_greedy(steady, 640, 360), *against_greedy(lucky, 4, 0))
    assert list(ratings) == ["steady", "greedy", "lucky", "unplayed"]
    assert (ratings["greedy"].elo, ratings["steady"].elo) == (1500, pytest.approx(1600, abs=1))
    assert ratings["lucky"].elo > ratings["steady"].elo
    assert not ratings["unplayed"].HasField("elo")


def test_equal_results_share_a_place_whatever_the_order_of_upload(league):
    scores = {"zed": 30, "best": 38, "amy": 30, "kim": 30, "worst": 2}
    bots = {name: admitted(league, name) for name in (*scores, "unplayed", "idle")}
    for name, wins in scores.items():
        record(league, *against_greedy(bots[name], wins, 40 - wins))
    record(
        league,
        *(
            m
            for pair in itertools.permutations(["zed", "amy", "kim"], 2)
            for m in played(*map(bots.get, pair))
        ),
    )
    lines = standings(league, league.ladders[0]).standings
    assert [f"{line.place} {line.version.author or 'greedy'}" for line in lines] == (
        ["1 best", "2 amy", "2 kim", "2 zed", "0 greedy", "5 worst", "6 idle", "6 unplayed"]
    )


def test_each_version_is_rated_afresh_and_its_history_stays(league):
    first = admitted(league, "ada")
    for _ in range(2):
        record(league, *against_greedy(first, 10, 30))
    rating = record(league, *against_greedy(admitted(league, "ada"), 15, 5))["ada"]
    assert (rating.matches, rating.score) == (20, 0.75)
    past = career(league, versions.by_id(league, first), with_report=False)
    assert ([point.matches for point in past.history], past.ratings[0].score) == ([40, 80], 0.25)


def test_a_disqualified_authors_matches_count_for_nobody(league):
    ada, feeder = admitted(league, "ada"), admitted(league, "feeder")
    fair = record(league, *against_greedy(ada, 50, 50))["ada"].elo
    assert (
        record(league, *against_greedy(feeder, 50, 50), *played(ada, feeder, times=100))["ada"].elo
        > fair + 50
    )
    organising.disqualify(league, "feeder")
    assert {name: rating.elo for name, rating in ratings_by_author(league).items()} == {
        "greedy": 1500,
        "ada": fair,
    }
    assert ratings_by_author(league)["ada"].matches == 100
    organising.disqualify(league, "feeder", undo=True)
    assert "feeder" in ratings_by_author(league)


def test_a_rating_that_was_won_from_a_disqualified_bot_alone_goes_with_it(league):
    ada, feeder = admitted(league, "ada"), admitted(league, "feeder")
    assert record(league, *against_greedy(feeder, 50, 50), *played(ada, feeder, times=100))["ada"].elo > 1500
    organising.disqualify(league, "feeder")
    assert (ratings_by_author(league)["ada"].HasField("elo"), ratings_by_author(league)["ada"].matches) == (
        False,
        0,
    )


@pytest.mark.slow
@pytest.mark.parametrize("is_closed", [False, True])
def test_a_disqualified_bot_counts_for_nothing_in_a_persons_rating(league, is_closed):
    ada, feeder = admitted(league, "ada"), admitted(league, "feeder")
    person = people.holder_of(league, people.register(league, "Pat"))

    def challenge(bot, ranks):
        result = people.Result(person.id, league.ladders[0].id, [None, bot], ranks)
        people.add_result(league, f"{bot} {ranks}", result)
        return people.ratings_of(league, person)

    record(league, *against_greedy(ada, 50, 50))
    challenge(ada, [1, 2])
    fair = challenge(ada, [2, 1])
    record(league, *against_greedy(feeder, 90, 10), *played(ada, feeder, times=100))
    inflated = challenge(feeder, [1, 2])
    assert inflated[0].elo > fair[0].elo + 100
    if is_closed:
        play_the_finals(league, *against_greedy(ada, 5, 5))
    organising.disqualify(league, "feeder")
    assert people.ratings_of(league, person) == fair
    organising.disqualify(league, "feeder", undo=True)
    assert people.ratings_of(league, person) == inflated


@QUICK
@given(
    st.lists(
        st.tuples(st.permutations("abcd"), st.integers(2, 4), st.integers(1, 9)), min_size=1, max_size=12
    )
)
def test_a_tally_rates_as_its_matches_would_one_by_one(lines):
    matches = [
        {name: 1 + place * (times % 3 > 0) for place, name in enumerate(order[:seats])}
        for order, seats, times in lines
    ]
    repeats = np.array([times for *_, times in lines])
    tallied = fit_ratings(Results.from_matches(matches), counts=repeats, advantage=True)
    spelt = fit_ratings(Results.from_matches(np.repeat(matches, repeats)), advantage=True)
    assert tallied.matches == spelt.matches
    for one in tallied.standings:
        other = spelt[one.bot]
        assert (one.elo, one.error, one.score, one.matches) == pytest.approx(
            (other.elo, other.error, other.score, other.matches)
        )


def test_old_replays_and_logs_are_pruned_and_their_results_still_count(league):
    league = with_rules(league, keep_mb=0.1)
    ada, bob = admitted(league, "ada"), admitted(league, "bob")
    for version in (ada, bob):
        logs.add_logs(league, {version: "x" * 20_000})
    record(league, *against_greedy(ada, 600, 400))
    results.prune(league)
    kept = league.db.value("SELECT count(*) FROM matches")
    assert 200 < kept < 0.075 * 2**20 / 200
    assert league.db.value("SELECT count(*) FROM appearances") == 2 * kept
    assert (logs.log_of(league, ada), len(logs.log_of(league, bob))) == ("", 20_000)
    assert ratings_by_author(league)["ada"].score == 0.6
    with pytest.raises(NotFoundError, match="pruned"):
        results.replay_of(league, 1)


def test_a_tally_of_many_seats_keeps_its_latest_epochs(league):
    ladder, ada, bob = league.ladder("fortune-3"), admitted(league, "ada"), admitted(league, "bob")
    fill_epoch = (
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?) "
        "INSERT INTO tallies SELECT ?, 0, ?, n, 0 FROM numbers"
    )
    for epoch in range(results.EPOCHS + 1):
        results.add_matches(league, ladder, played(ada, bob, GREEDY))
        league.db.write(fill_epoch, results.EPOCH_RESULTS - 1, ladder.id, epoch)
    kept = league.db.rows("SELECT epoch, sum(count) FROM tallies GROUP BY epoch")
    assert dict(kept) == dict.fromkeys(range(1, results.EPOCHS + 1), 1)


def test_new_bots_play_first_and_then_the_uncertain(league):
    sure, unsure, new, winless = (admitted(league, name) for name in ("sure", "unsure", "new", "winless"))
    record(
        league,
        *against_greedy(sure, 500, 500),
        *against_greedy(unsure, 20, 20),
        *against_greedy(winless, 0, 5000),
    )
    field = contenders(league, league.ladder("fortune-2"))
    by_urgency = sorted(field[1:], key=lambda contender: -contender.urgency)
    assert [contender.version for contender in by_urgency] == [new, unsure, sure, winless]
    assert draw_pairings(by_urgency[0], field, 2, random.Random(0)).groups[0] == (new, GREEDY)


def field_of(bots_by_author):
    owners = [owner for owner, bots in enumerate(bots_by_author) for _ in range(bots)]
    bots = [Contender(2 + at, owner, 100, 0.02, 1500 + 10 * at, 30) for at, owner in enumerate(owners)]
    return [Contender(GREEDY, None, 100, 0.02, 1500, 0), *bots]


@QUICK
@given(st.lists(st.integers(1, 3), min_size=1, max_size=9), st.integers(3, 6), st.integers(0, 99))
def test_one_authors_bots_never_meet_with_three_seats_or_more(bots_by_author, seats, seed):
    field = field_of(bots_by_author)
    owner = {contender.version: contender.author for contender in field}
    final = [[member.version for member in group] for group in balanced_matchups(field, seats, seed, seed)]
    for group in [*draw_pairings(field[-1], field, seats, random.Random(seed)).groups, *final]:
        owners = [owner[version] for version in group if version != GREEDY]
        assert (len(group), len(set(owners))) == (seats, len(owners))
    assert {version for group in final for version in group} == owner.keys()


def test_a_remote_bot_is_never_drawn_into_a_workers_chunk():
    greedy, hosted, remote = field_of([1, 1])
    field = [greedy, hosted, dataclasses.replace(remote, is_remote=True)]
    assert draw_pairings(hosted, field, 2, random.Random(0)).members == [GREEDY, hosted.version]


def test_every_match_has_its_own_seed_and_every_bot_each_seat():
    fixtures = chunk_of(Pairings([(4, 7, 9)], 50)).fixtures
    assert len({fixture.seed for fixture in fixtures}) == 150
    assert set(Counter(pair for fixture in fixtures for pair in enumerate(fixture.bots)).values()) == {50}


def test_the_standings_freeze_on_the_finals_alone(league):
    ada = admitted(league, "ada")
    record(league, *against_greedy(ada, 10, 90))
    organising.close(league, 60, 100)
    finals.advance(league)
    assert (league.season, league.takes_uploads) == (pb.SEASON_FINALS, False)
    record(league, *against_greedy(ada, 90, 10), in_finals=True)
    record(league, *played(ada, GREEDY, GREEDY, times=100), in_finals=True)
    league.db.write("DELETE FROM heats")
    finals.advance(league)
    frozen = standings(league, league.ladders[0])
    assert (frozen.season, frozen.standings[0].version.author, frozen.standings[0].rating.score) == (
        pb.SEASON_CLOSED,
        "ada",
        0.9,
    )
    record(league, *against_greedy(ada, 0, 500))
    assert standings(league, league.ladders[0]) == frozen


def test_a_disqualification_after_the_finals_rates_them_again(league):
    ada, feeder = admitted(league, "ada"), admitted(league, "feeder")
    even = *against_greedy(ada, 50, 50), *against_greedy(feeder, 50, 50)
    play_the_finals(league, *even, *played(ada, feeder, times=100))
    organising.disqualify(league, "feeder")
    final = standings(league, league.ladders[0]).standings
    assert [line.rating.elo for line in final] == pytest.approx([1500, 1500])


@pytest.mark.slow
def test_a_season_can_be_opened_again_once_its_deadline_is_moved(league):
    ada = admitted(league, "ada")
    before = record(league, *against_greedy(ada, 10, 90))["ada"].elo
    play_the_finals(league, *against_greedy(ada, 90, 10))
    with pytest.raises(InputError, match="has passed"):
        organising.reopen(with_rules(league, deadline="2020-01-01"))
    league = with_rules(league, deadline="2999-01-01")
    with league.server_lock(), pytest.raises(InputError, match="Stop it first"):
        organising.reopen(league)
    organising.reopen(league)
    assert (league.season, league.takes_uploads, ratings_by_author(league)["ada"].elo) == (
        pb.SEASON_OPEN,
        True,
        before,
    )
    play_the_finals(league, *against_greedy(ada, 30, 10))
    assert standings(league, league.ladders[0]).standings[0].rating.score == 0.75


def figures(response):
    return [
        (line.place, line.version.author, line.version.number, line.rating.elo) for line in response.standings
    ]


@pytest.mark.slow
def test_reopening_keeps_the_finals_with_their_uploads(league, tmp_path):
    league = with_rules(league, keep_uploads_mb=0)
    ladder, first = league.ladders[0], admitted(league, "ada")
    play_the_finals(league, *against_greedy(first, 90, 10))
    frozen = figures(standings(league, ladder))
    assert "--finals 1" in delve("league", "reopen", league.folder).stderr
    second, _ = admitted(league, "ada"), admitted(league, "late")
    versions.prune(league)
    with pytest.raises(NotFoundError, match="no standings for finals 2"):
        standings(league, ladder, 2)
    play_the_finals(league, *against_greedy(second, 10, 30))
    assert figures(standings(league, ladder, 1)) == frozen != figures(standings(league, ladder))
    assert standings(league, ladder, 2) == standings(league, ladder)
    assert (
        "in finals 1, before the season was reopened"
        in delve("league", "standings", league.folder, "--finals=1").stdout
    )
    header, *rows = export_rows(league, tmp_path / "files", 1)
    ada, late = (dict(zip(header, row, strict=True)) for row in rows)
    assert (ada["version"], ada["fortune-2 place"], ada["fortune-2 matches"], late["bot"]) == (1, 1, 100, "")
    assert (tmp_path / "files" / ada["file"]).stat().st_mode & 0o777 == 0o600


def test_finals_that_are_cut_short_are_kept_and_a_disqualification_reaches_them(league):
    ladder, ada, feeder = league.ladders[0], admitted(league, "ada"), admitted(league, "feeder")
    organising.close(league, 60)
    organising.reopen(league)
    assert standings(league, ladder).earlier_finals == 0
    organising.close(league, 60)
    finals.advance(league)
    even = *against_greedy(ada, 50, 50), *against_greedy(feeder, 50, 50)
    record(league, *even, *played(ada, feeder, times=100), in_finals=True)
    organising.reopen(league)
    kept = standings(league, ladder, 1)
    assert (kept.season, kept.standings[0].rating.matches) == (pb.SEASON_FINALS, 200)
    organising.disqualify(league, "feeder")
    assert [line.rating.elo for line in standings(league, ladder, 1).standings] == pytest.approx([1500, 1500])


def test_an_upload_at_the_last_moment_is_tried_before_the_finals(league):
    versions.submit(league, author(league, "ada"), "bot", archive())
    organising.close(league, 60)
    finals.advance(league)
    assert league.season == pb.SEASON_OPEN
