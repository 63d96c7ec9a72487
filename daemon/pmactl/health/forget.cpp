#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "health/health_commands.hpp"
#include "local/control_client.hpp"

namespace pmad {

int forget_command(const InquiryOptions& options) {
  const Json result = ask_daemon(options.socket, {Command::forget, inquiry_from(options)});
  const auto ports = result.at("ports").get<std::vector<std::string>>();
  if (ports.empty()) fmt::print("pmad remembers no port\n");
  for (const std::string& port : ports)
    fmt::print("{}: its present state is now the expected one\n", printable(port));
  return 0;
}

}  // namespace pmad
