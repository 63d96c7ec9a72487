// Any bytes as a cabling plan, which is then held against a small fabric.
#include "fuzz/require.hpp"
#include "health/fabric_layout.hpp"
#include "health/fabric_outages.hpp"
#include "topology/csv.hpp"
#include "unit/topology/cabled_fabric.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  const std::string text(data, data + size);
  size_t rows = 0;
  read_csv("x," + csv_cell(text), ',', [&](size_t, const CsvRow& row) {
    ++rows;
    require(row.size() == 2, "any text stays in its cell");
  });
  require(rows == 1, "any text stays in its row");

  static const Ports fabric = CabledFabric::rails(2, 3).unplug("gpu2 mlx5_1").ports();
  Ports ports = fabric;
  MatchedPlan plan;
  try {
    plan = match_plan(parse_plan(text, "plan"), ports, {});
  } catch (const std::runtime_error& error) {
    const std::string_view message = error.what();
    require(message.starts_with("plan") && message.find('\x1b') == std::string::npos,
            "a message names the file, and is text");
    return 0;
  }
  require(plan.by_port.size() == 2 * plan.cables.size(), "a port has one cable");
  expect_planned_cables(ports, plan);
  for (const LayoutFinding& finding : compare_with_plan(ports, plan))
    require(finding.port->is_up(), "only a live cable is misplaced");
  for (const Outage& outage : find_outages(ports, &plan, nullptr))
    require(!outage.nodes.empty() && !outage.links.empty(), "an outage has a node and a link");
  return 0;
}
