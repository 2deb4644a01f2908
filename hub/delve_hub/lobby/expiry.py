"""Holds the tables to their limits, and clears those that are abandoned or long finished."""

from __future__ import annotations

import asyncio

from delve_games.game import Configuration
from delve_games.results import Forfeit
from delve_hub import metrics, server_log
from delve_hub.lobby.registry import TableRegistry
from delve_hub.lobby.table import Table, TableRecord
from delve_server.refusals import OverLimitError


def make_room(registry: TableRegistry, new: TableRecord, configuration: Configuration) -> None:
    """At a limit, abandons an idle table for a new one. Raises OverLimitError if none is idle enough."""
    # A table that makes way for a new set also frees a place, so in this order a refusal abandons none.
    if new.is_custom and registry.is_shared:
        _make_room_for_set(registry, new, configuration)
    tables, settings = registry.open_tables, registry.settings
    own = [table for table in tables if new.address and table.record.address == new.address]
    if len(own) >= (most := settings.max_tables_an_address):
        _abandon_idlest(registry, own, f"Your address has {most} tables open, the limit. Finish one.")
    elif len(tables) >= (most := settings.max_tables):
        _abandon_idlest(registry, tables, f"{most:,} tables are open, the limit. Wait until one is finished.")


def _make_room_for_set(registry: TableRegistry, new: TableRecord, configuration: Configuration) -> None:
    settings = registry.settings
    custom = [table for table in registry.open_tables if table.record.is_custom]
    own = [table for table in custom if table.record.address == new.address]
    is_over_own = new.address and _other_configurations(own, configuration) >= settings.max_custom_an_address
    if is_over_own or _other_configurations(custom, configuration) >= settings.max_custom:
        most = settings.max_custom_an_address if is_over_own else settings.max_custom
        advice = "Play with the usual ones, or try again later."
        # Only the caller's own tables are abandoned, since a few callers could reach this limit.
        _abandon_idlest(registry, own, f"Tables with {most} sets of options or components are open. {advice}")


def _other_configurations(tables: list[Table], configuration: Configuration) -> int:
    return len({table.configuration.id for table in tables} - {configuration.id})


def _abandon_idlest(registry: TableRegistry, tables: list[Table], refusal: str) -> None:
    idlest = min(tables, key=lambda table: table.touched, default=None)
    if not (idlest and registry.is_shared and registry.age(idlest) >= registry.settings.crowded_seconds):
        raise OverLimitError(refusal)
    _abandon(registry, idlest, "crowded")


def _abandon(registry: TableRegistry, table: Table, reason: str) -> None:
    """Clears a table, unless it is rated and its person must move or has left. Then the mover forfeits."""
    record, mover = table.record, table.seat_of(table.awaited)
    facts = {"table": record.id, "reason": reason, "idle_seconds": round(registry.age(table))}
    if (
        record.challenge
        and (mover == record.host or table.has_host_left)
        and table.match
        and mover is not None
    ):
        registry.arena.forfeit(table.match, mover, Forfeit.TIMEOUT)
        table.touched = registry.uptime()
        server_log.info("table_forfeited", **facts)
    else:
        registry.clear(table)
        server_log.info("table_cleared", **facts)


async def expire_tables(registry: TableRegistry) -> None:
    """Unloads the finished tables that nobody asks for, and on a shared server abandons the idle ones."""
    settings = registry.settings
    for table in list(registry.tables.values()):
        if table.is_settled:
            if settings.monotonic() - table.asked_at > settings.linger_seconds:
                registry.unload(table)
        elif registry.is_shared and _is_idle(registry, table):
            _abandon(registry, table, "idle")
    metrics.TABLES.set(len(registry.open_tables))


def _is_idle(registry: TableRegistry, table: Table) -> bool:
    if table.is_over or (table.match and table.match.staged):  # It waits for the server itself.
        return False
    settings = registry.settings
    return registry.age(table) > (settings.idle_seconds if table.match else settings.waiting_seconds)


async def prune_finished(registry: TableRegistry) -> None:
    before = registry.uptime() - registry.settings.finished_seconds
    for table_id in await asyncio.to_thread(registry.store.prune, before, registry.settings.max_finished):
        server_log.info("table_cleared", table=table_id, reason="finished")
