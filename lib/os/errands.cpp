#include "os/errands.hpp"

namespace pmad {

Errands::~Errands() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

bool Errands::submit(std::function<void()> errand) {
  const std::scoped_lock lock(mutex_);
  if (queue_.size() == max_queued_) return false;
  queue_.push_back(std::move(errand));
  if (running_ + queue_.size() > threads_.size() && threads_.size() < max_threads_) {
    threads_.emplace_back([this] {
      pthread_setname_np(pthread_self(), "errands");
      work();
    });
  }
  changed_.notify_one();
  return true;
}

void Errands::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    const auto errand = std::move(queue_.front());
    queue_.pop_front();
    ++running_;
    lock.unlock();
    errand();
    lock.lock();
    --running_;
  }
}

}  // namespace pmad
