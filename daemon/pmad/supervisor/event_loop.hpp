// sd-event, with callbacks and ownership in C++.
#pragma once

#include <systemd/sd-event.h>

#include <functional>

#include "base/time.hpp"
#include "os/owned.hpp"

namespace pmad {

class EventLoop {
 public:
  using Callback = std::function<void()>;

  // Destroying it unsubscribes, which its own callback may do.
  class Source {
   public:
    // For a timer. kNever turns it off.
    void fire_at(Time time);
    // For a descriptor: EPOLLIN, EPOLLOUT, or 0 to pause.
    void watch_for(uint32_t events);

   private:
    friend class EventLoop;

    struct Binding {
      Callback callback;
      EventLoop* loop;
    };

    std::unique_ptr<Binding> binding_;
    Owned<sd_event_source, sd_event_source_disable_unref> source_;
  };

  // `on_error` is told what a callback has thrown, and the loop goes on.
  explicit EventLoop(std::function<void(const std::exception&)> on_error);

  Source on_readable(int fd, Callback callback);
  // The signal must be blocked in every thread.
  Source on_signal(int signal, Callback callback);
  Source timer(Duration accuracy, Callback callback);

  // Until exit().
  void run();
  void exit();

 private:
  template <typename Add>
  Source subscribe(Callback callback, Add add);
  static int dispatch(void* binding);

  Owned<sd_event, sd_event_unref> loop_;
  std::function<void(const std::exception&)> on_error_;
};

}  // namespace pmad
