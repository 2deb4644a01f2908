// The bot's strategy. connection.ts talks to the arena.

import type { Turn } from "./connection";
import { Playout } from "./generated/delve_arena/v1/arena";
import { FortuneAction, FortuneAction_Kind, FortuneCompanion, FortuneView } from "./generated/delve_arena/v1/fortune";
import { UnchartedAction, UnchartedAction_Kind, UnchartedView } from "./generated/delve_arena/v1/uncharted";

/** In points, for one more card that is survived. */
const CARD_WORTH = 4;
const TOKEN_WORTH = 2;
/** The actions that are worth simulating. */
const SHORTLIST = 3;

/** Returns one of the turn's legal actions. For dice of your own, use `turn.seed`. */
export async function choose(turn: Turn): Promise<number> {
  const actions = turn.legalActions;
  switch (turn.game) {
    case "fortune": {
      const view = turn.view(FortuneView);
      const merits = turn.details(FortuneAction).map((action) => fortuneMerit(view, action));
      return bestFirst(actions, merits)[0];
    }
    case "uncharted": {
      const view = turn.view(UnchartedView);
      const merits = turn.details(UnchartedAction).map((action) => unchartedMerit(view, action));
      return lookAhead(turn, bestFirst(actions, merits).slice(0, SHORTLIST));
    }
    default:
      return actions[Number(turn.seed % BigInt(actions.length))];
  }
}

/** Rates an action of Dungeon of Fortune. Declining, as by stashing or staying, is 0. */
function fortuneMerit(view: FortuneView, action: FortuneAction): number {
  const me = view.players[view.mover ?? 0];
  switch (action.kind) {
    case FortuneAction_Kind.KIND_SEEK: {
      const stake = TOKEN_WORTH * me.pouch + me.freshExperience;
      return (1 - view.fleeChance) * CARD_WORTH - view.fleeChance * stake;
    }
    case FortuneAction_Kind.KIND_DESCEND:
      return me.depth <= me.level ? 1 : -1;
    case FortuneAction_Kind.KIND_FIGHT:
    case FortuneAction_Kind.KIND_OPEN:
    case FortuneAction_Kind.KIND_PILFER:
      // A champion can do any job, so keep it if another will do as much.
      return action.count - (action.companions.includes(FortuneCompanion.FORTUNE_COMPANION_CHAMPION) ? 0.5 : 0);
    case FortuneAction_Kind.KIND_SLAY:
      return -action.companions.length;
    default:
      return 0;
  }
}

/** Rates an action of Uncharted Dungeons, for the heroes or the Overlord. */
function unchartedMerit(view: UnchartedView, action: UnchartedAction): number {
  const isInjured = view.figures.some((figure) => figure.id === action.figure && figure.wounds >= 3);
  const caution = isInjured ? 2 : 1;
  let blows = 0;
  for (const attack of action.attacks) {
    blows += attack.target === action.figure ? -caution * attack.chance : attack.chance;
  }
  switch (action.kind) {
    case UnchartedAction_Kind.KIND_PASS:
      return -0.1;
    case UnchartedAction_Kind.KIND_OPEN:
      return blows + 0.5;
    case UnchartedAction_Kind.KIND_MOVE:
      return blows + 0.2 / (1 + (action.stepsToEnemy ?? action.stepsToDoor ?? 0));
    default:
      return blows;
  }
}

/** Returns the actions in order of merit. */
function bestFirst(actions: number[], merits: number[]): number[] {
  return [...actions.keys()].sort((a, b) => merits[b] - merits[a]).map((place) => actions[place]);
}

/** Has the server play on from each action, and returns the one that turns out best. */
async function lookAhead(turn: Turn, actions: number[]): Promise<number> {
  if (actions.length === 1) return actions[0];
  const results = await turn.simulate({
    lines: actions.map((action) => ({ actions: [action] })),
    samples: 16,
    playout: Playout.PLAYOUT_SENSIBLE,
    turns: 2,
  });
  const payoffs = results.map((result) => result.payoffs[turn.seat]);
  return bestFirst(actions, payoffs)[0];
}
