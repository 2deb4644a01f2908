"""`delve serve`, and `delve bot run`, which joins a bot to such a server."""

from __future__ import annotations

from typing import Annotated

import typer

HOST, PORT = "127.0.0.1", 50051

bot_app = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Connect a bot to a server.")


def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = PORT,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = HOST,
    thinkers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=256, help="Processes for the Advisor. [default: up to 4]"),
    ] = None,
) -> None:
    """Run the gRPC server, until Ctrl-C.

    \b
    Examples:
      delve serve
      grpcurl -plaintext 127.0.0.1:50051 delve_arena.v1.Arena/ListGames
    """
    import delve_hub
    from delve_clients.terminal import say

    delve_hub.serve(
        host,
        port,
        thinkers=thinkers,
        on_ready=lambda at: say(f"The Arena and the Advisor are listening on {at}"),
    )


@bot_app.command()
def run(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A built-in bot, or a folder.")],
    token: Annotated[str, typer.Option(metavar="TOKEN", envvar="DELVE_TOKEN", help="From CreateMatch.")],
    server: Annotated[str, typer.Option(metavar="HOST:PORT", envvar="DELVE_SERVER")] = f"{HOST}:{PORT}",
) -> None:
    """Play a token's seats on a running server, until Ctrl-C.

    \b
    Example:
      delve bot run mcts --token 3f9c0a7e51d24b68
    """
    from delve_bots.launch import read_entry, run_bot
    from delve_clients.terminal import say

    entry = read_entry(bot)
    say(f"{entry.name} is joining {server}.")
    run_bot(entry, server, token, on_output=lambda text: say(text.rstrip("\n")))
