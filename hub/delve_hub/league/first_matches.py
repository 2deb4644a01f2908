"""Pairs the bots that have not played yet with greedy, several to a job, so that each is soon rated."""

from __future__ import annotations

import random
from collections.abc import Sequence

from delve_hub.league.pairing import FIRST_MATCHES, Contender, Pairings, choose_rivals, round_seconds
from delve_hub.league.versions import GREEDY

JOB_NEWCOMERS = 8
"""The most new bots in one job. They share one process of greedy, whose start costs more than their play."""
FIRST_JOB_SECONDS = 12.0
"""How long such a job should play for, at most."""


def newcomers(field: Sequence[Contender]) -> list[Contender]:
    """Returns the hosted bots that have no match yet, stored or in a running job, oldest first."""
    return [bot for bot in field if not (bot.matches or bot.is_remote or bot.version == GREEDY)]


def first_pairings(field: Sequence[Contender], seats: int, rng: random.Random) -> Pairings:
    """Returns matches for the oldest newcomer, and for as many others as fit in the job's time.

    A bot that was slow in its trial plays fewer matches, in a job of its own, and so holds up no quick one.
    """
    greedy = next(bot for bot in field if bot.version == GREEDY)
    wanted = max(FIRST_MATCHES // seats, 1)
    oldest, *others = newcomers(field)
    chosen = [oldest]
    for other in others:
        seconds = wanted * sum(round_seconds([bot, greedy]) for bot in (*chosen, other))
        if len(chosen) < JOB_NEWCOMERS and seconds <= FIRST_JOB_SECONDS:
            chosen.append(other)
    groups = []
    while chosen:
        groups.append(group := choose_rivals(chosen[0], [greedy, *chosen], seats, seats, rng))
        chosen = [bot for bot in chosen if bot not in group]
    repeats = min(wanted, FIRST_JOB_SECONDS // sum(map(round_seconds, groups)))
    return Pairings([tuple(bot.version for bot in group) for group in groups], max(int(repeats), 1))
