#include "netdev/netlink.hpp"

#include <sys/socket.h>

#include "os/fd.hpp"

namespace pmad {
namespace {

// The kernel makes no larger reply to these requests.
constexpr size_t kLargestMessage = 16384;

}  // namespace

std::vector<Attributes> Attributes::all(uint16_t type) const {
  std::pair<uint16_t, std::vector<Attributes>> search{type, {}};
  const auto visit = [](const nlattr* attribute, void* data) {
    auto& [wanted, found] = *static_cast<decltype(search)*>(data);
    if (mnl_attr_get_type(attribute) == wanted) {
      found.emplace_back(std::span(static_cast<const uint8_t*>(mnl_attr_get_payload(attribute)),
                                   mnl_attr_get_payload_len(attribute)));
    }
    return MNL_CB_OK;
  };
  if (!payload_.empty()) mnl_attr_parse_payload(payload_.data(), payload_.size(), visit, &search);
  return std::move(search.second);
}

Attributes Attributes::operator[](uint16_t type) const {
  const std::vector<Attributes> found = all(type);
  return found.empty() ? Attributes() : found.front();
}

Netlink::Netlink(int bus) : socket_(mnl_socket_open2(bus, SOCK_CLOEXEC)), buffer_(kLargestMessage) {
  checked(socket_ ? 0 : -1, "cannot open a netlink socket");
}

// The kernel answers these requests before the send returns, with one message.
std::optional<Attributes> Netlink::ask(const char* what) {
  const auto* message = reinterpret_cast<const nlmsghdr*>(buffer_.data());
  checked(mnl_socket_sendto(socket_.get(), message, message->nlmsg_len), what);
  const ssize_t size = checked(mnl_socket_recvfrom(socket_.get(), buffer_.data(), buffer_.size()), what);
  const int result = mnl_cb_run(buffer_.data(), static_cast<size_t>(size), 0, 0, nullptr, nullptr);
  if (result < 0 && (errno == EOPNOTSUPP || errno == ENOENT)) return std::nullopt;
  checked(result, what);
  const std::span payload(static_cast<const uint8_t*>(mnl_nlmsg_get_payload(message)),
                          mnl_nlmsg_get_payload_len(message));
  return Attributes(payload.subspan(std::min(MNL_ALIGN(header_size_), payload.size())));
}

}  // namespace pmad
