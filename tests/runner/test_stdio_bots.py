"""Bots that read a line and print a line, through the adapter, on a real server."""

import asyncio
import contextlib
import dataclasses
import re

import pytest

from delve_bots import Client
from delve_games import DelveError, load_game
from delve_games.results import Forfeit
from delve_runner.matches.fixtures import Chunk, Fixture, as_replay, unpack_actions
from delve_runner.matches.lineup import Lineup
from delve_runner.matches.runner import open_runner
from delve_runner.packaging.entries import read_entries
from delve_runner.processes.remote import run_bot
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_server import Clock
from tests.runner.test_bot_faults import NO_HURRY, SOMETIMES
from tests.server.remote import RemoteMatch
from tests.support import Background, doc_examples, make_bot, needs_sandbox, tool


def lineup_of(entries, game="fortune", clock=NO_HURRY, **more):
    configuration = load_game(game).configure().to_json()
    return Lineup(
        configuration=configuration, entries=tuple(entries), clock=clock, start_seconds=60, batch=8, **more
    )


def play(bot, *, matches=6, game="fortune", clock=NO_HURRY, sandbox=None):
    """Returns a bot's matches against random, as each one's actions and ranks, and the bot's faults."""
    own, rival = read_entries([bot, "random"])
    if sandbox:
        own = dataclasses.replace(own, is_packed=True, sandbox=sandbox)
    lineup = lineup_of([own, rival], game, clock)
    fixtures = [Fixture((seed, 0, 0), seed, (seed % 2, 1 - seed % 2)) for seed in range(matches)]

    async def run():
        async with open_runner(lineup) as runner:
            return sorted((await runner.play(Chunk(fixtures, {}, is_played_out=True))).played)

    played = asyncio.run(run())
    games = [(unpack_actions(m.actions).tolist(), [seat.rank for seat in m.seats]) for m in played]
    return games, [seat for match in played for seat in match.seats if seat.forfeit]


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    return make_bot(tmp_path_factory.mktemp("bots") / "lines", "lines", protocol="stdio")


@pytest.fixture(scope="module")
def twin(tmp_path_factory):
    return make_bot(tmp_path_factory.mktemp("bots") / "moody")


@pytest.fixture(scope="module")
def spoilt(twin):
    games, faults = play(f"{twin}:fault=illegal,every={SOMETIMES}")
    assert 1 <= len(faults) < len(games)
    return games


def test_a_stdio_bot_plays_just_as_its_grpc_twin_does_and_starts_up_off_the_clock(lines, twin):
    games, faults = play(f"{lines}:delay=1.5", clock=Clock(move=0.7))
    assert (games, faults) == play(twin)
    assert min(len(actions) for actions, _ in games) > 20


@pytest.mark.slow
def test_it_does_so_in_the_sandbox_at_the_other_game(lines, twin):
    needs_sandbox()
    games, faults = play(lines, matches=2, game="uncharted", sandbox=Sandbox())
    assert (games, faults) == play(twin, matches=2, game="uncharted")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "forfeit", "words"),
    [
        ("illegal", Forfeit.ILLEGAL, "Action 60000 is not legal"),
        ("exit", Forfeit.CRASH, "exited with status 3"),
        ("log", Forfeit.ILLEGAL, r"It printed 'thinking \x1b[31mhard', where an action's number was due."),
        ("unflushed", Forfeit.TIMEOUT, "Flush standard output"),
    ],
)
def test_each_fault_is_explained_and_costs_the_matches_that_it_costs_the_twin(
    lines, spoilt, fault, forfeit, words
):
    clock = Clock(move=0.5) if forfeit is Forfeit.TIMEOUT else NO_HURRY
    games, faults = play(f"{lines}:fault={fault},every={SOMETIMES}", clock=clock)
    assert games == spoilt
    assert {(seat.forfeit, words in seat.problem) for seat in faults} == {(forfeit, True)}, faults


def test_each_note_reaches_the_replay_beside_its_own_move(lines):
    entries, configuration = read_entries([lines, "random"]), load_game("fortune").configure()
    fixtures = [Fixture((seed, 0, 0), seed, (0, 1)) for seed in range(3)]

    async def run():
        async with open_runner(lineup_of(entries, keeps_notes=True)) as runner:
            return (await runner.play(Chunk(fixtures, {}))).played

    for match in asyncio.run(run()):
        replay = as_replay(match, configuration, ["lines", "random"])
        assert len(replay.notes) == match.seats[0].moves > 0
        for decision, note in replay.notes.items():
            assert note == f"{configuration.labels[replay.actions[decision]]} at {decision} ✓"


def test_a_bot_that_is_only_slow_is_not_told_to_flush(lines):
    _, (fault,) = play(f"{lines}:fault=hang", matches=1, clock=Clock(move=0.2))
    assert fault.problem == "It gave no answer in the 200 ms that it had."


def test_a_stdio_bot_that_does_not_say_so_is_told_what_to_add(tmp_path):
    lineup = lineup_of(read_entries([make_bot(tmp_path, "lines")]))

    async def start():
        async with open_runner(lineup) as runner:
            await runner.start_bots([0])

    with pytest.raises(DelveError, match='add protocol = "stdio" to bot'):
        asyncio.run(start())


@contextlib.contextmanager
def both_seats(server, token):
    with Client(server) as client:
        yield RemoteMatch(client.stub, tokens=[token, token])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "words"),
    [("numeric_log", "It printed '60000 nodes', and then"), ("signal", "SIGSEGV|status 139")],
)
def test_on_an_open_server_the_log_or_the_exit_says_what_went_wrong(server, lines, fault, words):
    (entry,), log = read_entries([f"{lines}:fault={fault}"]), []
    with both_seats(server, token := f"stdio-{fault}"), pytest.raises(DelveError) as caught:
        run_bot(entry, server, token, on_output=log.append)
    assert re.search(words, "".join(log) + str(caught.value))


@pytest.mark.slow
def test_the_bots_of_the_manual_play_on_an_open_server(server, tmp_path):
    tool("jq")
    (tmp_path / "bot.py").write_text(doc_examples("stdio.md", "python")[0])
    for number, manifest in enumerate(doc_examples("stdio.md", "toml")[:2]):
        (tmp_path / "bot.toml").write_text(manifest)
        with (
            both_seats(server, token := f"stdio-manual-{number}") as remote,
            Background("bot", "run", tmp_path, "--server", server, "--token", token),
        ):
            assert [seat.forfeit for seat in remote.end().seats] == [0, 0]
