"""The gateway's process. It runs until its standard input closes."""

from __future__ import annotations

import asyncio
import json
import sys
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from delve_clients.web import starters
from delve_clients.web.connections import Listener
from delve_clients.web.gateway import Gateway
from delve_clients.web.hosting import Settings, until_readable
from delve_clients.web.same_origin import SameOrigin
from delve_games.open_files import raise_open_files_limit

MAX_CONNECTIONS = 2000
IDLE_SECONDS = 15
"""How long a connection has to send the headers of its next request."""


async def run(settings: Settings) -> None:
    limit = min(MAX_CONNECTIONS, raise_open_files_limit() // 2 - 32)  # Each may also have a file open.
    listener = Listener(settings.listener, limit=limit, idle_seconds=IDLE_SECONDS)
    gateway = Gateway(settings.target)
    page = Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    routes = [*gateway.routes(), *starters.ROUTES, page]
    # Under TLS, the certificate already stops another site from pointing its name at this server.
    names = None if settings.certificate else settings.names
    server = uvicorn.Server(
        uvicorn.Config(
            listener.watching(SameOrigin(Starlette(routes=routes), names)),
            ssl_certfile=settings.certificate,
            ssl_keyfile=settings.key,
            lifespan="off",
            ws="none",
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
    )

    async def stop_with_the_server() -> None:
        await until_readable(sys.stdin.fileno())
        server.should_exit = True
        await gateway.close()

    stopping = asyncio.create_task(stop_with_the_server())
    await server.serve([listener])
    stopping.cancel()


if __name__ == "__main__":
    asyncio.run(run(Settings(**json.loads(sys.argv[1]))))
