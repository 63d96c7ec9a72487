#include "netdev/statistics.hpp"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <cstring>
#include <memory>

#include "os/fd.hpp"

namespace pmad {
namespace {

constexpr const char* kStatisticsName = "the interface's statistics";

// False if the driver lacks the command.
bool ask_driver(int socket, const std::string& interface, void* command) {
  ifreq request{};
  interface.copy(std::begin(request.ifr_name), IFNAMSIZ - 1);  // NOLINT(*-union-access)
  request.ifr_data = static_cast<char*>(command);              // NOLINT(*-union-access)
  const int result = ioctl(socket, SIOCETHTOOL, &request);
  return (result == 0 || errno != EOPNOTSUPP) && checked(result, kStatisticsName) == 0;
}

}  // namespace

Statistics read_statistics(int socket, const std::string& interface, bool (*is_wanted)(std::string_view)) {
  ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
  if (!ask_driver(socket, interface, &driver) || driver.n_stats == 0) return {};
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
  if (!ask_driver(socket, interface, names.get()) || !ask_driver(socket, interface, values.get())) return {};
  std::memcpy(for_values.data(), values.get(), sizeof(for_values));
  const size_t count = names[2];
  if (count != for_values[1]) throw std::system_error(EAGAIN, std::generic_category(), kStatisticsName);
  Statistics statistics;
  for (size_t index = 0; index < count; ++index) {
    const auto* start = reinterpret_cast<const char*>(&names[3 + (index * kWordsOfAName)]);
    if (const std::string_view name(start, strnlen(start, ETH_GSTRING_LEN)); is_wanted(name))
      statistics.emplace(name, values[1 + index]);
  }
  return statistics;
}

}  // namespace pmad
