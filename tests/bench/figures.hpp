// Medians of interleaved runs, and the table that shows them.
#pragma once

#include <map>
#include <vector>

#include "harness/process.hpp"

namespace lab {

using Contenders = std::map<std::string, std::function<double()>>;

// Runs each in turn, over and over, so that drift in the machine's speed hits all alike.
inline std::map<std::string, double> interleaved_medians(int rounds, const Contenders& contenders) {
  std::map<std::string, std::vector<double>> runs;
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [name, measure] : contenders) runs[name].push_back(measure());
  }
  std::map<std::string, double> medians;
  for (const auto& [name, values] : runs) medians[name] = median(values);
  return medians;
}

inline double seconds_of(const std::function<void()>& action) {
  return std::chrono::duration<double>(time_of(action)).count();
}

template <typename... Args>
void print_row(std::string_view figure, std::string_view goal, fmt::format_string<Args...> measured,
               Args&&... args) {
  fmt::print("| {} | {} | {} |\n", figure, goal, fmt::format(measured, std::forward<Args>(args)...));
  std::ignore = std::fflush(stdout);
}

}  // namespace lab
