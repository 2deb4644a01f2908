"""What a table will be like, and whether it is rated, is told truly before it is set."""

import grpc
import pytest

from delve_hub.league import League
from delve_hub.league.rules import RULES
from tests.hub.lobby.client import FRIEND, RANDOM, Seat, league_bot, lobby_here, quick
from tests.server.remote import refused

GREEDY = league_bot("", "greedy")
SCROLLS = {"scrolls": "true"}


@pytest.fixture(scope="module")
def visitor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("previews") / "league"
    League.create(folder).db.close()
    with (folder / RULES).open("a") as rules:
        rules.write('\n[[ladder]]\ngame = "fortune"\nname = "scrolls"\noptions = { scrolls = true }\n')
    league = League(folder)
    with lobby_here(folder, quick(), league=league) as visitor:
        visitor.person = visitor.call("Register", name="Ada").person_token
        yield visitor
    league.db.close()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "ladder", "rating"),
    [
        ({"guests": [GREEDY]}, "fortune-2", "Rated on the ladder Dungeon of Fortune, 2 seats"),
        ({"guests": [GREEDY], "ladder": "scrolls"}, "scrolls", "Rated on the ladder scrolls"),
        ({"guests": [GREEDY], "options": SCROLLS}, "scrolls", "Rated on the ladder scrolls"),
        ({"guests": [GREEDY], "game": "uncharted"}, "uncharted-2", "Rated"),
        ({"guests": [GREEDY], "game": "uncharted", "options": {"zones": "2"}}, "", "no ladder has"),
        ({"guests": [GREEDY, GREEDY]}, "", "no ladder has"),
        ({"guests": [GREEDY], "seed": "1"}, "", "chosen the seed"),
        ({"guests": [GREEDY], "character": "Rogue"}, "", "chosen your character"),
        ({"guests": [FRIEND]}, "", "league's bots alone"),
    ],
)
def test_a_preview_and_the_table_agree_on_the_ladder(visitor, fields, ladder, rating):
    preview = visitor.call("PreviewTable", table=fields, will_register=True)
    table = visitor.call("CreateTable", person_token=visitor.person, **fields).table
    assert (preview.ladder.name, table.ladder, table.rated) == (ladder, preview.ladder, bool(ladder))
    assert rating in preview.rating
    assert preview.HasField("seat") == (not ladder or "game" in fields)
    assert not visitor.call("PreviewTable", table=fields).HasField("ladder")


def test_a_result_and_its_rematch_count_on_the_ladder_that_was_named_and_a_draw_is_final_there(visitor):
    person = visitor.call("Register", name="Bo").person_token
    seat = visitor.host(GREEDY, ladder="scrolls", person_token=person)
    turn = seat.call("GetTurn", wait=True).turn
    seat.call("Act", decision=turn.decision, action=turn.legal_actions[0])
    with refused("FAILED_PRECONDITION", "too late"):
        seat.at_table("TakeBack", decision=turn.decision)
    seat.call("Resign")
    Seat(visitor, seat.at_table("Rematch")).call("Resign")
    ratings = visitor.call("GetPerson", person_token=person).person.ratings
    assert [(rating.ladder, rating.matches) for rating in ratings] == [("scrolls", 2)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setup", "guests", "seating"),
    [
        ("heroes", [RANDOM, FRIEND], "Heroes: you and random. Overlord: your friend."),
        ("overlord", [FRIEND, FRIEND], "Heroes: friend 1 and friend 2. Overlord: you."),
    ],
)
def test_a_preview_says_who_will_be_the_overlord(visitor, setup, guests, seating):
    fields = {"game": "uncharted", "setup": setup, "guests": guests}
    preview, table = visitor.call("PreviewTable", table=fields), visitor.call("CreateTable", **fields).table
    for chair in table.chairs:
        chair.code = ""
    assert (preview.seating, preview.seat, preview.chairs) == (seating, table.seat, table.chairs)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"game": "uncharted", "options": {"invisible_overlord": "true"}}, "options.invisible_overlord"),
        (
            {
                "game": "uncharted",
                "setup": "together",
                "guests": [FRIEND],
                "options": {"Invisible-Overlord": "no"},
            },
            "options.invisible_overlord",
        ),
        ({"game": "uncharted", "options": {"hero_levels": "high"}}, "options.hero_levels"),
        ({"guests": [GREEDY], "ladder": "fortune-2", "options": SCROLLS}, "ladder"),
        ({"guests": [GREEDY], "ladder": "uncharted-2"}, "ladder"),
        ({"guests": [{"bot": "nromal"}]}, "guests"),
        ({"name": "evil\u202ename"}, "name"),
        ({"character": "Rogue", "options": {"characters": "Knight,Rogue"}}, "character"),
        ({"clock": {"increment_seconds": 1}}, "clock"),
        ({"seed": "x"}, "seed"),
    ],
)
def test_a_preview_names_the_field_for_which_the_table_is_refused(visitor, fields, field):
    (problem,) = visitor.call("PreviewTable", table=fields).problems
    with pytest.raises(grpc.RpcError) as refusal:
        visitor.call("CreateTable", **fields)
    assert (problem.field, refusal.value.details().endswith(problem.message)) == (field, True)


@pytest.mark.parametrize("name", ["山田\u3000太郎", "👩\u200d👩\u200d👧", "نیک\u200cبخت"])
def test_names_that_people_have_are_kept(visitor, name):
    host = visitor.host(FRIEND, name=name)
    friend = visitor.join(host.first.chairs[1].code, name=f"{name} B")
    assert [seat.name for seat in friend.first.match.seats] == [name, f"{name} B"]
