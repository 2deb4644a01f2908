"""The decision that a person faces, in the game's own words."""

from __future__ import annotations

from delve_arena.v1 import arena_pb2, lobby_pb2
from delve_clients.drawing.board import Choice
from delve_clients.play.transcript import Transcript
from delve_games.wording import percent

BEST_SHOWN = 3
"""A hint lists this many of the best choices, even if they are squares that had no place in the list."""


class Decision:
    """A person's turn: its question, its choices, and the hint if they asked for one."""

    def __init__(self, transcript: Transcript, turn: arena_pb2.Turn) -> None:
        self.transcript = transcript
        self.number, self.question, self.advice = turn.decision, turn.prompt.question, turn.prompt.advice
        details = dict(zip(turn.legal_actions, map(transcript.unpack, turn.details), strict=True))
        self.by_action = {
            each.action: Choice(
                each.action,
                each.title,
                each.note,
                each.risk,
                (details[each.action],),
                square=transcript.board.square_of(details[each.action]),
            )
            for each in turn.prompt.choices
        }
        pairs = [
            Choice(
                pair.first_action,
                pair.title,
                pair.note,
                pair.risk,
                (details[pair.first_action], transcript.unpack(pair.second_details)),
                second_action=pair.second_action,
            )
            for pair in turn.prompt.combinations
        ]
        unlisted = {each.action for each in turn.prompt.choices if each.on_board_only}
        self.squares = [choice for choice in self.by_action.values() if choice.square]
        self.listed = [c for c in self.by_action.values() if not (c.square and c.action in unlisted)]
        first_move = next((at for at, choice in enumerate(self.listed) if choice.square), 0)
        self.listed[first_move:first_move] = pairs
        self.best: Choice | None = None
        self._chances: dict[int, float] = {}

    def take_hint(self, hint: lobby_pb2.GetHintResponse) -> None:
        if hint.decision == self.number:
            self._chances = {rated.action: rated.win_chance for rated in hint.actions}
            best = [self.by_action[rated.action] for rated in hint.actions[:BEST_SHOWN]]
            self.best = best[0]
            self.listed += [choice for choice in best if choice not in self.listed]

    def chance(self, choice: Choice) -> str:
        """Returns its chance of winning, once there is a hint. A hint rates no pair of actions."""
        return percent(self._chances.get(choice.action) if choice.second_action is None else None)
