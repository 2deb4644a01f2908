"""People against a league's bots, and the league's and tournaments' matches to look at."""

import math

import numpy as np
import pytest

from delve_games import InputError, Replay
from delve_games.results import Forfeit
from delve_hub.league import League, people, results, versions
from delve_hub.league.own_rating import RankedMatch, fit_own_rating
from delve_hub.league.standings import rate
from delve_hub.lobby.archive import name_runs
from delve_hub.lobby.settings import DAY
from delve_runner.matches.fixtures import PlayedMatch, SeatResult, pack_actions
from delve_runner.packaging.entries import Manifest
from delve_tournament import run_tournament
from delve_tournament.ratings.elo import expected_score, gap_for_score
from tests.hub.league.builders import admitted, author, played, ratings_by_author, record, with_rules
from tests.hub.lobby.client import FRIEND, RANDOM, ManualClock, league_bot, lobby_here, moments, play, quick
from tests.server.remote import refused
from tests.support import needs_sandbox, read_rows, rewrite_matches, wait_for

GREEDY = league_bot("", "greedy")


@pytest.fixture
def league(tmp_path):
    made = with_rules(
        League.create(tmp_path / "league"), move_time="60s", start_time="200s", remote_bots=True
    )
    yield made
    made.db.close()


def ratings(visitor, token):
    return {rating.ladder: rating for rating in visitor.call("GetPerson", person_token=token).person.ratings}


def test_a_person_plays_a_sandboxed_bot_and_is_rated_without_moving_it(league):
    needs_sandbox()
    bot = admitted(league, "bob")
    before = record(league, *played(versions.GREEDY, bot, times=30), *played(bot, versions.GREEDY, times=10))
    with lobby_here(league.folder, quick(), league=league) as visitor:
        token = visitor.call("Register", name="Ada").person_token
        assert ratings(visitor, token) == {}
        seat = visitor.host(league_bot("Bob"), person_token=token)
        assert seat.first.rated
        assert {chair.name for chair in seat.first.chairs} == {"Ada", "bob/bot v1"}
        assert not seat.call("GetTurn", wait=True).turn.HasField("time_left")
        match = seat.play_out()
        assert not any(result.forfeit for result in match.seats)
        rating = ratings(visitor, token)["fortune-2"]
    score = (1 + np.sign(match.seats[1 - seat.number].rank - match.seats[seat.number].rank)) / 2
    assert (rating.matches, rating.score) == (1, score)
    assert rating.elo == pytest.approx(before["bob"].elo + gap_for_score((score + 0.5) / 2), abs=0.1)
    assert ratings_by_author(league)["bob"].elo == before["bob"].elo


def test_a_stdio_bot_plays_at_a_table(league):
    needs_sandbox()
    admitted(league, "bob", program="lines", protocol="stdio")
    with lobby_here(league.folder, quick(), league=league) as visitor:
        assert [result.forfeit for result in visitor.host(league_bot("bob")).play_out().seats] == [0, 0]


@pytest.mark.slow
def test_a_league_bot_is_on_the_leagues_clock_and_a_hung_one_is_replaced(league):
    needs_sandbox()
    league = with_rules(league, move_time="300ms")
    admitted(league, "bob", run="DELVE_OPTION_FAULT=hang python bot.py")
    with lobby_here(league.folder, quick(), league=league) as visitor:
        seat = visitor.host(league_bot("bob"))
        bot = visitor.arena.matches[seat.first.match.id].players[1]
        first_process = bot.token
        assert [result.forfeit for result in seat.play_out().seats] == [0, Forfeit.TIMEOUT]
        assert bot.token != first_process


@pytest.mark.slow
def test_a_league_bot_that_cannot_start_unrates_keeps_its_log_private_and_makes_way(league):
    needs_sandbox()
    admitted(league, "ann"), admitted(league, "bob"), admitted(league, "cy", run="echo private; exit 1")
    with lobby_here(league.folder, quick(max_league_bots=1), league=league) as visitor:
        token = visitor.call("Register", name="Ada").person_token
        broken, *sound = (visitor.host(league_bot(name), person_token=token) for name in ("cy", "ann", "bob"))
        broken.hand_over()
        assert "private" not in wait_for(lambda: "cannot be" in (text := broken.table().problem) and text)
        assert (broken.first.rated, broken.table().rated) == (True, False)
        assert not any(result.forfeit for seat in sound for result in seat.play_out().seats)


@pytest.mark.slow
def test_resigning_and_abandoning_are_losses_counted_once_and_a_rated_table_has_no_hint(league):
    with lobby_here(league.folder, quick(), league=league) as v:
        token = v.call("Register", name="Ada").person_token
        resigned, abandoned = (
            v.host(GREEDY, game="uncharted", setup="heroes", person_token=token) for _ in range(2)
        )
        for seat in (resigned, abandoned):
            seat.call("GetTurn", wait=True)
            with refused("FAILED_PRECONDITION", "no hints"):
                seat.at_table("GetHint")
        resigned.call("Resign")
        assert ratings(v, token)["uncharted-2"].matches == 1
    with lobby_here(league.folder, quick(monotonic=(clock := ManualClock())), league=league) as again:
        v.move_to(again.target)
        assert abandoned.table().rated
        clock.advance(8 * DAY)
        assert wait_for(lambda: abandoned.table().match.over)
        rating = ratings(v, token)["uncharted-2"]
    assert (rating.matches, rating.score, rating.HasField("low"), rating.elo < 1500) == (2, 0, False, True)
    people.add_result(
        league, resigned.id, people.Result(1, league.ladder("uncharted-2").id, [None, 1], [1, 2])
    )
    assert people.ratings_of(league, people.holder_of(league, token)) == [rating]


@pytest.mark.slow
def test_a_bot_that_stops_starting_in_mid_match_calls_off_no_loss(league):
    with lobby_here(league.folder, quick(), league=league) as visitor:
        token = visitor.call("Register", name="Ada").person_token
        seat = visitor.host(GREEDY, game="uncharted", setup="overlord", person_token=token)
        while seat.call("GetMatch").match.mover == seat.number:
            seat.act()
        seat.call("GetTurn", wait=True)
    with lobby_here(league.folder, quick(monotonic=(clock := ManualClock()))) as without_league:
        visitor.move_to(without_league.target)
        while seat.call("GetMatch").match.mover == seat.number:
            seat.act(wait=False)  # The server may have passed for it meanwhile, and the bot will never move.
        wait_for(lambda: "cannot be started" in seat.table().problem)
        assert seat.table().rated
        seat.call("Resign")
        idle = visitor.host(FRIEND)
        clock.advance(8 * DAY)
        wait_for(lambda: visitor.arena.player(idle.token) is None)
    with lobby_here(league.folder, quick(), league=league) as again:
        rating = ratings(again, token)["uncharted-2"]
    assert (rating.matches, rating.score) == (1, 0)


@pytest.mark.slow
def test_only_a_ladders_own_table_is_rated_and_only_bots_in_play_here_can_be_challenged(league):
    admitted(league, "bob", games=["uncharted"]), admitted(league, "gone")
    versions.retire(league, author(league, "gone"), "bot")
    versions.enter_remote(league, author(league, "far"), "bot", "", Manifest(run="-"))
    with lobby_here(
        league.folder, quick(max_league_bots=0), league=league, sandbox_problem=lambda: "There is none."
    ) as visitor:
        token = visitor.call("Register", name="Ada").person_token
        assert {visitor.host(GREEDY, person_token=token).number for _ in range(40)} == {0, 1}
        assert visitor.host(GREEDY, person_token=token, options={"scrolls": "false"}).first.rated
        for guests, fields in [
            ([GREEDY], {"seed": "1"}),
            ([GREEDY], {"character": "Rogue"}),
            ([GREEDY], {"options": {"scrolls": "true"}}),
            ([GREEDY], {"game": "uncharted", "setup": "together"}),
            ([GREEDY, GREEDY], {}),
            ([RANDOM], {}),
            ([FRIEND], {}),
        ]:
            assert not visitor.host(*guests, person_token=token, **fields).first.rated
        for guest, fields, status, advice in [
            (league_bot("nobody"), {}, "NOT_FOUND", "no bot"),
            (league_bot("gone"), {}, "NOT_FOUND", "no version in play"),
            (league_bot("far"), {}, "FAILED_PRECONDITION", "author's machine"),
            (league_bot("bob"), {}, "INVALID_ARGUMENT", "does not play"),
            (league_bot("bob"), {"game": "uncharted"}, "FAILED_PRECONDITION", "sandbox"),
            (GREEDY, {"person_token": "made up"}, "UNAUTHENTICATED", "Register"),
        ]:
            with refused(status, advice):
                visitor.host(guest, **fields)
        with refused("INVALID_ARGUMENT", "printable"):
            visitor.call("Register", name="\n")


@pytest.mark.slow
def test_a_persons_rating_allows_for_the_edge_of_their_side(league):
    ladder, bot = league.ladder("uncharted-2"), admitted(league, "bob")
    first_wins = [*played(versions.GREEDY, bot, times=300), *played(bot, versions.GREEDY, times=300)]
    upsets = [m._replace(seats=[s._replace(rank=3 - s.rank) for s in m.seats]) for m in first_wins[::3]]
    results.add_matches(league, ladder, first_wins + upsets)
    rate(league, ladder, in_finals=False)
    person = people.holder_of(league, people.register(league, "Ada"))
    for number in range(200):
        ranks = [1, 2] if number % 4 else [2, 1]
        people.add_result(league, str(number), people.Result(person.id, ladder.id, [None, bot], ranks))
    (rating,) = people.ratings_of(league, person)
    assert (rating.score, rating.elo) == (0.75, pytest.approx(1500, abs=5))


@pytest.mark.parametrize("seats", [2, 4])
def test_the_interval_covers_a_persons_true_strength(seats):
    dice, covered = np.random.default_rng(seats), 0
    for _ in range(100):
        outings = []
        for seat in dice.integers(seats, size=30).tolist():
            elo = dice.choice([1300.0, 1500.0, 1700.0], seats)
            true = np.where(np.arange(seats) == seat, 1600, elo) * math.log(10) / 400 + dice.gumbel(
                size=seats
            )
            outings.append(RankedMatch(elo.tolist(), (1 + (-true).argsort().argsort()).tolist(), seat))
        fit = fit_own_rating(outings)
        covered += fit.low < 1600 < fit.high
    assert 90 <= covered < 100
    unbeaten = fit_own_rating([RankedMatch([0.0, 1500.0], [1, 2], 0)] * 9)
    assert (expected_score(unbeaten.elo - 1500), unbeaten.high) == (pytest.approx(0.95), None)


@pytest.mark.slow
def test_a_league_match_is_recounted(league):
    with lobby_here(league.folder, quick(), league=league) as visitor:
        play(seats := visitor.friends())
        replay = Replay.loads(seats[0].call("GetReplay").replay_json)
        outcome = zip(replay.ranks, replay.points, strict=True)
        stored = [SeatResult(versions.GREEDY, rank, points, 0, 0, 0, 0.0, 0.0) for rank, points in outcome]
        actions = pack_actions(np.array(replay.actions, np.uint16))
        results.add_matches(
            league, league.ladder(""), [PlayedMatch((0, 0, 0), replay.seed, stored, 0, actions)]
        )
        first, again = (
            moments(visitor.call("Recount", source=s)) for s in (seats[0].source, {"league_match_id": 1})
        )
        assert [moment.view for moment in again] == [moment.view for moment in first]
        with refused("NOT_FOUND"):
            list(visitor.call("Recount", source={"league_match_id": 2**64 - 1}))


@pytest.mark.slow
def test_a_tournaments_matches_are_listed_and_recounted(tmp_path, shared_ray):
    settings = {"rounds": 3, "seed": 1, "move_time": 60, "workers": 1, "luck": False}
    run_tournament(["a=random", "b=random"], **settings, out=(folder := tmp_path / "night"))
    rows = [(int(row["match"]), row["player"], int(row["points"])) for row in read_rows(folder)]
    with pytest.raises(InputError, match="holds no run"):
        name_runs([tmp_path])
    with lobby_here(tmp_path, runs=name_runs([folder, folder / "results.db"])) as visitor:
        assert visitor.call("GetLobby").runs == ["night"]
        pages = [visitor.call("ListRunMatches", run="night", first_number=n, page_size=4) for n in (0, 5, 7)]
        assert [(page.total, len(page.matches)) for page in pages] == [(6, 4), (6, 2), (6, 0)]
        assert [(m.number, s.name, s.points) for page in pages for m in page.matches for s in m.seats] == rows
        last = moments(visitor.call("Recount", source={"run_match": {"run": "night", "number": 6}}))[-1]
        assert last.events[-1].ended.seats == pages[1].matches[-1].seats
        with refused("NOT_FOUND", "no match 7"):
            list(visitor.call("Recount", source={"run_match": {"run": "night", "number": 7}}))
        assert visitor.call("PlayOn", source={"run_match": {"run": "night", "number": 5}}, bot="random").token
        rewrite_matches(folder, lambda match: None if match.key == (1, 0, 1) else match)
        with refused("FAILED_PRECONDITION", "yet to play"):
            visitor.call("PlayOn", source={"run_match": {"run": "night", "number": 3}})
