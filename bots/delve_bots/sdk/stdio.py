"""The adapter for `protocol = "stdio"`: a client of Play that puts each turn to a program as a line.

    python -m delve_bots.sdk.stdio [--rules] COMMAND

It runs where a gRPC bot would, in the same sandbox and on the same clock. If the program exits, so does
this, with the same status.
"""

from __future__ import annotations

import contextlib
import functools
import os
import resource
import signal
import sys
from collections.abc import Callable, Iterator, Sequence

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.answers import Answers, Choice
from delve_bots.sdk.client import Client
from delve_bots.sdk.piped_program import PipedProgram, ProgramEndedError
from delve_bots.sdk.turn_lines import LOG_ADVICE, RULES_FLAG, TurnLines, join, quoted, read_answer
from delve_games.errors import DelveError

MAX_PATIENCE_SECONDS = 1.0
"""The adapter looks for why there is no answer after this long, or after half of the move's time."""
SECOND_LINE_SECONDS = 0.01
"""A number that is not legal may begin a line of a log. Then the answer follows, and is awaited this long."""


class Adapter:
    """Plays one program's turns on an Arena. It sends a turn when the last is answered."""

    def __init__(self, program: PipedProgram, client: Client, *, rules: bool) -> None:
        self._program, self._client, self._rules = program, client, rules
        self._lines = TurnLines(client.configuration, rules=rules)
        self._turn_id = 0
        self._has_logged_trouble = False
        self._has_given_up = False

    def play(self) -> None:
        """Joins once the program has started up, so that no clock runs meanwhile, and plays to the end.

        Raises:
            ProgramEndedError: if the program exits first.
            SystemExit: if it breaks the protocol. The reason is in the log.
            DelveError: if the server cannot be reached or refuses.
        """
        self._program.wait_until_reading()
        try:
            self._client.run(join(self._rules), self._on_response)
        except DelveError:
            if not self._has_given_up:
                raise
        if self._has_given_up:
            raise SystemExit(1)

    def _on_response(self, response: bytes, answers: Answers) -> None:
        if self._has_given_up or not (turns := pb.PlayResponse.FromString(response).turns.turns):
            return
        on_stuck = functools.partial(self._report_stuck, answers)
        try:
            answers.give(turns[0].id, len(turns), self._choices(turns[:], on_stuck))
        except DelveError as error:
            # Its later lines can no longer be matched to turns, so this process plays no more.
            self._has_given_up = True
            print(error, file=sys.stderr)
            answers.report(pb.Trouble(turn_id=self._turn_id, text=str(error), gives_up=True))
            answers.close()

    def _choices(self, turns: Sequence[pb.Turn], on_stuck: Callable[[str], object]) -> Iterator[Choice]:
        lines = map(self._lines.line, turns)
        line = next(lines)
        for turn in turns:
            self._turn_id = turn.id
            self._program.ask(line)
            line = next(lines, b"")  # It is written while the program thinks.
            yield self._read_choice(turn, on_stuck)

    def _read_choice(self, turn: pb.Turn, on_stuck: Callable[[str], object]) -> Choice:
        patience = MAX_PATIENCE_SECONDS
        if turn.HasField("time_left"):
            patience = min(patience, turn.time_left / 2)
        line = self._program.answer(patience, on_stuck)
        action, note = read_answer(line)
        if more := self._program.unasked_output(0.0 if action in turn.legal_actions else SECOND_LINE_SECONDS):
            raise DelveError(f"It printed {quoted(line)}, and then {quoted(more)}. {LOG_ADVICE}")
        return (action, note) if note else action

    def _report_stuck(self, answers: Answers, reason: str) -> None:
        answers.report(pb.Trouble(turn_id=self._turn_id, text=reason))
        if not self._has_logged_trouble:  # An open server reports no faults, so the log must tell.
            self._has_logged_trouble = True
            print(f"The bot seems to be stuck. {reason}", file=sys.stderr)


def _exit_as_it_did(status: int) -> None:
    if status == 0:
        print("The bot must go on reading turns until its standard input ends.", file=sys.stderr)
    elif status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status)


def main(*words: str) -> None:
    try:
        # The program starts first, since gRPC does not survive a fork.
        with contextlib.closing(PipedProgram(words[-1])) as program, Client() as client:
            Adapter(program, client, rules=RULES_FLAG in words[:-1]).play()
    except ProgramEndedError as ended:
        _exit_as_it_did(ended.status)
    except DelveError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
