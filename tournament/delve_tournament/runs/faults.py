"""Each fault of a run, with where to look and how to see it again."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from delve_games.results import Forfeit
from delve_tournament.command_line import command_line
from delve_tournament.runs.logs import log_paths
from delve_tournament.runs.store import KEY, Store

FAULTS = (Forfeit.CRASH, Forfeit.TIMEOUT, Forfeit.ILLEGAL)
"""A seat that resigns also ranks last, but that is no fault."""


@dataclass(frozen=True)
class Fault:
    """One bot's fault in one match of a run."""

    match: int
    """Its number in results.csv."""
    bot: str
    kind: str
    """crash, timeout or illegal."""
    problem: str
    log: Path
    command: str
    """The command that plays that match again."""

    def describe(self, *, with_log: bool = True) -> str:
        """Returns it as text. The bot's log can quote its code, so leave it out of what is shared."""
        problem = self.problem if with_log else self.problem.partition(" Its log ends:\n")[0]
        heading = f"Match {self.match}, {self.bot}, {self.kind}: {problem}"
        return f"{heading}\nLog: {self.log}\nPlay it again: {self.command}"


def list_faults(store: Store) -> Iterator[Fault]:
    """Yields a run's faults in schedule order, without the matches that a withdrawn bot never played."""
    plan = store.plan()
    logs = log_paths(store.folder, plan.names)
    sql = f"SELECT {KEY}, bot, forfeit, problem FROM seats WHERE problem IS NOT NULL ORDER BY {KEY}, seat"
    for *key, bot, forfeit, problem in store.query(sql):
        number = plan.schedule.number(tuple(key))
        command = command_line("match", "--run", store.folder, "--match", number)
        yield Fault(number, plan.entries[bot].name, Forfeit(forfeit).word, problem, logs[bot], command)
