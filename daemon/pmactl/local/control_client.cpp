#include "local/control_client.hpp"

#include <sys/socket.h>

#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "os/unix_socket.hpp"

namespace pmad {
namespace {

constexpr int kTimeoutSeconds = 10;
constexpr size_t kMaxReplySize = size_t{16} << 20;

Fd connect_to_daemon(const std::string& path) {
  try {
    return connect_to(path, kTimeoutSeconds);
  } catch (const std::system_error& error) {
    fail("{}; is pmad running? If it listens elsewhere, use --socket", error.what());
  }
}

}  // namespace

Json ask_daemon(const std::string& socket_path, Command command) {
  const Fd daemon = connect_to_daemon(socket_path);
  const std::string request = encode_request(command);
  checked(send(daemon.get(), request.data(), request.size(), MSG_NOSIGNAL), "cannot write to pmad");

  std::string reply;
  std::array<char, 4096> block{};
  while (!reply.ends_with('\n')) {
    const ssize_t size = recv(daemon.get(), block.data(), block.size(), 0);
    if (size < 0 && errno == EAGAIN) fail("pmad did not answer within {} s", kTimeoutSeconds);
    if (size <= 0) fail("pmad closed the connection without an answer");
    if (reply.append(block.data(), static_cast<size_t>(size)).size() > kMaxReplySize)
      fail("pmad's answer is too long");
  }
  return decode_reply(reply);
}

}  // namespace pmad
