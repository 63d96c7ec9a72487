// Tables as spreadsheets save and open them.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pmad {

using CsvRow = std::vector<std::string>;

// Gives each row that is not empty, with the number that a spreadsheet shows for it. Cells are trimmed, and
// lose the apostrophe that marks text. Returns the number of a row whose quote is never closed, or else 0.
size_t read_csv(std::string_view text, char separator,
                const std::function<void(size_t, const CsvRow&)>& take);

// Other people's text as a cell. If it begins like a formula, an apostrophe goes before it.
std::string csv_cell(std::string_view text);

}  // namespace pmad
