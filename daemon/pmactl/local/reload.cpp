#include <nlohmann/json.hpp>

#include "local/control_client.hpp"
#include "local/local_commands.hpp"

namespace pmad {

int reload_command(const SocketOptions& options) {
  ask_daemon(options.socket, {Command::reload});
  fmt::print("configuration reloaded\n");
  return 0;
}

}  // namespace pmad
