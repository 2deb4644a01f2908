"""Saved seats are found again: on any file system, and at the same port."""

import asyncio
import contextlib
import errno
import fcntl
import os
import resource
import socket

import pytest

from delve_clients.play import own_server, saved
from delve_clients.play.keyboard import Keyboard
from delve_clients.web import hosting
from delve_games import DelveError
from delve_hub import NetworkSettings
from delve_hub.lobby.store import Store
from delve_runner.processes.in_use import mark_in_use


def test_seats_are_locked_in_the_modes_that_nfs_needs(monkeypatch):
    flock = fcntl.flock

    def flock_as_on_nfs(file, kind):
        wrong_mode = os.O_RDONLY if kind & fcntl.LOCK_EX else os.O_WRONLY
        if fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE == wrong_mode:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        flock(file, kind)

    monkeypatch.setattr(fcntl, "flock", flock_as_on_nfs)
    seat = saved.SavedSeat(table="t", token="secret", title="A match")
    saved.write(seat.path, seat)
    with mark_in_use(seat.path):
        assert saved.free_seats(pytest.fail) == []
    assert saved.free_seats(pytest.fail) == [seat]


def test_keys_are_read_from_a_descriptor_past_the_reach_of_select():
    with contextlib.ExitStack() as stack:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        master, slave = os.openpty()
        high = fcntl.fcntl(slave, fcntl.F_DUPFD, 1024)
        for descriptor in (master, slave, high):
            stack.callback(os.close, descriptor)
        assert Keyboard(high).read(0) is None
        os.write(master, b"q\n")
        assert Keyboard(high).read(60).key == "q"


def test_the_players_own_server_fails_rather_than_move_its_page():
    path = saved.private_folder("server") / "ports.json"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        saved.write(path, ports := own_server.Ports(port=port, web_port=port))
        with own_server.own_server(0) as locate, pytest.raises(DelveError, match=f"port {port}.*stop what"):
            locate()
    assert saved.read(path, own_server.Ports) == ports


def test_a_page_comes_back_on_the_port_that_it_last_had_or_not_at_all(tmp_path):
    async def serve_page(port):
        with contextlib.closing(Store(tmp_path)) as store:
            page = hosting.web_front_end("127.0.0.1", port, NetworkSettings(), usual_port=usual)
            async with page("unix:///unused", store) as address:
                return int(address.strip("/").rpartition(":")[2])

    with socket.create_server(("127.0.0.1", 0)) as taken:
        usual = taken.getsockname()[1]
        first = asyncio.run(serve_page(None))
    assert first != usual
    asyncio.run(serve_page(0))
    assert asyncio.run(serve_page(None)) == first
    with socket.create_server(("127.0.0.1", first)), pytest.raises(DelveError, match="only at that port"):
        asyncio.run(serve_page(None))
    assert [asyncio.run(serve_page(port)) for port in (usual, None)] == [usual, usual]
