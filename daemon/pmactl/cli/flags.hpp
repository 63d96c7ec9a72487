// The kinds of flag that the subcommands share.
#pragma once

#include <CLI/CLI.hpp>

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
void add_sweep_flags(CLI::App& sweep, Options& options);

// Decimal or hexadecimal. CLI11's own numbers would read 010 as eight, and a uint8_t as a character.
inline uint64_t number_within(const std::string& flag, const std::string& text, uint64_t least,
                              uint64_t most) {
  const auto number = parse_number(text);
  if (!number || *number < least || *number > most) {
    throw CLI::ValidationError(
        flag, fmt::format("\"{}\" is not a number from {} to {}", printable(text), least, most));
  }
  return *number;
}

template <typename Value, typename Into>
CLI::Option* add_number(CLI::App& app, const std::string& name, Into& into, uint64_t least, uint64_t most,
                        const std::string& help) {
  const auto read = [=, &into](const std::string& text) {
    into = static_cast<Value>(number_within(name, text, least, most));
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

inline void add_file(CLI::App& app, const std::string& name, std::string& into, const std::string& help) {
  const auto read = [name, &into](const std::string& path) {
    if (path.empty()) throw CLI::ValidationError(name, "the file name is empty");
    into = path;
  };
  app.add_option_function<std::string>(name, read, help)->type_name("FILE");
}

inline void add_local_port(CLI::App& app, Options& options) {
  const auto set_port = [&options](const std::string& flag, const std::string& text) {
    const auto number = static_cast<uint8_t>(number_within(flag, text, 0, 254));
    if (options.device_port.value_or(number) != number)
      throw CLI::ValidationError("-C and -P name two ports");
    options.device_port = number;
  };
  const auto set_device = [&options](const std::string& text) {
    try {
      options.set_local_port(text);
    } catch (const std::runtime_error& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  app.add_option_function<std::string>("-C,--Ca", set_device, "The local device")->type_name("DEVICE[/PORT]");
  app.add_option_function<std::string>(
         "-P,--Port", [set_port](const std::string& text) { set_port("-P", text); }, "The local port")
      ->type_name("N");
}

inline void add_timeout(CLI::App& app, Options& options) {
  add_number<uint32_t>(app, "-t,--timeout", options.timeout_ms, 1, 3'600'000,
                       "Milliseconds to wait for a reply (default 1000)")
      ->each([&options](const std::string&) { options.timeout_is_given = true; });
}

// How requests leave the local port.
inline void add_route(CLI::App& app, Options& options) {
  add_timeout(app, options);
  add_number<uint8_t>(app, "--sl", options.route.sl, 0, 15, "The service level");
  add_number<PKey>(app, "--pkey", options.route.pkey, 1, 0xffff, "The partition, by its P_Key");
  add_number<uint32_t>(app, "--qp", options.qp, 1, 0xfffffe,
                       "Send to this QP, without discovery or a redirect");
  add_number<uint64_t>(app, "-y,--m_key", options.m_key, 0, UINT64_MAX, "The M_Key for discovery");
  add_choice(app, "--transport", options.transport,
             {{"ud", TransportChoice::ud}, {"umad", TransportChoice::umad}},
             "Send this way only (default: a UD QP if possible)");
  add_file(app, "-z,--ibdiag-conf", options.ibdiag_conf, "Read this file in place of ibdiag.conf");
  add_file(app, "--node-name-map", options.node_name_map, "Name nodes from this file");
}

inline void add_sending(CLI::App& app, Options& options) {
  add_local_port(app, options);
  add_route(app, options);
}

inline void add_repeating(CLI::App& app, Options& options) {
  add_seconds(app, "-i,--interval", options.interval_s, "Time from one round to the next");
  add_number<uint64_t>(app, "-c,--count", options.count, 1, UINT32_MAX, "Stop after this many rounds");
}

inline void add_suppress(CLI::App& app, Options& options) {
  const auto suppress = [&options](const std::vector<std::string>& names) {
    for (const std::string& name : names) options.suppressed.set(counter_named(name));
  };
  const std::vector<std::string_view> names = names_of(kErrorsAndWait);
  app.add_option_function<std::vector<std::string>>("-s,--suppress", suppress, "Do not judge these counters")
      ->delimiter(',')
      ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())))
      ->type_name("NAME,...");
}

inline CLI::Option* add_target_name(CLI::App& app, Options& options) {
  const auto set_target = [&options](const std::string& text) {
    if (text.empty()) throw CLI::ValidationError("TARGET", "it is empty");
    options.target = text;
  };
  CLI::Option* target = app.add_option_function<std::string>(
      "TARGET", set_target, "A LID, a node's name, a port GUID with -G, a GID, or on RoCE an IP address");
  app.add_flag("-G,--Guid", options.target_is_guid, "TARGET is a port GUID")->needs(target);
  return target;
}

inline CLI::Option* add_target_devices(CLI::App& app, Options& options, const std::string& help) {
  const auto read = [&options](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const auto pattern = PortPattern::parse(text);
      if (!pattern)
        throw CLI::ValidationError("--device",
                                   fmt::format("\"{}\" is not {}", printable(text), PortPattern::kForms));
      options.target_devices.push_back(*pattern);
    }
  };
  return app.add_option_function<std::vector<std::string>>("--device", read, help)
      ->type_name("DEVICE[/PORT]")
      ->allow_extra_args(false);
}

}  // namespace pmad
