"""The tree of an information-set search, and one simulation through it.

A node stands for all the states that its mover cannot tell apart, so it is found by the hash of that mover's
observation. Chance needs no nodes: each result of a draw leads to the node of its own observation. Each edge
keeps the payoff of the seat that chose it, so any number of seats, and teams, need nothing more.
"""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from delve_games.buffers import NOBODY
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Floats, Ints, Row, Rows, array_of, compiled, entry
from delve_games.compiled.playouts import Scratch, play_at_random, play_by_policy
from delve_games.compiled.rng import start_search, start_spread
from delve_games.records import Array, Bool, Float32, Float64, Int16, Int32, Int64, Record, Word

AT_RANDOM = -1
"""For the turns of a rollout: play at random to the end, as classic MCTS does."""
MAX_PATH = 256
FAVOURITE_PRIOR = 0.6
"""The share of a node's prior that goes to the playout policy's action. All its actions share the rest."""
EVEN_PRIOR = 0.03
"""With a network's policy, the share that all the actions have equally, so that none is ruled out."""


class Node(Record):
    """An information set, with its statistics."""

    key: Word
    search: Int32  # The search that made it. A slot from any other is free.
    first_edge: Int32
    visits: Int32
    total: Float32
    edge_count: Int16


class Edge(Record):
    """One of a node's actions, with its statistics."""

    prior: Float64
    total: Float32
    visits: Int32
    action: Int16


class PathEntry(Record):
    """An edge that a simulation took."""

    node: Int32
    edge: Int32
    seat: Int32


class Tree(Record):
    """The settings and counters of a search tree."""

    search: Int64
    seed: Int64
    nodes: Int64  # In use.
    edges: Int64
    exploration: Float64
    rollout_turns: Int64  # Or AT_RANDOM.
    steps: Int64
    path: Annotated[Array[PathEntry], MAX_PATH]


class Halving(Record):
    """The progress of sequential halving among the root's actions."""

    rounds: Int64
    noise: Float64  # The sum, over the rounds, of the variance between the payoffs of a round.
    least_rounds: Int64  # Before these, it is never settled.
    tolerance: Float64  # The regret below which it is.
    is_settled: Bool


Nodes = Annotated[Array[Node], array_of(Node)]
"""A hash table whose length is a power of two."""
Edges = Annotated[Array[Edge], array_of(Edge)]


@compiled
def _find(tree: Tree, nodes: Nodes, key: np.uint64) -> int:
    """Returns the slot that holds this key's node, or else the free slot where it belongs."""
    slot = int(np.int64(key & np.uint64(len(nodes) - 1)))
    while nodes[slot].search == tree.search and nodes[slot].key != key:
        slot = (slot + 1) & (len(nodes) - 1)
    return slot


@compiled
def _expand(rules: Rules, tree: Tree, node: Node, edges: Edges, observation: Row, scratch: Scratch) -> None:
    node.search, node.visits, node.total = tree.search, 0, 0.0
    node.first_edge, node.edge_count = tree.edges, scratch.legal.count
    count, favourite = scratch.legal.count, 0
    if rules.priors:
        calls.priors(rules, observation, scratch.legal, scratch.priors)
    else:
        favourite = calls.playout_action(rules, observation, scratch.legal, scratch.policy_rng)
    for index in range(scratch.legal.count):
        edge = edges[tree.edges + index]
        edge.action, edge.visits, edge.total = scratch.legal.actions[index], 0, 0.0
        if rules.priors:
            edge.prior = EVEN_PRIOR / count + (1 - EVEN_PRIOR) * scratch.priors.values[index]
        else:
            edge.prior = (1 - FAVOURITE_PRIOR) / count + (
                FAVOURITE_PRIOR if edge.action == favourite else 0.0
            )
    tree.nodes += 1
    tree.edges += scratch.legal.count


@compiled
def _select(tree: Tree, node: Node, edges: Edges) -> int:
    """Returns the edge that PUCT picks. One never tried is taken to be as good as the node's mean."""
    mean = node.total / max(node.visits, 1)
    reach = tree.exploration * math.sqrt(node.visits + 1)
    best, best_score = node.first_edge + 0, -math.inf
    for index in range(node.first_edge, node.first_edge + node.edge_count):
        edge = edges[index]
        score = (edge.total + mean + reach * edge.prior) / (edge.visits + 1)
        if score > best_score:
            best, best_score = index, score
    return best


@compiled
def _descend(
    rules: Rules, tree: Tree, nodes: Nodes, edges: Edges, state: Row, seen: Row, scratch: Scratch
) -> None:
    """Follows the tree from `state`, adds one node if there is room, and notes the path."""
    tree.steps = 0
    is_new = False
    while not is_new and calls.mover(state) != NOBODY and tree.steps < MAX_PATH:
        calls.observe(rules, state, calls.mover(state), seen)
        key = calls.fingerprint(rules, seen)
        slot = _find(tree, nodes, key)
        is_new = nodes[slot].search != tree.search
        if is_new:
            calls.legal_actions(rules, seen, scratch.legal)
            if 2 * tree.nodes >= len(nodes) or tree.edges + scratch.legal.count > len(edges):
                return
            nodes[slot].key = key
            _expand(rules, tree, nodes[slot], edges, seen, scratch)
            if tree.rollout_turns == 0:
                return
        step = tree.path[tree.steps]
        step.node, step.edge, step.seat = slot, _select(tree, nodes[slot], edges), calls.mover(state)
        tree.steps += 1
        calls.apply(rules, state, edges[step.edge].action, scratch.chance, scratch.log)


@compiled
def _backward(tree: Tree, nodes: Nodes, edges: Edges, scratch: Scratch) -> None:
    for step in tree.path[: tree.steps]:
        payoff = scratch.outcome.payoffs[step.seat]
        nodes[step.node].visits += 1
        nodes[step.node].total += payoff
        edges[step.edge].visits += 1
        edges[step.edge].total += payoff


@compiled
def _regret(halving: Halving, totals: Floats) -> float:
    """Returns the payoff that is expected to be lost by dropping the worse half of the actions now."""
    best, dropped = -math.inf, -math.inf
    for total in totals:
        best = max(best, total)
        as_good = 0
        for other in totals:
            as_good += other >= total
        if as_good > (len(totals) + 1) // 2:
            dropped = max(dropped, total)
    error = math.sqrt(2 * halving.noise) / halving.rounds
    if error == 0:
        return 0.0
    z = (best - dropped) / halving.rounds / error
    return error * (math.exp(-z * z / 2) / math.sqrt(2 * math.pi) - z * math.erfc(z / math.sqrt(2)) / 2)


@entry
def check_settled(halving: Halving, totals: Floats) -> bool:
    halving.is_settled = (
        halving.rounds >= halving.least_rounds and _regret(halving, totals) < halving.tolerance
    )
    return halving.is_settled


@entry
def simulate(
    rules: Rules,
    tree: Tree,
    nodes: Nodes,
    edges: Edges,
    rows: Rows,
    scratch: Scratch,
    actions: Ints,
    totals: Floats,
    halving: Halving,
    rounds: int,
) -> None:
    """Runs rounds of one simulation for each of the root's `actions`, adding the mover's payoffs to `totals`.

    `rows` holds the root's observation and two spare states. All the simulations of a round start from the
    same sample and meet the same cards and dice, so that their differences come from the actions.
    """
    root, state, seen = rows[0], rows[1], rows[2]
    seat = calls.mover(root)
    for number in range(halving.rounds, halving.rounds + rounds):
        round_total = round_squares = 0.0
        for index in range(len(actions)):
            start_spread(scratch.chance, tree.seed, number)
            start_search(scratch.policy_rng, tree.seed + number)
            calls.likely_sample(rules, root, seat, number, scratch.chance, state)
            calls.apply(rules, state, actions[index], scratch.chance, scratch.log)
            _descend(rules, tree, nodes, edges, state, seen, scratch)
            if tree.rollout_turns == AT_RANDOM:
                play_at_random(rules, state, scratch)
            else:
                play_by_policy(rules, state, scratch, tree.rollout_turns)
            calls.value(rules, state, scratch.outcome)
            _backward(tree, nodes, edges, scratch)
            payoff = scratch.outcome.payoffs[seat]
            totals[index] += payoff
            round_total, round_squares = round_total + payoff, round_squares + payoff * payoff
        halving.rounds += 1
        halving.noise += max(0.0, round_squares - round_total * round_total / len(actions)) / (
            len(actions) - 1
        )
        if check_settled(halving, totals):
            return


@entry
def begin(rules: Rules, tree: Tree, root: Row, scratch: Scratch, seed: int, actions: Ints) -> int:
    """Empties the tree, and lists the root's actions, the playout policy's first. Returns their number."""
    tree.search, tree.seed, tree.nodes, tree.edges = tree.search + 1, seed >> 1, 0, 0
    start_search(scratch.policy_rng, seed)
    calls.legal_actions(rules, root, scratch.legal)
    favourite = calls.playout_action(rules, root, scratch.legal, scratch.policy_rng)
    for index in range(scratch.legal.count):
        actions[index] = scratch.legal.actions[index]
        if actions[index] == favourite:
            actions[0], actions[index] = favourite, actions[0]
    return scratch.legal.count
