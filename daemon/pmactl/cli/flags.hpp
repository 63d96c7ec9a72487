// The kinds of flag that the subcommands share.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.hpp"
#include "commands.hpp"

namespace pmad {

// The subcommand that was chosen. It returns the exit status.
using Run = std::function<int()>;

inline CLI::App& add_command(CLI::App& app, Run& chosen, const std::string& name, const std::string& help,
                             const Run& run) {
  // The fall-through lets --socket stand on either side of the subcommand.
  return *app.add_subcommand(name, help)->fallthrough()->callback([&chosen, run] { chosen = run; });
}

// Those that are about this host.
void add_local_commands(CLI::App& app, Options& options, Run& chosen);

// Decimal or hexadecimal. CLI11's own numbers would read 010 as eight, and a uint8_t as a character.
template <typename Value, typename Into>
CLI::Option* add_number(CLI::App& app, const std::string& name, Into& into, uint64_t least, uint64_t most,
                        const std::string& help) {
  const auto read = [=, &into](const std::string& text) {
    const auto number = parse_number(text);
    if (!number || *number < least || *number > most) {
      throw CLI::ValidationError(
          name, fmt::format("\"{}\" is not a number from {} to {}", printable(text), least, most));
    }
    into = static_cast<Value>(*number);
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("N");
}

template <typename Value>
void add_choice(CLI::App& app, const std::string& name, Value& into,
                const std::map<std::string, Value>& choices, const std::string& help) {
  app.add_option_function<std::string>(
         name, [choices, &into](const std::string& text) { into = choices.at(text); }, help)
      ->check(CLI::IsMember(choices))
      ->type_name("");
}

inline void add_seconds(CLI::App& app, const std::string& name, std::optional<double>& into,
                        const std::string& help) {
  const auto read = [name, &into](double seconds) {
    if (std::isnan(seconds) || seconds < 0.001 || seconds > 86400) {
      throw CLI::ValidationError(name, "must be from 0.001 to 86400 seconds");
    }
    into = seconds;
  };
  app.add_option_function<double>(name, read, help)->type_name("SECONDS");
}

inline void add_socket(CLI::App& app, Options& options) {
  app.add_option("--socket", options.socket, "The daemon's control socket")
      ->type_name("PATH")
      ->capture_default_str();
}

inline CLI::Option* add_json(CLI::App& app, Options& options) {
  return app.add_flag("--json", options.json, "Print JSON");
}

inline void add_local_port(CLI::App& app, Options& options) {
  app.add_option("-C,--Ca", options.device, "The local device")->type_name("DEVICE");
  add_number<uint8_t>(app, "-P,--Port", options.device_port, 0, 254, "The local port");
}

}  // namespace pmad
