"""The jobs of the finals that are still to be played. They are stored, so the finals outlive a restart."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import NamedTuple

from delve_arena.v1 import league_pb2 as pb
from delve_games.durations import format_duration
from delve_games.wording import count_of
from delve_hub.league import versions
from delve_hub.league.finals_plan import PLANNED_JOB_SECONDS, PlannedJob
from delve_hub.league.folder import Ladder, League
from delve_hub.league.pairing import Pairings
from delve_hub.league.worker_report import read_report


class WaitingJob(NamedTuple):
    """A stored job of the finals."""

    id: int
    ladder: Ladder
    pairings: Pairings
    seconds: float
    """The time that it should take."""


def add_jobs(league: League, ladder: Ladder, jobs: Iterable[PlannedJob]) -> None:
    with league.db.transaction() as db:
        for (groups, repeats), seconds in jobs:
            row = ladder.id, json.dumps(groups), repeats, seconds
            db.execute("INSERT INTO heats (ladder, groups, repeats, seconds) VALUES (?, ?, ?, ?)", row)


def waiting_jobs(league: League) -> list[WaitingJob]:
    """Returns the jobs in order, without the groups of any bot that has since left the finals."""
    ladders = {ladder.id: ladder for ladder in league.ladders}
    finalists = {version.id for version in versions.in_play(league, league.finals)}
    jobs = []
    for row in league.db.rows("SELECT * FROM heats ORDER BY id"):
        planned = json.loads(row["groups"])
        if row["ladder"] in ladders and (groups := [tuple(g) for g in planned if finalists.issuperset(g)]):
            seconds = row["seconds"] * len(groups) / len(planned)
            jobs.append(
                WaitingJob(row["id"], ladders[row["ladder"]], Pairings(groups, row["repeats"]), seconds)
            )
    return jobs


def finish_job(league: League, job: int, pairings: Pairings, played: int, seconds: float) -> None:
    """Records that a job has played this many matches. If it ran out of time, the rest wait their turn."""
    done = played / pairings.matches
    with league.db.transaction() as db:
        estimated = done * (league.db.value("SELECT seconds FROM heats WHERE id = ?", job) or 0.0)
        sql = "UPDATE finals_plans SET estimated = estimated + ?, spent = spent + ? WHERE number = ?"
        db.execute(sql, (estimated, seconds, league.finals))
        if rest := pairings.after(played).repeats:
            db.execute(
                "UPDATE heats SET repeats = ?, seconds = seconds - ? WHERE id = ?", (rest, estimated, job)
            )
        else:
            db.execute("DELETE FROM heats WHERE id = ?", [job])


def least_matches(league: League) -> int:
    """Returns the least number of matches for each bot in the present finals, or in those to come."""
    stated = league.db.value("SELECT least_matches FROM finals_plans WHERE number = ?", league.finals)
    return int(stated or league.rules.finals_matches)


def state_least_matches(league: League, least: int) -> None:
    """Stores that number, so that no later change to league.toml reaches these finals."""
    sql = (
        "INSERT INTO finals_plans (number, least_matches) VALUES (?, ?) "
        "ON CONFLICT (number) DO UPDATE SET least_matches = excluded.least_matches"
    )
    league.db.write(sql, league.finals, least)


def worker_count(league: League) -> int:
    """Returns how many workers the league's server has, or last had. It is at least 1."""
    return max(sum(machine.workers for machine in read_report(league).machines), 1)


def progress(league: League) -> pb.FinalsProgress:
    """Returns how far the finals have gone on all ladders. The time left allows for the pace so far."""
    finals, jobs = league.finals, waiting_jobs(league)
    sql = "SELECT coalesce(sum(matches), 0) FROM records WHERE ladder = ? AND finals = ?"
    played = sum(league.db.value(sql, each.id, finals) // each.configuration.seats for each in league.ladders)
    message = pb.FinalsProgress(
        matches_played=played,
        matches_planned=played + sum(job.pairings.matches for job in jobs),
        least_matches=least_matches(league),
    )
    # One imagined job that kept to its estimate stops the first real one from swinging the figure.
    sql = "SELECT (spent + ?1) / (estimated + ?1) FROM finals_plans WHERE number = ?2"
    if (pace := league.db.value(sql, PLANNED_JOB_SECONDS, finals)) is not None:
        message.seconds_left = pace * elapsed_seconds([job.seconds for job in jobs], worker_count(league))
    return message


def describe_progress(message: pb.FinalsProgress) -> str:
    left = f", with about {format_duration(message.seconds_left)} to go" if message.seconds_left else ""
    return (
        f"The finals have played {message.matches_played:,} of {count_of(message.matches_planned, 'match')}"
        f"{left}. Each bot plays at least {message.least_matches:,} on each ladder."
    )


def elapsed_seconds(jobs: list[float], workers: int) -> float:
    """Returns how long jobs of these lengths take when they are shared among the workers."""
    return max([sum(jobs) / workers, *jobs])
