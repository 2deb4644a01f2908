"""Dungeon of Fortune's board for `delve play`."""

from __future__ import annotations

import functools

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from delve_arena.v1 import fortune_pb2 as pb
from delve_clients.drawing.board import OUT, Board, Scene, gauge
from delve_clients.drawing.fortune import (
    CARD_WIDTH,
    COMPANIONS,
    PANEL_HEIGHT,
    STATUSES,
    PlayerBoard,
    card_panel,
    icon_key,
)
from delve_games.fortune.config import components_message
from delve_games.wording import count_of, join_words, one_or_more, percent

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
_PARTS = {
    Action.KIND_SEEK: "pouch",
    Action.KIND_STASH: "satchel",
    Action.KIND_DESCEND: "depth",
    Action.KIND_STAY: "depth",
}


class FortuneBoard(Board):
    """The Board of Dungeon of Fortune."""

    @functools.cached_property
    def _components(self) -> pb.FortuneComponents:
        return components_message(self.configuration.components)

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
        boards = Group(*self._boards(scene, left, height - 1), self._risk(scene.view))
        grid.add_row(boards, Group(self._card(scene), *icon_key()))
        return grid

    def _boards(self, scene: Scene, width: int, height: int) -> list[RenderableType]:
        """Returns the players' boards, the viewer's first. The others are shortened until all fit."""
        count = len(scene.view.players)
        seats = [((self.seat or 0) + offset) % count for offset in range(count)]
        seats[1:] = sorted(seats[1:], key=scene.out.__contains__)
        own, *others = (self._player_board(scene, seat) for seat in seats)
        each = (height - PANEL_HEIGHT) // len(others)
        if each >= PANEL_HEIGHT:
            return [board.panel(width) for board in (own, *others)]
        return [own.panel(width), *(line for board in others for line in board.brief(width)[: max(each, 1)])]

    def _player_board(self, scene: Scene, seat: int) -> PlayerBoard:
        name, signs = self._name(seat), dict[str, str]()
        if seat in scene.out:
            name = f"{OUT} {scene.out[seat]}: {name}"
        for sign, action in scene.marks:
            if action.kind == Action.KIND_PILFER and action.victim == seat:
                name = f"{sign} {name}"
            if scene.view.mover == seat:
                for part in _parts_used(action):
                    signs[part] = signs.get(part, "") + sign
        return PlayerBoard(scene.view, self._components, seat, name, signs)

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


def _parts_used(action: Action) -> set[str]:
    """Returns the companions that an action spends, or else the part of the mover's board that it changes."""
    if action.kind in _PARTS:
        return {_PARTS[action.kind]}
    return {COMPANIONS[companion - 1].companion for companion in action.companions}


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
