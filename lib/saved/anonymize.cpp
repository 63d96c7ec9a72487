#include "saved/anonymize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "model/host_ranges.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

// The second bit of the first byte marks an identifier as locally made.
constexpr uint64_t kFirstMadeUpGuid = 0x0200'0000'0000'0001;
constexpr uint64_t kDocumentationPrefix = 0x2001'0db8'0000'0000;

struct NaturalOrder {
  bool operator()(const std::string& a, const std::string& b) const { return natural_less(a, b); }
};

// Takes all values first, and then gives each its place among them.
template <typename Value, typename Order = std::less<>>
class Numbering {
 public:
  size_t operator()(const Value& value) { return numbers_[value]; }
  void settle() {
    for (size_t next = 1; auto& [value, number] : numbers_) number = next++;
  }
  bool contains(const Value& value) const { return numbers_.contains(value); }

 private:
  std::map<Value, size_t, Order> numbers_;
};
using NameNumbering = Numbering<std::string, NaturalOrder>;

// Names of one kind differ only in digits, so a kind is told by letters: a to z, and then aa.
std::string letters(size_t number) {
  return number == 0 ? "" : letters((number - 1) / 26) + static_cast<char>('a' + ((number - 1) % 26));
}

// The names that drivers and rdma-ndd give tell nothing of a site.
bool is_stock_adapter_name(std::string_view name) {
  constexpr auto kStems =
      std::to_array<std::string_view>({"", "mlx_", "hca-", "hfi_", "qib", "mthca", "ibps", "ibpsf"});
  return std::ranges::count(kStems, name_stem(name)) > 0;
}

class Anonymizer {
 public:
  // It goes through the snapshot twice: to collect the values, and then to replace them.
  FabricSnapshot run(FabricSnapshot snapshot) {
    replace_in(snapshot);
    for (NameNumbering* names : {&hosts_, &kinds_, &adapters_, &switches_, &serials_, &addresses_})
      names->settle();
    guids_.settle();
    is_collecting_ = false;
    snapshot = replace_in(std::move(snapshot));
    snapshot.anonymized = static_cast<uint32_t>(fingerprint_) | 1;
    return snapshot;
  }

 private:
  Guid guid(Guid real) { return real == Guid{} ? real : Guid{kFirstMadeUpGuid - 1 + guids_(real)}; }
  Gid address(const Gid& real) {
    return Gid::from_halves(kDocumentationPrefix, Guid{addresses_(to_string(real))});
  }

  std::string host(std::string_view real) {
    if (const auto literal = Gid::parse(std::string(real))) return to_string(address(*literal));
    if (is_nameless(real)) return real.empty() ? "" : "localhost";
    return fmt::format("host{}{}", letters(kinds_(name_stem(host_key(real)))), hosts_(std::string(real)));
  }

  std::string adapter(std::string_view real) {
    if (is_stock_adapter_name(real)) return std::string(real);
    return fmt::format("card{}{}", letters(kinds_(name_stem(real))), adapters_(std::string(real)));
  }

  // "MF0;leaf1:MQM8700/U1" keeps its model and its chip.
  std::string switch_named(std::string_view real) {
    const size_t colon = real.rfind(':');
    const bool is_managed = real.starts_with("MF0;") && colon != std::string::npos && real.ends_with("/U1");
    if (!is_managed) return fmt::format("switch{}", switches_(std::string(real)));
    return fmt::format("MF0;switch{}{}", switches_(std::string(real.substr(4, colon - 4))),
                       real.substr(colon));
  }

  std::string name_of(const Node& node) {
    if (node.is_aggregation()) return "Mellanox Technologies Aggregation Node";
    if (node.name.empty() || node.is_listed()) return host(node.name);
    if (is_nameless(node.name))
      return fmt::format("unnamed{} Mellanox Technologies", letters(kinds_(node.name)));
    if (node.is_switch()) return switch_named(node.name);
    return std::string(trimmed(host(host_of(node.name)) + ' ' + adapter(adapter_name(node.name))));
  }

  NodePtr node(const NodePtr& real) {
    Node made_up{guid(real->guid), name_of(*real), real->role, real->device_id, real->vendor_id};
    // A node that a name map renamed keeps an empty alias, which marks it as renamed.
    if (!real->aliases.empty()) made_up.aliases = {""};
    if (const std::optional<Gid> listed = real->address) made_up.address = address(*listed);
    return std::make_shared<Node>(std::move(made_up));
  }

  std::string word(const std::string& real) {
    if (const auto number = parse_number(real); number && real.starts_with("0x") && *number > UINT32_MAX)
      return to_string(guid(Guid{*number}));
    if (adapters_.contains(real)) return adapter(real);
    return Gid::parse(real) || hosts_.contains(real) ? host(real) : real;
  }

  // Messages are pmactl's own, and name nodes by single words.
  void scrub(std::string& text) {
    std::string scrubbed;
    for (std::string_view rest = text; !rest.empty();) {
      std::string_view next = rest.substr(0, std::max<size_t>(rest.find_first_of(" ,;()\"/"), 1));
      if (next.size() > 1 && (next.ends_with(':') || next.ends_with('.'))) next.remove_suffix(1);
      scrubbed += word(std::string(next));
      rest.remove_prefix(next.size());
    }
    text = std::move(scrubbed);
  }

  // "mlx5_0/1".
  std::string device_port(const std::string& real) {
    const size_t slash = std::min(real.rfind('/'), real.size());
    return adapter(real.substr(0, slash)) + real.substr(slash);
  }

  void replace_in_port(Port& port) {
    port.self.guid = guid(port.self.guid);
    if (port.peer) port.peer->guid = guid(port.peer->guid);
    scrub(port.error);
    if (port.setup && port.setup->duplicate_guid != Guid{})
      port.setup_to_change().duplicate_guid = guid(port.setup->duplicate_guid);
    if (port.pmad) {
      auto facts = std::make_shared<PmadFacts>(*port.pmad);
      facts->host = host(facts->host);
      facts->port = device_port(facts->port);
      for (Rail& rail : facts->rails) rail.port = device_port(rail.port);
      port.pmad = std::move(facts);
    }
    if (!port.phy) return;
    auto phy = std::make_shared<PhyReading>(*port.phy);
    scrub(phy->unavailable);
    if (auto& cable = phy->cable; cable && !cable->serial.empty())
      cable->serial = fmt::format("SN{:06}", serials_(cable->serial));
    port.phy = phy;
  }

  FabricSnapshot replace_in(FabricSnapshot snapshot) {
    HostVerdicts verdicts;
    for (auto& [port, findings] : snapshot.verdicts) {
      for (Finding& finding : findings) {
        finding.port = device_port(finding.port);
        for (std::string* text : {&finding.detail, &finding.host_text, &finding.far_end}) scrub(*text);
      }
      verdicts[{node(port.node), port.port, guid(port.guid)}] = std::move(findings);
    }
    snapshot.verdicts = std::move(verdicts);
    change_nodes(snapshot.ports, [&](const NodePtr& real) {
      if (is_collecting_ && nodes_.insert({real}).second)
        fingerprint_ += checksum(to_string(real->guid) + real->name);
      return node(real);
    });
    for (Port& port : snapshot.ports) replace_in_port(port);
    if (!is_collecting_) sort_ports(snapshot.ports);
    snapshot.subnet.clear();
    scrub(snapshot.why_not_discovered);
    for (auto& [real, table] : std::exchange(snapshot.routes.tables, {}))
      snapshot.routes.tables[guid(real)] = std::move(table);
    return snapshot;
  }

  Numbering<Guid> guids_;
  NameNumbering hosts_;
  NameNumbering kinds_;
  NameNumbering adapters_;
  NameNumbering switches_;
  NameNumbering serials_;
  NameNumbering addresses_;
  std::set<PortRef> nodes_;
  uint64_t fingerprint_ = 0;
  bool is_collecting_ = true;
};

}  // namespace

FabricSnapshot anonymized(FabricSnapshot snapshot) { return Anonymizer().run(std::move(snapshot)); }

}  // namespace pmad
