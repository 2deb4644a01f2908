// A bot for Delve Arena. This file is its strategy, and arena.hpp talks to the arena.
//
// Standard output carries the answers, so print your log to std::cerr.
#include <algorithm>
#include <vector>

#include "arena.hpp"

constexpr double kCardWorth = 4.0;  // In points, for one more card that is survived.
constexpr double kTokenWorth = 2.0;

// Rates an action of Dungeon of Fortune. Declining, as by stashing or staying, is 0.
double fortune_merit(const Json& view, const Json& action) {
  const Json& me = view["players"][view["mover"].integer()];
  const Json& kind = action["kind"];
  if (kind.is("KIND_SEEK")) {
    const double risk = view["flee_chance"].number();
    const double stake = kTokenWorth * me["pouch"].number() + me["fresh_experience"].number();
    return (1 - risk) * kCardWorth - risk * stake;
  }
  if (kind.is("KIND_DESCEND")) return me["depth"].integer() <= me["level"].integer() ? 1 : -1;
  if (kind.is("KIND_FIGHT") || kind.is("KIND_OPEN") || kind.is("KIND_PILFER")) {
    // A champion can do any job, so keep it if another will do as much.
    for (const Json& companion : action["companions"]) {
      if (companion.is("FORTUNE_COMPANION_CHAMPION")) return action["count"].number() - 0.5;
    }
    return action["count"].number();
  }
  if (kind.is("KIND_SLAY")) return -action["companions"].size();
  return 0;
}

// Rates an action of Uncharted Dungeons, for the heroes or the Overlord.
double uncharted_merit(const Json& view, const Json& action) {
  const int me = action["figure"].is_null() ? -1 : action["figure"].integer();
  double caution = 1;
  for (const Json& figure : view["figures"]) {
    if (figure["id"].integer() == me && figure["wounds"].integer() >= 3) caution = 2;
  }
  double blows = 0;
  for (const Json& attack : action["attacks"]) {
    blows += (attack["target"].integer() == me ? -caution : 1) * attack["chance"].number();
  }
  const Json& kind = action["kind"];
  if (kind.is("KIND_PASS")) return -0.1;
  if (kind.is("KIND_OPEN")) return blows + 0.5;
  if (kind.is("KIND_MOVE")) {
    const Json& steps = action["steps_to_enemy"].is_null() ? action["steps_to_door"] : action["steps_to_enemy"];
    return blows + 0.2 / (1 + (steps.is_null() ? 0 : steps.integer()));
  }
  return blows;
}

// Returns the legal action with the highest merit.
int best_action(const Turn& turn, double (*merit)(const Json& view, const Json& action)) {
  std::vector<double> merits;
  for (const Json& action : turn.details) merits.push_back(merit(turn.view, action));
  return turn.legal_actions[std::max_element(merits.begin(), merits.end()) - merits.begin()];
}

// Returns one of the turn's legal actions, or {action, "a note"}. For dice of your own, use turn.seed.
Answer choose(const Turn& turn) {
  if (turn.game == "fortune") return best_action(turn, fortune_merit);
  if (turn.game == "uncharted") return best_action(turn, uncharted_merit);
  return turn.legal_actions[turn.seed % turn.legal_actions.size()];
}

int main() { return play(choose); }
