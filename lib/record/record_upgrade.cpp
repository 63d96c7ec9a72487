#include "record/record_upgrade.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <string_view>

#include "record/record_schema.hpp"

namespace pmad {
namespace {

// Version 1 gave a node that only a plan named a GUID from 0xffffffff00000000 on, which SQLite holds as
// negative.
constexpr std::string_view kInventedPorts =
    "(SELECT id FROM main.ports WHERE node BETWEEN -4294967296 AND -1)";

// Version 1 had one row for bit errors that went on from reading to reading. They get a second, up to their
// end.
constexpr std::string_view kOldModules = R"(WITH ends AS (
    SELECT *, coalesce(lead(after) OVER (PARTITION BY id ORDER BY seen), (SELECT max(until) FROM watched)) AS until
    FROM main.modules JOIN main.ports USING(node, number)),
  old AS (SELECT *, after AS first, seen AS last FROM ends
    UNION ALL SELECT *, seen, until FROM ends WHERE fault = 'bit_errors' AND NOT is_undated AND until > seen))";

struct NewTable {
  std::string_view name;
  std::string_view rows;  // {0} is kInventedPorts, {1} the bit of LinkDownedCounter, and {2} kOldModules
};

constexpr auto kNewTables = std::to_array<NewTable>({
    {"nodes", "SELECT *, NULL, 0, 0 FROM main.nodes WHERE guid NOT BETWEEN -4294967296 AND -1"},
    {"ports", R"(SELECT id, node, number, port_guid_in(reading), 0
      FROM main.ports LEFT JOIN main.readings ON port = id WHERE id NOT IN {0})"},
    // A port beyond a link that was down has that state, though discovery did not reach it. A link that was
    // up towards a port without a state was not explored.
    {"links",
     R"(SELECT port, after, seen, state, iif(peer IN {0}, NULL, peer), rate, enabled_lanes, expected, lid,
        is_read, saturated, state > 1 OR is_read,
        state > 1 AND peer NOT NULL AND 0 = coalesce(
          (SELECT state FROM main.links WHERE port = own.peer AND seen <= own.seen ORDER BY seen DESC LIMIT 1), 0),
        is_read AND NOT saturated & {1}, 0
      FROM main.links AS own)"},
    {"planned", R"(SELECT own.seen,
        coalesce((SELECT min(seen) FROM main.links WHERE port = own.port AND seen > own.seen), 9223372036854775807),
        0, a.node, '', 1, a.number, 0, far.name, far.is_switch, b.number
      FROM main.links AS own JOIN main.ports AS a ON a.id = own.port JOIN main.ports AS b ON b.id = own.peer
        JOIN main.nodes AS far ON far.guid = b.node AND far.seen = (SELECT max(seen) FROM main.nodes WHERE guid = b.node)
      WHERE own.peer IN {0})"},
    {"modules", "{2} SELECT id, first, last, serial FROM old"},
    // It kept a fault's value and the limit that this was beyond.
    {"measurements", R"({2} SELECT id, last, 'raw_ber', raw_ber, NULL, NULL, NULL, NULL, NULL, NULL, 0
      FROM old WHERE raw_ber NOT NULL
      UNION ALL SELECT id, last, measure, value,
        iif(fault = 'module_alarm', iif(value < bound, bound, -1e30), NULL),
        iif(fault = 'module_alarm', iif(value < bound, 1e30, bound), NULL), NULL, lane, NULL, span, is_undated
      FROM old WHERE fault != '')"},
});

// SQLite's own JSON functions round a number above 2^63.
void port_guid_in(sqlite3_context* context, int /*count*/, sqlite3_value** reading) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(*reading));
  const std::string_view list = text != nullptr ? text : "";
  uint64_t guid = 0;
  if (list.starts_with('[')) std::from_chars(list.begin() + 1, list.end(), guid);
  sqlite3_result_int64(context, static_cast<int64_t>(guid));
}

}  // namespace

void upgrade_record_1(Database& database, UpgradeInto into) {
  sqlite3_create_function(database.handle(), "port_guid_in", 1, SQLITE_UTF8, nullptr, port_guid_in, nullptr,
                          nullptr);
  const std::string_view prefix = into == UpgradeInto::memory ? "temp." : "main.new_";
  for (const auto& [name, rows] : kNewTables) {
    database.execute(fmt::format("CREATE TABLE {0}{1}{2}; INSERT INTO {0}{1} {3}", prefix, name,
                                 columns_of(name),
                                 fmt::format(fmt::runtime(rows), kInventedPorts,
                                             CounterSet().set(kLinkDowns).to_ullong(), kOldModules)));
  }
  if (into == UpgradeInto::memory) return;
  for (const auto& [name, rows] : kNewTables)
    database.execute(fmt::format("DROP TABLE IF EXISTS {0}; ALTER TABLE new_{0} RENAME TO {0}", name));
}

}  // namespace pmad
