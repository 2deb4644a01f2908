"""Uncharted's actions in words. Of the dozens of squares in reach, those with a purpose are listed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from delve_arena.v1 import uncharted_pb2 as pb
from delve_clients.drawing.board import Choice, Offer, capitalised
from delve_clients.phrases import percent
from delve_games.uncharted.records import DOOR, MAX_HEROES
from delve_games.uncharted.ruleset import Ruleset
from delve_games.uncharted.story import power_text, target_name
from delve_games.wording import count_of, join_words

Action = pb.UnchartedAction
_PASSES = {
    pb.UNCHARTED_PHASE_INTERRUPT: "Let the heroes go on",
    pb.UNCHARTED_PHASE_COMMAND: "End your turn",
}
_ATTACKS = (Action.KIND_FIGHT, Action.KIND_SHOOT, Action.KIND_CAST, Action.KIND_OPEN)


class ViewText:
    """A writer of the choices, names and abilities that one view shows."""

    def __init__(self, ruleset: Ruleset, components: pb.UnchartedComponents, view: pb.UnchartedView) -> None:
        self._ruleset, self._components, self._view = ruleset, components, view
        self._figures = {figure.id: figure for figure in view.figures}

    def name(self, target: int) -> str:
        figure = self._figures.get(target)
        return target_name(self._ruleset, target, figure.kind if figure else None)

    def choices(self, offers: Sequence[Offer]) -> list[Choice]:
        """Returns attacks first, the likeliest on top; then moves with a purpose, the rest, and passing."""
        moves = [offer for offer in offers if offer.details.kind == Action.KIND_MOVE]
        purposes: dict[int, str] = {}
        for offer, purpose in self._purposes(moves):
            purposes.setdefault(offer.action, purpose)

        def place(offer: Offer) -> tuple[int, float]:
            action = offer.details
            chance = max((each.chance for each in action.attacks if each.target in action.targets), default=0)
            if action.kind in _ATTACKS and (chance or max(action.targets) >= DOOR):
                return 0, -chance if chance else -1
            if offer.action in purposes:
                return 1, list(purposes).index(offer.action)
            return 3 if action.kind == Action.KIND_PASS else 2, 0

        return [self._choice(offer, purposes.get(offer.action)) for offer in sorted(offers, key=place)]

    def _purposes(self, moves: Sequence[Offer]) -> Iterator[tuple[Offer, str]]:
        def cost(offer: Offer) -> tuple[int, ...]:
            return offer.details.counters, len(offer.details.engaged_by), len(offer.details.path)

        reached = sorted({target for offer in moves for target in offer.details.beside})
        for target in reached:
            beside = (offer for offer in moves if target in offer.details.beside)
            yield min(beside, key=cost), f"Move beside {self.name(target)}"
        is_hero = self._view.active < MAX_HEROES
        aims = {"steps_to_enemy": "enemy", "steps_to_door": "door"} if is_hero else {"steps_to_enemy": "hero"}
        for field, noun in aims.items():
            steps = {o.action: getattr(o.details, field) for o in moves if o.details.HasField(field)}
            nearest = [offer for offer in moves if steps and steps.get(offer.action) == min(steps.values())]
            if nearest and not any(offer.details.beside for offer in nearest):
                yield min(nearest, key=cost), f"Move towards the nearest {noun}"

    def _choice(self, offer: Offer, purpose: str | None) -> Choice:
        action = offer.details
        notes = [self._odds(attack, action) for attack in action.attacks]
        if action.kind != Action.KIND_MOVE:
            text, note = self._words(offer)
            return Choice(offer.action, text, "; ".join(filter(None, [*notes, note])), action)
        if action.counters:
            notes.append(f"crosses {count_of(action.counters, 'trap counter')}")
        if purpose:
            notes.append(offer.label.removeprefix("move "))
        elif action.beside:
            notes.append(f"beside {join_words([self.name(target) for target in action.beside])}")
        square = action.square.x, action.square.y
        text = purpose or capitalised(offer.label)
        return Choice(offer.action, text, "; ".join(notes), action, square, is_listed=bool(purpose))

    def _odds(self, attack: pb.UnchartedAttack, action: Action) -> str:
        chance = percent(attack.chance, 0)
        if attack.target not in action.targets:
            if attack.HasField("attacker"):
                return f"free strike by {self._ruleset.marks[attack.attacker]}: {chance} to be hurt"
            return f"trap: {chance} to be hurt"
        if len(action.targets) > 1:
            return f"{chance} on {self._ruleset.marks[attack.target]}"
        figure = self._figures.get(attack.target)
        harm = "break" if not figure else "fell" if figure.role == pb.UNCHARTED_ROLE_MINION else "wound"
        return f"{chance} to {harm}, {attack.attack_dice} dice against {attack.defence_dice}"

    def _words(self, offer: Offer) -> tuple[str, str]:
        action, specs = offer.details, self._ruleset.components
        text = offer.label
        for target in action.targets:
            text = text.replace(target_name(self._ruleset, target), self.name(target))
        power = None
        match action.kind:
            case Action.KIND_PASS:
                return _PASSES.get(self._view.phase, "End this figure's turn"), ""
            case Action.KIND_ACTIVATE:
                return capitalised(self.name(action.figure)), self.abilities(self._figures[action.figure])
            case Action.KIND_FEAT:
                feat = self._ruleset.party[action.figure].feat
                return f"Use the feat {feat.name}", f"once a game: {power_text(feat)}"
            case Action.KIND_CAST:
                power = power_text(specs.spells[action.spell])
            case Action.KIND_USE:
                power = power_text(specs.treasures[action.treasure])
            case Action.KIND_PLAY:
                return capitalised(text), card_text(self._components.command_cards[action.card])
            case Action.KIND_MUSTER | Action.KIND_SUMMON | Action.KIND_RAISE:
                profiles = [self._components.profiles[kind] for kind in action.kinds]
                if len(set(action.kinds)) == 1:
                    return capitalised(text), f"{profiles[0].dice} dice, armour {profiles[0].armour}"
                return capitalised(text), count_of(sum(profile.level for profile in profiles), "level")
        return capitalised(text), "" if action.attacks else power or ""

    def abilities(self, figure: pb.UnchartedFigure) -> str:
        profile = self._components.profiles[figure.kind]
        facts = [f"moves {figure.move}", f"{figure.dice} dice", f"armour {figure.armour}"]
        if profile.shot_reach:
            facts.append(f"shoots up to {profile.shot_reach}")
        return ", ".join([*facts, "casts spells"] if profile.spells else facts)


def card_text(card: pb.UnchartedCommandCard) -> str:
    match card.kind:
        case card.KIND_COMMANDS:
            return count_of(card.amount, "more command")
        case card.KIND_RAISE:
            return f"{count_of(card.amount, 'raising')} at no cost"
        case card.KIND_INTERRUPT:
            return "a figure takes a turn between two heroes' turns"
    loss = "move" if card.hindrance == pb.UNCHARTED_EFFECT_SLOW else "dice"
    return f"takes {card.amount} from a hero's {loss}"
