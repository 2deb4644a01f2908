"""A run's results, as the ratings and as results.csv have them.

Nothing here is computed from a seed, so no seed can be worked out from it: deals are only numbered.
"""

from __future__ import annotations

import hashlib
import itertools
import json
from collections.abc import Iterator

import numpy as np

from delve_games.registry import is_installed
from delve_games.spreadsheet_text import as_text
from delve_runner.packaging.entries import Entry
from delve_tournament.plan import Plan
from delve_tournament.ratings import Results
from delve_tournament.ratings.results import Ints
from delve_tournament.ratings.run_columns import Origin, play_cell, program_cell
from delve_tournament.runs.blocks import Records, keys_of, listed_points
from delve_tournament.runs.faults import FAULTS
from delve_tournament.runs.store import Store


def read_results(store: Store) -> Results:
    """Returns a run's results, without withdrawn bots' matches, which would favour their later opponents."""
    plan, records = store.plan(), store.records()
    seats = records["seats"]
    results = Results(
        players=plan.names,
        starts=np.arange(0, seats.size + 1, plan.configuration.seats),
        player=seats["bot"].flatten(),
        rank=seats["rank"].flatten(),
        cluster=_deals(plan, records),
        faults=np.isin(seats["forfeit"].ravel(), FAULTS),
        luck=np.nan_to_num(seats["luck"].astype(np.float32)).astype(np.float64).ravel()
        if plan.luck
        else None,
        round=records["round"] + 1,
        play=records["play"].copy(),
        sequential=plan.test is not None,
    )
    return results.withdraw([plan.names[bot] for bot in store.withdrawals()])


def csv_rows(store: Store) -> Iterator[tuple[object, ...]]:
    """Yields a row for each seat, as `write_results_csv` takes it, with the `RUN_COLUMNS` last."""
    plan, withdrawn = store.plan(), store.withdrawals()
    configuration, origin, names = plan.configuration, origin_of(plan), plan.names
    roles = [as_text(role) for role in configuration.game.roles(configuration) or [""] * configuration.seats]
    words = {fault.value: fault.word for fault in FAULTS}
    programs = [origin.programs[name] for name in names]
    is_withdrawn = ["yes" if bot in withdrawn else "" for bot in range(len(names))]
    size, last_deal = configuration.seats, 0
    for page in filter(len, store.pages()):
        deals = _deals(plan, page)
        of_match = (
            map(plan.schedule.number, keys_of(page).tolist()),
            (page["round"] + 1).tolist(),
            [""] * len(page) if deals is None else (last_deal + deals).tolist(),
            map(play_cell, page["play"].tolist()),
        )
        last_deal += 0 if deals is None else int(deals[-1])
        numbers, *of_rating = (np.array(list(column), object).repeat(size) for column in of_match)
        seats = page["seats"].ravel()
        bots = seats["bot"].tolist()
        yield from zip(
            numbers,
            itertools.cycle(range(size)),
            map(names.__getitem__, bots),
            seats["rank"].tolist(),
            listed_points(seats["points"]),
            map(words.get, seats["forfeit"].tolist()),
            *of_rating,
            itertools.repeat(origin.setup),
            map(programs.__getitem__, bots),
            itertools.cycle(roles),
            map(is_withdrawn.__getitem__, bots),
            itertools.repeat("yes" if plan.test else ""),
        )


def origin_of(plan: Plan) -> Origin:
    """Returns what identifies a run's game and bots. Matches of any size rate together, so not its seats."""
    configuration = plan.configuration
    setup = {key: value for key, value in configuration.to_json().items() if key != "seats"}
    if is_installed(setup):  # An option that a later release adds must not change the hash.
        setup["options"] = configuration.options.model_dump(mode="json", exclude_defaults=True)
    return Origin(
        setup=f"{configuration.game.name.casefold()}-{_hash(setup)}",
        programs={entry.name: _program(entry) for entry in plan.entries},
        has_roles=configuration.game.roles(configuration) is not None,
    )


def _program(entry: Entry) -> str:
    """Returns what identifies a bot's code and options."""
    # The snapshot of a built-in bot is its weights, and where that file lay makes no difference.
    options = {key: value for key, value in entry.options.items() if not entry.built_in or key != "weights"}
    digest = _hash([entry.built_in, entry.snapshot and entry.snapshot.digest, options])
    return program_cell(digest, entry.revision)


def _hash(data: object) -> str:
    return hashlib.blake2b(json.dumps(data, sort_keys=True).encode(), digest_size=4).hexdigest()


def _deals(plan: Plan, records: Records) -> Ints | None:
    """Numbers the matches' deals from 1, unless the seeds are fresh."""
    is_new_deal = np.diff(records["round"], prepend=-1) != 0
    if not plan.schedule.against_field:
        is_new_deal |= np.diff(records["grouping"], prepend=-1) != 0
    return is_new_deal.cumsum() if plan.secret is None else None
