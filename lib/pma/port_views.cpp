#include "pma/port_views.hpp"

#include <algorithm>

namespace pmad {
namespace {

void encode_replies(PortView& view) {
  for (const CounterAttribute which : kCounterAttributes) {
    view.reply[which] = make_request(Method::get_response, attribute_of(which));
    encode_counters(which, view.snapshot.since_clear[which], view.reply[which]);
  }
}

void add_to(Counts& sum, const Counts& part) {
  for (size_t counter = 0; counter < sum.size(); ++counter) {
    sum[counter] = saturating_add(sum[counter], part[counter]);
  }
}

}  // namespace

PortViews::PortViews(const AgentLayout& layout, CounterFeed& feed)
    : feed_(feed), is_switch_(layout.own_port == 0), ports_(layout.ports.size()) {
  for (size_t index = 0; index < ports_.size(); ++index) {
    ports_[index].port = layout.ports[index];
    encode({.port = layout.ports[index], .no_counters = NoCounters::not_sampled, .absent = kAllCounters},
           ports_[index].snapshot.status);
    by_port_select_[layout.ports[index]] = &ports_[index];
  }
  by_port_select_[0] = by_port_select_[layout.own_port];
  sum_.port = kAllPorts;
  if (is_switch_) by_port_select_[kAllPorts] = &sum_;
}

void PortViews::adopt(uint8_t port, const Snapshot& snapshot) {
  PortView& view = *by_port_select_[port];
  if (snapshot.sample_number != view.snapshot.sample_number) {
    view.fresh_until = snapshot.timing.fresh_until;
    view.successor_wanted = false;
  }
  view.snapshot = snapshot;
  encode_replies(view);

  if (is_switch_) sum_ports();
  capabilities_ = capabilities_for(described().snapshot.known);
  if (has_external_) capabilities_.mask |= Capabilities::kAllPortSelect;
}

ClearTicket PortViews::clear(const PortView& view, CounterAttribute which, CounterSet counters) {
  ClearTicket last = 0;
  for (const PortView& part : parts_of(view)) last = feed_.clear(part.port, which, counters);
  return last;
}

ClearTicket PortViews::note_manager(PortView& view) {
  if (view.manager_ticket == 0) {
    for (const PortView& part : parts_of(view)) view.manager_ticket = feed_.note_manager(part.port);
  }
  return view.manager_ticket;
}

void PortViews::ask_for_successor(PortView& view, Time now) {
  Time fresh_until = kNever;
  for (PortView& part : parts_of(view)) {
    if (!part.successor_wanted) {
      part.successor_wanted = true;
      const SampleTiming& timing = part.snapshot.timing;
      if (now < timing.rested_at) part.fresh_until = timing.grace_until;
      feed_.want_sample(part.port, part.snapshot.sample_number + 1);
    }
    fresh_until = std::min(fresh_until, part.fresh_until);
  }
  view.fresh_until = fresh_until;
  view.successor_wanted = true;
}

// The sum is as old as its oldest part.
void PortViews::sum_ports() {
  Snapshot sum{
      .sample_number = UINT64_MAX, .timing = {.began = kNever}, .status = select(0)->snapshot.status};
  sum_.fresh_until = kNever;
  sum_.successor_wanted = true;
  for (const PortView& part : ports_) {
    sum.sample_number = std::min(sum.sample_number, part.snapshot.sample_number);
    sum.timing.began = std::min(sum.timing.began, part.snapshot.timing.began);
    sum.known |= part.snapshot.known;
    sum.has_counters = sum.has_counters || part.snapshot.has_counters;
    if (part.port != 0) add_to_sum(part.snapshot.status, sum.status);
    add_to(sum.totals, part.snapshot.totals);
    for (const CounterAttribute which : kCounterAttributes)
      add_to(sum.since_clear[which], part.snapshot.since_clear[which]);
    sum_.fresh_until = std::min(sum_.fresh_until, part.fresh_until);
    sum_.successor_wanted = sum_.successor_wanted && part.successor_wanted;
    has_external_ = has_external_ || (part.port != 0 && part.snapshot.known.any());
  }
  sum_.snapshot = sum;
  encode_replies(sum_);
}

std::span<PortView> PortViews::parts_of(const PortView& view) {
  return view.port == kAllPorts ? std::span(ports_) : std::span(by_port_select_[view.port], 1);
}

}  // namespace pmad
