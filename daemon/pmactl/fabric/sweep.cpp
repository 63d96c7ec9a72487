#include <unistd.h>

#include "base/fail.hpp"
#include "fabric/sweep_report.hpp"
#include "fabric/topology.hpp"

namespace pmad {
namespace {

// One line on a terminal, which is wiped when the work is done.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(const std::string& text) const {
    if (on_terminal_) std::ignore = std::fputs(("\r\x1b[K" + text).c_str(), stderr);
  }

  void count(size_t done, size_t total) {
    if (!on_terminal_ || (Clock::now() < next_update_ && done + 32 < total)) return;
    next_update_ = Clock::now() + 100ms;
    show(fmt::format("read {} of {} ports", done, total));
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  Time next_update_;
};

std::vector<FabricPort> ports_to_read(const Connection& connection) {
  if (connection.local.is_roce) fail("{} is a RoCE port, and has no subnet to sweep", connection.local.name);
  const ProgressLine progress;
  progress.show("finding the subnet's ports");
  return find_topology(connection.options, connection.port, connection.node_names);
}

std::vector<PortResult> read_all(Connection& connection, std::span<const FabricPort> ports) {
  ProgressLine progress;
  const Options& options = connection.options;
  SweepPlan plan{.route = options.route,
                 .progress = [&](size_t done) { progress.count(done, ports.size()); }};
  plan.wanted[kXmitWait] = options.json || options.prometheus;  // the table does not show it
  return connection.requester.run(sweep(connection.router, *connection.transport, ports, std::move(plan)));
}

std::string format_round(const SweepRound& round, const Options& options) {
  if (options.json) return sweep_json(round);
  return options.prometheus ? sweep_prometheus(round) : sweep_table(round, options.all_ports);
}

}  // namespace

int sweep_command(const Options& options) {
  Connection connection(options);
  if (options.route.pkey) connection.local.pkey_index(*options.route.pkey);  // fails once, not for each port
  const std::vector<FabricPort> ports = ports_to_read(connection);
  std::vector<PortResult> previous;
  bool partial = false;
  const auto round = [&] {
    const Time began = Clock::now();
    std::vector<PortResult> results = read_all(connection, ports);
    for (size_t index = 0; index < previous.size(); ++index)
      note_falls(previous[index].counters, results[index].counters);
    const SweepRound done{ports, results, previous, Clock::now() - began};
    fmt::print("{}", format_round(done, options));
    fmt::print(stderr, "{}", sweep_gaps(done));
    partial |= done.missing() > 0;
    previous = std::move(results);
  };
  if (options.interval_s || options.count) {
    repeat(options, Clock::now(), round);
  } else {
    round();
  }
  return partial ? kExitPartial : 0;
}

}  // namespace pmad
