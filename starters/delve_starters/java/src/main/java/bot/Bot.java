package bot;

import delve_arena.v1.FortuneAction;
import delve_arena.v1.FortuneCompanion;
import delve_arena.v1.FortuneView;
import delve_arena.v1.Playout;
import delve_arena.v1.SimulateRequest;
import delve_arena.v1.UnchartedAction;
import delve_arena.v1.UnchartedView;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The bot's strategy. {@link Connection} talks to the arena. */
public final class Bot {
  /** In points, for one more card that is survived. */
  private static final double CARD_WORTH = 4;

  private static final double TOKEN_WORTH = 2;

  /** The actions that are worth simulating. */
  private static final int SHORTLIST = 3;

  private Bot() {}

  /** Returns one of the turn's legal actions. For dice of your own, use {@code turn.seed()}. */
  static int choose(Turn turn) {
    var actions = turn.legalActions();
    return switch (turn.game()) {
      case "fortune" -> {
        var view = turn.view(FortuneView.parser());
        var details = turn.details(FortuneAction.parser());
        yield bestFirst(actions, details, action -> fortuneMerit(view, action)).get(0);
      }
      case "uncharted" -> {
        var view = turn.view(UnchartedView.parser());
        var details = turn.details(UnchartedAction.parser());
        var ranked = bestFirst(actions, details, action -> unchartedMerit(view, action));
        yield lookAhead(turn, ranked.stream().limit(SHORTLIST).toList());
      }
      default -> actions.get(Math.floorMod(turn.seed(), actions.size()));
    };
  }

  /** Rates an action of Dungeon of Fortune. Declining, as by stashing or staying, is 0. */
  private static double fortuneMerit(FortuneView view, FortuneAction action) {
    var me = view.getPlayers(view.getMover());
    return switch (action.getKind()) {
      case KIND_SEEK -> {
        double risk = view.getFleeChance();
        double stake = TOKEN_WORTH * me.getPouch() + me.getFreshExperience();
        yield (1 - risk) * CARD_WORTH - risk * stake;
      }
      case KIND_DESCEND -> me.getDepth() <= me.getLevel() ? 1 : -1;
      case KIND_FIGHT, KIND_OPEN, KIND_PILFER -> {
        // A champion can do any job, so keep it if another will do as much.
        var champion = FortuneCompanion.FORTUNE_COMPANION_CHAMPION;
        yield action.getCount() - (action.getCompanionsList().contains(champion) ? 0.5 : 0);
      }
      case KIND_SLAY -> -action.getCompanionsCount();
      default -> 0;
    };
  }

  /** Rates an action of Uncharted Dungeons, for the heroes or the Overlord. */
  private static double unchartedMerit(UnchartedView view, UnchartedAction action) {
    int me = action.getFigure();
    boolean isInjured =
        view.getFiguresList().stream().anyMatch(it -> it.getId() == me && it.getWounds() >= 3);
    double caution = isInjured ? 2 : 1;
    double blows = 0;
    for (var attack : action.getAttacksList()) {
      blows += attack.getChance() * (attack.getTarget() == me ? -caution : 1);
    }
    return switch (action.getKind()) {
      case KIND_PASS -> -0.1;
      case KIND_OPEN -> blows + 0.5;
      case KIND_MOVE -> {
        int steps = action.hasStepsToEnemy() ? action.getStepsToEnemy() : action.getStepsToDoor();
        yield blows + 0.2 / (1 + steps);
      }
      default -> blows;
    };
  }

  /** Returns the actions in order of merit, given a fact about each. */
  private static <T> List<Integer> bestFirst(
      List<Integer> actions, List<T> facts, ToDoubleFunction<T> merit) {
    double[] merits = facts.stream().mapToDouble(merit).toArray();
    return IntStream.range(0, actions.size())
        .boxed()
        .sorted(Comparator.comparingDouble(place -> -merits[place]))
        .map(actions::get)
        .toList();
  }

  /** Has the server play on from each action, and returns the one that turns out best. */
  private static int lookAhead(Turn turn, List<Integer> actions) {
    if (actions.size() == 1) {
      return actions.get(0);
    }
    var request = SimulateRequest.newBuilder().setSeed(turn.seed()).setSamples(16);
    request.setPlayout(Playout.PLAYOUT_SENSIBLE).setTurns(2);
    actions.forEach(action -> request.addLinesBuilder().addActions(action));
    var results = turn.simulate(request);
    return bestFirst(actions, results, result -> result.getPayoffs(turn.seat())).get(0);
  }

  public static void main(String[] arguments) {
    System.exit(Connection.play(Bot::choose));
  }
}
