"""`delve analyse` and `delve bot debug`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delve_clients.commands import flags
from delve_clients.commands.flags import flag
from delve_clients.terminal import say, show, show_json
from delve_games.errors import DelveError, InputError

if TYPE_CHECKING:
    from delve_runner.matches.debug_session import Answer
    from delve_tournament.stored_decisions import StoredDecision


def analyse(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    bot: Annotated[str, flag("--bot", "NAME", "One of the run's bots, by its name in the standings.")],
    decisions: Annotated[
        int | None, flag("--decisions", "N", "Judge this many of its decisions. [default: 2000]")
    ] = None,
    every: Annotated[bool, flag("--all", None, "Judge every one of them.")] = False,
    json: flags.Json = False,
) -> None:
    """Show where a bot gives away its chance of winning, over a whole run.

    Its mistakes are summed by what it played and what was better, with examples.

    \b
    Examples:
      delve analyse runs/first --bot mybot
      delve analyse runs/first --bot mybot --all --json
    """
    from delve_clients.losses_display import show_losses
    from delve_clients.progress import TerminalProgress
    from delve_tournament.losses import DEFAULT_DECISIONS, analyse_run

    if every and decisions is not None:
        raise InputError("Choose one of --all and --decisions.")
    if decisions is None and not every:
        decisions = DEFAULT_DECISIONS
    with TerminalProgress("decisions") as progress:
        losses = analyse_run(folder, bot, decisions=decisions, progress=progress)
    if json:
        show_json(losses.to_json())
    else:
        show_losses(losses)


def debug(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A folder, as it is now, or a built-in bot.")],
    run: Annotated[Path | None, flag("--run", "DIR", "The run that has the decision; see --match.")] = None,
    number: flags.MatchNumber = None,
    replay: Annotated[Path | None, flag("--replay", "FILE", "The replay that has the decision.")] = None,
    decision: flags.Decision = None,
    game: flags.ReplayGame = None,
    gdb: Annotated[bool, flag("--gdb", None, "Load the bot into gdb.")] = False,
    command: Annotated[
        str | None, flag("--command", "COMMAND", "Run this in place of the bot's `run`, such as a debugger.")
    ] = None,
    move_time: Annotated[
        str | None, flag("--move-time", "TIME", "The turn's time_left. [default: the run's, or 1s]")
    ] = None,
    print_turn: Annotated[
        bool, flag("--print-turn", None, "Run nothing, and print the line that a stdio bot would read.")
    ] = False,
    json: flags.Json = False,
) -> None:
    """Put one stored decision to a bot, in this terminal and with no clock.

    So breakpoint() and debuggers work. `delve match` and `delve replay` show each decision's number.

    \b
    Examples:
      delve bot debug ./mybot --run runs/first --match 212 --decision 17
      delve bot debug ./mybot --replay match.json --decision 17 --gdb
    """
    import asyncio

    from delve_clients.match_display import show_decision
    from delve_runner.matches.debug_session import DebugSession
    from delve_runner.packaging.entries import read_entry
    from delve_tournament.stored_decisions import StoredDecision

    path = run or replay
    if not path or (run and replay) or (run is None) != (number is None) or decision is None:
        raise InputError("Give --run DIR --match N --decision D, or --replay FILE --decision D.")
    entry, stored = read_entry(bot), StoredDecision.read(path, number, decision, move_time, game)
    if str(entry.origin) in stored.untrusted and not print_turn:
        raise InputError(
            f"{entry.name} played in a sandbox in this run, and `bot debug` uses none. If you trust it, save "
            "the match with `delve match --run DIR --match N --replay FILE`, and give that as --replay."
        )
    if warning := entry.check_configuration(stored.replay.configuration):
        say(warning)
    session = DebugSession(
        entry=entry,
        arena=stored.arena,
        match=stored.match,
        command=command,
        gdb=gdb,
        stdout=sys.stderr.fileno() if json else None,
    )
    if print_turn:
        sys.stdout.buffer.write(session.turn_line())
        return
    if not json:
        show_decision(stored.replay, decision)
    advice = "Set breakpoints, and type `run`." if gdb else "Ctrl-C stops it."
    answer = asyncio.run(session.run(lambda: say(f"\nAsking {entry.name}, with no clock. {advice}")))
    _show_answer(entry.name, answer, stored, as_json=json)


def _show_answer(name: str, answer: Answer, stored: StoredDecision, *, as_json: bool) -> None:
    """Raises DelveError if the action is not legal."""
    from delve_clients.match_display import show_note
    from delve_server.messages import not_legal

    configuration, state, played = stored.match.configuration, stored.match.state, stored.played
    if answer.action not in configuration.logic.legal_actions(state):
        raise DelveError(f"{name}: {not_legal(stored.match, answer.action)}")
    prompt = configuration.prompt(state, stored.replay.players)
    if as_json:
        show_json({**answer._asdict(), "label": configuration.label(state, answer.action), "played": played})
        return
    show(f"\n{name} answers {answer.action}: {prompt.name_of(answer.action)}", "bold")
    show_note(answer.note, 2)
    if played == answer.action:
        show("That is what was played in the match.")
    elif played is not None:
        show(f"In the match it was {played}: {prompt.name_of(played)}")
