// The two things that can be swept: an InfiniBand subnet, and a list of RoCE hosts.
#pragma once

#include "commands.hpp"
#include "health/thresholds.hpp"
#include "sweep/sweep.hpp"

namespace pmad {

class Fabric {
 public:
  virtual ~Fabric() = default;

  // What is known before the first round.
  virtual Ports expected_ports() { return {}; }
  virtual Round sweep(const Ports& known, const SweepPlan& plan) = 0;
  // Null for a fabric that has no subnet management. Throws if QP0 is out of reach.
  virtual SmpClient* smp() { return nullptr; }
  // For more questions after a round. Null for RoCE hosts.
  virtual Router* router() { return nullptr; }
  // Returns what went wrong.
  virtual std::vector<std::string> clear_errors(Ports& ports, const SweepPlan& plan) = 0;
};

std::unique_ptr<Fabric> open_subnet(const Options& options);
std::unique_ptr<Fabric> open_host_list(const Options& options);

// How to ask a pmad for its host's verdict on --window. Empty unless --check goes through pmad.
AskForVerdict verdict_question(const Options& options, const Thresholds& thresholds);

}  // namespace pmad
