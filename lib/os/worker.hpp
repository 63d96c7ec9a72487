#pragma once

#include <pthread.h>

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "os/wakeup.hpp"

namespace pmad {

// A thread whose owner need not wait for it: ask it to stop, and destroy it once finished() is true.
class Worker {
 public:
  ~Worker() {
    request_stop();
    if (thread_.joinable()) thread_.join();
  }

  void start(const std::string& name, std::function<void()> body, const Wakeup& when_finished) {
    thread_ = std::thread([this, name, body = std::move(body), &when_finished] {
      pthread_setname_np(pthread_self(), name.substr(0, 15).c_str());
      body();
      finished_ = true;
      when_finished.signal();
    });
  }

  void request_stop() {
    stopping_ = true;
    wakeup_.signal();
  }

  const std::atomic<bool>& stopping() const { return stopping_; }
  bool finished() const { return finished_; }
  const Wakeup& wakeup() const { return wakeup_; }

 private:
  Wakeup wakeup_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> finished_ = false;
  std::thread thread_;
};

}  // namespace pmad
