"""A decision in a player's words. A game writes them, and clients only draw them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from delve_games.records import Bytes


@dataclass(frozen=True)
class Decision:
    """All that a prompt is written from. It holds nothing that the mover does not know."""

    seat: int
    observation: Bytes
    view: Any
    details: Mapping[int, Any]
    """The typed message of each legal action, in the rules' order."""
    names: Sequence[str]
    """The players' names, by seat."""


@dataclass(frozen=True)
class Choice:
    """A legal action, as a person is offered it. arena.proto explains the fields that it shares."""

    action: int
    title: str
    note: str = ""
    risk: str = ""
    on_board_only: bool = False
    group: str = ""
    group_note: str = ""
    standalone: str = ""
    """What to call it away from its question, as in a list of mistakes, if the title says too little."""
    kind: str = ""
    """What it has in common with similar choices, such as "Move a hero". Mistakes are summed by this."""


@dataclass(frozen=True)
class Combination:
    """A legal action and the action to take next, offered as one. arena.proto explains the fields."""

    first_action: int
    second_action: int
    second_details: Any
    title: str
    note: str = ""
    risk: str = ""


@dataclass(frozen=True)
class Prompt:
    """A question, with a choice for each legal action in the order in which to offer them."""

    question: str
    choices: Sequence[Choice]
    advice: str = ""
    combinations: Sequence[Combination] = ()

    def name_of(self, action: int) -> str:
        """Returns words for a legal action that can be read without the question."""
        choice = self._choice(action)
        return choice.standalone or choice.title

    def kind_of(self, action: int) -> str:
        """Returns the kind of a legal action. If the game gives it none, it is a kind of its own."""
        return self._choice(action).kind or self.name_of(action)

    def _choice(self, action: int) -> Choice:
        return next(choice for choice in self.choices if choice.action == action)


def numbered(choices: Iterable[Choice]) -> list[Choice]:
    """Adds "(2)" and so on to each title that repeats an earlier one, as two cards with one face would."""
    uses, found = Counter[str](), []
    for choice in choices:
        uses[choice.title] += 1
        suffix = f" ({uses[choice.title]})" if uses[choice.title] > 1 else ""
        found.append(replace(choice, title=choice.title + suffix))
    return found
