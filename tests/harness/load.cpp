#include "harness/load.hpp"

#include <set>

#include "harness/fabric.hpp"

namespace lab {

Load::Load(std::function<Way()> qp1, const LoadOptions& options)
    : qp1_(std::move(qp1)), options_(options), endpoint_(options.from, options.pkey) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (bool located = false; !stop.stop_requested(); std::this_thread::sleep_for(options_.pause)) {
      try {
        located = (located || locate()) && ask_window();
      } catch (const std::runtime_error&) {
        located = false;  // a RoCE address that is gone for now
        std::this_thread::sleep_for(50ms);
      }
    }
  });
}

Load::Load(const std::string& port, const LoadOptions& options)
    : Load([port] { return Way{.lid = lid_of(port)}; }, options) {}

bool Load::locate() {
  const Way qp1 = qp1_();
  const auto reply = endpoint_.try_ask(request(kGet, kClassPortInfo), qp1, options_.patience);
  if (!reply || status_of(reply->packet) != 0x0002) return false;
  way_ = qp1.at(redirect_qp(reply->packet));
  qp_ = way_.qp;
  return true;
}

bool Load::ask_window() {
  const auto sent_at = Clock::now();
  std::set<uint64_t> open;
  while (open.size() < options_.window) {
    const Packet asked = request(kGet, kPortCountersExt);
    open.insert(tid_of(asked));
    endpoint_.send(asked, way_);
  }
  while (!open.empty()) {
    const auto arrival = endpoint_.receive(options_.patience);
    if (!arrival) break;
    if (open.erase(tid_of(arrival->packet)) == 0) continue;
    check(arrival->packet);
    last_answered_was_sent_ = sent_at;
  }
  lost_ += open.size();
  return open.size() < options_.window;
}

void Load::check(const Packet& reply) {
  bool right = reply.size() == 256 && reply[3] == kGetResp && status_of(reply) == 0 &&
               attribute_of(reply) == kPortCountersExt;
  for (size_t at = kData + 8; right && at < kData + 184; at += 8)
    right = peek(reply, at, 8) >= peek(last_reply_, at, 8);
  ++(right ? answered_ : wrong_);
  last_reply_ = reply;
  symbol_errors_ = symbol_errors(reply);
}

bool Load::sees(uint64_t expected_symbol_errors, Clock::duration within) {
  const auto now = Clock::now();
  return eventually(
      [&] { return last_answered_was_sent_.load() >= now && symbol_errors_ == expected_symbol_errors; },
      within);
}

Flood::Flood(const Packet& packet, const Way& to, uint16_t pkey) : endpoint_("hca0/1", pkey) {
  thread_ = std::jthread([this, packet, to](const std::stop_token& stop) {
    const Endpoint::Handle handle = endpoint_.handle_for(to);
    for (; !stop.stop_requested(); ++sent_) endpoint_.push(packet, handle.get(), to.qp);
  });
}

}  // namespace lab
