#include "harness/simulated_cables.hpp"

#include <sstream>
#include <utility>

namespace lab {
namespace {

constexpr const char* kTestPrograms = PMAD_BUILD_DIR "/tests/bin";

// Quantum switches and ConnectX-6 adapters.
std::string with_nvidia_devices(const std::string& topology) {
  std::string text;
  std::istringstream lines(topology);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Hca")) text += "vendid=0x2c9\ndevid=0x101b\n";
    if (line.starts_with("Switch")) text += "vendid=0x2c9\ndevid=0xd2f0\n";
    text += line + '\n';
  }
  return text;
}

}  // namespace

SimulatedCables::SimulatedCables(const std::string& topology, std::string firmware_host)
    : fabric(with_nvidia_devices(topology)), firmware_host_(std::move(firmware_host)) {
  // Each line is like: SW 3 5 0x200002 4x SDR - CA 7 1 0x100009 ( 'leaf0' - 'host4' )
  std::istringstream lines(fabric.must("/usr/sbin/ibnetdiscover --ports"));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream stream(line);
    const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
    if (words.size() < 13) continue;
    const std::pair near(std::stoi(words[1]), std::stoi(words[2]));
    const auto [lid, port] = std::min(near, std::pair(std::stoi(words[8]), std::stoi(words[9])));
    const size_t name = line.find('\'') + 1;
    lids_[line.substr(name, line.find('\'', name) - name)] = near.first;
    devices_[words[1]]["switch"] = words[0] == "SW";
    devices_[words[1]]["ports"][words[2]]["serial"] = fmt::format("MT{:05}FT{:03}", lid, port);
  }
  write_text(fabric.file("devices.json"), devices_.dump());
  serve_smps_at(firmware_host_);
}

// ibsim hands MADs that it does not know to the subnet manager's client at their destination.
void SimulatedCables::serve_smps_at(const std::string& node) {
  const Process& device = firmware_.emplace_back(
      fabric.attach(fmt::format("env SIM_HOST='{}' SIM_SET_ISSM=1 PHY_OWN_LID={} {}/phy_device devices.json",
                                node, lid_of(node), kTestPrograms)));
  if (!eventually([&] { return device.out().starts_with("ready"); }, 60s))
    throw std::runtime_error("phy_device did not start:\n" + device.err());
}

size_t SimulatedCables::harmful_requests() const {
  size_t count = 0;
  for (const Process& device : firmware_) count += occurrences(device.out(), "harmful");
  return count;
}

void SimulatedCables::set_device(const std::string& node, const nlohmann::json& keys) {
  devices_[std::to_string(lid_of(node))].merge_patch(keys);
  write_text(fabric.file("devices.json"), devices_.dump());
}

void SimulatedCables::set_port(const std::string& node, int port, const nlohmann::json& keys) {
  set_device(node, {{"ports", {{std::to_string(port), keys}}}});
}

std::string SimulatedCables::serial_at(const std::string& node, int port) const {
  return devices_.at(std::to_string(lid_of(node))).at("ports").at(std::to_string(port)).at("serial");
}

std::string SimulatedCables::attach(std::string_view command) const {
  return fabric.attach(fmt::format(
      R"(sh -c 'export LD_PRELOAD={}/libphy_detour.so:$LD_PRELOAD PHY_DEVICE_LID={}; exec "$@"' - {})",
      kTestPrograms, lid_of(firmware_host_), command));
}

Result SimulatedCables::run(std::string_view command) const { return run_command(attach(command)); }

std::string mstlink_command() {
  const std::string line = output_of(PMAD_SOURCE_DIR "/tests/phy_device/fetch-mstlink");
  return line.substr(0, line.find('\n'));
}

}  // namespace lab
