// Finds the columns of a table of cables by their headings.
#pragma once

#include <array>
#include <optional>

#include "csv/csv.hpp"

namespace pmad {

using Column = std::optional<size_t>;

struct EndColumns {
  Column node;
  Column guid;
  Column adapter;
  Column port;
  Column type;  // NetBox's kind of termination
};

struct PlanColumns {
  std::array<EndColumns, 2> ends;
  Column rate;
  Column width;
  Column status;
};

// Empty unless the row names two ends and a port. Throws if it does, and is ambiguous.
std::optional<PlanColumns> find_plan_columns(const CsvRow& headings);

}  // namespace pmad
