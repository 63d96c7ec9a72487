// Medians of interleaved runs, and the table that shows them.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "harness/process.hpp"

namespace lab {

using Contenders = std::map<std::string, std::function<double()>>;

// Runs each in turn, over and over, so that drift in the machine's speed hits all alike.
class Interleaved {
 public:
  Interleaved(int rounds, const Contenders& contenders) {
    for (int round = 0; round < rounds; ++round) {
      for (const auto& [name, measure] : contenders) runs_[name].push_back(measure());
    }
  }

  double median_of(const std::string& name) const { return median(runs_.at(name)); }

  // Each ratio is taken within one round.
  double median_ratio(const std::string& above, const std::string& below) const {
    std::vector<double> ratios;
    std::ranges::transform(runs_.at(above), runs_.at(below), std::back_inserter(ratios), std::divides());
    return median(ratios);
  }

 private:
  std::map<std::string, std::vector<double>> runs_;
};

inline double seconds_of(const std::function<void()>& action) {
  return std::chrono::duration<double>(time_of(action)).count();
}

template <typename... Args>
void print_row(std::string_view figure, fmt::format_string<Args...> measured, Args&&... args) {
  fmt::print("| {} | {} |\n", figure, fmt::format(measured, std::forward<Args>(args)...));
  std::ignore = std::fflush(stdout);
}

}  // namespace lab
