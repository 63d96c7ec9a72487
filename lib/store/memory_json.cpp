#include "store/memory_json.hpp"

#include "json/link_json.hpp"

namespace pmad {
namespace {

int64_t read_signed(const Json& value, int64_t most) {
  if (!value.is_number_integer() || value > most || value < -most) fail("a time is out of range");
  return value.get<int64_t>();
}

// Those of earlier boots are negative.
Time read_signed_time(const Json& value) {
  return Time{Duration(read_signed(value, kLongestUptime.count()))};
}

Json pcie_json(const PcieLink& pcie) { return Json::array({pcie.lanes, pcie.gigatransfers}); }

PcieLink read_pcie_json(const Json& json) {
  return {static_cast<uint8_t>(read_count(json.at(0), UINT8_MAX)), json.at(1).get<double>()};
}

Json adapter_json(const AdapterState& adapter) {
  return {{"pcie", or_null(adapter.pcie, pcie_json)},
          {"pcie_allowed", or_null(adapter.pcie_allowed, pcie_json)},
          {"lacks_verbs", adapter.lacks_verbs},
          {"excuse", kExcuseNames[raw(adapter.excuse)]}};
}

AdapterState read_adapter_json(const Json& json) {
  return {unless_null(json.at("pcie"), read_pcie_json), unless_null(json.at("pcie_allowed"), read_pcie_json),
          json.at("lacks_verbs").get<bool>(), read_name<Excuse>(json.at("excuse"), kExcuseNames)};
}

Json expected_json(const Expected& expected) {
  return {{"active", expected.active},
          {"carries_rdma", expected.carries_rdma},
          {"rate", expected.rate ? expected.rate->name() : ""},
          {"pcie", or_null(expected.pcie, pcie_json)},
          {"is_accepted", expected.is_accepted},
          {"accepts_init", expected.accepts_init}};
}

Expected read_expected_json(const Json& json) {
  return {json.at("active").get<bool>(),
          json.at("carries_rdma").get<bool>(),
          LinkRate::parse("(" + json.at("rate").get<std::string>() + ")"),
          unless_null(json.at("pcie"), read_pcie_json),
          json.at("is_accepted").get<bool>(),
          json.at("accepts_init").get<bool>()};
}

Json settings_json(const std::vector<WallClock::Setting>& settings) {
  Json rows = Json::array();
  for (const auto& [from, until, offset] : settings)
    rows.push_back(Json::array({time_json(from), time_json(until), offset.count()}));
  return rows;
}

std::vector<WallClock::Setting> read_settings(const Json& rows) {
  constexpr Millis kLargestOffset = 24h * 365 * 1000;
  std::vector<WallClock::Setting> settings;
  for (const Json& row : rows) {
    settings.push_back({read_signed_time(row.at(0)), read_signed_time(row.at(1)),
                        Millis(read_signed(row.at(2), kLargestOffset.count()))});
  }
  return settings;
}

Json label_json(const PortLabel& label) {
  return {{"device", label.device},   {"port", label.number},
          {"guid", raw(label.guid)},  {"location", label.location},
          {"is_roce", label.is_roce}, {"is_virtual_function", label.is_virtual_function},
          {"model", label.model}};
}

}  // namespace

StoredPort read_shared_fields(const Json& json) {
  StoredPort port{.label = {json.at("device").get<std::string>(),
                            static_cast<uint8_t>(read_count(json.at("port"), UINT8_MAX)),
                            Guid{read_count(json.at("guid"))}, json.at("location").get<std::string>(),
                            json.at("is_roce").get<bool>(), json.at("is_virtual_function").get<bool>()},
                  .boot_id = json.at("boot_id").get<std::string>()};
  History& history = port.history;
  history.observed_at = unless_null(json.at("observed_at"), read_signed_time);
  history.next_due = unless_null(json.at("next_due"), read_signed_time).value_or(kNever);
  history.clock.settings = read_settings(json.at("clock"));
  history.link = unless_null(json.at("link"), read_link_json);
  history.last_active = unless_null(json.at("last_active"), read_link_json);
  history.down_awaits_count = json.at("down_awaits_count").get<bool>();
  history.totals_id = read_count(json.at("totals_id"));
  history.shows_errors = json.at("has_counters").get<bool>();
  history.carrier_losses = read_count_or_null(json.at("carrier_losses"));
  history.saturated = json.at("saturated").get<NameSet>();
  for (const auto& [name, row] : json.at("baselines").items())
    history.baselines[name] = {read_count(row.at(0)), unless_null(row.at(1), read_signed_time)};
  return port;
}

std::string format_port_state(const StoredPort& port) {
  const History& history = port.history;
  Json json = label_json(port.label);
  json["boot_id"] = port.boot_id;
  json["present_in_boot"] = port.present_in_boot;
  Json& neighbours = json["neighbours"] = Json::array();
  for (const Guid guid : port.neighbours) neighbours.push_back(raw(guid));
  json["began"] = time_json(history.began);
  json["observed_at"] = or_null(history.observed_at, time_json);
  json["next_due"] = history.next_due == kNever ? Json() : time_json(history.next_due);
  json["stopped_at"] = or_null(history.stopped_at, time_json);
  json["rebooted"] = history.rebooted;
  json["clock"] = settings_json(history.clock.settings);
  json["earlier_boots"] = settings_json(history.clock.earlier_boots);
  json["link"] = or_null(history.link, link_json);
  json["last_active"] = or_null(history.last_active, link_json);
  json["down_awaits_count"] = history.down_awaits_count;
  json["link_downs"] = history.link_downs;
  json["adapter"] = adapter_json(history.adapter);
  json["expected"] = expected_json(history.expected);
  json["device_instance"] = history.device_instance;
  json["totals_id"] = history.totals_id;
  json["has_counters"] = history.shows_errors;
  json["physical_link_downs"] = or_null(history.physical_link_downs);
  json["carrier_losses"] = or_null(history.carrier_losses);
  json["saturated"] = history.saturated;
  Json& baselines = json["baselines"] = Json::object();
  for (const auto& [name, baseline] : history.baselines)
    baselines[name] = Json::array({baseline.total, or_null(baseline.unreadable_since, time_json)});
  return to_text(json);
}

StoredPort parse_port_state(std::string_view text) {
  return reading("a port's state is not understood", [&] {
    const Json json = parse_shallow(text);
    StoredPort port = read_shared_fields(json);
    port.label.model = json.at("model").get<std::string>();
    port.present_in_boot = json.at("present_in_boot").get<std::string>();
    for (const Json& guid : json.at("neighbours")) port.neighbours.push_back(Guid{read_count(guid)});
    History& history = port.history;
    history.began = read_signed_time(json.at("began"));
    history.stopped_at = unless_null(json.at("stopped_at"), read_signed_time);
    history.rebooted = json.at("rebooted").get<bool>();
    history.clock.earlier_boots = read_settings(json.at("earlier_boots"));
    history.link_downs = read_count(json.at("link_downs"));
    history.adapter = read_adapter_json(json.at("adapter"));
    history.expected = read_expected_json(json.at("expected"));
    history.device_instance = read_count(json.at("device_instance"));
    history.physical_link_downs = read_count_or_null(json.at("physical_link_downs"));
    return port;
  });
}

std::string format_condition(const Condition& condition) {
  Json json;
  json["link"] = or_null(condition.link, link_json);
  json["adapter"] = adapter_json(condition.adapter);
  json["expected"] = expected_json(condition.expected);
  json["has_counters"] = condition.shows_errors;
  json["unreadable"] = condition.unreadable;
  json["saturated"] = condition.saturated;
  return to_text(json);
}

Condition parse_condition(std::string_view text) {
  return reading("a port's condition is not understood", [&] {
    const Json json = parse_shallow(text);
    return Condition{.link = unless_null(json.at("link"), read_link_json),
                     .adapter = read_adapter_json(json.at("adapter")),
                     .expected = read_expected_json(json.at("expected")),
                     .shows_errors = json.at("has_counters").get<bool>(),
                     .unreadable = json.at("unreadable").get<NameSet>(),
                     .saturated = json.at("saturated").get<NameSet>()};
  });
}

}  // namespace pmad
