"""Dungeon of Fortune's board for `delve play`."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from delve_arena.v1 import fortune_pb2 as pb
from delve_clients.drawing.board import Board, Choice, Offer, Scene, capitalised, gauge
from delve_clients.drawing.fortune import (
    CARD_WIDTH,
    COMPANIONS,
    PANEL_HEIGHT,
    STATUSES,
    PlayerBoard,
    card_panel,
    icon_key,
)
from delve_clients.phrases import percent
from delve_games.fortune import story
from delve_games.fortune.config import components_message
from delve_games.game import Line
from delve_games.wording import count_of, join_words, one_or_more

Action = pb.FortuneAction
Event = pb.FortuneEvent
View = pb.FortuneView
_PAUSES = {
    Event.KIND_CAST: 0.0,
    Event.KIND_DRAW: 1.2,
    Event.KIND_FLEE: 2.5,
    Event.KIND_STASH: 1.2,
    Event.KIND_PILFER: 1.2,
    Event.KIND_END: 1.5,
}
_QUESTIONS = {
    View.PHASE_TURN: "Press on, or leave with what you have?",
    View.PHASE_SCROLL: "Face this card, or spend a scroll to draw another?",
    View.PHASE_FIGHT: "Who fights? Each companion acts once in a delve",
    View.PHASE_CHESTS: "Who opens the chests? Each companion acts once in a delve",
    View.PHASE_DRAGON: "The dragon attacks! Who fights it?",
    View.PHASE_PILFER: "Whom do you rob?",
    View.PHASE_DESCEND: "You have found the stairs. Go down?",
}
_TIPS = {
    View.PHASE_TURN: "Tokens are your score. A card that your party cannot beat makes you flee, and lose "
    "what is in your pouch. Stashing moves it to your satchel.",
    View.PHASE_FIGHT: "Anyone can beat one monster, but the right companion beats all of a kind.",
    View.PHASE_CHESTS: "Anyone can open one chest, but a thief opens them all.",
}
_TIPPED_DELVES = 2
_NOTES = {
    Action.KIND_DESCEND: "richer cards, and harder ones",
    Action.KIND_LEAVE_CHESTS: "keep your companions for the next card",
}


class FortuneBoard(Board):
    """The Board of Dungeon of Fortune."""

    @functools.cached_property
    def _components(self) -> pb.FortuneComponents:
        return components_message(self.configuration.components)

    def line(self, event: Event, text: str) -> Line:
        return story.tell(self.configuration.components, event, self.names)._replace(text=text)

    def pause(self, event: Event) -> float:
        return _PAUSES.get(event.kind, 0.5)

    def headline(self, view: View) -> Text:
        full = self._components.supply[len(view.players) - self.configuration.game.seat_counts[0]]
        delve = "" if view.phase == View.PHASE_OVER else f"Delve {view.delves + 1}   "
        return Text.assemble(
            f"{delve}Supply ", gauge(view.supply / full, 16, "yellow"), f" {view.supply} of {full} tokens"
        )

    def picture(self, scene: Scene, width: int, height: int) -> RenderableType:
        left = width - CARD_WIDTH - 1
        grid = Table.grid(padding=(0, 1))
        grid.add_column(width=left)
        grid.add_column(width=CARD_WIDTH)
        boards = Group(*self._boards(scene.view, left, height - 1), self._risk(scene.view))
        grid.add_row(boards, Group(self._card(scene), *icon_key()))
        return grid

    def _boards(self, view: View, width: int, height: int) -> list[RenderableType]:
        """Returns the players' boards, the viewer's first. The others are shortened until all fit."""
        count = len(view.players)
        seats = [((self.seat or 0) + offset) % count for offset in range(count)]
        own, *others = (PlayerBoard(view, self._components, seat, self._name(seat)) for seat in seats)
        each = (height - PANEL_HEIGHT) // len(others)
        if each >= PANEL_HEIGHT:
            return [board.panel(width) for board in (own, *others)]
        return [own.panel(width), *(line for board in others for line in board.brief(width)[: max(each, 1)])]

    def _name(self, seat: int) -> str:
        return f"You ({self.names[seat]})" if seat == self.seat else self.names[seat]

    def _risk(self, view: View) -> Text:
        if view.phase != View.PHASE_TURN:
            return Text()
        whose = "Your" if view.mover == self.seat else "Their"
        risk = view.flee_chance
        style = "green" if risk < 0.15 else "yellow" if risk < 0.35 else "red"
        return Text.assemble(
            f" {whose} risk of fleeing ", gauge(risk, 18, style), (f" {percent(risk, 0)}", "bold")
        )

    def _card(self, scene: Scene) -> RenderableType:
        """Draws the latest card. It comes from the events, since no view has one that needed no decision."""
        for event in reversed(scene.events):
            if event.kind == Event.KIND_DELVE:
                break
            if event.kind == Event.KIND_DRAW:
                card = pb.FortuneCard()
                card.CopyFrom(self._components.cards[event.card])
                card.scroll &= self.configuration.options.scrolls
                owner = "Your card" if event.seat == self.seat else f"{self.names[event.seat][:16]}'s card"
                return card_panel(card, event.depth, owner)
        return card_panel(None, 0, "")

    def sentences(self, view: View, *, in_full: bool = False) -> list[str]:
        sentences = [f"The supply has {count_of(view.supply, 'token')} left."]
        for seat, player in enumerate(view.players):
            if in_full or seat == self.seat:
                sentences += self._player_in_full(seat, player, with_ability=in_full)
            else:
                sentences.append(f"{self._name(seat)}: {_holdings(player)}.")
        if left := _row_text(view.remaining):
            sentences.append(f"Still on the card: {left}.")
        return sentences

    def _player_in_full(self, seat: int, player: pb.FortunePlayer, *, with_ability: bool) -> list[str]:
        character = self._components.characters[player.character]
        sentences = [
            f"{self._name(seat)}, the {character.name}, level {player.level}, at depth {player.depth}: "
            f"{_holdings(player)}. {player.banked_experience} experience is banked."
        ]
        if player.status == pb.FortunePlayer.STATUS_DELVING:
            counts = {kind.companion: getattr(player.ready, kind.field) for kind in COMPANIONS}
            ready = join_words([one_or_more(count, name) for name, count in counts.items() if count])
            sentences.append(
                f"Ready: {ready or 'nobody'}. Met in this delve: {count_of(player.dragons, 'dragon')} and "
                f"{count_of(player.stairs, 'stair')}."
            )
        if with_ability:
            sentences.append(f"The ability at level {len(character.parties)}: {character.ability.text}.")
        return sentences

    def question(self, view: View) -> str:
        return _QUESTIONS[view.phase]

    def tip(self, view: View) -> str:
        return _TIPS.get(view.phase, "") if view.delves < _TIPPED_DELVES else ""

    def choices(self, view: View, offers: Sequence[Offer]) -> list[Choice]:
        def place(offer: Offer) -> tuple[bool, int, bool]:
            action = offer.details
            declines = action.kind in (Action.KIND_LEAVE_CHESTS, Action.KIND_SPARE)
            return declines, -action.count, pb.FORTUNE_COMPANION_CHAMPION in action.companions

        return [
            Choice(each.action, *self._words(view, each), each.details) for each in sorted(offers, key=place)
        ]

    def _words(self, view: View, offer: Offer) -> tuple[str, str]:
        action, player, text = offer.details, view.players[view.mover], capitalised(offer.label)
        kind = COMPANIONS[action.companions[0] - 1 if action.companions else 0]
        who, strength = kind.companion.capitalize(), f"is best at {kind.enemy or 'everything'}"
        match action.kind:
            case Action.KIND_SEEK:
                return text, f"draw a card: {percent(view.flee_chance, 0)} risk of fleeing"
            case Action.KIND_STASH:
                gains = f"{count_of(player.pouch, 'token')} and {player.fresh_experience} xp"
                return text, f"leave, and keep {gains}"
            case Action.KIND_FIGHT:
                monsters = one_or_more(action.count, COMPANIONS[action.monster - 1].enemy[:-1])
                return f"{who} beats {monsters}", strength
            case Action.KIND_OPEN:
                return f"{who} opens {one_or_more(action.count, 'chest')}", f"a token for each; {strength}"
            case Action.KIND_PILFER:
                victim, bag = view.players[action.victim], "satchel" if action.from_satchel else "pouch"
                taken = f"take {action.count} of its {count_of(getattr(victim, bag), 'token')}"
                return f"Rob {self.names[action.victim]}'s {bag}", taken
        return text, _NOTES.get(action.kind, "")


def _holdings(player: pb.FortunePlayer) -> str:
    satchel = f"{count_of(player.satchel, 'token')} in the satchel"
    if status := STATUSES.get(player.status):
        return f"has {status}, with {satchel}"
    return f"{satchel}; {player.pouch} in the pouch and {player.fresh_experience} experience at risk"


def _row_text(row: pb.FortuneRow) -> str:
    counts = {kind.enemy[:-1]: getattr(row, kind.enemy) for kind in COMPANIONS if kind.enemy}
    counts["loose token"] = row.loot
    return join_words([one_or_more(count, noun) for noun, count in counts.items() if count])


BOARD = FortuneBoard
