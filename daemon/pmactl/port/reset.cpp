#include <nlohmann/json.hpp>

#include "port/connection.hpp"

namespace pmad {

int reset_command(const Options& options) {
  Connection connection(options);
  RemoteAgent agent = connection.find_agent(options.follow);
  const PortReading after = connection.requester.run(agent.reset(options.port));
  if (options.json) {
    Json json = connection.identify(agent);
    add_reading(json, after, agent.status());
    fmt::print("{}\n", to_text(json, 2));
  } else {
    fmt::print("reset {}, {}\n", connection.title_of(agent), describe(agent));
  }
  return 0;
}

}  // namespace pmad
