#pragma once

#include <optional>
#include <string>

#include "mad/ids.hpp"

namespace pmad {

// A device, DEVICE/N, either with wildcards, or a port GUID.
class PortPattern {
 public:
  static constexpr std::string_view kForms = "a device, DEVICE/N, a glob or a port GUID";

  static std::optional<PortPattern> parse(const std::string& text);

  bool matches(const std::string& device, uint8_t number, Guid guid) const;
  // Takes a PortInfo. It is a template because this layer cannot include that type.
  bool matches(const auto& port) const { return matches(port.id.device, port.id.number, port.guid); }

  std::string text() const;
  bool operator==(const PortPattern&) const = default;

 private:
  std::optional<Guid> guid_;
  std::string device_;
  std::string number_;  // empty for every port
};

}  // namespace pmad
