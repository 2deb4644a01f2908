"""`delve games`."""

from __future__ import annotations

import os
import random
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands import flags
from delve_clients.commands.flags import flag
from delve_clients.terminal import show, show_json
from delve_tournament.command_line import command_line

NEW_SEEDS = 1_000_000
"""A seed that nobody chose is below this, so that it is easy to type again."""

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def games(context: typer.Context, json: flags.Json = False) -> None:
    """List the games and their options.

    \b
    Examples:
      delve games
      delve games new mygame
      delve games check ./mygame
      delve games components fortune > mine.toml
      delve games export fortune --out rules
      delve games dungeon --seed 7
    """
    if context.invoked_subcommand:
        return
    from delve_games import game_names, load_game

    listed = [
        (game, game.describe_options(game.own_components).values()) for game in map(load_game, game_names())
    ]
    if json:
        keys = ("name", "title", "summary", "rules_version")
        described = [
            {key: getattr(game, key) for key in keys}
            | {
                "seats": list(game.seat_counts),
                "options": [asdict(option) | {"kind": option.kind.name.lower()} for option in options],
            }
            for game, options in listed
        ]
        show_json({"games": described})
        return
    for game, options in listed:
        show(f"{game.name}: {game.title}, for {game.seats_in_words} seats", "bold")
        show(f"  {game.summary}")
        for option in options:
            show(f"  --option {option.name}={option.default or '...'}\n      {option.description}")
            if option.allowed:
                show(f"      Give {option.allowed}.")
        show()


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder. It names the game.")],
    compiled: Annotated[
        bool, flag("--compiled", None, "Rules that Numba compiles, for fast search and for `delve train`.")
    ] = False,
) -> None:
    """Start a game of your own, from a small one that works.

    \b
    Examples:
      delve games new mygame
      delve games new mygame --compiled
    """
    from delve_starters import new_game

    file = new_game(folder, compiled=compiled)
    game = (
        folder if folder.is_absolute() else f"./{folder}"
    )  # Without the dot, it would be an installed game.
    show(f"Made the dice game Pig. Put your own rules in {file}, and then:\n")
    show(f"  {command_line('games', 'check', game)}")
    show(f"  {command_line('play', '--game', game)}")
    show(f"  {command_line('tournament', '--game', game, '--bot', 'mcts', '--bot', 'random')}")
    if compiled:
        show(f"  {command_line('train', '--game', game)}")


@app.command()
def check(
    game: Annotated[str, typer.Argument(metavar="GAME")],
    matches: Annotated[
        int, flag("--matches", "N", "How many to play with the usual seats. [default: 100]")
    ] = 100,
    json: flags.Json = False,
) -> None:
    """Run the conformance suite on a game, and say what is wrong with it.

    \b
    Examples:
      delve games check ./mygame
      delve games check openspiel:kuhn_poker --matches 1000
    """
    from delve_clients.game_check_display import show_check, show_verdict
    from delve_games import load_game
    from delve_games.conformance import check_game
    from delve_games.registry import is_folder

    if is_folder(game):  # Without it, an index that is out of range damages memory unnoticed.
        os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
    chosen, results = load_game(game), []
    for result in check_game(chosen, matches=matches):
        results.append(result)
        if not json:
            show_check(result)
    passed = all(result.status != "failed" for result in results)
    if json:
        show_json({"game": chosen.name, "passed": passed, "checks": list(map(asdict, results))})
    else:
        show_verdict(chosen, results)
    if not passed:
        raise typer.Exit(1)


@app.command()
def components(game: Annotated[str, typer.Argument(metavar="GAME")]) -> None:
    """Print a game's component file, to edit for --components.

    \b
    Example:
      delve games components fortune > mine.toml
    """
    from delve_games import InputError, load_game

    chosen = load_game(game)
    if chosen.components_file is None:
        raise InputError(f"{chosen.title} has no component file. Its rules are all in its code.")
    sys.stdout.write(chosen.components_file.read_text(encoding="utf-8"))


@app.command()
def export(
    game: Annotated[str, typer.Argument(metavar="GAME")],
    out: Annotated[Path, flag("--out", "DIR", "The folder to write to. It is made if it is missing.")],
    players: flags.Players = None,
    options: flags.Options = None,
    components: flags.Components = None,
) -> None:
    """Write a game's compiled rules as a C library, with its header.

    The library plays any seats, options and components. Those that you give here go into configuration.bin,
    for programs that play without a server.

    \b
    Examples:
      delve games export fortune --out rules
      delve games export fortune --players 4 --out rules
    """
    from delve_games import load_game
    from delve_games.library import building
    from delve_games.options import parse_options

    chosen = load_game(game)
    configuration = chosen.configure(
        players, parse_options(options or ()), chosen.read_components(components)
    )
    for path in building.export(configuration, out):
        show(str(path))


@app.command()
def dungeon(
    seed: Annotated[
        str | None, flag("--seed", "N", "The same seed gives the same dungeon. [default: a new one]")
    ] = None,
    svg: Annotated[bool, flag("--svg", None, "Print an SVG picture in place of text.")] = False,
    options: flags.Options = None,
    components: flags.Components = None,
) -> None:
    """Print a whole stocked dungeon, to play on paper.

    \b
    Examples:
      delve games dungeon --seed 7
      delve games dungeon --seed 7 --svg > dungeon.svg
      delve games dungeon --option zones=6 --option hero_levels=4
    """
    from delve_clients.drawing import draw_dungeon, game_with_dungeons
    from delve_games import load_game
    from delve_games.options import parse_options
    from delve_games.seeds import parse_seed

    number = random.randrange(NEW_SEEDS) if seed is None else parse_seed(seed)
    game = load_game(game_with_dungeons())
    configuration = game.configure(None, parse_options(options or ()), game.read_components(components))
    sys.stdout.write(draw_dungeon(configuration, number, svg=svg))
