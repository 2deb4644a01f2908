"""The Arena service: each RPC of arena.proto, on one `Arena`."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Collection

import grpc
from google.protobuf.message import DecodeError

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import SPECTATOR
from delve_games.errors import DelveError, GameError, InputError
from delve_games.results import Forfeit
from delve_games.text_files import MEGABYTE
from delve_server import messages
from delve_server.admission import create_match
from delve_server.dispatch import Dispatcher, Stream
from delve_server.matches import Match, Player
from delve_server.open_play import OpenPlay
from delve_server.refusals import NotAllowedError, NotFoundError, NotNowError, NoTokenError, OverLimitError
from delve_server.routing import Context, token_of
from delve_server.simulation import Simulator
from delve_server.watching import watch

MAX_ANSWER_BYTES = MEGABYTE
USUAL_PAGE, MAX_PAGE = 100, 1000

CONTRACT = pb.DESCRIPTOR.services_by_name["Arena"]


class ArenaService:
    """The Arena service, with a method for each RPC. A method refuses by a RefusedError or an InputError."""

    def __init__(self, dispatcher: Dispatcher, configurations: Collection[str] | None = None) -> None:
        """ListGames names these `configurations`, or else all that are in use."""
        self._listed = dispatcher.arena.pools if configurations is None else configurations
        self._dispatcher, self._arena = dispatcher, dispatcher.arena
        self._simulator = Simulator(dispatcher)

    async def list_games(self, request: pb.ListGamesRequest, context: Context) -> pb.ListGamesResponse:
        games = map(messages.game, self._arena.games.values())
        return pb.ListGamesResponse(games=games, configuration_ids=self._listed)

    async def get_configuration(
        self, request: pb.GetConfigurationRequest, context: Context
    ) -> pb.GetConfigurationResponse:
        if (pool := self._arena.pools.get(request.configuration_id)) is None:
            raise NotFoundError("There is no such configuration. Take its id from a Turn or a Match.")
        return pb.GetConfigurationResponse(configuration=messages.configuration(pool.configuration))

    async def create_match(self, request: pb.CreateMatchRequest, context: Context) -> pb.CreateMatchResponse:
        self._open_play()
        match = await create_match(self._arena, request)
        tokens = [player.token for player in match.players]
        return pb.CreateMatchResponse(match=messages.match(match), tokens=tokens)

    async def list_matches(self, request: pb.ListMatchesRequest, context: Context) -> pb.ListMatchesResponse:
        after = request.page_token or "0"
        if not (after.isascii() and after.isdigit() and len(after) < 20):
            raise InputError("page_token must be the next_page_token of an earlier response.")
        caller = self._caller(context) if request.mine else None
        size, last_seen = min(request.page_size or USUAL_PAGE, MAX_PAGE), int(after)
        wanted = (
            match
            for match in self._arena.matches.values()
            if match.serial > last_seen
            and (caller in match.players if request.mine else not match.persistence)
        )
        page = list(itertools.islice(wanted, size + 1))
        return pb.ListMatchesResponse(
            matches=map(messages.match, page[:size]),
            next_page_token=str(page[size - 1].serial) if len(page) > size else "",
        )

    async def get_match(self, request: pb.GetMatchRequest, context: Context) -> pb.GetMatchResponse:
        match = self._arena.match(request.match_id)
        view = messages.view(match, self._viewer(match, request, context), for_people=True)
        return pb.GetMatchResponse(match=messages.match(match), view=view)

    async def get_replay(self, request: pb.GetReplayRequest, context: Context) -> pb.GetReplayResponse:
        self._open_play()
        match = self._arena.match(request.match_id)
        self._arena.check_seed_not_in_play(match.seed)
        if match.failure:
            raise NotNowError(f"The match was abandoned, so it has no replay. {match.mistake}")
        if not match.over:
            raise NotNowError("The match is not over yet, so it has no replay.")
        return pb.GetReplayResponse(replay_json=match.replay().dumps())

    async def get_turn(self, request: pb.GetTurnRequest, context: Context) -> pb.GetTurnResponse:
        play, caller, match = self._open_play(), self._caller(context), self._arena.match(request.match_id)
        seats = match.seats_of(caller)
        while request.wait and not match.over and match.mover not in seats:
            await self._arena.changed(match)
        if caller:
            match.take_backs_told[caller] = len(match.take_backs)
        try:
            turn = messages.turn(match, play.time_running(match)) if match.mover in seats else None
        except GameError as error:
            turn = None
            self._arena.abandon(match, error)
        return pb.GetTurnResponse(match=messages.match(match), turn=turn)

    async def act(self, request: pb.ActRequest, context: Context) -> pb.ActResponse:
        play, caller, match = self._open_play(), self._caller(context), self._arena.match(request.match_id)
        seats = match.seats_of(caller)
        told = match.take_backs_told.get(match.players[seats[0]], len(match.take_backs))
        take_backs = request.take_backs if request.HasField("take_backs") else told
        if match.persistence and match.persistence.hold_pass and match.mover in seats:
            asked = len(match.take_backs), match.decisions, match.secret_pass
            if (take_backs, request.decision, request.action) == asked:
                await match.persistence.hold_pass()
                self._arena.match(match.id)  # It may have been removed meanwhile.
        if match.staged:  # By another call, such as an earlier try at this move. It comes first.
            await self._arena.wait_until_stored(match)
        repeated = play.act(match, caller, request.decision, request.action, take_backs)
        await self._arena.wait_until_stored(match)
        return pb.ActResponse(match=messages.match(match), repeated=repeated)

    async def resign(self, request: pb.ResignRequest, context: Context) -> pb.ResignResponse:
        caller, match = self._caller(context), self._arena.match(request.match_id)
        if len(match.seats_of(caller)) > 1 and not request.HasField("seat"):
            raise InputError("This token holds several seats in the match. Say which one resigns.")
        seat = self._viewer(match, request, context)
        if not match.has_left(seat):
            if match.over:
                raise NotNowError("The match is over.")
            self._arena.forfeit(match, seat, Forfeit.RESIGNED)
        await self._arena.wait_until_stored(match)
        return pb.ResignResponse(match=messages.match(match))

    async def watch(self, request: pb.WatchRequest, context: Context) -> None:
        match = self._arena.match(request.match_id)
        async for response in watch(self._arena, match, self._viewer(match, request, context), request):
            await context.write(response)

    async def simulate(self, request: pb.SimulateRequest, context: Context) -> pb.SimulateResponse:
        caller, match = self._caller(context), self._arena.match(request.match_id)
        if match.mover not in match.seats_of(caller):
            raise NotNowError("Simulate starts from your own turn, and you have none in this match.")
        return await self._simulator.run(match, request)

    async def play(self, requests: object, context: Context) -> None:
        """Serves a Play stream. Its messages pass as bytes, because compiled code writes the turns."""
        if (player := self._caller(context)) is None:
            raise _no_seat()
        await context.send_initial_metadata(())
        if (first := await context.read()) is grpc.aio.EOF:
            return
        request = _parse(first)
        if not request.HasField("join") or request.join.view not in pb.View.values():
            raise InputError("The first message of Play must be a Join, with a view that arena.proto lists.")
        if self._caller(context) is not player:
            raise _no_seat()
        stream = self._dispatcher.join(player, request.join)
        reader = asyncio.create_task(self._read_answers(stream, context))
        try:
            while isinstance(response := await stream.outbox.get(), bytes):
                await context.write(response)
        finally:
            reader.cancel()
            self._dispatcher.close(stream)
        if response:
            raise response

    async def _read_answers(self, stream: Stream, context: Context) -> None:
        try:
            while (data := await context.read()) is not grpc.aio.EOF and self._dispatcher.is_open(stream):
                try:
                    request = _parse(data)
                except DelveError as problem:
                    return self._dispatcher.invalid_message(stream, problem)
                if request.HasField("answers"):
                    await self._take_answers(stream, request.answers)
                elif request.HasField("trouble"):
                    self._dispatcher.take_trouble(stream, request.trouble)
                else:
                    return self._dispatcher.invalid_message(
                        stream, InputError("After a Join, send only Answers, or Trouble.")
                    )
        finally:
            self._dispatcher.close(stream)

    async def _take_answers(self, stream: Stream, answers: pb.Answers) -> None:
        """Yields once, so that the next batch is handed to gRPC before the server does anything else."""
        if self._dispatcher.send_ahead(stream, answers):
            await asyncio.sleep(0)
            self._dispatcher.answer(stream, answers)
        else:
            self._dispatcher.answer(stream, answers)
            await asyncio.sleep(0)

    def _open_play(self) -> OpenPlay:
        if not isinstance(self._dispatcher, OpenPlay):
            raise NotAllowedError("This server runs a tournament. Take turns through Play.")
        return self._dispatcher

    def _caller(self, context: Context) -> Player | None:
        """Returns the player whose token the call bears, or None if that token holds no seat."""
        if (token := token_of(context)) is None:
            raise NoTokenError("This call needs a token. Send the metadata `authorization: Bearer TOKEN`.")
        return self._arena.player(token)

    def _viewer(
        self, match: Match, request: pb.GetMatchRequest | pb.WatchRequest | pb.ResignRequest, context: Context
    ) -> int:
        if token_of(context) is None and not request.HasField("seat"):
            return SPECTATOR
        seats = match.seats_of(self._caller(context))
        if request.HasField("seat") and request.seat not in seats:
            raise NotAllowedError(f"This token does not hold seat {request.seat}.")
        return request.seat if request.HasField("seat") else seats[0]


def _no_seat() -> NotAllowedError:
    return NotAllowedError("This token holds no seat. Use one from CreateMatch.")


def _parse(data: bytes) -> pb.PlayRequest:
    if len(data) > MAX_ANSWER_BYTES:
        raise OverLimitError(f"A message of {len(data) / MEGABYTE:.1f} MB is over Play's limit of 1 MB.")
    try:
        return pb.PlayRequest.FromString(data)
    except DecodeError:
        raise InputError("The message is not a PlayRequest.") from None
