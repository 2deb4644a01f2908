"""Stores and discards the matches behind the marks. All of one ladder's were played on the same clock."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import astuple

from delve_games.errors import InputError
from delve_games.results import score_of
from delve_games.seeds import SEED_BYTES
from delve_games.wording import count_of
from delve_hub.league import audit, marks, results
from delve_hub.league.folder import Ladder, League
from delve_hub.league.rules import RULES
from delve_runner.matches.fixtures import PlayedMatch
from delve_server.clock import Clock

PROBLEM_LENGTH = 2000
_OF_TEAM = "ladder = ?1 AND (?2 ISNULL OR version IN (SELECT id FROM versions WHERE author = ?2))"


def count_of_pair(league: League, ladder: Ladder, bot: int, baseline: int) -> int:
    sql = "SELECT count(*) FROM mark_matches WHERE ladder = ? AND version = ? AND baseline = ?"
    return int(league.db.value(sql, ladder.id, bot, baseline))


def count_of_team(league: League, ladder: Ladder, author: int | None) -> int:
    """Returns the number of matches of all this author's uploads, or with None of every author's."""
    return int(league.db.value(f"SELECT count(*) FROM mark_matches WHERE {_OF_TEAM}", ladder.id, author))


def discard(league: League, ladder: Ladder, author: int | None) -> None:
    """Deletes the matches that `count_of_team` counts."""
    with league.db.transaction() as db:
        if deleted := db.execute(f"DELETE FROM mark_matches WHERE {_OF_TEAM}", (ladder.id, author)).rowcount:
            details = f"discarded {count_of(deleted, 'match')} on {ladder.name}"
            audit.record(league, "marks", details, author=author)


def clock_of(league: League, ladder: Ladder) -> Clock:
    """Returns the clock of the stored matches, or the league's own if there are none."""
    stored = league.db.value("SELECT clock FROM mark_matches WHERE ladder = ? LIMIT 1", ladder.id)
    return Clock(*json.loads(stored)) if stored else league.rules.clock()


def check_clock(league: League, ladder: Ladder) -> None:
    """Raises InputError if the league's clock is no longer that of the stored matches."""
    if (clock := clock_of(league, ladder)) != league.rules.clock():
        raise InputError(
            f"The marks on {ladder.name} were played on another clock: move_time {clock.move:g}s, bank "
            f"{clock.bank:g}s, increment {clock.increment:g}s. Put that back in {league.folder / RULES}, or "
            "play every team's matches on the new clock, with --again and no --team."
        )


def add(league: League, ladder: Ladder, bot: int, baseline: int, played: Sequence[PlayedMatch]) -> None:
    """Stores matches that were played on the league's clock. Raises InputError as `check_clock` does."""
    with league.db.transaction() as db:
        check_clock(league, ladder)  # Another run of the marks may have read other rules.
        for number, match in enumerate(played, start=count_of_pair(league, ladder, bot, baseline) + 1):
            own = match.seats[seat := marks.seat_of(match.seats, bot)]
            row = {
                "ladder": ladder.id,
                "version": bot,
                "baseline": baseline,
                "number": number,
                "time": time.time(),
                "seed": match.seed.to_bytes(SEED_BYTES),
                "seats": results.dump_seats(match.seats),
                "actions": match.actions,
                "score": score_of([each.rank for each in match.seats], seat),
                "luck": own.luck,
                "moves": own.moves,
                "thinking": own.seconds,
                "problem": own.problem and own.problem[:PROBLEM_LENGTH],
                "clock": json.dumps(astuple(league.rules.clock())),
            }
            sql = f"INSERT INTO mark_matches ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            db.execute(sql, list(row.values()))
