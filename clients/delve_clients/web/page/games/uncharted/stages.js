// Splits a moment in which the Invisible Overlord plays into its steps, each with the position that it leaves.

import { figureOf, isHero } from "./view.js";

/** @import { Moment } from "#proto/lobby" */
/** @import { Stage } from "../../scene.js" */
/** @import { Components, Event, Figure, View } from "./view.js" */

export const INVISIBLE_OVERLORD = "The Invisible Overlord";

/** @type {(events: Event[], ...kinds: Event["kind"][]) => Event[]} */
const ofKind = (events, ...kinds) => events.filter(({ kind }) => kinds.includes(kind));

/**
 * The index of the first event of each stage after the first. The last stage is what follows the Overlord's play.
 * @type {(components: Components, events: (Event | undefined)[]) => number[]}
 */
function stageStarts(components, events) {
  const isCommand = (/** @type {Event | undefined} */ event) =>
    event?.kind === "KIND_RAISE" || (event?.kind === "KIND_TURN" && !isHero(components.profiles[event.figureKind]));
  const first = events.findIndex(isCommand);
  if (first < 0) return [];
  const isAfterwards = (/** @type {Event | undefined} */ event) =>
    !event || (["KIND_ROUND", "KIND_TURN", "KIND_END"].includes(event.kind) && !isCommand(event));
  const end = [...events, undefined].findIndex((event, at) => at > first && isAfterwards(event));
  const opening = events.findIndex((event) => event?.kind === "KIND_OVERLORD" || event?.kind === "KIND_ORDER");
  const steps = [...events.keys()].filter(
    (at) => at >= first && at < end && (isCommand(events[at]) || events[at - 1]?.kind === "KIND_MOVE"),
  );
  return [opening, ...steps, end].filter((at) => at > 0);
}

/**
 * A figure as it was between two lists of events.
 * @param {Figure} figure As it is after both.
 * @param {Figure} was As it was before both.
 * @param {Event[]} earlier
 * @param {Event[]} later
 * @returns {Figure}
 */
function figureBetween(figure, was, earlier, later) {
  const [done, ahead] = [earlier, later].map((events) => events.filter((event) => event.figure === figure.id));
  /** @type {(events: Event[], effect: Event["effect"]) => number} */
  const gained = (events, effect) =>
    ofKind(events, "KIND_AFFECT")
      .filter((event) => event.target === figure.id && event.effect === effect)
      .reduce((sum, { count }) => sum + count, 0);
  const arrival = ofKind(done, "KIND_MOVE", "KIND_PLACE", "KIND_RAISE").at(-1) ?? was;
  return {
    ...figure,
    square: ofKind(ahead, "KIND_MOVE").length ? arrival.square : figure.square,
    facing: ofKind(ahead, "KIND_TURN", "KIND_ATTACK").length ? was.facing : figure.facing,
    wounds: figure.wounds - ofKind(ahead, "KIND_WOUND").length + gained(later, "UNCHARTED_EFFECT_HEAL"),
    armour: isHero(figure) ? was.armour + gained(earlier, "UNCHARTED_EFFECT_ARMOUR") : figure.armour,
    done: isHero(figure) ? was.done : ofKind(done, "KIND_TURN").length > 0,
    risen: ofKind(done, "KIND_RAISE").length > 0,
    boxedIn: was.boxedIn && figure.boxedIn,
  };
}

/**
 * The position between two lists of events. The later ones are undone from the view that follows them.
 * @type {(before: View, after: View, earlier: Event[], later: Event[]) => View}
 */
function viewBetween(before, after, earlier, later) {
  const raisings = ofKind(later, "KIND_RAISE");
  const standing = after.figures.filter(({ id }) => !raisings.some(({ figure }) => figure === id));
  const latest = ofKind(earlier, "KIND_TURN", "KIND_RAISE", "KIND_ORDER").at(-1);
  const { order, usedOrders } = ofKind(later, "KIND_ORDER").length ? before : after;
  return {
    ...after,
    figures: standing.map((figure) => figureBetween(figure, figureOf(before, figure.id) ?? figure, earlier, later)),
    bones: [...after.bones, ...raisings.map(({ figure = 0, square }) => ({ id: figure, square }))],
    active: latest?.kind === "KIND_TURN" ? latest.figure : undefined,
    overlordsTurn: ofKind(earlier, "KIND_OVERLORD").length > 0,
    round: before.round,
    goal: after.mover === undefined ? before.goal : after.goal,
    order,
    usedOrders,
  };
}

/** @type {(components: Components, before: Moment | undefined, moment: Moment) => Stage[]} */
export function stagesOf(components, before, moment) {
  if (!before?.view || !moment.view) return [moment];
  const starts = stageStarts(
    components,
    moment.events.map(({ event }) => event),
  );
  /** @type {(from: number, to?: number) => Event[]} */
  const between = (from, to) => moment.events.slice(from, to).flatMap(({ event }) => event ?? []);
  const mover = components.heroSeats;
  const steps = starts.map((end, at) => ({
    ...moment,
    events: moment.events.slice(starts[at - 1] ?? 0, end),
    view: { ...viewBetween(before.view, moment.view, between(0, end), between(end)), mover },
    mover,
    moverName: INVISIBLE_OVERLORD,
  }));
  return [...steps, { ...moment, events: moment.events.slice(starts.at(-1) ?? 0) }];
}
