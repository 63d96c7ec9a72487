#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pmad {

// Runs calls that can block for seconds, on threads that exist only once they are needed.
class Errands {
 public:
  Errands(size_t max_threads, size_t max_queued) : max_threads_(max_threads), max_queued_(max_queued) {}
  // Drops what is queued and waits for what is running.
  ~Errands();

  // False if the queue is full. The errand must not throw.
  [[nodiscard]] bool submit(std::function<void()> errand);

 private:
  void work();

  const size_t max_threads_;
  const size_t max_queued_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  size_t running_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace pmad
