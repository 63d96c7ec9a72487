// Where `query` and `watch` get a port's counters: from an agent, or for the local port from sysfs.
#pragma once

#include <memory>

#include "mad/details.hpp"
#include "port/port_commands.hpp"

namespace pmad {

struct PortAnswer {
  PortReading reading;
  std::optional<PortStatus> status;
  bool from_pmad = false;
  DriverCounts driver_counters;
  DriverCounts driver_values;  // those that are no counters

  // Whether the two answers can be subtracted. They cannot if the agent changed or its totals restarted.
  bool continues(const PortAnswer& earlier) const {
    const auto totals_of = [](const PortAnswer& one) { return one.status ? one.status->totals_id : 0; };
    return from_pmad == earlier.from_pmad && totals_of(*this) == totals_of(earlier);
  }
};

class PortReader {
 public:
  virtual ~PortReader() = default;

  // After a failure, the next call starts over.
  virtual PortAnswer read() = 0;
  // These three are about the last read.
  virtual Details read_details() { return {}; }
  virtual std::string heading() = 0;
  virtual Json identify() = 0;
};

// Where the local port's counters come from. The preferred source is tried first, and then the other.
enum class LocalSource : uint8_t { agent, sysfs };

// A reader, and its first observation.
std::pair<std::unique_ptr<PortReader>, PortAnswer> start_reading(const QueryOptions& options,
                                                                 LocalSource preferred);

// Adds `counters`, and what is known of them.
void add_reading(Json& json, const PortReading& reading, const std::optional<PortStatus>& status);
// The same, with what --totals and --driver have asked for.
void add_observation(Json& json, const PortAnswer& seen, const QueryOptions& options);

}  // namespace pmad
