"""How a failed gRPC call is explained, against a server of the test's own."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc import StatusCode

from delve_bots.sdk.channels import Server
from delve_games import DelveError, InputError


@pytest.mark.parametrize(
    ("code", "kind", "words"),
    [
        (StatusCode.UNIMPLEMENTED, DelveError, "does not offer that service.*--league DIR"),
        (StatusCode.DEADLINE_EXCEEDED, DelveError, "No server answers at 127.0.0.1"),
        (StatusCode.UNAVAILABLE, DelveError, "^The server refused: Its reason.$"),
        (StatusCode.UNAUTHENTICATED, DelveError, "^The server refused: Its reason.$"),
        (StatusCode.INVALID_ARGUMENT, InputError, "^Its reason.$"),
        (StatusCode.NOT_FOUND, InputError, "^Its reason.$"),
    ],
)
def test_each_status_has_its_error_and_its_words(code, kind, words):
    refuse = grpc.unary_unary_rpc_method_handler(lambda _, context: context.abort(code, "Its reason."))
    with ThreadPoolExecutor(1) as threads:
        running = grpc.server(threads, [grpc.method_handlers_generic_handler("Test", {"Call": refuse})])
        server = Server(f"127.0.0.1:{running.add_insecure_port('127.0.0.1:0')}")
        running.start()
        with server.channel() as channel, pytest.raises(kind, match=words) as raised, server.explaining():
            channel.unary_unary("/Test/Call")(b"")
        running.stop(None)
    assert raised.type is kind
