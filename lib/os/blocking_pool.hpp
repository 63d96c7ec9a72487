#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace pmad {

// Runs calls that can block for seconds, on threads that exist only once they are needed. The jobs of one
// lane run in turn, so a lane that blocks holds one thread at most.
class BlockingPool {
 public:
  using Lane = std::array<uint8_t, 16>;  // room for a peer's GID
  using Job = std::function<void()>;

  struct Limits {
    size_t threads = 1;
    size_t lanes = 1;
    size_t queued_per_lane = 1;
  };

  explicit BlockingPool(Limits limits) : limits_(limits) {}
  // Drops what is queued and waits for what is running.
  ~BlockingPool();

  // False if a limit is reached. The job must not throw.
  [[nodiscard]] bool submit(const Lane& lane, Job job);

 private:
  using Lanes = std::map<Lane, std::deque<Job>>;

  void work();

  const Limits limits_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Lanes lanes_;                        // those with a job queued or running
  std::deque<Lanes::iterator> ready_;  // those with none running
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

// For work towards RoCE peers, where finding a neighbour can take seconds.
inline constexpr BlockingPool::Limits kPerPeerLimits{.threads = 16, .lanes = 256, .queued_per_lane = 64};

}  // namespace pmad
