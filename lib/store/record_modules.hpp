// The record's table of cables and transceivers.
#pragma once

#include "store/record_schema.hpp"

namespace pmad {

// Gives each port of the fabric its entries.
void read_modules(const Database& database, std::map<PortKey, RecordedPort>& ports);

class ModuleWriter {
 public:
  ModuleWriter() = default;
  // Goes on from what the record holds.
  explicit ModuleWriter(const std::map<PortKey, RecordedPort>& ports);

  // Adds an entry for each port whose reading differs from its last. `when` is the time since the round
  // before.
  void write(const Database& database, const Ports& ports, Period when);

 private:
  struct Latest {
    std::optional<RecordedModule> entry;
    std::weak_ptr<const PhyReading> reading;  // most rounds carry it over from the round before
  };
  std::map<PortKey, Latest> latest_;
};

}  // namespace pmad
