"""How ladders are labelled, and how matches are listed."""

from delve_clients.league.display import show_matches
from delve_hub.league import League, results
from delve_hub.league.versions import GREEDY
from tests.hub.league.builders import admitted, played, record


def listed(league, of=None, **filters):
    return results.list_matches(league, of=of, ladder=None, before=100, most=100, **filters)


def test_two_ladders_for_one_game_and_number_of_seats_have_different_labels(league):
    with (league.folder / "league.toml").open("a") as rules:
        rules.write('[[ladder]]\nname = "scrolls"\ngame = "fortune"\noptions = { scrolls = true }\n')
    assert [ladder.message().label for ladder in League(league.folder).ladders] == [
        "Dungeon of Fortune, 2 seats",
        "Dungeon of Fortune, 3 seats",
        "scrolls (Dungeon of Fortune, 2 seats)",
    ]


def test_a_loss_is_a_match_in_which_another_bot_finished_ahead(league):
    ann, bob = admitted(league, "ann"), admitted(league, "bob")
    (won,) = played(ann, bob)
    tied = won._replace(seats=[seat._replace(rank=1) for seat in won.seats])
    record(league, won, tied, *played(bob, ann))
    record(league, *played(GREEDY, ann, GREEDY), *played(ann, GREEDY, GREEDY))
    losses = {bot: [m.id for m in listed(league, [bot], only_losses=True)] for bot in (ann, bob, GREEDY)}
    assert losses == {ann: [4, 3], bob: [1], GREEDY: [5]}
    assert [seat.won for seat in listed(league)[0].seats] == [True, False, False]


def test_the_terminal_marks_the_matches_of_the_finals(league, capsys):
    ann = admitted(league, "ann")
    record(league, *played(ann, GREEDY))
    record(league, *played(GREEDY, ann), in_finals=True)
    show_matches(listed(league))
    rows = [line for line in capsys.readouterr().out.splitlines() if "fortune-2" in line]
    assert ["(finals)" in row for row in rows] == [True, False]
