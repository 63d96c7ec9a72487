// One netlink request at a time, and the attributes of its reply.
#pragma once

#include <libmnl/libmnl.h>

#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "os/owned.hpp"

namespace pmad {

// It points into the reply.
class Attributes {
 public:
  Attributes() = default;
  explicit Attributes(std::span<const uint8_t> payload) : payload_(payload) {}

  // Those of one type, in their order.
  std::vector<Attributes> all(uint16_t type) const;
  // The first of them. It is empty if there is none.
  Attributes operator[](uint16_t type) const;

  std::span<const uint8_t> bytes() const { return payload_; }
  // Empty if the payload is too short.
  template <typename Value>
  std::optional<Value> as() const {
    if (payload_.size() < sizeof(Value)) return std::nullopt;
    Value value{};
    std::memcpy(&value, payload_.data(), sizeof(value));
    return value;
  }

 private:
  std::span<const uint8_t> payload_;
};

class Netlink {
 public:
  explicit Netlink(int bus);

  // Begins a request with the family's own header. The caller adds its attributes.
  template <typename Header>
  nlmsghdr* begin(uint16_t type, const Header& header) {
    nlmsghdr* request = mnl_nlmsg_put_header(buffer_.data());
    request->nlmsg_type = type;
    request->nlmsg_flags = NLM_F_REQUEST;
    std::memcpy(mnl_nlmsg_put_extra_header(request, sizeof(header)), &header, sizeof(header));
    header_size_ = sizeof(header);
    return request;
  }
  // Empty if the kernel or the driver lacks the operation. Any other error is thrown as std::system_error,
  // with `what`. The reply holds until the next request.
  std::optional<Attributes> ask(const char* what);

  int fd() const { return mnl_socket_get_fd(socket_.get()); }

 private:
  Owned<mnl_socket, mnl_socket_close> socket_;
  std::vector<uint8_t> buffer_;
  size_t header_size_ = 0;
};

}  // namespace pmad
