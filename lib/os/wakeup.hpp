#pragma once

#include <poll.h>

#include <span>

#include "base/time.hpp"
#include "os/fd.hpp"

namespace pmad {

// Sleeps until a descriptor is ready or the time has come. A time in the past only looks.
void poll_until(std::span<pollfd> descriptors, Time deadline);

// Lets one thread wake another without a lock.
class Wakeup {
 public:
  Wakeup();

  void signal() const;
  void consume() const;
  void wait_until(Time deadline) const;
  int fd() const { return event_.get(); }

 private:
  Fd event_;
};

}  // namespace pmad
