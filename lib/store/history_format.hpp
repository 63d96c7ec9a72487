// A port's history as a file: one JSON object, with a version.
#pragma once

#include "history/history.hpp"
#include "topology/port_label.hpp"

namespace pmad {

// Far above the longest that can be written.
inline constexpr size_t kMaxHistoryFileSize = size_t{8} << 20;

struct LabelledHistory {
  PortLabel port;
  History history;

  bool operator==(const LabelledHistory&) const = default;
};

std::string format_history(const std::string& boot_id, const LabelledHistory& stored);
// How that text begins. A sample that finds nothing new changes this part alone.
std::string format_history_times(const History& history);
// Copies that part. True if the two differed in nothing else.
bool take_times(LabelledHistory& stored, const LabelledHistory& newer);
// Empty if it is of another boot. Throws if it is damaged, or of another version.
std::optional<LabelledHistory> parse_history(const std::string& boot_id, std::string_view text);

}  // namespace pmad
