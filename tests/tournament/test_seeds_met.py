"""No process of a folder bot meets a seed twice, so remembering earlier matches tells it nothing."""

import asyncio

import pytest

from delve_games import load_game
from delve_runner.matches.fixtures import Chunk, Fixture
from delve_runner.matches.lineup import Lineup
from delve_runner.matches.runner import open_runner
from delve_runner.packaging.entries import read_entries
from delve_server import Clock
from delve_tournament import compare, run_tournament
from tests.support import make_bot, read_rows


@pytest.fixture
def seer(tmp_path):
    """Copies of it all choose alike, so every match on one seed ends alike."""
    return make_bot(tmp_path / "seer", "seer")


def said(summary):
    return [line for log in summary.folder.glob("logs/*.log") for line in log.read_text().splitlines()]


@pytest.mark.slow
def test_no_process_sees_two_rotations_of_a_seed_and_they_stay_paired(seer, tmp_path, shared_ray):
    summary = run_tournament([seer, seer], rounds=6, workers=1, luck=False, move_time=60, out=tmp_path / "r")
    assert said(summary) == ["new"] * 24
    points = [row["points"] for row in read_rows(summary.folder)]
    assert (points[0::4], points[1::4]) == (points[2::4], points[3::4])


@pytest.mark.slow
def test_the_field_of_a_comparison_meets_new_and_old_in_other_processes(seer, tmp_path, shared_ray):
    summary = compare(
        seer, seer, bots=[seer], rounds=2, workers=1, luck=False, move_time=60, out=tmp_path / "r"
    )
    assert said(summary) == ["new"] * 16


@pytest.mark.slow
def test_a_match_that_is_played_again_goes_to_another_process(seer):
    entries, configuration = tuple(read_entries([seer, "random"])), load_game("fortune").configure().to_json()
    lineup = Lineup(configuration=configuration, entries=entries, clock=Clock(60), start_seconds=60, batch=4)

    async def play_seven_times():
        async with open_runner(lineup) as runner:
            results = [await runner.play(Chunk([Fixture((0, 0, 0), 5, (0, 1))], {})) for _ in range(7)]
            await asyncio.sleep(0.5)  # The last ending is still on its way.
        return "".join(
            output.get(0, "") for output in [*(r.output for r in results), await runner.take_output()]
        )

    assert set(asyncio.run(play_seven_times()).splitlines()) == {"new"}
