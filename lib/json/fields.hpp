// Strict reading of JSON from a file or a socket: nlohmann's own conversions check no range.
#pragma once

#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/time.hpp"
#include "json/json.hpp"

namespace pmad {

// Sums and differences of times up to this stay within 64 bits of nanoseconds.
inline constexpr Duration kLongestUptime = 24h * 365 * 70;

inline Json parse_shallow(std::string_view text) {
  // Copying and printing JSON recurse, so depth has a limit.
  const auto shallow = [](int depth, Json::parse_event_t, const Json&) { return depth < 16; };
  Json object = Json::parse(text, shallow, false);
  if (!object.is_object()) fail("not a JSON object");
  return object;
}

inline uint64_t read_count(const Json& value, uint64_t most = UINT64_MAX) {
  if (!value.is_number_integer() || (!value.is_number_unsigned() && value < 0) ||
      value.get<uint64_t>() > most) {
    fail("expected a whole number from 0 to {}", most);
  }
  return value.get<uint64_t>();
}

inline Json time_json(Time time) { return time.time_since_epoch().count(); }
inline Time read_time(const Json& value) { return Time{Duration(read_count(value, kLongestUptime.count()))}; }

// The enumerator whose row in `table` has this name.
template <typename Enum, typename NameOf = std::identity>
Enum read_name(const Json& value, const auto& table, NameOf name_of = {}) {
  const auto found = std::ranges::find(table, value.get<std::string>(), name_of);
  if (found == table.end()) fail("unknown name {}", to_text(value).substr(0, 40));
  return static_cast<Enum>(found - table.begin());
}

template <typename Value, typename Write = std::identity>
Json or_null(const std::optional<Value>& value, Write write = {}) {
  return value ? Json(write(*value)) : Json();
}

template <typename Read>
auto unless_null(const Json& value, Read read) {
  return value.is_null() ? std::nullopt : std::optional(read(value));
}

inline std::optional<uint64_t> read_count_or_null(const Json& value) {
  return unless_null(value, [](const Json& count) { return read_count(count); });
}

// Runs `read`, and turns nlohmann's exceptions into ours.
auto reading(std::string_view what, const auto& read) {
  try {
    return read();
  } catch (const std::exception& error) {
    fail("{}: {}", what, error.what());
  }
}

}  // namespace pmad
