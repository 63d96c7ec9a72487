#include "harness/stock_client.hpp"

#include <fstream>

namespace lab {
namespace {

constexpr const char* kWorkerCpus = "/sys/devices/virtual/workqueue/ib-comp-unb-wq/cpumask";

}  // namespace

OnMadWorkersCpu::OnMadWorkersCpu() : worker_cpus_(read_text(kWorkerCpus)) {
  cpu_set_t first{};
  CPU_SET(0, &first);
  if (!(std::ofstream(kWorkerCpus) << "1" << std::flush) ||
      sched_getaffinity(0, sizeof thread_cpus_, &thread_cpus_) != 0 ||
      sched_setaffinity(0, sizeof first, &first) != 0)
    throw std::runtime_error("cannot share a CPU with the kernel's MAD worker");
}

OnMadWorkersCpu::~OnMadWorkersCpu() {
  sched_setaffinity(0, sizeof thread_cpus_, &thread_cpus_);
  std::ofstream(kWorkerCpus) << worker_cpus_;
}

}  // namespace lab
