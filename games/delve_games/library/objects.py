"""Makes the library's object files from the bitcode in Numba's cache, so Numba compiles no rules twice."""

from __future__ import annotations

import platform
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import llvmlite.binding as llvm

from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import callback
from delve_games.compiled.numba_internals import bitcode_of
from delve_games.errors import DelveError
from delve_games.game import Game
from delve_games.library import functions
from delve_games.library.packing import layout

GAME_FUNCTIONS = (
    *("prepare", "setup", "legal_actions", "apply", "outcome", "observe", "sample", "estimate"),
    *("playout_action", "features", "write_view", "write_action"),
)
"""All that a bot is given of a game's `Functions`."""
EXPORTS = ("delve_open", *(function.__name__ for function in functions.EXPORTED))

_PROCESSORS = {"x86_64": "x86-64-v2"}
"""Numba compiles for this machine's own processor. A library may be copied, so it asks for less."""
_PYTHON_PREFIXES = ("Py", "_Py", "numba_", "NRT_")
_NO_PYTHON = """
declare void @abort() noreturn
define void @numba_gil_ensure(ptr %0) alwaysinline {
  call void @abort()
  unreachable
}
"""
"""A function that raises would first take Python's lock. No rules raise, so that path ends here."""


def game_object(game: Game) -> bytes:
    """Returns the object file of a game's rules."""
    own = game.functions()
    named = {_symbol(game, name): getattr(own, name) for name in GAME_FUNCTIONS}
    return _compile(named, owner=type(game))


def common_object() -> bytes:
    """Returns the object file of the functions that serve every game."""
    return _compile({each.__name__: each for each in (functions.open_among, *functions.EXPORTED)}, owner=None)


def opening_object(games: Sequence[Game]) -> bytes:
    """Returns the object file of `delve_open`, which holds the list of a library's games."""
    symbols = [_symbol(game, name) for game in games for name in GAME_FUNCTIONS]
    words = [*(word for game in games for word in _game_entry(game)), "0"]
    text = "".join(f'declare hidden void @"{symbol}"()\n' for symbol in symbols)
    text += f"""
        @games = internal constant [{len(words)} x i64] [{", ".join(f"i64 {word}" for word in words)}]
        declare hidden i64 @open_among(ptr, ptr, i64)
        define i64 @delve_open(ptr %packed, i64 %size) {{
          %rules = call i64 @open_among(ptr @games, ptr %packed, i64 %size)
          ret i64 %rules
        }}
    """
    machine = _target_machine()
    return bytes(machine.emit_object(_parse(text, machine, llvm.create_context())))


def _symbol(game: Game, function: str) -> str:
    return f"{game.name}.{function}"


def _game_entry(game: Game) -> list[str]:
    """Returns the words of a `functions.GameEntry`, as LLVM constants."""
    configuration = game.configure()
    config = configuration.record()
    known = {name: f'ptrtoint (ptr @"{_symbol(game, name)}" to i64)' for name in GAME_FUNCTIONS}
    known["state_bytes"] = str(configuration.kernel.state_bytes)
    head = [str(layout(game, config)), str(-(-config.dtype.itemsize // 8)), known["prepare"]]
    return [*head, *(known.get(name, "0") for name in Rules.dtype.names or ())]


def _compile(named: Mapping[str, Callable[..., Any]], *, owner: object) -> bytes:
    """Returns an object file that has each function under its name, and needs nothing of Python."""
    machine, context = _target_machine(), llvm.create_context()
    module = _parse(_NO_PYTHON, machine, context)
    for name, function in named.items():
        compiled = callback(function, owner=owner)
        part = llvm.parse_bitcode(bitcode_of(compiled), context)
        entry = part.get_function(compiled.native_name)
        for value in (*part.functions, *part.global_variables):
            if not value.is_declaration:
                value.linkage = "internal"
        entry.name, entry.linkage = name, "external"
        entry.visibility = "default" if name in EXPORTS else "hidden"
        module.link_in(part)
    module.get_function("numba_gil_ensure").linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    for value in (*module.functions, *module.global_variables):
        if value.is_declaration and value.name.startswith(_PYTHON_PREFIXES):
            raise DelveError(f"These rules call {value.name}, which needs Python, so no C library has them.")
    return bytes(machine.emit_object(module))


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = _PROCESSORS.get(platform.machine(), "") if sys.platform == "linux" else ""
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=processor, opt=2, reloc="pic", codemodel="small")


def _parse(text: str, machine: Any, context: Any) -> Any:
    module = llvm.parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    return module
