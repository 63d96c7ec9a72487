#pragma once

#include <functional>
#include <vector>

#include "client/task.hpp"

namespace pmad {

// Runs `job` for each index below `count`, in order, with up to `lanes` of them side by side.
inline Task<> in_lanes(size_t count, size_t lanes, std::function<Task<>(size_t index)> job) {
  size_t next = 0;
  const auto lane = [&]() -> Task<> {
    while (next < count) {
      auto running = job(next++);
      co_await running;
    }
  };
  std::vector<Task<>> running;
  while (running.size() < lanes && next < count) running.push_back(lane());
  for (auto& task : running) co_await task;
}

}  // namespace pmad
