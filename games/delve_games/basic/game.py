"""The base class of a compiled game that has a default for all but its state and four functions."""

from __future__ import annotations

import functools
import inspect
import json
import re
import sys
import typing
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from delve_arena.v1 import generic_pb2 as pb
from delve_games import mistakes
from delve_games.basic.layout import Config, Layout
from delve_games.boards import draw_on
from delve_games.buffers import MAX_SEATS, Position
from delve_games.errors import GameError, InputError
from delve_games.features import Feature
from delve_games.game import Configuration, Functions
from delve_games.generic import GenericGame
from delve_games.records import Bytes
from delve_games.wording import capitalised

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from delve_games.basic.kernel import BasicKernel
    from delve_games.compiled.kernel import Kernel

MAX_ACTIONS = 1 << 15
_REQUIRED = ("setup", "legal_actions", "apply", "outcome")


class BasicGame(GenericGame):
    """A compiled game that needs only its state, its actions, and four functions.

    They are `setup`, `legal_actions`, `apply` and `outcome`, in the module that `rules` returns.
    That module may have any other of `Functions` too. docs/adding-a-game.md is the manual.
    """

    seat_counts = range(2, 3)
    actions: Sequence[str] = ()
    """Each action in words, by its number. Or set `action_count`, and perhaps override `label`."""
    events: Sequence[str] = ()
    """The words of each kind of event that the rules `report`, with a `{}` for each of its values."""
    by_seat: Sequence[str] = ()
    """The state's arrays that have an item for each seat. The features list the viewer's item first."""
    config_type: type[Config] = Config
    """A subclass's fields are filled from the options and components of the same names."""

    def __init__(self) -> None:
        """Raises GameError if the class is incomplete."""
        self._module = sys.modules[type(self).__module__]
        if not hasattr(self, "name"):
            raise GameError(f'An installed game needs a name. Put `name = "..."` in {type(self).__name__}.')
        self.title = getattr(self, "title", capitalised(re.sub("[-_]", " ", self.name)))
        about = " ".join((type(self).__doc__ or "").strip().partition("\n\n")[0].split())
        self.summary = getattr(self, "summary", about or "A compiled game.")
        self.action_count = getattr(self, "action_count", len(self.actions))
        self._check_class()
        if self.usual_seats not in self.seat_counts:
            self.usual_seats = self.seat_counts[0]
        components = Path(inspect.getfile(self._module)).with_name("components.toml")
        self.components_file = self.components_file or (components if components.exists() else None)
        try:
            self._layout = Layout(self.state_type, self.by_seat, self.seat_counts[-1])
        except InputError as error:
            raise self.mistake(str(error)) from None
        self._has_own_features = hasattr(self, "feature_count")
        self.feature_count = getattr(self, "feature_count", len(self._layout.feature_names))

    def rules(self) -> ModuleType:
        """Returns the module that has the functions. By default, it is that of the class."""
        return self._module

    def is_public(self, state: Any, action: int) -> bool:
        """Whether every seat is told of this action. By default they are, unless the game has secrets."""
        return not hasattr(self._rules, "observe")

    def label(self, configuration: Configuration, action: int) -> str:
        return self.actions[action] if action < len(self.actions) else str(action)

    def rollout_turns(self, configuration: Configuration) -> int:
        """With no `estimate`, a search plays to the end."""
        return (
            super().rollout_turns(configuration) if hasattr(self._rules, "estimate") else self.max_decisions
        )

    def describe_features(self, configuration: Configuration) -> Sequence[Feature]:
        if self._has_own_features:
            return super().describe_features(configuration)
        return [Feature(name, -1.0) for name in self._layout.feature_names]

    def view(
        self, configuration: Configuration, state: Bytes, seat: int, with_picture: bool
    ) -> pb.GenericView:
        observation = configuration.kernel.observe(state, seat)
        view = pb.GenericView.FromString(configuration.kernel.view_bytes(observation, seat))
        draw_on(view, self, observation, seat, with_picture)
        view.text = view.text or self._fields_as_text(view.json, configuration.seats)
        return view

    def config_record(self, configuration: Configuration) -> Config:
        config = self.config_type.over(self._described_config.copy())
        config.seats, config.rules_version = configuration.seats, configuration.rules_version
        given = dict(configuration.components) | dict(configuration.options)
        for name in given.keys() & set(self.config_type.dtype.names or ()) - set(Config.dtype.names or ()):
            try:
                setattr(config, name, given[name])
            except (ValueError, TypeError, OverflowError):
                raise InputError(
                    f"{name} is {given[name]!r:.80}, which does not fit that field of the game's config."
                ) from None
        return config

    def functions(self) -> Functions:
        from delve_games.basic import defaults

        contract = typing.get_type_hints(Functions)
        own = {name: getattr(self._rules, name) for name in contract if hasattr(self._rules, name)}
        for name, hint in contract.items():
            if name in own or name in _REQUIRED:
                self._check_function(name, own.get(name), hint)
        if ("observe" in own) != ("sample" in own):
            raise self.mistake("a game with secrets needs both `observe` and `sample`, but it has only one")
        if ("features" in own) != self._has_own_features:
            raise self.mistake("`features` and `feature_count` go together, but it has only one")
        functions: dict[str, Any] = {name: getattr(defaults, name, None) for name in contract}
        return Functions(**functions | own)

    def new_kernel(self, configuration: Configuration) -> Kernel:
        from delve_games.basic.kernel import BasicKernel

        return BasicKernel(configuration)

    def mistakes_in(
        self, configuration: Configuration, states: Bytes, rows: ArrayLike
    ) -> dict[int, GameError]:
        return cast("BasicKernel", configuration.kernel).mistakes_in(states, rows)

    @functools.cached_property
    def _rules(self) -> ModuleType:
        return cast(ModuleType, self.guarded(self.rules))

    @functools.cached_property
    def _described_config(self) -> Bytes:
        memory = np.zeros(self.config_type.dtype.itemsize, np.uint8)
        self._layout.describe_in(Config.over(memory))
        return memory

    def _fields_as_text(self, state: str, seats: int) -> str:
        return "\n".join(
            f"{name}: {json.dumps(value[:seats] if name in self.by_seat else value)}"
            for name, value in json.loads(state).items()
            if name not in (Position.dtype.names or ())
        )

    def _check_class(self) -> None:
        state, counts = getattr(self, "state_type", None), self.seat_counts
        if not (isinstance(state, type) and issubclass(state, Position)):
            raise self.mistake("`state_type` must be a subclass of `delve_games.buffers.Position`")
        if not (isinstance(counts, range) and counts and 1 <= counts[0] <= counts[-1] <= MAX_SEATS):
            raise self.mistake(f"`seat_counts` must be a range of 1 to {MAX_SEATS} seats, as range(2, 5) is")
        if isinstance(self.actions, str) or not 1 <= self.action_count <= MAX_ACTIONS:
            raise self.mistake(f"`actions` must be a list of 1 to {MAX_ACTIONS:,} labels")

    def _check_function(self, name: str, function: Any, hint: Any) -> None:
        """Compiled code trusts a function's annotations, so wrong ones would crash the process."""
        if typing.get_origin(hint) is not Callable:
            hint = typing.get_args(hint)[0]  # It is optional.
        parameters, result = typing.get_args(hint)
        records = [self.config_type] if name == "prepare" else [self.state_type, self.config_type]
        wanted = [*records, *parameters[len(records) :], result or type(None)]
        names = [kind.__name__.removesuffix("Type") for kind in wanted]
        signature = f"{name}({', '.join(names[:-1])}) -> {names[-1]}"
        if not callable(function):
            raise self.mistake(f"it needs a function {signature}, outside its class")
        function = getattr(function, "py_func", function)
        try:
            hints = typing.get_type_hints(function)
        except (NameError, TypeError) as error:
            raise GameError(mistakes.raised_by(self.name, error, function)) from None
        found = [hints.get(each) for each in (*inspect.signature(function).parameters, "return")]
        if len(found) != len(wanted) or not all(
            declared in kind.__mro__[:-1] for declared, kind in zip(found, wanted, strict=True)
        ):
            raise self.mistake(f"the types of `{name}` must be written out, as {signature}", function)
