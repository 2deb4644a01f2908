"""Shows the results of `delve games check`."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from delve_bots.builtin import built_in
from delve_clients.terminal import show
from delve_games.conformance import CheckResult
from delve_games.errors import InputError
from delve_games.game import Game
from delve_games.wording import count_of


def show_check(result: CheckResult) -> None:
    if result.status == "passed":
        show(f"passed   {result.claim}")
    elif result.status == "skipped":
        show(f"skipped  {result.claim}: {result.message}")
    else:
        show(f"FAILED   {result.claim}", "bold")
        show(textwrap.indent(result.message, " " * 9))


def show_verdict(game: Game, results: Sequence[CheckResult]) -> None:
    if failures := sum(result.status == "failed" for result in results):
        show(f"\n{game.title} fails {count_of(failures, 'check')}. Mend that, and check again.", "bold")
        return
    show(f"\n{game.title} passes.", "bold")
    for name in ("mcts", "greedy"):
        try:
            built_in(name, {}).check_game(game.configure())
        except InputError as error:
            show(str(error))
            return
