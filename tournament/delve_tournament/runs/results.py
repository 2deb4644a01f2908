"""A run's results, as the ratings and as results.csv have them.

Nothing here is computed from a seed, so no seed can be worked out from it: deals are only numbered.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator

import numpy as np

from delve_games.registry import is_installed
from delve_games.spreadsheet_text import as_text
from delve_runner.matches.fixtures import unpack_actions
from delve_runner.packaging.entries import Entry
from delve_tournament.plan import Plan
from delve_tournament.ratings import Results
from delve_tournament.ratings.results import Ints
from delve_tournament.ratings.run_columns import Origin, play_cell, program_cell
from delve_tournament.runs.faults import FAULTS
from delve_tournament.runs.store import KEY, Store


def read_results(store: Store) -> Results:
    """Returns a run's results, without withdrawn bots' matches, which would favour their later opponents."""
    plan = store.plan()
    rounds, deals, plays = _match_columns(store)
    seats = plan.configuration.seats
    cursor = store.query(f"SELECT bot, rank, forfeit, luck FROM seats ORDER BY {KEY}, seat")
    kinds = [("bot", "i2"), ("rank", "i1"), ("forfeit", "i1"), ("luck", "f4")]
    rows = np.fromiter(cursor, np.dtype(kinds), len(rounds) * seats)
    results = Results(
        players=plan.names,
        starts=np.arange(0, len(rows) + 1, seats),
        player=rows["bot"],
        rank=rows["rank"],
        cluster=deals,
        faults=np.isin(rows["forfeit"], FAULTS),
        luck=rows["luck"].astype(np.float64) if plan.luck else None,
        round=rounds,
        play=plays,
        sequential=plan.test is not None,
    )
    return results.withdraw([plan.names[bot] for bot in store.withdrawals()])


def csv_rows(store: Store) -> Iterator[tuple[object, ...]]:
    """Yields a row for each seat, as `write_results_csv` takes it, with the `RUN_COLUMNS` last."""
    plan, withdrawn = store.plan(), store.withdrawals()
    configuration, origin, names = plan.configuration, origin_of(plan), plan.names
    roles = [as_text(role) for role in configuration.game.roles(configuration) or [""] * configuration.seats]
    words = {fault.value: fault.word for fault in FAULTS}
    rounds, deals, plays = _match_columns(store)
    rows = store.query(f"SELECT {KEY}, seat, bot, rank, points, forfeit FROM seats ORDER BY {KEY}, seat")
    for index, row in enumerate(rows):
        seat, bot, rank, points, forfeit = row[3:]
        if seat == 0:
            at, number = index // configuration.seats, plan.schedule.number(row[:3])
            of_match = int(rounds[at]), "" if deals is None else int(deals[at]), play_cell(int(plays[at]))
        yield (
            *(number, seat, names[bot], rank, points, words.get(forfeit)),
            *(*of_match, origin.setup, origin.programs[names[bot]], roles[seat]),
            *("yes" if bot in withdrawn else "", "yes" if plan.test else ""),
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


def _match_columns(store: Store) -> tuple[Ints, Ints | None, Ints]:
    """Returns each match's round, its deal unless the seeds are fresh, and a hash of its actions."""
    plan = store.plan()
    stored = store.query(f"SELECT round, grouping, actions FROM matches ORDER BY {KEY}")
    hashed = (
        (round_number, group, int.from_bytes(hashlib.blake2b(unpack_actions(actions).data).digest()[:6]))
        for round_number, group, actions in stored
    )
    rounds, groups, plays = np.fromiter(hashed, np.dtype((np.int64, 3))).T
    is_new_deal = np.diff(rounds, prepend=-1) != 0
    if not plan.schedule.against_field:
        is_new_deal |= np.diff(groups, prepend=-1) != 0
    return rounds + 1, is_new_deal.cumsum() if plan.secret is None else None, plays
