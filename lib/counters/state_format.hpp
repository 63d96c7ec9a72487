// The text of a state file. docs/counters.md describes it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "counters/ledger.hpp"
#include "mad/ids.hpp"

namespace pmad {

inline constexpr size_t kMaxStateFileSize = size_t{16} * 1024;

struct StateKey {
  std::string boot_id;
  Guid guid{};
  uint8_t port = 0;  // a switch's ports share one GUID
};

std::string format_state(const StateKey& key, const Ledger& ledger);
// Empty for the state of another boot. Throws if the text is damaged, or another port's.
std::optional<Ledger> parse_state(const StateKey& key, std::string_view text);

}  // namespace pmad
