#include "os/unix_socket.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "os/files.hpp"

namespace pmad {
namespace {

// connect() or bind().
void attach(decltype(connect) call, const Fd& socket, const std::string& path, const std::string& what) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof(address.sun_path))
    throw std::system_error(ENAMETOOLONG, std::generic_category(), what);
  path.copy(std::begin(address.sun_path), path.size());
  checked(call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)), what);
}

bool is_abandoned(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_socket(path, ignored)) return false;
  try {
    connect_to(path, 1);
    return false;
  } catch (const std::system_error& error) {
    return error.code() == std::errc::connection_refused;
  }
}

}  // namespace

Fd connect_to(const std::string& path, int timeout_seconds) {
  const std::string what = "cannot connect to " + path;
  Fd connection(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), what));
  const timeval timeout{.tv_sec = timeout_seconds};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(connection.get(), SOL_SOCKET, option, &timeout, sizeof(timeout));
  }
  attach(connect, connection, path, what);
  return connection;
}

Fd listen_on(const std::string& path) {
  const std::string what = "cannot listen on " + path;
  std::error_code ignored;
  fs::create_directories(fs::path(path).parent_path(), ignored);
  if (is_abandoned(path)) unlink(path.c_str());
  Fd listener(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), what));
  attach(bind, listener, path, what);
  checked(chmod(path.c_str(), 0666), what);
  checked(listen(listener.get(), SOMAXCONN), what);
  return listener;
}

}  // namespace pmad
