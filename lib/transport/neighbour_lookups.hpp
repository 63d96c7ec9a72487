// On RoCE, making an address handle waits for the neighbour's MAC, and for a second if it is silent. So each
// is made on a thread of its own, while its requests wait here.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <thread>

#include "base/time.hpp"
#include "mad/field.hpp"
#include "os/wakeup.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {

class NeighbourLookups {
 public:
  struct Request {
    Mad mad{};
    Address to;
    Duration timeout{};
  };
  using Found = std::function<void(AddressHandle handle, const std::vector<Request>& requests)>;

  explicit NeighbourLookups(const VerbsPort& verbs) : verbs_(verbs) {}

  // Throws if a look-up for its path has just failed.
  void hold(const Request& request);
  // Hands over each handle that has been made. Requests to a neighbour that was not found are dropped.
  void collect(const Found& found);
  // Readable once there is something to collect.
  int fd() const { return finished_.fd(); }

 private:
  struct Lookup {
    std::vector<Request> requests;
    AddressHandle handle;
    int error = 0;
    std::atomic<bool> has_ended = false;
    Time forget_at = kNever;  // set once a failure has been collected
    std::jthread thread;
  };

  const VerbsPort& verbs_;
  Wakeup finished_;
  std::list<Lookup> lookups_;
};

}  // namespace pmad
