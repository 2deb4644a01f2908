"""Plays the policy that train.py saved."""

import numpy as np

from delve_bots import play_batches

WEIGHTS = np.load("policy.npy")

play_batches(lambda batch: np.where(batch.legal_mask, batch.observations @ WEIGHTS, -np.inf).argmax(axis=1))
