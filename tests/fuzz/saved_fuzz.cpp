// A saved sweep with some of its values replaced, through the sweep, the audit and every output.
#include <fuzzer/FuzzedDataProvider.h>

#include "fuzz/require.hpp"
#include "json/fields.hpp"
#include "page/page.hpp"
#include "saved/anonymize.hpp"
#include "saved/saved_sweep.hpp"
#include "sweep/saved_source.hpp"
#include "unit/fabric/test_fabric.hpp"

namespace pmad {
namespace {

// Two hosts on one switch, without its empty ports.
std::vector<Json> saved_lines() {
  TestFabric fabric;
  fabric.star(2).route("leaf", "gpu2 mlx5_0", 2);
  fabric.port("gpu1 mlx5_0").manager = {ManagerInfo::State::master, 15};
  fabric.settings.phy = PhyReach::all;
  fabric.settings.reads_for_audit = true;
  fabric.verdicts[fabric.ref("gpu2 mlx5_0")] = {{.host_text = "link is down"}};
  fabric.modules[{"leaf", 1}] = {.operation = PhyOperation{true, "Active", LinkRate{}, FecMode{"RS", 15}},
                                 .cable = CableModule{.celsius = Monitor{54, Monitor::Alarms{0, 75}}},
                                 .last_down = LastDown{},
                                 .counts = PhyCounts{{}, {2h, UINT64_MAX, 9000, 9000}}};
  FabricSnapshot snapshot = *fabric.round().snapshot;
  std::erase_if(snapshot.ports, [](const Port& port) { return port.self.port > 3; });
  snapshot.checks = SubnetChecks::all;
  for (Port& port : snapshot.ports) {
    port.settings = {4096, 4, true};
    port.setup_to_change() = {
        .has_pkeys = true, .pkeys = {0xffff}, .vl_mappings = {{1, 0x0123'0123'0123'0123}}};
  }
  std::vector<Json> lines;
  write_saved_sweep(snapshot, [&](std::string_view line) { lines.push_back(Json::parse(line)); });
  return lines;
}

void change_a_value(Json& json, FuzzedDataProvider& input) {
  if (json.is_structured() && !json.empty() && input.ConsumeIntegral<uint8_t>() < 240)
    return change_a_value(
        *std::next(json.begin(), input.ConsumeIntegralInRange(0, static_cast<int>(json.size()) - 1)), input);
  const std::array<Json, 7> values{input.ConsumeIntegral<uint8_t>(),
                                   input.ConsumeIntegral<uint64_t>(),
                                   input.ConsumeFloatingPoint<double>(),
                                   input.ConsumeRandomLengthString(20),
                                   input.ConsumeBool(),
                                   Json::object(),
                                   "listed"};
  json = values.at(input.ConsumeIntegralInRange<size_t>(0, values.size() - 1));
}

void show_all(const std::string& text, SweepSettings settings) try {
  const ScopeKind scope = settings.scope.kind;
  settings.wants_details = true;
  settings.zone = TestFabric::utc;
  SavedSource source(parse_saved_sweep(text, "saved", {Time{}, TestFabric::kMidnight}));
  const Report report = Sweep(source, std::move(settings)).next_round();
  const TextSink sink = [](std::string_view piece) {
    require(piece.find('\x1b') == std::string::npos, "text stays text");
  };
  if (scope == ScopeKind::paths) return write_route_text(report, sink);
  if (scope == ScopeKind::cable) return write_cable_text(report, sink);
  write_sweep_table(report, true, sink);
  write_page(report, "", sink);
  if (report.is_audit) {
    write_audit_json(report, sink);
    return write_audit_metrics(report, sink);
  }
  write_sweep_csv(report, true, sink);
  write_sweep_json(report, sink);
  write_sweep_metrics(report, sink);
  write_saved_sweep(anonymized(*report.snapshot), sink);
} catch (const std::runtime_error& error) {
  require(*error.what() != 0, "a failure has a reason");
}

}  // namespace
}  // namespace pmad

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  static const std::vector<Json> kLines = saved_lines();
  std::vector<Json> lines = kLines;
  FuzzedDataProvider input(data, size);
  for (int change = 0; change < 4 && input.remaining_bytes() > 0; ++change)
    change_a_value(lines[input.ConsumeIntegralInRange<size_t>(0, lines.size() - 1)], input);
  std::string text;
  for (const Json& line : lines) text += to_text(line) + '\n';
  for (const FabricScope& scope : {FabricScope{}, FabricScope{ScopeKind::paths, {"gpu1", "gpu2"}},
                                   FabricScope{ScopeKind::cable, {"leaf"}, 1}})
    show_all(text, {.scope = scope});
  show_all(text, {.phy = PhyReach::none, .is_audit = true});
  return 0;
}
