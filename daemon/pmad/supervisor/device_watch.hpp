// Tells when RDMA devices or their device files may have changed.
#pragma once

#include "os/fd.hpp"
#include "supervisor/event_loop.hpp"

namespace pmad {

// Listens to the kernel's own uevents, which come with no udevd running, and to udev's, which come once a
// device file has its permissions. sd-device can subscribe only to the latter.
class DeviceWatch {
 public:
  DeviceWatch(EventLoop& loop, EventLoop::Callback on_change);

 private:
  void read_events();

  Fd socket_;
  bool change_pending_ = false;
  EventLoop::Source settle_timer_;
  EventLoop::Source readable_;
};

}  // namespace pmad
