"""A game with a secret and no way to sample it, many choices, and points that are not whole numbers."""

from delve_games import PlainGame


class Envelopes(PlainGame):
    """Each player is dealt a secret sum, and bids for it. The nearer bid wins."""

    def setup(self, rng):
        return {"sums": [rng.randrange(1000, 1500) for _ in range(2)], "bids": []}

    def mover(self, state):
        return len(state["bids"]) if len(state["bids"]) < 2 else None

    def legal_actions(self, state):
        return range(1000, 1500)

    def apply(self, state, action, rng):
        state["bids"].append(action)

    def points(self, state):
        return [0.5 - abs(bid - sum_) for bid, sum_ in zip(state["bids"], state["sums"], strict=True)]

    def label(self, state, action):
        return f"bid {action}"

    def view(self, state, seat):
        own = "The sums are secret." if seat is None else f"Your sum is {state['sums'][seat]}."
        return "\n".join([own, "<i>[bold]\x1b[2J", *(f"Small print {line}" for line in range(40))])
