"""A game with no chance and no secrets, which draws its own picture."""

from delve_games import PlainGame

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
EXTRAS = {
    "none": "",
    "script": (
        "<script>parent.hasRun = window.hasRun = true</script>"
        '<rect data-action="0" width="9" height="9" fill="none" onclick="window.hasRun = true"/>'
        '<image href="loaded-by-the-picture.png" width="1" height="1" onerror="window.hasRun = true"/>'
    ),
    "broken": "<g>",
    "mistake": "",
}


class Noughts(PlainGame):
    """Get three of your marks in a line."""

    title = "Noughts & <b>crosses</b>"
    has_secrets = False
    options = {"extra": "none"}  # noqa: RUF012

    def setup(self, rng):
        return "." * 9

    def mover(self, state):
        return None if any(self.points(state)) or "." not in state else (state.count(".") + 1) % 2

    def legal_actions(self, state):
        return [square for square in range(9) if state[square] == "."]

    def apply(self, state, action, rng):
        if self.options["extra"] == "mistake" and state.count(".") < 8:
            raise ValueError("no third mark")
        return state[:action] + "XO"[self.mover(state)] + state[action + 1 :]

    def points(self, state):
        return [int(any(all(state[at] == mark for at in line) for line in LINES)) for mark in "XO"]

    def label(self, state, action):
        return f"{'abc'[action % 3]}{action // 3 + 1}"

    def view(self, state, seat):
        rows = [f"{row + 1} {' '.join(state[3 * row : 3 * row + 3])}" for row in range(3)]
        return "\n".join(["  a b c", *rows])

    def picture(self, state, seat):
        squares = "".join(
            f'<g transform="translate({100 * (at % 3)} {100 * (at // 3)})" data-action="{at}">'
            '<rect width="100" height="100" style="fill: wheat; stroke: black"/>'
            f'<text x="50" y="75" font-size="70" text-anchor="middle">{mark.strip(".")}</text></g>'
            for at, mark in enumerate(state)
        )
        return f'<svg width="300" height="300">{squares}{EXTRAS[self.options["extra"]]}</svg>'
