"""Hints, mistakes and the chances of winning."""

import json
import random

import pytest

from benchmarks.calibration import bin_means, stated_and_won
from delve_arena.v1.lobby_pb2 import AnalyseResponse, GetHintResponse
from delve_bots.analysis import Analyst, analyse
from delve_bots.learned.game_settings import settings_for
from delve_games import Playthrough, Replay, load_game, playback
from delve_games.compiled.kernel import match_rng
from delve_games.results import Departure, Forfeit, rank_seats
from delve_games.uncharted.records import State
from delve_hub import advice


def played(configuration, decisions=None):
    match, rng = Playthrough(configuration, 3), match_rng(3)
    while not match.over and len(match.actions) != decisions:
        match.apply(configuration.kernel.playout_action(match.state, rng))
    return match


def resigned(match, *departures):
    configuration, seats = match.configuration, range(match.configuration.seats)
    outcome = [1.0] * len(seats), [0] * len(seats)
    payoffs, points = configuration.kernel.outcome(match.state) if match.over else outcome
    ranks = rank_seats(payoffs, [seat in [left for _, left in departures] for seat in seats]).tolist()
    left = tuple(Departure(decision, seat, Forfeit.RESIGNED) for decision, seat in departures)
    replay = Replay(configuration, 3, tuple("ABC"[: len(seats)]), tuple(match.actions), left, ranks, points)
    playback.verify(replay)
    return replay


@pytest.mark.parametrize(("game", "seats"), [("fortune", 3), ("uncharted", 2)])
def test_a_mistake_agrees_with_the_hint_the_graph_and_the_prompt_at_its_position(game, seats):
    configuration, dice = load_game(game).configure(seats), random.Random(1)
    match, states = Playthrough(configuration, 3), []
    while len(match.actions) < 14:
        states.append(match.state.copy())
        match.apply(dice.choice(match.legal_actions()))
    replay = resigned(match, *((14, seat) for seat in range(1, seats)))
    analysis = AnalyseResponse.FromString(advice.analysis(replay.dumps()))
    assert analysis.mistakes
    for mistake in analysis.mistakes[:3]:
        state = states[mistake.decision]
        position = (
            json.dumps(configuration.to_json()),
            configuration.kernel.observe(state, mistake.seat).tobytes(),
        )
        hint = GetHintResponse.FromString(advice.hint(*position, mistake.decision)).actions
        rated = {each.action: each for each in hint}
        best, played = hint[0], rated[replay.actions[mistake.decision]]
        assert best.win_chance == max(each.win_chance for each in hint) == mistake.better_chance
        assert analysis.chances[mistake.seat].values[mistake.decision] == pytest.approx(best.win_chance)
        assert (mistake.better_action, mistake.better_details) == (best.action, best.details)
        assert (mistake.played_action, mistake.played_details) == (played.action, played.details)
        assert mistake.chance == played.win_chance
        prompt = configuration.prompt(state, replay.players)
        assert (mistake.played, mistake.better) == (
            prompt.name_of(played.action),
            prompt.name_of(best.action),
        )


def test_a_leader_who_resigns_has_no_chance_from_then_on_and_the_winner_ends_with_all_of_it():
    match = played(load_game("fortune").configure(3))
    payoffs, _ = match.configuration.kernel.outcome(match.state)
    leader, when = payoffs.index(max(payoffs)), len(match.actions) - 20
    replay = resigned(match, (when, leader))
    chances = analyse(replay).chances
    assert chances[when - 1][leader] > 0
    assert {position[leader] for position in chances[when:]} == {0}
    assert [sum(position) for position in chances] == pytest.approx([1] * len(chances))
    assert chances[-1] == tuple(float(rank == 1) for rank in replay.ranks)


@pytest.mark.parametrize(
    ("seats", "departures", "ending"), [(2, [(6, 0)], (0, 1)), (3, [(2, 2), (6, 0)], (0, 1, 0))]
)
def test_a_walkover_ends_with_its_result(seats, departures, ending):
    match = played(load_game("fortune").configure(seats), 6)
    assert analyse(resigned(match, *departures)).chances[-1] == ending


def test_a_hint_does_not_count_a_seat_that_has_left_as_a_rival():
    configuration = load_game("fortune").configure(3)
    match = played(configuration, 0)
    position = json.dumps(configuration.to_json()), match.state.tobytes(), 0

    def best_chance(left):
        return GetHintResponse.FromString(advice.hint(*position, left)).actions[0].win_chance

    assert best_chance([]) == pytest.approx(1 / 3, abs=0.08)
    assert best_chance([(match.mover + 1) % 3]) == pytest.approx(1 / 2, abs=0.08)


def test_no_hint_leads_with_an_absurd_move_at_four_seats():
    configuration = load_game("fortune").configure(4)
    analyst, match, tempted = Analyst(configuration), Playthrough(configuration, 3), 0
    for action in played(configuration, 120).actions:
        absurd = [
            a for a in match.legal_actions() if configuration.game.looks_absurd(configuration, match.state, a)
        ]
        if absurd:
            tempted += 1
            assert analyst.rate(match.state, 0, [])[0].action not in absurd
        match.apply(action)
    assert tempted > 10


def test_the_overlords_chance_does_not_depend_on_the_heroes_goal():
    configuration = load_game("uncharted").configure()
    analyst, state, chances = Analyst(configuration), played(configuration, 30).state, []
    for card in range(24):
        State.over(state).goal_card = card
        chances.append(analyst.chances_as_known(state, [], None))
    heroes, overlord = zip(*chances, strict=True)
    assert max(heroes) - min(heroes) > 0.2
    assert len(set(overlord)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seats", [3, 6])
def test_stated_chances_come_true_past_two_sides(seats):
    [rows] = stated_and_won(load_game("fortune").configure(seats), "learned:samples=32", range(15)).values()
    stated, _, won = bin_means(rows).T
    assert stated[-1] > 0.45
    assert abs(stated - won).mean() < 0.03


@pytest.mark.slow
@pytest.mark.parametrize(("counts", "options"), [((2, 3, 5), {}), ((1, 4), {"invisible_overlord": True})])
def test_sharing_the_heroes_changes_no_move_and_no_stated_chance(counts, options):
    """So the calibration that is measured at one seat count holds at the others."""
    stated = []
    for seats in counts:
        configuration = load_game("uncharted").configure(seats, {"zones": 2, **options})
        rows = stated_and_won(configuration, "learned:samples=4,sims=16", range(2))
        stated.append({role: set(map(tuple, found.round(6).tolist())) for role, found in rows.items()})
    assert all(len(found) > 8 for found in stated[0].values())
    assert stated == [stated[0]] * len(counts)


def test_the_overlords_hints_and_graph_state_the_fitted_odds_and_the_heroes_the_networks_own(monkeypatch):
    configuration = load_game("uncharted").configure()
    match = played(configuration, 0)
    while match.mover != 1 or len(match.legal_actions()) == 1:
        match = played(configuration, len(match.actions) + 1)

    def odds():
        analyst = Analyst(configuration)
        best = analyst.rate(analyst.observe(match.state, 1), 0, [])[0]
        chances = (*analyst.chances_as_known(match.state, [], None), best.win_chance)
        return [chance / (1 - chance) for chance in chances]

    factors, fitted = settings_for("uncharted").odds_factors, odds()
    factor = factors["overlord"]
    monkeypatch.delitem(factors, "overlord")
    heroes, overlord, hint = odds()
    assert fitted == pytest.approx([heroes, factor * overlord, factor * hint])
