"""Serves the starters that `delve bot new` writes, for authors who have only a browser."""

from __future__ import annotations

import functools
import io
import zipfile

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from delve_starters import LANGUAGES, Language, starter_files

BOT = "mybot"


def _download(name: str, content: bytes, media_type: str) -> Response:
    return Response(
        content, headers={"content-disposition": f'attachment; filename="{name}"'}, media_type=media_type
    )


@functools.cache
def _zipped(language: Language) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in sorted(starter_files(language, BOT).items()):
            archive.writestr(f"{BOT}/{path}", content)
    return buffer.getvalue()


def _folder(language: Language, request: Request) -> Response:
    return _download(f"{BOT}-{language.name}.zip", _zipped(language), "application/zip")


def _script(request: Request) -> Response:
    python = LANGUAGES["python"]
    return _download(python.strategy, starter_files(python, BOT)[python.strategy], "text/x-python")


ROUTES = [
    Route("/starters/bot.py", _script),
    *(Route(f"/starters/{name}.zip", functools.partial(_folder, each)) for name, each in LANGUAGES.items()),
]
