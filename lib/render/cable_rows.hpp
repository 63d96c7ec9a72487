// Rows of two ends and their causes, in 80 columns. A row that does not fit takes more lines.
#pragma once

#include "format/prometheus.hpp"

namespace pmad {

inline constexpr size_t kLineWidth = 80;
inline constexpr size_t kKindWidth = 12;  // the longest kind in brackets, and a space
inline constexpr size_t kWidestCell = kLineWidth - kKindWidth;

struct CableRow {
  std::string kind;
  std::string port;
  std::string peer;  // empty in a row that is only a remark
  std::vector<std::string> causes;
};

void write_cable_rows(const std::vector<CableRow>& rows, const TextSink& sink);

}  // namespace pmad
