#include <algorithm>

#include "output/sweep_report.hpp"

namespace pmad {
namespace {

bool is_undated(const Finding& finding) { return finding.dating == Dating::undated; }

std::string result_of(const SweepReport& report) {
  const Ports& ports = report.round.ports;
  const size_t faults = std::ranges::count_if(report.findings, &CableFinding::is_fault);
  const bool are_all_new = report.criteria.since != nullptr && report.criteria.plan == nullptr &&
                           std::ranges::none_of(report.findings, [](const CableFinding& cable) {
                             return cable.is_fault() && is_undated(cable.findings.front());
                           });
  const auto through_pmad =
      std::ranges::count_if(ports, [](const FabricPort& port) { return port.pmad != nullptr; });
  return fmt::format("{} of {} ports read{}: {}", ports.size() - report.round.missing(), ports.size(),
                     report.through_pmad ? fmt::format(", {} through pmad", through_pmad) : "",
                     counted(faults, are_all_new ? "new fault" : "fault"));
}

}  // namespace

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count == 0 ? "no" : std::to_string(count), noun, count > 1 ? "s" : "");
}

bool cannot_be_judged(const CableFinding& cable) {
  return cable.severity() == Severity::unknown && cable.trouble != Trouble::silent;
}

std::vector<std::string> summary_of(const SweepReport& report) {
  const Round& round = report.round;
  std::vector<std::string> clauses{result_of(report)};
  if (report.through_pmad && round.without_pmad() > 0)
    clauses.push_back(counted(round.without_pmad(), "host port") + " read without pmad");
  if (round.unexplored() > 0)
    clauses.push_back("nothing is known beyond " + counted(round.unexplored(), "port"));
  if (!round.why_not_discovered.empty()) clauses.emplace_back("links were not checked");
  if (const size_t unknown = std::ranges::count_if(report.findings, cannot_be_judged); unknown > 0)
    clauses.push_back(counted(unknown, "cable") + " cannot be judged");
  const auto has_undated = [](const CableFinding& cable) {
    return std::ranges::any_of(cable.findings, is_undated);
  };
  if (std::ranges::any_of(report.findings, has_undated)) {
    clauses.emplace_back(report.criteria.since != nullptr
                             ? "counts without a + are undated, as the baseline does not have them"
                             : "counts without a + are undated: --since FILE or -i dates new ones");
  }
  return clauses;
}

}  // namespace pmad
