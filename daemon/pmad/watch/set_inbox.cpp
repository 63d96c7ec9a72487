#include "watch/set_inbox.hpp"

#include "counters/attributes.hpp"

namespace pmad {
namespace {

std::string set_text(const Mad& set, const Address& from) {
  std::string text = fmt::format("Set({}) from {}: PortSelect {}", describe(attribute_of(set)),
                                 to_string(from), get(set, kPortSelect));
  for (const CounterAttribute attribute : kCounterAttributes) {
    if (attribute_of(set) != attribute_of(attribute)) continue;
    text += fmt::format(", CounterSelect {:#06x}, CounterSelect2 {:#x}", get(set, kCounterSelect),
                        get(set, kCounterSelect2[attribute]));
  }
  return text;
}

}  // namespace

bool SetInbox::put(const Mad& set, const Address& from) {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && size_ < entries_.size()) {
    entries_[size_++] = {set, from};
  } else {
    ++without_room_;
  }
  return !has_any_.exchange(true);
}

std::vector<Event> SetInbox::take(Time now) {
  has_any_ = false;
  std::unique_lock lock(mutex_);
  const auto entries = entries_;
  const size_t size = std::exchange(size_, 0);
  lock.unlock();

  std::vector<Event> events;
  for (const auto& [set, from] : std::span(entries).first(size)) {
    events.push_back({{EventKind::set}, {.first = now, .last = now, .detail = set_text(set, from)}});
  }
  if (const uint64_t others = without_room_.exchange(0); others > 0) {
    if (events.empty()) events.push_back({{EventKind::set}, {now, now, 0, false, "Set in a flood of them"}});
    events.back().occurrence.count += others;
  }
  return events;
}

}  // namespace pmad
