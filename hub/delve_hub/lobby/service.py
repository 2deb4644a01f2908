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
from delve_hub.league.folder import League
from delve_hub.lobby.archive import Archive
from delve_hub.lobby.hall import Hall, no_table
from delve_hub.lobby.moments import Narrator, last_moment
from delve_hub.lobby.offers import offers
from delve_hub.lobby.seating import distinct, plan_table, require_league, seat_name
from delve_hub.lobby.table import Chair, Table, new_code, plain_code
from delve_hub.lobby.upkeep import Upkeep
from delve_hub.rations import Ration
from delve_server import messages
from delve_server.admission import check_size, check_token
from delve_server.arena import new_token
from delve_server.matches import hashed
from delve_server.refusals import NotAllowedError, NotFoundError, NotNowError, NoTokenError
from delve_server.routing import Context, token_of

CONTRACT = pb.DESCRIPTOR.services_by_name["Lobby"]
ANALYSES_KEPT = 64
MINUTE, HOUR = 60, 3600


class LobbyService:
    def __init__(
        self, hall: Hall, upkeep: Upkeep, archive: Archive, advisor: AdvisorService, league: League | None
    ) -> None:
        self._hall, self._upkeep, self._archive = hall, upkeep, archive
        self._advisor, self._league = advisor, league
        self.offered = offers()
        self.offered.has_league, self.offered.runs[:] = bool(league), archive.runs
        self._analyses: dict[str, asyncio.Task[bytes]] = {}
        self._new_tables = Ration(60, 5 * MINUTE, "new tables")
        self._wrong_codes = Ration(20, 2 * MINUTE, "wrong codes")
        self._hints = Ration(120, MINUTE, "hints")
        self._recounts = Ration(60, MINUTE, "replays")
        self._new_analyses = Ration(30, 5 * MINUTE, "analyses")
        self._new_people = Ration(50, HOUR, "new people")

    async def get_lobby(self, request: pb.GetLobbyRequest, context: Context) -> pb.GetLobbyResponse:
        return self.offered

    async def create_table(self, request: pb.CreateTableRequest, context: Context) -> pb.CreateTableResponse:
        check_size(request)
        address, token = address_of(context), new_token()
        self._new_tables.take(address)
        sheet, configuration = await asyncio.to_thread(
            plan_table, request, hashed(token), address, self._league
        )
        if not all(self._hall.opponents.can_host(chair.bot) for chair in sheet.chairs if chair.bot):
            raise NotNowError(
                "This league has no working sandbox, so its bots cannot play. Tell its organiser."
            )
        self._upkeep.make_room(address, configuration, is_custom=sheet.is_custom)
        return pb.CreateTableResponse(
            table=self._hall.add(sheet, configuration).message(sheet.host), token=token
        )

    async def join_table(self, request: pb.JoinTableRequest, context: Context) -> pb.JoinTableResponse:
        check_token(request.token)
        address = address_of(context) or "this machine"
        self._wrong_codes.check(address)
        if (found := self._hall.by_code(plain_code(request.code))) is None:
            self._wrong_codes.take(address)
            raise NotFoundError("No seat has this code. Check it with whoever set the table.")
        (table, seat), token = found, request.token or new_token()
        chairs = table.sheet.chairs
        if chairs[seat].token_hash != hashed(token):
            if not chairs[seat].is_empty:
                raise NotFoundError("This code has been used, and gives its seat only once.")
            if table.seat_of(self._hall.arena.player(token)) is not None:
                raise InputError("This token holds another seat at the table. Send a new one, or none.")
            name = distinct(seat_name(request.name, seat), (chair.name for chair in chairs))
            self._hall.change_chair(table, seat, replace(chairs[seat], name=name, token_hash=hashed(token)))
        return pb.JoinTableResponse(table=table.message(seat), token=token)

    async def leave_table(self, request: pb.LeaveTableRequest, context: Context) -> pb.LeaveTableResponse:
        table = await self._hall.table(request.table_id)
        seat = self._seat(table, context)
        if table.match:
            raise NotNowError("The match has started. To leave it, resign.")
        if seat == table.sheet.host:
            self._hall.clear(table)
        else:
            self._hall.change_chair(table, seat, Chair(code=new_code()))
        return pb.LeaveTableResponse()

    async def follow_table(self, request: pb.FollowTableRequest, context: Context) -> None:
        table = await self._hall.table(request.table_id)
        first_view = last_moment(table.match.actions, table.match.departures) if table.match else 0
        edition, narrator, seat = None, None, None
        while not table.is_cleared:
            if edition != table.edition:
                # A friend can leave before the match, and must not then see the secrets of the next.
                edition, seat = (
                    table.edition,
                    None if token_of(context) is None else self._seat(table, context),
                )
                await context.write(pb.FollowTableResponse(table=table.message(seat)))
                continue
            news = table.news
            if match := table.match:
                narrator = narrator or Narrator(match.configuration, match.seed, match.names, seat)
                standing = messages.match(match)
                for moment in narrator.follow(
                    match.actions, match.departures, standing, first_view=first_view
                ):
                    if moment.number >= request.first_moment:
                        await context.write(pb.FollowTableResponse(moment=moment))
                    else:
                        await asyncio.sleep(0)
                if standing.over:
                    return
            await news.wait()
        raise no_table()

    async def get_hint(self, request: pb.GetHintRequest, context: Context) -> pb.GetHintResponse:
        table = await self._hall.table(request.table_id)
        seat, match = self._seat(table, context), table.match
        if table.sheet.challenge:
            raise NotNowError("A rated match has no hints.")
        if not match or match.mover != seat:
            raise NotNowError("A hint is about your own turn, and it is not your turn.")
        self._hints.take(address_of(context))
        configuration = match.configuration
        position = configuration.kernel.observe(match.state, seat).tobytes(), match.decisions
        left = [departure.seat for departure in match.departures]
        hint = await self._advisor.thinkers.think(
            advice.hint,
            json.dumps(configuration.to_json()),
            *position,
            left,
            caller=caller_of(context),
            is_hint=True,
        )
        if table.awaited:  # A hint that never came, or came after the end, has helped nobody.
            self._hall.amend(table, hints=table.sheet.hints + 1)
        return pb.GetHintResponse.FromString(hint)

    async def recount(self, request: pb.RecountRequest, context: Context) -> None:
        check_size(request)
        self._recounts.take(address_of(context))
        replay, standing = await self._archive.find(request.source)
        if request.source.HasField("table_id"):
            self._hall.arena.check_seed_is_spent(replay.seed)
        if request.seat >= len(replay.players):
            raise InputError(f"The match has seats 0 to {len(replay.players) - 1}, but not {request.seat}.")
        await context.write(pb.RecountResponse(configuration=messages.configuration(replay.configuration)))
        await context.write(pb.RecountResponse(match=standing))
        seat = request.seat if request.HasField("seat") else None
        narrator = Narrator(replay.configuration, replay.seed, replay.players, seat)
        for moment in narrator.follow(replay.actions, replay.departures, standing):
            await context.write(pb.RecountResponse(moment=moment))

    async def analyse(self, request: pb.AnalyseRequest, context: Context) -> pb.AnalyseResponse:
        check_size(request)
        self._recounts.take(address := address_of(context))
        text = (await self._archive.find(request.source))[0].dumps()
        work = self._analyses.get(key := hashed(text))
        if work is None or (work.done() and (work.cancelled() or work.exception())):
            self._new_analyses.take(address)
            work = self._analyses[key] = asyncio.create_task(
                self._advisor.analysts.think(advice.analysis, text, caller=caller_of(context))
            )
            work.add_done_callback(
                lambda done: done.cancelled() or done.exception()
            )  # Its caller may have gone.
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
        return pb.RegisterResponse(
            person_token=await asyncio.to_thread(people.register, league, request.name)
        )

    async def get_person(self, request: pb.GetPersonRequest, context: Context) -> pb.GetPersonResponse:
        league = require_league(self._league)
        person = await asyncio.to_thread(people.holder_of, league, request.person_token)
        await self._upkeep.settle()
        ratings = await asyncio.to_thread(people.ratings_of, league, person)
        return pb.GetPersonResponse(person=pb.Person(name=person.name, ratings=ratings))

    def _seat(self, table: Table, context: Context) -> int:
        if (token := token_of(context)) is None:
            raise NoTokenError(
                "This call needs a seat's token. Send the metadata `authorization: Bearer TOKEN`."
            )
        if (player := self._hall.arena.player(token)) is None:
            raise NoTokenError("This token holds no seat on this server. To watch, send none.")
        if (seat := table.seat_of(player)) is None:
            raise NotAllowedError("This token holds no seat at this table. To watch, send none.")
        return seat
