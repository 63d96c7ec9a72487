#include "api/remote_messages.hpp"

#include "api/inquiry_json.hpp"
#include "base/text.hpp"
#include "json/counters_json.hpp"
#include "json/fields.hpp"

namespace pmad {
namespace {

constexpr auto kRemoteCommandNames = std::to_array<std::string_view>({"totals", "about", "check", "events"});

template <typename Number>
Number read_small(const Json& value) {
  return static_cast<Number>(read_count(value, std::numeric_limits<Number>::max()));
}

// A newer pmad may know more counters.
CounterSet read_counter_set(const Json& names) {
  CounterSet counters;
  for (const std::string& name : names.get<std::vector<std::string>>()) {
    if (const auto counter = find_counter(name)) counters.set(*counter);
  }
  return counters;
}

DriverCounts read_named_counts(const Json& object) {
  DriverCounts counts;
  for (const auto& [name, value] : object.items()) counts[name] = read_count(value);
  return counts;
}

}  // namespace

std::string encode_question(const RemoteQuestion& question) {
  Json message{{"command", kRemoteCommandNames[raw(question.command)]}};
  if (question.subject.whole_host) message["whole_host"] = true;
  if (question.subject.port_select != 0) message["port"] = question.subject.port_select;
  if (question.subject.own_notes_only) message["own_notes_only"] = true;
  if (question.with_driver) message["driver"] = true;
  message.update(inquiry_json(question.inquiry));
  return to_text(message);
}

RemoteQuestion decode_question(std::string_view text) {
  const Json message = parse_shallow(text);
  return reading("the question is not understood", [&] {
    return RemoteQuestion{
        read_name<RemoteCommand>(message.at("command"), kRemoteCommandNames),
        {message.value("whole_host", false), read_small<uint8_t>(message.value("port", Json(0U))),
         message.value("own_notes_only", false)},
        read_inquiry(message),
        message.value("driver", false)};
  });
}

Json totals_json(const RemoteTotals& totals) {
  const PortStatus& status = totals.status;
  return {{"host", status.host},
          {"device", status.device},
          {"port", status.port},
          {"no_counters", raw(status.no_counters)},
          {"age_ms", status.age_ms},
          {"totals_id", fmt::format("{:#018x}", status.totals_id)},
          {"unreadable", names_of(status.unreadable)},
          {"saturated", names_of(status.saturated)},
          {"totals", counters_json(totals.totals)},
          {"driver_counters", totals.driver_counters},
          {"driver_values", totals.driver_values}};
}

RemoteTotals read_totals(const Json& json) {
  return reading("the totals are not understood", [&] {
    Readings totals;
    for (const auto& [name, value] : read_named_counts(json.at("totals"))) {
      if (const auto counter = find_counter(name)) totals[*counter] = value;
    }
    return RemoteTotals{{.port = read_small<uint8_t>(json.at("port")),
                         .no_counters = NoCounters{read_small<uint8_t>(json.at("no_counters"))},
                         .age_ms = read_small<uint32_t>(json.at("age_ms")),
                         .totals_id = parse_number(json.at("totals_id").get<std::string>()).value_or(0),
                         .absent = ~present_in(totals),
                         .unreadable = read_counter_set(json.at("unreadable")),
                         .saturated = read_counter_set(json.at("saturated")),
                         .host = json.at("host"),
                         .device = json.at("device")},
                        totals,
                        read_named_counts(json.at("driver_counters")),
                        read_named_counts(json.at("driver_values"))};
  });
}

Json about_json(const About& about) {
  return {{"host", about.host},     {"port", about.port},     {"version", about.version},
          {"kernel", about.kernel}, {"driver", about.driver}, {"firmware", about.firmware}};
}

About read_about(const Json& json) {
  return reading("the description is not understood", [&] {
    return About{json.at("host"),   json.at("port"),   json.at("version"),
                 json.at("kernel"), json.at("driver"), json.at("firmware")};
  });
}

}  // namespace pmad
