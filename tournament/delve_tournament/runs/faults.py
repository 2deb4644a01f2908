"""Each fault of a run, with where to look and how to see it again."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from delve_games.results import Forfeit
from delve_tournament.command_line import command_line
from delve_tournament.runs.blocks import keys_of
from delve_tournament.runs.logs import log_paths
from delve_tournament.runs.store import Store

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
    for page in store.pages():
        keys = keys_of(page)[page["seats"]["has_problem"].any(axis=1)]
        for match in store.played(map(tuple, keys.tolist())):
            number = plan.schedule.number(match.key)
            command = command_line("match", "--run", store.folder, "--match", number)
            for seat in match.seats:
                if seat.problem is not None:
                    kind = Forfeit(seat.forfeit).word
                    yield Fault(number, plan.names[seat.bot], kind, seat.problem, logs[seat.bot], command)
