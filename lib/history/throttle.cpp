#include "history/throttle.hpp"

#include <algorithm>
#include <tuple>

namespace pmad {

std::vector<Event> Throttle::pass(const std::vector<Event>& events, Time now) {
  std::vector<Event> told;
  const auto try_to_tell = [&](const Topic& topic, Queue& queue) {
    if (!queue.held || !queue.limiter.admit(now)) return;
    told.push_back({topic, *queue.held});
    queue.held.reset();
  };
  for (const auto& [topic, occurrence] : events) {
    Queue& queue = queues_[topic];
    if (queue.held) {
      queue.held->absorb(occurrence);
    } else {
      queue.held = occurrence;
    }
    try_to_tell(topic, queue);
  }
  for (auto& [topic, queue] : queues_) try_to_tell(topic, queue);
  // Events are sorted by their end, so that the last line about the link gives its state.
  std::ranges::sort(told, {},
                    [](const Event& event) { return std::tie(event.occurrence.last, event.topic); });
  return told;
}

}  // namespace pmad
