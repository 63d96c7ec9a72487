#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "mad/address.hpp"
#include "mad/field.hpp"

namespace pmad {

// All the I/O of a client, and its clock.
class Transport {
 public:
  virtual ~Transport() = default;

  // May hold the request until the next receive(). Throws if the address cannot be used.
  virtual void send(const Mad& request, const Address& to, Duration timeout) = 0;
  // Replaces `replies` by what has arrived, waiting until the deadline for the first.
  virtual void receive(Time deadline, std::vector<Mad>& replies) = 0;
  // Asks the subnet administrator, up to three times within `timeout`, and waits for an answer of any length.
  // Empty after silence, or if this transport cannot join the segments. Nothing else may be in flight.
  virtual std::vector<uint8_t> ask_for_table(const Mad& /*request*/, const Address& /*to*/,
                                             Duration /*timeout*/) {
    return {};
  }
  virtual Time now() = 0;
  // "ud" or "umad".
  virtual std::string_view name() const = 0;
  // Of its port, if it can tell.
  virtual std::optional<bool> requires_grh() const { return std::nullopt; }
};

}  // namespace pmad
