#include "client/bench.hpp"

#include <algorithm>

#include "mad/header.hpp"
#include "mad/port_keys.hpp"

namespace pmad {
namespace {

class Bench {
 public:
  Bench(Transport& transport, const BenchPlan& plan)
      : transport_(transport), plan_(plan), request_(plan.request), slots_(plan.window) {
    put(request_, kPmKeyField, plan.to.pm_key);
  }

  BenchResult run() {
    const Time began = transport_.now();
    stop_at_ = began + plan_.duration;
    for (uint32_t index = 0; index < plan_.window; ++index) {
      // The high bit keeps these apart from the ids that finding the agent used.
      slots_[index].tid = 0x80000000 + index;
      refill(slots_[index], began);
    }
    std::vector<Mad> replies;
    for (Time next_audit = began; in_flight_ > 0;) {
      transport_.receive(next_audit, replies);
      const Time now = transport_.now();
      for (const Mad& reply : replies) take(reply, now);
      if (!replies.empty()) result_.elapsed = now - began;
      if (now >= next_audit) next_audit = write_off_lost(now);
    }
    result_.elapsed = std::max(result_.elapsed, last_sent_ - began);
    return std::move(result_);
  }

 private:
  // A slot's TIDs are equal modulo the largest window, so a reply finds its slot without a search.
  struct Slot {
    uint32_t tid = 0;
    Time sent_at = kNever;  // kNever while it is empty
  };

  void refill(Slot& slot, Time now) {
    if (slot.sent_at != kNever) --in_flight_;
    slot = {.tid = slot.tid + kMaxBenchWindow};
    if (now >= stop_at_ || result_.sent == plan_.max_requests) return;
    put(request_, header::kTid, slot.tid);
    transport_.send(request_, plan_.to, plan_.timeout);
    slot.sent_at = last_sent_ = now;
    ++in_flight_;
    ++result_.sent;
  }

  void take(const Mad& reply, Time now) {
    const auto tid = get<uint32_t>(reply, header::kTidLow);
    if (tid % kMaxBenchWindow >= slots_.size() || method_of(reply) != Method::get_response) return;
    Slot& slot = slots_[tid % kMaxBenchWindow];
    if (slot.tid != tid || slot.sent_at == kNever) return;
    if (status_of(reply) == Status::ok && attribute_of(reply) == attribute_of(request_)) {
      result_.latencies.add(now - slot.sent_at);
    } else {
      ++result_.refused;
    }
    refill(slot, now);
  }

  Time write_off_lost(Time now) {
    Time oldest = now;
    for (Slot& slot : slots_) {
      if (slot.sent_at <= now - plan_.timeout) {
        ++result_.lost;
        refill(slot, now);
      }
      oldest = std::min(oldest, slot.sent_at);
    }
    return oldest + plan_.timeout;
  }

  Transport& transport_;
  const BenchPlan& plan_;
  Mad request_;
  std::vector<Slot> slots_;
  uint32_t in_flight_ = 0;
  Time stop_at_;
  Time last_sent_;
  BenchResult result_;
};

}  // namespace

BenchResult run_bench(Transport& transport, const BenchPlan& plan) { return Bench(transport, plan).run(); }

}  // namespace pmad
