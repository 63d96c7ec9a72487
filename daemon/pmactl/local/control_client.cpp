#include "local/control_client.hpp"

#include <sys/socket.h>

#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "os/unix_socket.hpp"

namespace pmad {
namespace {

constexpr size_t kMaxReplySize = size_t{64} << 20;

Fd connect_to_daemon(const std::string& path, std::chrono::seconds patience) {
  try {
    return connect_to(path, static_cast<int>(patience.count()));
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory && error.code() != std::errc::connection_refused)
      throw;
    throw NoDaemon(fmt::format("{}; is pmad running? If it listens elsewhere, use --socket", error.what()));
  }
}

}  // namespace

Json ask_daemon(const std::string& socket_path, const Request& request, std::chrono::seconds patience) {
  const std::string line = encode_request(request);
  if (line.size() > kMaxRequestSize)
    fail("the request is longer than {} bytes; name fewer ports", kMaxRequestSize);
  const Fd daemon = connect_to_daemon(socket_path, patience);
  checked(send(daemon.get(), line.data(), line.size(), MSG_NOSIGNAL), "cannot write to pmad");

  std::string reply;
  std::array<char, 4096> block{};
  while (!reply.ends_with('\n')) {
    const ssize_t size = recv(daemon.get(), block.data(), block.size(), 0);
    if (size < 0 && errno == EAGAIN) fail("pmad did not answer within {} s", patience.count());
    if (size <= 0) fail("pmad closed the connection without an answer");
    if (reply.append(block.data(), static_cast<size_t>(size)).size() > kMaxReplySize)
      fail("pmad's answer is too long");
  }
  return decode_reply(reply);
}

}  // namespace pmad
