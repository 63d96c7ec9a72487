// Runs perfquery and ibqueryerrors in the lab.
//
// After a redirect, libibmad sends again with the same TID. The kernel refuses that if its MAD worker has
// delivered the reply and not yet retired the request, and the host can suspend a guest's CPU just there. So
// these clients run on the same CPU as that worker.
#pragma once

#include <sched.h>

#include "harness/process.hpp"

namespace lab {

// While it lives, the MAD worker, this thread and its new children share one CPU.
class OnMadWorkersCpu {
 public:
  OnMadWorkersCpu();
  ~OnMadWorkersCpu();
  OnMadWorkersCpu(const OnMadWorkersCpu&) = delete;
  OnMadWorkersCpu& operator=(const OnMadWorkersCpu&) = delete;

 private:
  cpu_set_t thread_cpus_{};
  std::string worker_cpus_;
};

template <typename... Args>
Result run_stock(fmt::format_string<Args...> command, Args&&... args) {
  const OnMadWorkersCpu pinned;
  return run(command, std::forward<Args>(args)...);
}

template <typename... Args>
std::string must_stock(fmt::format_string<Args...> command, Args&&... args) {
  const OnMadWorkersCpu pinned;
  return must(command, std::forward<Args>(args)...);
}

}  // namespace lab
