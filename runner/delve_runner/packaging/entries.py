"""Reads a BOT as users write it: `[NAME=]greedy|FILE.zip|FOLDER[@GITREF][:key=value,...]`."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from delve_bots.builtin import BUILT_IN, LearnedBot, built_in
from delve_bots.learned.weights import Weights, weights_for
from delve_games.errors import InputError, error_for, suggest
from delve_games.game import Configuration
from delve_games.options import option_text, parse_options
from delve_games.settings import (
    ANY_CASE,
    COMMA_SEPARATED,
    MAX_NAME_LENGTH,
    FormatVersion,
    Name,
    Settings,
    check,
    check_name,
    parse_toml,
)
from delve_games.text_files import read_bytes, read_text
from delve_runner.packaging.archives import check_archive
from delve_runner.packaging.bot_options import (
    DeclaredOptions,
    OptionValue,
    check_given,
    check_option_name,
    describe_unmentioned,
)
from delve_runner.packaging.git import check_out
from delve_runner.packaging.nesting import path_to_bot
from delve_runner.packaging.privacy import MANIFEST, Privacy
from delve_runner.packaging.snapshot import MAX_BYTES, Snapshot, abridged
from delve_runner.sandbox.bubblewrap import Sandbox

WEIGHTS = "weights"
"""The option of a built-in bot that names a file, and that file's name in its snapshot."""
MAX_TEXT_LENGTH = 2000

_Command = Annotated[str, Field(min_length=1, max_length=10_000, pattern=r"^[^\x00]*$")]


def _check_within(pattern: str) -> str:
    if pattern.startswith(("/", "~")) or ".." in pattern.split("/"):
        raise ValueError(f"{pattern!r} is outside the bot's folder. Put a link to it there, and name that.")
    return pattern


_Pattern = Annotated[_Command, Field(max_length=255), AfterValidator(_check_within)]


class Manifest(Settings):
    """The contents of a `bot.toml`."""

    format: FormatVersion = 1
    name: Name | None = None
    run: _Command
    build: _Command | None = None
    pack: _Command | None = None
    games: Annotated[tuple[str, ...], COMMA_SEPARATED, Field(max_length=100)] = ()
    include: Annotated[tuple[_Pattern, ...], COMMA_SEPARATED, Field(max_length=100)] = ()
    """Files, folders and shell patterns that are stored and sent, although they would be private."""
    protocol: Annotated[Literal["grpc", "stdio"], ANY_CASE] = "grpc"
    rules: bool = False
    """Whether the bot is given the compiled rules, as a C library."""
    options: DeclaredOptions = Field(default_factory=dict)

    def plays(self, game: str) -> bool:
        return not self.games or game in map(str.lower, self.games)


def parse_manifest(text: str, *, source: str) -> Manifest:
    return check(Manifest, parse_toml(text, source=source), source=source)


@dataclass(frozen=True)
class Entry:
    """A bot under a name, with all that is needed to start it on any machine."""

    name: str
    source: str
    """The BOT that gives this entry again, without its name, from any working directory."""
    options: dict[str, str]
    text: str = ""
    """The BOT as the user wrote it."""
    built_in: str | None = None
    manifest: Manifest | None = None
    snapshot: Snapshot | None = None
    is_named: bool = field(default=False, compare=False)
    """Whether the user chose the name."""
    is_packed: bool = False
    """Whether it is an upload, which brings its own Python packages."""
    sandbox: Sandbox | None = None
    revision: int = 1
    """The revision of a built-in bot that this entry stands for. See `BuiltIn.revision`."""

    @property
    def is_untrusted(self) -> bool:
        """Whether it is a folder that was read for `--sandbox`. None of its code may run outside one."""
        return self.sandbox is not None and not self.is_packed

    @property
    def origin(self) -> str:
        """Where it came from: its `source` without the options. It is empty for a league's bot."""
        if first := next(iter(self.options), None):  # The source spells it as the user did.
            return re.sub(rf"(?is)(.*):{first.replace('_', '[-_]')}\s*=.*", r"\1", self.source)
        return self.source

    def confined(self) -> Entry:
        """Returns a folder bot as `--sandbox` plays it, without its private files. Any other is unchanged."""
        if not (self.manifest and self.snapshot):
            return self
        return replace(self, snapshot=replace(self.snapshot, private_archive=b""), sandbox=Sandbox())

    def read_again(self) -> Entry:
        """Returns the bot as its folder is now, under the same name and with the same trust."""
        return replace(read_entry(self.source, sandbox=self.is_untrusted), name=self.name)

    @property
    def all_options(self) -> dict[str, str]:
        """The options that the bot gets: those that were given, and the defaults of the rest."""
        declared = self.manifest.options if self.manifest else {}
        return {
            name: option_text(option.read(option.default)) for name, option in declared.items()
        } | self.options

    def with_options(self, values: Mapping[str, OptionValue], *, name: str) -> Entry:
        """Returns this folder bot under another name, with more options. Both share one copy and one build.

        Raises:
            InputError: if its `bot.toml` does not allow one of them.
        """
        assert self.manifest
        options = self.options | check_given(self.manifest.options, values, self.name)
        source = self.origin + _options_suffix(options)
        return replace(
            self, name=check_name(name), source=source, text=source, options=options, is_named=True
        )

    def check_configuration(self, configuration: Configuration) -> str | None:
        """Raises InputError if the bot cannot play this game. Returns a warning if it may play badly."""
        game = configuration.game.name
        if self.manifest and not self.manifest.plays(game):
            listed = ", ".join(self.manifest.games)
            raise InputError(f"{self.name} does not play {game}: its {MANIFEST} lists only {listed}.")
        if bot := self.built_in and built_in(self.built_in, self.options):
            bot.check_game(configuration)
        if isinstance(bot, LearnedBot):
            own = (
                Weights.loads(self.snapshot.read(WEIGHTS), source=self.options[WEIGHTS])
                if self.snapshot
                else None
            )
            if misfit := weights_for(configuration.game, own).misfit(configuration):
                return f"{self.name}: {misfit}"
        return " ".join(self.warnings()) or None

    def warnings(self) -> list[str]:
        """Returns what a user should know about a folder bot before it plays, whatever the game."""
        found = [self.describe_left_out() if self.is_untrusted else None]
        if self.options and self.manifest and self.snapshot and not self.manifest.options:
            found.append(describe_unmentioned(self.options, self.snapshot, self.name))
        return list(filter(None, found))

    def describe_left_out(self) -> str | None:
        """Returns a message that names the files that a league or a sandbox is not given, if any."""
        if not (self.snapshot and self.snapshot.private):
            return None
        listed = abridged(f"{name} ({reason})" for name, reason in self.snapshot.private.items())
        return (
            f"Left out: {listed}. "
            f'If {self.name} needs one, add it to {MANIFEST}, as in include = ["net.bin"].'
        )


def _options_suffix(options: Mapping[str, str]) -> str:
    return ":" + ",".join(f"{key}={value}" for key, value in options.items()) if options else ""


class _BotParts(NamedTuple):
    """A BOT as the user wrote it, split into its parts."""

    name: str | None
    target: str
    ref: str
    options: str

    @property
    def suffix(self) -> str:
        return (f"@{self.ref}" if self.ref else "") + (f":{self.options}" if self.options else "")


def read_entries(
    texts: Sequence[str], *, base: Path = Path(), taken: Sequence[str] = (), sandbox: bool = False
) -> list[Entry]:
    """Reads several bots, and numbers any that would share a name, with each other or with one `taken`.

    Raises:
        InputError: if one cannot be read, or the user gave two the same name.
    """
    entries = [read_entry(text, base=base, sandbox=sandbox) for text in texts]
    names = list(taken)
    for entry in entries:
        if entry.is_named and entry.name in names:
            raise InputError(f"Two bots are called {entry.name!r}. Give each its own name, as NAME=BOT.")
        if entry.is_named:
            names.append(entry.name)
    for index, entry in enumerate(entries):
        if not entry.is_named:
            numbered = (f"{entry.name[: MAX_NAME_LENGTH - 5]}-{number}" for number in itertools.count(2))
            names.append(next(name for name in itertools.chain([entry.name], numbered) if name not in names))
            entries[index] = replace(entry, name=names[-1])
    return entries


def read_entry(
    text: str, *, base: Path = Path(), copies_private: bool = True, sandbox: bool = False
) -> Entry:
    """Reads a BOT, and copies its folder now. A relative path starts from `base`.

    Without `copies_private`, as for an upload, its private files are listed but not copied.
    With `sandbox`, a folder is a stranger's: it gets no private files, and is built and run in a sandbox.

    Raises:
        InputError: if the bot cannot be read.
    """
    parts = _split_bot(text, base)
    options = parse_options(re.split(r",(?=\s*[\w-]+\s*=)", parts.options) if parts.options else ())
    options = {check_option_name(key.lower().replace("-", "_")): value for key, value in options.items()}
    if parts.target in BUILT_IN:
        entry = _read_built_in(parts.target, options, base)
    else:
        folder = _folder(parts.target, base).resolve()
        with _opened(folder, parts, is_untrusted=sandbox) as content:
            manifest, snapshot = _read_folder(
                content, parts, copies_private=copies_private and not sandbox, is_untrusted=sandbox
            )
        options = check_given(manifest.options, options, parts.target)
        entry = Entry(
            manifest.name or (folder.stem if folder.is_file() else folder.name),
            f"{folder}{parts.suffix}",
            options,
            manifest=manifest,
            snapshot=snapshot,
            sandbox=Sandbox() if sandbox else None,
        )
    name = (entry.name + parts.suffix)[:MAX_NAME_LENGTH].strip() if parts.name is None else parts.name
    return replace(
        entry,
        name=check_name(name),
        text=text,
        is_named=parts.name is not None,
    )


def _read_built_in(name: str, options: dict[str, str], base: Path) -> Entry:
    """Reads a built-in bot. Its weights are copied now, since training may go on writing them."""
    built_in(name, options)
    snapshot = None
    if WEIGHTS in options:
        path = _folder(options[WEIGHTS], base)
        snapshot = Snapshot.of_file(WEIGHTS, Weights.read(path).dumps())
        options = options | {WEIGHTS: str(path.resolve())}
    return Entry(
        name,
        name + _options_suffix(options),
        options,
        built_in=name,
        snapshot=snapshot,
        revision=BUILT_IN[name].revision,
    )


@contextlib.contextmanager
def _opened(path: Path, parts: _BotParts, *, is_untrusted: bool) -> Iterator[Path]:
    """Yields a folder with the bot's files: its own, or a temporary one for a commit or a zip."""
    if parts.ref:
        with check_out(path, parts.ref, is_untrusted=is_untrusted) as copy:
            yield copy.resolve()
    elif path.is_file():
        archive = check_archive(read_bytes(path, max_bytes=MAX_BYTES), source=parts.target)
        with tempfile.TemporaryDirectory(prefix="delve-") as scratch:  # Only its owner can enter it.
            try:
                Snapshot("", archive).unpack(copy := Path(scratch, "bot"))
            except OSError as error:
                raise error_for(error, f"Cannot unpack {parts.target}: {error.strerror}.") from None
            yield copy.resolve()
    else:
        yield path


def _read_folder(
    top: Path, parts: _BotParts, *, copies_private: bool, is_untrusted: bool
) -> tuple[Manifest, Snapshot]:
    shown = f"{parts.target}@{parts.ref}" if parts.ref else parts.target
    try:
        names = path_to_bot(top, source=shown)
    except FileNotFoundError:
        raise InputError(f"{shown} has no {MANIFEST}: the folder is not in that commit.") from None
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror}.") from None
    for path in (top.joinpath(*names), top.joinpath(*names, MANIFEST)):
        Privacy(top, is_untrusted=is_untrusted).check_within(path)
    content = top.joinpath(*names).resolve()
    manifest = parse_manifest(read_text(content / MANIFEST), source="/".join([shown, *names, MANIFEST]))
    privacy = Privacy(content, manifest.include, is_commit=bool(parts.ref), is_untrusted=is_untrusted)
    return manifest, Snapshot.take(
        content, run=manifest.run, build=manifest.build or "", privacy=privacy, copies_private=copies_private
    )


def _split_bot(text: str, base: Path) -> _BotParts:
    """Splits a BOT. A path may hold `=`, `@` and `:`, so this takes the first split that names a bot."""
    if len(text) > MAX_TEXT_LENGTH or "\0" in text:
        raise InputError(f"A bot must be given in at most {MAX_TEXT_LENGTH:,} characters of text.")
    splits = list(itertools.islice(_possible_splits(text.strip()), 1000))
    for parts in splits:
        if parts.target.lower() in BUILT_IN and not parts.ref:
            return parts._replace(target=parts.target.lower())
        if parts.target and os.path.isdir(_folder(parts.target, base)):  # noqa: PTH112 - It never raises.
            return parts
        is_zip = parts.target.lower().endswith(".zip") and not parts.ref
        if is_zip and os.path.isfile(_folder(parts.target, base)):  # noqa: PTH113
            return parts
    target = re.sub(r"^[^:/]*=", "", text.strip()).partition(":")[0]
    if os.path.isfile(_folder(target, base)):  # noqa: PTH113
        raise InputError(f"{target} is a file. Give the bot's folder, which holds its {MANIFEST}, or a .zip.")
    if target.lower().endswith(".zip"):
        raise InputError(f"There is no file {target[:200]!r}. Check the path.")
    if "/" in target:
        raise InputError(f"There is no folder {target[:200]!r}. Check the path.")
    raise InputError(
        f"{target[:80]!r} is neither a built-in bot nor a folder. {suggest(target[:80], BUILT_IN)}"
    )


def _possible_splits(text: str) -> Iterator[_BotParts]:
    for name, rest in [(None, text), *_splits_at(text, "=")]:
        for place, options in [(rest, ""), *_splits_at(rest, ":")]:
            for target, ref in [(place, ""), *_splits_at(place, "@")]:
                if ":" not in ref:
                    yield _BotParts(name and name.strip(), target.strip(), ref, options.strip())


def _splits_at(text: str, mark: str) -> list[tuple[str, str]]:
    return [(text[:at], text[at + 1 :]) for at, character in enumerate(text) if character == mark]


def _folder(target: str, base: Path) -> Path:
    return base / os.path.expanduser(target)  # noqa: PTH111 - It never raises.
