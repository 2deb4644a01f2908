"""Plays the policy that train.py saved. It needs no PyTorch, so it starts quickly and can join a league."""

import numpy as np

from delve_bots import play_batches

W1, B1, W2, B2, W3, B3 = np.load("policy.npz").values()


def choose(batch):
    hidden = np.tanh(np.tanh(batch.observations @ W1.T + B1) @ W2.T + B2)
    return np.where(batch.legal_mask, hidden @ W3.T + B3, -np.inf).argmax(axis=1)


play_batches(choose)
