"""A sheet for each team: what was marked, the results, and the replays. It says nothing of any other team."""

from __future__ import annotations

import shutil
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import htpy as h

from delve_clients import phrases
from delve_clients.report.charts import Axis, Range, range_chart
from delve_clients.report.markup import document, html_table, note
from delve_games.errors import InputError
from delve_games.files import replacing
from delve_games.wording import count_of, percent
from delve_hub.league import League
from delve_hub.league.export import plain_name
from delve_hub.league.folder import Ladder
from delve_hub.league.mark_storage import clock_of
from delve_hub.league.marks import Mark, MarkedMatch, Score, Threshold, baselines_on, matches_of
from delve_hub.league.versions import Version

SHEET, REPLAYS = "sheet.html", "replays.zip"
FAULTS_SHOWN = 5

_Played = Sequence[tuple[Version, list[MarkedMatch]]]
"""Each baseline, with a team's matches against it."""


def check_folder(folder: Path) -> None:
    """Raises InputError unless the folder is new, or holds only earlier sheets, which will be replaced."""
    if folder.exists() and not (folder.is_dir() and all(map(_is_sheet, folder.iterdir()))):
        raise InputError(f"{folder} holds something other than the teams' sheets. Give a new folder.")


def _is_sheet(path: Path) -> bool:
    return (
        path.is_dir() and not path.is_symlink() and {file.name for file in path.iterdir()} <= {SHEET, REPLAYS}
    )


def write_sheets(
    league: League, ladder: Ladder, marks: Sequence[Mark], thresholds: Sequence[Threshold], folder: Path
) -> None:
    """Writes a folder for each team, which can be handed to that team as it is."""
    check_folder(folder)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for earlier in list(folder.iterdir()):
        shutil.rmtree(earlier)
    setting = f"{league.rules.name}: {ladder.message().label}, {phrases.clock(clock_of(league, ladder))}."
    for mark in marks:
        (own := folder / f"{plain_name(mark.author.name)}_{mark.author.id}").mkdir()
        body: list[h.Node] = [h.p[setting], _upload(mark), _results(mark, thresholds)]
        if mark.version and mark.scores:
            played = [
                (baseline, list(matches_of(league, ladder, mark.version, baseline)))
                for baseline in baselines_on(league, ladder)
                if baseline.bot in mark.scores
            ]
            _write_replays(own / REPLAYS, played)
            body.append(_matches(played))
        with replacing(own / SHEET) as file:
            file.write(document(f"Marks: {mark.author.name}", body).encode(errors="replace"))


def _upload(mark: Mark) -> Iterator[h.Node]:
    yield h.h2["What was marked"]
    if version := mark.version:
        yield h.p[h.strong[f"{version.bot}, version {version.number}"], f", uploaded at {version.uploaded}."]
        yield h.p["Its digest is ", h.code[version.digest], "."]
    elif mark.author.is_disqualified:
        yield h.p["Nothing, since the team is disqualified."]
    else:
        yield h.p["Nothing, since the team has no bot in play on this ladder."]
    if not mark.is_final:
        yield h.p(".panel")["This is not final: the team can still upload, or an upload awaits its trial."]


def _results(mark: Mark, thresholds: Sequence[Threshold]) -> Iterator[h.Node]:
    if not mark.version:
        return
    yield h.h2["Results"]
    if not mark.scores:
        yield h.p["Its matches have not been played."]
        return
    if thresholds:
        rows = [[each.label, str(mark.verdict(each) or "not played")] for each in thresholds]
        yield html_table(["Threshold", "Verdict"], rows)
        yield note("A pass or a fail needs the whole interval to lie on one side of the threshold.")
    ranges = [Range(name, s.score, s.low, s.high, percent(s.score)) for name, s in mark.scores.items()]
    yield range_chart(ranges, Axis(-0.04, 1.04, {at / 4: f"{at / 4:.0%}" for at in range(5)}))
    headings = ["Against", "Score", "95% interval", "Raw score", "Matches", "Faults", "Time a move"]
    yield html_table(headings, ([name, *_cells(score)] for name, score in mark.scores.items()))
    luck = (
        "The luck of the cards and dice is taken out of it, and left in the raw score."
        if any(score.has_luck_out for score in mark.scores.values())
        else "No luck is taken out of it."
    )
    yield note(
        f"A score is the share of opponents that the bot finished ahead of, with a tie as half. {luck}"
    )


def _cells(score: Score) -> list[str]:
    figures = percent(score.score), f"{percent(score.low)} to {percent(score.high)}", percent(score.raw)
    return [*figures, f"{score.matches:,}", f"{score.faults:,}", phrases.move_time(score.move_seconds)]


def _replay_name(baseline: Version, match: MarkedMatch) -> str:
    return f"{plain_name(baseline.bot)}_{baseline.id}/{match.number}.json"


def _write_replays(path: Path, played: _Played) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for baseline, matches in played:
            for match in matches:
                archive.writestr(_replay_name(baseline, match), match.replay.dumps())


def _matches(played: _Played) -> Iterator[h.Node]:
    yield h.h2["The matches"]
    yield h.p[
        "Every replay is in ",
        h.a(href=REPLAYS)[REPLAYS],
        ". To watch one, open it from Replays on the league's page, or with ",
        h.code["delve replay FILE"],
        ".",
    ]
    for baseline, matches in played:
        faults = [match for match in matches if match.problem][:FAULTS_SHOWN]
        problems = [h.pre(".panel")[f"{_replay_name(baseline, each)}: {each.problem}"] for each in faults]
        rows = [
            [
                _replay_name(baseline, match),
                str(match.seat),
                f"{match.replay.ranks[match.seat]}{', by a fault' if match.problem else ''}",
                " : ".join(f"{points:g}" for points in match.replay.points),
            ]
            for match in matches
        ]
        table = html_table(["Replay", "Its seat", "Its place", "Points, by seat"], rows)
        yield h.details[
            h.summary[f"{count_of(len(matches), 'match')} against {baseline.bot}"], problems, table
        ]
