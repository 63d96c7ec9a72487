#include <sstream>

#include "base/text.hpp"
#include "cli/cable_command.hpp"
#include "cli/flags.hpp"
#include "cli/record_commands.hpp"
#include "client/bench.hpp"
#include "os/fd.hpp"

namespace pmad {
namespace {

constexpr int kExitNagiosUnknown = 3;

// These may also stand before the subcommand.
void add_port_and_timeout(CLI::App& app, Options& options) {
  add_local_port(app, options);
  add_timeout(app, options);
}

CLI::Option* add_target(CLI::App& app, Options& options,
                        std::vector<std::string> agents = {"pmad", "standard"}) {
  CLI::Option* target = add_target_name(app, options);
  const auto set_port = [&options](const std::string& text) {
    options.all_ports = text == "all";
    options.port = options.all_ports ? kAllPorts : static_cast<uint8_t>(number_within("PORT", text, 0, 255));
  };
  app.add_option_function<std::string>("PORT", set_port,
                                       "Its port number, or `all` for a switch (default: the one addressed)");

  const auto set_agent = [&options](const std::string& text) {
    options.both_agents = text == "both";
    if (!options.both_agents) options.agent = text == "pmad" ? AgentChoice::pmad : AgentChoice::standard;
  };
  app.add_option_function<std::string>("--agent", set_agent,
                                       "The agent to use (default: pmad where there is one)")
      ->check(CLI::IsMember(std::move(agents)))
      ->type_name("");
  add_sending(app, options);
  add_json(app, options);
  return target;
}

void add_pmad_counters(CLI::App& app, Options& options) {
  app.add_flag("--driver", options.driver, "Add the driver's hw_counters, from pmad");
  app.add_flag("--totals", options.totals, "pmad's totals, which no reset touches");
  add_target_devices(app, options, "The totals of this other port of TARGET's host")->expected(1);
}

void add_commands(CLI::App& app, Options& options, Run& chosen) {
  const auto add = [&](const std::string& name, const std::string& help,
                       int (*run)(const Options&)) -> CLI::App& {
    return add_command(app, chosen, name, help, [&options, run] { return run(options); });
  };
  add_socket(app, options);
  add_port_and_timeout(app, options);
  add_local_commands(app, options, chosen);
  CLI::App& query = add("query", "Read a port's counters; with no TARGET, the local port's", query_command);
  add_target(query, options);
  add_pmad_counters(query, options);

  CLI::App& reset = add("reset", "Reset a port's counters", reset_command);
  add_target(reset, options, {"pmad", "standard", "both"})->required();
  reset.add_flag("--clear-errors", options.clear_errors, "Only the error counters, and not the traffic");
  reset.add_flag("--follow", options.follow, "Follow a redirect to another port");

  CLI::App& watch = add("watch", "Show a port's rates and new errors, live", watch_command);
  add_target(watch, options);
  add_pmad_counters(watch, options);
  add_repeating(watch, options);

  add_sweep_flags(add("sweep", "Find the subnet's bad cables", sweep_command), options);
  add_record_commands(app, options, chosen);

  add_cable_command(app, options, chosen);

  CLI::App& bench = add("bench", "Measure an agent's rate, loss and latency", bench_command);
  add_target(bench, options)->required();
  add_number<uint32_t>(bench, "-w,--window", options.window, 1, kMaxBenchWindow,
                       "Requests in flight (default 1)");
  add_seconds(bench, "-d,--duration", options.duration_s, "How long to run (default 3)");
  add_number<uint64_t>(bench, "-c,--count", options.count, 1, UINT32_MAX, "Stop after this many requests");
}

void add_examples(CLI::App& app) {
  const std::map<std::string, std::vector<std::string_view>> examples{
      {"status", {"status", "status --json"}},
      {"reload", {"reload"}},
      {"doctor", {"doctor", "doctor -C mlx5_0/1", "doctor node042"}},
      {"query",
       {"query", "query node042", "query 4 17", "query --driver --totals node042",
        "query -G 0x0002c90300a1b2c1"}},
      {"reset", {"reset --clear-errors --agent both node042", "reset leaf-7 all"}},
      {"watch", {"watch -C mlx5_0/1", "watch -i 0.5 192.0.2.7"}},
      {"sweep",
       {"sweep", "sweep --json --output good.json", "sweep --since good.json --check", "sweep -i 10 -c 2",
        "sweep --agent pmad --check --window 2h", "sweep --hosts roce-hosts",
        "sweep --plan cables.csv --check", "sweep --html --output fabric.html",
        "sweep -s PortRcvSwitchRelayErrors --clear-errors"}},
      {"bench", {"bench -w 64 -d 10 12"}}};
  for (const auto& [command, lines] : examples) {
    app.get_subcommand(command)->footer(
        fmt::format("Examples:\n  pmactl {}", fmt::join(lines, "\n  pmactl ")));
  }
  app.footer("Examples:\n  pmactl sweep\n  pmactl -C mlx5_0/1 query\n  pmactl sweep --help");
}

int run(int argc, char** argv) {
  CLI::App app("Reads InfiniBand and RoCE port counters, and controls pmad.", "pmactl");
  app.set_version_flag("--version", "pmactl " PMAD_VERSION);
  app.require_subcommand(1);
  Options options;
  Run command;
  add_commands(app, options, command);
  add_examples(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return 0;
    // To Nagios, 2 means critical.
    return std::count(argv, argv + argc, std::string_view("--nagios")) > 0 ? kExitNagiosUnknown : kExitUsage;
  }
  // A bad target is reported as such even where there is no port to send from.
  if (!options.target.empty() && (options.target_is_guid || !is_node_name(options.target))) {
    parse_target(options.target, options.target_is_guid);
  }
  const int status = command();
  checked(std::fflush(stdout), "cannot write the output");
  return status;
}

}  // namespace
}  // namespace pmad

int main(int argc, char** argv) try { return pmad::run(argc, argv); } catch (const std::exception& error) {
  std::istringstream lines(error.what());
  for (std::string line; std::getline(lines, line);) std::cerr << "pmactl: " << pmad::printable(line) << '\n';
  return pmad::kExitFailure;
}
