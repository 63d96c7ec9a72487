#include "record/record_reader.hpp"

#include <set>
#include <utility>

#include "record/record_faults.hpp"
#include "record/record_subjects.hpp"

namespace pmad {
namespace {

void require_intact(bool condition, const char* what) {
  if (!condition) throw SqliteError(SQLITE_CORRUPT, what);
}

constexpr std::string_view kOverlappingCounts =
    "SELECT port, counter, seen, span, count FROM counts {} seen > ?1 AND seen - span <= ?2 AND {}";

}  // namespace

RecordReader::RecordReader(const Database& database) : database_(database) {
  static_cast<TimelineFacts&>(*this) = read_fault_facts(database);
  for (auto row = database.prepare("SELECT id, name FROM counters"); row.next();)
    counter_names[row.integer(0)] = row.text(1);
  read_ports();
  read_links();
  read_modules();
  for (auto row = database.prepare("SELECT port, after, seen FROM restarts ORDER BY port, seen"); row.next();)
    ports[port_with_id(row.integer(0))].restarts.push_back(period_in(row, 1));
  for (auto row = database.prepare("SELECT after, seen, manager, lmc FROM subnet ORDER BY seen");
       row.next();) {
    subnet.push_back({period_in(row, 0),
                      {row.is_null(2) ? std::nullopt : std::optional(port_with_id(row.integer(2))),
                       static_cast<uint8_t>(row.integer(3) & 7)}});
  }
  for (auto row = database.prepare("SELECT * FROM subnet_findings ORDER BY seen"); row.next();)
    subnet_findings.push_back({period_in(row, 0), read_subnet_findings(row.text(2))});
  auto row = database.prepare(
      "SELECT since FROM planned UNION SELECT until FROM planned WHERE until < ? ORDER BY 1");
  for (row.with(kStillHolds); row.next();) plan_changes.push_back(time_in(row, 0));
}

void RecordReader::read_ports() {
  for (auto row = database_.prepare("SELECT * FROM nodes ORDER BY guid, seen"); row.next();) {
    Node node{.guid = static_cast<Guid>(row.integer(0)),
              .name = row.text(4),
              .device_id = static_cast<uint16_t>(row.integer(7)),
              .vendor_id = static_cast<uint32_t>(row.integer(6))};
    if (!row.is_null(5)) node.aliases = {row.text(5)};
    node.role = role_of(row.integer(3) != 0, row.text(row.is_null(5) ? 4 : 5), node.device_id);
    nodes[node.guid].push_back({period_in(row, 1), std::make_shared<Node>(node)});
  }
  for (auto row = database_.prepare(
           "SELECT id, node, number, guid, forgotten, entry, host, device, host_clock, seen "
           "FROM ports LEFT JOIN listed_hosts ON port = id");
       row.next();) {
    const auto guid = static_cast<Guid>(row.integer(1));
    const PortRef port =
        !row.is_null(5)
            ? read_listed_host(row, 5)
            : PortRef{nodes.contains(guid) ? nodes[guid].back().value : std::make_shared<Node>(Node{guid}),
                      static_cast<uint8_t>(row.integer(2)), static_cast<Guid>(row.integer(3))};
    by_id_[row.integer(0)] = port;
    port_ids[port] = row.integer(0);
    ports[port].forgotten = time_in(row, 4);
  }
}

PortRef RecordReader::read_listed_host(const Statement& row, int column) {
  ListedHost host{row.text(column + 1), row.text(column + 2), std::nullopt, time_in(row, column + 4)};
  if (!row.is_null(column + 3)) host.judged_until = time_in(row, column + 3);
  Node node{.name = row.text(column), .role = Role::listed, .address = Gid::parse(row.text(column))};
  return listed.emplace(PortRef{std::make_shared<Node>(std::move(node))}, std::move(host)).first->first;
}

void RecordReader::read_modules() {
  for (auto row = database_.prepare("SELECT * FROM modules ORDER BY port, seen"); row.next();)
    ports[port_with_id(row.integer(0))].modules.push_back({period_in(row, 1), {row.text(3)}});
  for (auto row = database_.prepare("SELECT * FROM measurements"); row.next();) {
    Changes<ModuleStatus>& modules = ports[port_with_id(row.integer(0))].modules;
    const auto module = std::ranges::lower_bound(modules, time_in(row, 1), {},
                                                 [](const auto& one) { return one.when.until; });
    require_intact(module != modules.end(), "a measurement has no module");
    Measurement& measured = module->value.measurements.emplace_back(Measurement{row.text(2), row.real(3)});
    if (!row.is_null(4)) measured.alarms = {row.real(4), row.real(5)};
    if (!row.is_null(6)) measured.reference = row.real(6);
    if (!row.is_null(7)) measured.lane = static_cast<uint8_t>(row.integer(7));
    if (!row.is_null(8)) measured.errors = static_cast<uint64_t>(row.integer(8));
    if (!row.is_null(9)) measured.span = millis_in(row, 9);
    measured.is_undated = row.integer(10) != 0;
  }
}

void RecordReader::read_links() {
  auto row = database_.prepare("SELECT * FROM links ORDER BY port, seen");
  // Most links have the same few texts here.
  std::map<std::string, std::vector<ExpectedRate>> decoded;
  while (row.next()) {
    require_intact(static_cast<uint64_t>(row.integer(3)) < kLinkStateNames.size() &&
                       static_cast<uint64_t>(row.integer(12)) < kUnexploredTexts.size(),
                   "a link's state is unknown");
    const auto [expected, is_new] = decoded.try_emplace(row.text(7));
    if (is_new) expected->second = decode_expected(expected->first);
    ports[port_with_id(row.integer(0))].links.push_back(
        {period_in(row, 1),
         {.state = static_cast<LinkState>(row.integer(3)),
          .rate = decode_rate(row.text(5)),
          .enabled_lanes = static_cast<uint8_t>(row.integer(6)),
          .lid = static_cast<Lid>(row.integer(8)),
          .is_reached = row.integer(11) != 0,
          .unexplored = static_cast<Unexplored>(row.integer(12)),
          .is_read = row.integer(9) != 0,
          .counts_link_downs = row.integer(13) != 0,
          .is_fec_saturated = row.integer(14) != 0,
          .saturated = static_cast<uint64_t>(row.integer(10)),
          .peer = row.is_null(4) ? std::nullopt : std::optional(port_with_id(row.integer(4))),
          .expected = expected->second}});
  }
}

const PortRef& RecordReader::port_with_id(int64_t id) const {
  const auto found = by_id_.find(id);
  require_intact(found != by_id_.end(), "a port is not listed");
  return found->second;
}

ExpectationsPtr RecordReader::plan_at(WallTime time) {
  const ptrdiff_t version = std::ranges::upper_bound(plan_changes, time) - plan_changes.begin();
  if (std::exchange(plan_version_, version) == version && plan_) return plan_;
  auto plan = std::make_shared<Expectations>();
  auto row = database_.prepare("SELECT * FROM planned WHERE since <= ?1 AND until > ?1 ORDER BY rowid");
  const auto end_in = [&](int column) {
    const Node node{static_cast<Guid>(row.integer(column)), row.text(column + 1),
                    role_of(row.integer(column + 2) != 0, "", 0)};
    return port_at({std::make_shared<Node>(node), static_cast<uint8_t>(row.integer(column + 3))}, time);
  };
  for (row.with(stored(time)); row.next();)
    plan->add({{end_in(3), end_in(7)},
               row.integer(2) != 0 ? ExpectedCable::Origin::plan : ExpectedCable::Origin::dead_link});
  return plan_ = plan;
}

void RecordReader::add_counts(Statement& rows, PortCounts& counts) const {
  std::unordered_map<int64_t, EndFacts*> of_port;  // spares most rows a search of `counts`
  while (rows.next()) {
    const auto name = counter_names.find(rows.integer(1));
    require_intact(name != counter_names.end(), "a counter is not listed");
    const auto [port, is_new] = of_port.try_emplace(rows.integer(0));
    if (is_new) port->second = &counts[port_with_id(port->first)];
    std::vector<Rise>& rises = port->second->find_or_add(name->second).rises;
    const WallTime seen = time_in(rows, 2);
    rises.insert(std::ranges::upper_bound(rises, seen, {}, &Rise::last),
                 {seen - millis_in(rows, 3), seen, static_cast<uint64_t>(rows.integer(4)), true});
  }
}

// A count is filed under the hour in which it was seen. The few that span more than a day have an index.
PortCounts RecordReader::counts(Period period, const std::vector<PortRef>& only) {
  const int64_t since = stored(period.since);
  const int64_t until = stored(period.until);
  const int64_t first_hour = hour_of(std::max(period.since, first_round()));
  const int64_t last_hour = hour_of(std::min(period.until + 24h, last_round()));
  const auto query = [&](bool is_long, std::string_view condition) {
    return database_.prepare(fmt::format(
        kOverlappingCounts,
        is_long ? "INDEXED BY long_counts WHERE span > 86400000 AND" : "WHERE span <= 86400000 AND",
        condition));
  };
  PortCounts counts;
  if (only.empty()) {
    add_counts(query(false, "hour BETWEEN ?3 AND ?4").with(since, until, first_hour, last_hour), counts);
    add_counts(query(true, "1").with(since, until), counts);
    return counts;
  }
  Statement of_hour = query(false, "hour = ?3 AND port = ?4");
  for (const PortRef& port : std::set(only.begin(), only.end())) {
    if (!port_ids.contains(port)) continue;
    const int64_t id = port_ids.at(port);
    for (int64_t hour = first_hour; hour <= last_hour; ++hour)
      add_counts(of_hour.with(since, until, hour, id), counts);
    add_counts(query(true, "port = ?3").with(since, until, id), counts);
  }
  return counts;
}

std::vector<Congestion> RecordReader::congestion(Period period) {
  std::vector<Congestion> found;
  auto row =
      database_.prepare("SELECT port, since, until, share FROM congestion WHERE until > ? AND since < ?");
  for (row.with(stored(period.since), stored(period.until)); row.next();)
    found.push_back({port_with_id(row.integer(0)), period_in(row, 1),
                     row.is_null(3) ? std::nullopt : std::optional(row.real(3))});
  return found;
}

HostFindings RecordReader::host_findings(Period period) {
  HostFindings found;
  auto row = database_.prepare(
      "SELECT port, since, until, seen, finding FROM host_findings WHERE until > ? AND since < ?");
  for (row.with(stored(period.since), stored(period.until)); row.next();) {
    HostFinding kept{read_host_finding(row.text(4)), time_in(row, 3)};
    kept.finding.lasts = row.integer(2) == kStillHolds;
    kept.finding.period = {time_in(row, 1), time_in(row, kept.finding.lasts ? 3 : 2)};
    found[port_with_id(row.integer(0))].push_back(std::move(kept));
  }
  return found;
}

Changes<std::vector<Lid>> RecordReader::reroutes(Period period) {
  Changes<std::vector<Lid>> found;
  auto row =
      database_.prepare("SELECT after, seen, lids FROM reroutes WHERE seen > ? AND after < ? ORDER BY seen");
  for (row.with(stored(period.since), stored(period.until)); row.next();) {
    found.push_back({period_in(row, 0), {}});
    const auto bytes = row.blob(2);
    for (size_t index = 0; index < bytes.size() / 2; ++index)
      found.back().value.push_back(get<Lid>(bytes, Field{0, 16}.nth(index)));
  }
  return found;
}

const Routes& RecordReader::routes_at(WallTime time) {
  const bool goes_on = routes_time_ && *routes_time_ <= time;
  auto row = database_.prepare(
      goes_on ? "SELECT switch, block, ports FROM routes WHERE since > ?2 AND since <= ?1 AND +until > ?1"
              : "SELECT switch, block, ports FROM routes WHERE until > ?1 AND +since <= ?2");
  if (!goes_on) routes_ = {};
  for (row.with(stored(time), stored(goes_on ? routes_time_.value_or(time) : time)); row.next();) {
    const auto number = static_cast<size_t>(row.integer(1));
    RouteBlock block;
    require_intact(number < kMaxRouteBlocks && row.blob(2).size() == block.size(),
                   "a forwarding table is malformed");
    std::ranges::copy(row.blob(2), block.begin());
    routes_.tables[static_cast<Guid>(row.integer(0))].set(number, block);
  }
  const SubnetStatus* settings = value_at(subnet, time);
  routes_.lmc = settings != nullptr ? settings->lmc : 0;
  routes_time_ = time;
  return routes_;
}

}  // namespace pmad
