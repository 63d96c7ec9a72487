// The defaults that a site has set for infiniband-diags.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pmad {

inline constexpr size_t kMaxIbdiagConfSize = size_t{1} << 20;

struct IbdiagConf {
  std::string device;
  std::optional<uint8_t> port;
  std::optional<uint32_t> timeout_ms;  // of each attempt
  uint64_t m_key = 0;
  uint64_t sa_key = 0;
  bool may_ask_for_fdr10 = true;

  bool operator==(const IbdiagConf&) const = default;
};

// Lines with other keys are ignored, as infiniband-diags does. Throws if a value cannot be used, and names
// its line in `file`.
IbdiagConf parse_ibdiag_conf(std::string_view text, std::string_view file);

}  // namespace pmad
