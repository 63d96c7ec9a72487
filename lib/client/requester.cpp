#include "client/requester.hpp"

#include <algorithm>

#include "mad/header.hpp"
#include "mad/port_keys.hpp"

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

Exchange::Exchange(Requester& requester, const Mad& request, const Address& to, unsigned timeouts)
    : requester_(requester),
      id_(requester.next_id_++ & (UINT32_MAX >> kAttemptBits)),
      request_(request),
      to_(to),
      timeout_(requester.timeout_ * timeouts) {
  if (class_of(request) == MadClass::perf_mgt) put(request_, kPmKeyField, to.pm_key);
  requester_.queued_[id_] = this;
}

Exchange::Exchange(Requester& requester, Time until)
    : requester_(requester), id_(UINT32_MAX), give_up_at_(until) {
  timer_ = requester_.timers_.emplace(until, this);
}

Exchange::~Exchange() {
  if (!finished_) requester_.forget(*this);
}

Address Exchange::address_of(unsigned attempt) const {
  Address address = to_;
  address.path.has_grh |= tries_grh_ && attempt == 1;
  return address;
}

void Requester::step() {
  launch_queued();
  transport_->receive(timers_.empty() ? kNever : timers_.begin()->first, replies_);
  for (const Mad& reply : replies_) deliver(reply);
  run_timers();
}

void Requester::launch_queued() {
  const Time now = transport_->now();
  while (!queued_.empty() && in_window_ < window_ && in_flight_ < kMaxInFlight) {
    Exchange& exchange = *queued_.extract(queued_.begin()).mapped();
    sent_[exchange.id_] = &exchange;
    if (!exchange.is_hurried_) {
      exchange.is_in_window_ = exchange.is_in_flight_ = true;
      ++in_window_;
      ++in_flight_;
    }
    exchange.first_sent_ = now;
    exchange.give_up_at_ = std::min(exchange.give_up_at_, now + exchange.timeout_);
    transmit(exchange);
    set_timer(exchange);
  }
}

void Requester::transmit(Exchange& exchange) {
  const unsigned attempt = exchange.attempts_++;
  put(exchange.request_, header::kTid, (exchange.id_ << kAttemptBits) | attempt);
  try {
    transport_->send(exchange.request_, exchange.address_of(attempt), exchange.timeout_);
  } catch (const std::exception&) {
    exchange.failure_ = std::current_exception();
    exchange.give_up_at_ = kLongAgo;
  }
}

Time Requester::next_repeat_of(const Exchange& exchange) {
  return exchange.first_sent_ + exchange.timeout_ * exchange.attempts_ / kAttempts;
}

void Requester::set_timer(Exchange& exchange) {
  const Time overdue_at = exchange.is_in_window_ ? exchange.first_sent_ + kOverdueAfter : kNever;
  if (exchange.timer_) timers_.erase(*exchange.timer_);
  exchange.timer_ = timers_.emplace_hint(
      timers_.end(), std::min({exchange.give_up_at_, next_repeat_of(exchange), overdue_at}), &exchange);
}

// Late, repeated and unrelated replies find no request, or do not answer it.
void Requester::deliver(const Mad& reply) {
  const auto found = sent_.find(get<uint32_t>(reply, header::kTidLow) >> kAttemptBits);
  if (found == sent_.end()) return;
  Exchange& exchange = *found->second;
  exchange.met_busy_ |= status_of(reply) == Status::busy;
  if (!answers(reply, exchange.request_)) return;
  exchange.reply_ = reply;
  exchange.answered_attempt_ = get<uint32_t>(reply, header::kTidLow) % (1U << kAttemptBits);
  exchange.failure_ = nullptr;
  for (const auto& [other, grace] : exchange.hurried_) hurry(*other, grace);
  finish(exchange);
}

void Requester::hurry(Exchange& exchange, Duration grace) {
  exchange.is_hurried_ = true;
  exchange.give_up_at_ = std::min(exchange.give_up_at_, transport_->now() + grace);
  leave_flight(exchange);
  if (exchange.timer_) set_timer(exchange);
}

void Requester::run_timers() {
  const Time now = transport_->now();
  while (!timers_.empty() && timers_.begin()->first <= now) {
    Exchange& exchange = *timers_.begin()->second;
    if (now >= exchange.give_up_at_) {
      finish(exchange);
      continue;
    }
    if (now >= exchange.first_sent_ + kOverdueAfter) leave_window(exchange);
    if (now >= next_repeat_of(exchange)) transmit(exchange);
    set_timer(exchange);
  }
}

void Requester::leave_window(Exchange& exchange) {
  if (std::exchange(exchange.is_in_window_, false)) --in_window_;
}

void Requester::leave_flight(Exchange& exchange) {
  leave_window(exchange);
  if (std::exchange(exchange.is_in_flight_, false)) --in_flight_;
}

void Requester::forget(Exchange& exchange) {
  leave_flight(exchange);
  if (!exchange.timer_) {
    queued_.erase(exchange.id_);
    return;
  }
  timers_.erase(*exchange.timer_);
  exchange.timer_.reset();
  sent_.erase(exchange.id_);
}

void Requester::finish(Exchange& exchange) {
  forget(exchange);
  exchange.finished_ = true;
  if (exchange.waiter_) exchange.waiter_.resume();
}

}  // namespace pmad
