"""The `delve league` commands that let people in: tokens, rosters and invitations."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delve_clients.commands.flags import flag, headers_by_role
from delve_clients.commands.league_arguments import Author, Folder, Yes, can_ask, confirm, open_league
from delve_clients.terminal import say
from delve_games.errors import InputError
from delve_games.wording import count_of, join_words
from delve_tournament.command_line import command_line

if TYPE_CHECKING:
    from delve_hub.league import League
    from delve_hub.league.enrolment import Enrolment
    from delve_hub.league.roster import RosterRow


def token(
    folder: Folder,
    author: Annotated[
        str | None, typer.Argument(metavar="[AUTHOR]", help="A new author's name, or a person's name or ID.")
    ] = None,
    roster: Annotated[Path | None, flag("--roster", "FILE", "A CSV file that lists people.")] = None,
    columns: Annotated[
        list[str] | None,
        flag(
            "--column",
            "ROLE=HEADER",
            "The roster's column for name, first, last, email, id or team. Repeatable.",
        ),
    ] = None,
    invitations: Annotated[
        Path | None, flag("--invitations", "FILE", "Write a roster's invitations to this new CSV file.")
    ] = None,
    url: Annotated[
        str | None, flag("--url", "URL", "The page's address, for links. [default: url in league.toml]")
    ] = None,
    dry_run: Annotated[bool, flag("--dry-run", None, "Only show what the roster would change.")] = False,
    yes: Yes = False,
    new: Annotated[bool, flag("--new", None, "Add the author, although another has a similar name.")] = False,
    organiser: Annotated[bool, flag("--organiser", None, "Print a token for the organiser's page.")] = False,
) -> None:
    """Print a new token for one person, or invitations for all who are new on a roster.

    A token is shown only this once. A new one for a person replaces their last.

    \b
    Examples:
      delve league token myleague team-red
      delve league token myleague --roster class.csv --invitations invitations.csv
    """
    from delve_hub.league.invitations import page_url

    has_roster_flags = bool(columns or invitations or dry_run or yes)
    is_one_job = [author is not None, roster is not None, organiser].count(True) == 1
    if not is_one_job or (has_roster_flags and not roster) or (new and author is None):
        raise InputError(
            "Give an author's name, perhaps with --new, or --roster FILE and its flags, or --organiser."
        )
    league = open_league(folder)
    page = page_url(league, url)
    if author is not None:
        _token_for_author(league, author, page, new=new)
    elif roster:
        people = _read_roster(roster, columns or [])
        expected = _preview(league, people, is_agreed=yes or dry_run)
        if dry_run:
            say("Nothing was changed.")
        elif _import(league, people, expected, page, invitations) and not (url or league.rules.url):
            say(f"The links start with {page}. If others reach the page elsewhere, set url in league.toml.")
    else:
        _token_for_organiser(league, page)


def _token_for_author(league: League, author: str, page: str, *, new: bool) -> None:
    from delve_clients.league.display import private_output
    from delve_hub.league import authors, invitations

    with league.db.transaction(), private_output():  # A token that could not be shown is not issued.
        issued = authors.issue_token(league, author, new=new)
        print(issued.token)
    if issued.is_new_author:
        say(f"Added the new author {issued.member.author_name}.")
    elif issued.has_replaced:
        say(f"This replaces {issued.member.name}'s token. The old one no longer works.")
    say(f"Their link is {invitations.link(page, '')} with the token after it.")
    _say_rejected(issued.rejected_uploads)


def _token_for_organiser(league: League, page: str) -> None:
    from delve_clients.league.display import private_output
    from delve_hub.league import authors

    with league.db.transaction(), private_output():
        print(authors.issue_organiser_token(league))
    say(f"Open {page}#/organiser and paste this token. Any earlier one no longer works.")


def _read_roster(path: Path, columns: list[str]) -> list[RosterRow]:
    from delve_hub.league.roster import read_roster

    roster = read_roster(path, headers_by_role(columns))
    say(f"Read {join_words([f'{role} from {header!r}' for role, header in roster.columns.items()])}.")
    if roster.unread:
        example = "" if "team" in roster.columns else ", as in --column team=Groups"
        say(f"Not read: {', '.join(map(repr, roster.unread))}. --column ROLE=HEADER reads a column{example}.")
    return roster.people


def _preview(league: League, people: Sequence[RosterRow], *, is_agreed: bool) -> Enrolment:
    """Shows what a roster would change, and asks at a terminal. A script needs --yes, but to add people."""
    from delve_hub.league.enrolment import preview

    found = preview(league, people)
    newcomers = [one.member for one in found.people if one.token]
    is_again = len(newcomers) < len(found.people) or bool(found.absent)
    for member in newcomers:
        if not member.is_in_team and member.author_name != member.name:
            say(f"{member.name} ({member.email or member.person_id}) is shown as {member.author_name}.")
        if is_again:
            say(f"New: {member.describe()}{f', in {member.team}' if member.team else ''}.")
    for change in found.changes:
        say(f"Change: {change}")
    if namesakes := [one.member.name for one in found.people if one.by_name_alone]:
        say(f"Known already, by name alone: {', '.join(namesakes)}.")
    if found.absent:
        absent = ", ".join(member.describe() for member in found.absent)
        say(f"Not on this roster, and kept until you remove them: {absent}.")
    teams = {one.member.team for one in found.people} - {""}
    in_teams = f", in {count_of(len(teams), 'team')}" if teams else ""
    others = f" Other changes: {len(found.changes):,}." if is_again else ""
    say(f"Listed: {len(found.people):,}{in_teams}. New: {len(newcomers):,}.{others}")
    if is_again and (newcomers or found.changes) and not is_agreed:
        if can_ask():
            confirm("Import it?")
        elif found.changes:
            raise InputError("Nothing was changed. To make these changes, run the command again with --yes.")
    return found


def _import(
    league: League, people: Sequence[RosterRow], expected: Enrolment, page: str, path: Path | None
) -> int:
    """Imports a roster, and returns how many it invited."""
    from delve_clients.league.display import private_output, show_csv
    from delve_hub.league import invitations
    from delve_hub.league.enrolment import enrol

    with league.db.transaction():  # Tokens that could not be written are not issued.
        done = enrol(league, people)
        if done.changes != expected.changes:
            raise InputError(
                "The league has changed since that was shown, so nothing was imported. Try again."
            )
        invited = [(one.member, one.token) for one in done.people if one.token]
        if not path:
            with private_output():
                show_csv(invitations.rows(page, invited))
        elif invited:
            _write_invitations(path, invitations.rows(page, invited))
    where = f", in {path}" if path and invited else ""
    say(f"Issued {count_of(len(invited), 'token')}{where}.")
    return len(invited)


def _write_invitations(path: Path, rows: Sequence[Sequence[str]]) -> None:
    """The file starts with a byte order mark, without which Word and Excel misread accents."""
    from delve_clients.league.display import show_csv
    from delve_games.files import replacing
    from delve_games.text_files import check_unused

    check_unused(path)
    with contextlib.redirect_stdout(io.StringIO()) as text:
        show_csv(rows)
    try:
        with replacing(path, private=True) as file:
            file.write(text.getvalue().encode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}. Try another name.") from None


def _say_rejected(uploads: int) -> None:
    if uploads:
        say(f"Rejected {count_of(uploads, 'upload')} from the old token, still waiting for a trial.")


def revoke(folder: Folder, author: Author) -> None:
    """Stop a person's token, or all of a team's. Their bots play on, but a waiting upload is rejected."""
    from delve_hub.league import authors

    _say_rejected(authors.revoke(open_league(folder), author))
    say(f"{author}'s token no longer works. For a new one: {command_line('league', 'token', folder, author)}")


def people(folder: Folder) -> None:
    """Print a CSV with a row for each person: their ID, address and team, and whether they have a token."""
    from delve_clients.league.display import private_output, show_csv
    from delve_hub.league import members

    rows = [
        (one.person_id, one.name, one.email, one.team, one.author_name, "yes" if one.has_token else "no")
        for one in members.listed(open_league(folder))
    ]
    with private_output():
        show_csv([("id", "name", "email", "team", "author", "has token"), *rows])
