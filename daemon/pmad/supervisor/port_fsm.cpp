#include "supervisor/port_fsm.hpp"

#include <algorithm>
#include <array>

namespace pmad {
namespace {

std::optional<Transition> when_unwanted(PortPhase phase) {
  using enum PortPhase;
  if (phase == starting || phase == serving) return Transition{{leaving}, PortAction::stop_thread};
  if (phase == waiting_for_udev || phase == backing_off) return Transition{{absent}};
  return std::nullopt;
}

}  // namespace

std::optional<Transition> transition(PortLife life, PortEvent event) {
  using enum PortPhase;
  using enum PortEvent;
  const Duration longer = std::clamp(2 * life.backoff, kFirstBackoff, kLongestBackoff);
  const Transition start{{starting, life.backoff}, PortAction::start_thread};
  const Transition back_off{{backing_off, longer}, PortAction::report_failure, longer};
  const Transition forget{{absent}};

  if (event == unwanted) return when_unwanted(life.phase);
  switch (life.phase) {
    case absent:
      if (event == wanted) return Transition{{waiting_for_udev}, PortAction::none, kUdevPatience};
      break;
    case waiting_for_udev:
      if (event == udev_finished || event == timer_expired) return start;
      break;
    case starting:
      if (event == thread_ready) return Transition{{serving, life.backoff}, PortAction::none, kStableAfter};
      if (event == thread_ended) return back_off;
      break;
    case serving:
      if (event == timer_expired) return Transition{{serving}};
      if (event == thread_ended) return back_off;
      break;
    case backing_off:
      if (event == timer_expired || event == host_changed) return start;
      break;
    case leaving:
      if (event == thread_ended) return forget;
      break;
  }
  return std::nullopt;
}

std::string_view to_string(PortPhase phase) {
  constexpr std::array kNames{"absent", "waiting for udev", "starting", "serving", "backing off", "leaving"};
  return kNames[static_cast<size_t>(phase)];
}

}  // namespace pmad
