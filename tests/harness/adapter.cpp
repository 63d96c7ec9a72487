#include "harness/adapter.hpp"

#include <fstream>
#include <stdexcept>

#include "harness/fabric.hpp"

namespace lab {
namespace {

bool wire_accepts(const std::string& line) {
  return static_cast<bool>(std::ofstream("/proc/softib") << line << std::flush);
}

}  // namespace

Adapter::Adapter(std::string device, const std::vector<std::string>& settings) : device_(std::move(device)) {
  wire(device_, "present", 0);
  for (const std::string& setting : settings) {
    if (wire_accepts(device_ + (setting.starts_with('/') ? "" : " ") + setting)) continue;
    wire(device_, "defaults", 1);
    throw std::runtime_error("the wire refused: " + setting);
  }
  wire(device_, "present", 1);
}

Adapter::~Adapter() {
  if (!wire_accepts(device_ + " defaults 1")) std::fputs("an adapter was not restored\n", stderr);
}

}  // namespace lab
