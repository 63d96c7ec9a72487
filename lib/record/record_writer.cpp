#include "record/record_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "record/record_comments.hpp"
#include "record/record_faults.hpp"
#include "record/record_redating.hpp"
#include "record/record_subjects.hpp"

namespace pmad {
namespace {

template <typename Value>
std::span<const Dated<Value>> unwritten(const Changes<Value>& changes, const LiveTimeline& timeline) {
  return {std::ranges::upper_bound(changes, timeline.stored_until, {},
                                   [](const auto& one) { return one.when.until; }),
          changes.end()};
}

bool has_cable(const Expectations& plan, const ExpectedCable& cable) {
  const ExpectedCable* same = plan.cable_between(cable.ends[0], cable.ends[1]);
  return same != nullptr && same->ends == cable.ends && same->origin == cable.origin;
}

}  // namespace

RecordWriter::RecordWriter(const std::string& file, RecordLimits limits)
    : database_(open_record_to_write(file, Upgrade::yes)), limits_(limits) {
  database_.execute(
      fmt::format("PRAGMA max_page_count={}",
                  limits.bytes / static_cast<uint64_t>(database_.integer_of("PRAGMA page_size"))));
  load();
}

void RecordWriter::write(LiveTimeline& timeline, const std::vector<PortRef>& forgotten, bool is_last_round) {
  if (is_stale_) load();
  is_stale_ = true;
  database_.in_transaction([&] {
    for (const ClockCorrection& correction : timeline.unstored_corrections)
      correct_record(database_, correction);
    write_watched(timeline);
    write_nodes(timeline);
    write_links(timeline);
    write_hosts(timeline);
    write_modules(timeline);
    write_counts(timeline);
    write_readings(timeline, is_last_round);
    write_plans(timeline);
    write_faults(database_, timeline);
    for (const Comment& comment : timeline.stored_until == WallTime() ? timeline.comments : Comments())
      write_comment(database_, comment);
    write_routes(timeline.latest->routes,
                 {std::max(timeline.stored_until, timeline.first_round() - 1ms), timeline.last_round()});
    for (const PortRef& port : forgotten)
      database_.prepare("DELETE FROM to_forget WHERE port = ?").run(stored_port(port).id);
  });
  is_stale_ = std::ranges::any_of(timeline.unstored_corrections, [](const ClockCorrection& correction) {
    return correction.redating.by != 0ms;
  });
}

bool RecordWriter::empty_log(Millis wait_for_readers) {
  sqlite3* handle = database_.handle();
  sqlite3_busy_timeout(handle, static_cast<int>(wait_for_readers.count()));
  const int result = sqlite3_wal_checkpoint_v2(handle, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_timeout(handle, kBusyTimeoutMs);
  return result == SQLITE_OK;
}

RecordWriter::StoredPort& RecordWriter::stored_port(const PortRef& port) {
  const auto [entry, is_new] = ports_.try_emplace(port);
  if (is_new) {
    database_.prepare("INSERT INTO ports(node, number, guid) VALUES(?, ?, ?)")
        .run(raw(port.node->guid), port.port, raw(port.guid));
    entry->second.id = sqlite3_last_insert_rowid(database_.handle());
  }
  return entry->second;
}

std::optional<int64_t> RecordWriter::id_or_null(const std::optional<PortRef>& port) {
  if (!port) return std::nullopt;
  return stored_port(*port).id;
}

// Upkeep may have removed the start of the current stretch from the file.
void RecordWriter::write_watched(const LiveTimeline& timeline) {
  for (const Period& stretch : timeline.watched) {
    if (stretch.until <= timeline.stored_until) continue;
    database_
        .prepare(stretch.since <= timeline.stored_until ? "UPDATE watched SET until = ?2, longest_gap = ?3 "
                                                          "WHERE since = (SELECT max(since) FROM watched)"
                                                        : "INSERT INTO watched VALUES(?1, ?2, ?3)")
        .run(stored(stretch.since), stored(stretch.until), timeline.longest_gap.count());
  }
}

void RecordWriter::write_nodes(const LiveTimeline& timeline) {
  Statement add = database_.prepare("INSERT OR REPLACE INTO nodes VALUES(?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& [guid, changes] : timeline.nodes) {
    for (const auto& [when, node] : unwritten(changes, timeline)) {
      const auto description =
          node->aliases.empty() ? std::nullopt : std::optional<std::string_view>(node->aliases.front());
      add.run(raw(guid), stored(when.since), stored(when.until), node->is_switch(), node->name, description,
              node->vendor_id, node->device_id);
    }
  }
  for (const auto& [when, subnet] : unwritten(timeline.subnet, timeline)) {
    database_.prepare("INSERT INTO subnet VALUES(?, ?, ?, ?)")
        .run(stored(when.since), stored(when.until), id_or_null(subnet.manager), subnet.lmc);
  }
  for (const auto& [when, findings] : unwritten(timeline.subnet_findings, timeline)) {
    database_.prepare("INSERT INTO subnet_findings VALUES(?, ?, ?)")
        .run(stored(when.since), stored(when.until), stored_subnet_findings(findings));
  }
}

void RecordWriter::write_links(const LiveTimeline& timeline) {
  Statement add_link =
      database_.prepare("INSERT INTO links VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  Statement add_restart = database_.prepare("INSERT OR IGNORE INTO restarts VALUES(?, ?, ?)");
  for (const auto& [port, past] : timeline.ports) {
    for (const auto& [when, link] : unwritten(past.links, timeline)) {
      const int64_t id = stored_port(port).id;
      add_link.run(id, stored(when.since), stored(when.until), raw(link.state), id_or_null(link.peer),
                   link.rate ? link.rate->name() : "", link.enabled_lanes, encode_expected(link.expected),
                   raw(link.lid), link.is_read, link.saturated.to_ullong(), link.is_reached,
                   raw(link.unexplored), link.counts_link_downs, link.is_fec_saturated);
    }
    for (const Period& restart : past.restarts) {
      if (restart.until > timeline.stored_until)
        add_restart.run(stored_port(port).id, stored(restart.since), stored(restart.until));
    }
    if (past.forgotten >= timeline.stored_until && past.forgotten != WallTime())
      database_.prepare("UPDATE ports SET forgotten = ? WHERE id = ?")
          .run(stored(past.forgotten), stored_port(port).id);
  }
}

void RecordWriter::write_hosts(const LiveTimeline& timeline) {
  if (timeline.listed.empty()) return;
  Statement save = database_.prepare("REPLACE INTO listed_hosts VALUES(?, ?, ?, ?, ?, ?)");
  for (const auto& [entry, host] : timeline.listed) {
    save.run(stored_port(entry).id, entry.node->name, host.host, host.port,
             host.judged_until ? std::optional(stored(*host.judged_until)) : std::nullopt,
             stored(host.heard));
  }
  Statement end = database_.prepare("DELETE FROM host_findings WHERE until = ? AND port = ?");
  Statement add = database_.prepare("REPLACE INTO host_findings VALUES(?, ?, ?, ?, ?)");
  for (const auto& [entry, findings] : timeline.of_hosts) {
    const auto is_new = [&](const HostFinding& one) { return one.changed > timeline.stored_until; };
    if (std::ranges::none_of(findings, is_new)) continue;
    end.run(kStillHolds, stored_port(entry).id);
    for (const HostFinding& one : findings) {
      if (!is_new(one) && !one.finding.lasts) continue;
      const Period when = one.finding.period.value_or(Period{});
      add.run(one.finding.lasts ? kStillHolds : stored(when.until), stored_port(entry).id, stored(when.since),
              stored_host_finding(one.finding), stored(one.changed));
    }
  }
}

void RecordWriter::write_modules(const LiveTimeline& timeline) {
  Statement add_module = database_.prepare("INSERT INTO modules VALUES(?, ?, ?, ?)");
  Statement add = database_.prepare("INSERT INTO measurements VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& [port, past] : timeline.ports) {
    for (const auto& [when, module] : unwritten(past.modules, timeline)) {
      const int64_t id = stored_port(port).id;
      add_module.run(id, stored(when.since), stored(when.until), module.serial);
      for (const auto& [measure, value, alarms, reference, lane, errors, span, is_undated] :
           module.measurements) {
        add.run(id, stored(when.until), measure, value, alarms ? std::optional(alarms->low) : std::nullopt,
                alarms ? std::optional(alarms->high) : std::nullopt, reference, lane, errors,
                span ? std::optional(span->count()) : std::nullopt, is_undated);
      }
    }
  }
}

// Waiting grows on every busy port, so the record has only the times of congestion.
void RecordWriter::write_counts(const LiveTimeline& timeline) {
  Statement add = database_.prepare(
      "INSERT INTO counts VALUES(?, ?, ?, ?, ?, ?) ON CONFLICT(hour, port, counter, seen) DO UPDATE SET "
      "count = count + excluded.count");
  const auto id_of = [&](const std::string& counter) {
    if (const auto known = counter_ids_.find(counter); known != counter_ids_.end()) return known->second;
    database_.prepare("INSERT INTO counters(name) VALUES(?)").run(counter);
    return counter_ids_[counter] = sqlite3_last_insert_rowid(database_.handle());
  };
  for (const auto& [port, counted] : timeline.counting) {
    for (const CounterFacts& counter : counted.counts.counters) {
      for (const Rise& rise : counter.rises) {
        if (rise.last <= timeline.stored_until || counter.name == kCounters[kXmitWait].name) continue;
        add.run(hour_of(rise.last), stored_port(port).id, id_of(counter.name), stored(rise.last),
                (rise.last - rise.first).count(), rise.count);
      }
    }
  }
  Statement go_on = database_.prepare(
      "UPDATE congestion SET until = ?3, share = max(share, ?4) WHERE port = ?1 AND until = ?2");
  Statement begin = database_.prepare("INSERT INTO congestion VALUES(?, ?, ?, ?)");
  for (const auto& [port, when, share] : timeline.congested) {
    go_on.run(stored_port(port).id, stored(when.since), stored(when.until), share);
    if (sqlite3_changes(database_.handle()) == 0)
      begin.run(stored_port(port).id, stored(when.since), stored(when.until), share);
  }
}

void RecordWriter::write_readings(const LiveTimeline& timeline, bool is_last_round) {
  Statement save = database_.prepare("INSERT OR REPLACE INTO readings VALUES(?, ?)");
  const Instant now{timeline.latest->taken.time, timeline.last_round()};
  WallTime began = now.wall;
  for (const Port& port : timeline.latest->ports) {
    const PortCounting& counted = timeline.counting.at(port.self);
    if (port.error.empty()) began = std::min(began, counted.read_at);
    StoredPort& known = stored_port(port.self);
    if (known.reading && !known.reading->is_outdated_by(counted, port, is_last_round)) continue;
    save.run(known.id, known.reading.emplace(SavedReading::of(counted, port, is_last_round, now)).encode());
  }
  database_.prepare("UPDATE progress SET reading_began = ?").run(stored(began));
}

void RecordWriter::write_plans(const LiveTimeline& timeline) {
  // The first end of a row is its key. A node without a GUID is known by its name.
  Statement end = database_.prepare(
      "UPDATE planned SET until = ? "
      "WHERE until = ? AND node_a = ?3 AND port_a = ? AND (?3 != 0 OR name_a = ?)");
  Statement add = database_.prepare("INSERT INTO planned VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (size_t version = 0; version < timeline.plans.size(); ++version) {
    const int64_t time = stored(timeline.plan_changes[version]);
    if (time <= stored(timeline.stored_until)) continue;
    const ExpectationsPtr before = std::exchange(plan_, timeline.plans[version]);
    for (const ExpectedCable& cable : before->cables()) {
      const PortRef& a = cable.ends[0];
      if (!has_cable(*plan_, cable)) end.run(time, kStillHolds, raw(a.node->guid), a.port, a.node->name);
    }
    for (const ExpectedCable& cable : plan_->cables()) {
      const auto& [a, b] = cable.ends;
      if (has_cable(*before, cable)) continue;
      add.run(time, kStillHolds, cable.origin == ExpectedCable::Origin::plan, raw(a.node->guid), a.node->name,
              a.node->is_switch(), a.port, raw(b.node->guid), b.node->name, b.node->is_switch(), b.port);
    }
  }
}

void RecordWriter::write_routes(const Routes& routes, Period round) {
  Statement end =
      database_.prepare("UPDATE routes SET until = ? WHERE until = ? AND switch = ? AND block = ?");
  Statement add = database_.prepare("INSERT INTO routes VALUES(?, ?, ?, ?, ?)");
  std::set<Lid> rerouted;
  bool has_changed = false;
  for (const auto& [guid, table] : routes.tables) {
    ForwardingTable& known = routes_.tables[guid];
    for (size_t number = 0; number < table.blocks.size(); ++number) {
      const RouteBlock* now = table.block(number);
      const RouteBlock* before = known.block(number);
      if (now == nullptr || (before != nullptr && *before == *now)) continue;
      if (before != nullptr) {
        add_rerouted(*before, *now, number, rerouted);
        end.run(stored(round.until), kStillHolds, raw(guid), number);
      }
      add.run(kStillHolds, raw(guid), number, stored(round.until), std::span<const uint8_t>(*now));
      known.set(number, *now);
      has_changed = true;
    }
  }
  if (!has_changed) return;
  std::vector<uint8_t> lids;
  for (const Lid lid : rerouted)
    lids.insert(lids.end(), {static_cast<uint8_t>(raw(lid) >> 8), static_cast<uint8_t>(raw(lid))});
  database_.prepare("INSERT INTO reroutes VALUES(?, ?, ?)")
      .run(stored(round.since), stored(round.until), std::span<const uint8_t>(lids));
}

// A recorder of the file's own version may be running, so the file keeps its version.
void ask_to_forget(const std::string& file, const std::vector<PortRef>& ports) {
  Database database = open_record_to_write(file, Upgrade::no);
  database.in_transaction([&] {
    Statement add = database.prepare(
        "INSERT OR IGNORE INTO to_forget SELECT id FROM ports WHERE node = ? AND number = ?");
    for (const PortRef& port : ports) add.run(raw(port.node->guid), port.port);
  });
}

}  // namespace pmad
