#include "api/inquiry_json.hpp"

#include "base/text.hpp"
#include "json/finding_json.hpp"
#include "json/link_json.hpp"
#include "json/setup_json.hpp"

namespace pmad {

Json inquiry_json(const Inquiry& inquiry) {
  Json json{
      {"ports", Json::array()}, {"expect_gbps", inquiry.limits.expect_gbps}, {"thresholds", Json::object()}};
  for (const PortPattern& pattern : inquiry.ports) json["ports"].push_back(pattern.text());
  for (const auto& [name, value] : inquiry.limits.thresholds) json["thresholds"][name] = value;
  const auto add_edge = [&](const std::optional<Since>& edge, const char* span, const char* time,
                            const char* cursor) {
    if (!edge) return;
    if (const auto* ago = std::get_if<Millis>(&*edge)) json[span] = seconds_json(*ago);
    if (const auto* reading = std::get_if<WallTime>(&*edge)) json[time] = wall_json(*reading);
    if (const auto* earlier = std::get_if<Time>(&*edge)) json[cursor] = time_json(*earlier);
  };
  add_edge(inquiry.since, "window_seconds", "since", "cursor");
  add_edge(inquiry.until, "until_seconds_ago", "until", "until_cursor");
  return json;
}

Inquiry read_inquiry(const Json& json) {
  Inquiry inquiry;
  const auto if_given = [&](const char* field, const auto& read) {
    if (json.contains(field)) reading(field, [&] { read(json[field]); });
  };
  const auto read_edge = [&](std::optional<Since>& edge, const char* span, const char* time,
                             const char* cursor) {
    if_given(span, [&](const Json& value) { edge = read_seconds(value, 0, to_seconds(kLongestWindow)); });
    if_given(time, [&](const Json& value) { edge = read_wall(value); });
    if_given(cursor, [&](const Json& value) { edge = read_time(value); });
  };
  read_edge(inquiry.since, "window_seconds", "since", "cursor");
  read_edge(inquiry.until, "until_seconds_ago", "until", "until_cursor");
  if_given("expect_gbps", [&](const Json& value) { inquiry.limits.expect_gbps = read_gbps(value); });
  if_given("ports", [&](const Json& list) {
    for (const std::string& text : list.get<std::vector<std::string>>()) {
      const auto pattern = PortPattern::parse(text);
      if (!pattern) fail("expected {}", PortPattern::kForms);
      inquiry.ports.push_back(*pattern);
    }
  });
  if_given("thresholds", [&](const Json& table) {
    for (const auto& [name, value] : table.items()) {
      if (!takes_threshold(name)) fail("\"{}\" is no error counter", printable(name));
      inquiry.limits.thresholds[name] = read_count(value);
    }
  });
  return inquiry;
}

Json verdict_json(const Verdict& verdict) {
  Json json{{"status", kStatusNames[raw(verdict.severity())]},
            {"daemon", verdict.has_history},
            {"since", wall_json(verdict.since)},
            {"until", wall_json(verdict.until)},
            {"ended", verdict.has_ended},
            {"findings", Json::array()},
            {"notes", Json::array()},
            {"ports", Json::array()}};
  for (const Finding& finding : verdict.findings) json["findings"].push_back(finding_json(finding));
  for (const Finding& note : verdict.notes) json["notes"].push_back(finding_json(note));
  for (const PortSummary& port : verdict.ports) {
    Json& summary =
        json["ports"].emplace_back(Json{{"port", port.port}, {"link", or_null(port.link, link_json)}});
    if (verdict.has_history) summary.update({{"link_downs", port.link_downs}, {"errors", port.errors}});
    summary.update({{"model", port.model}, {"setup", setup_json(port.setup)}});
    if (!port.not_available.empty()) summary["not_available"] = port.not_available;
  }
  return json;
}

Verdict read_verdict(const Json& json) {
  return reading("the verdict is not understood", [&] {
    Verdict verdict{read_wall(json.at("since")), read_wall(json.at("until")), json.at("daemon").get<bool>()};
    verdict.has_ended = json.value("ended", false);
    for (const Json& finding : json.at("findings")) verdict.add(read_finding(finding));
    for (const Json& note : json.value("notes", Json::array())) verdict.add(read_finding(note));
    for (const Json& port : json.at("ports")) {
      verdict.ports.push_back({read_text(port.at("port")), unless_null(port.at("link"), read_link_json),
                               read_count(port.value("link_downs", Json(0))),
                               read_count(port.value("errors", Json(0))), port.value("model", ""),
                               read_setup_json(port.value("setup", Json())),
                               port.value("not_available", std::vector<std::string>())});
    }
    return verdict;
  });
}

Json event_json(const ListedEvent& event) {
  return {{"time", wall_json(event.first)},
          {"until", wall_json(event.last)},
          {"port", event.port},
          {"kind", event.kind},
          {"text", event.text},
          {"counter", name_or_null(event.counter)},
          {"detail", name_or_null(event.detail)},
          {"count", event.count},
          {"unwatched", event.unwatched}};
}

Json event_list_json(const EventList& list) {
  Json events = Json::array();
  for (const ListedEvent& event : list.events) events.push_back(event_json(event));
  return {{"events", std::move(events)}, {"cursor", time_json(list.cursor)}};
}

EventList read_event_list(const Json& json) {
  return reading("the events are not understood", [&] {
    EventList list{.cursor = read_time(json.at("cursor"))};
    for (const Json& event : json.at("events")) {
      list.events.push_back(
          {read_text(event.at("port")), read_text(event.at("kind")), read_text(event.at("text")),
           read_text(event.at("counter")), read_text(event.at("detail")), read_count(event.at("count")),
           event.at("unwatched").get<bool>(), read_wall(event.at("time")), read_wall(event.at("until"))});
    }
    return list;
  });
}

}  // namespace pmad
