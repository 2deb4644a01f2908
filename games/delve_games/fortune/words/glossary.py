"""Cards, companions and treasure in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from delve_games.fortune.components import CardSpec
from delve_games.fortune.records import Companion, Monster
from delve_games.wording import count_of, join_words, one_or_more, plural

SCORING = "Coins score their number, gems of one colour their number times itself, and each experience 1."
_ICON_NOUNS = {"G": "goblin", "O": "ooze", "S": "skeleton", "L": "loose token", "C": "chest"}


def companion_name(companion: int) -> str:
    return Companion(companion).name.lower()


def monster_name(monster: int) -> str:
    return Monster(monster).name.lower()


def companion_text(companion: int) -> str:
    """Says what a kind of companion is best at."""
    if companion == Companion.CHAMPION:
        return "beats all the monsters of one kind, or opens all the chests"
    if companion == Companion.THIEF:
        return "opens all the chests"
    return f"beats any number of {plural(monster_name(companion))}"


def team_text(members: Iterable[int]) -> str:
    counts = Counter(map(companion_name, sorted(members)))
    return join_words([one_or_more(count, name) for name, count in counts.items()])


def bag_name(from_satchel: int) -> str:
    return "satchel" if from_satchel else "pouch"


def haul_text(tokens: int, experience: int) -> str:
    parts = {count_of(tokens, "token"): tokens, f"{experience} experience": experience}
    return join_words([words for words, amount in parts.items() if amount]) or "nothing"


def card_text(card: CardSpec, depth: int) -> str:
    """Says what a card holds for a player at a depth, counted from 1."""
    if card.rows:
        icons = Counter(card.rows[depth - 1])
        things = [one_or_more(count, _ICON_NOUNS[icon]) for icon, count in icons.items()]
    else:
        things = [f"a dragon (weak to a {card.dragon})" if card.dragon else "a chance to pilfer"]
    if card.stairs:
        things.append(one_or_more(card.stairs, "stair"))
    return join_words(things) or "an empty room"
