"""The League service: each RPC of league.proto."""

from __future__ import annotations

import asyncio
import contextlib
import re
import time

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import InputError
from delve_games.settings import check, name_key
from delve_games.text_files import MEGABYTE
from delve_hub import server_log
from delve_hub.league import allowance, authors, languages, logs, results, standings, versions
from delve_hub.league.authors import Author
from delve_hub.league.entrants import entrant_of, timestamp
from delve_hub.league.folder import League
from delve_hub.league.receiving import UploadReceiver
from delve_hub.league.remote_bots import RemoteBots
from delve_runner.packaging.entries import Manifest
from delve_runner.packaging.requirements import System
from delve_server import messages
from delve_server.refusals import (
    NotAllowedError,
    NotFoundError,
    NotNowError,
    NoTokenError,
    OverLimitError,
    SupersededError,
)
from delve_server.routing import Context, token_of

CONTRACT = pb.DESCRIPTOR.services_by_name["League"]
CACHE_SECONDS = 0.5
"""How long standings are cached, so that many callers cost one read."""
DEFAULT_PAGE, MAX_PAGE = 20, 200
_LAST_ID = (1 << 63) - 1


class LeagueService:
    """The gRPC handlers of the League service."""

    def __init__(self, league: League, remote_bots: RemoteBots, uploads: UploadReceiver) -> None:
        self._league, self._remote_bots, self._uploads = league, remote_bots, uploads
        self._standings: dict[tuple[str, int], tuple[float, asyncio.Future[pb.GetStandingsResponse]]] = {}
        self._languages, self._packages = languages.languages_in(league.sandbox), languages.packages()

    async def get_league(self, request: pb.GetLeagueRequest, context: Context) -> pb.GetLeagueResponse:
        rules, system = self._league.rules, System.here()
        caller = None if token_of(context) is None else self._caller(context)
        return pb.GetLeagueResponse(
            name=rules.name,
            season=self._league.season,
            ladders=[ladder.message() for ladder in self._league.ladders],
            clock=messages.clock(rules.clock()),
            deadline=timestamp(rules.deadline),
            uploads_per_day=rules.uploads_per_day,
            failed_uploads_per_day=allowance.failures_per_day(self._league),
            bots_per_author=rules.bots_per_author,
            upload_bytes=rules.upload_mb * MEGABYTE,
            memory_bytes=0 if rules.run_submissions_without_a_sandbox else rules.sandbox.memory_mb * MEGABYTE,
            takes_remote_bots=rules.remote_bots,
            machine=system.machine,
            python=system.python,
            languages=self._languages,
            packages=self._packages,
            author=caller.name if caller else "",
            entrant=await asyncio.to_thread(self._entrant, caller) if caller else None,
        )

    def _entrant(self, author: Author) -> pb.Entrant:
        refusal = ""
        try:
            self._check_may_upload(author)
        except (NotNowError, OverLimitError) as error:
            refusal = str(error)
        return entrant_of(self._league, author, refusal=refusal)

    def _check_may_upload(self, author: Author) -> None:
        self._uploads.check_sandbox()
        allowance.check_may_upload(self._league, author.id)

    async def get_standings(
        self, request: pb.GetStandingsRequest, context: Context
    ) -> pb.GetStandingsResponse:
        ladder = self._league.ladder(request.ladder)
        if request.finals:
            standings.stage_of(self._league, request.finals)  # So that only finals that exist are cached.
        key = ladder.name, request.finals
        read_at, reading = self._standings.get(key, (0.0, None))
        if reading is None or (reading.done() and time.monotonic() - read_at > CACHE_SECONDS):
            read = asyncio.to_thread(standings.standings, self._league, ladder, request.finals)
            reading = asyncio.create_task(read)
            self._standings[key] = time.monotonic(), reading
        return await asyncio.shield(reading)

    async def get_bot(self, request: pb.GetBotRequest, context: Context) -> pb.GetBotResponse:
        caller = self._caller_name(context)
        author = request.author or caller
        is_own = bool(caller) and name_key(author) == name_key(caller)

        def read() -> pb.GetBotResponse:
            listed = versions.of_bot(self._league, author, request.bot)
            careers = [standings.career(self._league, version, with_report=is_own) for version in listed]
            return pb.GetBotResponse(careers=careers)

        return await asyncio.to_thread(read)

    async def list_league_matches(
        self, request: pb.ListLeagueMatchesRequest, context: Context
    ) -> pb.ListLeagueMatchesResponse:
        league, author = self._league, request.author or self._caller_name(context)
        if request.only_losses and not request.bot:
            raise InputError("Only a bot has losses. Name the bot whose losses you want.")

        def read() -> list[pb.LeagueMatch]:
            return results.list_matches(
                league,
                of=[v.id for v in versions.of_bot(league, author, request.bot)] if request.bot else None,
                ladder=league.ladder(request.ladder) if request.ladder else None,
                before=min(request.before or _LAST_ID, _LAST_ID),
                most=min(request.page_size or DEFAULT_PAGE, MAX_PAGE),
                only_losses=request.only_losses,
            )

        return pb.ListLeagueMatchesResponse(matches=await asyncio.to_thread(read))

    async def get_league_replay(
        self, request: pb.GetLeagueReplayRequest, context: Context
    ) -> pb.GetLeagueReplayResponse:
        replay = await asyncio.to_thread(results.replay_of, self._league, request.match_id)
        return pb.GetLeagueReplayResponse(replay_json=replay.dumps())

    async def submit(self, requests: object, context: Context) -> pb.SubmitResponse:
        author = self._caller(context)
        self._check_may_upload(author)
        async with self._uploads.receive(pb.SubmitRequest, author.id, context) as upload:
            version = await asyncio.to_thread(
                versions.submit, self._league, author, upload.first.bot, upload.archive, upload.arrived
            )
        server_log.info("submitted", bot=version.label, bytes=len(upload.archive), digest=version.digest)
        return pb.SubmitResponse(version=version.message(with_report=True))

    async def retire(self, request: pb.RetireRequest, context: Context) -> pb.RetireResponse:
        author = self._caller(context)
        await asyncio.to_thread(versions.retire, self._league, author, request.bot)
        server_log.info("retired", author=author.name, bot=request.bot)
        return pb.RetireResponse()

    async def get_log(self, request: pb.GetLogRequest, context: Context) -> pb.GetLogResponse:
        author = self._caller(context)

        def read() -> pb.GetLogResponse:
            for version in versions.of_bot(self._league, author.name, request.bot, most=-1):
                if request.number in (0, version.number):
                    text = logs.log_of(self._league, version.id)
                    return pb.GetLogResponse(version=version.message(with_report=True), text=text)
            raise NotFoundError(f"{request.bot} has no version {request.number}.")

        return await asyncio.to_thread(read)

    async def connect(self, request: pb.ConnectRequest, context: Context) -> None:
        league, author = self._league, self._caller(context)
        if not league.rules.remote_bots:
            raise NotAllowedError("This league takes no remote bots. Send yours with `delve bot submit`.")
        if not re.fullmatch(r"[A-Za-z0-9]{0,64}", request.digest) or request.ByteSize() > 4096:
            raise InputError("A digest has at most 64 letters and digits, and the request at most 4 KB.")
        self._check_season()
        manifest = check(Manifest, {"run": "-", "games": list(request.games)}, source="The request")
        version = await asyncio.to_thread(
            versions.enter_remote, league, author, request.bot, request.digest, manifest
        )
        connection = self._remote_bots.connect(version.id)
        server_log.info("connected", bot=version.label, peer=context.peer())
        try:
            await context.write(pb.ConnectResponse(token=connection.player.token, version=version.message()))
            while not connection.ended.is_set():
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(connection.ended.wait(), 1.0)
                authors.check_token(league, author)
                self._check_season()
                if versions.by_id(league, version.id).status != versions.ACTIVE:
                    raise NotNowError(f"{version.label} has been replaced or retired.")
            raise SupersededError(f"{version.label} has been connected from somewhere else.")
        finally:
            self._remote_bots.disconnect(connection)
            server_log.info("disconnected", bot=version.label)

    def _check_season(self) -> None:
        if self._league.season != pb.SEASON_OPEN:
            raise NotNowError("The season has ended, and remote bots have no part in the finals.")

    def _caller(self, context: Context) -> Author:
        if (token := token_of(context)) is None:
            raise NoTokenError("This needs your token from the league's organiser. Give it with --token.")
        if (author := authors.holder_of(self._league, token)) is None:
            raise NoTokenError(authors.WITHDRAWN)
        return author

    def _caller_name(self, context: Context) -> str:
        return "" if token_of(context) is None else self._caller(context).name
