#include "port/site_files.hpp"

#include <unistd.h>

#include <fstream>

#include "base/text.hpp"
#include "os/files.hpp"

namespace pmad {
namespace {

constexpr size_t kMaxNodeNameMapSize = size_t{64} << 20;

template <typename Load>
auto load_named_or_default(const std::string& named, const char* default_file, Load load) {
  using Content = decltype(load(named));
  if (!named.empty()) return load(named);
  try {
    return access(default_file, F_OK) == 0 ? load(default_file) : Content();
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "pmactl: going on without this file: {}\n", printable(error.what()));
    return Content();
  }
}

}  // namespace

NodeNames load_node_names(const std::string& named_file) {
  return load_named_or_default(named_file, "/etc/rdma/ib-node-name-map", [](const std::string& file) {
    return parse_node_names(read_file(file, kMaxNodeNameMapSize), file);
  });
}

VsKeys load_vs_keys(const std::string& named_file) {
  return load_named_or_default(named_file, "/var/cache/opensm/guid2vskey", [](const std::string& file) {
    return parse_vs_keys(read_file(file, kMaxVsKeyFileSize), file);
  });
}

Thresholds load_error_thresholds(const std::string& named_file) {
  return load_named_or_default(
      named_file, "/etc/infiniband-diags/error_thresholds", [](const std::string& file) {
        const ThresholdFile parsed = parse_thresholds(read_file(file, kMaxThresholdFileSize), file);
        for (const std::string& warning : parsed.warnings)
          fmt::print(stderr, "pmactl: {}\n", printable(warning));
        return parsed.thresholds;
      });
}

uint64_t default_m_key() {
  constexpr std::string_view kKey = "m_key=";
  uint64_t m_key = 0;
  std::ifstream config("/etc/infiniband-diags/ibdiag.conf");
  for (std::string line; std::getline(config, line);) {
    if (line.starts_with(kKey))
      m_key = parse_number(trimmed(std::string_view(line).substr(kKey.size()))).value_or(m_key);
  }
  return m_key;
}

}  // namespace pmad
