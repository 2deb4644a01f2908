"""The SQL of the views `matches` and `seats`, by which users query a run. The product reads the blocks.

SQLite has no function that reads a number from a blob, so each is put together from its bytes.
"""

from __future__ import annotations

import numpy as np

from delve_tournament.runs.blocks import MATCH, SEAT

_SIZE = "(length(packed) / matches)"
_RECORDS = f"""
    WITH RECURSIVE bytes (byte_values) AS (SELECT x'{bytes(range(256)).hex()}'),
    records (block, place, record) AS (
        SELECT id, 0, substr(packed, 1, {_SIZE}) FROM blocks
        UNION ALL
        SELECT id, place + 1, substr(packed, (place + 1) * {_SIZE} + 1, {_SIZE})
        FROM records JOIN blocks ON id = block WHERE place + 1 < matches
    )"""
_SEAT_RECORDS = f"""
    seat_records (block, place, record, seat, seat_record) AS (
        SELECT *, 0, substr(record, {MATCH.itemsize + 1}) FROM records
        UNION ALL
        SELECT block, place, record, seat + 1, substr(seat_record, {SEAT.itemsize + 1})
        FROM seat_records WHERE length(seat_record) > {SEAT.itemsize}
    )"""


def _raw(blob: str, layout: np.dtype[np.void], name: str) -> str:
    """Returns the SQL of a field: its bytes if it is no number, and its bits if it is a float."""
    assert layout.fields
    kind, start = layout.fields[name][:2]
    if kind.kind == "V":
        return f"substr({blob}, {start + 1}, {kind.itemsize}) AS {name}"
    terms = (
        f"((instr(byte_values, substr({blob}, {start + at + 1}, 1)) - 1) << {8 * at})"
        for at in range(kind.itemsize)
    )
    spare = 64 - 8 * kind.itemsize  # Shifting up and back by this keeps the sign.
    return f"(({' | '.join(terms)}) << {spare} >> {spare}) AS {name}"


def _float(bits: str) -> str:
    """Returns the SQL of a float, or of NULL for NaN. A size below 2**-124 is taken as 0."""
    exponent = f"((({bits} >> 52) & 2047) - 1023)"
    fraction = f"(({bits} & {2**52 - 1}) / {float(2**52)} + 1)"
    up, down = (
        f"(1.0 * (1 << min(max({power}, 0), 62)) * (1 << min(max({power} - 62, 0), 62)))"
        for power in (exponent, f"-{exponent}")
    )
    value = f"(1 + 2 * ({bits} >> 63)) * {fraction} * {up} / {down}"
    return f"CASE WHEN {exponent} < -124 THEN 0.0 WHEN {exponent} <= 124 THEN {value} END"


def _views() -> str:
    of_match = [_raw("record", MATCH, name) for name in MATCH.names or ()]
    of_seat = [*of_match[:3], *(_raw("seat_record", SEAT, name) for name in SEAT.names or ())]
    points = _float("points")
    # LIMIT and OFFSET keep SQLite from decoding a seat's field again for each mention of it.
    return f"""
CREATE VIEW matches AS {_RECORDS}
SELECT round, grouping, rotation, edition, seed, decisions,
    substr(replays, start + 1, actions_bytes) AS actions,
    CASE WHEN notes_bytes THEN substr(replays, start + actions_bytes + 1, notes_bytes) END AS notes
FROM (SELECT block, {", ".join(of_match)} FROM records, bytes) JOIN blocks ON id = block;
CREATE VIEW seats AS {_RECORDS}, {_SEAT_RECORDS}
SELECT round, grouping, rotation, seat, bot, rank,
    CASE WHEN {points} = CAST({points} AS INTEGER) THEN CAST({points} AS INTEGER) ELSE {points} END AS points,
    forfeit, left_at, moves, {_float("seconds")} AS seconds, {_float("longest")} AS longest, withdrawn,
    CASE WHEN has_problem THEN (
        SELECT json_extract(problems, '$."' || place || '/' || seat || '"') FROM blocks WHERE id = block
    ) END AS problem,
    {_float("luck")} AS luck
FROM (SELECT block, place, seat, {", ".join(of_seat)} FROM seat_records, bytes LIMIT -1 OFFSET 0)
"""


VIEWS = _views()
