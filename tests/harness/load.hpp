// Clients that keep asking in the background while a scenario breaks things.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "harness/endpoint.hpp"

namespace lab {

struct LoadOptions {
  std::string from = "hca0/1";
  uint16_t pkey = 0xffff;
  unsigned window = 8;
  Clock::duration pause = 1ms;  // between one window and the next
  Clock::duration patience = 250ms;
};

// Reads PortCountersExtended as a good client does: it follows the redirect, and after silence it asks QP1
// again. Every answer is checked against the one before.
class Load {
 public:
  // `qp1` says where the port is at present.
  explicit Load(std::function<Way()> qp1, const LoadOptions& options = {});
  explicit Load(const std::string& port, const LoadOptions& options = {});

  // Whether a request sent from now on is answered with this SymbolErrorCounter in time.
  bool sees(uint64_t expected_symbol_errors, Clock::duration within = 2s);
  uint64_t answered() const { return answered_; }
  uint64_t lost() const { return lost_; }
  // Answers with a bad status or header, or with a counter below the one before.
  uint64_t wrong() const { return wrong_; }
  uint32_t qp() const { return qp_; }

 private:
  bool locate();
  bool ask_window();
  void check(const Packet& reply);

  const std::function<Way()> qp1_;
  const LoadOptions options_;
  Endpoint endpoint_;
  Way way_;
  Packet last_reply_ = Packet(256);
  std::atomic<uint64_t> answered_ = 0;
  std::atomic<uint64_t> lost_ = 0;
  std::atomic<uint64_t> wrong_ = 0;
  std::atomic<uint64_t> symbol_errors_ = 0;
  std::atomic<Clock::time_point> last_answered_was_sent_;
  std::atomic<uint32_t> qp_ = 0;
  std::jthread thread_;
};

// Sends one request over and over, as fast as it can, and reads no replies.
class Flood {
 public:
  Flood(const Packet& packet, const Way& to, uint16_t pkey = 0xffff);
  uint64_t sent() const { return sent_; }

 private:
  Endpoint endpoint_;
  std::atomic<uint64_t> sent_ = 0;
  std::jthread thread_;
};

}  // namespace lab
