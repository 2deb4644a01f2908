"""Makes a league's archive of a file that no client has packed, such as one that a browser sends."""

from __future__ import annotations

import io
import json
import re
import shlex
import tokenize
import zipfile

from delve_games.errors import InputError
from delve_games.text_files import decode_text
from delve_games.wording import join_words
from delve_runner.packaging.archives import check_archive, check_zip, rewritten
from delve_runner.packaging.nesting import wrapping_folders
from delve_runner.packaging.privacy import MANIFEST
from delve_runner.packaging.requirements import (
    IN_SANDBOX,
    PACKAGES,
    REQUIREMENTS,
    missing_from_sandbox,
    runs_python,
)
from delve_runner.packaging.snapshot import abridged
from delve_runner.packaging.uploads import manifest_in, text_in

SCRIPT = "bot.py"
_USUAL_SCRIPTS = (SCRIPT, "main.py")


def archive_of(file_name: str, data: bytes) -> bytes:
    """Returns the upload for a zip of a bot's folder, or for one Python file. None of its code is run.

    A Python bot that has no bot.toml is given one.

    Raises:
        InputError: if the file is neither, or the bot needs a step that only its author's machine can take.
    """
    source = repr(file_name[:80])
    if not data:
        raise InputError(f"{source} is empty. Save the file, and send it again.")
    if data.startswith(b"PK\x03\x04") or file_name.lower().endswith(".zip"):
        data = check_archive(_with_manifest(check_zip(data, source=source), source), source=source)
        _check_needs_no_packing(data)
        return data
    if not re.search(r"(?i)\.py(\.txt)?$", file_name):  # Notepad adds .txt, and Windows hides that.
        raise InputError(
            f"{source} is neither a .zip nor a .py file. Send your {SCRIPT}, or a zip of the bot's folder."
        )
    return _with_files(b"", {MANIFEST: _manifest_for(SCRIPT), SCRIPT: _readable_by_python(data, source)})


def _readable_by_python(data: bytes, source: str) -> bytes:
    """Returns a script as it is if Python can decode it, and else in UTF-8."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        if "\0" not in data.decode(encoding):
            return data
    except (SyntaxError, UnicodeError, LookupError):
        pass
    return decode_text(data, source=source).encode()


def _with_manifest(data: bytes, source: str) -> bytes:
    """Adds a bot.toml to a zip of Python files, unless it has one, under any name or in any folder."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if any(name.rpartition("/")[2].lower().startswith(MANIFEST) for name in archive.namelist()):
            return data
        folders = wrapping_folders(top := zipfile.Path(archive))
        inside = [path.name for path in top.joinpath(*folders).iterdir() if path.is_file()]
        if not (script := _script_among(inside, source)):
            return data
        return _with_files(rewritten(archive), {"/".join([*folders, MANIFEST]): _manifest_for(script)})


def _script_among(files: list[str], source: str) -> str | None:
    scripts = [name for name in files if name.lower().endswith(".py") and not name.startswith((".", "-"))]
    usual = [name for wanted in _USUAL_SCRIPTS for name in scripts if name.lower() == wanted]
    if not usual and len(scripts) > 1:
        raise InputError(
            f"{source} has {abridged(sorted(scripts))}, and nothing says which to run. Name it {SCRIPT}."
        )
    return next(iter(usual or scripts), None)


def _manifest_for(script: str) -> bytes:
    run = json.dumps(shlex.join(["python", script]), ensure_ascii=False)
    return f'name = "bot"\nrun = {run}\n'.encode()


def _with_files(data: bytes, files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(data), "a", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _check_needs_no_packing(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        manifest, names = manifest_in(archive), archive.namelist()
        if manifest.pack:
            raise InputError(
                f"This bot is built on your own machine: its {MANIFEST} has a `pack`. Send it with "
                "`delve bot submit`. If its `build` needs no network, you can remove `pack` instead."
            )
        has_packages = any(name.startswith(f"{PACKAGES}/") for name in names)
        if has_packages or REQUIREMENTS not in names or not runs_python(manifest.run):
            return
        if missing := missing_from_sandbox(text_in(archive, REQUIREMENTS)):
            raise InputError(
                f"Its {REQUIREMENTS} asks for {abridged(missing)}, but the league has only "
                f"{join_words(sorted(IN_SANDBOX))}, and installs nothing. Remove what the bot does not "
                "import, or send it with `delve bot submit`, which packs its packages."
            )
