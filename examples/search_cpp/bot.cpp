// Monte Carlo tree search. Each simulation starts from a new sample of what the seat does not know.
#include <delve_rules.h>

#include <chrono>
#include <cmath>
#include <unordered_map>

#include "arena.hpp"

const double EXPLORATION = 0.5;
const int SIMULATIONS = option("SIMULATIONS", 10000), EXPAND_AFTER = 100, PLAYOUT_TURNS = 4;

struct Edge { int action, mover, visits = 0; double total = 0; };
struct Node { std::vector<Edge> edges; int arrivals = 0; };  // A decision as its mover sees it.
using Tree = std::unordered_map<std::string, Node>;

// Returns an untried action, or else the one with the highest upper bound.
Edge& select_edge(std::vector<Edge>& edges) {
  int visits = 0;
  for (Edge& edge : edges) {
    if (edge.visits == 0) return edge;
    visits += edge.visits;
  }
  const double spread = EXPLORATION * std::sqrt(std::log(visits));
  auto bound = [&](const Edge& edge) { return edge.total / edge.visits + spread / std::sqrt(edge.visits); };
  return *std::max_element(edges.begin(), edges.end(), [&](auto& a, auto& b) { return bound(a) < bound(b); });
}

// Walks down the tree to a node that is seldom reached, plays out, and credits the actions on the way.
void simulate(delve_state* state, Tree& tree, std::string key) {
  std::vector<Edge*> path;
  for (int mover; (mover = delve_mover(state)) != DELVE_NOBODY;) {
    delve_observation(state, mover, key.data(), key.size());
    Node& node = tree[key];
    if (++node.arrivals < EXPAND_AFTER && !path.empty()) break;
    int16_t actions[DELVE_MAX_ACTIONS];
    const int count = delve_legal_actions(state, actions, DELVE_MAX_ACTIONS);
    for (int index = node.edges.size(); index < count; ++index) node.edges.push_back({actions[index], mover});
    path.push_back(&select_edge(node.edges));
    delve_apply(state, path.back()->action);
  }
  double payoffs[DELVE_MAX_SEATS];
  delve_play_sensibly(state, PLAYOUT_TURNS);
  delve_payoffs(state, payoffs, DELVE_MAX_SEATS);
  for (Edge* edge : path) edge->visits += 1, edge->total += payoffs[edge->mover];
}

Answer choose(const Turn& turn) {
  if (turn.legal_actions.size() == 1) return turn.legal_actions[0];
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::duration<double>(std::min(turn.time_left / 2, 60.0));
  static std::unordered_map<std::string, delve_rules*> opened;
  delve_rules*& rules = opened[turn.configuration_id];
  if (!rules) rules = delve_open(turn.packed_configuration.data(), turn.packed_configuration.size());
  if (!rules) throw std::runtime_error("The rules library is not the server's version.");

  const std::string seen(turn.packed_observation.begin(), turn.packed_observation.end());
  Tree tree;
  std::vector<Edge>& root = tree[seen].edges;
  for (int done = 0; done == 0 || (done < SIMULATIONS && Clock::now() < deadline); ++done) {
    // The n-th try of each action gets the same seed, so that they are compared on the same luck.
    const std::uint64_t seed = turn.seed + (done ? select_edge(root).visits : 0);
    delve_state* state = delve_sample(rules, seen.data(), seen.size(), seed);
    simulate(state, tree, seen);
    delve_free(state);
  }
  return std::max_element(root.begin(), root.end(), [](auto& a, auto& b) { return a.visits < b.visits; })->action;
}

int main() { return play(choose); }
