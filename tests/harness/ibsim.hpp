// Debian's fabric simulator, with a fat tree of 1,800 hosts, 100 leaves and 50 spines: 7,200 ports.
#pragma once

#include "harness/process.hpp"

namespace lab {

class SimulatedFatTree {
 public:
  // Returns once OpenSM has routed it.
  SimulatedFatTree();

  // The command, made to run on the fabric's first host.
  std::string attach(std::string_view command) const;
  // From `ibnetdiscover --cache`.
  std::string cache() const { return files_ / "cache"; }

 private:
  std::string environment() const;

  TempDir files_;
  Process simulator_;
};

}  // namespace lab
