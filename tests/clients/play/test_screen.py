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
from tests.support import make_bot, marked, wait_for

QUICK = ("--pace=0", "--name=Ada")
SERVE = ["-P", "-m", "delve_clients", "serve"]


def saved_seats():
    return list((data_folder() / "seats").iterdir())


def board_of(screen):
    return screen.partition("\n──")[0].splitlines()[:12]


@pytest.mark.slow
def test_a_newcomer_plays_fortune_to_its_end_with_enter_and_learns_from_it(server, tmp_path):
    with Console("--server", server, *QUICK, cwd=tmp_path) as console:
        console.see("What will you play")
        console.press(ENTER)
        console.see(r"► 1 Start the game(?s:.*)Play with +easy")
        console.press(ENTER)
        first = console.see(MY_TURN)
        assert all(words in first for words in ("You (Ada)", "40 of 40", "risk of fleeing", "Satchel"))

        console.press("x", ENTER, "7", ENTER, "?")
        console.see("How to play Dungeon of Fortune")
        console.press(ESCAPE)
        assert console.see(MY_TURN) == first
        console.press("h")
        console.see(r"Seek glory.*\d% to win\n.*Stash treasure.*\d% to win")

        screens = list(iter(lambda: console.move("1"), None))
        assert any(re.search(r"Your card(?s:.*)►\d ", screen) for screen in screens)
        assert re.search(r"0 of 40 tokens(?s:.*)\d×\$1(?s:.*)Ada, \d+ points?", console.see(OVER))
        assert not saved_seats()
        console.press(ENTER)
        console.see(r"Your chance of winning(?s:.*)100% │(?s:.*)Mistake 1: .*\n +Better: (?s:.*)q quit")
        console.pick("See the mistakes")
        count = int(re.search(r"Mistake 1 of (\d)", console.see("Mistake 1 of"))[1])
        for number in range(1, count + 1):
            console.see(f"Supply(?s:.*)Mistake {number} of {count}")
            console.press(ENTER)
        console.pick("Save the replay")
        console.see("which file")
        console.press(ENTER)
        console.see("The replay is in fortune-1.json")
        farewell = console.leave()
        assert termios.tcgetattr(console.master)[3] & termios.ECHO
    verify(replay := Replay.read(tmp_path / "fortune-1.json"))
    assert (replay.players, replay.departures) == (("Ada", "easy"), ())
    assert f"{replay.ranks[0]}. Ada, {replay.points[0]} point" in farewell


@pytest.mark.slow
@pytest.mark.parametrize(
    ("side", "secret", "hidden"),
    [("heroes", "Secret goal", "Your hand"), ("overlord", "Your hand", "Secret goal")],
)
def test_uncharted_is_played_to_its_end_with_only_ones_own_secrets(server, tmp_path, side, secret, hidden):
    table = ["--game=uncharted", "--side", side, "--bot=random", "--seed=4", "--option=zones=2"]
    with Console("--server", server, *QUICK, *table, "--replay", tmp_path / "m.json") as console:
        screens = list(iter(console.move, None))
        console.leave()
    assert all(secret in screen for screen in screens)
    assert hidden.lower() not in console.written.decode().lower()
    verify(replay := Replay.read(tmp_path / "m.json"))
    assert (replay.players.index("Ada"), replay.departures) == (int(side == "overlord"), ())


@pytest.mark.slow
def test_uncharted_is_played_to_its_end_against_the_invisible_overlord(server, tmp_path):
    table = ["--game=uncharted", "--side=together", "--players=1", "--seed=4", "--option=zones=2"]
    with Console("--server", server, *QUICK, *table, "--replay", tmp_path / "m.json") as console:
        screens = list(iter(console.move, None))
        farewell = console.leave()
    assert screens
    assert re.search(r"You lose\. +Ada\s", farewell)
    verify(replay := Replay.read(tmp_path / "m.json"))
    assert (list(replay.players), replay.departures) == (["Ada"], ())


def test_a_square_is_picked_on_the_map_and_a_blow_shows_its_chance_and_its_dice(server):
    with Console("--server", server, *QUICK, "--game=uncharted", "--players=1", "--seed=4") as console:
        console.move()
        console.see(r"○ in reach(?s:.*)Move beside(?s:.*)h hint")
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
        console.see(r"What will you play(?s:.*)\bcode\b")
        assert "saved" not in console.leave()
    assert not saved_seats()


@pytest.mark.slow
def test_the_match_outlives_the_terminal_its_server_and_a_bot_of_ones_own(tmp_path):
    bot = f"{make_bot(tmp_path / 'mine')}:fault=once,mark={tmp_path / 'died'}"
    with Console(*QUICK, "--bot", f"mine={bot}") as first:
        first.move("2")
        before = first.see(f"Delve 2(?s:.*){MY_TURN}")
        assert (tmp_path / "died").exists()
        assert [path.stat().st_mode & 0o777 for path in saved_seats()] == [0o600]

        with Console(*QUICK) as second:
            second.see("What will you play")  # A seat that is in use is not offered.
            first.process.kill()
            wait_for(lambda: not marked(first.mark))
            with Console(*QUICK) as third:
                third.pick("Resume Dungeon of Fortune with mine")
                assert board_of(third.see(MY_TURN)) == board_of(before)
                children = psutil.Process(second.process.pid).children(recursive=True)
                (server,) = (child for child in children if child.cmdline()[1:5] == SERVE)
                server.send_signal(signal.SIGKILL)
                third.move("2")
                third.see(f"Delve 3(?s:.*){MY_TURN}")
                third.hang_up()
                wait_for(lambda: third.process.poll() is not None and not marked(third.mark))
            second.leave("\x03", status=130)
            wait_for(lambda: not marked(second.mark))
    assert len(saved_seats()) == 1
