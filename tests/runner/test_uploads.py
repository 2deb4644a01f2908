"""Archives from strangers."""

import asyncio
import io
import stat
import subprocess
import warnings
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games import InputError
from delve_runner.packaging import archives
from delve_runner.packaging.entries import read_entry
from delve_runner.packaging.privacy import Privacy
from delve_runner.packaging.requirements import System, install_command
from delve_runner.packaging.snapshot import Snapshot
from delve_runner.packaging.uploads import read_upload
from delve_runner.processes.packing import pack
from tests.support import make_bot, tool


def archive(*extras, manifest='run = "sh go"', method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as made, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, content, mode in [*[("bot.toml", manifest, 0o644)] * bool(manifest), *extras]:
            (info := zipfile.ZipInfo(name)).external_attr = mode << 16
            made.writestr(info, content, method)
    return buffer.getvalue()


def test_a_sound_archive_unpacks_with_no_special_modes(tmp_path):
    snapshot, manifest = read_upload(
        archive(("sub/é go", "x", stat.S_IFREG | 0o6777), ("empty/", "", stat.S_IFDIR))
    )
    snapshot.unpack(tmp_path)
    assert (manifest.run, stat.S_IMODE((tmp_path / "sub" / "é go").stat().st_mode)) == ("sh go", 0o755)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (archive(("../out", "", 0)), "not a plain path"),
        (archive(("a/../../out", "", 0)), "not a plain path"),
        (archive(("/out", "", 0)), "not a plain path"),
        (archive(("..\\out", "", 0)), "not a plain path"),
        (archive(("link", "target", stat.S_IFLNK)), "is a link"),
        (archive(("disk", "", stat.S_IFBLK)), "is a device"),
        (archive(("pipe", "", stat.S_IFIFO)), "is a device"),
        (archive(("bot.toml", "", 0)), "twice"),
        (archive(("a", "", 0), ("a/b", "", 0)), "both a file and a folder"),
        (archive(("a/" * 40 + "b", "", 0)), "folders deep"),
        (archive(("n" * 300, "", 0)), "too long a name"),
        (archive(method=zipfile.ZIP_LZMA), "another method"),
        (archive(("go", "", 0), manifest=""), "has no bot.toml"),
        (archive(manifest='rum = "x"'), "Did you mean 'run'"),
        (archive()[:-30], "not a whole zip"),
        (b"", "not a whole zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsafe_archive_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        read_upload(data)


def test_a_small_archive_that_unpacks_huge_is_refused_even_if_it_lies():
    bomb = archive(("zeros", bytes(size := 2 << 20), 0))
    with pytest.raises(InputError, match="over the limit"):
        read_upload(bomb.replace(size.to_bytes(4, "little"), (archives.MAX_BYTES + 1).to_bytes(4, "little")))
    with pytest.raises(InputError, match="checksum"):
        read_upload(bomb.replace(size.to_bytes(4, "little"), (10).to_bytes(4, "little")))


def test_too_many_files_are_refused():
    with pytest.raises(InputError, match="20,000 files"):
        read_upload(archive(*((str(number), "", 0) for number in range(archives.MAX_FILES))))


@pytest.mark.slow
@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_archive_is_refused_or_unpacks_within_its_folder(tmp_path_factory, changes):
    data = bytearray(archive(("sub/go", "echo hello", 0o755)))
    for at, value in changes:
        data[at % len(data)] = value
    try:
        snapshot, _ = read_upload(bytes(data))
    except InputError:
        return
    snapshot.unpack((folder := tmp_path_factory.mktemp("damaged")) / "bot")
    assert [path.name for path in folder.iterdir()] == ["bot"]


def test_a_copy_leaves_out_what_a_build_makes_again(tmp_path):
    for file in ("node_modules/x.js", "target/CACHEDIR.TAG", "main.rs"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text("x")

    def names(**commands):
        return zipfile.ZipFile(
            io.BytesIO(Snapshot.take(tmp_path, privacy=Privacy(tmp_path), **commands).archive)
        ).namelist()

    assert names(build="make") == ["main.rs"]
    assert len(names()) == 3


def test_requirements_are_fetched_for_the_leagues_system_and_not_where_the_arena_has_them(tmp_path):
    (tmp_path / "requirements.txt").write_text("numpy>=1\n")
    assert install_command(tmp_path, "python bot.py") is None
    assert install_command(tmp_path, "./bot", System.here()) is None
    elsewhere = install_command(tmp_path, "python bot.py", System("riscv64", "3.14"))
    assert {"--platform=manylinux_2_28_riscv64", "--python-version=3.14"} < set(elsewhere.split())


def test_requirements_are_chosen_by_the_markers_of_the_leagues_system(tmp_path):
    lines = ['there==1; platform_machine == "riscv64"', 'here; platform_machine != "riscv64"', "--no-index"]
    (tmp_path / "requirements.txt").write_text("\n".join(lines))
    install_command(tmp_path, "python bot.py", System("riscv64", "3.14"))
    assert (tmp_path / ".requirements.txt").read_text() == "there==1\n--no-index"


def make_wheel(folder, name, version, *requires):
    about = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"]
    about += [f"Requires-Dist: {line}" for line in requires]
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        wheel.writestr(f"{info}/METADATA", "\n".join(about) + "\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


def packed_with(folder, requirement):
    make_bot(folder)
    (folder / "requirements.txt").write_text(f"--no-index\n--find-links .\n{requirement}\n")
    return asyncio.run(pack(read_entry(str(folder)), System.here()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("requirement", "cause"),
    [
        ("protobuf==4.25.3", "requirements.txt asks for protobuf==4.25.3"),
        ("lamp", "lamp 1 asks for protobuf<5"),
    ],
)
def test_a_protobuf_that_is_too_old_for_the_sdk_is_refused_when_packing(tmp_path, requirement, cause):
    make_wheel(tmp_path, "protobuf", "4.25.3")
    make_wheel(tmp_path, "lamp", "1", "protobuf<5")
    with pytest.raises(InputError, match=rf"the SDK needs protobuf>=7\.\S+: {cause}"):
        packed_with(tmp_path, requirement)


@pytest.mark.slow
def test_a_bot_with_packages_has_one_digest_however_often_it_is_packed(tmp_path, monkeypatch):
    monkeypatch.setenv("DELVE_REBUILD", "1")
    make_wheel(tmp_path, "protobuf", "7.99")
    packed = [packed_with(tmp_path, "./protobuf-7.99-py3-none-any.whl") for _ in range(2)]
    assert len({read_upload(data)[0].digest for data in packed}) == 1


def test_a_digest_is_of_the_files_whatever_tool_zipped_them(tmp_path):
    folder = tmp_path / "bot"
    make_bot(folder)
    for name in ("a/b", "a.b", "a/__pycache__/b.pyc", ".DS_Store"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(name)
    entry = read_entry(str(folder))
    subprocess.run([tool("git"), "init", "-q"], cwd=folder, check=True)
    subprocess.run(
        "git add -f . && git archive -o ../git.zip $(git write-tree)", shell=True, cwd=folder, check=True
    )
    files = [(name, entry.snapshot.read(name), 0) for name in ("bot.toml", "bot.py", "a.b", "a/b")]
    same = [
        asyncio.run(pack(entry, System.here())),
        (tmp_path / "git.zip").read_bytes(),
        archive(*files, ("__MACOSX/._bot.py", "x", 0), manifest="", method=zipfile.ZIP_STORED),
    ]
    assert {read_upload(data)[0].digest for data in same} == {entry.snapshot.digest}
    for other in (("a/b", "else", 0), ("a/c", "a/b", 0)):
        assert read_upload(archive(*files[:3], other, manifest=""))[0].digest != entry.snapshot.digest
