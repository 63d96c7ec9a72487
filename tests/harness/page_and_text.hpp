// Holds the findings in a page's data against the text of the same report.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lab {

// `text` is all that the command prints, with and without --all. Returns each of its rows that no finding of
// the page says in full, and each finding that is in no row.
std::vector<std::string> disagreements(std::string_view page, std::string_view text);

}  // namespace lab
