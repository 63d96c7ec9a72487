#include "sysfs/roce_interface.hpp"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cstring>

#include "base/text.hpp"
#include "counters/table.hpp"

namespace pmad {
namespace {

// As mlx5, bnxt_en and ice name it among the statistics of `ethtool -S`.
constexpr auto kPhysicalLinkDownNames =
    std::to_array<std::string_view>({"link_down_events_phy", "link_down_events", "link_down_events.nic"});

// Any socket takes this request, from any user.
bool ask_ethtool(const std::string& interface, void* command) {
  const Fd any(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq request{};
  interface.copy(std::begin(request.ifr_name), IFNAMSIZ - 1);  // NOLINT(*-union-access)
  request.ifr_data = static_cast<char*>(command);              // NOLINT(*-union-access)
  return ioctl(any.get(), SIOCETHTOOL, &request) == 0;
}

std::optional<uint64_t> read_physical_link_downs(const std::string& interface) {
  ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
  if (!ask_ethtool(interface, &driver) || driver.n_stats == 0) return std::nullopt;
  // Older kernels write as many as there are by then, whatever is asked, and a new channel count adds many.
  const size_t room = size_t{driver.n_stats} + 65536;
  constexpr size_t kWordsOfAName = ETH_GSTRING_LEN / sizeof(uint32_t);
  // The layouts of ethtool_gstrings and ethtool_stats. Pages that the kernel does not write cost nothing.
  const auto names =
      std::make_unique_for_overwrite<uint32_t[]>(3 + (room * kWordsOfAName));  // NOLINT(*-c-arrays)
  const auto values = std::make_unique_for_overwrite<uint64_t[]>(1 + room);    // NOLINT(*-c-arrays)
  const ethtool_gstrings for_names{.cmd = ETHTOOL_GSTRINGS, .string_set = ETH_SS_STATS};
  std::memcpy(names.get(), &for_names, sizeof(for_names));
  std::array<uint32_t, 2> for_values{ETHTOOL_GSTATS, 0};
  std::memcpy(values.get(), for_values.data(), sizeof(for_values));
  if (!ask_ethtool(interface, names.get()) || !ask_ethtool(interface, values.get())) return std::nullopt;
  std::memcpy(for_values.data(), values.get(), sizeof(for_values));
  const size_t count = names[2];
  for (size_t index = 0; index < count && count == for_values[1]; ++index) {
    const auto* name = reinterpret_cast<const char*>(&names[3 + (index * kWordsOfAName)]);
    if (std::ranges::count(kPhysicalLinkDownNames, std::string_view(name, strnlen(name, ETH_GSTRING_LEN))) !=
        0)
      return values[1 + index];
  }
  return std::nullopt;
}

}  // namespace

RoceInterface::RoceInterface(const PortId& port, fs::path interfaces, const fs::path& devices)
    : name_file_(port.folder(devices) / "gid_attrs/ndevs/0"), interfaces_(std::move(interfaces)) {
  std::error_code no_driver;
  const fs::path driver = fs::read_symlink(devices / port.device / "device/driver", no_driver).filename();
  counts_bad_frames_ = driver == "mlx4_core" || driver == "mlx5_core";
}

void RoceInterface::add_counts(Observation& seen) {
  const std::string name = read_attribute(name_file_);
  if (name.empty()) return;
  seen.carrier_losses = parse_number(read_attribute(interfaces_ / name / "carrier_down_count"));
  // The statistics cost many firmware commands, and every physical link-down also takes the carrier away.
  if (std::exchange(carrier_losses_, seen.carrier_losses) != seen.carrier_losses)
    physical_link_downs_ = read_physical_link_downs(name);
  seen.physical_link_downs = physical_link_downs_;
  if (!counts_bad_frames_) return;

  // mlx5 gives the InfiniBand group of its port's counters on Ethernet too, and nothing says that it moves.
  const std::string receive_errors(kCounters[kRcvErrors].name);
  seen.totals.erase(receive_errors);
  std::erase_if(seen.unreadable,
                [](const std::string& counter) { return find_counter(counter).has_value(); });
  if (const auto bad_frames = parse_number(read_attribute(interfaces_ / name / "statistics/rx_crc_errors"))) {
    seen.totals[receive_errors] = *bad_frames;
    seen.hides_errors = false;
  }
}

}  // namespace pmad
