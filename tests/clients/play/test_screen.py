"""The full screen, through a real pseudo-terminal, against a real server."""

import re
import signal
import termios

import psutil
import pytest

from delve_games import Replay
from delve_games.playback import verify
from delve_hub.lobby.folder import data_folder
from tests.clients.play.console import DOWN, ENTER, ESCAPE, MY_TURN, OVER, RIGHT, UP, Console
from tests.support import make_bot, marked, released_set, serving, wait_for

QUICK = ("--pace=0", "--name=Ada")
RELEASED = f"--components={released_set('uncharted')}"
SOLO = ("--game=uncharted", "--players=1", "--seed=4", RELEASED)
SERVE = ["-P", "-m", "delve_clients", "serve"]


def saved_seats():
    return list((data_folder() / "seats").iterdir())


def board_of(screen):
    return screen.partition("\n──")[0].splitlines()[:12]


@pytest.mark.slow
def test_a_newcomer_plays_fortune_to_its_end_and_learns_from_it(server, tmp_path):
    with Console("--server", server, *QUICK, cwd=tmp_path) as console:
        console.see("What will you play")
        console.press_slowly(ENTER, 1, 0.03)
        console.see(r"Not rated(?s:.*)► 1 Start the game(?s:.*)Play with +easy")
        console.press_slowly(ENTER, 1.5)
        first = console.see_connected(MY_TURN)
        assert all(words in first for words in ("You (Ada)", "40 of 40", "risk of fleeing", "Satchel"))

        console.press("x", ENTER, "7", ENTER, "?", "?")
        console.see("How to play Dungeon of Fortune")
        console.press(ESCAPE)
        assert console.see_connected(MY_TURN) == first
        console.press("h")
        console.see(r"Seek glory.*\d% to win\n.*Stash treasure.*\d% to win")

        screens = list(iter(console.move, None))
        assert any(re.search(r"Your card(?s:.*)►\d ", screen) for screen in screens)
        result = console.see(OVER)
        assert re.search(
            r"0 of 40 tokens(?s:.*)\d×\$1(?s:.*)── .*wins?.*\n .*token.*\n.*Ada, \d+ point", result
        )
        assert not saved_seats()
        console.pick(OVER)
        console.see(r"Your chance of winning(?s:.*)100% │(?s:.*)Mistake 1: .*\n +Better: (?s:.*)q quit")
        console.pick("See the mistakes")
        count = int(re.search(r"Mistake 1 of (\d)", console.see("Mistake 1 of"))[1])
        for number in range(1, count + 1):
            console.see(f"Supply(?s:.*)Mistake {number} of {count}")
            console.press("1", ENTER)
        console.pick("Save the replay")
        console.see("which file")
        console.press_slowly(ENTER, 1.5)
        console.see("The replay is in fortune-1.json")

        console.pick("See the mistakes")
        played = re.search(r"Played: (.*) \(", console.see("Played: "))[1]
        console.pick("Play on from here")
        console.see(MY_TURN)
        assert played[:30] in console.text or "more ─" in console.text
        assert "is saved" in console.leave()
        assert termios.tcgetattr(console.master)[3] & termios.ECHO
    verify(replay := Replay.read(tmp_path / "fortune-1.json"))
    assert (replay.players, replay.departures) == (("Ada", "easy"), ())
    assert f"{replay.ranks[0]}. Ada, {replay.points[0]} point" in result


@pytest.mark.slow
@pytest.mark.parametrize(
    ("side", "secret", "hidden"),
    [("heroes", "Secret goal", "Your hand"), ("overlord", "Your hand", "Secret goal")],
)
def test_uncharted_is_played_to_its_end_with_only_ones_own_secrets(server, tmp_path, side, secret, hidden):
    table = ["--game=uncharted", "--side", side, "--bot=random", "--seed=1404", "--option=zones=2"]
    with Console("--server", server, *QUICK, *table, "--replay", tmp_path / "m.json") as console:
        screens = list(iter(console.move, None))
        console.leave()
    assert all(secret in screen for screen in screens)
    assert hidden.lower() not in console.written.decode().lower()
    verify(replay := Replay.read(tmp_path / "m.json"))
    assert (replay.players.index("Ada"), replay.departures) == (int(side == "overlord"), ())


@pytest.mark.slow
def test_uncharted_is_played_to_its_end_against_the_invisible_overlord(server, tmp_path):
    table = ["--game=uncharted", "--side=together", "--players=1", "--seed=1405", "--option=zones=2"]
    with Console("--server", server, *QUICK, *table, RELEASED, "--replay", tmp_path / "m.json") as console:
        screens = list(iter(console.move, None))
        farewell = console.leave()
    assert screens
    assert re.search(r"Ada loses\. \w.*\.\s", farewell)
    verify(replay := Replay.read(tmp_path / "m.json"))
    assert (list(replay.players), replay.departures) == (["Ada"], ())


def test_a_square_is_picked_on_the_map_and_a_blow_shows_its_chance_and_its_dice(server):
    with Console("--server", server, *QUICK, *SOLO) as console:
        console.move()
        console.see(r"○ in reach(?s:.*)h hint")
        console.press(RIGHT, *[DOWN] * 6, UP)
        console.see(r"Where to.*\n.*2 north")
        console.press(ENTER)
        console.see(r"Moves 2 squares(?s:.*)Fight .* \d+% to fell")
        console.move()
        console.see(r"attack +(\[\d\])+.*\n.*defence (\[\d\])+")
        console.resize(20, 60)
        console.see("Enlarge the window")
        console.resize(40, 120)
        console.see(MY_TURN)
        assert "is saved" in console.leave()


@pytest.mark.slow
def test_a_friend_joins_by_a_link_a_spectator_sees_no_secret_and_names_stay_text(server):
    name, other = "[red]Zoë[/] 龍", r"\e[2J{0}"
    with Console("--server", server, "--pace=0", "--name", name, "--game=uncharted", "--friends=1") as host:
        invitation = host.see("Waiting for the table")
        code, table = re.search(r"code (\S+)", invitation)[1], re.search(r"[0-9a-f]{24}", invitation)[0]
        link = f"http://127.0.0.1:1/#/join/{code.lower()}"
        with (
            Console("--server", server, "--pace=0", "--name", other, "--join", link) as friend,
            Console("--server", server, "--pace=0", "--watch", table) as spectator,
        ):
            assert "Your hand" in friend.see("Zone 1 of 4")
            host.see("Secret goal")
            spectator.see("goal is a secret")
            assert not re.search("Secret goal|secret goal:|Your hand|resign", spectator.written.decode())
            friend.press("r")
            friend.pick("Yes, resign")
            assert f"{other} resigns" in host.see(f"You win!(?s:.*){OVER}")
            assert "[red]Zoë[/] 龍 wins" in spectator.see(OVER)
            assert not saved_seats()

            host.pick(OVER)
            host.pick("Rematch")
            host.see("Waiting for the table")
            friend.see("龍 offers a rematch")
            friend.pick(OVER)
            friend.pick("Rematch")
            friend.see("Your hand(?s:.*)r resign")
            host.see("Secret goal(?s:.*)r resign")


@pytest.mark.slow
def test_everyone_sees_the_clocks_and_who_is_out(server):
    table = ["--friends=1", "--players=3", "--bot=random", "--bank=1h"]
    with Console("--server", server, *QUICK, *table) as host:
        code = re.search(r"code (\S+)", host.see("with the code"))[1]
        with Console("--server", server, "--pace=0", "--join", "ABCD-2345") as friend:
            assert "What name" not in friend.see("No seat has this code(?s:.*)")
            friend.see("ABCD-2345_")
            friend.press("\x7f" * 9, code, ENTER)
            friend.see("What name")
            friend.press("Bo", ENTER)
            for console in (host, friend):
                console.see(r"►Ada 59:\d\d +Bo 1:00:00")
            friend.press("r")
            friend.pick("Yes, resign")
            assert "r resign" not in friend.see(r"You are out \(resigned\)")
            host.see(r"×Bo Resigned(?s:.*)× Resigned: Bo")


@pytest.mark.slow
def test_a_friend_whose_table_is_cleared_is_told_and_keeps_no_dead_seat(server, tmp_path):
    with Console("--server", server, *QUICK, "--friends=2", env={"DELVE_DATA_DIR": str(tmp_path)}) as host:
        code = re.search(r"code (\S+)", host.see("with the code"))[1]
        with Console("--server", server, "--name=Bo", "--join", code) as friend:
            friend.see("Seat 2: Bo")
            host.press("r")
            host.pick("Yes, give it up")
            friend.see("cannot go on(?s:.*)► 2 Forget it")
            assert "saved" not in friend.leave(f"2{ENTER}")
    assert not saved_seats()


@pytest.mark.slow
def test_a_position_looks_the_same_when_played_to_taken_back_to_and_resumed(server):
    with Console("--server", server, *QUICK, *SOLO) as console:
        console.move()
        moving = console.see_connected(MY_TURN)
        assert re.search(r"► +1 Move.* and fight", moving)
        console.move()
        after = console.see_connected(f"attack +\\[(?s:.*){MY_TURN}")
        console.press_slowly("u", 0, 0.03)
        assert board_of(console.see_connected(f"takes back(?s:.*){MY_TURN}")) == board_of(moving)
        console.move()
        assert console.see_connected(MY_TURN) == after
        console.leave()
    with Console("--server", server, *QUICK, "--resume") as console:
        assert console.see_connected(MY_TURN) == after


@pytest.mark.slow
def test_a_server_that_falls_silent_is_shown_as_lost_and_the_move_is_made_when_it_is_back(tmp_path):
    with (
        serving("--no-web", "--thinkers=1", f"--tables={tmp_path}") as (target, running),
        Console("--server", target, *QUICK, *SOLO) as console,
    ):
        console.see(MY_TURN)
        running.process.send_signal(signal.SIGSTOP)
        console.see(f"connection is lost(?s:.*){MY_TURN}")
        console.press("2", ENTER)
        console.see("Waiting for the server")
        running.process.send_signal(signal.SIGCONT)
        console.see(r"\A Uncharted(?s:.*)Dwarf takes a turn")


@pytest.mark.slow
def test_a_host_who_gives_up_waiting_is_back_at_the_menus_with_nothing_saved(server):
    with Console("--server", server, *QUICK) as console:
        for words in ("Dungeon of Fortune", "Play with", "a friend", "Start the game"):
            console.pick(words)
        code = re.search(r"code (\S+)", console.see("with the code"))[1]
        console.press("r")
        console.pick("Yes, give it up")
        console.pick("Join a friend's table")
        console.see("What is the code")
        console.press(code, ENTER)
        console.see(rf"{code}_(?s:.*)No seat has this code")
        console.press(ESCAPE)
        console.see("What will you play")
        assert "saved" not in console.leave()
    assert not saved_seats()


@pytest.mark.slow
def test_the_match_outlives_the_terminal_its_server_and_a_bot_of_ones_own(tmp_path):
    bot = f"{make_bot(tmp_path / 'mine')}:fault=once,mark={tmp_path / 'died'}"
    with Console(*QUICK, "--bot", f"mine={bot}", "--seed=1") as first:
        first.move(2)
        before = first.see_connected(f"Delve 2(?s:.*){MY_TURN}")
        assert (tmp_path / "died").exists()
        assert [path.stat().st_mode & 0o777 for path in saved_seats()] == [0o600]

        with Console(*QUICK) as second:
            second.see("What will you play")  # A seat that is in use is not offered.
            first.process.kill()
            wait_for(lambda: not marked(first.mark))
            with Console(*QUICK) as third:
                third.pick("Resume Dungeon of Fortune with mine")
                assert board_of(third.see_connected(MY_TURN)) == board_of(before)
                children = psutil.Process(second.process.pid).children(recursive=True)
                (server,) = (child for child in children if child.cmdline()[1:5] == SERVE)
                server.send_signal(signal.SIGKILL)
                third.move(2)
                third.see(f"Delve 3(?s:.*){MY_TURN}")
                third.hang_up()
                wait_for(lambda: third.process.poll() is not None and not marked(third.mark))
            second.leave("\x03", status=130)
            wait_for(lambda: not marked(second.mark))
    assert len(saved_seats()) == 1
