#include "store/memory_json.hpp"

#include "json/link_json.hpp"
#include "json/setup_json.hpp"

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

// "pcie" is the adapter's own link, and version 2 added "pcie_uplinks" and the other fields that may be
// absent.
Json adapter_json(const AdapterState& adapter) {
  Json json{{"pcie", nullptr},
            {"pcie_allowed", nullptr},
            {"lacks_verbs", adapter.lacks_verbs},
            {"excuse", kExcuseNames[raw(adapter.excuse)]}};
  if (!adapter.firmware.empty()) json["firmware"] = adapter.firmware;
  for (const auto& [link, allowed, address] : adapter.pcie) {
    Json& hop = json["pcie"].is_null() ? json : json["pcie_uplinks"].emplace_back(Json{{"address", address}});
    hop.update({{"pcie", pcie_json(link)}, {"pcie_allowed", or_null(allowed, pcie_json)}});
  }
  return json;
}

PcieHop read_hop_json(const Json& json) {
  return {read_pcie_json(json.at("pcie")), unless_null(json.at("pcie_allowed"), read_pcie_json),
          json.value("address", "")};
}

AdapterState read_adapter_json(const Json& json) {
  AdapterState adapter{.lacks_verbs = json.at("lacks_verbs").get<bool>(),
                       .excuse = read_name<Excuse>(json.at("excuse"), kExcuseNames),
                       .firmware = json.value("firmware", "")};
  if (!json.at("pcie").is_null()) adapter.pcie.push_back(read_hop_json(json));
  for (const Json& hop : json.value("pcie_uplinks", Json())) adapter.pcie.push_back(read_hop_json(hop));
  return adapter;
}

Json expected_json(const Expected& expected) {
  Json json{{"active", expected.active},
            {"carries_rdma", expected.carries_rdma},
            {"rate", expected.rate ? expected.rate->name() : ""},
            {"pcie", nullptr},
            {"is_accepted", expected.is_accepted},
            {"accepts_init", expected.accepts_init}};
  for (const PcieLink& link : expected.pcie)
    (json["pcie"].is_null() ? json["pcie"] : json["pcie_uplinks"].emplace_back()) = pcie_json(link);
  if (expected.members > 0)
    json.update({{"members", expected.members}, {"spare_members", expected.spare_members}});
  if (expected.accepted_setup != RailSetup()) json["accepted_setup"] = setup_json(expected.accepted_setup);
  return json;
}

Expected read_expected_json(const Json& json) {
  Expected expected{.active = json.at("active").get<bool>(),
                    .carries_rdma = json.at("carries_rdma").get<bool>(),
                    .rate = LinkRate::parse("(" + json.at("rate").get<std::string>() + ")"),
                    .is_accepted = json.at("is_accepted").get<bool>(),
                    .accepts_init = json.at("accepts_init").get<bool>(),
                    .members = read_count(json.value("members", Json(0U))),
                    .spare_members = json.value("spare_members", NameSet()),
                    .accepted_setup = read_setup_json(json.value("accepted_setup", Json()))};
  if (!json.at("pcie").is_null()) expected.pcie.push_back(read_pcie_json(json["pcie"]));
  for (const Json& link : json.value("pcie_uplinks", Json())) expected.pcie.push_back(read_pcie_json(link));
  return expected;
}

Json ethernet_json(const History& history, Time read_at) {
  const EthernetReading& reading = history.ethernet;
  Json members = Json::object();
  for (const auto& [name, member] : reading.members)
    members[name] = Json::array({BondMember::kStateNames.at(raw(member.state)), member.down_reason});
  return {
      {"read_at", time_json(read_at)},      {"counts", reading.counts}, {"setup", setup_json(reading.setup)},
      {"down_reason", reading.down_reason}, {"members", members},       {"gid_indexes", reading.gid_indexes}};
}

void read_ethernet_json(const Json& json, History& history) {
  history.ethernet_read_at = read_signed_time(json.at("read_at"));
  EthernetReading& reading = history.ethernet;
  for (const auto& [name, count] : json.at("counts").items()) reading.counts[name] = read_count(count);
  reading.setup = read_setup_json(json.at("setup"));
  reading.down_reason = json.at("down_reason").get<std::string>();
  for (const auto& [name, row] : json.at("members").items())
    reading.members[name] = {read_name<BondMember::State>(row.at(0), BondMember::kStateNames),
                             row.at(1).get<std::string>()};
  for (const auto& [name, index] : json.at("gid_indexes").items())
    reading.gid_indexes[name] = read_count(index);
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
  if (history.ethernet_read_at) json["ethernet"] = ethernet_json(history, *history.ethernet_read_at);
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
    if (json.contains("ethernet")) read_ethernet_json(json["ethernet"], history);
    return port;
  });
}

std::string format_condition(const Condition& condition) {
  Json json;
  json["link"] = or_null(condition.link, link_json);
  json["adapter"] = adapter_json(*condition.adapter);
  json["expected"] = expected_json(*condition.expected);
  json["has_counters"] = condition.shows_errors;
  json["unreadable"] = *condition.unreadable;
  json["saturated"] = *condition.saturated;
  if (*condition.setup != RailSetup()) json["setup"] = setup_json(*condition.setup);
  if (condition.members > 0)
    json.update({{"members", condition.members}, {"lost_members", *condition.lost_members}});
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
                     .saturated = json.at("saturated").get<NameSet>(),
                     .setup = read_setup_json(json.value("setup", Json())),
                     .members = read_count(json.value("members", Json(0U))),
                     .lost_members = json.value("lost_members", NameSet())};
  });
}

}  // namespace pmad
