#include "format/table.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace pmad {

void Table::add(std::vector<std::string> row) {
  for (std::string& cell : row) cell = printable(cell);
  row.resize(alignment_.size());
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  std::vector<size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line = indent_;
    for (size_t column = 0; column < row.size(); ++column) {
      line += fmt::format(fmt::runtime(alignment_[column] == 'r' ? "{:>{}}  " : "{:<{}}  "), row[column],
                          widths[column]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace pmad
