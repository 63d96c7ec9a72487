// Gives a saved snapshot as a sweep's one round.
#pragma once

#include <memory>
#include <vector>

#include "sweep/source.hpp"

namespace pmad {

class SavedSource : public Source {
 public:
  explicit SavedSource(FabricSnapshot snapshot) : taken_(snapshot.taken), snapshot_(std::move(snapshot)) {}

  Instant now() override { return taken_; }
  FabricSnapshot read(const Ports& /*known*/) override { return std::move(snapshot_); }

  void read_phy(const std::vector<Port*>& ports, PhyDepth depth) override {
    for (Port* port : ports) {
      if (depth != PhyDepth::all || (port->phy && !port->phy->is_ticket)) continue;
      auto reading = std::make_shared<PhyReading>(port->phy ? *port->phy : PhyReading());
      reading->unavailable =
          port->has_cable() ? "the sweep was saved without --phy" : "a sweep saves no port without a cable";
      port->phy = reading;
    }
  }

 private:
  Instant taken_;
  FabricSnapshot snapshot_;
};

}  // namespace pmad
