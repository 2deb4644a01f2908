"""The Lobby service: each RPC of lobby.proto."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace

from delve_arena.v1 import lobby_pb2 as pb
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.playback import opening_length
from delve_games.replay import Replay
from delve_hub import advice, configurations
from delve_hub.advisor import AdvisorService
from delve_hub.callers import address_of, caller_of
from delve_hub.league import people
from delve_hub.lobby import seating
from delve_hub.lobby.archive import Archive
from delve_hub.lobby.expiry import make_room
from delve_hub.lobby.following import Follower
from delve_hub.lobby.later_tables import plan_play_on, plan_rematch
from delve_hub.lobby.moments import Narrator
from delve_hub.lobby.offers import offers
from delve_hub.lobby.planning import FieldError, plan_table
from delve_hub.lobby.registry import TableRegistry
from delve_hub.lobby.settings import HOUR, MINUTE
from delve_hub.lobby.table import Chair, Table, TableRecord, new_code, normalise_code
from delve_hub.lobby.take_backs import why_not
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
        self.offered = offers(registry.arena.games.values())
        self.offered.has_league, self.offered.runs[:] = bool(self._league), archive.runs
        self._analyses: dict[str, asyncio.Task[bytes]] = {}
        clock = registry.settings.monotonic
        self._new_tables = RateLimiter(60, 5 * MINUTE, "new tables", clock)
        self._previews = RateLimiter(300, MINUTE, "previews", clock)
        self._take_backs = RateLimiter(120, MINUTE, "take backs", clock)
        self._wrong_codes = RateLimiter(20, 2 * MINUTE, "wrong codes", clock)
        self._hints = RateLimiter(120, MINUTE, "hints", clock)
        self._recounts = RateLimiter(60, MINUTE, "replays", clock)
        self._new_analyses = RateLimiter(30, 5 * MINUTE, "analyses", clock)
        self._new_people = RateLimiter(50, HOUR, "new people", clock)

    async def get_lobby(self, request: pb.GetLobbyRequest, context: Context) -> pb.GetLobbyResponse:
        return self.offered

    async def create_table(self, request: pb.CreateTableRequest, context: Context) -> pb.CreateTableResponse:
        check_size(request)
        address, token = address_of(context), request.token or new_token()
        self._new_tables.take(address)
        try:
            plan = await asyncio.to_thread(
                plan_table,
                request,
                self._registry.arena.games,
                self._league,
                self._registry.opponents.can_host,
            )
        except FieldError as error:
            raise error.refusal from None
        configuration = await asyncio.to_thread(configurations.compiled, plan.configuration)
        table = self._registry.created_with(hashed(token)) or self._add(
            plan.record(hashed(token), address), configuration
        )
        return pb.CreateTableResponse(table=self._registry.message(table, table.record.host), token=token)

    def _add(self, record: TableRecord, configuration: Configuration, actions: Sequence[int] = ()) -> Table:
        seating.check_hosted(record.chairs, self._registry.opponents.can_host)
        make_room(self._registry, record, configuration)
        return self._registry.add(record, configuration, actions)

    async def preview_table(
        self, request: pb.PreviewTableRequest, context: Context
    ) -> pb.PreviewTableResponse:
        check_size(request)
        self._previews.take(address_of(context))
        arguments = request.table, self._registry.arena.games, self._league, self._registry.opponents.can_host
        try:
            plan = await asyncio.to_thread(plan_table, *arguments, will_register=request.will_register)
        except FieldError as error:
            return pb.PreviewTableResponse(problems=[error.problem])
        return plan.preview()

    async def play_on(self, request: pb.PlayOnRequest, context: Context) -> pb.PlayOnResponse:
        check_size(request)
        check_token(request.token)
        address, token = address_of(context), request.token or new_token()
        self._new_tables.take(address)
        replay, _ = await self._archive.find(request.source)
        _check_seat(replay, request.seat)
        source = await self._registry.table(request.source.table_id) if request.source.table_id else None
        host = Chair(seating.seat_name(request.name, request.seat), token_hash=hashed(token))
        chairs = source.record.chairs if source else ()
        record = await asyncio.to_thread(plan_play_on, request, replay, chairs, host, address, self._league)
        await self._archive.check_seed_is_free(request.source, replay.seed)
        table = self._registry.created_with(hashed(token)) or self._add(
            record, replace(replay.configuration, opening=0), replay.actions[: request.decision]
        )
        return pb.PlayOnResponse(table=self._registry.message(table, table.record.host), token=token)

    async def rematch(self, request: pb.RematchRequest, context: Context) -> pb.RematchResponse:
        finished = await self._registry.table(request.table_id)
        seat, token, rematches = (
            self._seat(finished, context),
            token_of(context) or "",
            self._registry.rematches,
        )
        if not finished.is_over:
            raise NotNowError("The match is not over yet. A rematch is offered after it.")
        if request.table_id not in rematches:
            self._new_tables.take(address := address_of(context))
            earlier = finished.record, finished.configuration
            record = await asyncio.to_thread(plan_rematch, *earlier, seat, address, self._league)
            if request.table_id not in rematches:  # A friend may have offered one meanwhile.
                self._add(record, finished.configuration)
        table = rematches[request.table_id]
        if (taken := table.seat_of(self._registry.arena.player(token))) is None:
            if not table.record.chairs[seat].is_empty:
                raise NotNowError("Your seat in the rematch has been given to someone else.")
            self._take_seat(table, taken := seat, finished.record.chairs[seat].name, token)
        return pb.RematchResponse(table=self._registry.message(table, taken), token=token)

    async def check_code(self, request: pb.CheckCodeRequest, context: Context) -> pb.CheckCodeResponse:
        table, seat = self._by_code(request.code, request.token, context)
        return pb.CheckCodeResponse(
            table=self._registry.message(table, None), seat=seat, host=table.record.host
        )

    async def join_table(self, request: pb.JoinTableRequest, context: Context) -> pb.JoinTableResponse:
        table, seat = self._by_code(request.code, token := request.token or new_token(), context)
        if table.record.chairs[seat].is_empty:
            if table.seat_of(self._registry.arena.player(token)) is not None:
                raise InputError("This token holds another seat at the table. Send a new one, or none.")
            self._take_seat(table, seat, seating.seat_name(request.name, seat), token)
        return pb.JoinTableResponse(table=self._registry.message(table, seat), token=token)

    def _by_code(self, code: str, token: str, context: Context) -> tuple[Table, int]:
        """Returns the table and the seat that a code gives, if that seat is empty or this token holds it."""
        check_token(token)
        address = address_of(context) or "this machine"
        self._wrong_codes.check(address)
        if (found := self._registry.by_code(normalise_code(code))) is None:
            self._wrong_codes.take(address)
            raise NotFoundError("No seat has this code. Check it with whoever set the table.")
        chair = found[0].record.chairs[found[1]]
        if not (chair.is_empty or chair.token_hash == hashed(token)):
            raise NotFoundError("This code has been used, and gives its seat only once.")
        return found

    def _take_seat(self, table: Table, seat: int, name: str, token: str) -> None:
        chairs = table.record.chairs
        name = seating.distinct(name, (chair.name for chair in chairs))
        self._registry.change_chair(table, seat, replace(chairs[seat], name=name, token_hash=hashed(token)))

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

        def viewer() -> int | None:
            return None if token_of(context) is None else self._seat(table, context)

        async for update in Follower(self._registry, table, request).updates(viewer):
            await context.write(update)

    async def take_back(self, request: pb.TakeBackRequest, context: Context) -> pb.TakeBackResponse:
        table = await self._registry.table(request.table_id)
        seat, match, arena = self._seat(table, context), table.match, self._registry.arena
        if not match:
            raise NotNowError("The match has not started, so there is nothing to take back.")
        self._take_backs.take(address_of(context))
        await arena.wait_until_stored(match)
        if request.take_backs != len(match.take_backs):
            raise NotNowError("A choice has been taken back since then, so nothing more was.")
        if request.decision not in table.decisions_to_take_back(seat):
            raise NotNowError(why_not(match, seat, request.decision))
        self._registry.play.take_back(match, request.decision, is_charged=not table.is_practice)
        await arena.wait_until_stored(match)
        return pb.TakeBackResponse(match=messages.match(match))

    async def get_hint(self, request: pb.GetHintRequest, context: Context) -> pb.GetHintResponse:
        table = await self._registry.table(request.table_id)
        seat, match = self._seat(table, context), table.match
        if table.record.challenge:
            raise NotNowError("A rated match has no hints.")
        if not match or match.mover != seat:
            raise NotNowError("A hint is about your own turn, and it is not your turn.")
        self._hints.take(address_of(context))
        observation = match.observation(seat)
        left = [departure.seat for departure in match.departures]
        position = json.dumps(match.configuration.to_json()), observation, match.decisions, left
        workers, take_backs = self._advisor.move_workers, match.take_backs
        hint = await workers.run(advice.hint, *position, caller=caller_of(context), is_hint=True)
        if match.take_backs != take_backs:
            raise NotNowError("A choice was taken back while the hint was worked out. Ask again.")
        if table.awaited:  # A hint that comes after the end of the match is not counted.
            self._registry.update(table, hints=table.record.hints + 1)
        return pb.GetHintResponse.FromString(hint)

    async def recount(self, request: pb.RecountRequest, context: Context) -> None:
        check_size(request)
        self._recounts.take(address_of(context))
        replay, latest = await self._archive.find(request.source)
        if request.source.HasField("table_id"):
            self._registry.arena.check_seed_not_in_play(replay.seed)
        _check_seat(replay, request.seat)
        await context.write(pb.RecountResponse(configuration=messages.configuration(replay.configuration)))
        await context.write(pb.RecountResponse(match=latest))
        seat = request.seat if request.HasField("seat") else None
        narrator = Narrator(replay.configuration, replay.seed, replay.players, seat)
        opening = opening_length(replay)
        for moment in narrator.follow(replay.actions, replay.departures, latest):
            if moment.HasField("actor") and moment.decisions <= opening:
                moment.note = "A random move of the opening."
            elif moment.HasField("actor") and seat in (None, moment.actor):
                moment.note = replay.notes.get(moment.decisions - 1, "")
            await context.write(pb.RecountResponse(moment=moment))

    async def analyse(self, request: pb.AnalyseRequest, context: Context) -> pb.AnalyseResponse:
        check_size(request)
        self._recounts.take(address := address_of(context))
        text = replace((await self._archive.find(request.source))[0], notes={}).dumps()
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
        league = seating.require_league(self._league)
        self._new_people.take(address_of(context))
        token = await asyncio.to_thread(people.register, league, request.name)
        return pb.RegisterResponse(person_token=token)

    async def get_person(self, request: pb.GetPersonRequest, context: Context) -> pb.GetPersonResponse:
        league = seating.require_league(self._league)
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


def _check_seat(replay: Replay, seat: int) -> None:
    if seat >= len(replay.players):
        raise InputError(f"The match has seats 0 to {len(replay.players) - 1}, but not {seat}.")
