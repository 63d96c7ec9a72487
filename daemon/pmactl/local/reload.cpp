#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "local/control_client.hpp"

namespace pmad {

int reload_command(const Options& options) {
  ask_daemon(options.socket, {Command::reload});
  fmt::print("configuration reloaded\n");
  return 0;
}

}  // namespace pmad
