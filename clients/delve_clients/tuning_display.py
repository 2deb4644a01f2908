"""The result of a tuning, in the terminal."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from delve_clients import tuning_phrases as phrases
from delve_clients.phrases import elo_interval
from delve_clients.terminal import show
from delve_clients.text_charts import column_chart
from delve_games.options import option_text
from delve_tournament.command_line import command_line

if TYPE_CHECKING:
    from delve_tournament.tuning.results import Effect, Tuning

_WIDTH, _HEIGHT, _MARGIN = 51, 4, 7


def show_tuning(tuning: Tuning, page: Path) -> None:
    show(phrases.setting(tuning), "bold")
    show(phrases.extent(tuning))
    show(f"\n{phrases.ABOUT_EFFECTS}")
    for effect in tuning.effects:
        show(f"\n{phrases.choice(effect)}", "bold")
        show("\n".join(_list(effect) if phrases.is_listed(effect) else _chart(effect)))
    answer, *reasons = phrases.verdict(tuning)
    show(f"\n{answer}", "bold")
    for line in (*reasons, *tuning.notes):
        show(line)
    show(f"\nThe charts, with their errors, are in {page}.")
    if tuning.best != tuning.defaults:
        flags = ["--game", tuning.game_reference, "--players", str(tuning.seats), "--bot", tuning.bot]
        show(f"To play the best: {command_line('match', *flags, *(['--sandbox'] if tuning.sandbox else []))}")
        show("To keep it, make these values the defaults in bot.toml.")


def _list(effect: Effect) -> list[str]:
    names = [option_text(value) for value in effect.option.values]
    width, best = max(map(len, names)), effect.option.index(effect.best)
    return [
        f"  {name:{width}}  {'best' if at == best else elo_interval(gap)}"
        for at, (name, gap) in enumerate(zip(names, effect.gaps, strict=True))
    ]


def _chart(effect: Effect) -> list[str]:
    option, elos = effect.option, [gap.elo for gap in effect.gaps]
    low = min(*elos, -phrases.LEAST_SPAN)
    columns = column_chart(elos, 1.05 * low, 0, width=_WIDTH, height=_HEIGHT, label="{:.0f}".format)
    best = round(option.index(effect.best) / (len(elos) - 1) * (_WIDTH - 1))
    first, last = option_text(option.values[0]), option_text(option.values[-1])
    axis = "└" + "─" * best + "▲" + "─" * (_WIDTH - 1 - best)
    return [
        *columns,
        " " * (_MARGIN - 1) + axis,
        " " * _MARGIN + f"{first} {last:>{_WIDTH - len(first) - 1}}",
    ]
