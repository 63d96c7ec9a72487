#include "store/history_format.hpp"

#include "json/link_json.hpp"

namespace pmad {
namespace {

constexpr int kHistoryVersion = 1;
constexpr size_t kMaxTopics = 256;
constexpr Millis kLargestOffset = 24h * 365 * 1000;

Json series_json(const Topic& topic, const Series& series) {
  Json rows = Json::array();
  for (const auto& [first, last, count, unwatched, detail] : series) {
    rows.push_back(Json::array({time_json(first), time_json(last), count, unwatched, detail}));
  }
  return {{"kind", kind_info(topic.kind).name}, {"counter", topic.counter}, {"rows", std::move(rows)}};
}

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

WallClock read_clock(const Json& rows) {
  WallClock clock;
  for (const Json& row : rows) {
    const Millis offset(row.at(2).get<int64_t>());
    if (offset > kLargestOffset || offset < -kLargestOffset) fail("the clock is out of range");
    clock.settings.push_back({read_time(row.at(0)), read_time(row.at(1)), offset});
  }
  return clock;
}

PortLabel read_label(const Json& file) {
  return {file.at("device").get<std::string>(), static_cast<uint8_t>(read_count(file.at("port"), UINT8_MAX)),
          Guid{read_count(file.at("guid"))},    file.at("location").get<std::string>(),
          file.at("is_roce").get<bool>(),       file.at("is_virtual_function").get<bool>()};
}

History read_history(const Json& file) {
  History history{.observed_at = unless_null(file.at("observed_at"), read_time),
                  .next_due = unless_null(file.at("next_due"), read_time).value_or(kNever),
                  .interrupted = true,
                  .clock = read_clock(file.at("clock")),
                  .link = unless_null(file.at("link"), read_link_json),
                  .last_active = unless_null(file.at("last_active"), read_link_json),
                  .best_gbps = file.at("best_gbps").get<double>(),
                  .down_awaits_count = file.at("down_awaits_count").get<bool>(),
                  .totals_id = read_count(file.at("totals_id")),
                  .shows_errors = file.at("has_counters").get<bool>(),
                  .carrier_losses = read_count_or_null(file.at("carrier_losses")),
                  .saturated = file.at("saturated").get<NameSet>()};
  for (const auto& [name, row] : file.at("baselines").items()) {
    history.baselines[name] = {read_count(row.at(0)), unless_null(row.at(1), read_time)};
  }
  if (file.at("series").size() > kMaxTopics) fail("too many series");
  for (const Json& series : file.at("series")) {
    const Topic topic{read_name<EventKind>(series.at("kind"), kEventKinds, &EventKindInfo::name),
                      series.at("counter").get<std::string>()};
    history.series[topic] = read_series(series.at("rows"));
  }
  return history;
}

}  // namespace

std::string format_history_times(const History& history) {
  const auto ticks = [](Time time) { return time.time_since_epoch().count(); };
  const auto or_null = [&](Time time) { return time == kNever ? "null" : fmt::to_string(ticks(time)); };
  std::string clock;
  for (const auto& [from, until, offset] : history.clock.settings)
    clock += fmt::format("{}[{},{},{}]", clock.empty() ? "" : ",", ticks(from), ticks(until), offset.count());
  return fmt::format(R"({{"observed_at":{},"next_due":{},"clock":[{}],)",
                     or_null(history.observed_at.value_or(kNever)), or_null(history.next_due), clock);
}

bool take_times(LabelledHistory& stored, const LabelledHistory& newer) {
  stored.history.observed_at = newer.history.observed_at;
  stored.history.next_due = newer.history.next_due;
  stored.history.clock = newer.history.clock;
  return stored == newer;
}

std::string format_history(const std::string& boot_id, const LabelledHistory& stored) {
  const auto& [port, history] = stored;
  Json file{{"version", kHistoryVersion},
            {"boot_id", boot_id},
            {"device", port.device},
            {"port", port.number},
            {"guid", raw(port.guid)},
            {"location", port.location},
            {"is_roce", port.is_roce},
            {"is_virtual_function", port.is_virtual_function},
            {"link", or_null(history.link, link_json)},
            {"last_active", or_null(history.last_active, link_json)},
            {"best_gbps", history.best_gbps},
            {"down_awaits_count", history.down_awaits_count},
            {"totals_id", history.totals_id},
            {"has_counters", history.shows_errors},
            {"carrier_losses", or_null(history.carrier_losses)},
            {"saturated", history.saturated},
            {"baselines", Json::object()},
            {"series", Json::array()}};
  for (const auto& [name, baseline] : history.baselines) {
    file["baselines"][name] = Json::array({baseline.total, or_null(baseline.unreadable_since, time_json)});
  }
  for (const auto& [topic, series] : history.series) file["series"].push_back(series_json(topic, series));
  return format_history_times(history) + to_text(file).substr(1) + '\n';
}

std::optional<LabelledHistory> parse_history(const std::string& boot_id, std::string_view text) {
  return reading("not a history", [&]() -> std::optional<LabelledHistory> {
    const Json file = parse_shallow(text);
    if (file.at("boot_id") != boot_id) return std::nullopt;
    if (file.at("version") != kHistoryVersion) fail("its version is not {}", kHistoryVersion);
    return LabelledHistory{read_label(file), read_history(file)};
  });
}

}  // namespace pmad
