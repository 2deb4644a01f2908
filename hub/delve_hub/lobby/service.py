"""The Lobby service: each RPC of lobby.proto."""

from __future__ import annotations

import asyncio
import json
from dataclasses import replace

from delve_arena.v1 import lobby_pb2 as pb
from delve_games.errors import InputError
from delve_hub import advice
from delve_hub.advisor import AdvisorService
from delve_hub.callers import address_of, caller_of
from delve_hub.league import people
from delve_hub.lobby.archive import Archive
from delve_hub.lobby.expiry import make_room
from delve_hub.lobby.moments import Narrator, last_moment
from delve_hub.lobby.offers import offers
from delve_hub.lobby.registry import TableRegistry, no_table
from delve_hub.lobby.seating import distinct, plan_table, require_league, seat_name
from delve_hub.lobby.settings import HOUR, MINUTE
from delve_hub.lobby.table import Chair, Table, new_code, normalise_code
from delve_hub.rate_limiter import RateLimiter
from delve_server import messages
from delve_server.admission import check_size, check_token
from delve_server.arena import new_token
from delve_server.matches import hashed
from delve_server.refusals import NotAllowedError, NotFoundError, NotNowError, NoTokenError
from delve_server.routing import Context, token_of

CONTRACT = pb.DESCRIPTOR.services_by_name["Lobby"]
ANALYSES_KEPT = 64


class LobbyService:
    """The gRPC service for tables, hints, replays, analyses and people's ratings."""

    def __init__(self, registry: TableRegistry, archive: Archive, advisor: AdvisorService) -> None:
        self._registry, self._archive, self._advisor = registry, archive, advisor
        self._league = registry.league
        self.offered = offers()
        self.offered.has_league, self.offered.runs[:] = bool(self._league), archive.runs
        self._analyses: dict[str, asyncio.Task[bytes]] = {}
        clock = registry.settings.monotonic
        self._new_tables = RateLimiter(60, 5 * MINUTE, "new tables", clock)
        self._wrong_codes = RateLimiter(20, 2 * MINUTE, "wrong codes", clock)
        self._hints = RateLimiter(120, MINUTE, "hints", clock)
        self._recounts = RateLimiter(60, MINUTE, "replays", clock)
        self._new_analyses = RateLimiter(30, 5 * MINUTE, "analyses", clock)
        self._new_people = RateLimiter(50, HOUR, "new people", clock)

    async def get_lobby(self, request: pb.GetLobbyRequest, context: Context) -> pb.GetLobbyResponse:
        return self.offered

    async def create_table(self, request: pb.CreateTableRequest, context: Context) -> pb.CreateTableResponse:
        check_size(request)
        address, token = address_of(context), new_token()
        self._new_tables.take(address)
        record, configuration = await asyncio.to_thread(
            plan_table, request, hashed(token), address, self._league
        )
        if not all(self._registry.opponents.can_host(chair.bot) for chair in record.chairs if chair.bot):
            raise NotNowError(
                "This league has no working sandbox, so its bots cannot play. Tell its organiser."
            )
        make_room(self._registry, record, configuration)
        table = self._registry.add(record, configuration)
        return pb.CreateTableResponse(table=table.message(record.host), token=token)

    async def join_table(self, request: pb.JoinTableRequest, context: Context) -> pb.JoinTableResponse:
        check_token(request.token)
        address = address_of(context) or "this machine"
        self._wrong_codes.check(address)
        if (found := self._registry.by_code(normalise_code(request.code))) is None:
            self._wrong_codes.take(address)
            raise NotFoundError("No seat has this code. Check it with whoever set the table.")
        (table, seat), token = found, request.token or new_token()
        chairs = table.record.chairs
        if chairs[seat].token_hash != hashed(token):
            if not chairs[seat].is_empty:
                raise NotFoundError("This code has been used, and gives its seat only once.")
            if table.seat_of(self._registry.arena.player(token)) is not None:
                raise InputError("This token holds another seat at the table. Send a new one, or none.")
            name = distinct(seat_name(request.name, seat), (chair.name for chair in chairs))
            chair = replace(chairs[seat], name=name, token_hash=hashed(token))
            self._registry.change_chair(table, seat, chair)
        return pb.JoinTableResponse(table=table.message(seat), token=token)

    async def leave_table(self, request: pb.LeaveTableRequest, context: Context) -> pb.LeaveTableResponse:
        table = await self._registry.table(request.table_id)
        seat = self._seat(table, context)
        if table.match:
            raise NotNowError("The match has started. To leave it, resign.")
        if seat == table.record.host:
            self._registry.clear(table)
        else:
            self._registry.change_chair(table, seat, Chair(code=new_code()))
        return pb.LeaveTableResponse()

    async def follow_table(self, request: pb.FollowTableRequest, context: Context) -> None:
        table = await self._registry.table(request.table_id)
        first_view = last_moment(table.match.actions, table.match.departures) if table.match else 0
        revision, narrator, seat = None, None, None
        while not table.is_cleared:
            if revision != table.revision:
                # The seat is checked each time: a friend who has left must not see the next one's secrets.
                seat = None if token_of(context) is None else self._seat(table, context)
                revision = table.revision
                await context.write(pb.FollowTableResponse(table=table.message(seat)))
                continue
            changed = table.changed
            if match := table.match:
                narrator = narrator or Narrator(match.configuration, match.seed, match.names, seat)
                latest = messages.match(match)
                for moment in narrator.follow(match.actions, match.departures, latest, first_view=first_view):
                    if moment.number >= request.first_moment:
                        await context.write(pb.FollowTableResponse(moment=moment))
                    else:
                        await asyncio.sleep(0)
                if latest.over:
                    return
            await changed.wait()
        raise no_table()

    async def get_hint(self, request: pb.GetHintRequest, context: Context) -> pb.GetHintResponse:
        table = await self._registry.table(request.table_id)
        seat, match = self._seat(table, context), table.match
        if table.record.challenge:
            raise NotNowError("A rated match has no hints.")
        if not match or match.mover != seat:
            raise NotNowError("A hint is about your own turn, and it is not your turn.")
        self._hints.take(address_of(context))
        observation = match.configuration.kernel.observe(match.state, seat).tobytes()
        left = [departure.seat for departure in match.departures]
        position = json.dumps(match.configuration.to_json()), observation, match.decisions, left
        workers = self._advisor.move_workers
        hint = await workers.run(advice.hint, *position, caller=caller_of(context), is_hint=True)
        if table.awaited:  # A hint that comes after the end of the match is not counted.
            self._registry.update(table, hints=table.record.hints + 1)
        return pb.GetHintResponse.FromString(hint)

    async def recount(self, request: pb.RecountRequest, context: Context) -> None:
        check_size(request)
        self._recounts.take(address_of(context))
        replay, latest = await self._archive.find(request.source)
        if request.source.HasField("table_id"):
            self._registry.arena.check_seed_not_in_play(replay.seed)
        if request.seat >= len(replay.players):
            raise InputError(f"The match has seats 0 to {len(replay.players) - 1}, but not {request.seat}.")
        await context.write(pb.RecountResponse(configuration=messages.configuration(replay.configuration)))
        await context.write(pb.RecountResponse(match=latest))
        seat = request.seat if request.HasField("seat") else None
        narrator = Narrator(replay.configuration, replay.seed, replay.players, seat)
        for moment in narrator.follow(replay.actions, replay.departures, latest):
            await context.write(pb.RecountResponse(moment=moment))

    async def analyse(self, request: pb.AnalyseRequest, context: Context) -> pb.AnalyseResponse:
        check_size(request)
        self._recounts.take(address := address_of(context))
        text = (await self._archive.find(request.source))[0].dumps()
        work = self._analyses.get(key := hashed(text))
        if work is None or (work.done() and (work.cancelled() or work.exception())):
            self._new_analyses.take(address)
            work = self._analyses[key] = asyncio.create_task(
                self._advisor.analysis_workers.run(advice.analysis, text, caller=caller_of(context))
            )
            # Reading the error stops asyncio from logging it, if every caller has gone.
            work.add_done_callback(lambda done: done.cancelled() or done.exception())
            if len(self._analyses) > ANALYSES_KEPT:
                del self._analyses[next(iter(self._analyses))]
        return pb.AnalyseResponse.FromString(await asyncio.shield(work))

    async def list_run_matches(
        self, request: pb.ListRunMatchesRequest, context: Context
    ) -> pb.ListRunMatchesResponse:
        return await asyncio.to_thread(self._archive.list_run, request)

    async def register(self, request: pb.RegisterRequest, context: Context) -> pb.RegisterResponse:
        league = require_league(self._league)
        self._new_people.take(address_of(context))
        token = await asyncio.to_thread(people.register, league, request.name)
        return pb.RegisterResponse(person_token=token)

    async def get_person(self, request: pb.GetPersonRequest, context: Context) -> pb.GetPersonResponse:
        league = require_league(self._league)
        person = await asyncio.to_thread(people.holder_of, league, request.person_token)
        await self._registry.settle()
        ratings = await asyncio.to_thread(people.ratings_of, league, person)
        return pb.GetPersonResponse(person=pb.Person(name=person.name, ratings=ratings))

    def _seat(self, table: Table, context: Context) -> int:
        if (token := token_of(context)) is None:
            raise NoTokenError(
                "This call needs a seat's token. Send the metadata `authorization: Bearer TOKEN`."
            )
        if (player := self._registry.arena.player(token)) is None:
            raise NoTokenError("This token holds no seat on this server. To watch, send none.")
        if (seat := table.seat_of(player)) is None:
            raise NotAllowedError("This token holds no seat at this table. To watch, send none.")
        return seat
