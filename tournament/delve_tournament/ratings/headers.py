"""The headers that published results use for each role. All are written as `column_name` gives them."""

from __future__ import annotations

import functools
from collections.abc import Iterator

Pair = tuple[str, str]

MATCH_IDS = ("match", "matchid", "gameid", "raceid", "heatid", "matchnumber", "matchno", "gamenumber")
"""Each of these tells a match from every other."""
MATCH_PARTS = (
    *("game", "race", "racename", "heat", "table", "event", "eventid", "contest", "contestid"),
    *("round", "stage", "grandprix", "track", "episode", "episodeid", "date"),
)
"""One of these does so only if the file has no other, since heat 1 may be run at every event."""
PLAYERS = (
    *("player", "playername", "driver", "drivername", "bot", "agent", "competitor", "athlete", "participant"),
    *("rider", "horse", "model", "name", "username", "playerid", "driverid", "team", "teamname", "teamid"),
)
RANKS = ("rank", "position", "place", "pos", "placement", "placing", "finish", "finishingposition")
POINTS = ("points", "pts", "score", "finalscore", "victorypoints", "vp", "reward")
RESULTS = ("result", "outcome", "ftr", "res", "ft", "fulltime", "score", "finalscore")
WINNERS = ("winner", "winnername", "winningteam", "winnerid", "wonby", "victor")
DRAWS = ("draw", "tie", "isdraw", "istie", "drawn", "tied")
RANKING_POINTS = ("wpts", "lpts")
"""In tables of tennis these are the players' standings, and not the score."""

_SEATS = (
    *(("1", "2"), ("home", "away"), ("home", "visitor"), ("home", "visiting"), ("white", "black")),
    *(("a", "b"), ("one", "two"), ("first", "second"), ("red", "blue"), ("r", "b"), ("left", "right")),
)
_OUTCOMES = (("winner", "loser"), ("winning", "losing"), ("w", "l"))
_NOUNS = ("player", "team", "model", "bot", "agent", "engine", "fighter", "side", "club", "p", "")
_SCORES = ("score", "goals", "goal", "points", "pts", "runs")
_COLOURS = {("r", "b"): ("red", "blue")}


@functools.cache
def player_pairs() -> list[Pair]:
    """Returns the headers of the first and the second seat's player, the likeliest first."""
    return list(_pairs(_SEATS))


@functools.cache
def winner_pairs() -> list[Pair]:
    """Returns the headers of the winner and the loser, the likeliest first."""
    return list(_pairs(_OUTCOMES))


def score_pairs(players: Pair) -> Iterator[Pair]:
    """Yields the headers of these players' scores, in the players' own order."""
    bare = (_without_ending(players[0]), _without_ending(players[1]))
    words = [players, bare, *_side_words(players)]
    for noun in _SCORES:
        for first, second in words:
            yield first + noun, second + noun
            yield noun + first, noun + second
    for first, second in words:
        yield f"ft{first}g", f"ft{second}g"  # Full-time goals.
        yield f"{first}g", f"{second}g"


def winner_words(players: Pair) -> dict[str, float]:
    """Returns the words that name a side as the winner, each with the first player's score."""
    scores: dict[str, float] = {}
    for first, second in [("1", "2"), ("player1", "player2"), *_side_words(players), players]:
        for ending in ("", "win", "wins", "won"):
            scores |= {first + ending: 1.0, second + ending: 0.0}
    return scores


def _side_words(players: Pair) -> list[Pair]:
    """Returns the words by which two headers differ, such as home and away, and their initials."""
    for sides in (*_SEATS, *_OUTCOMES):
        for first, second in (sides, (sides[1], sides[0])):
            starts = (at for at in range(len(players[0])) if players[0].startswith(first, at))
            if any(players[0][:at] + second + players[0][at + len(first) :] == players[1] for at in starts):
                words = [(first, second), _COLOURS.get((first, second), (first, second))]
                initials = first[0], second[0]
                return (
                    words if first[0] == second[0] or "t" in initials else [*words, initials]
                )  # T is a tie.
    return []


def _without_ending(header: str) -> str:
    return header.removesuffix("name").removesuffix("id")


def _pairs(sides: tuple[Pair, ...]) -> Iterator[Pair]:
    for ending in ("", "name", "id"):
        for noun in _NOUNS:
            for first, second in sides:
                # Alone, these head other things: betting odds, counts of wins, and parts of a name.
                if noun or not (len(first) == 1 or first == "first"):
                    yield first + noun + ending, second + noun + ending
                    yield noun + first + ending, noun + second + ending
                    yield noun + ending + first, noun + ending + second
