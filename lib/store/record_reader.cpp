#include "store/record_reader.hpp"
#include "store/record_modules.hpp"

namespace pmad {
namespace {

void require_intact(bool condition, const char* what) {
  if (!condition) throw SqliteError(SQLITE_CORRUPT, what);
}

constexpr std::string_view kOverlappingCounts =
    "SELECT port, counter, seen, span, count FROM counts {} seen > ?1 AND seen - span <= ?2 AND {}";

}  // namespace

RecordReader::RecordReader(const Database& database) : database_(database) {
  for (auto row = database.prepare("SELECT since, until, longest_gap FROM watched ORDER BY since");
       row.next();) {
    watched.push_back(period_in(row, 0));
    longest_gap = millis_in(row, 2);
  }
  for (auto row = database.prepare("SELECT id, name FROM counters"); row.next();)
    counter_names[row.integer(0)] = row.text(1);
  read_ports();
  read_links();
  read_modules(database, ports);
  for (auto row = database.prepare("SELECT port, after, seen FROM restarts ORDER BY port, seen"); row.next();)
    ports[key_of(row.integer(0))].restarts.push_back(period_in(row, 1));
  for (auto row = database.prepare("SELECT after, seen, manager, lmc FROM subnet ORDER BY seen");
       row.next();) {
    subnet.push_back({period_in(row, 0),
                      {row.is_null(2) ? std::nullopt : std::optional(key_of(row.integer(2))),
                       static_cast<uint8_t>(row.integer(3) & 7)}});
  }
  for (auto row = database.prepare("SELECT seen FROM reroutes UNION SELECT seen FROM links ORDER BY 1");
       row.next();)
    epochs.push_back(time_in(row, 0));
}

void RecordReader::read_ports() {
  for (auto row =
           database_.prepare("SELECT guid, after, seen, is_switch, name FROM nodes ORDER BY guid, seen");
       row.next();) {
    RecordedNode& node = nodes[static_cast<Guid>(row.integer(0))];
    node.is_switch = row.integer(3) != 0;
    node.names.push_back({period_in(row, 1), row.text(4)});
  }
  for (auto row = database_.prepare("SELECT id, node, number FROM ports"); row.next();) {
    const PortKey key{static_cast<Guid>(row.integer(1)), static_cast<uint8_t>(row.integer(2))};
    keys_[row.integer(0)] = key;
    port_ids[key] = row.integer(0);
    ports[key];
    nodes[key.first];
  }
}

void RecordReader::read_links() {
  auto row = database_.prepare(
      "SELECT port, after, seen, state, peer, rate, enabled_lanes, expected, lid, is_read, saturated FROM "
      "links "
      "ORDER BY port, seen");
  // Most links have the same few texts here.
  std::map<std::string, std::vector<ExpectedRate>> decoded;
  while (row.next()) {
    require_intact(static_cast<uint64_t>(row.integer(3)) < kLinkStateNames.size(),
                   "a link's state is unknown");
    const auto [expected, is_new] = decoded.try_emplace(row.text(7));
    if (is_new) expected->second = decode_expected(expected->first);
    ports[key_of(row.integer(0))].changes.push_back(
        {period_in(row, 1),
         {.state = static_cast<LinkState>(row.integer(3)),
          .peer = row.is_null(4) ? std::nullopt : std::optional(key_of(row.integer(4))),
          .rate = decode_rate(row.text(5)),
          .enabled_lanes = static_cast<uint8_t>(row.integer(6)),
          .expected = expected->second,
          .lid = static_cast<Lid>(row.integer(8)),
          .is_read = row.integer(9) != 0,
          .saturated = static_cast<uint64_t>(row.integer(10))}});
  }
}

PortKey RecordReader::key_of(int64_t port_id) const {
  const auto found = keys_.find(port_id);
  require_intact(found != keys_.end(), "a port is not listed");
  return found->second;
}

void RecordReader::add_counts(Statement& rows, RecordedCounts& counts) const {
  while (rows.next()) {
    const auto name = counter_names.find(rows.integer(1));
    require_intact(name != counter_names.end(), "a counter is not listed");
    std::vector<CounterFacts>& counters = counts[key_of(rows.integer(0))];
    auto counter = std::ranges::find(counters, name->second, &CounterFacts::name);
    if (counter == counters.end()) counter = counters.insert(counter, {name->second});
    const WallTime seen = time_in(rows, 2);
    const auto place = std::ranges::upper_bound(counter->rises, seen, {}, &Rise::last);
    counter->rises.insert(place,
                          {seen - millis_in(rows, 3), seen, static_cast<uint64_t>(rows.integer(4)), true});
  }
}

// A count is filed under the hour in which it was seen. The few that span more than a day have an index.
RecordedCounts RecordReader::counts(Period period, const std::vector<PortKey>& only) {
  const int64_t since = stored(period.since);
  const int64_t until = stored(period.until);
  const int64_t first_hour = hour_of(std::max(period.since, watched.front().since));
  const int64_t last_hour = hour_of(std::min(period.until + 24h, watched.back().until));
  const auto query = [&](bool is_long, std::string_view condition) {
    return database_.prepare(fmt::format(
        kOverlappingCounts,
        is_long ? "INDEXED BY long_counts WHERE span > 86400000 AND" : "WHERE span <= 86400000 AND",
        condition));
  };
  RecordedCounts counts;
  if (only.empty()) {
    add_counts(query(false, "hour BETWEEN ?3 AND ?4").with(since, until, first_hour, last_hour), counts);
    add_counts(query(true, "1").with(since, until), counts);
    return counts;
  }
  Statement of_hour = query(false, "hour = ?3 AND port = ?4");
  for (const PortKey& port : std::set(only.begin(), only.end())) {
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
    found.push_back({key_of(row.integer(0)), period_in(row, 1),
                     row.is_null(3) ? std::nullopt : std::optional(row.real(3))});
  return found;
}

std::vector<Dated<std::vector<Lid>>> RecordReader::reroutes(Period period) {
  std::vector<Dated<std::vector<Lid>>> found;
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
  const RecordedSubnet* settings = value_at(subnet, time);
  routes_.lmc = settings != nullptr ? settings->lmc : 0;
  routes_time_ = time;
  return routes_;
}

}  // namespace pmad
