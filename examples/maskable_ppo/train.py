"""Trains MaskablePPO at Dungeon of Fortune, saves its policy for bot.py, and rates that bot.

It needs sb3-contrib, and Delve Arena's extra `rl`. In a clone, `make maskable-ppo` installs both and runs it.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from delve_bots.environments import gymnasium_env
from delve_tournament import run_tournament

FOLDER = Path(__file__).resolve().parent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000, help="the decisions to learn from")
parser.add_argument("--opponent", default="greedy:samples=16", help="a built-in bot or a folder")
parser.add_argument("--rounds", type=int, default=100, help="the seeds to rate it on")
flags = parser.parse_args()

torch.set_num_threads(1)  # The network is too small to gain from more.
envs = make_vec_env(lambda: gymnasium_env("fortune", opponent=flags.opponent), n_envs=16, seed=0)
# The only reward comes at the end, so it is not discounted.
model = MaskablePPO(
    "MlpPolicy", envs, n_steps=256, batch_size=256, learning_rate=1e-3, gamma=1.0, seed=0, verbose=1
)
model.learn(flags.steps, log_interval=5)
envs.close()

layers = [*model.policy.mlp_extractor.policy_net.parameters(), *model.policy.action_net.parameters()]
np.savez(FOLDER / "policy.npz", *(layer.detach().cpu().numpy() for layer in layers))

with tempfile.TemporaryDirectory() as out:
    run = run_tournament([FOLDER, "random", "greedy"], rounds=flags.rounds, seed=1, workers=1, out=out)
for standing in run.standings:
    print(f"{standing.bot:14} {standing.elo:5.0f} Elo, scoring {standing.score:.0%}")
