// The table of configuration keys: each one's name, scope and allowed values, and how to read and show it.
#pragma once

#include <toml++/toml.h>

#include <array>
#include <functional>
#include <span>

#include "config/settings.hpp"

namespace pmad {

inline constexpr std::array<std::string_view, 7> kLogLevels{"trace", "debug",    "info", "warning",
                                                            "error", "critical", "off"};

enum class Scope : uint8_t { daemon, port };

struct Key {
  std::string_view name;
  Scope scope;
  std::string allowed;
  std::function<bool(const toml::node&, Settings&)> read;  // false if the value is not allowed
  std::function<std::string(const Settings&)> show;        // as TOML
  std::function<void(const Settings& from, Settings& to)> copy;
};

std::span<const Key> keys();
const Key* find_key(std::string_view name);
// "warn" is the same level as "warning", in any case.
std::optional<std::string> parse_log_level(std::string text);

}  // namespace pmad
