"""The Game interface: all that the server, the bots and the tournament know about any game."""

from __future__ import annotations

import abc
import functools
import hashlib
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from google.protobuf.message import Message

from delve_games import mistakes
from delve_games.buffers import (
    SPECTATOR,
    ActionFeatures,
    Event,
    Features,
    Legal,
    Log,
    Outcome,
    Position,
    Rng,
    Wire,
)
from delve_games.errors import GameError, InputError
from delve_games.features import Feature
from delve_games.game_code import GameCode
from delve_games.logic import GameLogic, State
from delve_games.options import Option, check_options, options_of
from delve_games.prompts import Choice, Decision, Prompt, numbered
from delve_games.records import Bytes, Record
from delve_games.settings import Settings, check, parse_toml
from delve_games.text_files import read_text
from delve_games.wording import capitalised

if TYPE_CHECKING:
    from random import Random

    from numpy.typing import ArrayLike

    from delve_games.compiled.kernel import Kernel


@dataclass(frozen=True, kw_only=True)
class Functions:
    """A game's compiled functions. Each but `prepare` starts with the state and the constant config record.

    A state holds no future: what nobody has seen is drawn from `rng` when it is revealed. An observation is a
    state with the secrets blanked. No function may allocate, raise, or leave its buffers.
    """

    prepare: Callable[[Any], None]
    """Fills in the fields of the config that the rules derive from the components. It runs once."""
    setup: Callable[[Any, Any, Rng, Log], None]
    """Turns a state of zeros into the first decision."""
    legal_actions: Callable[[Any, Any, Legal], None]
    """Offers the mover's actions: at least one, each once. The mover's observation must give the same."""
    apply: Callable[[Any, Any, int, Rng, Log], None]
    """Takes a legal action, and plays on to the next decision. It may skip one that all see is forced."""
    outcome: Callable[[Any, Any, Outcome], None]
    """Gives a finished game's payoffs and points. Seats on one side get the same payoff."""
    observe: Callable[[Any, Any, int], None]
    """Blanks, in a copy of the state, all that a seat or a SPECTATOR does not know. Secrets go only here."""
    sample: Callable[[Any, Any, int, Rng], None]
    """Fills the blanks in a copy of a seat's observation at random, so that observing it gives that back."""
    estimate: Callable[[Any, Any, Outcome], None]
    """Quickly guesses the payoffs of an unfinished game. Greedy maximises this, and searches end on it."""
    playout_action: Callable[[Any, Any, Legal, Rng], int]
    """Quickly picks a sensible one of the legal actions, using only what the mover knows."""
    features: Callable[[Any, Any, int, Features], None]
    """Pushes the `feature_count` numbers that describe a seat's observation, or a whole state."""
    write_view: Callable[[Any, Any, int, Wire], None]
    """Writes a seat's observation as the game's view message."""
    write_action: Callable[[Any, Any, int, Wire], None]
    """Writes what a legal action does, from the mover's observation, as the game's action message."""
    extra_features: Callable[[Any, Any, int, Features], None] | None = None
    """Pushes `extra_feature_count` more numbers about a whole state, for the built-in network alone."""
    settle: Callable[[Any, Any], None] | None = None
    """Takes, in a copy of a state, the routine choices that are due, so that the network values their result.

    It draws nothing."""
    action_features: Callable[[Any, Any, Legal, ActionFeatures], None] | None = None
    """Describes the mover's observation in one row, and each legal action in another, for its policy.

    Without it, the policy has the `features`, and knows an action only by its number."""


class Line(NamedTuple):
    """An event in words."""

    text: str
    heading: bool = False
    """Whether it opens a new part of the story, such as a round."""
    detail: bool = False
    """Whether it follows from the line before, and is best indented under it."""


class Game(abc.ABC):
    """One game. Register a subclass under the entry point group `delve_arena.games`.

    Importing it must be quick, so leave Numba out until `functions` is called.
    """

    name: str
    title: str
    summary: str
    seat_counts: range
    usual_seats: int = 2
    usual_rounds: int = 50
    """The rounds of a default tournament. They should be enough to tell the built-in bots apart."""
    variants: tuple[Mapping[str, object], ...] = ()
    """Options that change how the game is best played. Training mixes them in."""
    rules_version: int
    """Rises with any change that alters play. The rules branch on it, so older replays play back."""
    features_version: int
    feature_count: int
    extra_feature_count: int = 0
    action_feature_count: int = 0
    """New features of these two kinds go at the end, so that stored weights keep working."""
    action_count: int
    """Actions are numbered from 0 to this, less one. A number never changes its meaning."""
    state_type: type[Position]
    options_type: type[Settings]
    components_type: type[Settings]
    components_file: Path | None = None
    view_type: type[Message]
    exact_fields: tuple[str, ...] = ()
    """The view's lists whose order has a meaning, and its messages in which 0 does not mean "left out"."""
    partial_lists: tuple[str, ...] = ()
    """The view's lists of which an app may give only some items, since the rest follow from other fields."""
    action_type: type[Message]
    max_decisions: int = 1 << 16
    """A match that goes on for longer is reported as one that never ends."""
    is_compiled: bool = True
    """Whether it has `functions`, and so a kernel. If not, it has only a logic."""
    writes_views: bool = True
    """Whether its `functions` write the views that bots are sent. If not, `view` writes generic ones."""

    # The registry sets these, for a game that is not an installed class.
    code: GameCode | None = None
    folder: Path | None = None
    """Where the user has said that the code is."""
    loader: Callable[[], Game] | None = None
    """Returns the same game, in any process."""

    def __reduce__(self) -> tuple[Any, ...]:
        return (self.loader, ()) if self.loader else (instance_of, (type(self),))

    def to_json(self) -> dict[str, Any]:
        """Returns what `delve_games.registry.read_game` reads: the name, and any code from a folder."""
        return {"game": self.name, **({"code": self.code.to_json()} if self.code else {})}

    @property
    def reference(self) -> str:
        """What `--game` takes to mean this game."""
        if not self.code:
            return self.name
        folder = str(self.folder or self.code.folder_name)
        return folder if folder.startswith(("/", ".")) else f"./{folder}"

    @abc.abstractmethod
    def functions(self) -> Functions:
        """Imports the rules."""

    @abc.abstractmethod
    def config_record(self, configuration: Configuration) -> Record:
        """Returns the constant record that the rules read.

        Raises:
            InputError: if the seats, options and components do not fit each other.
        """

    def check(self, configuration: Configuration) -> None:
        """Raises InputError if the seats, options and components do not fit each other."""
        configuration.record()

    def new_kernel(self, configuration: Configuration) -> Kernel:
        from delve_games.compiled.kernel import Kernel

        return Kernel(compile_functions(self), configuration.record(), configuration.seats, self.state_type)

    def mistakes_in(
        self, configuration: Configuration, states: Bytes, rows: ArrayLike
    ) -> dict[int, GameError]:
        """Returns the mistake in each of these rows of `states` from which a match cannot go on.

        The server asks after each step of a compiled game. By default, the rules are trusted.
        """
        return {}

    def new_logic(self, configuration: Configuration) -> GameLogic:
        return configuration.kernel

    def rng(self, seed: int) -> Any:
        """Returns the generator of the match with this seed."""
        from delve_games.compiled.kernel import match_rng

        return match_rng(seed)

    def has_chance(self, configuration: Configuration) -> bool:
        """Whether matches with different seeds can differ, if the players choose alike."""
        return True

    def can_search(self, configuration: Configuration) -> bool:
        """Whether whole states can be sampled from what a seat knows."""
        return True

    def view(self, configuration: Configuration, state: State, seat: int, with_picture: bool) -> Message:
        """Returns a seat's view of a whole state. Only the generic view can hold a picture."""
        kernel = configuration.kernel
        return self.view_type.FromString(kernel.view_bytes(kernel.observe(state, seat), seat))

    def text(self, state: Any, seat: int | None) -> str:
        """Returns a seat's observation, or with None a spectator's, for a font of fixed width.

        `state` is a `state_type`. By default, people are shown a list of the view's fields.
        """
        return ""

    def picture(self, state: Any, seat: int | None) -> str:
        """Returns the same as an SVG document. A shape with `data-action="3"` takes that action."""
        return ""

    def details(self, configuration: Configuration, state: State, action: int) -> Message:
        """Returns what a legal action does, as far as the mover knows."""
        kernel = configuration.kernel
        return self.action_type.FromString(
            kernel.action_bytes(kernel.observe(state, kernel.mover(state)), action)
        )

    def sides(self, configuration: Configuration) -> tuple[int, ...]:
        """Returns the side of each seat, counted from 0. By default, each plays for itself."""
        return tuple(range(configuration.seats))

    def roles(self, configuration: Configuration) -> tuple[str, ...] | None:
        """Returns what each seat plays, where sides are unequal. By default they are alike."""
        return None

    def characters(self, configuration: Configuration) -> tuple[str, ...]:
        """Returns the characters that the set-up deals to the seats, if it does. A person may ask for one."""
        return ()

    def character_in(self, configuration: Configuration, view: Any, seat: int) -> str | None:
        """Returns which of `characters` a seat has in its typed view."""
        return None

    def secret_pass(self, configuration: Configuration, state: Bytes) -> int | None:
        """Returns the action that may be the mover's only one, for all that the other seats know.

        It follows from public facts alone. The Lobby takes it for a person who has no other, and hides that.
        """
        return None

    def looks_absurd(self, configuration: Configuration, observation: Bytes, action: int) -> bool:
        """Whether any player would frown at a legal action, as at one that passes up a free gain.

        The levels take such an action only where it is clearly the best.
        """
        return False

    def rollout_turns(self, configuration: Configuration) -> int:
        """Returns the turns that a search plays out before it trusts `estimate`. By default, two a seat."""
        return 2 * configuration.seats

    @abc.abstractmethod
    def label(self, configuration: Configuration, action: int) -> str:
        """Returns an action in words. No two actions that can be legal together share a label."""

    def label_at(self, configuration: Configuration, state: State, action: int) -> str:
        """Returns a legal action in words, which may depend on what the mover knows."""
        return configuration.labels[action]

    def prompt(self, configuration: Configuration, decision: Decision) -> Prompt:
        """Returns a decision as a person is asked it. By default, each choice's title is its label."""
        labels = {action: configuration.label(decision.observation, action) for action in decision.details}
        # A label such as "b4" may be a notation in which the case matters, so only words get a capital.
        titles = {
            key: capitalised(text) if text.split(" ")[0].isalpha() else text for key, text in labels.items()
        }
        return Prompt("Your move", numbered(Choice(action, title) for action, title in titles.items()))

    def reason(self, configuration: Configuration, view: Any) -> str:
        """Returns a sentence that says why the game ended, given a spectator's last view."""
        return "The game was played to its end."

    def describe_options(self, components: Any) -> dict[str, Option]:
        """Returns the options by key, for a form. By default they follow from `options_type`."""
        return options_of(self.options_type)

    def describe_features(self, configuration: Configuration) -> Sequence[Feature]:
        """Returns the name and bounds of each feature. By default they are numbered, and have no bounds."""
        return [Feature(f"feature_{index}", -math.inf, math.inf) for index in range(self.feature_count)]

    @abc.abstractmethod
    def components_message(self, configuration: Configuration) -> Message:
        """Returns the components as a typed message."""

    @abc.abstractmethod
    def event_message(self, configuration: Configuration, event: Event) -> Message:
        """Returns an event as a typed message."""

    @abc.abstractmethod
    def tell(self, configuration: Configuration, event: Event, names: Sequence[str]) -> Line:
        """Returns an event in words, given the names of the seats."""

    @abc.abstractmethod
    def read_view(self, configuration: Configuration, view: Any, seat: int) -> Bytes:
        """Returns the observation that a seat's typed view describes. It is safe to hand to compiled code.

        Raises:
            InputError: if no game could reach that position.
        """

    def seats_in(self, view: Any) -> int | None:
        """Returns how many seats a typed view shows, if it does."""
        return None

    def complete_view(self, configuration: Configuration, view: Any) -> None:  # noqa: B027
        """Fills in the defaults of a view that an app has written, so that it can leave the obvious out."""

    def sample_view(self, configuration: Configuration, view: Any, dice: Random) -> None:  # noqa: B027
        """Picks at random what a completed view still leaves open, such as a card that it only counts.

        Raises:
            InputError: if nothing fits. A pick that `read_view` refuses is made again.
        """

    def guarded(self, method: Callable[..., Any], *arguments: object) -> Any:
        """Calls one of the game's own methods, and raises any exception as a GameError with its line."""
        try:
            return method(*arguments)
        except GameError:
            raise
        except Exception as error:
            raise GameError(mistakes.raised_by(self.name, error, method)) from None

    def mistake(self, problem: str, function: Callable[..., Any] | None = None) -> GameError:
        """Returns the error for a mistake in this game, with the line of the function that has it."""
        return GameError(mistakes.went_wrong(self.name, problem, function))

    def read_components(self, path: Path | None = None) -> Settings:
        """Reads a component file, or the game's own. Raises InputError, naming the key of a mistake."""
        if (path := path or self.components_file) is None:
            return self.components_type()
        return self.parse_components(read_text(path), source=str(path))

    def parse_components(self, text: str, *, source: str) -> Settings:
        return check(self.components_type, parse_toml(text, source=source), source=source)

    def configure(
        self,
        seats: int | None = None,
        options: Mapping[str, object] | None = None,
        components: Settings | Mapping[str, object] | None = None,
        *,
        rules_version: int | None = None,
    ) -> Configuration:
        """Checks the seats, options and components. Options may be values, or text as on the command line.

        Raises:
            InputError: if one is wrong, or they do not fit each other. It is an OptionError if one option is
                at fault.
        """
        seats = self.usual_seats if seats is None else seats
        if seats not in self.seat_counts:
            raise InputError(f"{self.title} seats {self.seats_in_words} players, not {seats}.")
        version = self.rules_version if rules_version is None else rules_version
        if not 1 <= version <= self.rules_version:
            raise InputError(
                f"This needs version {version} of the rules of {self.title}, but the newest here is "
                f"{self.rules_version}. Upgrade Delve Arena."
            )
        if components is None:
            components = self.own_components
        elif not isinstance(components, Settings):
            components = check(self.components_type, components, source="The components")
        described, source = self.describe_options(components), f"The options of {self.name}"
        checked = check_options(self.options_type, options or {}, described, source=source)
        configuration = Configuration(self, version, seats, checked, components)
        self.check(configuration)
        return configuration

    @property
    def seats_in_words(self) -> str:
        """The seat counts, as in "2 to 6" or "2"."""
        counts = self.seat_counts
        return (
            f"{counts[0]} to {counts[-1]}"
            if len(counts) > 2 and counts.step == 1
            else " or ".join(map(str, counts))
        )

    @functools.cached_property
    def own_components(self) -> Settings:
        return self.read_components()


@dataclass(frozen=True)
class Configuration:
    """All that is fixed before a match, except the seed and the players. `Game.configure` makes one."""

    game: Game
    rules_version: int
    seats: int
    options: Any
    components: Any
    opening: int = 0
    """How many of a match's first actions a match runner takes at random."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves out what is cached. The kernel holds addresses, which mean nothing in another process."""
        options = (
            self.options.model_dump()
        )  # A game in plain Python has no class for them that can be imported.
        return _unpickled, (self.game, self.rules_version, self.seats, options, self.components, self.opening)

    def __deepcopy__(self, memo: object) -> Configuration:
        """A configuration never changes, so copies share it, and its kernel."""
        return self

    def to_json(self) -> dict[str, Any]:
        """Returns what `delve_games.registry.read_configuration` reads."""
        return {
            **self.game.to_json(),
            "rules_version": self.rules_version,
            "seats": self.seats,
            "options": self.options.model_dump(mode="json"),
            "components": self.components.model_dump(mode="json", exclude_defaults=True),
            **({"opening": self.opening} if self.opening else {}),
        }

    @functools.cached_property
    def id(self) -> str:
        return _digest(json.dumps(self.to_json(), sort_keys=True))

    @functools.cached_property
    def packed_layout(self) -> str:
        """Identifies the layout of a packed observation."""
        return _digest(str(self.game.state_type.dtype.descr)) if self.game.is_compiled else "pickle"

    @functools.cached_property
    def sides(self) -> tuple[int, ...]:
        return self.game.sides(self)

    @functools.cached_property
    def labels(self) -> tuple[str, ...]:
        """Each action in words, by its number. A game in plain Python has none: use `label`."""
        count = self.game.action_count if self.game.is_compiled else 0
        return tuple(self.game.label(self, action) for action in range(count))

    def label(self, state: State, action: int) -> str:
        """Returns a legal action in words."""
        return self.game.label_at(self, state, action)

    @functools.cached_property
    def has_chance(self) -> bool:
        return self.game.has_chance(self)

    @functools.cached_property
    def features(self) -> tuple[Feature, ...]:
        """The name and bounds of each feature, in order."""
        return tuple(self.game.describe_features(self))

    def check_rated(self) -> None:
        """Raises InputError unless there are two sides or more, of one seat each."""
        if len(set(self.sides)) < max(self.seats, 2):
            raise InputError(
                f"With these seats and options, {self.game.title} has seats on one side, or only one side, "
                "so it cannot be rated. Play it with `delve match`."
            )

    def record(self) -> Record:
        return self.game.config_record(self)

    @functools.cached_property
    def kernel(self) -> Kernel:
        """The compiled rules, which the first use on a machine compiles. Raises InputError if none exist."""
        if not self.game.is_compiled:
            self.game.functions()  # It raises, and says why there are none.
        return self.game.new_kernel(self)

    @functools.cached_property
    def logic(self) -> GameLogic:
        """The rules of any game. Those of a compiled game are its kernel."""
        return self.game.new_logic(self)

    def view(self, state: State, seat: int = SPECTATOR, *, with_picture: bool = False) -> Any:
        """Returns the typed view that a seat has of a state."""
        return self.game.view(self, state, seat, with_picture)

    def details(self, state: State, action: int) -> Any:
        """Returns the typed message of a legal action."""
        return self.game.details(self, state, action)

    def prompt(self, state: State, names: Sequence[str]) -> Prompt:
        """Returns the mover's decision in words, given the names of the seats."""
        mover = self.logic.mover(state)
        observation = self.kernel.observe(state, mover) if self.game.is_compiled else state
        details = {action: self.details(observation, action) for action in self.logic.legal_actions(state)}
        return self.game.prompt(
            self, Decision(mover, observation, self.view(observation, mover), details, names)
        )


def _unpickled(
    game: Game, rules_version: int, seats: int, options: dict[str, Any], components: Any, opening: int
) -> Configuration:
    return Configuration(
        game, rules_version, seats, game.options_type.model_validate(options), components, opening
    )


@functools.cache
def instance_of(game_type: type[Game]) -> Game:
    """Returns a process's one instance of a game, so that its rules are loaded once."""
    return game_type()


@functools.cache
def compile_functions(game: Game) -> dict[str, Any]:
    """Returns a game's `functions` as C functions, by name."""
    from delve_games.compiled.jit import callback

    functions = vars(game.functions())
    return {name: callback(function, owner=type(game)) for name, function in functions.items() if function}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
