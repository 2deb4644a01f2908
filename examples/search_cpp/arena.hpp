// The little that bot.cpp needs of the C++ starter's arena.hpp. That one also reads the view and the details.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

// The parts of a turn that a search needs.
struct Turn {
  std::uint64_t seed;
  double time_left;
  std::vector<int> legal_actions;
  std::string configuration_id;
  std::vector<std::uint8_t> packed_observation, packed_configuration;
};

using Answer = int;

inline double option(const std::string& name, double fallback) {
  const char* given = std::getenv(("DELVE_OPTION_" + name).c_str());
  return given ? std::atof(given) : fallback;
}

// Returns the text of a field, from after `opening` up to `closing`. It is empty if the line has no such field.
inline std::string field(const std::string& line, const std::string& opening, char closing) {
  const std::size_t found = line.find(opening), start = found + opening.size();
  return found == std::string::npos ? "" : line.substr(start, line.find(closing, start) - start);
}

// Replaces `bytes` with a field of hexadecimal digits, if the line has that field.
inline void read_bytes(const std::string& line, const std::string& key, std::vector<std::uint8_t>& bytes) {
  const std::string digits = field(line, '"' + key + "\":\"", '"');
  if (!digits.empty()) bytes.clear();
  for (std::size_t at = 0; at < digits.size(); at += 2) bytes.push_back(std::stoi(digits.substr(at, 2), nullptr, 16));
}

template <typename Choose>
int play(Choose choose) {
  std::ios::sync_with_stdio(false);
  Turn turn;
  for (std::string line; std::getline(std::cin, line);) {
    turn.seed = std::stoull(field(line, "\"seed\":", ','));
    const std::string seconds = field(line, "\"time_left\":", ',');
    turn.time_left = seconds == "null" ? std::numeric_limits<double>::infinity() : std::stod(seconds);
    std::istringstream actions(field(line, "\"legal_actions\":[", ']'));
    turn.legal_actions.clear();
    for (std::string action; std::getline(actions, action, ',');) turn.legal_actions.push_back(std::stoi(action));
    turn.configuration_id = field(line, "\"configuration_id\":\"", '"');
    read_bytes(line, "packed_observation", turn.packed_observation);
    read_bytes(line, "packed_configuration", turn.packed_configuration);
    std::cout << choose(turn) << std::endl;
  }
  return 0;
}
