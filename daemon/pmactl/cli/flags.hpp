// The kinds of flag that the subcommands share.
#pragma once

#include <CLI/CLI.hpp>

#include "base/text.hpp"
#include "commands.hpp"
#include "fabric/fabric_commands.hpp"
#include "model/directory.hpp"

namespace pmad {

struct CommandLine {
  // Adds a subcommand. Making flags slows the start, so only the chosen subcommand's `add_flags` runs.
  template <typename Options, typename AddFlags>
  void add(const std::string& name, const std::string& help, int (*run)(const Options&), AddFlags add_flags) {
    const auto options = std::make_shared<Options>();
    const auto choose = [this, options, run] {
      if constexpr (std::is_base_of_v<SocketOptions, Options>) static_cast<SocketOptions&>(*options) = daemon;
      if constexpr (std::is_base_of_v<SendOptions, Options>) static_cast<SendOptions&>(*options) = send;
      chosen = [options, run] {
        // A bad target is reported as such even where there is no port to send from.
        if constexpr (std::is_base_of_v<TargetOptions, Options>) {
          if (!options->target.empty() && !options->needs_look_up())
            parse_target(options->target, options->target_is_guid);
        }
        return run(*options);
      };
    };
    // The fall-through lets --socket stand on either side of the subcommand.
    CLI::App* command = app.add_subcommand(name, help)->fallthrough()->callback(choose);
    command->preparse_callback([&, command, options, add_flags](size_t /*arguments*/) {
      if constexpr (std::is_invocable_v<AddFlags, CLI::App&, Options&>) {
        add_flags(*command, *options);
      } else {
        add_flags(*command, send, *options);
      }
    });
  }

  CLI::App& app;
  // Some of these flags may also stand before the subcommand.
  SocketOptions daemon;
  SendOptions send;
  std::function<int()> chosen;
};

void add_local_commands(CommandLine& line);
void add_port_commands(CommandLine& line);
void add_fabric_commands(CommandLine& line);
void add_record_commands(CommandLine& line);

// Each example is what follows the subcommand's name.
inline void add_examples(CLI::App& command, const std::vector<std::string_view>& examples,
                         std::string_view remark = "") {
  std::string footer = remark.empty() ? "Examples:" : fmt::format("{}\n\nExamples:", remark);
  for (const std::string_view example : examples)
    footer += fmt::format("\n  pmactl {}{}{}", command.get_name(), example.empty() ? "" : " ", example);
  command.footer(footer);
}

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

inline void add_json(CLI::App& app, bool& into) { app.add_flag("--json", into, "Print JSON"); }

inline CLI::Option* add_text(CLI::App& app, const std::string& name, std::optional<std::string>& into,
                             const std::string& type, const std::string& help) {
  return app.add_option_function<std::string>(
                name, [&into](const std::string& text) { into = text; }, help)
      ->type_name(type);
}

inline CLI::Option* add_file(CLI::App& app, const std::string& name, std::string& into,
                             const std::string& help) {
  const auto read = [name, &into](const std::string& path) {
    if (path.empty()) throw CLI::ValidationError(name, "the file name is empty");
    into = path;
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("FILE");
}

// The formats exclude each other.
inline void add_formats(CLI::App& app, OutputFormat& into,
                        const std::map<OutputFormat, std::string>& formats) {
  constexpr auto kFlags = std::to_array<const char*>({"", "--json", "--csv", "--prometheus", "--html"});
  std::vector<CLI::Option*> earlier;
  for (const auto& [format, help] : formats) {
    CLI::Option* flag =
        app.add_flag_callback(kFlags.at(raw(format)), [&into, chosen = format] { into = chosen; }, help);
    for (CLI::Option* other : earlier) flag->excludes(other);
    earlier.push_back(flag);
  }
}

inline void add_thresholds(CLI::App& app, std::string& into) {
  add_file(app, "--threshold-file", into, "Counts that are no fault, as for ibqueryerrors");
}

inline void add_records(CLI::App& app, std::vector<std::string>& into) {
  const auto read = [&into](const std::vector<std::string>& paths) {
    if (std::ranges::count(paths, "") > 0) throw CLI::ValidationError("--record", "the file name is empty");
    into = paths;
  };
  app.add_option_function<std::vector<std::string>>(
         "--record", read, "A record to read; repeat it for more (default: all of this host's)")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

inline void add_vs_keys(CLI::App& app, std::string& into) {
  add_file(app, "--vs-keys", into, "The VS keys (default: the subnet manager's guid2vskey)");
}

inline void add_keys(CLI::App& app, SendOptions& options) {
  // Unlike other numbers, a key that cannot be used is not repeated in the error.
  const auto set_m_key = [&options](const std::string& text) {
    options.m_key = parse_number(text);
    if (!options.m_key) throw CLI::ValidationError("-y", "the M_Key is not a number of up to 64 bits");
  };
  app.add_option_function<std::string>("-y,--m_key", set_m_key, "The M_Key of each port that --m-keys lacks")
      ->type_name("KEY");
  add_file(app, "--m-keys", options.m_key_file,
           "The M_Keys (default without -y: the subnet manager's guid2mkey)");
  add_file(app, "--neighbors", options.neighbors_file,
           "Whose M_Key is beyond each cable (default: the subnet manager's neighbors)");
  add_file(app, "--pm-keys", options.pm_key_file, "The PM keys (default: the subnet manager's guid2pmkey)");
}

inline void add_local_port(CLI::App& app, SendOptions& options) {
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

inline void add_timeout(CLI::App& app, SendOptions& options) {
  add_number<uint32_t>(app, "-t,--timeout", options.timeout_ms, 1, 3'600'000,
                       "Milliseconds to wait for a reply (default 1000)");
}

// How requests leave the local port.
inline void add_route(CLI::App& app, SendOptions& options) {
  add_timeout(app, options);
  add_number<uint8_t>(app, "--sl", options.route.sl, 0, 15, "The service level");
  add_number<PKey>(app, "--pkey", options.route.pkey, 1, 0xffff, "The partition, by its P_Key");
  add_number<Qpn>(app, "--qp", options.qp, 1, 0xfffffe, "Send to this QP, without discovery or a redirect");
  add_keys(app, options);
  add_choice(app, "--transport", options.transport,
             {{"ud", TransportChoice::ud}, {"umad", TransportChoice::umad}},
             "Send this way only (default: a UD QP if possible)");
  add_file(app, "-z,--ibdiag-conf", options.ibdiag_conf, "Read this file in place of ibdiag.conf");
  add_file(app, "--node-name-map", options.node_name_map, "Name nodes from this file");
}

inline void add_sending(CLI::App& app, SendOptions& options) {
  add_local_port(app, options);
  add_route(app, options);
}

inline void add_repeating(CLI::App& app, RepeatOptions& options) {
  add_seconds(app, "-i,--interval", options.interval_s, "Time from one round to the next");
  add_number<uint64_t>(app, "-c,--count", options.count, 1, UINT32_MAX, "Stop after this many rounds");
}

inline void add_suppress(CLI::App& app, CounterSet& into) {
  const auto suppress = [&into](const std::vector<std::string>& names) {
    for (const std::string& name : names) into.set(counter_named(name));
  };
  const std::vector<std::string_view> names = names_of(kErrorsAndWait);
  app.add_option_function<std::vector<std::string>>("-s,--suppress", suppress, "Do not judge these counters")
      ->delimiter(',')
      ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())))
      ->type_name("NAME,...");
}

// A port as it is printed, such as "leaf3 port 21", gives both.
inline CLI::Option* add_target_text(CLI::App& app, std::string& target, std::optional<uint8_t>& port,
                                    const std::string& help) {
  const auto set_target = [&target, &port](const std::string& text) {
    std::string_view name = text;
    port = take_port_number(name);
    if (name.empty()) throw CLI::ValidationError("TARGET", "it is empty");
    target = name;
  };
  return app.add_option_function<std::string>("TARGET", set_target, help);
}

inline CLI::Option* add_target(CLI::App& app, TargetOptions& options) {
  CLI::Option* target = add_target_text(app, options.target, options.port,
                                        "A LID, a GUID, a GID, a node's name, or on RoCE an IP address");
  app.add_flag("-G,--Guid", options.target_is_guid,
               "TARGET is a port GUID, for the subnet manager to look up")
      ->needs(target);
  return target;
}

inline CLI::Option* add_target_devices(CLI::App& app, std::vector<PortPattern>& into,
                                       const std::string& help) {
  const auto read = [&into](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const auto pattern = PortPattern::parse(text);
      if (!pattern)
        throw CLI::ValidationError("--device",
                                   fmt::format("\"{}\" is not {}", printable(text), PortPattern::kForms));
      into.push_back(*pattern);
    }
  };
  return app.add_option_function<std::vector<std::string>>("--device", read, help)
      ->type_name("DEVICE[/PORT]")
      ->allow_extra_args(false);
}

}  // namespace pmad
