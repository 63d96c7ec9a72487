#include "record/record_readings.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>

#include "json/fields.hpp"
#include "json/phy_counts_json.hpp"
#include "record/record_schema.hpp"

namespace pmad {
namespace {

WallTime saved_time(const Json& value) { return WallTime(Millis(read_count(value, uint64_t{1} << 48))); }

std::shared_ptr<PortReading> saved_reading(const Json& json) {
  if (json.is_null()) return nullptr;
  PortReading reading{.present = read_count(json.at(0)), .saturated = read_count(json.at(1))};
  for (size_t row = 0; row < std::min(json.at(2).size(), kCounterCount); ++row)
    reading.values[row] = read_count(json[2][row]);
  return std::make_shared<PortReading>(reading);
}

bool has_moved_on(const PortReading& saved, const PortReading& now, bool follows_waiting) {
  if (saved.present != now.present || saved.saturated != now.saturated) return true;
  return std::ranges::any_of(kCounters, [&](const CounterInfo& counter) {
    const uint64_t before = saved.values[counter.id];
    const uint64_t after = now.values[counter.id];
    if (counter.id == kXmitData || counter.id == kRcvData) return after < before || after / 2 > before;
    return after != before && (kErrorGroup[counter.id] || (counter.id == kXmitWait && follows_waiting));
  });
}

// Null if it has none.
const PhyCounts* last_counts(const PortCounting& counted) {
  const PhyReading* phy = counted.phy.get();
  if (phy == nullptr) return nullptr;
  if (phy->counts) return &*phy->counts;
  return phy->earlier.empty() ? nullptr : &phy->earlier.back();
}

std::optional<Millis> age_of_counts(const PortCounting& counted) {
  const PhyCounts* counts = last_counts(counted);
  return counts != nullptr ? std::optional(counts->bits.time) : std::nullopt;
}

}  // namespace

SavedReading SavedReading::of(const PortCounting& counted, const Port& port, bool waiting_is_current,
                              Instant now) {
  SavedReading saved{counted, port.self.guid, port.error.empty(), waiting_is_current};
  if (counted.reading) saved.counted.reading = std::make_shared<PortReading>(*counted.reading);
  if (const PhyCounts* counts = last_counts(counted)) saved.phy_read_at = now.wall_of(counts->read_at);
  saved.counted.counts = {.bits_received = counted.counts.bits_received};
  for (const CounterFacts& counter : counted.counts.counters) {
    if (counter.undated > 0) saved.counted.counts.find_or_add(counter.name).undated = counter.undated;
  }
  return saved;
}

bool SavedReading::is_outdated_by(const PortCounting& now, const Port& port, bool follows_waiting) const {
  const auto facts = [](const PortCounting& of) {
    return std::tie(of.followed_since, of.uncorrectable_blocks, of.totals_id, of.peer, of.best_rate);
  };
  const auto has_undated = [](const PortCounting& of) {
    return std::ranges::any_of(of.counts.counters,
                               [](const CounterFacts& counter) { return counter.undated > 0; });
  };
  if (is_current != port.error.empty() || facts(counted) != facts(now) ||
      age_of_counts(counted) != age_of_counts(now) || has_undated(counted) != has_undated(now) ||
      (follows_waiting && !waiting_is_current))
    return true;
  if (!counted.reading || !now.reading) return counted.reading != now.reading;
  return has_moved_on(*counted.reading, *now.reading, waiting_is_current);
}

std::string SavedReading::encode() const {
  Json undated = Json::object();
  for (const CounterFacts& counter : counted.counts.counters) undated[counter.name] = counter.undated;
  const PortReading* last = counted.reading.get();
  Json json = Json::array(
      {raw(port_guid), static_cast<int>(is_current), static_cast<int>(waiting_is_current),
       stored(counted.followed_since), stored(counted.read_at),
       last != nullptr ? Json::array({last->present.to_ullong(), last->saturated.to_ullong(), last->values})
                       : Json(),
       undated, or_null(counted.counts.bits_received), or_null(counted.uncorrectable_blocks),
       or_null(counted.totals_id), Json::array({raw(counted.peer.first), counted.peer.second}),
       counted.best_rate ? counted.best_rate->name() : ""});
  if (const PhyCounts* counts = last_counts(counted))
    json.push_back({{"read", stored(phy_read_at)},
                    {"cable", {{"serial", counted.phy->serial()}}},
                    {"counts", phy_counts_json(*counts)}});
  return to_text(json);
}

SavedReading SavedReading::decode(const std::string& text) try {
  const Json json = Json::parse(text);
  const auto peer_in = [](const Json& peer) {
    return std::pair(Guid{read_count(peer.at(0))}, static_cast<uint8_t>(read_count(peer.at(1), UINT8_MAX)));
  };
  const Guid guid{read_count(json.at(0))};
  const bool is_current = json.at(1) != 0;
  const bool waiting_is_current = json.at(2) != 0;
  SavedReading saved{{.followed_since = saved_time(json.at(3)),
                      .reading = saved_reading(json.at(5)),
                      .read_at = saved_time(json.at(4)),
                      .uncorrectable_blocks = read_count_or_null(json.at(8)),
                      .totals_id = read_count_or_null(json.at(9)),
                      .peer = unless_null(json.at(10), peer_in).value_or(std::pair<Guid, uint8_t>()),
                      .best_rate = decode_rate(json.at(11).get<std::string>())},
                     guid,
                     is_current,
                     waiting_is_current};
  for (const auto& counter : json.at(6).items())
    saved.counted.counts.find_or_add(counter.key()).undated = read_count(counter.value());
  if (!json.at(7).is_null()) saved.counted.counts.bits_received = json.at(7).get<double>();
  if (json.size() > 12) {
    saved.counted.phy = std::make_shared<PhyReading>(read_earlier_phy(json[12]));
    saved.phy_read_at = saved_time(json[12].at("read"));
  }
  return saved;
} catch (const std::exception&) {
  throw SqliteError(SQLITE_CORRUPT, "a port's last reading cannot be read");
}

}  // namespace pmad
