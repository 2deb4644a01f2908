"""Gets a person into a seat, and saves its token before anything else can go wrong."""

from __future__ import annotations

import contextlib
import functools
import secrets
import time
from collections.abc import Iterator

from delve_arena.v1 import lobby_pb2 as pb
from delve_bots.sdk.channels import bearer
from delve_clients.play import ladder, saved
from delve_clients.play.front_end import FrontEnd
from delve_clients.play.own_bots import OwnBot
from delve_clients.play.rpc import RpcClient, Services
from delve_clients.play.saved import SavedBot, SavedSeat
from delve_clients.play.table_client import TableClient, configuration_of, leave_table
from delve_clients.play.table_draft import TableDraft
from delve_clients.terminal import say
from delve_games.errors import DelveError
from delve_games.wording import join_words
from delve_runner.packaging.entries import Entry, read_entry


def preview_table(rpc: RpcClient, draft: TableDraft, name: str) -> pb.PreviewTableResponse:
    request = pb.PreviewTableRequest(table=draft.request(name), will_register=True)
    return rpc.call(lambda to: to.lobby.PreviewTable, request, rpc.token)


def create_table(rpc: RpcClient, draft: TableDraft, name: str, *, is_rated: bool) -> SavedSeat:
    request = draft.request(name)
    request.token = _new_token()
    if is_rated:
        request.person_token = ladder.person_token(rpc, name)
    made = rpc.call(lambda to: to.lobby.CreateTable, request, rpc.token)
    codes = [chair.code for chair in made.table.chairs if chair.code]
    bots = []
    for other, code in zip((other for other in draft.others if other.guest.friend), codes, strict=True):
        if entry := other.entry:
            _check(rpc, made, entry)
            bots.append(SavedBot(name=entry.name, source=entry.source, code=code, token=_new_token()))
    return _save_seat(rpc, made.table, made.token, [other.name for other in draft.others], bots)


def _check(rpc: RpcClient, made: pb.CreateTableResponse, entry: Entry) -> None:
    try:
        entry.check_configuration(configuration_of(rpc, made.table))
    except DelveError:
        leave_table(rpc, made.table.id, made.token)
        raise
    for warning in entry.warnings():
        say(warning)


def check_code(rpc: RpcClient, code: str) -> None:
    """Raises UnknownError if the code gives no seat. It takes none."""
    path = saved.joining_file(code)
    token = saved.read(path, saved.SavedJoining).token if path.exists() else ""
    rpc.call(lambda to: to.lobby.CheckCode, pb.CheckCodeRequest(code=code, token=token))


def join_table(rpc: RpcClient, code: str, name: str) -> SavedSeat:
    """Uses a code. The token is saved first, because a used code works again only with the same token."""
    if not (path := saved.joining_file(code)).exists():
        saved.write(path, saved.SavedJoining(token=_new_token()))
    request = pb.JoinTableRequest(code=code, name=name, token=saved.read(path, saved.SavedJoining).token)
    joined = rpc.call(lambda to: to.lobby.JoinTable, request)
    seat = _save_seat(rpc, joined.table, joined.token, _others_at(joined.table), [])
    path.unlink(missing_ok=True)
    return seat


def rematch(rpc: RpcClient, finished: SavedSeat) -> SavedSeat:
    """Offers or accepts a rematch, for the person and for the bots that their machine runs."""
    request = pb.RematchRequest(table_id=finished.table)
    table = rpc.call(lambda to: to.lobby.Rematch, request, finished.token).table
    for bot in finished.bots:
        rpc.call(lambda to: to.lobby.Rematch, request, bot.token)
    bots = [bot.model_copy(update={"code": ""}) for bot in finished.bots]
    return _save_seat(rpc, table, finished.token, _others_at(table), bots)


def play_on(rpc: RpcClient, finished: pb.Table, mistake: pb.Mistake, name: str) -> SavedSeat:
    """Creates an unrated table against bots, at the position of a mistake."""
    request = pb.PlayOnRequest(decision=mistake.decision, seat=mistake.seat, name=name, token=_new_token())
    request.source.table_id = finished.id
    made = rpc.call(lambda to: to.lobby.PlayOn, request, rpc.token)
    return _save_seat(rpc, made.table, made.token, _others_at(made.table), [])


def _others_at(table: pb.Table) -> list[str]:
    return [chair.name or "a friend" for seat, chair in enumerate(table.chairs) if seat != table.seat]


def _new_token() -> str:
    return secrets.token_urlsafe(24)


def _save_seat(
    rpc: RpcClient, table: pb.Table, token: str, others: list[str], bots: list[SavedBot]
) -> SavedSeat:
    company = f" with {join_words(others)}" if others else ""
    title = f"{configuration_of(rpc, table).game.title}{company}, {time.strftime('%d %b %H:%M').lstrip('0')}"
    seat = SavedSeat(table=table.id, token=token, title=title, game=rpc.game, bots=bots)
    if remote := rpc.remote:
        seat.server, seat.insecure = remote.address, remote.insecure
        seat.authority = remote.authority and remote.authority.absolute()
    saved.write(seat.path, seat)
    return seat


def get_table(rpc: RpcClient, table_id: str, token: str | None) -> pb.Table:
    """Raises UnknownError if the server has no such table."""

    def first_update(services: Services) -> pb.Table:
        call = services.lobby.FollowTable(pb.FollowTableRequest(table_id=table_id), metadata=bearer(token))
        with contextlib.ExitStack() as stack:
            stack.callback(call.cancel)
            return next(call).table

    return rpc.retrying(first_update)


def _seat_bot(rpc: RpcClient, bot: SavedBot) -> None:
    request = pb.JoinTableRequest(code=bot.code, name=bot.name, token=bot.token)
    rpc.call(lambda to: to.lobby.JoinTable, request)


@contextlib.contextmanager
def open_table(
    ui: FrontEnd, rpc: RpcClient, lobby: pb.GetLobbyResponse, table: pb.Table, seat: SavedSeat | None
) -> Iterator[TableClient]:
    """Starts the seat's own bots, and yields the table's client. With no seat, the person watches."""
    with contextlib.ExitStack() as stack:
        kept, bots = seat.bots if seat and not table.match.over else [], []
        for each in kept:
            bots.append(OwnBot(read_entry(each.source), each.name, each.token, rpc.locate))
            ui.wait(f"Building {each.name}", stack.enter_context(bots[-1].building()))
        for each, bot in zip(kept, bots, strict=True):
            if each.code and not table.HasField("match"):
                ui.wait(f"Seating {each.name}", functools.partial(_seat_bot, rpc, each))
            bot.start()
        if bots:
            ui.note(" ".join(f"What {bot.name} prints goes to {bot.log_path}." for bot in bots))
        client = ui.wait(
            "Sitting down", lambda: TableClient(rpc, lobby, table, seat.token if seat else None, bots)
        )
        yield stack.enter_context(contextlib.closing(client))
