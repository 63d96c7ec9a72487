#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "json/counters_json.hpp"
#include "json/finding_json.hpp"
#include "json/phy_counts_json.hpp"
#include "saved/saved_format.hpp"
#include "saved/saved_sweep.hpp"

namespace pmad {
namespace {

class SweepWriter {
 public:
  SweepWriter(const FabricSnapshot& snapshot, const TextSink& sink) : snapshot_(snapshot), sink_(sink) {}

  void write() {
    Json head{{"format", "pmactl sweep"}, {"version", kSavedSweepVersion}, {"written_by", PMAD_VERSION}};
    head["counters"] = names_of(kAllCounters);
    head.update(json(snapshot_));
    sink_(to_text(head) + '\n');
    for (const Port& port : snapshot_.ports) line("port", json(port));
    for (const auto& [port, findings] : snapshot_.verdicts)
      line("verdict", {{"port", json(port)}, {"findings", json(findings)}});
    for (const auto& [guid, table] : snapshot_.routes.tables)
      line("table", {{"switch", json(guid)}, {"blocks", json(table.blocks)}});
    line("end", {{"lines", lines_}});
  }

 private:
  void line(const char* kind, Json value) {
    sink_(to_text({{kind, std::move(value)}}) + '\n');
    ++lines_;
  }

  template <typename Value>
  Json json(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else if constexpr (NamedValue<Value>) {
      return names_for(value).at(raw(value));
    } else {
      Json object = Json::object();
      const auto field = [&](const char* name, const auto& member) {
        Json written = json(member);
        const bool is_empty =
            written.is_string() ? written.get_ref<const std::string&>().empty() : written.empty();
        if (!is_empty && written != false) object[name] = std::move(written);
      };
      fields_of(const_cast<Value&>(value), field);  // `field` only reads
      return object;
    }
  }

  template <typename Value>
  Json json(const std::optional<Value>& value) {
    return value ? json(*value) : Json();
  }
  template <typename Value>
  Json json(const std::shared_ptr<const Value>& value) {
    return value ? json(*value) : Json();
  }
  template <typename Value>
  Json json(const std::vector<Value>& values) {
    Json list = Json::array();
    for (const Value& value : values) list.push_back(json(value));
    return list;
  }

  // A node has a line before its first use, and is known by the number of that among the nodes' lines.
  Json json(const NodePtr& node) {
    const auto [entry, is_new] = node_numbers_.try_emplace(PortRef{node}, node_numbers_.size());
    if (is_new) line("node", json(*node));
    return entry->second;
  }

  // Bytes that are not plain text become \xNN, as does the backslash, so that a name comes back as it was.
  static Json json(std::string_view text) {
    std::string escaped;
    for (const char byte : text)
      escaped += byte == '\\' ? std::string_view("\\x5c") : std::string_view(&byte, 1);
    return printable(escaped);
  }
  static Json json(const std::string& text) { return json(std::string_view(text)); }
  static Json json(Guid guid) { return guid == Guid{} ? Json() : Json(to_string(guid)); }
  static Json json(const Gid& gid) { return to_string(gid); }
  static Json json(Lid lid) { return raw(lid); }
  static Json json(LinkRate rate) { return rate.name(); }
  static Json json(const Details& details) { return details_json(details); }
  static Json json(const Finding& finding) { return finding_json(finding); }
  static Json json(const RouteBlock& block) { return fmt::format("{:02x}", fmt::join(block, "")); }
  static Json json(WallTime time) { return time.time_since_epoch().count(); }
  static Json json(Duration span) { return span.count(); }
  Json json(Time time) { return json(std::max(snapshot_.taken.time - time, Duration())); }

  Json json(const PhyCounts& counts) {
    Json object = phy_counts_json(counts);
    object["read"] = json(counts.read_at);
    return object;
  }

  Json json(const PortReading& reading) {
    if (reading.present.none()) return {};
    Json object{{"read", json(reading.read_at)}};
    for (const auto& counter : kCounters) object["values"].push_back(or_null(reading[counter.id]));
    if (reading.saturated.any()) object["saturated"] = names_of(reading.saturated);
    return object;
  }

  const FabricSnapshot& snapshot_;
  const TextSink& sink_;
  std::map<PortRef, size_t> node_numbers_;
  size_t lines_ = 1;
};

}  // namespace

void write_saved_sweep(const FabricSnapshot& snapshot, const TextSink& sink) {
  SweepWriter(snapshot, sink).write();
}

}  // namespace pmad
