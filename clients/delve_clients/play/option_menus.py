"""A game's options as menus: each is a list of the values that the game allows."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from delve_arena.v1.arena_pb2 import GameOption
from delve_arena.v1.lobby_pb2 import FieldProblem
from delve_clients.play.front_end import FrontEnd, Item, Menu
from delve_clients.play.table_draft import TableDraft
from delve_games.game import Line

MAX_LISTED = 30
"""A range with more numbers than this is typed."""
_SWITCH = {"true": "on", "false": "off"}
_DONE = Item("Done")


class OptionMenus:
    """The menus that change a draft's game options."""

    def __init__(self, ui: FrontEnd, draft: TableDraft, check: Callable[[], Sequence[FieldProblem]]) -> None:
        """`check` returns what the server finds wrong with the draft."""
        self._ui, self._draft, self._check = ui, draft, check
        self.offered = [option for option in draft.guide.game.options if not option.decided_by_setup]

    def summary(self) -> str:
        changed = [option for option in self.offered if option.name in self._draft.game_options]
        return "; ".join(f"{option.label}: {self._shown(option)}" for option in changed) or "the usual ones"

    def run(self) -> None:
        done = at = len(self.offered)
        while True:
            problems = {problem.field: problem.message for problem in self._check()}
            items = [
                Item(option.label, self._shown(option), warning=problems.get(f"options.{option.name}", ""))
                for option in self.offered
            ]
            at = self._ui.menu(Menu("Which option do you change?", [*items, _DONE], at, back=done))
            if at == done:
                return
            option = self.offered[at]
            self._draft.game_options[option.name] = value = self._ask(option)
            if value == option.default_value:
                del self._draft.game_options[option.name]

    def _value(self, option: GameOption) -> str:
        return self._draft.game_options.get(option.name, option.default_value)

    def _shown(self, option: GameOption) -> str:
        value = self._value(option)
        if option.kind == GameOption.KIND_SWITCH:
            return _SWITCH.get(value, "as usual")
        return value.replace(",", ", ") or "as usual"

    def _ask(self, option: GameOption) -> str:
        value = self._value(option)
        match option.kind:
            case GameOption.KIND_SWITCH:
                word = self._pick(option, option.label, list(_SWITCH.values()), _SWITCH.get(value, "off"))
                return next(key for key, each in _SWITCH.items() if each == word)
            case GameOption.KIND_CHOICE:
                return self._pick(option, option.label, option.values, value)
            case GameOption.KIND_RANGE:
                return self._number(option, option.label, value)
            case GameOption.KIND_RANGES:
                return self._numbers(option, value.split(","))
            case GameOption.KIND_SELECTION | GameOption.KIND_PER_SEAT:
                return self._selection(option, list(filter(None, value.split(","))))
        return self._ui.ask(f"{option.label}?", value) or value

    def _menu(self, option: GameOption, question: str, items: Sequence[Item], at: int, back: int) -> int:
        intro = [Line(option.label, heading=True), Line(option.description)]
        return self._ui.menu(Menu(question, items, at, back, intro))

    def _pick(self, option: GameOption, question: str, values: Sequence[str], now: str) -> str:
        at = list(values).index(now) if now in values else 0
        return values[self._menu(option, question, list(map(Item, values)), at, at)]

    def _number(self, option: GameOption, question: str, now: str) -> str:
        if option.maximum - option.minimum >= MAX_LISTED:
            return self._ui.ask(f"{question}, from {option.minimum} to {option.maximum}?", now) or now
        numbers = [str(number) for number in range(option.minimum, option.maximum + 1)]
        if option.minimum == 0:  # With zero last, each other row's number is its value.
            numbers.append(numbers.pop(0))
        return self._pick(option, question, numbers, now)

    def _numbers(self, option: GameOption, numbers: list[str]) -> str:
        has_one_for_all = "," not in option.default_value
        parts = list(option.parts)
        if has_one_for_all and (size := self._selection_size(len(parts))):
            parts = parts[:size]
        numbers = (numbers + numbers[-1:] * len(parts))[: len(parts)]
        while True:
            items = [Item(part, number) for part, number in zip(parts, numbers, strict=True)]
            items += [Item("All of them"), _DONE] if has_one_for_all else [_DONE]
            done = len(items) - 1
            if (at := self._menu(option, "Which do you change?", items, done, done)) == done:
                return numbers[0] if has_one_for_all and len(set(numbers)) == 1 else ",".join(numbers)
            if at < len(parts):
                numbers[at] = self._number(option, parts[at], numbers[at])
            else:
                numbers = [self._number(option, "All of them", numbers[0])] * len(parts)

    def _selection_size(self, parts: int) -> int:
        """Returns the size of the selection that has a number for each member, or 0 if none was made."""
        selections = (each for each in self.offered if each.kind == GameOption.KIND_SELECTION)
        chosen = next((self._value(each) for each in selections if each.maximum == parts), "")
        return len(chosen.split(",")) if chosen else 0

    def _selection(self, option: GameOption, chosen: list[str]) -> str:
        is_by_seat = option.kind == GameOption.KIND_PER_SEAT
        question = (
            "Pick one for each seat, in order" if is_by_seat else f"Pick up to {option.maximum}, in order"
        )
        at, done = 0, len(option.values)
        while True:
            places = {value: f"{'seat' if is_by_seat else 'picked'} {n}" for n, value in enumerate(chosen, 1)}
            items = [*(Item(value, places.get(value, "")) for value in option.values), _DONE]
            if (at := self._menu(option, question, items, at, done)) == done:
                return ",".join(chosen)
            if (value := option.values[at]) in chosen:
                chosen.remove(value)
            else:
                chosen.append(value)
