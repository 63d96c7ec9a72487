// The operator, who reads the record's list of faults and writes comments into it, as pmactl does.
#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"
#include "weeks/simulated_subnet.hpp"
#include "weeks/truth.hpp"

namespace weeks {

// What `pmactl faults` says at that time.
pmad::Report list_faults(const std::string& record, pmad::WallTime now);

class Operator {
 public:
  Operator(const History& history, const SimulatedSubnet& subnet, std::string record);

  // Says all that is due. An ack or a resolve is left out if the cable has no open fault.
  void act(double now);
  const Deeds& deeds() const { return deeds_; }

 private:
  void act_on(size_t number, double now);
  void name_nodes(pmad::Comment& downtime, size_t machine) const;

  const History& history_;
  const SimulatedSubnet& subnet_;
  const std::string record_;
  std::vector<size_t> due_;  // events, the next one last
  Deeds deeds_;
};

}  // namespace weeks
