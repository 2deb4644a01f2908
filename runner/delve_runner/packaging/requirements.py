"""A Python bot's own requirements.txt. The packages go into a folder of the bot's, never the arena's."""

from __future__ import annotations

import contextlib
import platform
import re
import shlex
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from delve_games.errors import InputError
from delve_games.text_files import read_text

REQUIREMENTS, PACKAGES = "requirements.txt", ".packages"
_WANTED = ".requirements.txt"
_GLIBC_VERSIONS = range(17, 29)
_SDK_LIBRARIES = ("protobuf", "grpcio")
"""The SDK needs recent versions of these, and a bot's own versions come first on its path."""
IN_SANDBOX = (*_SDK_LIBRARIES, "numpy")
_PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--upgrade")


class System(NamedTuple):
    """The architecture and Python version that a bot will run on. A league always runs on Linux."""

    machine: str
    python: str

    @staticmethod
    def here() -> System:
        return System(platform.machine(), "{}.{}".format(*sys.version_info))

    def markers(self) -> dict[str, str]:
        """Returns the environment in which a requirement's markers are evaluated."""
        return {
            "sys_platform": "linux",
            "platform_system": "Linux",
            "platform_machine": self.machine,
            "python_version": self.python,
            "python_full_version": f"{self.python}.0",
        }


def install_command(folder: Path, run: str, system: System | None = None) -> str | None:
    """Returns the command that installs what the bot in `folder` needs, if it needs anything.

    With no `system`, it needs nothing if this interpreter has every requirement. For a league's `system`,
    every requirement is installed.
    """
    lines = _read_lines(folder, run)
    target = system if sys.platform != "linux" or system != System.here() else None
    if target:
        lines = [kept for line in lines if (kept := _for_system(target, line))]
    if not lines or (system is None and all(map(_is_installed, lines))):
        return None
    (folder / _WANTED).write_text("\n".join(lines), encoding="utf-8")
    words = ["python", *_PIP_INSTALL, "--target", PACKAGES, "--requirement", _WANTED]
    if target:
        tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in _GLIBC_VERSIONS)]
        words += ["--only-binary=:all:", f"--python-version={target.python}"]
        words += [f"--platform={tag}_{target.machine}" for tag in tags]
    return shlex.join(words)


def untrusted_install_command(folder: Path, run: str, bot: str) -> str | None:
    """As `install_command`, for a sandbox on this machine. The command runs none of the bot's code.

    It fetches only wheels, by name, from the index that the user's pip is set to.

    Raises:
        InputError: if a line asks for anything else.
    """
    if (folder / PACKAGES).is_dir():
        return None
    wanted = []
    for line in _read_lines(folder, run):
        if not (requirement := _by_name(line)):
            raise InputError(
                f"The {REQUIREMENTS} of {bot} has {line[:80]!r}, but --sandbox installs packages only by "
                "name, as in scipy==1.16. Ask its author for the zip that `delve bot pack` makes."
            )
        if _applies(requirement):
            requirement.marker = None
            wanted.append(requirement)
    if all(canonicalize_name(each.name) in IN_SANDBOX and _is_installed(str(each)) for each in wanted):
        return None
    (folder / _WANTED).write_text("\n".join(map(str, wanted)), encoding="utf-8")
    # In the bot's folder, Python would import a pip.py from there, and pip would take a name for a file's.
    pip = shlex.join(["python", "-I", *_PIP_INSTALL, "--only-binary=:all:"])
    return f'umask 022 && cd / && {pip} --target "$OLDPWD/{PACKAGES}" --requirement "$OLDPWD/{_WANTED}"'


def _by_name(line: str) -> Requirement | None:
    text = re.sub(r"\s+--hash[= ]\S+", "", line)
    with contextlib.suppress(InvalidRequirement):
        requirement = Requirement(text)
        if not requirement.url and re.fullmatch(r"[\w.,<>=!~*+-]*", str(requirement.specifier), re.ASCII):
            return requirement
    return None


def _read_lines(folder: Path, run: str) -> list[str]:
    if not (runs_python(run) and (folder / REQUIREMENTS).is_file()):
        return []
    return _lines_of(read_text(folder / REQUIREMENTS))


def runs_python(run: str) -> bool:
    """Whether a bot with this `run` command is given the packages in its requirements.txt."""
    return bool(re.match(r"python3?\s", run))


def _lines_of(text: str) -> list[str]:
    text = re.sub(r"(^|\s)#.*", "", text.replace("\\\n", " "))
    return [line for line in map(str.strip, text.splitlines()) if line and not _is_the_sdk(line)]


def missing_from_sandbox(text: str) -> list[str]:
    """Returns what a requirements.txt asks for on this machine that no sandbox has, in any version."""
    missing = []
    for line in _lines_of(text):
        if not (wanted := _by_name(line)):
            missing.append(line[:80])
        elif _applies(wanted) and canonicalize_name(wanted.name) not in IN_SANDBOX:
            missing.append(wanted.name)
    return missing


def check_packages(folder: Path, bot: str) -> None:
    """Raises InputError if a package that was installed for the bot in `folder` would break the SDK."""
    installed = list(metadata.distributions(path=[str(folder / PACKAGES)]))
    sources = {REQUIREMENTS: read_text(folder / _WANTED).splitlines()}
    sources |= {f"{package.name} {package.version}": package.requires or [] for package in installed}
    for package in installed:
        if (name := canonicalize_name(package.name)) not in _SDK_LIBRARIES:
            continue
        (needed,) = _requirements_of(name, metadata.requires("delve-arena") or [])
        if not needed.specifier.contains(package.version, prereleases=True):
            pins = [
                f"{source} asks for {name}{wanted.specifier}"
                for source, lines in sources.items()
                for wanted in _requirements_of(name, lines)
                if any(clause.operator not in (">", ">=") for clause in wanted.specifier)
            ]
            raise InputError(
                f"{bot} would get {name} {package.version}, but the SDK needs {needed}: "
                f"{', and '.join(pins) or f'{REQUIREMENTS} brings that version'}. Loosen or remove that."
            )


def _requirements_of(name: str, lines: list[str]) -> list[Requirement]:
    found = []
    for line in lines:
        with contextlib.suppress(InvalidRequirement):
            found.append(Requirement(line.partition(" --")[0]))
    return [wanted for wanted in found if canonicalize_name(wanted.name) == name]


def _applies(wanted: Requirement, environment: dict[str, str] | None = None) -> bool:
    """Whether a requirement is for this machine, or for `environment`."""
    try:
        return not wanted.marker or wanted.marker.evaluate(environment)
    except (UndefinedComparison, UndefinedEnvironmentName, KeyError):
        raise InputError(
            f"{REQUIREMENTS} has {str(wanted)[:80]!r}, whose condition has no meaning. Correct or remove it."
        ) from None


def _for_system(system: System, line: str) -> str | None:
    """Returns a line without its marker, or None if it is not for `system`, which pip cannot check."""
    text, dashes, options = line.partition(" --")
    try:
        wanted = Requirement(text)
    except InvalidRequirement:
        return line
    if not _applies(wanted, system.markers()):
        return None
    wanted.marker = None
    return f"{wanted}{dashes}{options}"


def _is_the_sdk(line: str) -> bool:
    """Whether a line asks for delve-arena. It is never fetched: that name in an index is a stranger's."""
    return bool(re.match(r"delve[-_.]arena(?![\w.-])", line, re.IGNORECASE))


def _is_installed(line: str) -> bool:
    try:
        wanted = Requirement(line)
        if not _applies(wanted):
            return True
        return not (wanted.url or wanted.extras) and metadata.version(wanted.name) in wanted.specifier
    except (InvalidRequirement, metadata.PackageNotFoundError):
        return False
