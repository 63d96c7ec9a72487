#include "pma/responder.hpp"

#include <algorithm>

namespace pmad {
namespace {

constexpr Duration kBetweenLooksForAnswer = 2ms;

// Nothing of the request's payload goes back: a short MAD's tail can hold another MAD's bytes.
Outcome begin_reply(const Mad& request, Status status, Mad& reply) {
  reply = {};
  write_reply_header(request, status, reply);
  if (class_of(request) == MadClass::discovery) put(reply, discovery::kOuiField, discovery::kOui);
  return Outcome::replied;
}

// The driver's bits, but for those about the attributes that we serve, and about traps and keys, which we
// lack.
Capabilities with_those_of_driver(Capabilities own, Capabilities driver) {
  constexpr uint16_t kOfTheClass = 0x00ff;
  constexpr uint16_t kSamplesOnly = 0x0800;
  constexpr uint32_t kPmKey = 0x1;
  constexpr uint16_t kNotPassedOn = kOfTheClass | kSamplesOnly | Capabilities::kAllPortSelect |
                                    Capabilities::kExtendedWidth | Capabilities::kExtendedWidthNoCast |
                                    Capabilities::kXmitWait | Capabilities::kQp1Dropped;
  return {static_cast<uint16_t>(own.mask | (driver.mask & ~kNotPassedOn)),
          own.mask2 | (driver.mask2 & ~(kPmKey | Capabilities::kExtendedErrors))};
}

}  // namespace

Outcome Responder::respond(const Mad& request, Progress& progress, Time now, Mad& reply,
                           const Redirect* redirect) {
  if (get(request, header::kClassVersion) != kMadVersion)
    return begin_reply(request, Status::bad_version, reply);
  const bool is_get = method_of(request) == Method::get;
  if (!is_get && method_of(request) != Method::set) return begin_reply(request, Status::bad_method, reply);

  const auto serve_if = [&](bool supported, auto serve) {
    if (!supported) return begin_reply(request, Status::bad_attribute, reply);
    return get(request, header::kModifier) == 0 ? serve() : begin_reply(request, Status::bad_field, reply);
  };
  const bool is_perf_mgt = class_of(request) == MadClass::perf_mgt;
  const bool has_extended = is_perf_mgt && views_.capabilities().has_extended();
  switch (attribute_of(request)) {
    case Attribute::port_counters_extended:
      return serve_if(has_extended || (is_perf_mgt && !views_.described().snapshot.has_counters),
                      [&] { return counters(kExtended, request, progress, now, reply); });
    case Attribute::port_counters:
      return serve_if(is_perf_mgt, [&] { return counters(kBasic, request, progress, now, reply); });
    case Attribute::class_port_info:
      return serve_if(is_get, [&] { return class_port_info(request, redirect, reply); });
    case Attribute::samples_control:
      return serve_if(is_perf_mgt, [&] { return samples_control(request, progress, now, reply); });
    case Attribute::samples_result:
      return serve_if(is_perf_mgt && is_get, [&] { return samples_result(request, false, reply); });
    case Attribute::samples_result_extended:
      return serve_if(has_extended && is_get, [&] { return samples_result(request, true, reply); });
    case Attribute::port_status:
      return serve_if(is_perf_mgt && is_get && inquiries_ != nullptr,
                      [&] { return port_status(request, progress, now, reply); });
    case Attribute::inquiry:
      return serve_if(is_perf_mgt && is_get && inquiries_ != nullptr,
                      [&] { return inquiry_part(request, progress, now, reply); });
    default:
      if (is_perf_mgt && driver_offers_) return Outcome::for_driver;
      return begin_reply(request, Status::bad_attribute, reply);
  }
}

bool Responder::must_wait_for(PortView& view, Progress& progress, Time now) {
  const bool fresh = progress.arrived <= view.fresh_until;
  // A request that finds a fresh sample is probably part of a stream, so the next sample is requested early.
  // A request that had to wait for its sample does not trigger that.
  if (!fresh || !progress.has_waited) views_.want_successor(view, now);
  if (fresh || now >= progress.arrived + kRefreshPatience) return false;
  progress.has_waited = true;
  progress.retry_at = progress.arrived + kRefreshPatience;
  return true;
}

Outcome Responder::counters(CounterAttribute attribute, const Mad& request, Progress& progress, Time now,
                            Mad& reply) {
  PortView* port = views_.select(get<uint8_t>(request, kPortSelect));
  if (port == nullptr) return begin_reply(request, Status::bad_field, reply);
  const bool is_set = method_of(request) == Method::set;

  if (progress.ticket == 0) {
    if (must_wait_for(*port, progress, now)) return Outcome::must_wait;
    if (!port->snapshot.has_counters) [[unlikely]] {
      return port->was_sampled() && !views_.exists(*port) ? begin_reply(request, Status::bad_field, reply)
                                                          : Outcome::no_sample;
    }
    if (port->port == kAllPorts && !views_.exists(*port))
      return begin_reply(request, Status::bad_field, reply);
    if (is_set) progress.ticket = views_.clear(*port, attribute, decode_selection(attribute, request));
    if (is_manager_read(request)) progress.ticket = views_.note_manager(*port);
  }
  if (progress.ticket > cleared_) {
    progress.retry_at = kNever;
    return Outcome::must_wait;
  }

  write_counters(attribute, *port, request, reply);
  return is_set ? Outcome::applied : Outcome::replied;
}

Outcome Responder::class_port_info(const Mad& request, const Redirect* redirect, Mad& reply) {
  begin_reply(request, redirect != nullptr ? Status::redirect : Status::ok, reply);
  const Capabilities capabilities =
      with_those_of_driver(views_.capabilities(), driver_offers_.value_or(Capabilities{}));
  encode({capabilities, resp_time_value_, redirect != nullptr ? *redirect : Redirect{}}, reply);
  return Outcome::replied;
}

Outcome Responder::port_status(const Mad& request, Progress& progress, Time now, Mad& reply) {
  PortView* port = views_.select(get<uint8_t>(request, kPortSelect));
  if (port != nullptr && must_wait_for(*port, progress, now)) return Outcome::must_wait;
  if (port == nullptr || (port->was_sampled() && !views_.exists(*port)))
    return begin_reply(request, Status::bad_field, reply);

  reply = port->snapshot.status;
  write_reply_header(request, Status::ok, reply);
  copy(request, reply, kPortSelect);
  const auto age_ms = port->was_sampled() ? (now - port->snapshot.timing.began) / 1ms : UINT32_MAX;
  put(reply, PortStatus::kAgeMs, std::clamp<int64_t>(age_ms, 0, UINT32_MAX));
  return Outcome::replied;
}

Outcome Responder::inquiry_part(const Mad& request, Progress& progress, Time now, Mad& reply) {
  const inquiry::Part asked = inquiry::decode(request);
  if (!inquiry::has_our_version(request) || asked.total_size == 0 ||
      asked.total_size > inquiry::kMaxQuestionSize)
    return begin_reply(request, Status::bad_field, reply);

  const std::optional<inquiry::Part> answer = inquiries_->exchange(asked, now);
  if (!answer && now < progress.arrived + kRefreshPatience) {
    progress.retry_at = now + kBetweenLooksForAnswer;
    return Outcome::must_wait;
  }
  begin_reply(request, Status::ok, reply);
  inquiry::encode(answer.value_or(inquiry::Part{
                      .id = asked.id, .number = asked.number, .readiness = inquiry::Readiness::not_yet}),
                  reply);
  return Outcome::replied;
}

Outcome Responder::samples_control(const Mad& request, Progress& progress, Time now, Mad& reply) {
  PortView* port = views_.select(get<uint8_t>(request, kPortSelect));
  if (port != nullptr && !port->was_sampled()) {
    return must_wait_for(*port, progress, now) ? Outcome::must_wait : Outcome::no_sample;
  }
  if (port == nullptr || !views_.exists(*port)) return begin_reply(request, Status::bad_field, reply);

  const bool is_set = method_of(request) == Method::set;
  if (is_set) {
    const SampleOrder order = decode_sample_order(request);
    if (!SampleControl::can_sample(order, port->snapshot.known))
      return begin_reply(request, Status::bad_field, reply);
    sample_control_.start(order, port->port, lane_gbaud_, now);
  }
  begin_reply(request, Status::ok, reply);
  copy(request, reply, kPortSelect);
  encode_samples_control(sample_control_.order(), sample_control_.status(), SampleControl::kTick, reply);
  return is_set ? Outcome::applied : Outcome::replied;
}

Outcome Responder::samples_result(const Mad& request, bool extended, Mad& reply) {
  begin_reply(request, Status::ok, reply);
  encode_samples_result(sample_control_.order().tag, sample_control_.status(), sample_control_.counts(),
                        extended, reply);
  return Outcome::replied;
}

void Responder::adopt(uint8_t port, const Snapshot& snapshot) {
  views_.adopt(port, snapshot);
  if (is_sampling()) sample_control_.advance(views_.select(sample_control_.port())->snapshot);
}

Time Responder::advance_sampling(Time now) {
  if (sample_control_.due() <= now) views_.want_successor(*views_.select(sample_control_.port()), now);
  return sample_control_.due();
}

}  // namespace pmad
