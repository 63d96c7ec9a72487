#pragma once

#include <mutex>
#include <utility>

namespace pmad {

// A value that threads share. The lock is held for a copy or a small change, never across I/O.
template <typename T>
class Guarded {
 public:
  template <typename Action>
  auto with(const Action& action) {
    const std::scoped_lock lock(mutex_);
    return action(value_);
  }

  T load() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

  T exchange(T value) {
    return with([&](T& current) { return std::exchange(current, std::move(value)); });
  }

  void store(T value) { exchange(std::move(value)); }

 private:
  mutable std::mutex mutex_;
  T value_{};
};

}  // namespace pmad
