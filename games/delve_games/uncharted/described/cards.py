"""Picks the cards and chests that a description gives only by their contents, or by counts."""

from __future__ import annotations

from random import Random

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.game import Configuration
from delve_games.positions import require, within
from delve_games.uncharted.board import first_chest
from delve_games.uncharted.reading import commands_drawn
from delve_games.uncharted.records import EVENT_CARDS, Config


def sample_view(configuration: Configuration, view: pb.UnchartedView, dice: Random) -> None:
    config: Config = configuration.kernel.config
    _shut_chests(config, view, dice)
    _pick_event_cards(config, view, dice)
    _pick_played(config, view, dice)


def _shut_chests(config: Config, view: pb.UnchartedView, dice: Random) -> None:
    """Lists the chests that are still shut, in each zone that says how many are open."""
    listed = {lock.id for lock in view.locks}
    for number, zone in enumerate(view.zones[: config.zones + 1]):
        if zone.HasField("chests_opened") and zone.card < config.card_count:
            chests = (first_chest(number) + chest for chest in range(config.cards[zone.card].chests.count))
            unlisted = [chest for chest in chests if chest not in listed]
            opened = within(f"zones[{number}].chests_opened", zone.chests_opened, 0, len(unlisted))
            for chest in dice.sample(unlisted, len(unlisted) - opened):
                view.locks.add(id=chest)
            zone.ClearField("chests_opened")


def _pick_event_cards(config: Config, view: pb.UnchartedView, dice: Random) -> None:
    """Picks a card for the goal and for each known lock. Any other that `seen` leaves out is in the deck."""
    seen = {*(view.seen or view.discards), *(lock.card for lock in view.locks if lock.HasField("card"))}
    if view.goal and not view.HasField("goal_card"):
        cards = [card for card in range(EVENT_CARDS) if config.events[card].goal == view.goal]
        cards = [card for card in cards if card not in seen and not _is_needed(config, card, view)]
        require(cards, "goal is on no Event card that is still unseen. Check goal, seen and discards")
        view.goal_card = dice.choice(cards)
    for index, lock in enumerate(view.locks):
        if lock.kind and not lock.HasField("card"):
            cards = [card for card in range(EVENT_CARDS) if _has_lock(config, card, lock)]
            cards = [card for card in cards if not (view.HasField("goal_card") and card == view.goal_card)]
            cards = [card for card in cards if card in view.seen or not view.seen]
            require(
                cards,
                f"no Event card{' in seen' if view.seen else ''} has the lock of locks[{index}]. "
                "Check its kind, dice, armour and trap_dice",
            )
            taken = {other.card for other in view.locks if other.HasField("card")}
            lock.card = dice.choice([card for card in cards if card not in taken] or cards)
            seen.add(lock.card)
    if not view.seen:
        view.seen.extend(sorted(seen))
        view.discards.extend(sorted(seen.difference(view.discards)))


def _is_needed(config: Config, number: int, view: pb.UnchartedView) -> bool:
    """Whether a card is the only one with one of the known locks, so that it cannot be the goal's."""
    known = (lock for lock in view.locks if lock.kind and not lock.HasField("card"))
    return any(
        [card for card in range(EVENT_CARDS) if _has_lock(config, card, lock)] == [number] for lock in known
    )


def _has_lock(config: Config, number: int, lock: pb.UnchartedLock) -> bool:
    card = config.events[number]
    printed = (int(card.lock), int(card.lock_dice), int(card.lock_armour), int(card.trap_dice))
    given = (lock.kind, lock.dice, lock.armour, lock.trap_dice)
    return all(said in (0, true) for said, true in zip(given, printed, strict=True))


def _pick_played(config: Config, view: pb.UnchartedView, dice: Random) -> None:
    """If the Command cards that were played are not listed, they are any that the hand leaves."""
    held = len(view.hand) or view.hand_size
    if view.played or not held:
        return
    hand = list(view.hand)
    copies = [int(card.copies) - hand.count(kind) for kind, card in enumerate(config.command_cards)]
    left = [kind for kind, count in enumerate(copies) for _ in range(count)]
    if 0 < (played := commands_drawn(config, view) - held) <= len(left):
        view.played.extend(dice.sample(left, played))
