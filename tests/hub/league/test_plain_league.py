"""A league of a game in a folder."""

import asyncio
import shutil
import time

import pytest

from delve_arena.v1 import league_pb2 as pb
from delve_games import GameError, InputError
from delve_games.openings import opening_actions
from delve_games.playback import verify
from delve_hub.league import League, organising, results, versions
from delve_hub.league.job_choice import JobChooser
from delve_hub.league.job_results import record_matches
from delve_hub.league.jobs import chunk_of
from delve_hub.league.marking import MarkingOptions, play_marks
from delve_hub.league.pairing import Pairings
from delve_hub.league.running import run_league
from delve_hub.league.standings import standings
from delve_runner.matches.lineup import Lineup
from delve_runner.matches.runner import open_runner
from delve_runner.packaging.entries import read_entries
from delve_server import Clock
from delve_tournament.workers.worker import Worker
from tests.games.plain.samples import HIGH_CARD, NIM, changed
from tests.hub.league.builders import admitted, archive, author, played, with_rules, zip_of
from tests.support import needs_sandbox, wait_for

SEARCHES = "from delve_bots import play\nplay(lambda turn: turn.sample().legal_actions()[-1])"


def test_a_league_keeps_its_own_copy_of_the_game(tmp_path):
    game = changed(tmp_path / "Cards", game=HIGH_CARD)
    league = League.create(tmp_path / "league", games=[game])
    (ladder,) = league.ladders
    assert ladder.name == "cards-2"
    (match,) = played(admitted(league, "Ada"), 1)
    match = match._replace(seats=[seat._replace(points=1.5) for seat in match.seats])
    results.add_matches(league, ladder, [match], in_finals=False)

    changed(tmp_path / "Cards", "title = 'Edited'")
    assert League(league.folder).ladders == [ladder]
    changed(league.folder / "games" / "Cards", "title = 'Edited'")
    with pytest.raises(InputError, match="other settings or code"):
        League(league.folder)
    shutil.rmtree(league.folder / "games")
    assert League(league.folder).ladders == [ladder]


@pytest.mark.slow
def test_a_mistake_in_the_game_costs_a_league_only_that_match(tmp_path):
    points = "def points(self, state): return [1 / (state[0][0] % 2), 0]"
    league = League.create(tmp_path / "league", games=[changed(tmp_path / "odd", points, game=HIGH_CARD)])
    configuration, entries = (
        league.ladders[0].configuration.to_json(),
        read_entries(["random", "twin=random"]),
    )
    lineup = Lineup(
        configuration=configuration, entries=tuple(entries), clock=Clock(), start_seconds=120, batch=16
    )

    async def play():
        async with open_runner(lineup) as runner:
            return await runner.play(chunk_of(Pairings([(0, 1)], 30)))

    result = asyncio.run(play())
    assert len(result.played) + len(result.mistakes) == 60
    assert result.played
    assert "ZeroDivisionError" in str(result.mistakes[0])
    assert not any(seat.forfeit for match in result.played for seat in match.seats)


def run_job(league):
    job = JobChooser(league, time.monotonic).next_job([], 1)
    return job, asyncio.run(job.run(Worker()))


def league_of(tmp_path, *lines, game=NIM):
    league = League.create(tmp_path / "league", games=[changed(tmp_path / "game", *lines, game=game)])
    return with_rules(league, run_submissions_without_a_sandbox=True, move_time="60s", start_time="120s")


@pytest.mark.slow
def test_a_trial_goes_on_without_a_match_that_the_game_abandons(tmp_path):
    """Its seeds are fixed, so the upload, and with it the finals, would otherwise wait for good."""
    points = "def points(self, state): return [1 / (state[0][0] % 2), 0]"
    league = league_of(tmp_path / "some", points, game=HIGH_CARD)
    versions.submit(league, author(league, "Ada"), "bot", archive("first"))
    assert run_job(league)[1].passed

    league = league_of(tmp_path / "all", "def points(self, state): 1 / 0", game=HIGH_CARD)
    versions.submit(league, author(league, "Ada"), "bot", archive("first"))
    with pytest.raises(GameError, match="ZeroDivisionError"):
        run_job(league)


@pytest.mark.slow
def test_each_match_of_a_game_without_chance_begins_with_its_seeds_opening(tmp_path):
    league = league_of(tmp_path, "options = {'sticks': 30}")
    admitted(league, "Ada", program="first")
    job, result = run_job(league)
    record_matches(league, job, result)
    replays = [results.replay_of(league, number + 1) for number in range(len(result.played))]
    openings = [opening_actions(league.ladders[0].configuration, replay.seed) for replay in replays]
    assert len(set(openings)) > 1
    assert all(one.actions[: len(opening)] == opening for one, opening in zip(replays, openings, strict=True))


@pytest.mark.slow
def test_a_bot_that_searches_goes_from_its_upload_to_the_finals_and_a_mark(tmp_path, shared_ray):
    needs_sandbox()
    league = League.create(tmp_path / "league", games=[HIGH_CARD])
    league = with_rules(league, move_time="60s", start_time="120s")
    bot = zip_of({"bot.toml": 'run = "python bot.py"', "bot.py": SEARCHES})
    version = versions.submit(league, author(league, "Ada"), "bot", bot)
    with run_league(league.folder, 1, print):
        wait_for(lambda: not versions.is_waiting(league, version))
        organising.close(league, 1, 10)
        wait_for(lambda: league.season == pb.SEASON_CLOSED)
    final = standings(league, ladder := league.ladders[0]).standings
    assert {line.version.bot: (line.rating.matches, line.rating.faults) for line in final} == dict.fromkeys(
        ["bot", "mcts-100"], (10, 0)
    )
    verify(results.replay_of(league, 1))
    (mark,), problems = play_marks(league, ladder, MarkingOptions(matches=4, workers=1))
    assert (mark.scores["mcts-100"].matches, mark.scores["mcts-100"].faults, problems) == (4, 0, [])
