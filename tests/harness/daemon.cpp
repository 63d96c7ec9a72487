#include "harness/daemon.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "harness/fabric.hpp"

namespace lab {
namespace {

using SocketCall = int (*)(int, const sockaddr*, socklen_t);

int unix_socket(int type, SocketCall attach, const std::string& path, time_t patience_s) {
  const int fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
  const timeval patience{.tv_sec = patience_s};
  setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(std::begin(address.sun_path), sizeof(address.sun_path) - 1);
  if (attach(fd, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) return fd;
  const int error = errno;
  close(fd);
  throw std::system_error(error, std::generic_category(), path);
}

// Empty at the end, or after the socket's patience.
std::string receive_some(int fd) {
  std::array<char, 16384> block{};
  const ssize_t size = recv(fd, block.data(), block.size(), 0);
  return {block.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace

ControlClient::ControlClient(const std::string& path) : fd_(unix_socket(SOCK_STREAM, connect, path, 8)) {}
ControlClient::~ControlClient() { close(fd_); }

void ControlClient::write(std::string_view text) const { send(fd_, text.data(), text.size(), MSG_NOSIGNAL); }

std::string ControlClient::read_to_end() const {
  std::string text;
  for (std::string part; !(part = receive_some(fd_)).empty();) text += part;
  return text;
}

Json daemon_status(const std::string& socket) {
  const ControlClient client(socket);
  client.write("{\"command\":\"status\"}\n");
  return Json::parse(client.read_to_end()).at("result");
}

Json port_status(const std::string& socket, std::string_view port) {
  const Json status = daemon_status(socket);
  for (const Json& listed : status.at("ports")) {
    if (fmt::format("{}/{}", listed["device"].get<std::string>(), listed["port"].get<int>()) == port)
      return listed;
  }
  return {};
}

uint32_t qp_in(const Json& port_status, uint16_t pkey) {
  if (port_status.is_null()) return 0;
  for (const Json& partition : port_status.at("partitions")) {
    if (partition["pkey"] == fmt::format("{:#06x}", pkey)) return partition["qp"];
  }
  return 0;
}

Daemon::Daemon(DaemonOptions options) : options_(std::move(options)) {
  write_config(options_.config);
  start();
}

Daemon::~Daemon() {
  if (is_failing && is_failing()) std::fputs(("pmad's log:\n" + log()).c_str(), stdout);
}

void Daemon::start() {
  const std::string notify = files_ / "notify";
  const int listener = unix_socket(SOCK_DGRAM, bind, notify, 60);
  fs::permissions(notify, fs::perms::all);
  if (process_) earlier_logs_ = log();
  process_ = std::make_unique<Process>(
      fmt::format("env STATE_DIRECTORY={} NOTIFY_SOCKET={} {} pmad --config {} --state-dir {} --socket {} {}",
                  memory_dir().string(), notify, options_.wrapper, files_ / "pmad.toml", state_dir().string(),
                  socket(), options_.flags));
  std::string message = "none yet";
  while (!message.empty() && message != "READY=1") message = receive_some(listener);
  close(listener);
  fs::remove(notify);
  if (message.empty()) throw std::runtime_error("pmad did not get ready:\n" + log());
}

void Daemon::restart(int signal) {
  stop(signal);
  start();
}

Result Daemon::reload(std::string_view config) const {
  write_config(config);
  return pmactl("reload");
}

Json Daemon::probed(std::string_view port) const {
  eventually([&] { return occurrences(status(port).dump(), "being probed") == 0; });
  return status(port);
}

Way Daemon::way(std::string_view port, uint16_t pkey) const {
  return {.lid = lid_of(port), .qp = qp(port, pkey)};
}

size_t Daemon::times_logged(std::string_view text) const {
  eventually([&] { return occurrences(log(), text) > 0; }, 3s);
  return occurrences(log(), text);
}

}  // namespace lab
