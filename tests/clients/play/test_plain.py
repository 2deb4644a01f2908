"""`delve play --plain`, as a script or a screen reader meets it, and the mistakes that a person can make."""

import json
import re

import pytest

from delve_games import Replay
from delve_games.playback import verify
from delve_hub.league import League
from delve_hub.lobby.folder import data_folder
from delve_hub.lobby.store import Store
from delve_server.refusals import UnavailableError
from tests.clients.play.console import Console
from tests.hub.lobby.client import lobby_here
from tests.support import delve, make_bot, make_certificate, released_set, serving


def play(server, *words, answers="", **options):
    return delve("play", "--server", server, "--name=Ada", *words, input=answers, **options)


def prompts(text):
    return re.findall(r"^(?:\d+\. .*\n)+Choose", text, re.MULTILINE)


@pytest.mark.slow
def test_a_script_plays_a_whole_game_and_wrong_answers_only_ask_again(server, tmp_path):
    wrong = "0\n3\n-1\nseek\n²\n\x1b[2J\n" + "9" * 4096 + "1\n"
    flags = ["--bot=random", "--seed=1", "--character=wizard", "--replay", tmp_path / "m.json"]
    done = play(server, *flags, answers=wrong + "b\n" + "2\n" + "1\n" * 1000)
    assert done.stdout.count("That is not one of the choices.") == 7
    assert "You (Ada), the Wizard, level 1" in done.stdout
    assert re.search(r"wins?[.!]\n.*\.\n1\. .*points(?s:.*)At each tenth of the match: \d+%", done.stdout)
    assert (done.stdout + done.stderr).replace("\n", "").isprintable()
    assert done.stdout.isascii()
    verify(replay := Replay.read(tmp_path / "m.json"))
    assert replay.actions[0] == replay.configuration.labels.index("stash treasure")


@pytest.mark.slow
def test_the_end_of_input_leaves_the_match_saved_and_it_goes_on_at_the_same_choice(server):
    table = ["--game=uncharted", "--players=1", "--seed=4", "--components", released_set("uncharted")]
    left = play(server, *table, answers="1\n")
    assert "is saved" in left.stderr
    assert re.search(r"Barbarian is at \(0, 0\), facing north.\n.* is \d north", left.stdout)
    (seat,) = (data_folder() / "seats").iterdir()
    newer, damaged = seat.with_name("newer.json"), seat.with_name("damaged.json")
    newer.write_text(text := json.dumps(json.loads(seat.read_text()) | {"format": 2}))
    damaged.write_text("[")

    another = re.findall(r"(\d+)\. Move to another square", left.stdout)[-1]
    resumed = play(server, answers=f"\n{another}\n1\nr\n2\n").stdout
    assert "newer.json is from a newer version" in resumed
    assert "damaged.json is damaged" in resumed
    assert prompts(resumed)[1] == prompts(left.stdout)[-1]
    assert re.search(
        r"Which square(?s:.*)Moves \d square(?s:.*)Ada resigns(?s:.*)Ada loses\.\nAda resigned", resumed
    )
    assert (seat.exists(), newer.read_text()) == (False, text)


def test_a_script_takes_back_a_move_and_meets_the_same_card(server):
    output = play(server, "--bot=random", "--seed=1403", answers="1\nu\n1\n").stdout
    assert output.index("Not rated: ") < output.index("Choose")
    before, after = output.split("Ada takes back a choice.")
    assert (
        re.findall("Ada (?:finds|meets|sees).*", before)
        == re.findall("Ada (?:finds|meets|sees).*", after)
        != []
    )
    assert prompts(before) == prompts(after)


@pytest.mark.slow
def test_options_are_menus_and_a_wrong_one_is_marked_until_it_is_mended(server):
    options, scrolls, characters, start = 6, 1, 2, 1
    toggle_a_character = [options, characters, 1, 13]
    answers = [1, *toggle_a_character, 3, start, *toggle_a_character, scrolls, 1, 3, start]
    output = play(server, answers="".join(f"{answer}\n" for answer in answers)).stdout
    assert "2. Characters (Warning: Name 2 different characters" in output
    assert re.search(r"Options \(Warning(?s:.*)cannot start(?s:.*)Scrolls: on(?s:.*)Seek glory", output)


@pytest.mark.slow
def test_a_bot_of_ones_own_takes_its_seat_again_in_the_next_match(server, tmp_path):
    resign, play_again, stash = "r\n2\n", "2\n", "2\n"
    output = play(
        server, "--bot", make_bot(tmp_path / "mine", "first"), answers=resign + play_again + stash
    ).stdout
    assert re.search(r"mine wins(?s:.*)2\. Play again(?s:.*)Delve 1(?s:.*)mine (finds|meets|sees)", output)


@pytest.mark.slow
def test_at_a_terminal_it_writes_no_control_code(server):
    with Console("--server", server, "--plain", "--name=Ada", "--bot=random") as console:
        console.see("Choose 1 to 2")
        console.leave("\x04")
    assert console.written.decode().replace("\r\n", "").isprintable()


@pytest.mark.slow
def test_whoever_waits_for_a_friend_can_give_up(server):
    with Console("--server", server, "--plain", "--name=Ada", "--friends=1") as console:
        console.see("--join")
        console.press("x\n")
        console.see("While you wait: .*r resign")
        console.press("r\n")
        console.see("Give up your seat")
        console.leave("2\n")
    assert not list((data_folder() / "seats").iterdir())


@pytest.mark.slow
def test_a_server_that_cannot_store_a_table_says_so(tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise UnavailableError("The server cannot store its tables.")

    monkeypatch.setattr(Store, "put", fail)
    with lobby_here(tmp_path) as visitor:
        assert "cannot store its tables" in play(visitor.target, "--bot=random", status=1).stderr


@pytest.mark.slow
def test_a_match_that_the_server_has_lost_can_be_forgotten(server):
    (seats := data_folder() / "seats").mkdir(parents=True)
    play(server, "--friends=0", "--bot=random")
    (seat,) = seats.iterdir()
    seat.write_text(json.dumps(json.loads(seat.read_text()) | {"table": "0" * 24}))
    assert re.search("cannot go on(?s:.*)What will you play", play(server, answers="\n\n").stdout)
    assert not seat.exists()


@pytest.mark.slow
def test_a_bot_that_cannot_be_built_is_explained_and_leaves_no_match(server, tmp_path):
    bot = make_bot(tmp_path / "mine", build="printf 'no \\033[2Jcompiler'; exit 3")
    done = play(server, "--bot", bot, status=1)
    assert re.search("mine cannot be built(?s:.*)no compiler", done.stderr)
    assert "is saved" not in done.stderr
    assert not list((data_folder() / "seats").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--name", "\x1b[2JEve"], "printable characters"),
        (["--join=ABCD-2345", "--game=fortune"], "Choose one of"),
        (["--join=ABCD-2345"], "code"),
        (["--resume"], "no match to resume"),
        (["--character=Nite"], "There is no character 'Nite'"),
    ],
)
def test_a_mistake_is_explained(server, words, complaint):
    done = play(server, *words, status=2)
    assert complaint in done.stderr
    assert "\x1b" not in done.stderr


@pytest.mark.slow
def test_a_table_with_a_clock_and_a_bot_of_ones_own_is_set_over_tls_with_a_token(tmp_path):
    (certificate, key), token = make_certificate(tmp_path), "a-token-for-this-test"
    (tmp_path / "tokens").write_text(token)
    flags = ["--tls-cert", certificate, "--tls-key", key, "--tokens", tmp_path / "tokens"]
    with serving(*flags, "--thinkers=1", "--no-web") as (target, _):
        assert "needs a token" in play(target, "--ca", certificate, "--level=hard", status=2).stderr
        table = ["--bot", f"mine={make_bot(tmp_path / 'mine')}:fault=print", "--move-time=1h", "--seed=1"]
        output = play(target, "--ca", certificate, "--token", token, *table, answers="2\n").stdout
        assert re.search(r"Ada: (1:00:00|59:\d\d) left(?s:.*)mine (finds|meets|sees)", output)
        assert f"What mine prints goes to {(log := data_folder() / 'logs' / 'mine.log')}." in output
        assert "x" * 1000 in log.read_text()
        assert "Seek glory" in delve("play", "--resume", input="").stdout


@pytest.mark.slow
def test_a_league_bot_is_challenged_from_the_menus_and_the_person_is_rated(tmp_path):
    League.create(tmp_path / "league", games=["fortune"]).db.close()
    with serving("--league", tmp_path / "league", "--workers=1", "--thinkers=1", "--no-web") as (
        target,
        running,
    ):
        output = play(target, answers="\n3\n6\n\nh\nr\n2\n").stdout
        running.process.terminate()
        running.process.wait()
    assert re.search(r"6\. greedy \(Dungeon of Fortune, 2 seats: (?s:.*)Rated on (?s:.*)Seek glory", output)
    assert "That is not one of the choices." in output
    assert "h hint" not in output
    assert re.search(r"Your rating on Dungeon of Fortune, 2 seats: .*after 1 match\.", output)
