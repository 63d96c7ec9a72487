#include "os/wakeup.hpp"

#include <sys/eventfd.h>

#include <algorithm>

namespace pmad {

void poll_until(std::span<pollfd> descriptors, Time deadline) {
  const Time now = Clock::now();
  const Duration left = std::max(deadline, now) - now;
  const timespec timeout{.tv_sec = left / 1s, .tv_nsec = (left % 1s) / 1ns};
  if (ppoll(descriptors.data(), descriptors.size(), deadline == kNever ? nullptr : &timeout, nullptr) < 0) {
    for (pollfd& descriptor : descriptors) descriptor.revents = 0;
  }
}

Wakeup::Wakeup() : event_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot create an eventfd")) {}

void Wakeup::signal() const { eventfd_write(fd(), 1); }

void Wakeup::consume() const {
  eventfd_t count = 0;
  eventfd_read(fd(), &count);
}

void Wakeup::wait_until(Time deadline) const {
  pollfd descriptor{.fd = fd(), .events = POLLIN};
  poll_until({&descriptor, 1}, deadline);
  if (descriptor.revents != 0) consume();
}

}  // namespace pmad
