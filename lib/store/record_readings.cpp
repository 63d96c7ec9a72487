#include "store/record_readings.hpp"

#include "json/fields.hpp"
#include "store/record_schema.hpp"

namespace pmad {
namespace {

WallTime saved_time(const Json& value) { return WallTime(Millis(read_count(value, uint64_t{1} << 48))); }

Json saved_reading_json(const PortReading& reading) {
  return Json::array({reading.present.to_ullong(), reading.saturated.to_ullong(), reading.values});
}

PortReading saved_reading(const Json& json) {
  PortReading reading{.present = read_count(json.at(0)), .saturated = read_count(json.at(1))};
  for (size_t row = 0; row < std::min(json.at(2).size(), kCounterCount); ++row)
    reading.values[row] = read_count(json[2][row]);
  return reading;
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

}  // namespace

SavedReading SavedReading::of(const PortHistory& history, const FabricPort& port, bool waiting_is_current) {
  SavedReading saved{history, port.self.guid, port.error.empty(), waiting_is_current};
  saved.history.counts = {.bits_received = history.counts.bits_received};
  for (const CounterFacts& counter : history.counts.counters) {
    if (counter.undated > 0) saved.history.counts.find_or_add(counter.name).undated = counter.undated;
  }
  return saved;
}

bool SavedReading::is_outdated_by(const PortHistory& now, const FabricPort& port,
                                  bool follows_waiting) const {
  const auto facts = [](const PortHistory& of) {
    return std::tie(of.followed_since, of.uncorrectable_blocks, of.totals_id, of.peer, of.best_rate);
  };
  if (is_current != port.error.empty() || facts(history) != facts(now) ||
      (follows_waiting && !waiting_is_current))
    return true;
  if (!history.reading || !now.reading) return history.reading.has_value() != now.reading.has_value();
  return has_moved_on(*history.reading, *now.reading, waiting_is_current);
}

std::string SavedReading::encode() const {
  Json undated = Json::object();
  for (const CounterFacts& counter : history.counts.counters) undated[counter.name] = counter.undated;
  const auto key_json = [](PortKey key) { return Json::array({raw(key.first), key.second}); };
  return to_text(Json::array({raw(port_guid), static_cast<int>(is_current),
                              static_cast<int>(waiting_is_current), stored(history.followed_since),
                              stored(history.read_at), or_null(history.reading, saved_reading_json), undated,
                              or_null(history.counts.bits_received), or_null(history.uncorrectable_blocks),
                              or_null(history.totals_id), or_null(history.peer, key_json),
                              history.best_rate ? history.best_rate->name() : ""}));
}

SavedReading SavedReading::decode(const std::string& text) try {
  const Json json = Json::parse(text);
  const auto key_in = [](const Json& key) {
    return PortKey{Guid{read_count(key.at(0))}, static_cast<uint8_t>(read_count(key.at(1), UINT8_MAX))};
  };
  SavedReading saved{{.followed_since = saved_time(json.at(3)),
                      .reading = unless_null(json.at(5), saved_reading),
                      .read_at = saved_time(json.at(4)),
                      .uncorrectable_blocks = read_count_or_null(json.at(8)),
                      .totals_id = read_count_or_null(json.at(9)),
                      .peer = unless_null(json.at(10), key_in),
                      .best_rate = decode_rate(json.at(11).get<std::string>())},
                     Guid{read_count(json.at(0))},
                     json.at(1) != 0,
                     json.at(2) != 0};
  for (const auto& counter : json.at(6).items())
    saved.history.counts.find_or_add(counter.key()).undated = read_count(counter.value());
  if (!json.at(7).is_null()) saved.history.counts.bits_received = json.at(7).get<double>();
  return saved;
} catch (const std::exception&) {
  throw SqliteError(SQLITE_CORRUPT, "a port's last reading cannot be read");
}

}  // namespace pmad
