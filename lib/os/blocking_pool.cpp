#include "os/blocking_pool.hpp"

namespace pmad {

BlockingPool::~BlockingPool() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

bool BlockingPool::submit(const Lane& lane, Job job) {
  const std::scoped_lock lock(mutex_);
  if (lanes_.size() == limits_.lanes && !lanes_.contains(lane)) return false;
  const auto [entry, is_new] = lanes_.try_emplace(lane);
  if (entry->second.size() == limits_.queued_per_lane) return false;
  entry->second.push_back(std::move(job));
  if (!is_new) return true;

  try {
    if (threads_.size() < std::min(lanes_.size(), limits_.threads)) threads_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    lanes_.erase(entry);  // the limit on tasks is a limit like the others
    return false;
  }
  ready_.push_back(entry);
  changed_.notify_one();
  return true;
}

void BlockingPool::work() {
  pthread_setname_np(pthread_self(), "blocking");
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !ready_.empty(); });
    if (stopping_) return;
    const auto lane = ready_.front();
    ready_.pop_front();
    const Job job = std::move(lane->second.front());
    lane->second.pop_front();
    lock.unlock();
    job();
    lock.lock();
    if (lane->second.empty()) {
      lanes_.erase(lane);
    } else {
      ready_.push_back(lane);
    }
  }
}

}  // namespace pmad
