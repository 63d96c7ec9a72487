#include "store/history_format.hpp"

#include <algorithm>

#include "json/fields.hpp"
#include "store/memory_json.hpp"

namespace pmad {
namespace {

constexpr size_t kMaxTopics = 256;

Series read_series(const Json& rows) {
  Series series;
  for (const Json& row : rows) {
    const Occurrence next{read_time(row.at(0)), read_time(row.at(1)), read_count(row.at(2)),
                          row.at(3).get<bool>(), row.at(4).get<std::string>()};
    if (next.first > next.last || (!series.empty() && next.last < series.back().last))
      fail("times go backwards");
    if (series.size() == kMaxSeriesLength) fail("too many events");
    series.push_back(next);
  }
  return series;
}

// The file has the best rate in Gb/s alone. Of the rates that give it, one with the last width is likeliest.
std::optional<LinkRate> best_rate(double gbps, std::optional<LinkRate> last) {
  if (!last || last->gbps() >= gbps) return last;
  for (const uint8_t lanes : std::to_array<uint8_t>({std::max<uint8_t>(last->lanes, 4), 2, 1, 8, 12})) {
    for (size_t speed = 0; speed < kSpeeds.size(); ++speed) {
      if (const LinkRate rate{lanes, static_cast<Speed>(speed)}; rate.gbps() == gbps) return rate;
    }
  }
  return last;
}

// The file has no conditions, but its events tell when the link was active.
void derive_conditions(History& history) {
  std::map<Time, Link> changes;
  for (const EventKind kind : {EventKind::link_down, EventKind::first_seen, EventKind::link_up}) {
    for (const Occurrence& event : history.series_of({kind})) {
      const auto rate = LinkRate::parse(event.detail.substr(0, event.detail.find(", LID")));
      changes[event.last] = {rate || event.detail.starts_with("active") ? LinkState::active : LinkState::down,
                             rate};
    }
  }
  History replayed;
  replayed.shows_errors = history.shows_errors;
  replayed.began = changes.empty() ? history.observed_at.value_or(Time{}) : changes.begin()->first;
  for (const auto& [time, link] : changes) {
    replayed.link = link;
    replayed.expected.active |= link.is_active();
    replayed.update_condition(time);
  }
  history.began = replayed.began;
  history.conditions = replayed.conditions;
}

}  // namespace

StoredPort parse_history(std::string_view text) {
  return reading("not a history", [&] {
    const Json file = parse_shallow(text);
    if (file.at("version") != 1) fail("its version is not 1");
    StoredPort port = read_shared_fields(file);
    History& history = port.history;
    if (!history.observed_at || history.clock.settings.empty()) fail("it has no time");
    if (file.at("series").size() > kMaxTopics) fail("too many series");
    for (const Json& series : file.at("series")) {
      const Topic topic{read_name<EventKind>(series.at("kind"), kEventKinds, &EventKindInfo::name),
                        series.at("counter").get<std::string>()};
      history.series[topic] = read_series(series.at("rows"));
    }
    history.link_downs = sum_within(history.series_of({EventKind::link_down}), kLongAgo, kNever);
    if (history.last_active) {
      history.expected = {.active = true,
                          .rate = best_rate(file.at("best_gbps").get<double>(), history.last_active->rate)};
    }
    derive_conditions(history);
    port.origin =
        StoredPort::make(0, {}, {}, {Time{}, WallTime{history.clock.settings.back().offset}}).origin;
    port.present_in_boot = port.boot_id;
    return port;
  });
}

}  // namespace pmad
