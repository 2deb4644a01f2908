"""A plan as the JSON that `results.db` holds. A change to these keys needs a new version of that file."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from delve_games.errors import InputError
from delve_games.registry import is_installed, read_configuration
from delve_games.stand_in import stand_in
from delve_runner.packaging.entries import Entry, Manifest
from delve_runner.packaging.snapshot import Snapshot
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_server.clock import Clock
from delve_tournament.luck_choice import LuckChoice
from delve_tournament.plan import Plan
from delve_tournament.ratings.sprt import Sprt

Json = dict[str, Any]


def plan_to_json(plan: Plan) -> Json:
    """Returns all of a plan but the bots' archives and the luck weights, which have columns of their own."""
    choice = plan.luck_choice
    return {
        "configuration": plan.configuration.to_json(),
        "entries": [entry_to_json(entry) for entry in plan.entries],
        "clock": {"move": plan.clock.move, "bank": plan.clock.bank, "increment": plan.clock.increment},
        "test": plan.test and _test_to_json(plan.test),
        "start_seconds": plan.start_seconds,
        "seed": plan.seed,
        "secret": plan.secret,
        "rounds": plan.rounds,
        "founders": plan.initial_bots,
        "max_groups": plan.max_groups,
        "gauntlet": plan.gauntlet,
        **({"sandbox": True} if plan.sandbox else {}),
        "luck_choice": choice and {"reason": choice.reason, "pilot": choice.pilot},
        "successors": [[earlier, later] for earlier, later in plan.successors.items()],
    }


def plan_from_json(
    data: Json, read_archive: Callable[[str], bytes], luck: bytes | None, *, loads_game: bool = True
) -> Plan:
    """Reads a plan of any version. `read_archive` returns the archive that has a given hash.

    Without `loads_game`, a game that is not installed has a stand-in, so none of its code is run.
    """
    stored = data["configuration"]
    if loads_game or is_installed(stored):
        configuration = read_configuration(stored)
    else:
        configuration = stand_in(stored, stored["game"], range(stored["seats"]))
    clock, test, choice = data["clock"], data["test"], data.get("luck_choice")
    return Plan(
        configuration=configuration,
        entries=tuple(entry_from_json(entry, read_archive) for entry in data["entries"]),
        clock=Clock(move=clock["move"], bank=clock["bank"], increment=clock["increment"]),
        test=test and Sprt(test["elo0"], test["elo1"], test["alpha"], test["beta"], test["against_field"]),
        start_seconds=data["start_seconds"],
        seed=data["seed"],
        secret=data["secret"],
        rounds=data["rounds"],
        initial_bots=data["founders"],
        max_groups=data["max_groups"],
        gauntlet=data["gauntlet"],
        luck=luck,
        sandbox=bool(data.get("sandbox")),
        luck_choice=choice and LuckChoice(choice["reason"], choice["pilot"]),
        successors=dict(data.get("successors", ())),
    )


def entry_to_json(entry: Entry) -> Json:
    snapshot = entry.snapshot
    return {
        "name": entry.name,
        "source": entry.source,
        "options": entry.options,
        "text": entry.text,
        "built_in": entry.built_in,
        **({"sandbox": True} if entry.is_untrusted else {}),
        "revision": entry.revision,
        "manifest": entry.manifest and _manifest_to_json(entry.manifest),
        "hash": snapshot and snapshot.digest,
        "private": dict(snapshot.private) if snapshot and snapshot.private_archive != b"" else {},
    }


def entry_from_json(data: Json, read_archive: Callable[[str], bytes]) -> Entry:
    """Reads an entry. If it has private files, it cannot play until `with_private_files` restores them."""
    digest, private = data["hash"], data.get("private", {})  # Version 1 has no private files.
    if digest is not None and not re.fullmatch(r"[0-9a-f]+", str(digest)):  # It names the bot's copy on disk.
        raise InputError(
            "The run is damaged: a bot's hash is not a hash. Start a new run with another --out."
        )
    return Entry(
        name=data["name"],
        source=data["source"],
        options=data["options"],
        text=data["text"],
        built_in=data["built_in"],
        sandbox=Sandbox() if data.get("sandbox") else None,
        revision=data.get("revision", 1),
        manifest=data["manifest"] and Manifest.model_validate(data["manifest"]),  # Its keys are a bot.toml's.
        snapshot=digest and Snapshot(digest, read_archive(digest), private, None if private else b""),
    )


def _test_to_json(test: Sprt) -> Json:
    return {
        "elo0": test.elo0,
        "elo1": test.elo1,
        "alpha": test.alpha,
        "beta": test.beta,
        "against_field": test.against_field,
    }


def _manifest_to_json(manifest: Manifest) -> Json:
    return {
        "format": manifest.format,
        "name": manifest.name,
        "run": manifest.run,
        "build": manifest.build,
        "pack": manifest.pack,
        "games": manifest.games,
        "include": manifest.include,
        **manifest.model_dump(mode="json", include={"protocol", "rules", "options"}, exclude_defaults=True),
    }
