// What pmad must know of OpenSM's PerfMgr, which adds up every reply and checks the status of none.
#pragma once

#include <optional>

#include "counters/attributes.hpp"

namespace pmad {

// The PerfMgr sets all of CounterSelect in its Gets, where the field has no meaning. The stock tools set
// none.
inline bool selects_every_counter(const Mad& request) { return get(request, kCounterSelect) == 0xffff; }

inline bool is_manager_read(const Mad& request) {
  return class_of(request) == MadClass::perf_mgt && method_of(request) == Method::get &&
         attribute_of(request) == Attribute::port_counters && selects_every_counter(request);
}

// The PerfMgr keeps the ClassPortInfo of whoever answered before pmad, and asks again only after a timeout.
// If that came much later, it would move to PortCountersExtended and count again what it had cleared in
// PortCounters. So its first read at QP1 is made to time out.
class ManagerTimeout {
 public:
  void arm() {
    is_armed_ = true;
    tid_.reset();
  }

  // True for that read and for its retries, which have the same TID.
  bool drops(const Mad& request) {
    if (!is_armed_ || !is_manager_read(request)) return false;
    if (!tid_) tid_ = get(request, header::kTid);
    return tid_ == get(request, header::kTid);
  }

 private:
  bool is_armed_ = false;
  std::optional<uint64_t> tid_;
};

}  // namespace pmad
