// Talks to the arena: reads each turn from standard input, and prints the answer to standard output.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "json.hpp"

// One decision, with all that is needed to make it. The files in proto/ describe each game's fields.
struct Turn {
  std::string game;
  std::string match_id;
  int seat = 0;
  int decision = 0;        // Its number in the match, from 0.
  std::uint64_t seed = 0;  // For the bot's own dice.
  double time_left = 0;    // Seconds for this move. With no clock, it is infinity.
  std::vector<int> legal_actions;
  Json labels;   // Each legal action in words, in the same order.
  Json details;  // What each legal action does, such as a FortuneAction, in the same order.
  Json view;     // All that the seat knows, such as a FortuneView.

  std::string configuration_id;  // The next two change only when this does.
  Json configuration;            // The game's options, and the side of each seat.
  Json components;               // The cards and pieces in play, such as FortuneComponents.

  // What the game's C library reads. Both are empty unless bot.toml has `rules = true`.
  std::vector<std::uint8_t> packed_observation;
  std::vector<std::uint8_t> packed_configuration;
};

// An action, and a note to show beside it in the replay: `return action;` or `return {action, "why"};`
struct Answer {
  Answer(int action, std::string note = "") : action(action), note(std::move(note)) {}

  int action;
  std::string note;
};

// Returns a number from [options] in bot.toml, or from `--bot ./mybot:nerve=0.4`: option("NERVE", 0.3)
inline double option(const std::string& name_in_capitals, double fallback) {
  const char* given = std::getenv(("DELVE_OPTION_" + name_in_capitals).c_str());
  return given ? std::stod(given) : fallback;
}

inline std::vector<std::uint8_t> from_hex(const std::string& digits) {
  const auto value = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
  std::vector<std::uint8_t> bytes(digits.size() / 2);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    bytes[index] = value(digits[2 * index]) * 16 + value(digits[2 * index + 1]);
  }
  return bytes;
}

// Updates `turn` from a line. A line has the configuration only if it has changed, so that is kept.
inline void read_turn(Json line, Turn& turn) {
  turn.game = line["game"].text();
  turn.match_id = line["match_id"].text();
  turn.seat = line["seat"].integer();
  turn.decision = line["decision"].integer();
  turn.seed = line["seed"].integer64();
  turn.time_left = line["time_left"].is_null() ? std::numeric_limits<double>::infinity() : line["time_left"].number();
  turn.legal_actions.clear();
  for (const Json& action : line["legal_actions"]) turn.legal_actions.push_back(action.integer());
  turn.labels = line.take("labels");
  turn.details = line.take("details");
  turn.view = line.take("view");
  turn.configuration_id = line["configuration_id"].text();
  if (line.has("configuration")) turn.configuration = line.take("configuration");
  if (line.has("components")) turn.components = line.take("components");
  if (line.has("packed_observation")) turn.packed_observation = from_hex(line["packed_observation"].text());
  if (line.has("packed_configuration")) turn.packed_configuration = from_hex(line["packed_configuration"].text());
}

// Answers every turn with `choose`, until the arena is done with the bot.
template <typename Choose>
int play(Choose choose) {
  std::ios::sync_with_stdio(false);
  Turn turn;
  for (std::string line; std::getline(std::cin, line);) {
    read_turn(Json::parse(line), turn);
    Answer answer = choose(turn);
    std::replace(answer.note.begin(), answer.note.end(), '\n', ' ');
    std::cout << answer.action << ' ' << answer.note << '\n' << std::flush;
  }
  return 0;
}
