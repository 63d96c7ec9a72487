#include "saved/json_baseline.hpp"

#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "json/json.hpp"
#include "json/phy_counts_json.hpp"

namespace pmad {
namespace {

constexpr int kPortDepth = 2;
constexpr int kDeepestJson = 16;

uint64_t whole_number(const Json& value, uint64_t most = UINT64_MAX) {
  if (!value.is_number_unsigned() || value > most)
    fail("{} is no count or port number", to_text(value).substr(0, 40));
  return value;
}

std::optional<LinkInfo> parse_link(const Json& json) {
  if (json.is_null()) return std::nullopt;
  LinkInfo link;
  for (const PortState state : {PortState::init, PortState::armed, PortState::active}) {
    if (json.at("state") == to_string(state)) link.state = state;
  }
  if (!json.at("width").is_null()) {
    link.rate = LinkRate::parse(
        fmt::format("({} {})", json.at("width").get<std::string>(), json.at("speed").get<std::string>()));
  }
  return link;
}

class BaselineReader {
 public:
  void add(const Json& entry) {
    Port port{.self = parse_end(entry), .link = parse_link(entry.value("link", Json()))};
    if (const Json& peer = entry.at("peer"); !peer.is_null()) port.peer = parse_end(peer);
    port.discovered = port.link.has_value();
    if (const Json lid = entry.value("lid", Json()); !lid.is_null())
      port.lid = static_cast<Lid>(whole_number(lid, UINT16_MAX));
    note_switch(port.self);
    if (!entry.contains("counters")) port.error = "it was not read";
    if (entry.value("agent", "") == "pmad")
      port.pmad =
          std::make_shared<PmadFacts>(PmadFacts{parse_number(entry.value("totals_id", "")).value_or(0)});
    const Json counters = entry.value("counters", Json::object());
    for (const auto& [name, value] : counters.items()) {
      if (const auto counter = find_counter(name)) port.counters.set(*counter, whole_number(value));
    }
    const Json details = entry.value("details", Json::object());
    for (const auto& [name, value] : details.items()) {
      if (const DetailInfo* info = find_detail(name)) port.details.push_back({info, whole_number(value)});
    }
    if (entry.contains("phy")) port.phy = std::make_shared<PhyReading>(read_earlier_phy(entry.at("phy")));
    ports.push_back(std::move(port));
  }

  Ports ports;

 private:
  static Guid parse_guid(const Json& text) {
    if (text.is_null()) return {};
    const auto number = parse_number(text.get<std::string>());
    if (!number) fail("{} is no GUID", to_text(text).substr(0, 40));
    return Guid{*number};
  }

  // A node whose GUID is zero is known by its name.
  std::shared_ptr<Node>& node_at(Guid guid, const std::string& name) {
    return nodes_[{guid, guid == Guid{} ? name : ""}];
  }

  PortRef parse_end(const Json& end) {
    if (end.contains("address")) return listed_port(end.at("node"), {});
    const Guid guid = parse_guid(end.at("node_guid"));
    const std::string name = end.at("node");
    auto& node = node_at(guid, name);
    if (!node) node = std::make_shared<Node>(Node{guid, name, role_of(false, name, 0)});
    return {node, static_cast<uint8_t>(whole_number(end.at("port"), UINT8_MAX)), parse_guid(end.at("guid"))};
  }

  // Only a switch has ports that share a GUID.
  void note_switch(const PortRef& end) {
    if (end.node->is_listed()) return;
    const PortRef& first = first_ports_.try_emplace(end.node.get(), end).first->second;
    if (first.port != end.port && first.guid == end.guid)
      node_at(end.node->guid, end.node->name)->role = Role::switch_;
  }

  std::map<std::pair<Guid, std::string>, std::shared_ptr<Node>> nodes_;
  std::map<const Node*, PortRef> first_ports_;
};

// A peer that only a plan named has no GUID, and no entry of its own. The ports are sorted.
void drop_planned_peers(Ports& ports) {
  for (Port& port : ports) {
    const std::optional<PortRef>& peer = port.peer;
    if (peer && !peer->node->has_guid() && !peer->node->is_listed() && find_port(ports, *peer) == nullptr)
      port.peer.reset();
  }
}

}  // namespace

FabricSnapshot parse_json_baseline(std::string_view json, const std::string& file_name, Instant now) try {
  for (const std::string_view next_round : {"\n{\"complete\"", "\r{\"complete\""}) {
    if (const size_t at = json.rfind(next_round); at != std::string_view::npos) json.remove_prefix(at);
  }
  // Each port is taken out as soon as it is parsed, so the document never stands in memory as a whole.
  BaselineReader reader;
  bool lists_ports = false;
  const Json rest = Json::parse(json, [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kDeepestJson) fail("it is nested too deeply");
    if (depth == 1 && event == Json::parse_event_t::key) lists_ports = value == "ports" || value == "missing";
    if (depth != kPortDepth || event != Json::parse_event_t::object_end) return true;
    if (lists_ports) reader.add(value);
    return false;
  });
  if (!rest.contains("complete") || !rest.at("ports").is_array()) fail("it has no list of ports");

  // The first release wrote no time.
  const double age = to_seconds(now.wall.time_since_epoch()) - rest.value("time", 0.0);
  FabricSnapshot snapshot{.taken = now, .has_time = age > 0 && age < 1e9};
  if (snapshot.has_time) {
    const auto span = std::chrono::round<Millis>(age * 1s);
    snapshot.taken = {now.time - span, now.wall - span};
  }
  const Time read_at = snapshot.taken.time;
  for (Port& port : reader.ports) {
    port.counters.read_at = read_at;
    if (port.phy) port.phy = std::make_shared<PhyReading>(port.phy->dated(read_at));
  }
  sort_ports(reader.ports);
  drop_planned_peers(reader.ports);
  snapshot.ports = std::move(reader.ports);
  return snapshot;
} catch (const std::exception& error) {
  fail("{} is not the output of `pmactl sweep --json` or `--save`: {}", file_name,
       std::string_view(error.what()).substr(0, 200));
}

}  // namespace pmad
