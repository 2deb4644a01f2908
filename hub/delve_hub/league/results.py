"""Stores and lists finished matches. They are pruned to a set size, but the tally of results stays."""

from __future__ import annotations

import functools
import json
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from delve_arena.v1 import arena_pb2
from delve_arena.v1 import league_pb2 as pb
from delve_games.game import Configuration
from delve_games.registry import read_configuration
from delve_games.replay import Replay
from delve_games.results import winners
from delve_games.seeds import SEED_BYTES
from delve_games.text_files import MEGABYTE
from delve_hub.league import logs, versions
from delve_hub.league.folder import Ladder, League
from delve_runner.matches.fixtures import BEFORE_ALL, PlayedMatch, SeatResult, as_replay
from delve_server.messages import put_points
from delve_server.refusals import NotFoundError

LOGS_SHARE = 0.25
"""The share of `keep_mb` that logs may take. The matches have the rest."""
EPOCH_RESULTS, EPOCHS = 25_000, 4
"""How many different results end an epoch, and how many epochs a ladder's tally keeps."""
FAULT_SECONDS, MOVE_SECONDS = 1.0, 0.0001
"""About what it costs the harness to restart a bot, and to put a turn to it."""
_ROW_BYTES, _SEAT_BYTES = 80, 12
_FIRST_PLACES = (
    "SELECT 1 FROM json_each(seats) "
    "WHERE json_extract(value, '$[0]') = version AND json_extract(value, '$[1]') = 1"
)


def add_matches(
    league: League, ladder: Ladder, played: Sequence[PlayedMatch], *, in_finals: bool = False
) -> None:
    """Stores matches, and adds them to the tally and the totals. Each seat's `bot` is a version's id."""
    tally: Counter[bytes] = Counter()
    problems: defaultdict[int, str] = defaultdict(str)
    with league.db.transaction() as db:
        finals = league.finals if in_finals else 0
        size = _running_size(league)
        for match in played:
            seats = dump_seats(match.seats)
            size += _ROW_BYTES + _SEAT_BYTES * len(match.seats) + len(seats) + len(match.actions)
            row = ladder.id, finals, time.time(), match.seed.to_bytes(SEED_BYTES), seats, match.actions, size
            number = db.execute("INSERT INTO matches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
            tally[np.array([(seat.bot, seat.rank) for seat in match.seats], "<i4").tobytes()] += 1
            for seat in match.seats:
                db.execute("INSERT OR IGNORE INTO appearances VALUES (?, ?)", (seat.bot, number))
                key, cost = (ladder.id, finals, seat.bot), _cost(league, seat)
                add_to_record(
                    league, key, 1, bool(seat.forfeit), cost, moves=seat.moves, thinking=seat.seconds
                )
                if seat.problem:
                    problems[seat.bot] += f"[delve] Match {number}: {seat.problem}\n"
        _add_to_tally(league, (ladder.id, finals), tally)
        logs.add_logs(league, problems)


def _running_size(league: League) -> int:
    return league.db.value("SELECT running_size FROM matches ORDER BY id DESC LIMIT 1") or 0


def _cost(league: League, seat: SeatResult) -> float:
    lost = FAULT_SECONDS + (league.rules.move_time or league.rules.bank) if seat.forfeit else 0.0
    return seat.seconds + MOVE_SECONDS * seat.moves + lost


def add_to_record(
    league: League,
    key: tuple[int, ...],
    matches: int,
    faults: int,
    seconds: float,
    *,
    moves: int = 0,
    thinking: float = 0.0,
) -> None:
    """Adds one match, or with `matches` at 0 a trial, to the totals of a (ladder, finals, version)."""
    sql = (
        "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, 1, ?, ?) "
        "ON CONFLICT (ladder, finals, version) DO UPDATE SET timed = timed + 1, "
        "matches = matches + excluded.matches, faults = faults + excluded.faults, "
        "seconds = seconds + excluded.seconds, "
        "moves = moves + excluded.moves, thinking = thinking + excluded.thinking"
    )
    league.db.write(sql, *key, matches, faults, seconds, moves, thinking)


def _add_to_tally(league: League, key: tuple[int, int], tally: Counter[bytes]) -> None:
    """Whole epochs are dropped, since dropping rare results would favour those that are common."""
    within = "FROM tallies WHERE ladder = ? AND finals = ?"
    epoch = league.db.value(f"SELECT max(epoch) {within}", *key) or 0
    if league.db.value(f"SELECT count(*) {within} AND epoch = ?", *key, epoch) >= EPOCH_RESULTS:
        epoch += 1
        league.db.write(f"DELETE {within} AND epoch <= ?", *key, epoch - EPOCHS)
    sql = (
        "INSERT INTO tallies VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (ladder, finals, epoch, result) DO UPDATE SET count = count + excluded.count"
    )
    for result, count in tally.items():
        league.db.write(sql, *key, epoch, result, count)


def prune(league: League) -> None:
    room = league.rules.keep_mb * MEGABYTE
    with league.db.transaction() as db:
        sql = "SELECT id FROM matches WHERE running_size > ? ORDER BY id LIMIT 1"
        first_kept = league.db.value(sql, _running_size(league) - room * (1 - LOGS_SHARE)) or 0
        db.execute("DELETE FROM matches WHERE id < ?", [first_kept])
        sql = "DELETE FROM appearances WHERE version IN (SELECT id FROM versions) AND match < ?"
        db.execute(sql, [first_kept])
        logs.prune(league, room * LOGS_SHARE)


def list_matches(
    league: League,
    *,
    of: Sequence[int] | None,
    ladder: Ladder | None,
    before: int,
    most: int,
    only_losses: bool = False,
) -> list[pb.LeagueMatch]:
    """Returns the newest matches, of some versions or of all, with ids under `before`.

    With `only_losses`, it leaves out those in which the version from `of` came first, alone or in a tie.
    """
    on_ladder = f"AND ladder = {ladder.id}" if ladder else ""
    wanted = "SELECT id, ladder, finals, time, seats FROM"
    if of is None:
        sql = f"{wanted} matches WHERE id < ? {on_ladder} ORDER BY id DESC LIMIT ?"
        rows = league.db.rows(sql, before, most)
    else:
        lost = f"AND NOT EXISTS ({_FIRST_PLACES})" if only_losses else ""
        sql = (
            f"{wanted} appearances CROSS JOIN matches ON id = match "
            f"WHERE version = ? AND match < ? {on_ladder} {lost} ORDER BY match DESC LIMIT ?"
        )
        found = {row["id"]: row for version in of for row in league.db.rows(sql, version, before, most)}
        rows = [found[number] for number in sorted(found, reverse=True)[:most]]
    names = {row["id"]: row["name"] for row in league.db.rows("SELECT id, name FROM ladders")}
    seatings = [load_seats(row["seats"]) for row in rows]
    known = {bot: versions.by_id(league, bot) for bot in {seat.bot for seats in seatings for seat in seats}}
    listed = []
    for row, seats in zip(rows, seatings, strict=True):
        match = pb.LeagueMatch(id=row["id"], ladder=names[row["ladder"]], in_finals=row["finals"] > 0)
        listed.append(match)
        match.time.FromMilliseconds(int(row["time"] * 1000))
        sides = range(len(seats))  # On a ladder, each seat is a side.
        wins = winners(sides, [seat.rank for seat in seats], [seat.points for seat in seats])
        for seat, won in zip(seats, wins, strict=True):
            forfeit, name = arena_pb2.Forfeit.ValueType(seat.forfeit), known[seat.bot].label
            put_points(match.seats.add(name=name, rank=seat.rank, forfeit=forfeit, won=won), seat.points)
            match.versions.append(known[seat.bot].message())
    return listed


def replay_of(league: League, number: int) -> Replay:
    sql = "SELECT * FROM matches JOIN ladders ON ladders.id = ladder WHERE matches.id = ?"
    if not (rows := league.db.rows(sql, min(number, (1 << 63) - 1))):
        raise NotFoundError(f"There is no match {number}, or it is so old that it has been pruned.")
    row = rows[0]
    names = {seat.bot: versions.by_id(league, seat.bot).label for seat in load_seats(row["seats"])}
    return stored_replay(row, read_configuration(json.loads(row["configuration"])), names)


def stored_replay(row: sqlite3.Row, configuration: Configuration, names: Mapping[int, str]) -> Replay:
    """Returns the replay of a row that has a match's seed, seats and actions. `names` are by version."""
    seats = load_seats(row["seats"])
    by_seat = [seat._replace(bot=at) for at, seat in enumerate(seats)]
    played = PlayedMatch(BEFORE_ALL, int.from_bytes(row["seed"]), by_seat, 0, row["actions"])
    return as_replay(played, configuration, [names[seat.bot] for seat in seats])


def dump_seats(seats: Sequence[SeatResult]) -> str:
    stored = [[seat.bot, seat.rank, seat.points, seat.forfeit, seat.left_at] for seat in seats]
    return json.dumps(stored, separators=(",", ":"))


def load_seats(text: str) -> list[SeatResult]:
    untimed = functools.partial(SeatResult, moves=0, seconds=0.0, longest=0.0)
    return [
        untimed(bot=bot, rank=rank, points=points, forfeit=forfeit, left_at=left_at)
        for bot, rank, points, forfeit, left_at in json.loads(text)
    ]
