"""A client of the Lobby, and a Lobby in this process, whose limits and clocks a test can choose."""

import asyncio
import contextlib
import os
import sqlite3
import threading

import psutil
from google.protobuf.message_factory import GetMessageClass

from delve_arena.v1 import arena_pb2
from delve_arena.v1 import lobby_pb2 as pb
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_arena.v1.lobby_pb2_grpc import LobbyStub
from delve_bots.sdk.channels import Server, bearer
from delve_hub.callers import FORWARDED
from delve_hub.lobby.running import run_lobby
from delve_hub.lobby.service import CONTRACT
from delve_hub.lobby.settings import LobbySettings
from delve_hub.lobby.store import Store
from delve_server import Host
from delve_server.arena import Arena
from delve_server.open_play import OpenPlay
from tests.support import wait_for

FRIEND, RANDOM = {"friend": True}, {"bot": "random"}
_ARENA = arena_pb2.DESCRIPTOR.services_by_name["Arena"]


class ManualClock:
    """A clock that moves only when a test advances it."""

    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


def quick(**changes):
    """Returns settings under which the background tasks notice a change at once."""
    return LobbySettings(**{"check_period": 0.02, "prune_period": 0.02, "pass_seconds": 0.0} | changes)


class Visitor:
    """A client that calls the Lobby and the Arena by the names of their RPCs."""

    def __init__(self, target):
        self.move_to(target)

    def move_to(self, target):
        self.target, self.channel = target, Server(target).channel()

    def call(self, rpc, bearing=None, *, address=None, **fields):
        """`address` is what a gateway would say about its caller. Nothing connects to it."""
        service, stub = (CONTRACT, LobbyStub) if rpc in CONTRACT.methods_by_name else (_ARENA, ArenaStub)
        request = GetMessageClass(service.methods_by_name[rpc].input_type)(**fields)
        metadata = (*bearer(bearing), *([(FORWARDED, address)] if address else ()))
        return getattr(stub(self.channel), rpc)(request, metadata=metadata, timeout=240)

    def host(self, *guests, **fields):
        return Seat(self, self.call("CreateTable", guests=guests, **fields))

    def join(self, code, **fields):
        return Seat(self, self.call("JoinTable", code=code, **fields))

    def friends(self, count=2, **fields):
        """Returns the seats of a table of people, the host's first."""
        host = self.host(*[FRIEND] * (count - 1), **fields)
        return [host, *(self.join(chair.code) for chair in host.first.chairs if chair.code)]


class Seat:
    """A person's seat at a table, with its token."""

    def __init__(self, visitor, response):
        self.visitor, self.token, self.first = visitor, response.token, response.table
        self.id, self.number, self.source = self.first.id, self.first.seat, {"table_id": self.first.id}
        self._match_id = self.first.match.id

    def follow(self, **fields):
        return self.at_table("FollowTable", **fields)

    def at_table(self, rpc, **fields):
        return self.visitor.call(rpc, self.token, table_id=self.id, **fields)

    def table(self):
        stream = self.follow()
        table = next(stream).table
        stream.cancel()
        return table

    def call(self, rpc, **fields):
        self._match_id = self._match_id or self.table().match.id
        return self.visitor.call(rpc, self.token, match_id=self._match_id, **fields)

    def latest_moment(self):
        stream = self.follow()
        moment = next(update.moment for update in stream if update.moment.HasField("view"))
        stream.cancel()
        return moment

    def status(self):
        stream = self.follow(live=True, first_moment=10**9)
        status = next(update.status for update in stream if update.HasField("status"))
        stream.cancel()
        return status

    def take_back(self):
        status = self.status()
        assert status.HasField("take_back_to")
        return self.at_table("TakeBack", decision=status.take_back_to, take_backs=status.take_backs).match

    def act(self, *, wait=True):
        """Waits for this seat's turn, and plays by its seed. Returns False if there is no turn instead."""
        if not (answer := self.call("GetTurn", wait=wait)).HasField("turn"):
            return False
        turn = answer.turn
        self.call(
            "Act", decision=turn.decision, action=turn.legal_actions[turn.seed % len(turn.legal_actions)]
        )
        return True

    def play_out(self):
        while self.act():
            pass
        return self.call("GetMatch").match

    def hand_over(self):
        """Plays until another seat has had to move."""
        before = self.call("GetMatch").match.decisions
        while (match := self.call("GetMatch").match).mover == self.number and match.decisions == before:
            before += self.act()


def play(seats, moves=100_000):
    """Has each seat move in its turn, so many times or to the end."""
    by_number = {seat.number: seat for seat in seats}
    for _ in range(moves):
        if (match := seats[0].call("GetMatch").match).over:
            return match
        by_number[match.mover].act(wait=False)  # The server may have passed for it meanwhile.
    return seats[0].call("GetMatch").match


def asked(seats):
    """Returns the GetTurnResponse of the next decision that the server leaves to one of these seats."""

    def left_open():
        for seat in seats:
            answer = seat.call("GetTurn")
            legal = answer.turn.legal_actions
            if answer.match.over or len(legal) > 1:
                return answer
            if legal and not seat.latest_moment().is_automatic:
                return answer if seat.call("GetMatch").match == answer.match else None
        return None

    return wait_for(left_open)


def change(tables, *statements):
    with contextlib.closing(sqlite3.connect(tables / "tables.db")) as db:
        db.executescript(";".join(statements))


def moments(stream):
    return [message.moment for message in stream if message.HasField("moment")]


def bots(name):
    """Returns the processes of a built-in bot that this one has started itself, through their two reapers."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if (
                process.cmdline()[1:] == ["-P", "-m", "delve_bots", name]
                and process.parents()[2].pid == os.getpid()
            ):
                found.append(process)
    return found


@contextlib.contextmanager
def lobby_here(folder, settings=None, advisor=None, games=(), **options):
    """Yields a Visitor, which also has the server's `arena`."""
    started, ending = [], threading.Event()

    async def serve():
        play = OpenPlay(Arena(games))
        with contextlib.closing(Store(folder)) as store:
            async with (
                run_lobby(
                    play, store, advisor, settings or LobbySettings(pass_seconds=0.0), **options
                ) as lobby,
                Host(play, services={CONTRACT: lobby}) as host,
            ):
                started.extend([host.target, play.arena])
                await asyncio.to_thread(ending.wait)

    (thread := threading.Thread(target=lambda: asyncio.run(serve()))).start()
    try:
        wait_for(lambda: started or not thread.is_alive())
        visitor = Visitor(started[0])
        visitor.arena = started[1]
        with visitor.channel:
            yield visitor
    finally:
        ending.set()
        thread.join()


def league_bot(author, bot="bot"):
    return pb.Guest(league_bot=pb.LeagueBot(author=author, bot=bot))
