"""The lines that a bot with `protocol = "stdio"` reads and prints. docs/stdio.md is their manual."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Callable
from typing import Any

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1.generic_pb2 import GenericView
from delve_bots.sdk.client import message_class, unpack
from delve_bots.sdk.message_json import float_json, message_json, plain_json, serialised_json
from delve_games.errors import DelveError

RULES_FLAG = "--rules"
LOG_ADVICE = "Standard output is for answers alone, one line for each turn. Print a log to standard error."
_ANSWER = re.compile(rb"\s*(-?[0-9]{1,20})(?:\s+(.*))?", re.DOTALL)
_QUOTED_CHARACTERS = 80


def adapter_command(run: str, *, rules: bool) -> str:
    """Returns the shell command that runs a bot's own command under the adapter."""
    flags = [RULES_FLAG] if rules else []
    return shlex.join(["exec", "python", "-P", "-m", "delve_bots.sdk.stdio", *flags, run])


def join(rules: bool) -> pb.Join:
    """Returns the Join that asks for all that a line needs."""
    return pb.Join(view=pb.VIEW_TYPED, with_packed=rules)


class TurnLines:
    """Writes the turns for one process, each as a line of JSON.

    A configuration is long, so a line has it only if the line before was of another.
    """

    def __init__(self, get_configuration: Callable[[str], pb.Configuration], *, rules: bool) -> None:
        """With `rules`, the lines also have what the game's C library reads."""
        self._get_configuration, self._rules = get_configuration, rules
        self._configuration_id: str | None = None

    def line(self, turn: pb.Turn) -> bytes:
        """Returns the next line, with its line end."""
        game, configuration_id = turn.game, turn.configuration_id
        action_type = message_class(turn.details[0].type_url, game) if turn.details else None
        details = ",".join([serialised_json(action_type, detail.value) for detail in turn.details[:]])
        time_left = float_json(turn.time_left) if turn.HasField("time_left") else "null"
        extras = f',"packed_observation":"{turn.packed_observation.hex()}"' if self._rules else ""
        if configuration_id != self._configuration_id:
            self._configuration_id = configuration_id
            extras += self._configuration_fields(self._get_configuration(configuration_id))
        return (
            f'{{"game":{plain_json(game)},"match_id":"{turn.match_id}","seat":{turn.seat},'
            f'"decision":{turn.decision},"seed":{turn.seed},"time_left":{time_left},'
            f'"legal_actions":[{",".join(map(str, turn.legal_actions[:]))}],'
            f'"labels":[{",".join(map(plain_json, turn.labels[:]))}],"details":[{details}],'
            f'"view":{_view_json(unpack(turn.view, game))},'
            f'"configuration_id":"{configuration_id}"{extras}}}\n'
        ).encode()

    def _configuration_fields(self, configuration: pb.Configuration) -> str:
        summary = {
            "rules_version": configuration.rules_version,
            "sides": configuration.sides[:],
            "options": json.loads(configuration.options_json),
            "labels": configuration.labels[:],
        }
        components = message_json(unpack(configuration.components, configuration.game))
        packed = f',"packed_configuration":"{configuration.packed_configuration.hex()}"'
        return (
            f',"configuration":{plain_json(summary)},"components":{components}{packed if self._rules else ""}'
        )


def _view_json(view: Any) -> str:
    """A generic view's JSON is written as `data`, so that the bot need not parse a text again."""
    if not isinstance(view, GenericView):
        return message_json(view)
    tensor = ",".join(map(float_json, view.tensor[:]))
    return f'{{"text":{plain_json(view.text)},"data":{view.json or "null"},"tensor":[{tensor}]}}'


def read_answer(line: bytes) -> tuple[int, str]:
    """Returns an answer's action and its note, which may be empty. Raises DelveError if it is no answer."""
    if not (found := _ANSWER.fullmatch(line)):
        raise DelveError(f"It printed {quoted(line)}, where an action's number was due. {LOG_ADVICE}")
    return int(found[1]), found[2].decode(errors="replace").rstrip() if found[2] else ""


def quoted(output: bytes) -> str:
    """Returns the start of a program's output, in quotes and with any control codes escaped."""
    text = output.strip().partition(b"\n")[0].decode(errors="replace")
    return repr(text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}...")
