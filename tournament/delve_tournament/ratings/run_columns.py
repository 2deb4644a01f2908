"""The columns that a run adds to its results file, so that the file is rated as the run's folder is."""

from __future__ import annotations

import re
from array import array
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from delve_tournament.ratings.cells import BadCellError, parse_count, parse_flag
from delve_tournament.ratings.results import UNKNOWN, Bools, Results
from delve_tournament.ratings.spreadsheet import Sheet, clean

RUN_COLUMNS = ("round", "deal", "play", "setup", "program", "role", "withdrawn", "sequential")
_MAX_MISSING = 3  # A file that lacks more is somebody's own, which happens to use a few of the same words.
_PLAY = re.compile("p([0-9a-f]{12})")


@dataclass(frozen=True)
class Origin:
    """The identity of a run's game and bots, by which `merge` tells what may be rated together."""

    setup: str  # the game's name, a hyphen, and a hash of its rules version, options and components
    programs: dict[str, str]  # for each bot, its `program_cell`
    has_roles: bool

    @property
    def game(self) -> str:
        return self.setup.rpartition("-")[0]

    @property
    def revised(self) -> set[str]:
        """The built-in bots that are past their first revision."""
        return {name for name, program in self.programs.items() if "r" in program}


def program_cell(digest: str, revision: int) -> str:
    """Returns a bot's hash, after a letter that keeps it text in a spreadsheet, and any later revision."""
    return f"h{digest}" if revision == 1 else f"h{digest}r{revision}"


def play_cell(play: int) -> str:
    """Returns a hash of a match's actions, after a letter that keeps it text in a spreadsheet."""
    return f"p{play:012x}"


class RunColumns:
    """A reader of the columns that a run adds, which is given the rows one by one."""

    def __init__(self, positions: list[int]) -> None:
        self._of_match, self._of_player = itemgetter(*positions[:3]), itemgetter(*positions[3:])
        self._matches = array("q")
        self._seen: set[tuple[int, tuple[str, ...]]] = set()
        self._setup: str | None = None
        self._programs: dict[int, str] = {}
        self._withdrawn: set[int] = set()
        self._has_roles = self._is_sequential = False

    @staticmethod
    def of(sheet: Sheet) -> RunColumns | None:
        """Returns None unless a run wrote the file. Raises InputError if it has lost some of the columns."""
        missing = [name for name in RUN_COLUMNS if not sheet.has_column(name)]
        if len(missing) > _MAX_MISSING:
            return None
        if missing:
            raise sheet.header_error(
                f"this is a run's file without its column {missing[0]!r}. Put that back, or remove all of "
                f"{', '.join(RUN_COLUMNS)} to rate the bare ranks."
            )
        return RunColumns([at for name in RUN_COLUMNS if (at := sheet.column(name)) is not None])

    def add(self, cells: list[str], match: int, player: int) -> None:
        """Reads one row. Matches must be numbered from 0 as they first appear."""
        if 3 * match == len(self._matches):
            round_cell, deal, play = map(clean, self._of_match(cells))
            if not (found := _PLAY.fullmatch(play.casefold())):
                raise BadCellError(f"{play[:40]!r} is not a play that a run wrote. Restore the cell.")
            deal_number = parse_count(deal, "deal") if deal else UNKNOWN
            self._matches.fromlist([parse_count(round_cell, "round"), deal_number, int(found[1], 16)])
        if (key := (player, self._of_player(cells))) not in self._seen:
            self._seen.add(key)
            self._add_player(player, *(clean(cell).casefold() for cell in key[1]))

    def _add_player(
        self, player: int, setup: str, program: str, role: str, withdrawn: str, sequential: str
    ) -> None:
        self._setup = self._setup or setup
        if setup != self._setup or self._programs.setdefault(player, program) != program:
            what = "setup" if setup != self._setup else "player's program"
            raise BadCellError(
                f"the {what} differs from that of an earlier row. Keep each run in its own file."
            )
        if parse_flag(withdrawn):
            self._withdrawn.add(player)
        self._has_roles |= bool(role)
        self._is_sequential |= parse_flag(sequential)

    def complete(self, results: Results, finished: Bools, names: list[str]) -> tuple[Results, Origin | None]:
        """Adds what was read to the results of the `finished` matches. `names` are by player number."""
        if self._setup is None:
            return results, None
        rounds, deals, plays = np.array(self._matches).reshape(-1, 3)[finished].T
        alone = deals == UNKNOWN
        results = replace(
            results,
            round=rounds,
            play=plays,
            cluster=None if alone.all() else np.where(alone, -1 - np.arange(len(deals)), deals),
            sequential=self._is_sequential,
        )
        programs = {names[player]: program for player, program in self._programs.items()}
        withdrawn = [names[player] for player in self._withdrawn]
        return results.withdraw(withdrawn), Origin(self._setup, programs, self._has_roles)
