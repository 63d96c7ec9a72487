#include "history/port_pattern.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.hpp"

namespace pmad {
namespace {

bool glob_matches(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

// As ibstat prints it, or as sysfs does.
std::optional<uint64_t> parse_guid(std::string text) {
  if (std::erase(text, ':') > 0) return text.size() == 16 ? parse_number("0x" + text) : std::nullopt;
  return parse_number(text);
}

}  // namespace

std::optional<PortPattern> PortPattern::parse(const std::string& text) {
  PortPattern pattern;
  if (text.starts_with("0x") || text.starts_with("0X") || text.find(':') != std::string::npos) {
    const auto guid = parse_guid(text);
    if (!guid) return std::nullopt;
    pattern.guid_ = Guid{*guid};
    return pattern;
  }
  const size_t slash = text.find('/');
  pattern.device_ = text.substr(0, slash);
  if (pattern.device_.empty() || printable(text) != text ||
      text.find_first_of(" ,\"\\") != std::string::npos) {
    return std::nullopt;
  }
  if (slash == std::string::npos) return pattern;

  pattern.number_ = text.substr(slash + 1);
  if (const auto number = parse_number(pattern.number_)) {
    pattern.number_ = std::to_string(*number);
    return *number < 255 ? std::optional(pattern) : std::nullopt;
  }
  const bool is_glob = pattern.number_.find_first_of("*?[") != std::string::npos &&
                       pattern.number_.find_first_not_of("0123456789*?[]!-") == std::string::npos;
  return is_glob ? std::optional(pattern) : std::nullopt;
}

bool PortPattern::matches(const std::string& device, uint8_t number, Guid guid) const {
  if (guid_) return *guid_ == guid;
  return glob_matches(device_, device) && (number_.empty() || glob_matches(number_, std::to_string(number)));
}

std::string PortPattern::text() const {
  if (guid_) return to_string(*guid_);
  return number_.empty() ? device_ : device_ + "/" + number_;
}

}  // namespace pmad
