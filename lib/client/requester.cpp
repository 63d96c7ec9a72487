#include "client/requester.hpp"

#include <algorithm>

#include "mad/header.hpp"

namespace pmad {
namespace {

// The kernel refuses a TID that is still in flight, so each attempt has its own, in the low bits.
constexpr unsigned kAttemptBits = 2;

bool answers(const Mad& reply, const Mad& request) {
  if (method_of(reply) != Method::get_response || class_of(reply) != class_of(request)) return false;
  if (get(reply, header::kBaseVersion) != kMadVersion || status_of(reply) == Status::busy) return false;
  // eHCA redirects any attribute, and sends ClassPortInfo in its place.
  return attribute_of(reply) == attribute_of(request) ||
         (status_of(reply) == Status::redirect && attribute_of(reply) == Attribute::class_port_info);
}

}  // namespace

Exchange::Exchange(Requester& requester, const Mad& request, const Address& to)
    : requester_(requester),
      id_(requester.next_id_++ & (UINT32_MAX >> kAttemptBits)),
      request_(request),
      to_(to) {
  requester_.queued_[id_] = this;
}

Exchange::~Exchange() {
  requester_.queued_.erase(id_);
  requester_.in_flight_.erase(id_);
}

Address Exchange::address_of(unsigned attempt) const {
  Address address = to_;
  address.path.has_grh |= tries_grh_ && attempt == 1;
  return address;
}

void Requester::step() {
  Time deadline = launch_queued();
  for (const auto& [id, exchange] : in_flight_) deadline = std::min(deadline, next_action_of(*exchange));
  transport_->receive(deadline, replies_);
  for (const Mad& reply : replies_) deliver(reply);
  repeat_and_expire();
}

// Returns when the window may have room again without any reply.
Time Requester::launch_queued() {
  const Time now = transport_->now();
  auto in_window = static_cast<size_t>(std::ranges::count_if(
      in_flight_, [&](const auto& entry) { return now < entry.second->first_sent_ + kOverdueAfter; }));
  for (; !queued_.empty() && in_window < window_ && in_flight_.size() < kMaxInFlight; ++in_window) {
    Exchange& exchange = *in_flight_.insert(queued_.extract(queued_.begin())).position->second;
    exchange.first_sent_ = now;
    exchange.give_up_at_ = std::min(exchange.give_up_at_, now + timeout_);
    transmit(exchange);
  }
  return queued_.empty() ? kNever : now + kOverdueAfter / 4;
}

void Requester::transmit(Exchange& exchange) {
  const unsigned attempt = exchange.attempts_++;
  put(exchange.request_, header::kTid, (exchange.id_ << kAttemptBits) | attempt);
  try {
    transport_->send(exchange.request_, exchange.address_of(attempt), timeout_);
  } catch (const std::exception&) {
    exchange.failure_ = std::current_exception();
    exchange.give_up_at_ = kLongAgo;
  }
}

Time Requester::next_action_of(const Exchange& exchange) const {
  return std::min(exchange.give_up_at_, exchange.first_sent_ + timeout_ * exchange.attempts_ / kAttempts);
}

// Late, repeated and unrelated replies find no request, or do not answer it.
void Requester::deliver(const Mad& reply) {
  const auto found = in_flight_.find(get<uint32_t>(reply, header::kTidLow) >> kAttemptBits);
  if (found != in_flight_.end() && status_of(reply) == Status::busy) found->second->met_busy_ = true;
  if (found == in_flight_.end() || !answers(reply, found->second->request_)) return;
  Exchange& exchange = *found->second;
  exchange.reply_ = reply;
  exchange.answered_attempt_ = get<uint32_t>(reply, header::kTidLow) % (1U << kAttemptBits);
  exchange.failure_ = nullptr;
  for (const auto& [other, grace] : exchange.hurried_) {
    other->give_up_at_ = std::min(other->give_up_at_, transport_->now() + grace);
  }
  finish(exchange);
}

void Requester::repeat_and_expire() {
  const Time now = transport_->now();
  // Finishing one exchange can destroy others, so each is looked up anew.
  for (auto next = in_flight_.begin(); next != in_flight_.end();) {
    const auto [id, exchange] = *next;
    if (now < next_action_of(*exchange)) {
      ++next;
      continue;
    }
    if (now < exchange->give_up_at_) {
      transmit(*exchange);
    } else {
      finish(*exchange);
    }
    next = in_flight_.upper_bound(id);
  }
}

void Requester::finish(Exchange& exchange) {
  in_flight_.erase(exchange.id_);
  exchange.finished_ = true;
  if (exchange.waiter_) exchange.waiter_.resume();
}

}  // namespace pmad
