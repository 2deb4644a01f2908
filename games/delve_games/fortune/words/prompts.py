"""Each decision of Dungeon of Fortune, as a person is asked it."""

from __future__ import annotations

from delve_arena.v1 import fortune_pb2 as pb
from delve_games.fortune.components import Components
from delve_games.fortune.words.glossary import (
    bag_name,
    card_text,
    companion_name,
    companion_text,
    haul_text,
    monster_name,
    team_text,
)
from delve_games.prompts import Choice, Decision, Prompt, numbered
from delve_games.wording import capitalised, count_of, one_or_more, percent

Action = pb.FortuneAction
View = pb.FortuneView

ADVISED_DELVES = 2
"""Advice is for newcomers, so it stops after so many delves."""
_QUESTIONS = {
    View.PHASE_TURN: "Press on, or leave with what you have?",
    View.PHASE_SCROLL: "Face this card, or spend a scroll?",
    View.PHASE_FIGHT: "Who fights?",
    View.PHASE_CHESTS: "Spend a companion on the chests?",
    View.PHASE_DRAGON: "The dragon wakes! Who fights it?",
    View.PHASE_PILFER: "Whom do you rob?",
    View.PHASE_DESCEND: "Take the stairs down?",
}
_ADVICE = {
    View.PHASE_TURN: "A card that you cannot beat makes you flee, and lose your pouch. Stashing keeps it.",
    View.PHASE_FIGHT: "Each companion acts once in a delve, so keep those that the next card may need.",
    View.PHASE_CHESTS: "Each companion acts once in a delve, and each chest holds a token.",
    View.PHASE_DRAGON: "Each companion acts once in a delve.",
}
_KINDS = {
    Action.KIND_SCROLL: "Spend a scroll",
    Action.KIND_OPEN: "Spend a companion on chests",
    Action.KIND_PILFER: "Rob a rival",
}


def prompt(components: Components, decision: Decision) -> Prompt:
    view = decision.view
    offered = sorted(decision.details.items(), key=lambda item: _place(item[1]))
    choices = numbered(
        Choice(action, *_words(components, decision, details), kind=_kind(details))
        for action, details in offered
    )
    advice = _ADVICE.get(view.phase, "") if view.delves < ADVISED_DELVES else ""
    return Prompt(_QUESTIONS[view.phase], choices, advice)


def _kind(action: Action) -> str:
    """It is empty for a choice whose title never varies."""
    has_champion = pb.FORTUNE_COMPANION_CHAMPION in action.companions
    if action.kind in (Action.KIND_FIGHT, Action.KIND_SLAY):
        foe = "monsters" if action.kind == Action.KIND_FIGHT else "the dragon"
        return f"Fight {foe} {'with' if has_champion else 'without'} a champion"
    return _KINDS.get(action.kind, "")


def _place(action: Action) -> tuple[bool, int, bool]:
    """The choice that does most comes first, a champion after its equals, and declining last."""
    declines = action.kind in (Action.KIND_LEAVE_CHESTS, Action.KIND_SPARE)
    return declines, -action.count, pb.FORTUNE_COMPANION_CHAMPION in action.companions


def _words(components: Components, decision: Decision, action: Action) -> tuple[str, str]:
    """Returns a title and a note."""
    view = decision.view
    player, team = view.players[view.mover], [companion - 1 for companion in action.companions]
    match action.kind:
        case Action.KIND_SEEK:
            return "Seek glory", f"Draw a card: {percent(view.flee_chance, 0)} risk that you must flee"
        case Action.KIND_STASH:
            return (
                "Stash treasure",
                f"Leave this delve with {haul_text(player.pouch, player.fresh_experience)}",
            )
        case Action.KIND_DESCEND:
            return "Descend", f"At depth {player.depth + 1} the cards are richer, and harder"
        case Action.KIND_STAY:
            return "Stay at this depth", f"Keep to row {player.depth} of each card"
        case Action.KIND_FACE:
            return "Face the card", "Keep your scrolls"
        case Action.KIND_SCROLL:
            card = card_text(components.cards[action.card], player.depth)
            return f"Spend the scroll on the card with {card}", "Discard it and the new card, and draw again"
        case Action.KIND_FIGHT:
            return _deed(team[0], f"beats {one_or_more(action.count, monster_name(action.monster - 1))}")
        case Action.KIND_OPEN:
            return _deed(team[0], f"opens {one_or_more(action.count, 'chest')}")
        case Action.KIND_LEAVE_CHESTS:
            return "Leave the chests", "Keep your companions for the next card"
        case Action.KIND_SLAY:
            return f"Send {team_text(team)}", ""
        case Action.KIND_PILFER:
            bag = bag_name(action.from_satchel)
            held = count_of(getattr(view.players[action.victim], bag), "token")
            return (
                f"Rob {decision.names[action.victim]}'s {bag}",
                f"It holds {held}, and you take {action.count}",
            )
    return "Steal nothing", ""


def _deed(companion: int, deed: str) -> tuple[str, str]:
    name = companion_name(companion)
    return capitalised(f"{name} {deed}"), f"Uses up a {name}, who {companion_text(companion)}"
