"""Actions and events, in words and as typed messages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from delve_arena.v1 import fortune_pb2 as pb
from delve_games.buffers import Event
from delve_games.fortune import actions
from delve_games.fortune.components import CardSpec, Components, Tokens
from delve_games.fortune.records import LEVELS, Companion, Happened
from delve_games.fortune.words.glossary import (
    bag_name,
    card_text,
    companion_name,
    haul_text,
    monster_name,
    team_text,
)
from delve_games.game import Line
from delve_games.wording import count_of, join_words, one_or_more

FIELDS = {
    Happened.CAST: ("character",),
    Happened.DELVE: ("count", "supply"),
    Happened.SHUFFLE: ("count",),
    Happened.DRAW: ("card", "depth", "count"),
    Happened.SCROLL: ("card",),
    Happened.FIGHT: ("companion", "monster", "count"),
    Happened.SLAY: ("team",),
    Happened.LOOT: ("count",),
    Happened.OPEN: ("companion", "count"),
    Happened.PILFER: ("victim", "from_satchel", "count"),
    Happened.FLEE: ("count", "experience"),
    Happened.STASH: ("count", "experience"),
    Happened.LEVEL: ("count", "character"),
    Happened.DESCEND: ("depth",),
    Happened.BRAVERY: ("count",),
    Happened.ABILITY: ("character",),
    Happened.LEAVE_CHESTS: ("count",),
    Happened.SPARE: (),
    Happened.STAY: ("depth",),
    Happened.END: ("supply",),
    Happened.SCORE: ("count", "experience", *Tokens.model_fields),
}
"""What each kind of event holds in its values."""

_PLAIN_LABELS = (
    "seek glory",
    "stash treasure",
    "descend",
    "stay at this depth",
    "face the card",
    "leave the chests",
    "steal nothing",
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")


def label(components: Components, action: int) -> str:
    if action >= actions.SCROLL:
        card = action - actions.SCROLL
        notes = [count_of(spec.stairs, "stair") for spec in components.cards[card : card + 1] if spec.stairs]
        notes += ["a dragon" for spec in components.cards[card : card + 1] if spec.dragon]
        return f"spend the scroll on card {card}" + (f", losing {join_words(notes)}" if notes else "")
    if action >= actions.SLAY:
        return f"fight the dragon with {team_text(actions.TEAM_MEMBERS[action - actions.SLAY])}"
    if action >= actions.PILFER:
        victim, from_satchel = divmod(action - actions.PILFER, 2)
        return f"steal from the {bag_name(from_satchel)} of seat {victim}"
    if action >= actions.BEAT_ALL:
        companion, monster = actions.STEPS[action - actions.BEAT_ALL].tolist()
        prey = monster_name(monster)
        beaten = f"one {prey}" if action >= actions.BEAT_ONE else f"all the {prey}s"
        return f"{companion_name(companion)} beats {beaten}"
    if action >= actions.OPEN:
        return f"send a {companion_name(action - actions.OPEN)} to the chests"
    return _PLAIN_LABELS[action]


def event_message(event: Event) -> pb.FortuneEvent:
    fields: dict[str, Any] = dict(zip(FIELDS[Happened(event.kind)], event.values.tolist(), strict=False))
    if "companion" in fields:
        fields["companions"] = [fields.pop("companion") + 1]
    if "team" in fields:
        fields["companions"] = [companion + 1 for companion in actions.TEAM_MEMBERS[fields.pop("team")]]
    if "monster" in fields:
        fields["monster"] += 1
    if "from_satchel" in fields:
        fields["from_satchel"] = bool(fields["from_satchel"])
    if event.kind == Happened.SCORE:
        fields["tokens"] = {name: fields.pop(name) for name in Tokens.model_fields}
    return pb.FortuneEvent(
        kind=pb.FortuneEvent.Kind.ValueType(int(event.kind)), seat=int(event.seat), **fields
    )


def tell(components: Components, event: pb.FortuneEvent, names: Sequence[str]) -> Line:
    name, tokens = names[event.seat], count_of(event.count, "token")
    character = components.characters[event.character]
    team = team_text(companion - 1 for companion in event.companions).capitalize()
    match Happened(event.kind):
        case Happened.CAST:
            party = team_text(Companion[member.upper()] for member in character.party)
            return Line(f"{name} is the {character.name}, with {party}.")
        case Happened.DELVE:
            return Line(f"Delve {event.count}: {count_of(event.supply, 'token')} left", heading=True)
        case Happened.SHUFFLE:
            return Line(f"The deck is empty. The discards make a new one of {count_of(event.count, 'card')}.")
        case Happened.DRAW:
            return Line(f"{name} {_meeting(components.cards[event.card], event)}.")
        case Happened.SCROLL:
            return Line(f"{name} reads a scroll, and takes another way.", detail=True)
        case Happened.FIGHT:
            monsters = one_or_more(event.count, monster_name(event.monster - 1))
            return Line(f"{team} beats {monsters}.", detail=True)
        case Happened.SLAY:
            return Line(
                f"{team} {'slays' if len(event.companions) == 1 else 'slay'} the dragon!", detail=True
            )
        case Happened.LOOT:
            return Line(f"{name} pockets {tokens}.", detail=True)
        case Happened.OPEN:
            return Line(f"{team} opens {one_or_more(event.count, 'chest')}.", detail=True)
        case Happened.LEAVE_CHESTS:
            return Line(f"{name} leaves {one_or_more(event.count, 'chest')} shut.", detail=True)
        case Happened.PILFER:
            return Line(
                f"{name} steals {tokens} from {names[event.victim]}'s {bag_name(event.from_satchel)}.",
                detail=True,
            )
        case Happened.SPARE:
            return Line(f"{name} steals nothing.", detail=True)
        case Happened.FLEE:
            return Line(
                f"It is too much! {name} flees, losing {haul_text(event.count, event.experience)}.",
                detail=True,
            )
        case Happened.STASH:
            return Line(f"{name} leaves the dungeon, and stashes {haul_text(event.count, event.experience)}.")
        case Happened.LEVEL:
            ability = f", and gains an ability: {character.ability.text}" if event.count == LEVELS else ""
            return Line(f"The {character.name} reaches level {event.count}{ability}.", detail=True)
        case Happened.DESCEND:
            return Line(f"{name} takes the stairs down to depth {event.depth}.", detail=True)
        case Happened.STAY:
            return Line(f"{name} passes the stairs by, and stays at depth {event.depth}.", detail=True)
        case Happened.BRAVERY:
            return Line(f"{name} is the last one in, and earns {tokens} for bravery.")
        case Happened.ABILITY:
            return Line(f"The {character.name}'s ability: {character.ability.text}.", detail=True)
        case Happened.END:
            return Line("Time is up" if event.supply else "The last token is taken", heading=True)
        case Happened.SCORE:
            return Line(f"{name} turns over {_treasure(event.tokens)}. {_total(event)}")


def reason(view: pb.FortuneView) -> str:
    if view.supply:
        return "The game reached its limit of delves or turns, with tokens still in the supply."
    return "The last token was taken from the supply."


def _meeting(card: CardSpec, event: pb.FortuneEvent) -> str:
    if card.rows:
        return f"finds {card_text(card, event.depth)} at depth {event.depth}"
    if card.dragon:
        ordinal = _ORDINALS[event.count - 1] if event.count <= len(_ORDINALS) else "further"
        deed = f"meets a {ordinal} dragon, weak to a {card.dragon}"
    else:
        deed = "sees a chance to pilfer"
    return deed + (f", and finds {one_or_more(card.stairs, 'stair')}" if card.stairs else "")


def _treasure(tokens: pb.FortuneTokens) -> str:
    counts = {
        "coin": tokens.ones + 2 * tokens.twos + 3 * tokens.threes,
        "ruby": tokens.rubies,
        "emerald": tokens.emeralds,
    }
    return join_words([count_of(n, noun) for noun, n in counts.items() if n]) or "nothing"


def _total(event: pb.FortuneEvent) -> str:
    total = count_of(event.count, "point")
    return (
        f"With {event.experience} experience, that is {total}." if event.experience else f"That is {total}."
    )
