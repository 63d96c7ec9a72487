// One round of a sweep, as a table, CSV, JSON, Prometheus text or a page. Each is written piece by piece.
#pragma once

#include "health/fabric_verdict.hpp"
#include "output/prometheus.hpp"
#include "sweep/sweep.hpp"

namespace pmad {

struct SweepReport {
  const Round& round;
  const Criteria& criteria;
  std::vector<CableFinding> findings;
  bool through_pmad = false;  // it was looked for, so each port can say who answered
  double unix_time = 0;       // in the middle of reading the counters
};

// "no fault", "1 fault" or "2 faults".
std::string counted(size_t count, std::string_view noun);
// A silent node is not among these, since it is counted apart and named on stderr.
bool cannot_be_judged(const CableFinding& cable);
// How many ports were read and how many faults were found, and then each reason for doubt.
std::vector<std::string> summary_of(const SweepReport& report);
// The findings of one cable in words, those of its far end last. They are safe to print.
std::vector<std::string> causes_of(const CableFinding& cable);

// In 80 columns. It lists every fault, and as many notes as fit a screen. `all` lists every note and cable.
void write_table(const SweepReport& report, bool all, const TextSink& sink);
// One line for each node that was not read in full, or that discovery could not look beyond.
void write_gaps(const Round& round, const TextSink& sink);
// A row for each cable that has a finding, or with `all` for every cable.
void write_csv(const SweepReport& report, bool all, const TextSink& sink);
// One line.
void write_json(const SweepReport& report, const TextSink& sink);
void write_sweep_page(const SweepReport& report, Zone zone, const TextSink& sink);

// Writes one round after another. While discovery fails, the faults of links stay as it last saw them.
class SweepMetrics {
 public:
  void write(const SweepReport& report, const TextSink& sink);

 private:
  std::vector<Labels> link_faults_;
};

}  // namespace pmad
