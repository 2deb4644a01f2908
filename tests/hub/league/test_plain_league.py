"""A league of a game in a folder."""

import asyncio
import shutil

import pytest

from delve_games import InputError
from delve_hub.league import League, results
from delve_hub.league.jobs import chunk_of
from delve_hub.league.pairing import Pairings
from delve_runner.matches.lineup import Lineup
from delve_runner.matches.runner import open_runner
from delve_runner.packaging.entries import read_entries
from delve_server import Clock
from tests.games.plain.samples import HIGH_CARD, changed
from tests.hub.league.builders import admitted, played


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
