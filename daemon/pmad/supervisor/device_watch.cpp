#include "supervisor/device_watch.hpp"

#include <linux/netlink.h>
#include <sys/socket.h>

#include <array>

namespace pmad {
namespace {

constexpr uint32_t kKernelAndUdevGroups = 0x1 | 0x2;
// One device comes or goes with a burst of events.
constexpr Duration kSettleTime = 50ms;

Fd open_uevents() {
  const std::string what = "cannot watch for devices";
  Fd events(
      checked(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_KOBJECT_UEVENT), what));
  const sockaddr_nl address{.nl_family = AF_NETLINK, .nl_groups = kKernelAndUdevGroups};
  checked(bind(events.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)), what);
  return events;
}

}  // namespace

DeviceWatch::DeviceWatch(EventLoop& loop, EventLoop::Callback on_change)
    : socket_(open_uevents()),
      settle_timer_(loop.timer(1ms,
                               [this, on_change = std::move(on_change)] {
                                 change_pending_ = false;
                                 on_change();
                               })),
      readable_(loop.on_readable(socket_.get(), [this] { read_events(); })) {}

// An event is only a hint to look at sysfs again, so it does not matter who sent it.
void DeviceWatch::read_events() {
  std::array<char, 8192> message{};
  const ssize_t size = recv(socket_.get(), message.data(), message.size(), 0);
  const bool relevant =
      size < 0 ? errno == ENOBUFS
               : std::string_view(message.data(), static_cast<size_t>(size)).find("SUBSYSTEM=infiniband") !=
                     std::string::npos;
  if (relevant && !std::exchange(change_pending_, true)) settle_timer_.fire_at(Clock::now() + kSettleTime);
}

}  // namespace pmad
