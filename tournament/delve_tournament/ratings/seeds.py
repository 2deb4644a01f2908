"""Decides where matches that share a seed are counted as one observation."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from delve_tournament.ratings.results import Floats, Ints, Results

MIN_CLUSTERS = 30  # with fewer, the spread between clusters is too rough a guide to the error


@dataclass(frozen=True, eq=False)
class SharedSeeds:
    """The cluster of each match, for errors that allow for shared seeds."""

    cluster: Ints  # numbered from 0; -1 where the model's own errors are used
    support: Floats  # the fewest clusters that any of its players has


def shared_seeds(results: Results) -> SharedSeeds | None:
    """Clusters each match that shares its seed and whose players all have enough clusters, if any does.

    The choice is local, so a newcomer with three rounds does not change how the others' errors are found.
    """
    if results.cluster is None or results.matches == 0:
        return None
    _, cluster, size = np.unique(results.cluster, return_inverse=True, return_counts=True)
    shared = size[cluster] > 1
    count, match = len(results.players), results.match
    pairs = np.sort((cluster[match] * count + results.player)[shared[match]])
    distinct = pairs[np.diff(pairs, prepend=-1) != 0]
    clusters_of_player = np.bincount(distinct % count, minlength=count)
    support = np.minimum.reduceat(clusters_of_player[results.player], results.starts[:-1])
    usable = shared & (support >= MIN_CLUSTERS)
    if not usable.any():
        return None
    return SharedSeeds(np.where(usable, cluster, -1), support.astype(np.float64))
