#include <sstream>

#include "base/text.hpp"
#include "cli/flags.hpp"
#include "client/bench.hpp"
#include "os/fd.hpp"

namespace pmad {
namespace {

constexpr int kExitNagiosUnknown = 3;

void add_sending(CLI::App& app, Options& options) {
  add_local_port(app, options);
  add_number<uint32_t>(app, "-t,--timeout", options.timeout_ms, 1, 3'600'000,
                       "Milliseconds to wait for a reply (default 1000)");
  add_number<uint8_t>(app, "--sl", options.route.sl, 0, 15, "The service level");
  add_number<PKey>(app, "--pkey", options.route.pkey, 1, 0xffff, "The partition, by its P_Key");
  add_choice(app, "--transport", options.transport,
             {{"ud", TransportChoice::ud}, {"umad", TransportChoice::umad}},
             "Send this way only (default: a UD QP if possible)");
  app.add_option("--node-name-map", options.node_name_map, "Name nodes from this file")->type_name("FILE");
}

void add_target(CLI::App& app, Options& options) {
  app.add_option("TARGET", options.target, "A LID, a port GUID with -G, a GID, or on RoCE an IP address")
      ->required();
  add_number<uint8_t>(app, "PORT", options.port, 0, 255,
                      "Its port number (default: the one addressed; 255: all of a switch)");
  app.add_flag("-G,--Guid", options.target_is_guid, "TARGET is a port GUID");
  add_choice(app, "--agent", options.agent,
             {{"pmad", AgentChoice::pmad}, {"standard", AgentChoice::standard}},
             "Use this agent only (default: pmad where there is one)");
  add_sending(app, options);
  add_json(app, options);
}

void add_repeating(CLI::App& app, Options& options) {
  add_seconds(app, "-i,--interval", options.interval_s, "Time from one round to the next");
  add_number<uint64_t>(app, "-c,--count", options.count, 1, UINT32_MAX, "Stop after this many rounds");
}

void add_commands(CLI::App& app, Options& options, Run& chosen) {
  const auto add = [&](const std::string& name, const std::string& help,
                       int (*run)(const Options&)) -> CLI::App& {
    return add_command(app, chosen, name, help, [&options, run] { return run(options); });
  };
  add_socket(app, options);
  add_local_commands(app, options, chosen);
  add_target(add("query", "Read a port's counters", query_command), options);

  CLI::App& reset = add("reset", "Reset a port's counters", reset_command);
  add_target(reset, options);
  reset.add_flag("--follow", options.follow, "Follow a redirect to another port");

  CLI::App& watch = add("watch", "Show a port's rates and new errors, live", watch_command);
  add_target(watch, options);
  add_repeating(watch, options);

  CLI::App& sweep = add("sweep", "Read every port of the subnet", sweep_command);
  add_sending(sweep, options);
  add_repeating(sweep, options);
  sweep.add_option("--load-cache", options.topology_cache, "Take the topology from `ibnetdiscover --cache`")
      ->type_name("FILE");
  sweep.add_flag("-a,--all", options.all_ports, "List ports without errors too");
  CLI::Option* json = add_json(sweep, options);
  sweep.add_flag("--prometheus", options.prometheus, "Print Prometheus text")->excludes(json);

  CLI::App& bench = add("bench", "Measure an agent's rate, loss and latency", bench_command);
  add_target(bench, options);
  add_number<uint32_t>(bench, "-w,--window", options.window, 1, kMaxBenchWindow,
                       "Requests in flight (default 1)");
  add_seconds(bench, "-d,--duration", options.duration_s, "How long to run (default 3)");
  add_number<uint64_t>(bench, "-c,--count", options.count, 1, UINT32_MAX, "Stop after this many requests");
  add_number<uint32_t>(bench, "--qp", options.qp, 1, 0xfffffe,
                       "Send to this QP, without asking for a redirect");
}

int run(int argc, char** argv) {
  CLI::App app("Reads InfiniBand and RoCE port counters, and controls pmad.", "pmactl");
  app.set_version_flag("--version", "pmactl " PMAD_VERSION);
  app.require_subcommand(1);
  Options options;
  Run command;
  add_commands(app, options, command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return 0;
    // To Nagios, 2 means critical.
    return std::count(argv, argv + argc, std::string_view("--nagios")) > 0 ? kExitNagiosUnknown : kExitUsage;
  }
  // A bad target is reported as such even where there is no port to send from.
  if (!options.target.empty()) parse_target(options.target, options.target_is_guid);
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
