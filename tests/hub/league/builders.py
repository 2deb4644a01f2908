"""Sets a league up in a line or two."""

import io
import itertools
import json
import time
import zipfile

from delve_arena.v1 import league_pb2 as pb
from delve_hub.league import League, authors, finals, organising, results, versions
from delve_hub.league.job_choice import JobChooser
from delve_hub.league.job_results import record_matches
from delve_hub.league.jobs import by_version, chunk_of
from delve_hub.league.standings import rate, standings
from delve_runner.matches.fixtures import ChunkResult, PlayedMatch, SeatResult
from tests.support import PROGRAMS

_DISTINCT = itertools.count()


def archive(program="moody", **manifest):
    keys = {"run": "python bot.py", **manifest}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as made:
        made.write(PROGRAMS / f"{program}.py", "bot.py")
        made.writestr("bot.toml", "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
        made.writestr("serial", str(next(_DISTINCT)))
    return buffer.getvalue()


def zip_of(files):
    """Returns a zip of these contents, by name. It is not compressed, so they can be searched for."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as made:
        for name, content in files.items():
            made.writestr(name, content)
    return buffer.getvalue()


def with_rules(league, **rules):
    """Rewrites settings at the top of league.toml, and opens the league again."""
    path = league.folder / "league.toml"
    kept = [line for line in path.read_text().splitlines() if line.partition(" ")[0] not in rules]
    path.write_text("\n".join([*(f"{key} = {json.dumps(value)}" for key, value in rules.items()), *kept]))
    return League(league.folder)


def author(league, name):
    """Adds an author, unless there is one of this name, whose token then stays as it is."""
    sql = (
        "SELECT author, authors.name, members.id, token_hash FROM members "
        "JOIN authors ON authors.id = author WHERE authors.name = ?"
    )
    if rows := league.db.rows(sql, name):
        return authors.Author(*rows[0])
    return authors.holder_of(league, authors.issue_token(league, name, new=True).token)


def admitted(league, name, bot="bot", **manifest):
    """Returns the id of a new version that is in play."""
    version = versions.submit(league, author(league, name), bot, archive(**manifest))
    versions.admit(league, version, "", None)
    return version.id


def played(*finishing, times=1):
    """Matches in which these versions finish in this order."""
    seats = [SeatResult(version, rank, 0, 0, 0, 50, 0.01, 0.001) for rank, version in enumerate(finishing, 1)]
    return [PlayedMatch((0, 0, 0), 1, seats, 100, bytes(200))] * times


def record(league, *matches, in_finals=False):
    """Stores matches, and returns their ladder's standings by author."""
    ladder = league.ladder(f"fortune-{len(matches[0].seats)}")
    results.add_matches(league, ladder, matches, in_finals=in_finals)
    return ratings_by_author(league, ladder.name)


def play_the_finals(league, *matches):
    """Closes the season, with these matches in place of those that the finals had planned."""
    organising.close(league, 60)
    finals.advance(league)
    record(league, *matches, in_finals=True)
    league.db.write("DELETE FROM heats")
    finals.freeze(league)


def ratings_by_author(league, name="fortune-2"):
    rate(league, league.ladder(name), in_finals=False)
    lines = standings(league, league.ladder(name)).standings
    return {line.version.author or "greedy": line.rating for line in lines}


def play_a_job(league, repeats=None, seconds=1.0):
    """Does the server's next job, in which the newer upload always wins. Returns whether one was due."""
    if not (job := JobChooser(league, time.monotonic).next_job([], 1)):
        return False
    chunk = chunk_of(job.pairings._replace(repeats=repeats or job.pairings.repeats))
    matches = [match for fixture in chunk.fixtures for match in played(*sorted(fixture.bots, reverse=True))]
    record_matches(league, job, ChunkResult(by_version(matches, job.pairings.members), {}, seconds, 0))
    return True


def final_matches(league):
    while play_a_job(league):
        pass
    assert league.season == pb.SEASON_CLOSED
    return {
        line.version.author: line.rating.matches for line in standings(league, league.ladders[0]).standings
    }
