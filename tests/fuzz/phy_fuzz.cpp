// Any bytes as a device's registers, read twice, through the reader, the rules and every rendering.
#include <cmath>
#include <nlohmann/json.hpp>

#include "client/phy_device.hpp"
#include "fuzz/require.hpp"
#include "json/phy_counts_json.hpp"
#include "judge/finding_text.hpp"
#include "judge/measurements.hpp"
#include "render/phy_inventory.hpp"
#include "render/phy_json.hpp"
#include "render/phy_text.hpp"
#include "unit/fake_fabric.hpp"

namespace pmad {
namespace {

void render_everything(const PhyReading& reading) {
  const std::string table = side_by_side({{"port", &reading}});
  require(table.find('\x1b') == std::string::npos, "a module's text stays text");
  const Json json = Json::parse(to_text(phy_json(reading)));
  require(read_earlier_phy(json).counts.has_value() == reading.counts.has_value(), "counts are read back");
  const Port port{.phy = std::make_shared<PhyReading>(reading)};
  for (const std::string& line : ticket_lines(&port, &port)) require(!line.empty(), "a ticket has words");
  require(phy_csv_cells(&port).find('\n') == std::string::npos, "a row is one line");
  for (const Measurement& measurement : measurements_of(reading, 1e-8)) {
    require(std::isfinite(measurement.value), "a measurement has a value");
    if (const auto finding = judge_measurement(measurement))
      require(!finding_text(*finding).empty(), "a finding has words");
  }
}

}  // namespace
}  // namespace pmad

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  if (size == 0) return 0;
  // The input repeats, so that a short one still fills every reply.
  size_t next = 0;
  const auto next_byte = [&] { return data[next++ % size]; };
  FakeFabric fabric([&](const Mad& request, const Address& /*to*/) {
    Mad reply{};
    const uint8_t choice = next_byte();
    if (choice == 0xf0) return std::vector<Mad>();
    write_reply_header(request, choice > 0xf0 ? static_cast<Status>(choice & 0x0d) : Status::ok, reply);
    std::generate(reply.begin() + 36, reply.end(), next_byte);
    // Most inputs would otherwise end at a device without registers, or at a link that is down.
    if (attribute_of(request) == Attribute{0x17}) reply[161] |= 0x10;
    if (get(request, header::kModifier) == 0x5031 && request[43] == 0 && choice % 4 != 3) reply[48] = 3;
    return std::vector{reply};
  });
  PhyDevice device(fabric.requester,
                   {.vendor_id = kMellanox, .device_id = 0xcb20, .is_switch = data[0] == 1});
  const PhyReading first = fabric.requester.run(device.read(1, PhyDepth::all));
  PhyReading second = fabric.requester.run(device.read(1, PhyDepth::all));
  second.continue_from(first);
  render_everything(first);
  render_everything(second);
  return 0;
}
