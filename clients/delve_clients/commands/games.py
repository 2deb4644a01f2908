"""`delve games`."""

from __future__ import annotations

import random
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands import flags
from delve_clients.commands.flags import flag
from delve_clients.terminal import show, show_json

NEW_SEEDS = 1_000_000
"""A seed that nobody chose is below this, so that it is easy to type again."""

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def games(context: typer.Context, json: flags.Json = False) -> None:
    """List the games and their options.

    \b
    Examples:
      delve games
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
        show(f"{game.name}: {game.title}, for {game.seat_counts[0]} to {game.seat_counts[-1]} seats", "bold")
        show(f"  {game.summary}")
        for option in options:
            show(f"  --option {option.name}={option.default or '...'}\n      {option.description}")
            if option.allowed:
                show(f"      Give {option.allowed}.")
        show()


@app.command()
def components(game: Annotated[str, typer.Argument(metavar="GAME")]) -> None:
    """Print a game's component file, to edit for --components.

    \b
    Example:
      delve games components fortune > mine.toml
    """
    from delve_games import load_game

    sys.stdout.write(load_game(game.lower()).components_file.read_text(encoding="utf-8"))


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

    chosen = load_game(game.lower())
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
