// The flags of query, reset, watch and bench.
#include <cstdint>
#include <string>
#include <vector>

#include "cli/flags.hpp"
#include "client/bench.hpp"
#include "port/port_commands.hpp"

namespace pmad {
namespace {

CLI::Option* add_agent_target(CLI::App& app, SendOptions& send, AgentTargetOptions& options,
                              std::vector<std::string> agents = {"pmad", "standard"}) {
  CLI::Option* target = add_target(app, options);
  const auto set_port = [&options](const std::string& text) {
    options.port = text == "all" ? kAllPorts : static_cast<uint8_t>(number_within("PORT", text, 0, 255));
  };
  app.add_option_function<std::string>("PORT", set_port,
                                       "Its port number, or `all` for a switch (default: the one addressed)");
  const auto set_agent = [&options](const std::string& text) {
    if (text != "both") options.agent = text == "pmad" ? AgentChoice::pmad : AgentChoice::standard;
  };
  app.add_option_function<std::string>("--agent", set_agent,
                                       "The agent to use (default: pmad where there is one)")
      ->check(CLI::IsMember(std::move(agents)))
      ->type_name("");
  add_sending(app, send);
  add_json(app, options.json);
  return target;
}

void add_reading(CLI::App& app, SendOptions& send, QueryOptions& options) {
  add_agent_target(app, send, options);
  app.add_flag("--driver", options.driver, "Add the driver's hw_counters, from pmad");
  app.add_flag("--totals", options.totals, "pmad's totals, which no reset touches");
  add_target_devices(app, options.target_devices, "The totals of this other port of TARGET's host")
      ->expected(1);
}

void add_query_flags(CLI::App& query, SendOptions& send, QueryOptions& options) {
  add_reading(query, send, options);
  add_examples(query, {"", "node042", "4 17", "--driver --totals node042", "-G 0x0002c90300a1b2c1"});
}

void add_watch_flags(CLI::App& watch, SendOptions& send, WatchOptions& options) {
  add_reading(watch, send, options);
  add_repeating(watch, options);
  add_examples(watch, {"-C mlx5_0/1", "-i 0.5 192.0.2.7"});
}

void add_reset_flags(CLI::App& reset, SendOptions& send, ResetOptions& options) {
  add_agent_target(reset, send, options, {"pmad", "standard", "both"})->required();
  reset.get_option("PORT")->each([&options](const std::string& text) { options.all_ports = text == "all"; });
  reset.get_option("--agent")->each(
      [&options](const std::string& text) { options.both_agents = text == "both"; });
  reset.add_flag("--clear-errors", options.clear_errors, "Only the error counters, and not the traffic");
  reset.add_flag("--follow", options.follow, "Follow a redirect to another port");
  add_examples(reset, {"--clear-errors --agent both node042", "leaf-7 all"});
}

void add_bench_flags(CLI::App& bench, SendOptions& send, BenchOptions& options) {
  add_agent_target(bench, send, options)->required();
  add_number<uint32_t>(bench, "-w,--window", options.window, 1, kMaxBenchWindow,
                       "Requests in flight (default 1)");
  add_seconds(bench, "-d,--duration", options.duration_s, "How long to run (default 3)");
  add_number<uint64_t>(bench, "-c,--count", options.count, 1, UINT32_MAX, "Stop after this many requests");
  add_examples(bench, {"-w 64 -d 10 12"});
}

}  // namespace

void add_port_commands(CommandLine& line) {
  line.add("query", "Read a port's counters; with no TARGET, the local port's", query_command,
           add_query_flags);
  line.add("reset", "Reset a port's counters", reset_command, add_reset_flags);
  line.add("watch", "Show a port's rates and new errors, live", watch_command, add_watch_flags);
  line.add("bench", "Measure an agent's rate, loss and latency", bench_command, add_bench_flags);
}

}  // namespace pmad
