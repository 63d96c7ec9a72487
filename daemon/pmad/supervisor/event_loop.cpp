#include "supervisor/event_loop.hpp"

#include <algorithm>
#include <system_error>

namespace pmad {
namespace {

void check(int result) {
  if (result < 0) throw std::system_error(-result, std::generic_category(), "event loop");
}

}  // namespace

void EventLoop::Source::fire_at(Time time) {
  if (time != kNever) {
    check(sd_event_source_set_time(source_.get(),
                                   static_cast<uint64_t>(std::max(time, Time{}).time_since_epoch() / 1us)));
  }
  check(sd_event_source_set_enabled(source_.get(), time == kNever ? SD_EVENT_OFF : SD_EVENT_ONESHOT));
}

void EventLoop::Source::watch_for(uint32_t events) {
  check(sd_event_source_set_io_events(source_.get(), events));
  check(sd_event_source_set_enabled(source_.get(), events == 0 ? SD_EVENT_OFF : SD_EVENT_ON));
}

EventLoop::EventLoop(std::function<void(const std::exception&)> on_error) : on_error_(std::move(on_error)) {
  sd_event* loop = nullptr;
  check(sd_event_new(&loop));
  loop_.reset(loop);
}

template <typename Add>
EventLoop::Source EventLoop::subscribe(Callback callback, Add add) {
  Source source;
  source.binding_ = std::make_unique<Source::Binding>(Source::Binding{std::move(callback), this});
  sd_event_source* added = nullptr;
  check(add(&added, source.binding_.get()));
  source.source_.reset(added);
  return source;
}

EventLoop::Source EventLoop::on_readable(int fd, Callback callback) {
  return subscribe(std::move(callback), [&](sd_event_source** source, void* binding) {
    const auto handler = [](sd_event_source*, int, uint32_t, void* data) { return dispatch(data); };
    return sd_event_add_io(loop_.get(), source, fd, EPOLLIN, handler, binding);
  });
}

EventLoop::Source EventLoop::on_signal(int signal, Callback callback) {
  return subscribe(std::move(callback), [&](sd_event_source** source, void* binding) {
    const auto handler = [](sd_event_source*, const signalfd_siginfo*, void* data) { return dispatch(data); };
    return sd_event_add_signal(loop_.get(), source, signal, handler, binding);
  });
}

EventLoop::Source EventLoop::timer(Duration accuracy, Callback callback) {
  return subscribe(std::move(callback), [&](sd_event_source** source, void* binding) {
    const auto handler = [](sd_event_source*, uint64_t, void* data) { return dispatch(data); };
    return sd_event_add_time(loop_.get(), source, CLOCK_MONOTONIC, UINT64_MAX,
                             static_cast<uint64_t>(accuracy / 1us), handler, binding);
  });
}

int EventLoop::dispatch(void* binding) {
  // A copy, because the callback may destroy its own source.
  const auto [callback, loop] = *static_cast<Source::Binding*>(binding);
  try {
    callback();
  } catch (const std::exception& error) {
    loop->on_error_(error);
  }
  return 0;
}

void EventLoop::run() { check(sd_event_loop(loop_.get())); }

void EventLoop::exit() { sd_event_exit(loop_.get(), 0); }

}  // namespace pmad
