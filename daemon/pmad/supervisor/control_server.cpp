#include "supervisor/control_server.hpp"

#include <sys/socket.h>

#include <algorithm>

#include "base/fail.hpp"
#include "os/unix_socket.hpp"

namespace pmad {
namespace {

bool peer_is_root(const Fd& socket) {
  ucred peer{};
  socklen_t size = sizeof(peer);
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == 0;
}

}  // namespace

ControlServer::ControlServer(EventLoop& loop, std::string path, Handler handler)
    : loop_(loop),
      path_(std::move(path)),
      handler_(std::move(handler)),
      listener_(listen_on(path_)),
      connecting_(loop.on_readable(listener_.get(), [this] { accept_client(); })),
      resume_timer_(loop.timer(10ms, [this] { connecting_.watch_for(EPOLLIN); })) {}

void ControlServer::accept_client() {
  Fd socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) {
    // The connection stays queued, and so the listener stays readable.
    if (!is_shortage(errno)) return;
    connecting_.watch_for(0);
    return resume_timer_.fire_at(Clock::now() + kPauseInShortage);
  }
  // The oldest makes room, so clients that stall cannot lock others out. Root's go last.
  if (clients_.size() == kMaxClients) {
    clients_.erase(
        std::ranges::min_element(clients_, {}, [](const auto& entry) { return entry.second.is_root; }));
  }
  const uint64_t id = ++last_id_;
  Client client;
  client.is_root = peer_is_root(socket);
  client.socket = std::move(socket);
  client.ready = loop_.on_readable(client.socket.get(), [this, id] {
    clients_.at(id).output.empty() ? read_request(id) : write_reply(id);
  });
  client.expiry = loop_.timer(1s, [this, id] { clients_.erase(id); });
  client.expiry.fire_at(Clock::now() + kClientLifetime);
  clients_[id] = std::move(client);
}

void ControlServer::read_request(uint64_t id) {
  Client& client = clients_.at(id);
  std::array<char, kMaxRequestSize> block{};
  const ssize_t size = recv(client.socket.get(), block.data(), block.size() - client.input.size(), 0);
  if (size < 0 && errno == EAGAIN) return;
  if (size < 0 || (size == 0 && client.input.empty())) {
    clients_.erase(id);
    return;
  }
  client.input.append(block.data(), static_cast<size_t>(size));
  const size_t end = client.input.find('\n');
  const bool too_long = end == std::string::npos && client.input.size() == kMaxRequestSize;
  if (end == std::string::npos && size > 0 && !too_long) return;

  client.ready.watch_for(0);
  try {
    if (too_long) fail("the request is longer than {} bytes", kMaxRequestSize);
    const Request request = decode_request(std::string_view(client.input).substr(0, end));
    if ((request.command == Command::reload || request.command == Command::forget) && !client.is_root)
      fail("only root may change the daemon; use sudo");
    handler_(request, [this, id](std::string reply) { respond(id, std::move(reply)); });
  } catch (const std::runtime_error& error) {
    respond(id, encode_error(error.what()));
  }
}

void ControlServer::respond(uint64_t id, std::string reply) {
  const auto found = clients_.find(id);
  if (found == clients_.end()) return;
  found->second.output = std::move(reply);
  found->second.ready.watch_for(EPOLLOUT);
}

void ControlServer::write_reply(uint64_t id) {
  Client& client = clients_.at(id);
  const ssize_t size = send(client.socket.get(), client.output.data(), client.output.size(), MSG_NOSIGNAL);
  if (size < 0 && errno == EAGAIN) return;
  if (size < 0 || client.output.erase(0, static_cast<size_t>(size)).empty()) clients_.erase(id);
}

}  // namespace pmad
