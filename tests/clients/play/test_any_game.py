"""`delve play` with games that it knows nothing about."""

import re

import pytest

from delve_games import Replay
from delve_games.playback import verify
from tests.clients.games import ENVELOPES, NOUGHTS
from tests.clients.play.console import ENTER, Console
from tests.games.tiny.registration import FOLDER
from tests.support import delve, serving


@pytest.mark.slow
def test_a_game_in_a_folder_gets_a_server_of_its_own_and_is_resumed_there(tmp_path):
    flags = "play", "--name=Ada", "--game", NOUGHTS, "--bot=random", "--seed=3"
    left = delve(*flags, input="?\nh\nC3\n")
    assert "Get three of your marks in a line." in left.stdout
    assert re.search(
        r"to win, the best(?s:.*)Ada: c3\.(?s:.*)\n  a b c\n1 .*\n2 .*\n3 . . [XO]\n", left.stdout
    )
    assert "is saved" in left.stderr

    resumed = delve("play", "--resume", "--replay", tmp_path / "m.json", input="1\n" * 9)
    assert "At each tenth of the match" in resumed.stdout
    verify(replay := Replay.read(tmp_path / "m.json"))
    assert 8 in replay.actions[:2]
    assert replay.configuration.opening == 0


@pytest.mark.slow
def test_a_game_with_messages_of_its_own_draws_its_board_where_it_is_not_installed(tmp_path):
    installed, replay = {"PYTHONPATH": str(FOLDER)}, tmp_path / "m.json"
    with serving("--game=tiny", "--no-web", f"--tables={tmp_path}", env=installed) as (server, _):
        flags = "--name=Ada", "--game=tiny", "--bot=random", "--seed=3", "--option=hands=1"
        played = delve("play", "--server", server, *flags, "--replay", replay, input="1\n")
    assert re.search(r"Dice: (\d -|- \d) -\n(?s:.*)Stay or fold", played.stdout)
    assert re.search(r"Dice: \d \d -\n", delve("replay", replay, env=installed).stdout)


@pytest.mark.slow
def test_the_screen_copes_with_a_game_that_is_large_cannot_be_searched_or_fails(tmp_path):
    with serving(f"--game={ENVELOPES}", f"--game={NOUGHTS}", "--no-web", f"--tables={tmp_path}") as (
        server,
        _,
    ):
        flags = "--server", server, "--name=Ada", "--game=envelopes", "--pace=0"
        assert "cannot be searched" in delve("play", *flags, "--level=hard", status=2).stderr
        with Console(*flags) as console:
            screen = console.see(r"Your sum is(?s:.*)more lines\. Press b(?s:.*)Bid 1000(?s:.*)q quit")
            assert "<i>[bold]\ufffd[2J" in screen
            assert "h hint" not in screen
            console.press(str(int(re.search(r"sum is (\d+)", screen)[1]) - 999), ENTER)
            console.see(r"Ada, 0\.5 points")
            console.pick("Go on")
            assert "chance" not in console.see("What now")
            console.leave()
        with Console(*flags, "--game=noughts", "--bot=random", "--option=extra=mistake") as console:
            while "abandoned" not in (screen := console.see("h hint|abandoned")):
                console.press("1", ENTER)
                console.until_changed(screen)
            console.pick("Go on")
            assert "Save the replay" not in console.see("What now")
            assert "no third mark" in console.leave()
