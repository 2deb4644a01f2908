"""The Organiser service: each RPC of organiser.proto, as the library call that the command line makes."""

from __future__ import annotations

import asyncio
import datetime
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from delve_arena.v1 import organiser_pb2 as pb
from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE
from delve_hub.league import audit, authors, events, members, removal, seasons, versions
from delve_hub.league.entrants import bots_of, timestamp
from delve_hub.league.export import export_rows
from delve_hub.league.folder import League
from delve_hub.league.receiving import UploadReceiver
from delve_hub.league.rules import read_time
from delve_hub.league.status import status_of
from delve_server.refusals import NoTokenError, UnavailableError
from delve_server.routing import Context, token_of

CONTRACT = pb.DESCRIPTOR.services_by_name["Organiser"]
DEFAULT_ENTRIES, MAX_ENTRIES = 20, 10_000
_PIECE_BYTES = MEGABYTE // 4
_Result = TypeVar("_Result")


class OrganiserService:
    """The gRPC handlers of the Organiser service."""

    def __init__(self, league: League, uploads: UploadReceiver) -> None:
        self._league, self._uploads = league, uploads

    async def get_status(self, request: pb.GetStatusRequest, context: Context) -> pb.GetStatusResponse:
        return pb.GetStatusResponse(status=await self._run(context, status_of))

    async def list_authors(self, request: pb.ListAuthorsRequest, context: Context) -> pb.ListAuthorsResponse:
        return pb.ListAuthorsResponse(authors=await self._run(context, _authors))

    async def get_audit_log(self, request: pb.GetAuditLogRequest, context: Context) -> pb.GetAuditLogResponse:
        most = min(request.most or DEFAULT_ENTRIES, MAX_ENTRIES)
        entries = await self._run(context, lambda league: audit.entries(league, most))
        return pb.GetAuditLogResponse(
            entries=[
                pb.AuditEntry(
                    time=timestamp(time), actor=actor, action=action, subject=subject, details=details
                )
                for time, actor, action, subject, details in reversed(entries)
            ]
        )

    async def extend(self, request: pb.ExtendRequest, context: Context) -> pb.ExtendResponse:
        def act(league: League) -> str:
            return events.extend(league, authors.TEAM + request.author, _until(request))

        return pb.ExtendResponse(outcome=await self._run(context, act))

    async def rename(self, request: pb.RenameRequest, context: Context) -> pb.RenameResponse:
        def act(league: League) -> str:
            return events.rename(league, _meant(request), request.new_name)

        return pb.RenameResponse(outcome=await self._run(context, act))

    async def move(self, request: pb.MoveRequest, context: Context) -> pb.MoveResponse:
        def act(league: League) -> str:
            return events.move(league, request.person, request.team, new=request.is_new_team)

        return pb.MoveResponse(outcome=await self._run(context, act))

    async def remove(self, request: pb.RemoveRequest, context: Context) -> pb.RemoveResponse:
        def act(league: League) -> str:
            call = removal.describe if request.dry_run else removal.remove
            return call(league, _meant(request))

        return pb.RemoveResponse(outcome=await self._run(context, act))

    async def void(self, request: pb.VoidRequest, context: Context) -> pb.VoidResponse:
        def act(league: League) -> str:
            return events.void(league, request.author, request.bot, request.number)

        return pb.VoidResponse(outcome=await self._run(context, act))

    async def submit_for(self, requests: object, context: Context) -> pb.SubmitForResponse:
        self._check_token(context)
        async with self._uploads.receive(pb.SubmitForRequest, None, context) as upload:

            def act(league: League) -> str:
                return events.submit_for(
                    league, authors.TEAM + upload.first.author, upload.first.bot, upload.archive
                )

            return pb.SubmitForResponse(outcome=await self._run(context, act))

    async def issue_token(self, request: pb.IssueTokenRequest, context: Context) -> pb.IssueTokenResponse:
        def act(league: League) -> authors.Issued:
            return authors.replace_token(league, members.find(league, request.person))

        issued = await self._run(context, act)
        return pb.IssueTokenResponse(token=issued.token, rejected_uploads=issued.rejected_uploads)

    async def export_files(self, request: pb.ExportFilesRequest, context: Context) -> None:
        self._check_token(context)
        try:
            with tempfile.TemporaryDirectory(prefix="delve-", ignore_cleanup_errors=True) as scratch:
                path = await self._run(context, lambda league: _zipped_export(league, Path(scratch)))
                with path.open("rb") as file:
                    while data := await asyncio.to_thread(file.read, _PIECE_BYTES):
                        await context.write(pb.ExportFilesResponse(data=data))
        except OSError as error:
            raise UnavailableError(f"Cannot write the export: {error.strerror}. Check the disk.") from None

    async def start_season(self, request: pb.StartSeasonRequest, context: Context) -> pb.StartSeasonResponse:
        def act(league: League) -> str:
            if not re.fullmatch(r"\w[\w .-]{0,59}", name := request.folder.strip()):
                raise InputError(
                    "Name the folder in up to 60 letters, digits, spaces and dashes, as in spring-2031."
                )
            folder = league.folder.resolve().with_name(name)
            try:
                return seasons.new_season(league, folder)
            except OSError as error:
                raise InputError(
                    f"Cannot make {folder}: {error.strerror}. Use `delve league init --from`."
                ) from None

        return pb.StartSeasonResponse(outcome=await self._run(context, act))

    async def _run(self, context: Context, action: Callable[[League], _Result]) -> _Result:
        """Checks the token, and runs an action in a thread. The audit log names the page as its actor."""
        self._check_token(context)
        with audit.acting_as(audit.PAGE):
            return await asyncio.to_thread(action, self._league)

    def _check_token(self, context: Context) -> None:
        if not authors.is_organiser(self._league, token_of(context) or ""):
            raise NoTokenError(
                "This needs the organiser's own token, which `delve league token DIR --organiser` prints."
            )


def _meant(request: pb.RenameRequest | pb.RemoveRequest) -> str:
    return (members.PERSON if request.is_person else authors.TEAM) + request.name


def _until(request: pb.ExtendRequest) -> datetime.datetime | None:
    if not request.HasField("until"):
        return None
    try:
        return read_time(request.until.ToJsonString())
    except ValueError:
        raise InputError("That is not a date in this millennium. Check its year.") from None


def _authors(league: League) -> list[pb.Author]:
    listed = {
        author.id: pb.Author(
            name=author.name,
            is_team=author.is_team,
            extension=timestamp(author.extension),
            disqualified=author.is_disqualified,
            bots=bots_of(league, author.id),
        )
        for author in authors.listed(league)
    }
    for member in members.listed(league):
        if author := listed.get(member.author):  # It is missing if it was added a moment ago.
            author.members.add(
                name=member.name, id=member.person_id, email=member.email, has_token=member.has_token
            )
    for version in versions.select(league, "status IN (?, ?) ORDER BY id", versions.PENDING, versions.ACTIVE):
        if author := listed.get(version.author or 0):
            author.versions.append(version.message())
    return list(listed.values())


def _zipped_export(league: League, scratch: Path) -> Path:
    (files := scratch / "uploads").mkdir()
    list(export_rows(league, files))  # It writes the files as it yields the rows.
    return Path(shutil.make_archive(str(files), "zip", scratch, files.name))
