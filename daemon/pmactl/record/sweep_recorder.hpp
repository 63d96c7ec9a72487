// `pmactl sweep --record`: reads the routes that belong to a round, and hands both to the recorder.
#pragma once

#include "fabric/fabrics.hpp"
#include "store/fabric_recorder.hpp"
#include "sweep/route_reader.hpp"

namespace pmad {

class SweepRecorder {
 public:
  SweepRecorder(const Options& options, Fabric& fabric);

  // Adds the round to the history and to the record. The first round gets the dead links that the record
  // remembers, and the record's last round becomes `previous`.
  void add_round(Round& round, Ports& previous, FabricHistory& history, Criteria& criteria, Instant now);
  bool has_failed() const { return recorder_.has_failed(); }

 private:
  Fabric& fabric_;
  FabricRecorder recorder_;
  RouteWatch routes_;
};

}  // namespace pmad
