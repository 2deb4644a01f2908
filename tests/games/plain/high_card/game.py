"""A game with chance, secrets, a module of its own, wide actions, a picture and points that are not whole."""

from cards import DECK

from delve_games import PlainGame, View

FOLD, STAY = 0, 70_000


class HighCard(PlainGame):
    """Each seat gets a card, and secretly folds or stays. The best card that stays wins."""

    seat_counts = range(2, 5)

    def setup(self, rng):
        return tuple(rng.sample(DECK, self.seats)), ()

    def mover(self, state):
        return len(state[1]) if len(state[1]) < self.seats else None

    def legal_actions(self, state):
        yield from (FOLD, STAY)

    def apply(self, state, action, rng):
        return state[0], (*state[1], action)

    def points(self, state):
        stayed = [card if choice == STAY else 0 for card, choice in zip(*state, strict=True)]
        return [-0.25 if not card else 1.5 if card == max(stayed) else -1 for card in stayed]

    def view(self, state, seat):
        card = None if seat is None else state[0][seat]
        return View(f"Your card: {card}", {"card": card}, [card or 0])

    def label(self, state, action):
        return "stay" if action == STAY else "fold"

    def picture(self, state, seat):
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="4" data-action="0"/></svg>'
        )

    def sample(self, state, seat, rng):
        cards = rng.sample([card for card in DECK if card != state[0][seat]], self.seats - 1)
        cards.insert(seat, state[0][seat])
        choices = (choice if at == seat else rng.choice((FOLD, STAY)) for at, choice in enumerate(state[1]))
        return tuple(cards), tuple(choices)
