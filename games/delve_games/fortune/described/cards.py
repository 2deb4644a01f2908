"""Picks the cards that a description gives only by their contents, or by counts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple

from delve_arena.v1 import fortune_pb2 as pb
from delve_games.errors import InputError
from delve_games.fortune import fights
from delve_games.fortune.components import ICONS, CardSpec
from delve_games.fortune.reading import CARD_KINDS
from delve_games.fortune.records import LEVELS, MONSTERS, CardKind, Companion, Effect, Phase, Player
from delve_games.game import Configuration
from delve_games.positions import require

DEALS = 60
"""The deals that are tried before a description is refused."""

Icons = tuple[int, ...]
"""The goblins, oozes, skeletons, loot and chests of one row."""

_NEEDED = {
    Phase.SCROLL: "card.rows, card.weakness or card.kind, to say what was drawn",
    Phase.FIGHT: "the monsters, in card.rows or in remaining",
    Phase.CHESTS: "the chests, in card.rows or in remaining",
    Phase.DRAGON: "card.weakness",
}


class Counts(NamedTuple):
    """What some cards add to a display."""

    dragons: int
    stairs: int
    scrolls: int


def sample_view(configuration: Configuration, view: pb.FortuneView, dice: Random) -> None:
    if not _can_be_dealt(configuration, view):
        return
    for attempt in range(DEALS):
        deal = _Deal(configuration, view, dice, attempt)
        try:
            deal.deal()
        except InputError:
            if attempt == DEALS - 1 or not deal.has_drawn:
                raise
        else:
            view.CopyFrom(deal.view)
            return


def _can_be_dealt(configuration: Configuration, view: pb.FortuneView) -> bool:
    """Whether all that a deal looks up is in range. If not, `reading` names the field."""
    components = configuration.components
    piles = [view.discards, [view.card.id], *(player.display for player in view.players)]
    return (
        view.mover < len(view.players) == configuration.seats
        and all(card < len(components.cards) for pile in piles for card in pile)
        and all(max(player.level, player.depth) <= LEVELS for player in view.players)
        and all(player.character < len(components.characters) for player in view.players)
    )


class _Deal:
    """One attempt to give an id to every card that is out of the deck. It works on a copy of the view."""

    def __init__(
        self, configuration: Configuration, view: pb.FortuneView, dice: Random, attempt: int
    ) -> None:
        self.view = pb.FortuneView()
        self.view.CopyFrom(view)
        self.has_drawn = False
        """Whether anything was left to chance so far, so that another attempt may do better."""
        self._configuration, self._dice, self._attempt = configuration, dice, attempt
        self._cards: Sequence[CardSpec] = configuration.components.cards
        self._counts = [
            Counts(
                int(card.kind == CardKind.DRAGON), card.stairs, card.scroll and configuration.options.scrolls
            )
            for card in self._cards
        ]
        listed = {*view.discards, *(card for player in view.players for card in player.display)}
        self._free = [card for card in range(len(self._cards)) if card not in listed]

    def deal(self) -> None:
        view = self.view
        # An action that spends a scroll names its card, so those must be the same in every completion.
        movers_dice = Random(self._attempt) if view.phase == pb.FortuneView.PHASE_SCROLL else self._dice
        at_hand = []
        if int(view.phase) in CARD_KINDS:
            view.card.id = self._pick_card(Phase(view.phase), movers_dice)
            self._fill_remaining()
            at_hand = [view.card.id]
        self._fill_display(view.mover, at_hand, movers_dice)
        for seat in range(len(view.players)):
            if seat != view.mover:
                self._fill_display(seat, [], self._dice)
        self._fill_discards()

    def _pick_card(self, phase: Phase, dice: Random) -> int:
        view, card, mover = self.view, self.view.card, self.view.players[self.view.mover]
        if card.id and len(card.rows) != 1:
            return card.id
        require(
            len(card.rows) in (0, 1, LEVELS),
            f"card.rows must hold the row at the mover's depth, or all {LEVELS}, but has {len(card.rows)}",
        )
        is_named = card.id or (view.HasField("card") and 0 in mover.display)
        require(
            is_named or _says_enough(view, phase),
            f"this phase needs a card. Give {_NEEDED.get(phase)}",
        )
        among = [card.id] if card.id else list(mover.display) or self._free
        fitting = [number for number in among if self._fits(self._cards[number], phase)]
        require(
            fitting,
            f"no card {'in the display of the mover' if mover.display else 'that is left'} has what card and "
            f"remaining describe, at depth {mover.depth} in {pb.FortuneView.Phase.Name(view.phase)}. "
            f"Check those, and players[{view.mover}].depth",
        )
        row = _icons(card.rows[0] if len(card.rows) == 1 else view.remaining)
        if len(card.rows) == 1:
            del card.rows[:]
        if mover.display and 0 in fitting:
            return 0
        fitting = _prefer(fitting, lambda number: _printed(self._cards[number], mover.depth) == row)
        fitting = _prefer(fitting, lambda number: self._counts[number].stairs == card.stairs)
        fitting = _prefer(fitting, lambda number: self._counts[number].scrolls == card.scroll)
        self.has_drawn = len(fitting) > 1
        return dice.choice(fitting)

    def _fits(self, spec: CardSpec, phase: Phase) -> bool:
        """Whether a card has all that the view says of the card at hand."""
        card, left = self.view.card, _icons(self.view.remaining)
        printed = _printed(spec, self.view.players[self.view.mover].depth)
        weakness = Companion[spec.dragon.upper()] + 1 if spec.dragon else 0
        if len(card.rows) == 1:
            row = _icons(card.rows[0])
            has_monsters = not any(row[:MONSTERS]) or row[:MONSTERS] == printed[:MONSTERS]
            has_rows = bool(spec.rows) and has_monsters and _agrees(row, printed)
        else:
            has_rows = all(_icons(row) == _printed(spec, depth) for depth, row in enumerate(card.rows, 1))
        return (
            has_rows
            and spec.kind in CARD_KINDS[phase]
            and _agrees(
                (card.kind, card.weakness, card.stairs, card.scroll),
                (spec.kind, weakness, spec.stairs, spec.scroll),
            )
            and _is_within(left, printed)
            and (phase != Phase.FIGHT or _agrees(left[MONSTERS:], printed[MONSTERS:]))
        )

    def _fill_remaining(self) -> None:
        """If the view does not say what is left on the card, all of it is."""
        view, config = self.view, self._configuration.kernel.config
        if view.HasField("remaining"):
            return
        board, player, card = view.players[view.mover], Player.new(), config.cards[view.card.id]
        player.character, player.level, player.depth = board.character, board.level - 1, board.depth - 1
        if view.phase == pb.FortuneView.PHASE_FIGHT:
            left = view.remaining
            left.goblins, left.oozes, left.skeletons = map(int, fights.foes_on(card, player, config))
        elif view.phase == pb.FortuneView.PHASE_CHESTS:
            picked = fights.ability(player, config, Effect.LOCKPICK)
            view.remaining.chests = max(int(card.rows[player.depth].chests - picked), 0)

    def _fill_display(self, seat: int, at_hand: list[int], dice: Random) -> None:
        player, where = self.view.players[seat], f"players[{seat}]"
        require(
            self._configuration.options.scrolls or not player.scrolls,
            f"{where}.scrolls counts only in the variant. Give the option scrolls as true, or leave it out",
        )
        if not player.display:
            self._take(at_hand)
            given, held = Counts(player.dragons, player.stairs, player.scrolls), self._total(at_hand)
            wanted = Counts(*(count - own if count else 0 for count, own in zip(given, held, strict=True)))
            size = player.display_size - len(at_hand) if player.HasField("display_size") else None
            drawn = self._draw(wanted, size, dice)
            counts = ", ".join(f"{name} {count}" for name, count in given._asdict().items())
            require(
                drawn is not None,
                f"no cards that are left give {where} {counts}"
                f"{'' if size is None else f' and display_size {player.display_size}'}. Correct those counts",
            )
            player.display.extend([*at_hand, *(drawn or ())])
        _check_count(player, where + ".", "scrolls", self._total(player.display).scrolls)
        _check_count(player, where + ".", "display_size", len(player.display))

    def _draw(self, wanted: Counts, size: int | None, dice: Random) -> list[int] | None:
        """Takes free cards with just these counts, and makes them up to any size with plain cards."""
        if not any(wanted) and not size:
            return []
        self.has_drawn = True
        # Later attempts lean towards cards that count for much, or for little, to fit a small or large size.
        lean = dice.uniform(-1, 1) * self._attempt / 10
        order = sorted(self._free, key=lambda card: dice.random() + lean * sum(self._counts[card]))
        drawn = []
        for card in order:
            if any(counts := self._counts[card]) and _is_within(counts, wanted):
                drawn.append(card)
                wanted = Counts(*(count - own for count, own in zip(wanted, counts, strict=True)))
        if size is not None:
            drawn += [card for card in order if not any(self._counts[card])][: max(size - len(drawn), 0)]
        if any(wanted) or size not in (None, len(drawn)):
            return None
        self._take(drawn)
        return drawn

    def _fill_discards(self) -> None:
        view, free = self.view, self._free
        if not view.discards:
            dragons = [card for card in free if self._counts[card].dragons]
            require(
                view.discarded_dragons <= len(dragons),
                f"discarded_dragons is {view.discarded_dragons}, but the displays leave {len(dragons)}",
            )
            view.discards.extend(self._dice.sample(dragons, view.discarded_dragons))
            rest = (
                [card for card in free if card not in dragons] if view.HasField("discarded_dragons") else free
            )
            most = len(free) - view.discarded_dragons
            size, least = view.deck_size or most, most - len(rest)
            require(
                least <= size <= most,
                f"deck_size is {size}, but the displays and discarded_dragons leave {least} to {most} cards",
            )
            view.discards.extend(self._dice.sample(rest, most - size))
        _check_count(view, "", "discarded_dragons", self._total(view.discards).dragons)

    def _take(self, cards: list[int]) -> None:
        self._free = [card for card in self._free if card not in cards]

    def _total(self, cards: Iterable[int]) -> Counts:
        return Counts(*map(sum, zip((0, 0, 0), *(self._counts[card] for card in cards), strict=True)))


def _says_enough(view: pb.FortuneView, phase: Phase) -> bool:
    """Whether the description of the card at hand settles what the mover may do."""
    card, depth = view.card, view.players[view.mover].depth
    rows = [view.remaining, *(card.rows if len(card.rows) == 1 else card.rows[depth - 1 : depth])]
    if phase == Phase.FIGHT:
        return any(any(_icons(row)[:MONSTERS]) for row in rows)
    if phase == Phase.CHESTS:
        return any(row.chests for row in rows)
    if phase == Phase.DRAGON:
        return bool(card.weakness)
    return phase == Phase.PILFER or bool(card.rows or card.weakness or card.kind)


def _check_count(message: pb.FortuneView | pb.FortunePlayer, prefix: str, field: str, found: int) -> None:
    """Checks and clears a count that is only for descriptions, which the game's own view does not have."""
    for descriptor, given in message.ListFields():
        if descriptor.name == field:
            require(
                given == found,
                f"{prefix}{field} is {given}, but the cards make it {found}. Correct it, or leave it out",
            )
    message.ClearField(field)  # type: ignore[arg-type]


def _icons(row: pb.FortuneRow) -> Icons:
    return tuple(getattr(row, name) for name in ICONS.values())


def _printed(card: CardSpec, depth: int) -> Icons:
    return tuple(card.rows[depth - 1].count(icon) if card.rows else 0 for icon in ICONS)


def _agrees(given: Iterable[int], actual: Iterable[int]) -> bool:
    """Whether each number is right, or is 0, which counts as left out."""
    return all(said in (0, true) for said, true in zip(given, actual, strict=True))


def _is_within(counts: Iterable[int], limits: Iterable[int]) -> bool:
    return all(count <= limit for count, limit in zip(counts, limits, strict=True))


def _prefer(cards: list[int], is_preferred: Callable[[int], bool]) -> list[int]:
    return list(filter(is_preferred, cards)) or cards
