#include "json/finding_json.hpp"

#include "json/fields.hpp"
#include "judge/finding_text.hpp"

namespace pmad {
namespace {

// Beyond the years that ISO 8601 can name.
constexpr double kMostSeconds = 1e12;

double read_number(const Json& value, double least, double most) {
  if (!value.is_number() || value < least || value > most)
    fail("expected a number from {} to {}", least, most);
  return value.get<double>();
}

double read_measure(const Json& value) { return read_number(value, -1e30, 1e30); }

std::optional<LinkRate> read_rate(const Json& name) { return LinkRate::parse("(" + read_text(name) + ")"); }

// Another version of pmad may use other names, or leave the field out.
template <typename Enum>
std::optional<Enum> read_known(const Json& json, const char* field, const auto& names) {
  const auto found = std::ranges::find(names, read_text(json.value(field, Json())));
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

Json evidence_json(const SubnetEvidence& evidence) {
  return {{"ports", evidence.ports},
          {"hosts", name_or_null(evidence.hosts)},
          {"targets", name_or_null(evidence.targets)},
          {"lid", evidence.lid ? Json(raw(*evidence.lid)) : Json()},
          {"unsettled", evidence.is_unsettled},
          {"may_be_busy", evidence.may_be_busy}};
}

SubnetEvidence read_evidence(const Json& json) {
  SubnetEvidence evidence;
  json.at("ports").get_to(evidence.ports);
  evidence.hosts = read_text(json.at("hosts"));
  evidence.targets = read_text(json.at("targets"));
  if (!json.at("lid").is_null()) evidence.lid = static_cast<Lid>(read_count(json["lid"], UINT16_MAX));
  evidence.is_unsettled = json.at("unsettled").get<bool>();
  evidence.may_be_busy = json.at("may_be_busy").get<bool>();
  return evidence;
}

// The fields that few findings have are left out where they are empty.
void add_particulars(Json& json, const Finding& finding) {
  if (finding.count) json["dating"] = kDatingNames[raw(finding.dating)];
  if (finding.is_hourly) json["hourly"] = true;
  if (finding.is_saturated) json["saturated"] = true;
  if (finding.is_remembered) json["remembered"] = true;
  if (finding.at_both_ends) json["at_both_ends"] = true;
  if (finding.has_restarted) json["restarted"] = true;
  if (finding.is_planned) json["in_downtime"] = true;
  if (finding.is_after_new_cable) json["after_new_cable"] = true;
  if (finding.state) json["state"] = kLinkStateNames[raw(*finding.state)];
  if (finding.rate) json["rate"] = finding.rate->name();
  if (finding.expected) json["expected_by"] = ExpectedRate::kSourceNames[raw(finding.expected->source)];
  if (finding.expected && finding.expected->rate) json["expected_rate"] = finding.expected->rate->name();
  if (finding.value) json["value"] = *finding.value;
  if (finding.limit) json["limit"] = *finding.limit;
  if (finding.lane) json["lane"] = *finding.lane;
  if (finding.load) json["load"] = *finding.load;
  if (!finding.detail.empty()) json["detail"] = finding.detail;
  if (!finding.usual_setting.empty()) json["usual_setting"] = finding.usual_setting;
  if (finding.subnet) json["subnet"] = evidence_json(*finding.subnet);
  if (const std::string_view advice = finding.advice(); !advice.empty()) json["advice"] = advice;
  if (finding.period) {
    json.update({{"since", wall_json(finding.period->since)},
                 {"until", wall_json(finding.period->until)},
                 {"lasts", finding.lasts}});
  }
}

}  // namespace

Json finding_json(const Finding& finding) {
  // To `check`, waiting above a threshold is an error like any other.
  const bool is_error = finding.kind == "congested"_kind && finding.severity > Severity::note;
  Json json{{"status", kStatusNames[raw(finding.severity)]},
            {"severity", kSeverityNames[raw(finding.severity)]},
            {"port", name_or_null(finding.port)},
            {"far_end", name_or_null(finding.far_end)},
            {"kind", (is_error ? "errors"_kind : finding.kind).name()},
            {"text", finding_text(finding)},
            {"counter", name_or_null(finding.counter)},
            {"count", finding.expected && finding.severity == Severity::note ? Json(finding.expected->links)
                                                                             : or_null(finding.count)},
            {"threshold", or_null(finding.usual ? finding.usual : finding.threshold)},
            {"window_seconds", or_null(finding.span, seconds_json)},
            {"gbps", or_null(finding.rate, std::mem_fn(&LinkRate::gbps))},
            {"threshold_gbps", or_null(finding.expected, std::mem_fn(&ExpectedRate::gbps))},
            {"time", or_null(finding.time, wall_json)}};
  add_particulars(json, finding);
  return json;
}

Finding read_finding(const Json& json) {
  const auto field = [&](const char* name) { return json.value(name, Json()); };
  Finding finding{
      .kind = FindingKind::named(read_text(field("kind"))).value_or("other"_kind),
      .severity = read_name<Severity>(json.at("status"), kStatusNames),
      .port = read_text(json.at("port")),
      .far_end = read_text(field("far_end")),
      .counter = read_text(json.at("counter")),
      .count = read_count_or_null(json.at("count")),
      .span = unless_null(field("window_seconds"),
                          [](const Json& span) { return read_seconds(span, -kMostSeconds, kMostSeconds); }),
      .threshold = read_count_or_null(json.at("threshold")),
      .dating = read_known<Dating>(json, "dating", kDatingNames).value_or(Dating::in_window),
      .is_hourly = json.value("hourly", false),
      .is_saturated = json.value("saturated", false),
      .is_remembered = json.value("remembered", false),
      .at_both_ends = json.value("at_both_ends", false),
      .state = read_known<LinkState>(json, "state", kLinkStateNames),
      .rate = read_rate(field("rate")),
      .value = unless_null(field("value"), read_measure),
      .limit = unless_null(field("limit"), read_measure),
      .load = unless_null(field("load"), read_measure),
      .time = unless_null(json.at("time"), read_wall),
      .detail = read_text(field("detail")),
      .usual_setting = read_text(field("usual_setting")),
      .host_text = read_text(json.at("text"))};
  if (const auto source = read_known<ExpectedRate::Source>(json, "expected_by", ExpectedRate::kSourceNames))
    finding.expected = {*source, read_gbps(json.at("threshold_gbps")), read_rate(field("expected_rate"))};
  finding.subnet = unless_null(field("subnet"), read_evidence);
  return finding;
}

Json seconds_json(Millis span) { return static_cast<double>(span.count()) / 1000; }
Json wall_json(WallTime time) { return seconds_json(time.time_since_epoch()); }

Millis read_seconds(const Json& value, double least, double most) {
  return std::chrono::round<Millis>(read_number(value, least, most) * 1.0s);
}

WallTime read_wall(const Json& value) { return WallTime{read_seconds(value, -kMostSeconds, kMostSeconds)}; }
double read_gbps(const Json& value) { return read_number(value, 0, 1e6); }
Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }
std::string read_text(const Json& value) { return value.is_null() ? "" : value.get<std::string>(); }

}  // namespace pmad
