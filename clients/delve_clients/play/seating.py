"""Gets a person into a seat, and keeps its token on disk before anything else can go wrong."""

from __future__ import annotations

import contextlib
import functools
import secrets
import time
from collections.abc import Iterator

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.sdk.channels import bearer
from delve_clients.play import ladder, saved
from delve_clients.play.front import Front
from delve_clients.play.link import Link, Services
from delve_clients.play.own_bots import OwnBot
from delve_clients.play.plan import Plan
from delve_clients.play.saved import SavedBot, SavedSeat
from delve_clients.play.sitting import Sitting, configuration_of
from delve_games.errors import DelveError
from delve_games.wording import join_words
from delve_runner.packaging.entries import Entry, read_entry


def set_table(link: Link, plan: Plan, name: str) -> SavedSeat:
    request = plan.request(name)
    if plan.rivals and all(rival.guest.HasField("league_bot") for rival in plan.rivals):
        request.person_token = ladder.person_token(link, name)
    made = link.call(lambda to: to.lobby.CreateTable, request, link.token)
    codes = [chair.code for chair in made.table.chairs if chair.code]
    bots = []
    for rival, code in zip((rival for rival in plan.rivals if rival.guest.friend), codes, strict=True):
        if entry := rival.entry:
            _check(link, made, entry)
            bots.append(SavedBot(name=entry.name, source=entry.source, code=code, token=_new_token()))
    return _keep(link, made.table, made.token, [rival.name for rival in plan.rivals], bots)


def _check(link: Link, made: pb.CreateTableResponse, entry: Entry) -> None:
    try:
        entry.check_configuration(configuration_of(link, made.table))
    except DelveError:
        leave_table(link, made.table.id, made.token)
        raise


def join_table(link: Link, code: str, name: str) -> SavedSeat:
    """A code works once, but for the same token again. So that is kept first, until the seat is."""
    if not (path := saved.joining_file(code)).exists():
        saved.write(path, saved.SavedJoining(token=_new_token()))
    request = pb.JoinTableRequest(code=code, name=name, token=saved.read(path, saved.SavedJoining).token)
    joined = link.call(lambda to: to.lobby.JoinTable, request)
    others = [chair.name for seat, chair in enumerate(joined.table.chairs) if seat != joined.table.seat]
    seat = _keep(link, joined.table, joined.token, [other or "a friend" for other in others], [])
    path.unlink(missing_ok=True)
    return seat


def _new_token() -> str:
    return secrets.token_urlsafe(24)


def _keep(link: Link, table: pb.Table, token: str, others: list[str], bots: list[SavedBot]) -> SavedSeat:
    company = f" with {join_words(others)}" if others else ""
    title = f"{configuration_of(link, table).game.title}{company}, {time.strftime('%d %b %H:%M').lstrip('0')}"
    seat = SavedSeat(table=table.id, token=token, title=title, bots=bots)
    if remote := link.remote:
        seat.server, seat.insecure = remote.address, remote.insecure
        seat.authority = remote.authority and remote.authority.absolute()
    saved.write(seat.path, seat)
    return seat


def look_at(link: Link, table_id: str, token: str | None) -> pb.Table:
    """Raises UnknownError if the server has no such table."""

    def first_news(services: Services) -> pb.Table:
        call = services.lobby.FollowTable(pb.FollowTableRequest(table_id=table_id), metadata=bearer(token))
        with contextlib.ExitStack() as stack:
            stack.callback(call.cancel)
            return next(call).table

    return link.persist(first_news)


def leave_table(link: Link, table_id: str, token: str | None) -> None:
    link.call(lambda to: to.lobby.LeaveTable, pb.LeaveTableRequest(table_id=table_id), token)


def _seat_bot(link: Link, bot: SavedBot) -> None:
    link.call(
        lambda to: to.lobby.JoinTable, pb.JoinTableRequest(code=bot.code, name=bot.name, token=bot.token)
    )


@contextlib.contextmanager
def sit_down(front: Front, link: Link, table: pb.Table, seat: SavedSeat | None) -> Iterator[Sitting]:
    """With no seat, the person watches."""
    with contextlib.ExitStack() as stack:
        kept, bots = seat.bots if seat and not table.match.over else [], []
        for each in kept:
            bots.append(OwnBot(read_entry(each.source), each.name, each.token, link.locate))
            front.wait(f"Building {each.name}", stack.enter_context(bots[-1].building()))
        for each, bot in zip(kept, bots, strict=True):
            if not table.HasField("match"):
                front.wait(f"Seating {each.name}", functools.partial(_seat_bot, link, each))
            bot.start()
        sitting = front.wait("Sitting down", lambda: Sitting(link, table, seat.token if seat else None, bots))
        yield stack.enter_context(contextlib.closing(sitting))
