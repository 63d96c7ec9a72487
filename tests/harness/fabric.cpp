#include "harness/fabric.hpp"

#include <fstream>
#include <sstream>

#include "harness/stock_client.hpp"

namespace lab {
namespace {

std::string opensm_command(const TempDir& files, const SubnetOptions& options) {
  write_text(files / "partitions",
             "Default=0x7fff : ALL=full, SELF=full;\n"
             "Blue=0x0123 : ALL=full;\n"
             "Red=0x0456 : ALL=limited, SELF=full;\n");
  write_text(files / "config", options.config);
  return fmt::format("opensm -g 0x0200000000010101 -d2 --lmc {} -f {} -P {} -F {}", options.lmc,
                     files / "log", files / "partitions", files / "config");
}

}  // namespace

const std::array<CounterName, 21> kCounterNames{{
    {"symbol_error", "SymbolErrorCounter", 16},
    {"link_error_recovery", "LinkErrorRecoveryCounter", 8},
    {"link_downed", "LinkDownedCounter", 8},
    {"port_rcv_errors", "PortRcvErrors", 16},
    {"port_rcv_remote_physical_errors", "PortRcvRemotePhysicalErrors", 16},
    {"port_rcv_switch_relay_errors", "PortRcvSwitchRelayErrors", 16},
    {"port_xmit_discards", "PortXmitDiscards", 16},
    {"port_xmit_constraint_errors", "PortXmitConstraintErrors", 8},
    {"port_rcv_constraint_errors", "PortRcvConstraintErrors", 8},
    {"local_link_integrity_errors", "LocalLinkIntegrityErrors", 4},
    {"excessive_buffer_overrun_errors", "ExcessiveBufferOverrunErrors", 4},
    {"VL15_dropped", "VL15Dropped", 16},
    {"port_xmit_data", "PortXmitData", 32},
    {"port_rcv_data", "PortRcvData", 32},
    {"port_xmit_packets", "PortXmitPkts", 32},
    {"port_rcv_packets", "PortRcvPkts", 32},
    {"port_xmit_wait", "PortXmitWait", 32},
    {"unicast_xmit_packets", "PortUnicastXmitPkts", 0},
    {"unicast_rcv_packets", "PortUnicastRcvPkts", 0},
    {"multicast_xmit_packets", "PortMulticastXmitPkts", 0},
    {"multicast_rcv_packets", "PortMulticastRcvPkts", 0},
}};

void wire(std::string_view target, std::string_view setting, uint64_t value) {
  const std::string line = fmt::format("{} {} {}\n", target, setting, value);
  if (!(std::ofstream("/proc/softib") << line << std::flush))
    throw std::runtime_error("the wire refused: " + line);
}

uint64_t seen(std::string_view port, std::string_view tally) {
  const std::string all = read_text("/proc/softib");
  const std::string label = fmt::format(" {}=", tally);
  const size_t at = all.find(label, all.find(fmt::format("{} ", port)));
  if (at == std::string::npos) throw std::runtime_error(fmt::format("no tally {} of {}", tally, port));
  return std::stoull(all.substr(at + label.size()));
}

fs::path sysfs_of(std::string_view port) {
  const size_t slash = port.find('/');
  return fs::path("/sys/class/infiniband") / port.substr(0, slash) / "ports" / port.substr(slash + 1);
}

uint64_t hardware(std::string_view port, std::string_view counter_file) {
  return std::stoull(read_text(sysfs_of(port) / "counters" / counter_file));
}

bool is_active(std::string_view port) { return read_text(sysfs_of(port) / "state").starts_with("4: ACTIVE"); }

Counters perfquery(const std::string& arguments) {
  Counters counters;
  std::istringstream lines(must_stock("perfquery -C hca0 {}", arguments));
  for (std::string line; std::getline(lines, line);) {
    const size_t colon = line.find(":.");
    if (colon == std::string::npos) continue;
    counters[line.substr(0, colon)] =
        std::stoull(line.substr(line.find_first_not_of('.', colon + 1)), nullptr, 0);
  }
  return counters;
}

Counters perfquery(std::string_view flags, std::string_view port, std::string_view port_select) {
  return perfquery(fmt::format("{} {} {}", flags, lid_of(port), port_select));
}

Subnet::Subnet(const SubnetOptions& options) : opensm_(opensm_command(files_, options)) {
  if (!eventually([&] { return occurrences(opensm_.out() + log(), "SUBNET UP") > 0; }, 60s)) {
    throw std::runtime_error("the subnet did not come up:\n" + opensm_.out() + log());
  }
}

Roce::Roce() {
  must(R"(sh -ec 'ip link add roce0 type veth peer name roce1
                  sysctl -qw net.ipv6.conf.roce0.accept_dad=0
                  ip link set roce1 up
                  ip link set roce0 up
                  ip address add 192.0.2.1/24 dev roce0
                  ip address add fd00::1/64 dev roce0 nodad
                  rdma link add rxe0 type rxe netdev roce0')");
  if (!eventually([] { return is_active("rxe0/1") && has_gid("c000:0201") && has_gid("0000:0001"); })) {
    throw std::runtime_error("rxe0 did not come up");
  }
}

Roce::~Roce() {
  // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): unlike run(), it cannot throw
  if (std::system("rdma link delete rxe0; ip link delete roce0") != 0)
    std::fputs("rxe0 was not removed\n", stderr);
}

bool Roce::has_gid(std::string_view sysfs_suffix) {
  for (int index = 0; index < 16; ++index) {
    const std::string gid = read_text(sysfs_of("rxe0/1") / "gids" / std::to_string(index));
    if (gid.ends_with(fmt::format("{}\n", sysfs_suffix))) return true;
  }
  return false;
}

}  // namespace lab
