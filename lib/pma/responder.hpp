// The agent itself: request in, reply out. QP1 and the UD QPs of a port share one.
#pragma once

#include <optional>

#include "mad/discovery.hpp"
#include "pma/inquiry_slots.hpp"
#include "pma/perf_manager.hpp"
#include "pma/port_views.hpp"
#include "pma/sample_control.hpp"
#include "pma/tallies.hpp"

namespace pmad {

// How long a request waits for a fresh sample before the last good one will do.
inline constexpr Duration kRefreshPatience = 100ms;

// What must be kept with a request that has to wait.
struct Progress {
  Time arrived;
  bool has_waited = false;
  uint64_t ticket = 0;  // of its clear, or of its turn with the driver
  Time retry_at;        // set by whoever makes it wait
};

enum class Outcome : uint8_t {
  replied,
  applied,     // replied, to a Set that was accepted
  must_wait,   // offer it again after the next snapshot, or at Progress::retry_at
  no_sample,   // no counters to send, and OpenSM would read even a refusal as zeros
  for_driver,  // an attribute that is not ours, on a port that was taken over
};

// Why a MAD deserves no reply at all, if so.
inline std::optional<Drop> screen(const Mad& mad, Ingress ingress) {
  if (!expects_response(method_of(mad))) return Drop::not_a_request;
  const bool ours = ingress == Ingress::discovery ? class_of(mad) == MadClass::discovery &&
                                                        get(mad, discovery::kOuiField) == discovery::kOui
                                                  : class_of(mad) == MadClass::perf_mgt;
  if (!ours) return Drop::other_class;
  if (get(mad, header::kBaseVersion) != kMadVersion) return Drop::base_version;
  return std::nullopt;
}

class Responder {
 public:
  Responder(const AgentLayout& layout, CounterFeed& feed) : views_(layout, feed) {}

  // For a request that passed screen(). `redirect` is what Get(ClassPortInfo) answers with, if anything.
  Outcome respond(const Mad& request, Progress& progress, Time now, Mad& reply,
                  const Redirect* redirect = nullptr);

  // The same reply, for any datagram, where making it is no more than a copy: a Get of one port's fresh
  // counters, whose next sample has been asked for. False leaves the datagram to screen() and respond().
  [[gnu::always_inline]] bool respond_at_once(const Mad& request, Time now, Mad& reply) {
    const PortView* port = views_.select(get<uint8_t>(request, kPortSelect));
    if (!is_plain_get(request) || port == nullptr || !port->can_be_copied(now)) return false;
    if (holds(request, header::kAttribute, Attribute::port_counters_extended) &&
        views_.capabilities().has_extended()) {
      write_counters(kExtended, *port, request, reply);
      return true;
    }
    if (!holds(request, header::kAttribute, Attribute::port_counters) || selects_every_counter(request))
      return false;
    write_counters(kBasic, *port, request, reply);
    return true;
  }

  void adopt(uint8_t port, const Snapshot& snapshot);
  // Every clear up to this ticket is stored, and shows in the adopted snapshots.
  void note_cleared(ClearTicket ticket) { cleared_ = ticket; }
  void set_resp_time_value(uint8_t value) { resp_time_value_ = value; }
  // What the driver announces, if requests can be passed on to it.
  void set_driver(std::optional<Capabilities> offers) { driver_offers_ = offers; }
  // Without slots, pmad's own attributes are refused.
  void set_inquiry_slots(InquirySlots* slots) { inquiries_ = slots; }
  void set_lane_gbaud(double rate) { lane_gbaud_ = rate; }

  // Whether the first sample was tried, of every port that the capability masks speak for.
  bool knows_capabilities() { return views_.described().was_sampled(); }

  bool is_sampling() const { return sample_control_.status() != SampleStatus::done; }
  // Drives the sampling mechanism. Returns when to call again; a time that has passed means
  // "after the next snapshot".
  Time advance_sampling(Time now);

 private:
  [[gnu::always_inline]] void write_counters(CounterAttribute attribute, const PortView& port,
                                             const Mad& request, Mad& reply) const {
    const bool has_select2 = attribute == kBasic || views_.capabilities().has_extended_errors();
    reply = port.reply[attribute];
    copy(request, reply, header::kTid);
    copy(request, reply, kPortSelect);
    copy(request, reply, kCounterSelect);
    if (has_select2) copy(request, reply, kCounterSelect2[attribute]);
  }

  Outcome counters(CounterAttribute attribute, const Mad& request, Progress& progress, Time now, Mad& reply);
  Outcome class_port_info(const Mad& request, const Redirect* redirect, Mad& reply);
  Outcome port_status(const Mad& request, Progress& progress, Time now, Mad& reply);
  Outcome inquiry_part(const Mad& request, Progress& progress, Time now, Mad& reply);
  Outcome samples_control(const Mad& request, Progress& progress, Time now, Mad& reply);
  Outcome samples_result(const Mad& request, bool extended, Mad& reply);
  bool must_wait_for(PortView& view, Progress& progress, Time now);

  PortViews views_;
  SampleControl sample_control_;
  std::optional<Capabilities> driver_offers_;
  InquirySlots* inquiries_ = nullptr;
  ClearTicket cleared_ = 0;
  uint8_t resp_time_value_ = 18;
  double lane_gbaud_ = 2.5;
};

}  // namespace pmad
