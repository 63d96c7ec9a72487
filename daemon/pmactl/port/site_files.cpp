#include "port/site_files.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "os/files.hpp"
#include "port/key_reader.hpp"

namespace pmad {
namespace {

constexpr size_t kMaxNodeNameMapSize = size_t{64} << 20;

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "pmactl: {}\n", printable(warning));
}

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
    NodeNameFile parsed = parse_node_names(read_file(file, kMaxNodeNameMapSize), file);
    print_warnings(parsed.warnings);
    return std::move(parsed.names);
  });
}

VsKeys load_vs_keys(const std::string& named_file) {
  const std::string cached = in_opensm_cache("guid2vskey");
  if (named_file.empty() && eaccess(cached.c_str(), R_OK) != 0) return {};
  return load_named_or_default(named_file, cached.c_str(), [](const std::string& file) {
    return parse_keys(read_file(file, kMaxKeyFileSize), file);
  });
}

Thresholds load_error_thresholds(const std::string& named_file) {
  return load_named_or_default(
      named_file, "/etc/infiniband-diags/error_thresholds", [](const std::string& file) {
        const ThresholdFile parsed = parse_thresholds(read_file(file, kMaxThresholdFileSize), file);
        print_warnings(parsed.warnings);
        return parsed.thresholds;
      });
}

IbdiagConf load_ibdiag_conf(const std::string& named_file) {
  const std::string file = named_file.empty() ? "/etc/infiniband-diags/ibdiag.conf" : named_file;
  if (named_file.empty() && eaccess(file.c_str(), R_OK) != 0) {
    // A file with keys may be for root alone, and stock programs go on without it too.
    if (errno != ENOENT) fmt::print(stderr, "pmactl: going on without {}: {}\n", file, error_text());
    return {};
  }
  return parse_ibdiag_conf(read_file(file, kMaxIbdiagConfSize), file);
}

TargetOptions with_defaults(TargetOptions options, const IbdiagConf& conf) {
  if (options.device.empty()) options.device = conf.device;
  if (!options.device_port) options.device_port = conf.port;
  if (!options.timeout_ms && conf.timeout_ms) options.timeout_ms = *conf.timeout_ms * Requester::kAttempts;
  return options;
}

}  // namespace pmad
