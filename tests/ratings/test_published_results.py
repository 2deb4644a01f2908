"""Results in the shapes in which they are published. Every name and number here is made up."""

import json
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games.errors import InputError
from delve_tournament import rate
from delve_tournament.ratings import read_results_csv
from tests.ratings.test_results_csv import SAVED_AS, matches
from tests.support import delve

CASES = Path(__file__).parent / "cases"
WIN, DRAW, LOSS = [("Ada", 1), ("Ben", 2)], [("Ada", 1), ("Ben", 1)], [("Ada", 2), ("Ben", 1)]


@pytest.fixture
def write(tmp_path):
    def write(content, name="club.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "elos", "counts", "note"),
    [
        (
            "shape-scores",
            {"Northfield": 1569.6, "Southgate": 1516.3, "Eastham": 1414.1},
            (4, 0),
            "'home_score'",
        ),
        ("shape-winner-loser", {"Ada": 1552.8, "Cleo": 1500.0, "Ben": 1447.2}, (4, 0), "'winner_name'"),
        ("shape-battles", {"gamma": 1590.3, "alpha": 1539.5, "beta": 1370.2}, (4, 0), "'model_a'"),
        ("shape-points", {"Ben": 1583.3, "Cleo": 1506.7, "Ada": 1410.0}, (3, 0), "the most points win"),
        ("race-dnf", {"Ada": 1500.0, "Ben": 1500.0, "Cleo": 1500.0}, (3, 0), "share the last place (2 rows)"),
        ("self-play-row", {"Ada": 1544.4, "Ben": 1455.6}, (3, 1), "Skipped 1 match of self-play"),
    ],
)
def test_each_shape_gives_its_known_ratings_however_it_is_saved(write, name, elos, counts, note):
    ratings = rate(path := CASES / f"{name}.csv")
    assert {each.bot: round(each.elo, 1) for each in ratings.standings} == elos
    assert (ratings.matches, ratings.skipped) == counts
    assert note in " ".join(ratings.notes)
    clean = matches(read_results_csv(path))
    for saved_as, change in SAVED_AS.items():
        assert matches(read_results_csv(write(change(path.read_text())))) == clean, saved_as


def test_winners_and_losers_have_no_seats_but_home_and_away_do():
    with pytest.raises(InputError, match=r"who sat where.*Leave --advantage out"):
        rate(CASES / "shape-winner-loser.csv", advantage=True)
    assert rate(CASES / "shape-scores.csv", advantage=True).advantage.elo > 0


@pytest.mark.parametrize(
    "text",
    [
        "Div,HomeTeam,AwayTeam,FTHG,FTAG,FTR,HS,AS|E,Ada,Ben,2,0,H,1,9|E,Ada,Ben,1,1,D,1,9|E,Ada,Ben,0,3,A,9,1",
        "HomeTeam,AwayTeam,FTHG,FTAG|Ada,Ben,10,9|Ada,Ben,1,1|Ada,Ben,-3,0",
        "visitor,home,vgoal,hgoal|Ben,Ada,0,2|Ben,Ada,1,1|Ben,Ada,3,0",
        "team_home,score_home,score_away,team_away|Ada,2,0,Ben|Ada,1.0,1,Ben|Ada,DNF,0,Ben",
        "Round,Team 1,FT,Team 2|1,Ada,10-2,Ben|2,Ada,1:1,Ben|3,Ada,0 – 3,Ben",
        "White,Black,Result,WhiteElo|Ada,Ben,1-0,9|Ada,Ben,1/2-1/2,9|Ada,Ben,0-1,9",
        "winner,white_id,black_id|white,Ada,Ben|draw,Ada,Ben|black,Ada,Ben",
        "model_a,model_b,winner|Ada,Ben,A|Ada,Ben,tie (bothbad)|Ada,Ben,model_b",
        "R_fighter,B_fighter,Winner|Ada,Ben,Red|Ada,Ben,Draw|Ada,Ben,Blue",
        "team1,team2,toss_winner,result,winner|Ada,Ben,Ben,runs,Ada|Ada,Ben,Ben,tie,Tie|Ada,Ben,Ada,runs,BEN",
        "p1,p2,p1_score,p2_score,winner|Ada,Ben,1,1,Ada|Ada,Ben,1,1,|Ada,Ben,1,2,",
        "player1,player2,result|Ada,Ben,W|Ada,Ben,draw|Ada,Ben,Ben",
        "left,right,result|Ada,Ben,L|Ada,Ben,D|Ada,Ben,R",
        "left,right,result|Ada,Ben,W|Ada,Ben,D|Ada,Ben,L",
        "p1,p2,winner,p1score,p2score|Ada,Ben,Ada,1,0|Ada,Ben,NA,0,0|Ada,Ben,void,2,1|Ada,Ben,,0,1",
    ],
)
def test_a_win_a_draw_and_a_loss_are_read_under_the_usual_headers(write, text):
    assert matches(read_results_csv(write(text.replace("|", "\n")))) == [WIN, DRAW, LOSS]


def test_names_are_preferred_to_ids_and_a_column_can_mark_draws(write):
    text = "winner_id,winner_name,winner_rank,loser_id,loser_name,draw\n1,Ada,5,2,Ben,no\n1,Ada,5,2,Ben,yes\n"
    assert matches(read_results_csv(write(text))) == [WIN, DRAW]


def test_a_winner_and_a_loser_with_equal_scores_have_drawn(write):
    rows = "Ada,Ben,20,3\nAda,Ben,20,20\nAda,Ben,w/o,\n"
    assert matches(read_results_csv(write(f"winner,loser,PtsW,PtsL\n{rows}"))) == [WIN, DRAW, WIN]
    assert matches(read_results_csv(write(f"winner,loser,WPts,LPts\n{rows}"))) == [WIN] * 3


def test_w_is_white_where_b_is_black(write):
    path = write("Black,White,Result\nAda,Ben,B\nAda,Ben,W\n")
    assert matches(read_results_csv(path, {"player1": "Black", "player2": "White"})) == [WIN, LOSS]


def test_a_players_name_comes_before_a_word_for_a_side_or_a_draw(write):
    results = read_results_csv(write("model_a,model_b,winner\nB,A,A\nTie,B,Tie\n"))
    assert results.rank.tolist() == [2, 1, 1, 2]


def test_scores_follow_their_players_when_the_seats_are_given_the_other_way_round():
    usual = read_results_csv(path := CASES / "shape-scores.csv")
    turned = read_results_csv(path, {"player1": "away_team", "player2": "Home Team"})
    assert matches(turned) == [match[::-1] for match in matches(usual)]


def test_matches_to_come_and_self_play_are_skipped_and_told_apart(write):
    rows = "Ada,Ben,1,0\nBen,Ada,1,0\nAda,Cy,NA,NA\nAda,Cy,,\nAda,Ada,2,1\nAda,Cy,postponed,-\n"
    ratings = rate(write(f"home,away,home_score,away_score\n{rows}"))
    assert (ratings.matches, ratings.skipped, len(ratings.standings)) == (2, 4, 2)
    assert "Skipped 3 unfinished matches and 1 match of self-play" in " ".join(ratings.notes)
    by_seat = read_results_csv(write("match,player,rank\n1,Ada,1\n1,Ada,2\n2,Ada,1\n2,Ben,2\n"))
    assert (matches(by_seat), by_seat.skipped, by_seat.self_play) == ([WIN], 1, 1)


def test_those_who_did_not_finish_tie_for_last_and_those_who_did_not_start_are_left_out(write):
    places = {"a": "1st", "b": "T2", "c": "=2", "d": "Ret", "e": "\\N", "f": "DSQ", "g": "DNS"}
    rows = "".join(f"7,{name},{place},0\n" for name, place in places.items())
    results = read_results_csv(write(f"raceId,driverId,position,points\n{rows}8,a,DNF,0\n8,b,DNF,0\n"))
    assert (matches(results), results.skipped) == ([list(zip("abcdef", [1, 2, 2, 3, 3, 3], strict=True))], 1)
    assert "did not start are left out (1 row)" in results.notes[-1]


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=5), st.sampled_from(["", ",.2f", "e"]))
def test_more_points_always_rank_higher(tmp_path_factory, points, style):
    path, cells = tmp_path_factory.getbasetemp() / "points.csv", [format(each, style) for each in points]
    path.write_text("game,name,score\n" + "".join(f'1,p{at},"{cell}"\n' for at, cell in enumerate(cells)))
    values = [float(cell.replace(",", "")) for cell in cells]
    assert read_results_csv(path).rank.tolist() == [1 + len({v for v in values if v > own}) for own in values]


def test_the_fewest_points_win_when_they_are_read_as_ranks():
    ratings = rate(CASES / "shape-points.csv", columns={"rank": "points"})
    assert ratings.standings[0].bot == "Ada"
    assert "most points" not in " ".join(ratings.notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Spieltag 1\n\nTag;Heim;Gast;Tore Heim;Tore Gast\n1;Ada;Ben;2;0\n2;Ben;Ada;1;1\n",
            [WIN, DRAW[::-1]],
        ),
        ("Uno,Dos,Gana\nAda,Ben,Ada\nBen,Ada,Ada\n", [WIN, WIN[::-1]]),
        ("Guest,PTS,Host,PTS\nAda,99,Ben,98\nBen,7,Ada,7\n", [WIN, DRAW[::-1]]),
        ("event,heat,name,place\nMay,1,Ada,1\nMay,1,Ben,2\nJune,1,Ada,2\nJune,1,Ben,1\n", [WIN, LOSS]),
    ],
)
def test_unclear_columns_are_named_with_flags_that_read_them(write, text, expected):
    with pytest.raises(InputError, match=r"Its columns are '(Tag|Uno|Guest|event)', ") as refusal:
        read_results_csv(path := write(text))
    flags = next(line for line in str(refusal.value).splitlines() if line.startswith("  --column"))
    columns = dict(word.split("=") for word in shlex.split(flags)[1::2])
    assert matches(read_results_csv(path, columns)) == expected


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("a,b\n", {"victor": "a"}, "cannot have the role 'victor'"),
        ("a,b\n", {"rank": "a", "loser": "b"}, "rank and loser do not go together"),
        ("a,b\n", {"winner": " "}, "needs the header"),
        ("won,lost\nAda,Ben\n", {"winner": "wonn", "loser": "lost"}, "no column 'wonn'.* mean 'won'"),
        ("won,lost\nAda,Ben\n", {"winner": "won", "loser": "won"}, "cannot be both winner and loser"),
        ("home,away,PTS,PTS\n", {"score1": "PTS", "score2": "4"}, "--column score1=3"),
        (
            "Ada,Ben,1-0\nBen,Ada,1-0\n",
            {"player1": "1", "player2": "2", "result": "3"},
            "looks like a result",
        ),
        ("away,home,result\nAda,Ben,2-1\n", {}, "Its columns are"),
        ("left,right,result\nAda,Ben,L\n", {}, "the result L could name a side"),
        ("match,player,score\n1,a,-2\n1,b,3\n1,c,E\n", {}, "line 4: 'E' is not a score"),
        ("team,W,L\nAda,3,1\nBen,1,3\n", {}, "Its columns are"),
        ("home,away,winner\nAda,Ben,Ada\nAda,Ben,Cy\n", {}, "line 3: the winner 'Cy' is neither"),
        ("home,away,winner\nAda,Ben,1\nAda,Ben,0\n", {}, "line 3: .*--column result="),
        ('match,player,points\n1,a,"1,234"\n1,b,987\n', {}, "line 2: '1,234' could be in thousands"),
        ("match;player;points\n1;a;1.234\n1;b;987\n", {}, "line 2: '1.234' could be in thousands"),
        ("match,player,rank,points\n1,a,1,5\n1,b,2,4\n1,c,x,3\n", {}, "line 4: 'x' is not a rank"),
    ],
)
def test_what_could_be_misread_is_refused(write, text, columns, message):
    with pytest.raises(InputError, match=message):
        read_results_csv(write(text), columns)


def test_the_command_applies_columns_to_the_files_that_have_them(write):
    cup = write("Sieger;Verlierer\nCleo;Ada\n")
    flags = "--column", "winner=Sieger", "--column", "LOSER = Verlierer", "--json"
    ratings = json.loads(delve("rate", cup, CASES / "shape-winner-loser.csv", *flags).stdout)
    assert (ratings["matches"], ratings["standings"][0]["bot"]) == (5, "Cleo")
    with pytest.raises(InputError, match="has no column 'Sieger'"):
        rate(CASES / "shape-winner-loser.csv", columns={"winner": "Sieger"})
