from delve_games import PlainGame, View


class Nim(PlainGame):
    """Take one to three sticks. Whoever takes the last one wins."""

    has_secrets = False
    options = {"sticks": 10}  # noqa: RUF012

    def setup(self, rng):
        return {"sticks": self.options["sticks"], "mover": 0}

    def mover(self, state):
        return state["mover"] if state["sticks"] else None

    def legal_actions(self, state):
        return range(1, min(state["sticks"], 3) + 1)

    def apply(self, state, action, rng):
        state["sticks"] -= action
        state["mover"] = 1 - state["mover"]

    def points(self, state):
        return [seat != state["mover"] for seat in range(2)]

    def view(self, state, seat):
        return View("|" * state["sticks"], {"sticks": state["sticks"]})

    def label(self, state, action):
        return f"take {action} of {state['sticks']}"
