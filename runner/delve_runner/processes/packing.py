"""Makes the archive that a league is sent: all that a bot needs there, and no more."""

from __future__ import annotations

import contextlib
import json
import tempfile
from dataclasses import replace
from pathlib import Path

from delve_games.background import run_to_end
from delve_games.errors import InputError
from delve_games.files import replacing
from delve_games.text_files import check_unused
from delve_runner.packaging.entries import Entry, Manifest
from delve_runner.packaging.privacy import MANIFEST
from delve_runner.packaging.requirements import System, install_command
from delve_runner.packaging.snapshot import Snapshot
from delve_runner.packaging.uploads import read_upload
from delve_runner.processes.build_cache import remove_folder
from delve_runner.processes.confinement import check_sandbox
from delve_runner.processes.installation import Installation
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_runner.sandbox.toolchains import find_toolchains

_UPLOAD = "upload.zip"
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


async def pack(entry: Entry, system: System) -> bytes:
    """Returns a bot's upload, after installing its Python requirements and running its `pack`, if any.

    Neither step sees the bot's private files, so neither can add them to the upload.

    Raises:
        DelveError: if either fails, or the bot is a built-in one.
    """
    if not (entry.manifest and entry.snapshot):
        raise InputError(f"{entry.name} is built in. Give a bot's folder; `delve bot new DIR` makes one.")
    if entry.options:
        raise InputError(
            "A league passes no options to a bot. Make them the defaults under [options] in its bot.toml."
        )
    manifest = entry.manifest
    with contextlib.closing(Installation(games=())) as installation:
        replace(entry.snapshot, private_archive=b"").unpack(home := installation.home(entry))
        installing = install_command(home, manifest.run, system)
        if not (commands := list(filter(None, [installing, manifest.pack]))):
            return Snapshot.take(home).archive

        async def build(folder: Path) -> None:
            await installation.install_requirements(entry, folder, installing)
            upload = await _run_pack(installation, entry, folder, system)
            remove_folder(folder)
            folder.mkdir()
            (folder / _UPLOAD).write_bytes(upload.archive)

        await installation.build_once(entry, [*commands, f"# Packed for {system}"], build)
        return (home / _UPLOAD).read_bytes()


async def _run_pack(installation: Installation, entry: Entry, folder: Path, system: System) -> Snapshot:
    assert entry.manifest
    if not entry.manifest.pack:
        return Snapshot.take(folder)
    with tempfile.TemporaryDirectory(dir=folder.parent) as packed:
        target = {
            "DELVE_PACK": packed,
            "DELVE_MACHINE": system.machine,
            "DELVE_ARCH": _ARCHITECTURES.get(system.machine, system.machine),
        }
        await installation.run_step(entry, folder, entry.manifest.pack, target)
        if not (manifest := Path(packed, MANIFEST)).exists():
            manifest.write_text(_without_steps(entry.manifest), encoding="utf-8")
        return Snapshot.take(Path(packed))


def write_packed(entry: Entry, path: Path) -> None:
    """Writes a bot's upload for this machine to a new file. Raises DelveError if it cannot."""
    if path.suffix.lower() != ".zip":
        raise InputError(f"Give the packed bot a name that ends in .zip, and not {path.name!r}.")
    check_unused(path)
    archive = run_to_end(pack(entry, System.here()))
    try:
        with replacing(path) as file:
            file.write(archive)
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}. Try another name.") from None


async def pack_for_sandbox(entry: Entry) -> Entry:
    """Returns the bot packed for this machine, in the default sandbox. Raises DelveError if there is none."""
    sandbox = Sandbox(tools=tuple(find_toolchains()))
    await check_sandbox(sandbox)
    snapshot, manifest = read_upload(await pack(entry, System.here()))
    return replace(entry, snapshot=snapshot, manifest=manifest, is_packed=True, sandbox=sandbox)


def _without_steps(manifest: Manifest) -> str:
    keys = manifest.model_dump(exclude={"build", "pack", "include"}, exclude_defaults=True)
    return "".join(f"{key} = {_toml(value)}\n" for key, value in keys.items())


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
