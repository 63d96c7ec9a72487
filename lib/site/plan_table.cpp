// A table with a row for each cable, from a spreadsheet, NetBox or `sweep --csv`.
#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model/name_forms.hpp"
#include "site/cabling_plan.hpp"
#include "site/plan_headings.hpp"

namespace pmad {
namespace {

constexpr size_t kRoomForHeadings = size_t{64} << 10;

struct TableLayout {
  char separator = ',';
  size_t heading_row = 0;
  CsvRow headings;
  PlanColumns columns;
};

// The separator is the one that makes headings of a row.
TableLayout find_layout(std::string_view text, const std::string& file) {
  std::optional<TableLayout> layout;
  for (const char separator : {',', ';', '\t', '|'}) {
    read_csv(text.substr(0, kRoomForHeadings), separator, [&](size_t number, const CsvRow& row) {
      try {
        const auto columns = layout || row.size() < 3 ? std::nullopt : find_plan_columns(row);
        if (columns) layout = TableLayout{separator, number, row, *columns};
      } catch (const std::runtime_error& error) {
        fail("{}:{}: {}", file, number, error.what());
      }
    });
    if (layout) return *layout;
  }
  fail(
      "{}: expected the output of ibnetdiscover, or a table whose headings name both ends of a cable, such "
      "as "
      "Node A, Port A, Node B, Port B",
      file);
}

// "" for a cell that is missing, or that people fill with a mark for nothing.
std::string_view cell_at(const CsvRow& row, Column column) {
  if (!column || *column >= row.size()) return {};
  const std::string& cell = row[*column];
  return cell == "-" || cell == "—" || cell == "–" || (cell.size() == 3 && name_key(cell) == "n/a")
             ? std::string_view()
             : cell;
}

std::optional<Guid> guid_in(std::string_view cell) {
  if (cell.empty()) return std::nullopt;
  std::string digits = name_key(cell);
  std::erase(digits, ':');
  const bool is_whole = digits.starts_with("0x") || digits.size() == 16;
  const auto number = parse_number(digits.starts_with("0x") ? digits : "0x" + digits);
  if (!is_whole || !number)
    fail("\"{}\" is no GUID, such as 0x0002c90300a1b2c0", printable(cell.substr(0, 40)));
  return Guid{*number};
}

// An export of a site's cables has those for power, consoles and Ethernet too.
bool is_other_cable(const CsvRow& row, const EndColumns& end) {
  const std::string type = name_key(cell_at(row, end.type));
  const std::string port = name_key(cell_at(row, end.port));
  constexpr auto kOtherPorts = std::to_array<std::string_view>(
      {"eth", "eno", "ens", "enp", "mgmt", "bmc", "ipmi", "idrac", "ilo", "psu", "power", "console"});
  return type.find("power") != std::string::npos || type.find("console") != std::string::npos ||
         std::ranges::any_of(kOtherPorts, [&](std::string_view start) { return port.starts_with(start); });
}

bool is_total(const CsvRow& row) {
  const std::string first = name_key(row.front());
  return first == "total" || first == "total:" || first == "totals" || first == "sum";
}

class TableReader {
 public:
  TableReader(const PlanColumns& columns, PlanBuilder& builder) : columns_(columns), builder_(builder) {}

  void add(size_t number, const CsvRow& row) {
    const auto is_blank = [&](const EndColumns& end) {
      return std::ranges::all_of(std::array{end.node, end.guid, end.adapter, end.port},
                                 [&](Column column) { return cell_at(row, column).empty(); });
    };
    // A row with one end is a spare port or a remark.
    if (std::ranges::any_of(columns_.ends, is_blank) || is_total(row)) return;
    if (name_key(cell_at(row, columns_.status)).starts_with("decommission")) return;
    if (std::ranges::any_of(columns_.ends, [&](const EndColumns& end) { return is_other_cable(row, end); })) {
      ++builder_.plan.other_cables;
      return;
    }
    PlannedCable cable{{end_in(row, columns_.ends[0]), end_in(row, columns_.ends[1])}, rate_in(row), number};
    if (cable.ends[0].port.empty() && cable.ends[1].port.empty()) fail("neither end of the cable has a port");
    builder_.add_cable(std::move(cable));
  }

 private:
  PlannedEnd end_in(const CsvRow& row, const EndColumns& end) {
    const PlannedNode node{std::string(cell_at(row, end.node)), guid_in(cell_at(row, end.guid))};
    const std::string_view adapter = cell_at(row, end.adapter);
    const std::string_view port = cell_at(row, end.port);
    if (node.name.empty() && !node.guid) {
      fail("port {} has no node; fill the cell in, also where cells were merged",
           printable((port.empty() ? adapter : port).substr(0, 40)));
    }
    if (std::ranges::any_of(port, [](char c) { return c < ' ' || c > '~'; }))
      fail("\"{}\" is no port; write it in ASCII, such as 3 or mlx5_0", printable(port.substr(0, 40)));
    const std::string type = name_key(cell_at(row, end.type));
    if (type.find("front") != std::string::npos || type.find("rear") != std::string::npos) {
      fail("the cable ends at the patch panel {}; export the connections between interfaces instead",
           printable(node.name.substr(0, 80)));
    }
    return {builder_.add_node(node),
            fmt::format("{}{}{}", adapter, adapter.empty() || port.empty() ? "" : "/", port)};
  }

  std::optional<PlannedRate> rate_in(const CsvRow& row) const {
    const std::string_view speed = cell_at(row, columns_.rate);
    if (speed.empty()) return std::nullopt;
    std::string width = name_key(cell_at(row, columns_.width));
    std::erase(width, 'x');
    auto rate = width.empty() ? std::nullopt : PlannedRate::parse(fmt::format("{}x{}", width, speed));
    if (!rate) rate = PlannedRate::parse(speed);
    if (!rate) fail("\"{}\" is no rate, such as 4X HDR, HDR100 or 200 Gb/s", printable(speed.substr(0, 40)));
    return rate;
  }

  const PlanColumns& columns_;
  PlanBuilder& builder_;
};

}  // namespace

void read_table_plan(std::string_view text, PlanBuilder& builder) {
  const std::string& file = builder.plan.file;
  const TableLayout layout = find_layout(text, file);
  TableReader reader(layout.columns, builder);
  const size_t open_quote = read_csv(text, layout.separator, [&](size_t number, const CsvRow& row) {
    try {
      if (number > layout.heading_row && row != layout.headings) reader.add(number, row);
    } catch (const std::runtime_error& error) {
      fail("{}:{}: {}", file, number, error.what());
    }
  });
  if (open_quote != 0) fail("{}:{}: a quote is never closed", file, open_quote);
}

}  // namespace pmad
