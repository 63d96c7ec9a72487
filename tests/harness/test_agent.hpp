// A PMA that answers as a test tells it to, on QP1 and on UD QPs.
#pragma once

#include <mutex>
#include <thread>

#include "harness/endpoint.hpp"

namespace lab {

// The replies to a request: any number, of any length.
using Script = std::function<std::vector<Packet>(const Packet& request)>;

// An ordinary PMA with PortCounters alone, whose SymbolErrorCounter has this value.
Script ordinary_pma(uint16_t symbol_error_count);

struct RedirectTo {
  uint16_t lid = 0;
  std::string gid = "::";
  uint32_t qp = 0;
  uint16_t pkey = 0xffff;
  uint32_t qkey = 0x80010000;
  uint8_t sl = 0;
  uint8_t traffic_class = 0;
  uint32_t flow_label = 0;
};
// As eHCA did: whatever is asked, the answer is a ClassPortInfo that redirects.
Script redirect_everything(const RedirectTo& to);

class Qp1Agent {
 public:
  // With `only_to_qp1`, it ignores requests from any other QP.
  Qp1Agent(const std::string& device, int port, Script script, bool only_to_qp1 = false);
  ~Qp1Agent();
  Qp1Agent(const Qp1Agent&) = delete;
  Qp1Agent& operator=(const Qp1Agent&) = delete;

 private:
  int fd_;
  std::jthread thread_;
};

class UdAgent {
 public:
  UdAgent(const std::string& port, Script script, uint16_t pkey = 0xffff, uint32_t qkey = 0x80010000);

  uint32_t qpn() const { return endpoint_.qpn(); }
  std::vector<Arrival> heard();

 private:
  Endpoint endpoint_;
  std::mutex mutex_;
  std::vector<Arrival> heard_;
  std::jthread thread_;
};

}  // namespace lab
