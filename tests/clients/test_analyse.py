"""`delve analyse`, and the same in the report."""

import json
import re
import shlex

import pytest

from delve_bots.analysis import analyse
from delve_clients.report import write_report
from delve_games import InputError, load_game
from delve_games.playthrough import Playthrough
from delve_tournament import analyse_run, read_replays, run_tournament
from tests.support import delve, make_bot

CHESTS = "Spend a companion on chests"


@pytest.mark.slow
def test_a_bot_that_wastes_companions_on_chests_sees_that_at_the_top(tmp_path):
    bots = [make_bot(tmp_path / "spendthrift", "spendthrift"), "greedy"]
    run = run_tournament(bots, rounds=6, seed=1, move_time=60, workers=1, luck=False, out=tmp_path / "a run")
    done = delve("analyse", run.folder, "--bot=spendthrift", "--decisions=250")
    assert re.search(f"It played +Better\n[\\d.% ]+{CHESTS} +Leave the chests\n", done.stdout)
    assert "250/250 decisions" in done.stderr

    played, chance = re.search(r"decision \d+: (.*) \((.*%)\)\. Better: Leave", done.stdout).groups()
    opened = delve(*shlex.split(re.search("To see the first: (.*)", done.stdout)[1])[1:]).stdout
    assert f"{chance}  {played}  (played)" in opened
    again = delve(*shlex.split(re.search("To debug it: (.*)", done.stdout)[1])[1:]).stdout
    assert f": {played}\nThat is what was played" in again

    page = write_report(run.folder, decisions=100).read_text()
    assert re.search('Where each bot loses.*?<h3>spendthrift.*?<th scope="row">(.*?)<', page)[1] == CHESTS


@pytest.mark.slow
def test_judging_every_decision_sums_the_mistakes_of_each_match(talkative_run):
    lost = [
        mistake.better_chance - mistake.chance
        for _, replay in read_replays(talkative_run.folder)
        for mistake in analyse(replay).mistakes
        if replay.players[mistake.seat] == "talker"
    ]
    found = json.loads(delve("analyse", talkative_run.folder, "--bot=talker", "--all", "--json").stdout)
    assert found["loss_per_match"] == pytest.approx(sum(lost) / talkative_run.matches)
    assert sum(group["mistakes"] for group in found["groups"]) == len(lost) > 0
    assert sum(group["share"] for group in found["groups"]) == pytest.approx(1)


def test_a_sample_is_as_large_as_asked_always_the_same_and_scaled_to_a_match(talkative_run):
    losses = analyse_run(talkative_run.folder, "random", decisions=15)
    assert losses == analyse_run(talkative_run.folder, "random", decisions=15)
    moves = next(conduct.moves for conduct in talkative_run.conduct if conduct.bot == "random")
    assert (losses.judged, losses.decisions, losses.matches) == (15, moves, 4)
    small = [group for group in losses.groups if group.mistakes == len(group.examples)]
    assert small
    for group in small:
        assert group.loss_per_match == pytest.approx(
            sum(each.loss for each in group.examples) / 15 * moves / 4
        )


def test_a_misspelt_bot_is_refused_with_a_suggestion(talkative_run):
    with pytest.raises(InputError, match="Did you mean 'talker'"):
        analyse_run(talkative_run.folder, "talkr")


@pytest.mark.parametrize("game", ["fortune", "uncharted"])
def test_a_game_has_few_kinds_of_choice_and_they_name_no_player(game):
    configuration, kinds = load_game(game).configure(), set()
    match = Playthrough(configuration, 1)
    while not match.over and len(match.actions) < 80:
        prompt, legal = configuration.prompt(match.state, ["Ada", "Ada"]), match.legal_actions()
        kinds |= set(map(prompt.kind_of, legal))
        match.apply(legal[len(match.actions) % len(legal)])
    assert 5 < len(kinds) < 30
    assert not any(re.search(r"Ada|\d|\{", kind) for kind in kinds)
