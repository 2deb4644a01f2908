"""Where a bot loses, in the words that the terminal and the report share, and printed for the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from delve_clients.match_display import NO_MISTAKE, NO_NETWORK
from delve_clients.terminal import show
from delve_games.wording import count_of, percent

if TYPE_CHECKING:
    from delve_tournament.losses import Example, Losses, LossGroup

GROUPS_SHOWN = 8
GROUPS_WITH_EXAMPLES = 3
ABOUT = "Lost is the chance of winning given away in an average match, judged by what the bot knew."


def lost(chance: float) -> str:
    """Unlike a chance itself, a sum of losses can pass 100%."""
    return f"{chance:.1%}"


def total(losses: Losses) -> str:
    """Returns the sentences that say how much a bot gave away, and how that is known."""
    if not losses.decisions:
        return f"{losses.bot} made no decision."
    extent = "all" if losses.judged == losses.decisions else f"{losses.judged:,}"
    basis = f"{extent} of its {count_of(losses.decisions, 'decision')} in {count_of(losses.matches, 'match')}"
    if not losses.groups:
        return f"{NO_MISTAKE} That is from {basis}."
    amount = f"{lost(losses.loss_per_match)} of winning chance in an average match"
    return f"{losses.bot} gave away {amount}, going by {basis}."


def better(group: LossGroup) -> str:
    return "Another choice of that kind" if group.better == group.played else group.better


def describe(example: Example) -> str:
    return (
        f"Match {example.match}, decision {example.decision}: {example.played} ({percent(example.chance)}). "
        f"Better: {example.better} ({percent(example.better_chance)})."
    )


def show_losses(losses: Losses) -> None:
    show(total(losses), "bold")
    if not losses.groups:
        return
    show(ABOUT)
    if not losses.by_network:
        show(NO_NETWORK)
    shown, rest = losses.groups[:GROUPS_SHOWN], losses.groups[GROUPS_SHOWN:]
    width = max(len(group.played) for group in shown)
    show(f"\n  Lost  Share  Times  {'It played':{width}}  Better", "bold")
    for group in shown:
        figures = f"{lost(group.loss_per_match):>6}  {percent(group.share, 0):>5}  {group.mistakes:>5,}"
        show(f"{figures}  {group.played:{width}}  {better(group)}")
    if rest:
        others = sum(group.loss_per_match for group in rest)
        show(f"{lost(others):>6}  in {count_of(len(rest), 'other kind')} of mistake, which --json lists")
    for group in shown[:GROUPS_WITH_EXAMPLES]:
        show(f"\n{group.played}. Better: {better(group)}.", "bold")
        for example in group.examples:
            show(f"  {describe(example)}")
        show(f"  To see the first:  {group.examples[0].open_command}")
        if debug_command := group.examples[0].debug_command:
            show(f"  To debug it:       {debug_command}")
