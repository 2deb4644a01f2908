"""Trains a linear policy for Dungeon of Fortune by self-play with REINFORCE, and saves it for bot.py."""

from pathlib import Path

import numpy as np

from delve_bots.environments import BatchEnv
from delve_games import load_game

GAMES, STEPS, UPDATES, RATE = 128, 200, 20, 0.1

game, dice = load_game("fortune"), np.random.default_rng(0)
env = BatchEnv(game.configure(seats=2), GAMES)
weights = np.zeros((game.feature_count, game.action_count), np.float32)

for update in range(UPDATES):
    step, moves, payoffs = env.reset(seed=update), [], np.full((GAMES, 2), np.nan)
    for _ in range(STEPS):
        logits = np.where(step.legal_mask, step.observations @ weights, -np.inf)
        actions = (logits + dice.gumbel(size=logits.shape)).argmax(axis=1)
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        slope = np.eye(game.action_count)[actions] - chances / chances.sum(axis=1, keepdims=True)
        in_first_game = np.isnan(payoffs[:, 0])  # Each table's later games are left out.
        moves.append((step.observations, slope * in_first_game[:, None], step.seats))
        step = env.step(actions)
        payoffs[step.done & in_first_game] = step.rewards[step.done & in_first_game]
    advantage = np.nan_to_num(payoffs - 0.5)
    gradient = sum(
        seen.T @ (slope * advantage[np.arange(GAMES), seats, None]) for seen, slope, seats in moves
    )
    weights += RATE * gradient / (np.abs(gradient).max(axis=0) + 1)

np.save(Path(__file__).with_name("policy.npy"), weights)
