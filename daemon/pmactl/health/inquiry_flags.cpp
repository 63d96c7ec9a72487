#include <charconv>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "health/health_commands.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

double parse_gbps(std::string_view text) {
  double gbps = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), gbps);
  if (error != std::errc{} || end != text.end() || !(gbps > 0 && gbps <= 100'000)) {
    fail("--expect-rate takes Gb/s as a number, such as 400, not \"{}\"", text);
  }
  return gbps;
}

Thresholds read_threshold_file(const std::string& path) {
  const ThresholdFile file = parse_thresholds(read_file(path, kMaxThresholdFileSize), path);
  for (const std::string& warning : file.warnings) fmt::print(stderr, "pmactl: {}\n", printable(warning));
  return file.thresholds;
}

// -C and -P may also stand before the subcommand, as they may for any other.
std::vector<std::string> port_names(const InquiryOptions& options) {
  std::vector<std::string> names = options.ports;
  if (!options.device.empty()) names.push_back(options.device);
  if (!options.device_port) return names;
  if (names.empty()) names.emplace_back("*");
  for (std::string& name : names) {
    if (name.find('/') == std::string::npos) name += fmt::format("/{}", *options.device_port);
  }
  return names;
}

}  // namespace

Inquiry inquiry_from(const InquiryOptions& options) {
  Inquiry inquiry;
  if (options.since) inquiry.since = parse_since(*options.since, local_zone);
  if (options.until) inquiry.until = parse_since(*options.until, local_zone, "--until");
  inquiry.ports = options.target_devices;
  for (const std::string& name : options.target.empty() ? port_names(options) : std::vector<std::string>()) {
    const auto pattern = PortPattern::parse(name);
    if (!pattern) fail("-C takes {}, not \"{}\"", PortPattern::kForms, name);
    inquiry.ports.push_back(*pattern);
  }
  return inquiry;
}

Limits limits_from(const CheckOptions& options) {
  Limits limits;
  if (options.expect_rate) limits.expect_gbps = parse_gbps(*options.expect_rate);
  if (options.threshold_file) limits.thresholds = read_threshold_file(*options.threshold_file);
  suppress(options.suppressed, limits.thresholds);
  return limits;
}

}  // namespace pmad
