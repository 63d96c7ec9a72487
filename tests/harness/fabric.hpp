// The lab's wire, its subnet manager, and what stock programs print.
#pragma once

#include <map>
#include <optional>

#include "harness/process.hpp"

namespace lab {

// See tests/lab/README.md for both.
void wire(std::string_view target, std::string_view setting, uint64_t value);
uint64_t seen(std::string_view port, std::string_view tally);

inline uint16_t lid_of(std::string_view port) { return static_cast<uint16_t>(seen(port, "lid")); }
fs::path sysfs_of(std::string_view port);
uint64_t hardware(std::string_view port, std::string_view counter_file);
bool is_active(std::string_view port);

struct CounterName {
  const char* file;  // for wire()
  const char* name;  // as perfquery prints it
  unsigned bits;     // in PortCounters; 0 if it is not there
};
// In the order of PortCounters' select bits, CounterSelect2's after CounterSelect's.
extern const std::array<CounterName, 21> kCounterNames;

using Counters = std::map<std::string, uint64_t>;
// Run from hca0. Throws if it fails.
Counters perfquery(const std::string& arguments);
Counters perfquery(std::string_view flags, std::string_view port, std::string_view port_select = "");

struct SubnetOptions {
  int lmc = 2;
  std::string config;
};

// OpenSM on hca0. Beside the default partition there are 0x0123, where all are full members, and 0x0456,
// where hca0 alone is.
class Subnet {
 public:
  explicit Subnet(const SubnetOptions& options = {});

  std::string log() const { return read_text(files_ / "log"); }
  void signal(int signal) const { opensm_.signal(signal); }

 private:
  TempDir files_;
  Process opensm_;
};

// rxe0, with the addresses 192.0.2.1 and fd00::1, on a link that ends inside the guest.
class Roce {
 public:
  Roce();
  ~Roce();
  Roce(const Roce&) = delete;
  Roce& operator=(const Roce&) = delete;

  static bool has_gid(std::string_view sysfs_suffix);
};

}  // namespace lab
