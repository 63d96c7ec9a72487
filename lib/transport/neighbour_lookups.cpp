#include "transport/neighbour_lookups.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "client/requester.hpp"

namespace pmad {

void NeighbourLookups::hold(const Request& request) {
  const auto is_for_it = [&](const Lookup& lookup) {
    const Address& first = lookup.requests.front().to;
    return first.path == request.to.path && first.pkey_index == request.to.pkey_index &&
           first.qkey == request.to.qkey;
  };
  if (const auto known = std::ranges::find_if(lookups_, is_for_it); known != lookups_.end()) {
    if (known->forget_at != kNever)
      fail("no route to {}: {}", port_name(request.to.path), error_text(known->error));
    known->requests.push_back(request);
    return;
  }
  // With a short timeout, requests are given up faster than look-ups end.
  const auto is_running = [](const Lookup& lookup) { return !lookup.has_ended; };
  if (static_cast<size_t>(std::ranges::count_if(lookups_, is_running)) >= Requester::kMaxInFlight) {
    if (const auto oldest = std::ranges::find_if(lookups_, is_running); oldest != lookups_.end())
      oldest->thread.join();
  }

  std::list<Lookup> added(1);
  Lookup& lookup = added.front();
  lookup.requests.push_back(request);
  lookup.thread = std::jthread([this, &lookup, path = request.to.path] {
    lookup.handle = verbs_.create_handle(path);
    lookup.error = errno;
    lookup.has_ended = true;
    finished_.signal();
  });
  lookups_.splice(lookups_.end(), added);
}

void NeighbourLookups::collect(const Found& found) {
  if (lookups_.empty()) return;
  finished_.consume();
  const Time now = Clock::now();
  for (Lookup& lookup : lookups_) {
    if (!lookup.has_ended || lookup.forget_at != kNever) continue;
    lookup.thread = {};
    // A failure is kept for the repeats of its requests.
    lookup.forget_at = lookup.handle ? now : now + lookup.requests.front().timeout;
    if (lookup.handle) found(std::move(lookup.handle), lookup.requests);
  }
  lookups_.remove_if([&](const Lookup& lookup) { return lookup.forget_at <= now; });
}

}  // namespace pmad
