"""Baselines: the organiser's own bots. They are rated, take no place, and have no author and no quota."""

from __future__ import annotations

import json

from delve_games.background import run_to_end
from delve_games.errors import DelveError, InputError, suggest
from delve_games.settings import check_name, name_key
from delve_hub.league import audit, logs, standings, versions
from delve_hub.league.folder import League
from delve_hub.league.versions import ACTIVE, GREEDY, RETIRED, Version
from delve_runner.packaging.entries import Entry, Manifest
from delve_runner.packaging.requirements import System
from delve_runner.packaging.snapshot import Snapshot
from delve_runner.packaging.uploads import read_upload
from delve_runner.processes.confinement import check_sandbox
from delve_runner.processes.packing import pack
from delve_tournament.checkup import Checkup, check_entry


def in_play(league: League) -> list[Version]:
    """Returns the baselines, oldest first. The first is the anchor of the ratings."""
    return versions.select(league, "author ISNULL AND status = ? ORDER BY id", ACTIVE)


def add(league: League, name: str, entry: Entry) -> str:
    """Enters a baseline, in the place of any of that name, and returns what to tell the organiser.

    A folder is packed and given its trial here and now, so no server need be running.

    Raises:
        DelveError: with nothing changed, if the bot cannot play in this league.
    """
    name, anchor = check_name(name.strip()), versions.by_id(league, GREEDY)
    if name_key(name) == name_key(anchor.bot):
        if entry.source == anchor.bot:
            return f"{anchor.bot} is a baseline of every league."
        raise InputError(f"{anchor.bot} anchors the ratings, and cannot be replaced. Choose another name.")
    built_in = None
    if entry.built_in:
        warnings = [entry.check_configuration(ladder.configuration) for ladder in league.ladders]
        checkup, manifest = Checkup(name), Manifest(run="-")
        built_in = json.dumps({"name": entry.built_in, "options": entry.options})
    else:
        snapshot, manifest = read_upload(run_to_end(pack(entry, System.here())))
        warnings = [entry.describe_left_out()]
        entry = Entry(
            name, "", {}, manifest=manifest, snapshot=snapshot, is_packed=True, sandbox=league.sandbox
        )
        if not (checkup := run_to_end(_trial(league, entry, manifest))).passed:
            raise DelveError(f"{name} failed its trial, so it is not entered.\n{checkup.describe()}")
    with league.db.transaction():
        version = versions.add(league, None, name, manifest, entry.snapshot, built_in=built_in)
        versions.admit(league, version, checkup.describe(), checkup.built)
        logs.add_logs(league, {version.id: checkup.output})
        audit.record(league, "baseline", entry.source, version=version.id)
    said = f"{name} is a baseline."
    if version.number > 1:
        said += " It is rated afresh, and earlier marks against that name no longer count."
    return "\n".join([*dict.fromkeys(filter(None, warnings)), said])


async def _trial(league: League, entry: Entry, manifest: Manifest) -> Checkup:
    if entry.sandbox:
        await check_sandbox(entry.sandbox)
    played = [each.configuration for each in league.ladders if manifest.plays(each.configuration.game.name)]
    rules = league.rules
    return await check_entry(entry, played, rules.clock(), rules.start_time, skips_abandoned=True)


def retire(league: League, name: str) -> str:
    """Takes a baseline out of play. Its matches still count."""
    with league.db.transaction():
        known = {name_key(version.bot): version for version in in_play(league)}
        if not (version := known.get(name_key(name.strip()))):
            names = (each.bot for each in known.values())
            raise InputError(f"There is no baseline {name[:80]!r}. {suggest(name[:80], names)}")
        if version.id == GREEDY:
            raise InputError(f"{version.bot} anchors the ratings, so it stays.")
        versions.set_status(league, version, RETIRED)
        audit.record(league, "retire baseline", version=version.id)
        standings.rate_all(league)
    return f"{version.bot} is no longer a baseline."


def copy(source: League, target: League) -> None:
    """Enters one league's baselines in another, with their builds. They need no new trial."""
    for version in in_play(source):
        if version.id != GREEDY:
            upload, build = versions.upload_of(source, version), versions.build_of(source, version)
            snapshot = Snapshot(version.digest, upload) if upload else None
            entered = versions.add(
                target, None, version.bot, version.manifest, snapshot, built_in=version.built_in
            )
            versions.admit(target, entered, version.report, Snapshot("", build) if build else None)
