"""`delve serve`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from delve_clients.commands.flags import flag
from delve_clients.defaults import HOST, PORT
from delve_clients.terminal import output_as_messages, say


def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = PORT,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = HOST,
    web_port: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=65535,
            help="For the web page. [default: the same as last time, or at first 8080]",
        ),
    ] = None,
    no_web: Annotated[bool, flag("--no-web", None, "Serve no web page.")] = False,
    league: Annotated[Path | None, flag("--league", "DIR", "Run this league too.")] = None,
    game: Annotated[
        list[str] | None,
        flag("--game", "GAME", "Offer this game too: ./FOLDER or openspiel:NAME. Repeatable."),
    ] = None,
    tables: Annotated[
        Path | None,
        flag("--tables", "DIR", "Keep people's matches here. [default: the league's folder, or your own]"),
    ] = None,
    run: Annotated[
        list[Path] | None, flag("--run", "DIR", "Offer this tournament's matches for replay. Repeatable.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=1024,
            help="For the league's matches. [default: every CPU but one, or all of a cluster's]",
        ),
    ] = None,
    ray_address: Annotated[
        str | None, flag("--ray-address", "ADDRESS", "Play the league's trials and matches on this cluster.")
    ] = None,
    thinkers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=256, help="Processes for the Advisor. [default: up to 4]"),
    ] = None,
    tls_cert: Annotated[Path | None, flag("--tls-cert", "FILE", "A certificate chain, in PEM.")] = None,
    tls_key: Annotated[Path | None, flag("--tls-key", "FILE", "Its private key, in PEM.")] = None,
    tokens: Annotated[
        Path | None, flag("--tokens", "FILE", "Who may start matches: a token on each line.")
    ] = None,
    insecure: Annotated[
        bool, flag("--insecure", None, "Let other machines in without TLS or tokens.")
    ] = False,
    metrics_port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="Serve Prometheus metrics, on loopback.")
    ] = None,
) -> None:
    """Run the gRPC server and the web page, until Ctrl-C. Its log goes to standard output, as JSON.

    \b
    Examples:
      delve serve
      delve serve --league myleague
      grpcurl -plaintext 127.0.0.1:50051 delve_arena.v1.Arena/ListGames
    """
    import delve_hub
    from delve_clients.web import web_front_end
    from delve_hub import server_log

    services = f"The Arena, the Lobby{', the Advisor and the League' if league else ' and the Advisor'}"
    network = delve_hub.NetworkSettings(certificate=tls_cert, key=tls_key, tokens=tokens, insecure=insecure)
    page = web_front_end(host, web_port, network, on_ready=lambda at: say(f"To play in a browser, open {at}"))
    with os.fdopen(os.dup(1), "w") as log, output_as_messages():
        server_log.write_to(log)
        delve_hub.serve(
            host,
            port,
            search_workers=thinkers,
            league=league,
            tables=tables,
            runs=run or (),
            games=game or (),
            workers=workers,
            ray_address=ray_address,
            network=network,
            front_end=None if no_web else page,
            metrics_port=metrics_port,
            on_ready=lambda at: say(f"{services} are listening on {at}"),
            on_notice=say,
        )
