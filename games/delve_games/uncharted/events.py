"""Events as typed messages."""

from __future__ import annotations

from typing import Any

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.buffers import Event
from delve_games.uncharted.records import FEAT, NONE, PATH_ROW, TREASURE, VALUES, Happened

FIELDS = {
    Happened.GOAL: ("card", "goal"),
    Happened.FALLBACK: ("goal",),
    Happened.ROUND: ("round",),
    Happened.OVERLORD: ("round", "count"),
    Happened.ZONE: ("zone", "card"),
    Happened.DOORS: ("roll", "facing", "count"),
    Happened.EVENT_CARD: ("card", "question"),
    Happened.BOSS_ROLL: ("roll", "count"),
    Happened.PLACE: ("x", "y"),
    Happened.OVERFLOW: ("figure_kind", "count", "dropped"),
    Happened.MOVE: ("x", "y", "steps"),  # Then each square, as its offset from the last.
    Happened.FACE: ("facing",),
    Happened.ATTACK: ("blow", "hits", "armour"),  # Then how many dice show each face, for each side.
    Happened.WOUND: ("count",),
    Happened.RAISE: ("x", "y"),
    Happened.POWER: ("power",),
    Happened.AFFECT: ("effect", "count"),
    Happened.COUNTER: ("card",),
    Happened.LOCK_TRAP: ("card",),
    Happened.PLAY: ("card",),
    Happened.DRAW: ("card",),
    Happened.ORDER: ("card", "between_turns"),
    Happened.END: ("ending", "goal", "card"),
}
"""What each kind of event holds after its figure and its target."""


def event_message(event: Event) -> pb.UnchartedEvent:
    kind, values = Happened(int(event.kind)), event.values.tolist()
    figure, figure_kind, target, target_kind = values[:VALUES]
    fields: dict[str, Any] = dict(zip(FIELDS.get(kind, ()), values[VALUES:], strict=False))
    rest = values[VALUES + len(fields) :]
    if figure != NONE:
        fields.update(figure=figure, figure_kind=figure_kind)
    if target != NONE:
        fields.update(target=target, target_kind=target_kind)
    if "facing" in fields:
        fields["facing"] += 1
    for flag in fields.keys() & {"dropped", "between_turns"}:
        fields[flag] = bool(fields[flag])
    if "x" in fields:
        x, y = fields.pop("x"), fields.pop("y")
        offsets = [divmod(offset + PATH_ROW // 2, PATH_ROW) for offset in rest[: fields.pop("steps", 0)]]
        fields["path"] = [{"x": x + dx - PATH_ROW // 2, "y": y + dy} for dy, dx in offsets]
        fields["square"] = {"x": x, "y": y}
    if kind == Happened.ATTACK:
        fields.update(attack_roll=_dice(rest[:6]), defence_roll=_dice(rest[6:12]))
    if (power := fields.pop("power", FEAT)) < FEAT:
        fields.update({"spell": power} if power < TREASURE else {"treasure": power - TREASURE})
    return pb.UnchartedEvent(kind=pb.UnchartedEvent.Kind.ValueType(kind), **fields)


def _dice(tally: list[int]) -> list[int]:
    return [face for face in range(6, 0, -1) for _ in range(tally[face - 1])]
