"""`delve match` and `delve replay`."""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delve_clients.commands import flags
from delve_clients.commands.flags import check_replay_path, flag, settings_of
from delve_clients.terminal import say, show, show_json
from delve_games.errors import DelveError, InputError
from delve_games.text_files import write_new
from delve_games.wording import count_of
from delve_tournament.command_line import command_line

if TYPE_CHECKING:
    from delve_games import Replay


def match(
    context: typer.Context,
    game: flags.Game = None,
    players: flags.Players = None,
    options: flags.Options = None,
    components: flags.Components = None,
    bots: flags.Bots = None,
    seed: flags.Seed = None,
    opening: flags.Opening = None,
    move_time: flags.MoveTime = None,
    bank: flags.Bank = None,
    increment: flags.Increment = None,
    start_time: flags.StartTime = None,
    sandbox: flags.Sandbox = None,
    replay: Annotated[Path | None, flag("--replay", "FILE", "Save the match in this new file.")] = None,
    run: Annotated[Path | None, flag("--run", "DIR", "Play a match of this run again; see --match.")] = None,
    number: flags.MatchNumber = None,
    latest: Annotated[
        bool, flag("--latest", None, "With --run, take the bots' folders as they are now.")
    ] = False,
    json: flags.Json = False,
) -> None:
    """Play one match, and tell it move by move.

    The bots sit in the order given. Other seats go to mcts and greedy, if they can play. Each decision has
    its number, and under it what the bot printed or noted.

    \b
    Examples:
      delve match
      delve match --bot ./mybot --bot mcts --seed 7 --replay match.json
      delve match --players 4 --option scrolls=true
      delve match --run runs/first --match 212
    """
    from delve_clients.match_display import MatchPrinter, match_json
    from delve_tournament.single_match import SingleMatch
    from delve_tournament.spec import MatchSpec

    settings = settings_of(context, "replay", "run", "number", "latest", "json")
    if (run is None) != (number is None) or (latest and not run):
        raise InputError("To play a run's match again, give both --run DIR and --match N.")
    if run and settings.keys() - {"sandbox"}:
        raise InputError(
            "--run takes the game, the bots, the seed and the clock from the run. Leave those out."
        )
    check_replay_path(replay)
    if run and number is not None:
        single = SingleMatch.from_run(run, number, latest=latest, sandbox=bool(sandbox))
    else:
        single = SingleMatch.of(MatchSpec.gather(None, settings))
    for warning in single.warnings:
        say(warning)
    printer = None if json else MatchPrinter(single.configuration, single.seed, single.names)
    result = single.play(printer.follow if printer else None)
    if printer:
        printer.finish(result.replay)
    else:
        show_json(match_json(result.replay, result.problems))
    notes = "\n".join(result.replay.notes.values()) if printer else ""
    shown = {line.rstrip() for line in notes.splitlines()}
    for seat, text in result.output.items():
        if rest := "\n".join(line for line in text.splitlines() if line.rstrip() not in shown).rstrip():
            say(f"\n{single.names[seat]} printed:\n{rest}")
    for seat, problem in result.problems.items():
        say(f"\n{single.names[seat]}: {problem.partition(' Its log ends')[0]}", "red")
    if replay:
        write_new(replay, result.replay.dumps())
        say(f"The replay is in {replay}.")
    for left in result.replay.departures:
        if (entry := single.entries[left.seat]).manifest and not entry.is_untrusted:
            where = "--replay", replay or "FILE", "--decision", left.decision
            how = (
                "To debug that decision" if replay else "To debug that decision, add --replay FILE, and then"
            )
            say(f"{how}: {command_line('bot', 'debug', entry.source, *where)}")


def replay(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A replay, or a run's folder.")],
    number: flags.MatchNumber = None,
    decision: flags.Decision = None,
    game: flags.ReplayGame = None,
    verify: Annotated[bool, flag("--verify", None, "Check it against the rules.")] = False,
    jsonl: Annotated[
        bool, flag("--jsonl", None, "Export every decision, one JSON object to a line.")
    ] = False,
    analyse: Annotated[bool, flag("--analyse", None, "Show each seat's chances and worst mistakes.")] = False,
    json: flags.Json = False,
) -> None:
    """Tell a saved match again, check it, or export it.

    \b
    Examples:
      delve replay match.json
      delve replay runs/first --match 212 --analyse
      delve replay runs/first --match 212 --decision 17 --analyse
      delve replay runs/first --verify
      delve replay runs/first --jsonl > decisions.jsonl
    """
    if json and jsonl:
        raise InputError("Choose one of --json and --jsonl.")
    if analyse and (verify or jsonl):
        raise InputError("--analyse cannot go with --verify or --jsonl. Choose one.")
    if decision is not None and (verify or jsonl or json):
        raise InputError("--decision draws one position, so leave out --verify, --jsonl and --json.")
    is_run = path.is_dir() or path.name == "results.db"
    if is_run and game:
        raise InputError(f"{path} is a run, which has its own copy of the game. Leave --game out.")
    if is_run and number is None:
        if not (verify or jsonl):
            raise InputError(
                f"{path} is a folder. Choose a match with --match N, or use --verify or --jsonl."
            )
        if jsonl:
            _export_run(path)
        else:
            _show_verified(_verify_run(path), as_json=json)
        return
    if number is not None and not is_run:
        raise InputError(f"--match is for a run's folder, but {path} is a single replay.")
    saved = _read_verified(path, number, game)
    if jsonl:
        from delve_games.recorded.exporter import Exporter

        sys.stdout.write(Exporter(saved.configuration).export(saved, number or 1))
    elif verify:
        _show_verified(1, as_json=json)
    elif analyse and decision is None:
        _analyse(saved, as_json=json)
    else:
        from delve_clients.match_display import MatchPrinter, match_json, show_decision

        if decision is not None:
            show_decision(saved, decision, _chances(saved, decision) if analyse else None)
        elif json:
            show_json(match_json(saved, {}))
        else:
            MatchPrinter(saved.configuration, saved.seed, saved.players).finish(saved)


def _verify_run(path: Path) -> int:
    from delve_clients.progress import TerminalProgress
    from delve_tournament import verify_run

    with TerminalProgress() as progress:
        return verify_run(path, progress=progress)


def _export_run(path: Path) -> None:
    from delve_clients.progress import TerminalProgress
    from delve_tournament import export_run

    output = sys.stdout  # A live bar puts its own stream in that place, which prints on standard error.
    with contextlib.nullcontext() if output.isatty() else TerminalProgress() as progress:
        output.writelines(export_run(path, progress=progress))


def _show_verified(count: int, *, as_json: bool) -> None:
    if as_json:
        show_json({"verified": True, "matches": count})
    else:
        show(
            f"Verified {count_of(count, 'match')}: every action is legal, and the rules give the same result."
        )


def _chances(replay: Replay, decision: int) -> dict[int, float]:
    from delve_bots.analysis import Analyst
    from delve_games.playback import position_at
    from delve_tournament.losses import rate_choices

    choices = rate_choices(Analyst(replay.configuration), replay, position_at(replay, decision))
    return {choice.action: choice.win_chance for choice in choices}


def _analyse(replay: Replay, *, as_json: bool) -> None:
    from dataclasses import asdict

    from delve_bots.analysis import analyse
    from delve_clients.match_display import match_json, show_analysis

    if as_json:
        show_json(match_json(replay, {}) | asdict(analyse(replay)))
    else:
        show_analysis(replay, analyse(replay))


def _read_verified(path: Path, number: int | None, game: str | None) -> Replay:
    """Reads a replay file, or with `number` that match of a run."""
    from delve_games import Replay, load_game, playback

    if number is None:
        saved = Replay.read(path, game=load_game(game) if game else None)
    else:
        from delve_tournament import read_replays

        ((_, saved),) = read_replays(path, number)
    try:
        playback.verify(saved)
    except DelveError as error:
        raise DelveError(f"{path}{f', match {number}' if number else ''}: {error}") from None
    return saved
