// The main thread's side of PmadInquiry: it makes the answers that the packet threads hand out.
#pragma once

#include <list>

#include "api/remote_messages.hpp"
#include "pma/inquiry_slots.hpp"
#include "sampling/device_counters.hpp"
#include "watch/inquiry_queue.hpp"

namespace pmad {

class RemoteInquiries {
 public:
  explicit RemoteInquiries(InquiryQueue& local) : local_(local) {}

  // The port stays registered while `slots` and `counters` are alive.
  void attach(const PortInfo& port, std::weak_ptr<InquirySlots> slots,
              std::weak_ptr<DeviceCounters> counters);
  // To be called when a thread signals, and at the time that it returns. The local queue's step() must
  // follow.
  Time step(const Config& config);

 private:
  using Answer = std::function<void(std::string)>;

  struct ServedPort {
    PortInfo info;
    std::weak_ptr<InquirySlots> slots;
    std::weak_ptr<DeviceCounters> counters;
  };

  struct WaitingForTotals {
    PortId port;
    std::weak_ptr<DeviceCounters> counters;
    bool with_driver = false;
    Time asked_at;
    Answer answer;
  };

  void take(const RemoteQuestion& question, const ServedPort& asked, const Config& config,
            const Answer& answer);
  const ServedPort& only_port_named(const Inquiry& inquiry, const Config& config) const;
  static bool try_to_answer(const WaitingForTotals& waiting);

  InquiryQueue& local_;
  std::map<PortId, ServedPort> ports_;
  std::list<WaitingForTotals> waiting_;  // oldest first
};

}  // namespace pmad
