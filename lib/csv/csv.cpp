#include "csv/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace pmad {
namespace {

constexpr size_t kCsvBlock = size_t{64} << 10;
constexpr size_t kMostColumns = 16384;  // as in Excel
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

std::string_view cell_text(std::string_view cell) {
  for (size_t size = 0; size != cell.size();) {
    size = cell.size();
    cell = trimmed(cell);
    if (cell.starts_with(kNoBreakSpace)) cell.remove_prefix(kNoBreakSpace.size());
    if (cell.ends_with(kNoBreakSpace)) cell.remove_suffix(kNoBreakSpace.size());
  }
  return cell.starts_with('\'') ? cell.substr(1) : cell;
}

// Rows wait here until libcsv has returned, because an exception must not pass through it.
struct CsvRows {
  static void add_cell(void* text, size_t size, void* self) {
    CsvRow& row = static_cast<CsvRows*>(self)->current;
    if (row.size() < kMostColumns) row.emplace_back(cell_text({static_cast<const char*>(text), size}));
  }

  static void end_row(int ending, void* self) {
    auto& rows = *static_cast<CsvRows*>(self);
    if (std::exchange(rows.last_ending, ending) == '\r' && ending == '\n' && rows.current.empty()) return;
    ++rows.count;
    if (!std::ranges::all_of(rows.current, &std::string::empty))
      rows.done.emplace_back(rows.count, rows.current);
    rows.current.clear();
  }

  CsvRow current;
  std::vector<std::pair<size_t, CsvRow>> done;
  size_t count = 0;
  int last_ending = 0;
};

}  // namespace

size_t read_csv(std::string_view text, char separator,
                const std::function<void(size_t, const CsvRow&)>& take) {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_space_func(&parser, [](unsigned char c) { return static_cast<int>(c == ' '); });
  csv_set_blk_size(&parser, kCsvBlock);

  CsvRows rows;
  const auto hand_over = [&] {
    for (const auto& [number, row] : std::exchange(rows.done, {})) take(number, row);
  };
  for (size_t start = 0; start < text.size(); start += kCsvBlock) {
    const std::string_view block = text.substr(start, kCsvBlock);
    if (csv_parse(&parser, block.data(), block.size(), CsvRows::add_cell, CsvRows::end_row, &rows) !=
        block.size())
      fail("{}", csv_strerror(csv_error(&parser)));
    hand_over();
  }
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  if (csv_fini(&parser, CsvRows::add_cell, CsvRows::end_row, &rows) != 0) return rows.count + 1;
  hand_over();
  return 0;
}

std::string csv_cell(std::string_view text) {
  text = trimmed(text);
  std::string plain = text.find_first_of("=+-@'") == 0 ? "'" : "";
  plain += printable(text);
  if (plain.find_first_of("\",;") == std::string::npos) return plain;
  std::string cell((2 * plain.size()) + 2, '\0');
  cell.resize(csv_write(cell.data(), cell.size(), plain.data(), plain.size()));
  return cell;
}

}  // namespace pmad
