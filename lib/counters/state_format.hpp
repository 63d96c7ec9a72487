// The text of a state file. pmad-files(5) describes it.
#pragma once

#include <string>
#include <string_view>

#include "counters/ledger.hpp"
#include "mad/ids.hpp"

namespace pmad {

inline constexpr size_t kMaxStateFileSize = size_t{64} * 1024;

struct StateKey {
  std::string boot_id;
  Guid guid{};
  uint8_t port = 0;       // a switch's ports share one GUID
  uint64_t location = 0;  // tells devices with one GUID apart; 0 in a file of version 1

  auto operator<=>(const StateKey&) const = default;
};

struct PortTotals {
  StateKey key;
  Ledger ledger;
};

// `read_at` is when the source was last read, on the clock of this boot.
std::string format_state(const StateKey& key, const Ledger& ledger, Time read_at);
// Throws if the text is damaged.
PortTotals parse_state(std::string_view text);

}  // namespace pmad
