// Rows of two ends and their causes, in 80 columns. A row that does not fit takes more lines.
#pragma once

#include "format/prometheus.hpp"
#include "model/report.hpp"

namespace pmad {

inline constexpr size_t kLineWidth = 80;
inline constexpr size_t kKindWidth = 12;  // the longest kind in brackets, and a space
inline constexpr size_t kWidestCell = kLineWidth - kKindWidth;
// A host list is not broken into lines, so that it can be pasted.
inline constexpr size_t kLongestHostList = 400;

struct CableRow {
  std::string kind;
  std::string port;
  std::string peer;  // empty in a row that is only a remark
  std::vector<std::string> causes;
};

// In brackets, unless it is a fault that is not known.
std::string row_kind(const Subject& subject);
// Unless it is to be `whole`, a long list of hosts is cut.
CableRow cable_row(const Report& report, const Subject& subject, bool whole);

void write_cable_rows(const std::vector<CableRow>& rows, const TextSink& sink);

}  // namespace pmad
