#include "site/plan_cells.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "model/name_forms.hpp"

namespace pmad {

bool is_placeholder(std::string_view cell) {
  constexpr size_t kLongestPlaceholder = 24;
  constexpr auto kPlaceholders = std::to_array<std::string_view>(
      {"",         "—",      "–",       "tbd",          "tba",     "tbc",    "todo",  "na",      "nc",
       "none",     "null",   "nil",     "nan",          "spare",   "unused", "empty", "free",    "open",
       "reserved", "future", "unknown", "notconnected", "notused", "#na",    "#ref!", "#value!", "#name"});
  if (cell.size() > kLongestPlaceholder || cell.find_first_of("0123456789") != std::string::npos)
    return false;
  std::string word = name_key(cell);
  std::erase_if(word, [](char c) { return std::string_view(" -_.?/*()[]<>").find(c) != std::string::npos; });
  return std::ranges::count(kPlaceholders, word) > 0;
}

bool is_ditto_mark(std::string_view cell) {
  // The CSV reader strips a leading apostrophe, so a ditto mark of two arrives as one.
  constexpr auto kDittoMarks =
      std::to_array<std::string_view>({"\"", "'", "“", "”", "„", "〃", "-\"-", "ditto", "Ditto"});
  return std::ranges::count(kDittoMarks, cell) > 0;
}

}  // namespace pmad
