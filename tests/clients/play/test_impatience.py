"""Whole games at a real pseudo-terminal, by a player who doubles, holds and taps keys."""

import random
import re

import pytest

from delve_games import Playthrough, Replay
from tests.clients.play.console import ENTER, MY_TURN, OVER, Console
from tests.support import released_set

ROW = re.compile(r"^(?:[ !][ ►] +(\d) |(\d)\. )(\S.*?)(?:  | \(|…|$)", re.MULTILINE)
RELEASED = f"--components={released_set('uncharted')}"
MAP_ROWS = ("Pick a square", "Move to another square")


def fumble(console, rng):
    """Follows an answer's Enter with keys that mean nothing."""
    if (habit := rng.random()) < 0.5:
        console.press_slowly(ENTER, rng.uniform(0.03, 0.1))
    elif habit < 0.6:
        # The first two repeats are one write, so that a pause of this process cannot part them.
        console.press_slowly(ENTER * 2, 0.4)
        console.press_slowly(ENTER, *[0.02] * 7)
    elif habit < 0.8:
        console.press_slowly(" ", *[0.03] * 4)


def check_against(meant, replay):
    """Checks that each of Ada's actions is the row that she meant, or the second of a pair that she meant."""
    configuration, meant = replay.configuration, list(meant)
    match, second = Playthrough(configuration, replay.seed), None
    for action in replay.actions:
        is_second, second = action == second, None
        if replay.players[match.mover] == "Ada" and not is_second:
            prompt = configuration.prompt(match.state, replay.players)
            pairs = [pair for pair in prompt.combinations if pair.title == meant[0]]
            titles = [choice.title for choice in prompt.choices if choice.action == action]
            assert action == pairs[0].first_action if pairs else titles[0].startswith(meant[0])
            second = pairs[0].second_action if pairs else None
            del meant[0]
        match.apply(action)
    assert (meant, replay.departures) == ([], ())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "asking", "over"),
    [
        (["--seed=1401", "--bot=greedy", "--pace=0.01s"], f"{MY_TURN}.*\\Z", OVER),
        (
            ["--seed=1402", "--game=uncharted", "--players=1", "--option=zones=2", "--plain", RELEASED],
            r"h hint.*:\s*\Z",
            "1. Leave",
        ),
    ],
    ids=["screen", "plain"],
)
def test_every_move_of_a_whole_game_is_the_one_that_was_meant(server, tmp_path, table, asking, over):
    rng, meant = random.Random(1), []
    with Console(
        "--server", server, "--name=Ada", *table, "--replay", tmp_path / "m.json", columns=200
    ) as console:
        while over not in (asked := console.see(f"{asking}|{over}")):
            rows = {a or b: title for a, b, title in ROW.findall(re.split(r"\n── |\n(?=1\. )", asked)[-1])}
            number = rng.choice(
                [n for n in ("1", "1", "2") if n in rows and not rows[n].startswith(MAP_ROWS)]
            )
            meant.append(rows[number])
            console.press(number, ENTER)
            fumble(console, rng)
            console.until_changed(asked)
    assert len(meant) > 20
    check_against(meant, Replay.read(tmp_path / "m.json"))
