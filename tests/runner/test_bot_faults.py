"""Misbehaving bots, as real processes on a real server. A fault must cost a bot that one match."""

import asyncio
import json
import os
import subprocess
import sys
import uuid

import pytest

from delve_games import DelveError, Playthrough, load_game
from delve_games.playback import verify
from delve_games.results import Forfeit
from delve_runner.matches.fixtures import Chunk, Fixture, as_replay
from delve_runner.matches.lineup import Lineup
from delve_runner.matches.runner import open_runner
from delve_runner.packaging.entries import read_entries
from delve_server import Clock
from tests.support import MARK, cancel_until_done, make_bot, marked

NO_HURRY = Clock(move=60)
SOMETIMES = 61
"""With these seeds, one turn in so many spoils some of the matches."""


def play(bots, *, matches=8, batch=256, clock=NO_HURRY, start_seconds=60, environment=None, seatings=None):
    """The first bot sits in each seat in turn. Every replay is checked."""
    entries = tuple(read_entries(bots))
    order = tuple(range(len(bots)))
    seatings = seatings or [order[n % len(bots) :] + order[: n % len(bots)] for n in range(matches)]
    configuration = load_game("fortune").configure(len(seatings[0]))
    lineup = Lineup(
        configuration=configuration.to_json(),
        entries=entries,
        clock=clock,
        start_seconds=start_seconds,
        batch=batch,
    )

    async def run():
        played, output = {}, dict.fromkeys(order, "")
        async with open_runner(lineup, environment) as runner:
            await runner.start_bots(order)
            while left := [
                Fixture((n, 0, 0), n, seating) for n, seating in enumerate(seatings) if n not in played
            ]:
                result = await runner.play(Chunk(left, {}))
                played |= {match.seed: match for match in result.played}
                output |= {bot: output[bot] + text for bot, text in result.output.items()}
        output |= {bot: output[bot] + text for bot, text in (await runner.take_output()).items()}
        return [played[n] for n in sorted(played)], output

    played, output = asyncio.run(run())
    replays = [as_replay(match, configuration, [entry.name for entry in entries]) for match in played]
    for replay in replays:
        verify(replay)
    return replays, [seat for match in played for seat in match.seats if seat.forfeit], output


@pytest.fixture(scope="module")
def moody(tmp_path_factory):
    return make_bot(tmp_path_factory.mktemp("bots") / "moody")


@pytest.fixture(scope="module")
def well_behaved(moody):
    return play([moody, "random"])[0]


@pytest.fixture(scope="module")
def spoilt(moody):
    """Where the bot's bad turns fall, found by a fault that needs no restart."""
    replays = play([f"{moody}:fault=illegal,every={SOMETIMES}", "random"], batch=1)[0]
    assert 2 <= sum(bool(replay.departures) for replay in replays) <= 6
    return replays


def test_an_illegal_action_costs_that_match_and_changes_no_other(well_behaved, spoilt):
    for replay, twin in zip(spoilt, well_behaved, strict=True):
        if not replay.departures:
            assert (replay.actions, replay.ranks) == (twin.actions, twin.ranks)
            continue
        ((decision, seat, forfeit),) = replay.departures
        assert (forfeit, replay.players[seat][:5], replay.ranks[seat]) == (Forfeit.ILLEGAL, "moody", 2)
        assert replay.actions == twin.actions[:decision]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "fault", "clock", "forfeit", "words"),
    [
        ("moody", "exit", Clock(), Forfeit.CRASH, "exited with status 3"),
        ("moody", "raise", NO_HURRY, Forfeit.CRASH, "RuntimeError: out of ideas"),
        ("moody", "hang", Clock(move=0.5), Forfeit.TIMEOUT, "no answer in the 500 ms"),
        ("moody", "lock", Clock(move=0.5), Forfeit.TIMEOUT, "no answer in the 500 ms"),
        ("moody", "late", Clock(bank=0.7), Forfeit.TIMEOUT, "no answer"),
        ("moody", "negative", NO_HURRY, Forfeit.ILLEGAL, "not legal"),
        ("moody", "none", NO_HURRY, Forfeit.ILLEGAL, "no action's number"),
        ("garbled", "unknown", NO_HURRY, Forfeit.ILLEGAL, "cannot be answered"),
        ("garbled", "uneven", NO_HURRY, Forfeit.ILLEGAL, "one action for each"),
        ("garbled", "junk", NO_HURRY, Forfeit.ILLEGAL, "not a PlayRequest"),
        ("garbled", "huge", NO_HURRY, Forfeit.ILLEGAL, "limit of 1 MB"),
    ],
)
def test_each_fault_is_charged_to_the_very_turn_in_a_batch(
    tmp_path, spoilt, program, fault, clock, forfeit, words
):
    bot = f"{make_bot(tmp_path / 'bot', program)}:fault={fault},every={SOMETIMES}"
    replays, faults, _ = play([bot, "random"], clock=clock)
    assert [(replay.actions, replay.ranks) for replay in replays] == [(r.actions, r.ranks) for r in spoilt]
    assert {(seat.bot, seat.forfeit, words in seat.problem) for seat in faults} == {(0, forfeit, True)}


def test_a_crash_that_does_not_recur_costs_one_match(moody, tmp_path):
    _, faults, _ = play([f"{moody}:fault=once,mark={tmp_path / 'mark'}", "random"])
    assert [(seat.bot, seat.forfeit, seat.left_at) for seat in faults] == [(0, Forfeit.CRASH, 0)]


@pytest.mark.slow
def test_with_three_seats_the_match_is_finished_and_the_faulty_bot_ranks_last(moody):
    replays, faults, _ = play([f"{moody}:fault=illegal,every=5", "random", "random"], matches=6)
    assert [(seat.bot, seat.rank) for seat in faults] == [(0, 3)] * 6
    assert all(
        len(replay.actions) > replay.departures[0].decision and any(replay.points) for replay in replays
    )


@pytest.mark.slow
def test_thinking_with_the_gil_held_uses_no_other_turns_time(moody):
    assert not play([f"{moody}:fault=grip,every=5", "random"], matches=6, clock=Clock(move=0.5))[1]


@pytest.mark.slow
def test_one_failed_restart_costs_nothing_more(tmp_path):
    run = "[ -e mark ] && mkdir failed && exit 9; exec python bot.py"
    assert len(play([f"{make_bot(tmp_path / 'bot', run=run)}:fault=once,mark=mark", "random"])[1]) == 1


@pytest.mark.slow
def test_a_bot_that_cannot_be_restarted_loses_its_matches(tmp_path):
    run = "[ -e started ] && echo gone && exit 9; touch started; exec python bot.py"
    _, faults, _ = play([f"{make_bot(tmp_path / 'bot', run=run)}:fault=exit", "random"], matches=4)
    assert [(seat.bot, seat.forfeit) for seat in faults] == [(0, Forfeit.CRASH)] * 4
    assert any("status 9 before it joined" in seat.problem for seat in faults)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ({"run": "./missing"}, "lazy exited with status 127 before it joined.*\n.*missing"),
        ({"run": "echo thinking; sleep 600"}, "lazy did not join the server within 1 s.*\n  thinking"),
        ({"build": "echo no compiler; false"}, "lazy cannot be built.*\n  no compiler"),
    ],
)
def test_a_bot_that_never_starts_is_named_with_the_end_of_its_log(tmp_path, manifest, words):
    seconds = 1 if "within 1 s" in words else 60
    with pytest.raises(DelveError, match=words):
        play([make_bot(tmp_path / "lazy", **manifest)], seatings=[(0, 0)], start_seconds=seconds)


@pytest.mark.slow
def test_starting_has_a_clock_of_its_own(moody):
    assert not play([f"{moody}:delay=5", "random"], matches=2, clock=Clock(move=2.0))[1]


@pytest.mark.parametrize("batch", [1, 256])
@pytest.mark.slow
def test_using_half_the_time_on_a_busy_machine_is_no_fault(moody, batch):
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())]
    try:
        matches = 1 if batch == 1 else 3
        bots = [f"{moody}:fault=spend,every=2", "random"]
        assert not play(bots, matches=matches, batch=batch, clock=Clock(0.25))[1]
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


@pytest.mark.slow
def test_a_bank_runs_out_unless_the_increment_refills_it(moody):
    bots = [f"{moody}:fault=spend,seconds=0.08,every=3", "random"]
    ((seat,),) = play(bots, matches=1, clock=Clock(bank=0.4))[1:2]
    assert (seat.bot, seat.forfeit) == (0, Forfeit.TIMEOUT)
    assert not play(bots, matches=1, clock=Clock(bank=0.4, increment=0.1))[1]


@pytest.mark.slow
def test_a_noisy_bot_plays_as_its_quiet_twin_and_its_output_is_capped_and_safe(moody, well_behaved):
    replays, _, output = play([f"{moody}:fault=print", "random"])
    assert sum(len(replay.actions) for replay in replays) / 2 * 100_000 > 10_000_000
    assert [replay.actions for replay in replays] == [replay.actions for replay in well_behaved]
    assert "bytes are left out" in output[0]
    assert len(output[0]) < 200_000
    assert not {"\0", "\x1b"} & set(output[0])


def test_nothing_of_a_stubborn_bot_outlives_the_runner(tmp_path):
    mark = uuid.uuid4().hex
    play([make_bot(tmp_path / "bot", "stubborn"), "random"], matches=1, environment=os.environ | {MARK: mark})
    assert marked(mark) == []


@pytest.mark.slow
def test_the_right_program_plays_from_any_folder_under_a_shared_name(tmp_path):
    first = make_bot(tmp_path / "Zoë's bots" / "v 1", "first", name="twin")
    broken = make_bot(tmp_path / "機械 $HOME", name="twin")
    (replay,), faults, _ = play([first, broken], matches=1)
    assert (replay.players, faults) == (("twin", "twin-2"), [])
    match, chose_first = Playthrough(replay.configuration, replay.seed), [set(), set()]
    for action in replay.actions:
        chose_first[match.mover].add(action == match.legal_actions()[0])
        match.apply(action)
    assert chose_first == [{True}, {True, False}]


@pytest.mark.slow
def test_a_bot_is_given_its_options_its_clock_and_its_endings_but_nothing_of_ray(tmp_path):
    bot = f"{make_bot(tmp_path / 'bot', 'diarist')}:Depth=3"
    environment = os.environ | {"RAY_AUTH_TOKEN": "secret", "DELVE_OPTION_STALE": "1"}
    replays, _, output = play(
        [bot, "random"], matches=2, batch=1, clock=Clock(move=7), environment=environment
    )
    start, *lines = map(json.loads, output[0].splitlines())
    assert start["options"] == {"depth": "3"}
    assert start["environment"]["HOME"] == os.environ["HOME"]
    assert not [name for name in start["environment"] if name.startswith("RAY_")]
    assert {line["time_left"] for line in lines if "time_left" in line} == {7}
    endings = [line for line in lines if "rank" in line]
    assert endings == [{"rank": replay.ranks[seat], "seat": seat} for seat, replay in enumerate(replays)]


@pytest.mark.slow
def test_a_tournament_server_gives_a_bot_no_seed_and_no_way_round_the_clock(tmp_path):
    bot = make_bot(tmp_path / "bot", "nosy")
    assert set(play([bot, "random"], matches=2)[2][0].split()) == {"PERMISSION_DENIED"}


@pytest.mark.slow
def test_only_so_many_bots_are_kept_running():
    mark, entries = uuid.uuid4().hex, tuple(read_entries(["random"] * 4))
    configuration = load_game("fortune").configure().to_json()
    lineup = Lineup(
        configuration=configuration,
        entries=entries,
        clock=NO_HURRY,
        start_seconds=60,
        batch=1,
        max_processes=2,
    )

    async def run():
        async with open_runner(lineup, os.environ | {MARK: mark}) as runner:
            await runner.start_bots(range(4))
            for seating in ((0, 1), (2, 3), (0, 3)):
                (match,) = (await runner.play(Chunk([Fixture((0, 0, 0), 0, seating)], {}))).played
                assert not any(seat.forfeit for seat in match.seats)
                assert (
                    sum(
                        process.cmdline()[-2] == "delve_bots" and process.cmdline()[1] == "-P"
                        for process in marked(mark)
                    )
                    == 2
                )

    asyncio.run(run())


def test_a_runner_that_is_cancelled_as_it_closes_still_waits_for_its_bots_to_go():
    mark, entries = uuid.uuid4().hex, tuple(read_entries(["random"] * 2))
    configuration = load_game("fortune").configure().to_json()
    lineup = Lineup(configuration=configuration, entries=entries, clock=NO_HURRY, start_seconds=60, batch=1)

    async def start_and_leave(leaving):
        async with open_runner(lineup, os.environ | {MARK: mark}) as runner:
            await runner.start_bots(range(2))
            assert marked(mark)
            leaving.set()

    async def run():
        task = asyncio.create_task(start_and_leave(leaving := asyncio.Event()))
        await leaving.wait()
        await cancel_until_done(task)
        assert not marked(mark)

    asyncio.run(run())
