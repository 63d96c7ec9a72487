#include "store/record_modules.hpp"

namespace pmad {
namespace {

std::optional<Finding> module_fault_in(const Statement& row) {
  const auto* kind = std::ranges::find(kFindingKindNames, row.text(6));
  if (kind == kFindingKindNames.end()) return std::nullopt;
  Finding fault{.kind = static_cast<FindingKind>(kind - kFindingKindNames.begin()),
                .severity = Severity::fault,
                .counter = row.text(7),
                .dating = row.integer(12) != 0 ? Dating::undated : Dating::in_window,
                .value = row.real(8),
                .limit = row.real(9)};
  if (!row.is_null(10)) fault.lane = static_cast<uint8_t>(row.integer(10));
  if (!row.is_null(11)) fault.span = millis_in(row, 11);
  return fault;
}

}  // namespace

void read_modules(const Database& database, std::map<PortKey, RecordedPort>& ports) {
  for (auto row = database.prepare("SELECT * FROM modules ORDER BY node, number, seen"); row.next();) {
    const auto port = ports.find({static_cast<Guid>(row.integer(0)), static_cast<uint8_t>(row.integer(1))});
    if (port == ports.end()) continue;
    port->second.modules.push_back(
        {period_in(row, 2),
         {row.text(4), row.is_null(5) ? std::nullopt : std::optional(row.real(5)), module_fault_in(row)}});
  }
}

ModuleWriter::ModuleWriter(const std::map<PortKey, RecordedPort>& ports) {
  for (const auto& [key, port] : ports) {
    if (!port.modules.empty()) latest_[key].entry = port.modules.back().value;
  }
}

void ModuleWriter::write(const Database& database, const Ports& ports, Period when) {
  Statement insert = database.prepare("INSERT INTO modules VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const FabricPort& port : ports) {
    if (!port.phy) continue;
    Latest& latest = latest_[port.key()];
    if (std::exchange(latest.reading, port.phy).lock() == port.phy) continue;
    const auto entry = module_change(latest.entry ? &*latest.entry : nullptr, *port.phy);
    if (!entry) continue;
    // A rate of the increase is about all the time since the earlier reading.
    const PhyRates rates = phy_rates(*port.phy).value_or(PhyRates{});
    const WallTime since = rates.is_increase ? std::min(when.since, when.until - rates.span) : when.since;
    const Finding fault = entry->fault.value_or(Finding{});
    insert.run(raw(port.self.node->guid), port.self.port, stored(since), stored(when.until), entry->serial,
               entry->raw_ber, entry->fault ? kFindingKindNames.at(raw(fault.kind)) : std::string_view(""),
               fault.counter, fault.value, fault.limit, fault.lane,
               fault.span ? std::optional(fault.span->count()) : std::nullopt,
               fault.dating == Dating::undated);
    latest.entry = entry;
  }
}

}  // namespace pmad
