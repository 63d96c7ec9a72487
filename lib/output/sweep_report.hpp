// One round of a sweep, as a table, CSV, JSON or Prometheus text. Each is written piece by piece.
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
void write_prometheus(const SweepReport& report, const TextSink& sink);

}  // namespace pmad
