"""A connection to an Arena."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from typing import Any, Self

import grpc
from google.protobuf import any_pb2, descriptor_pool, message_factory

from delve_arena import v1
from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_bots.sdk.answers import Answers
from delve_bots.sdk.channels import NO_PROXY, OPTIONS, bearer, explain_failure
from delve_bots.sdk.environment import SERVER, TOKEN
from delve_bots.sdk.play_call import PlayCall
from delve_games.errors import GameError, InputError

CONNECT_SECONDS = 10
_LOCAL = re.compile(r"(dns:///|ipv[46]:)?(localhost|127\.[\d.]+|\[::1\])(:\d+)?|unix.*")
_SWITCH_SECONDS = 0.001


class Client:
    """A connection to an Arena. `stub` has every RPC; pass `metadata` to one that needs the token."""

    def __init__(self, server: str | None = None, token: str | None = None) -> None:
        """What is left out is read from DELVE_SERVER and DELVE_TOKEN."""
        self.server = server or os.environ.get(SERVER, "")
        token = token or os.environ.get(TOKEN, "")
        if not self.server:
            raise InputError(
                f"{SERVER} is not set, so there is no server to join. "
                "Let the arena start this bot: `delve match --bot FOLDER --bot greedy`."
            )
        self.metadata = bearer(token)
        options = [*OPTIONS, NO_PROXY] if _LOCAL.fullmatch(self.server) else OPTIONS
        self._channel = grpc.insecure_channel(self.server, options)
        self.stub = ArenaStub(self._channel)
        self._configurations: dict[str, pb.Configuration] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._channel.close()

    def configuration(self, configuration_id: str) -> pb.Configuration:
        """Returns a configuration, which is fetched once."""
        if configuration_id not in self._configurations:
            request = pb.GetConfigurationRequest(configuration_id=configuration_id)
            self._configurations[configuration_id] = self.stub.GetConfiguration(request).configuration
        return self._configurations[configuration_id]

    def simulate(self, request: pb.SimulateRequest) -> pb.SimulateResponse:
        """Raises GameError if the game makes a mistake in a line."""
        try:
            return self.stub.Simulate(request, metadata=self.metadata)
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.INTERNAL:
                raise GameError(error.details() or "") from None
            raise

    def run(
        self,
        join: pb.Join,
        on_response: Callable[[bytes, Answers], None],
        prepare: Callable[[pb.Configuration], object] | None = None,
    ) -> None:
        """Plays until the server ends the stream, and joins again if it breaks.

        `on_response` is given each serialised PlayResponse. `prepare` is given each configuration in use
        before any clock starts.

        Raises:
            DelveError: if the server cannot be reached, or refuses.
        """
        # While a bot thinks, the thread that sends its answers waits this long for the GIL.
        usual = sys.getswitchinterval()
        sys.setswitchinterval(min(usual, _SWITCH_SECONDS))
        try:
            while not self._play_once(join, on_response, prepare):
                print(f"The connection to {self.server} broke. Joining again.", file=sys.stderr)
        except grpc.RpcError as error:
            raise explain_failure(error, self.server) from None
        finally:
            sys.setswitchinterval(usual)

    def _play_once(
        self,
        join: pb.Join,
        on_response: Callable[[bytes, Answers], None],
        prepare: Callable[[pb.Configuration], object] | None,
    ) -> bool:
        """Plays on one stream. Returns True if the server ended it, and False if the connection broke."""
        _import_messages()
        listing = self.stub.ListGames(pb.ListGamesRequest(), wait_for_ready=True, timeout=CONNECT_SECONDS)
        for configuration_id in listing.configuration_ids:
            configuration = self.configuration(configuration_id)
            message_class(configuration.components.type_url, configuration.game)
            if prepare:
                prepare(configuration)
        try:
            with (
                contextlib.closing(PlayCall(self._channel, self.metadata)) as call,
                contextlib.closing(Answers(call)) as answers,
            ):
                call.send(pb.PlayRequest(join=join))
                for response in call:
                    try:
                        on_response(response, answers)
                    except GameError as error:  # The server then ends the stream.
                        answers.blame_game(error, gives_up=True)
        except grpc.RpcError as error:
            if error.code() is not grpc.StatusCode.UNAVAILABLE:
                raise
            return False
        return True


def unpack(packed: any_pb2.Any, game: str) -> Any:
    """Returns the message in an Any, which is one of this game's."""
    return message_class(packed.type_url, game).FromString(packed.value)


@functools.cache
def message_class(type_url: str, game: str) -> Any:
    name, descriptors = type_url.rpartition("/")[2], descriptor_pool.Default()
    try:
        return message_factory.GetMessageClass(descriptors.FindMessageTypeByName(name))
    except KeyError:
        from delve_games.registry import named_game

        named_game(game)  # A game from another package brings its own messages.
        return message_factory.GetMessageClass(descriptors.FindMessageTypeByName(name))


@functools.cache
def _import_messages() -> None:
    for module in pkgutil.iter_modules(v1.__path__):
        if module.name.endswith("_pb2"):
            importlib.import_module(f"{v1.__name__}.{module.name}")
