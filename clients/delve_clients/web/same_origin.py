"""Keeps other sites from using a visitor's browser against this server."""

from __future__ import annotations

import ipaddress
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",  # A game's own picture is shown as an image, which runs no script.
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # With no policy to make them, the browser refuses innerHTML.
    "trusted-types 'none'",
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class SameOrigin:
    """Middleware that checks Host and Origin, and sets security headers. `names=None` allows any host."""

    def __init__(self, app: ASGIApp, names: Collection[str] | None) -> None:
        self._app = app
        self._names = None if names is None else {"localhost", *map(str.lower, names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_with_policy)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._allows_host(host):
            return "This server does not go by that name. Use the address that `delve serve` printed."
        own = f"{scope['scheme']}://{host}"
        is_own = headers.get("origin", own) == own and headers.get("sec-fetch-site") in (None, "same-origin")
        if scope["method"] not in ("GET", "HEAD") and not is_own:
            return "Only this server's own page may call it."
        return None

    def _allows_host(self, host: str) -> bool:
        """Allows known names, and any IP address: DNS rebinding needs a name that another site controls."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return self._names is None or name in self._names
        return True
